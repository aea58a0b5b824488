"""`demn train --from`: a checkpoint learns a file's stories, and rehearses what it knew."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import expit

from demn import progress
from demn.checkpoint import store
from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora, visitor_stories
from demn.errors import DemnError
from demn.evaluation import metrics
from demn.evaluation.formatting import share
from demn.files import StoryRow
from demn.files.cells import text
from demn.inference.predictor import Predictor
from demn.text import language
from demn.text.story import Story, plot_hash
from demn.training import examples, run
from demn.training.datasets import split
from demn.training.examples import Example
from demn.training.loop import explaining_gpu_errors
from demn.training.recipes import RECIPES, DataMix
from demn.training.stage import Schedule, run_stage
from demn.training.validation import Validator

HELD_OUT = 5  # one story in this many
MOST_REPORTED = 200  # of the training stories, which are scored before and after too
PASSES, FEWEST_EXAMPLES = 6, 240  # a small file is gone over more often, to give enough steps
SETS = {
    "training": "Your stories that it learned from",
    "yours": "Your held-out stories",
    "story_cloze": "Story Cloze's held-out tenth",
}
_FITS = {"1": (True, False), "2": (False, True), "both": (True, True), "neither": (False, False)}


class Settings(Schedule):
    passes: int | None = Field(None, gt=0)  # over the file's stories; by default, set by its size
    replay: float = Field(1, ge=0)  # rehearsed stories for each of those


class Labelled(NamedTuple):
    story: Story  # with no answer where both endings fit, or neither does
    fits: tuple[bool, bool]


def settings_for(source: Checkpoint) -> Settings:
    """The losses of the last stage of the recipe that makes such a network, at a gentle rate.
    There is one long epoch, so that the held-out stories choose nothing."""
    network = source.config.network
    is_bilstm = network.encoder.kind == "bilstm"
    recipe = "deberta-large" if network.additive else "bilstm" if is_bilstm else "deberta"
    *_, last = RECIPES[recipe].stages.values()
    # A BiLSTM forgets easily, and rehearses cheaply. A backbone learns a file in few steps.
    rate, replay = (0.0004, 2) if is_bilstm else (0.0002, 1)
    gentle = {"epochs": 1, "batch": 8, "anneal": True, "averaging": 0.9}
    gentle |= {"rate": rate, "adapter_rate": rate, "replay": replay}
    gentle |= {"fit": float(bool(source.config.fit))}
    return Settings(**last.model_dump(include=set(Schedule.model_fields)) | gentle)


def labelled(rows: Iterable[StoryRow]) -> list[Labelled]:
    """In a review's export the outcome overrules the answer. Any file may say both or neither."""
    found = []
    for row in rows:
        outcome = text(row.extras.get("outcome")).lower()
        counts = outcome in _FITS and (outcome.isalpha() or "export_format" in row.extras)
        label = outcome if counts else str(row.story.answer)
        if label not in _FITS:
            raise DemnError(
                f"Row {row.row}: A story to learn from needs its right ending, "
                'or "both" or "neither" in a column called outcome.'
            )
        answer = int(label) if label.isdigit() else None
        found.append(Labelled(replace(row.story, answer=answer), _FITS[label]))
    if len({each.story.plot_hash for each in found}) < run.FEWEST_PLOTS:
        raise DemnError(f"Fine-tuning needs at least {run.FEWEST_PLOTS} stories, to hold some out.")
    return found


def hold_out(
    stories: Sequence[Labelled], seen: frozenset[str]
) -> tuple[list[Labelled], list[Labelled]]:
    """Training and held-out stories. Those that share a plot, or their endings as twins do, stay
    together. The choice goes by hashes, and prefers plots that are not among the `seen`."""
    related = DisjointSet([each.story.plot_hash for each in stories])
    first_with: dict[str, str] = {}
    for story, _ in stories:
        endings = plot_hash(sorted(story.endings))
        related.merge(story.plot_hash, first_with.setdefault(endings, story.plot_hash))
    families = sorted(related.subsets(), key=lambda plots: (bool(plots & seen), min(plots)))
    if len(families) < 2:
        raise DemnError("These stories all share plots or endings, so none can be held out.")
    held = set().union(*families[: max(1, len(families) // HELD_OUT)])
    return (
        [each for each in stories if each.story.plot_hash not in held],
        [each for each in stories if each.story.plot_hash in held],
    )


@explaining_gpu_errors()
def fine_tune(
    source: Checkpoint,
    stories: Sequence[Labelled],
    settings: Settings,
    *,
    out: Path,
    work: Path,
    seed: int,
    command: str,
) -> dict[str, Any]:
    """Writes a checkpoint to `out`. Returns accuracies before and after. Resumes from `work`."""
    training, held_out = hold_out(stories, source.trained_on)
    taken = {each.story.plot_hash for each in stories}
    cloze, tenth = _story_cloze(taken)
    scored = {
        "training": _answered(training)[:MOST_REPORTED],
        "yours": _answered(held_out),
        "story_cloze": tenth,
    }
    student = run.as_student(store.load(source))
    progress.say(f"Scoring {source.name} as it is")
    before = {name: _accuracy(student, some) for name, some in scored.items() if some}

    passages = language.parse_all(each.story for each in training)
    own = [examples.of_fits(p, each.fits) for p, each in zip(passages, training, strict=True)]
    passes = settings.passes or max(PASSES, FEWEST_EXAMPLES // len(own))
    count = round(settings.replay * passes * len(own))
    replayed, plots = _replay(student, cloze, taken, count, random.Random(seed))
    groups = [(example,) for example in [*own * passes, *replayed]]

    # Only the visitor-style stories say when both endings fit, or neither.
    mix = DataMix(visitors=1 if source.config.fit or not tenth else 0)
    validate = Validator(student, [*scored["yours"], *tenth], [mix])
    history = ascii([source.identity, seed, stories, len(cloze), settings.model_dump_json()])
    run_stage(
        student.network,
        lambda: groups,
        settings,
        name="fine-tune",
        validate=validate,
        state_file=work / f"fine-tune-{hashlib.sha256(history.encode()).hexdigest()[:8]}.state",
        seed=seed,
        bfloat16=student.bfloat16,
    )

    changes = {
        name: {"before": found, "after": _accuracy(student, scored[name])}
        for name, found in before.items()
    }
    trained_on = {*source.trained_on, *plots, *(each.story.plot_hash for each in training)}
    more = {"from": source.identity, "fine_tuning": changes}
    return validate.save(out, command, trained_on, more, has_fits=bool(source.config.fit))


def lines(scores: dict[str, Any]) -> list[str]:
    return [
        f"{SETS[name]}: {share(**found['before'])} before, {share(**found['after'])} after, "
        f"n = {found['after']['n']:,}"
        for name, found in scores["fine_tuning"].items()
    ]


def _answered(stories: Iterable[Labelled]) -> list[Story]:
    return [each.story for each in stories if each.story.answer]


def _accuracy(student: Predictor, stories: Sequence[Story]) -> metrics.Estimate:
    return metrics.accuracy(student.margins(language.parse_all(stories)), stories)


def _story_cloze(taken: set[str]) -> tuple[list[Story], list[Story]]:
    """The validation set, split as for every recipe, without the `taken` plots."""
    try:
        corpora.VALIDATION.fetch()
    except DemnError as error:
        progress.say(f"{error} Going on without it.")
        return [], []
    parts = split(corpora.stories(corpora.VALIDATION))
    training, tenth = ([story for story in part if story.plot_hash not in taken] for part in parts)
    return training, tenth


def _replay(
    student: Predictor, cloze: Sequence[Story], taken: set[str], count: int, rng: random.Random
) -> tuple[list[Example], set[str]]:
    """Stories to rehearse, half from Story Cloze if it is at hand, and their plots' hashes. The
    targets are the student's present answers, so they hold it in place and teach nothing new."""
    plain = rng.sample(cloze, min(count // 2, len(cloze)))
    shipped = [v for v in visitor_stories.read("training") if v.story.plot_hash not in taken]
    shipped = rng.sample(shipped, min(count - len(plain), len(shipped)))
    chosen = [*examples.from_stories(plain), *examples.from_visitors(shipped)]
    found = []
    for some in progress.chunks(progress.track(chosen, "reading stories to rehearse"), 64):
        for example, traces in zip(some, student.traces(e.passage for e in some), strict=True):
            first, second = (float(trace.scores) for trace in traces)
            fits = float(expit(first)), float(expit(second))
            found.append(replace(example, target=float(expit(first - second)), fits=fits))
    plots = {story.plot_hash for story in (*plain, *(each.story for each in shipped))}
    return list(islice(cycle(found), count)), plots
