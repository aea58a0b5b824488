"""The form that makes a review set."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from demn.checkpoint import metadata
from demn.data import corpora, named
from demn.data.corpora import Corpus
from demn.engine import engine
from demn.errors import DemnError
from demn.files import StoryRow
from demn.review import constants, owner, selection
from demn.review.verdicts import Recorder
from demn.view.wording import counted
from webapp.review import controls
from webapp.shared import handover, plain, status, upload
from webapp.shared.widgets import choice

_SOURCES = {"A file": None, "Test set": corpora.TEST, "Validation set": corpora.VALIDATION}
_ALL, _SAMPLE, _UNCERTAIN = "All", "A random sample", "The least certain"
_MISTAKES, _DISAGREEMENTS = "The model's mistakes", "Two models' disagreements"
_SENT = "From Evaluate"
_model_choice = partial(choice, format_func=metadata.title)


@dataclass(frozen=True)
class _Pool:
    name: str
    rows: Sequence[StoryRow]
    corpus: Corpus | None = None
    filters: Sequence[str] = ()  # not for the title, where they would give annotators a hint

    def described(self, *more: str) -> str:
        parts = ", ".join([*self.filters, *more])
        return f"{self.name} ({parts})" if parts else self.name


@dataclass
class _Once:
    """A double click starts a second run while the first is still writing."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    made: int | None = None


def form(recorder: Recorder, key: str) -> int | None:
    """The new set's id, once it is made. The next set needs another key."""
    once: _Once = st.session_state.setdefault(key, _Once())
    if once.made:
        return once.made
    drawn, sent = status.snapshot(), handover.waiting()
    if sent:  # so that the form starts from what was sent
        key = f"{key}-{sent.id}"
    left, right = st.columns([3, 2], border=True)
    with left:
        pool = _pool(key, sent)
        ways = [_ALL, _SAMPLE, _UNCERTAIN, _MISTAKES, *[_DISAGREEMENTS] * (len(engine.offered) > 1)]
        which = choice("Which stories", ways, f"{key}-which")
        count = len(pool.rows) if pool else 0
        if which != _ALL:
            wanted = st.number_input("How many", 1, constants.MAX_STORIES, 100, width=240)
            count = min(count, wanted)
    with right:
        typed = controls.instructions(key, per_story=owner.Plan.per_story, causes=owner.Plan.causes)
        reveals, sent_model = constants.REVEALS, sent.model if sent else None
        reveal = choice("Reveal the model", [*reveals], f"{key}-reveal", format_func=reveals.get)
        model = _model_choice("Model", engine.offered, f"{key}-model", sent_model)
        models = [model]
        if which == _DISAGREEMENTS:
            others = [name for name in engine.offered if name != model]
            models.append(_model_choice("Other model", others, f"{key}-not-{model}"))
        absent = [name for name in models if engine.answering(name) != name]
        for name in absent:
            plain.notice(engine.status(name).reason or f"{metadata.title(name)} is still loading.")
        status.follow(drawn)
        size = "up to " * (which in {_MISTAKES, _DISAGREEMENTS})
        size += counted(count, "story")
        label = f"Make a set of {size}" if pool else "Make a set"
        if not (st.button(label, type="primary", disabled=not pool or bool(absent)) and pool):
            return None
        title, guidelines, per_story, causes = typed().values()
        source = pool.described() if which == _ALL else pool.described(which.lower())
        title = title.strip() or pool.name[: constants.MAX_NAME]
        plan = owner.Plan(title, model, guidelines, per_story, reveal, source, causes)
        try:
            plan.checked()  # before any slow scoring
            rows = _select(pool, which, count, models)
            with once.lock:
                once.made = once.made or owner.create(recorder.database, plan, rows).id
        except DemnError as error:
            plain.notice(str(error), "problem")
            return None
    upload.forget(f"{key}-upload")
    handover.clear()
    recorder.wake()
    return once.made


def _pool(key: str, sent: handover.Sent | None) -> _Pool | None:
    source = choice("Stories", [*[_SENT] * bool(sent), *_SOURCES], f"{key}-source")
    if sent and source == _SENT:
        pool = _Pool(sent.name, sent.rows, filters=sent.filters)
        plain.notice(f"{pool.described()}: {counted(len(pool.rows), 'story')}")
        return pool
    corpus = _SOURCES[source]
    if corpus is None:
        chosen = upload.choose_stories(f"{key}-upload", upload.OWNER_STORIES)
        return _Pool(chosen.name, chosen.rows) if chosen else None
    try:
        rows = named.corpus_rows(corpus)
    except DemnError as error:
        plain.notice(str(error), "problem")
        return None
    plain.notice(f"{corpus.title} has {len(rows):,} stories.")
    return _Pool(corpus.title, rows, corpus)


def _select(pool: _Pool, which: str, count: int, models: list[str]) -> Sequence[StoryRow]:
    if which in {_ALL, _SAMPLE}:
        return selection.sample(pool.rows, count)
    bar, total = st.progress(0.0, "Scoring the stories"), len(pool.rows)

    def advance(scored: int) -> None:
        if scored % 32 == 0:
            bar.progress(scored / total, f"Scored {scored:,} of {total:,} stories")

    selector = selection.Selector(pool.rows, pool.corpus, advance)
    if which == _UNCERTAIN:
        return selector.least_certain(count, models[0])
    found = selector.mistakes(models[0]) if which == _MISTAKES else selector.disagreements(*models)
    return selection.sample(found, count)
