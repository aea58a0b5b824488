"""The form that makes a review set."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import streamlit as st

from demn.checkpoint import metadata
from demn.data import corpora
from demn.data.corpora import Corpus
from demn.engine import engine
from demn.errors import DemnError
from demn.files import StoryRow
from demn.review import constants, owner, selection
from webapp.review import controls, markup
from webapp.review.service import Service
from webapp.shared import plain, status, upload

T = TypeVar("T")
_SOURCES = {"A file": None, "Test set": corpora.TEST, "Validation set": corpora.VALIDATION}
_ALL, _SAMPLE, _UNCERTAIN = "All", "A random sample", "The least certain"


@dataclass(frozen=True)
class _Pool:
    name: str
    rows: Sequence[StoryRow]
    corpus: Corpus | None = None


@dataclass
class _Once:
    """A double click starts a second run while the first is still writing."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    made: int | None = None


def form(service: Service, key: str) -> int | None:
    """The new set's id, once it is made. The next set needs another key."""
    once: _Once = st.session_state.setdefault(key, _Once())
    if once.made:
        return once.made
    drawn = status.snapshot()
    left, right = st.columns([3, 2], border=True)
    with left:
        pool = _pool(key)
        which = _choice("Which stories", [_ALL, _SAMPLE, _UNCERTAIN], f"{key}-which")
        count = len(pool.rows) if pool else 0
        if which != _ALL:
            wanted = st.number_input("How many", 1, constants.MAX_STORIES, 100, width=240)
            count = min(count, wanted)
    with right:
        typed = controls.instructions(key, per_story=owner.Plan.per_story)
        reveal = _choice(
            "Reveal the model",
            list(constants.REVEALS),
            f"{key}-reveal",
            constants.REVEALS.__getitem__,
        )
        model = _choice("Model", engine.offered, f"{key}-model", metadata.title)
        ready = engine.answering(model) == model
        if not ready:
            plain.notice(
                engine.status(model).reason or f"{metadata.title(model)} is still loading."
            )
        status.follow(drawn)
        label = f"Make a set of {markup.count(count, 'story', 'stories')}" if pool else "Make a set"
        if not (st.button(label, type="primary", disabled=not (pool and ready)) and pool):
            return None
        title, guidelines, per_story = typed().values()
        source = pool.name if which == _ALL else f"{pool.name} ({which.lower()})"
        title = title.strip() or pool.name[: constants.MAX_NAME]
        plan = owner.Plan(title, model, guidelines, per_story, reveal, source)
        try:
            plan.checked()  # before any slow scoring
            rows = _select(pool, which, count, model)
            with once.lock:
                once.made = once.made or owner.create(service.database, plan, rows).id
        except DemnError as error:
            plain.notice(str(error), "problem")
            return None
    upload.forget(f"{key}-upload")
    service.recorder.wake()
    return once.made


def _choice(label: str, options: list[T], key: str, name: Callable[[T], str] = str) -> T:
    return st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        format_func=name,
        key=key,
        persist_state="session",
    )


def _pool(key: str) -> _Pool | None:
    corpus = _SOURCES[_choice("Stories", list(_SOURCES), f"{key}-source")]
    if corpus is None:
        chosen = upload.choose_stories(f"{key}-upload", upload.OWNER_STORIES)
        return _Pool(chosen.name, chosen.rows) if chosen else None
    try:
        rows = selection.corpus_rows(corpus)
    except DemnError as error:
        plain.notice(str(error), "problem")
        return None
    plain.notice(f"{corpus.title} has {len(rows):,} stories.")
    return _Pool(corpus.title, rows, corpus)


def _select(pool: _Pool, which: str, count: int, model: str) -> Sequence[StoryRow]:
    if which != _UNCERTAIN:
        return selection.sample(pool.rows, count)
    bar, total = st.progress(0.0, "Scoring the stories"), len(pool.rows)

    def advance(scored: int) -> None:
        if scored % 32 == 0:
            bar.progress(scored / total, f"Scored {scored:,} of {total:,} stories")

    return selection.least_certain(pool.rows, count, model, corpus=pool.corpus, progress=advance)
