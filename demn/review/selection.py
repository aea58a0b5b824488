"""Which of the stories at hand go into a set."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress

from demn.data import corpora
from demn.data.corpora import Corpus
from demn.engine import engine
from demn.errors import DemnError
from demn.files import StoryRow
from demn.inference import visitors
from demn.inference.results import choice_of

Progress = Callable[[int], object]  # is told how many stories a model has scored


def _ignore(_scored: int) -> None:
    pass


def sample(rows: Sequence[StoryRow], count: int) -> list[StoryRow]:
    """In the file's order."""
    return [rows[n] for n in sorted(random.sample(range(len(rows)), min(count, len(rows))))]


def least_certain(
    rows: Sequence[StoryRow],
    count: int,
    checkpoint: str,
    *,
    corpus: Corpus | None = None,
    progress: Progress = _ignore,
) -> list[StoryRow]:
    """The closest calls first."""
    margins = _margins(rows, checkpoint, corpus, progress)
    return [rows[n] for n in sorted(range(len(rows)), key=lambda n: abs(margins[n]))[:count]]


def mistakes(
    rows: Sequence[StoryRow],
    checkpoint: str,
    *,
    corpus: Corpus | None = None,
    progress: Progress = _ignore,
) -> list[StoryRow]:
    if not any(row.story.answer for row in rows):
        raise DemnError("None of these stories has its right ending, so no mistake can be found.")
    choices = zip(rows, map(choice_of, _margins(rows, checkpoint, corpus, progress)), strict=True)
    if found := [row for row, choice in choices if row.story.answer and row.story.answer != choice]:
        return found
    raise DemnError("The model makes no mistake on these stories.")


def disagreements(
    rows: Sequence[StoryRow],
    *checkpoints: str,
    corpus: Corpus | None = None,
    progress: Progress = _ignore,
) -> list[StoryRow]:
    choices = (map(choice_of, _margins(rows, name, corpus, progress)) for name in checkpoints)
    if found := [row for row, *each in zip(rows, *choices, strict=True) if len(set(each)) > 1]:
        return found
    raise DemnError("The two models agree on all of these stories.")


def _margins(
    rows: Sequence[StoryRow], checkpoint: str, corpus: Corpus | None, progress: Progress
) -> list[float]:
    """Only the test set's recorded margins save scoring every story: a file's ids say nothing
    about its text."""
    if corpus == corpora.TEST:
        with suppress(DemnError, KeyError):
            recorded = engine.model(checkpoint).checkpoint.margins
            return [recorded[row.story.id].margin for row in rows]
    margins: list[float] = []
    with visitors.in_background():
        for prediction in engine.predict((row.story for row in rows), checkpoint, chunk=8):
            margins.append(prediction.margin)
            progress(len(margins))
    return margins
