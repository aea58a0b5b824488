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


def corpus_rows(corpus: Corpus) -> list[StoryRow]:
    return [StoryRow(row, story, {}) for row, story in enumerate(corpora.stories(corpus), 2)]


def sample(rows: Sequence[StoryRow], count: int) -> list[StoryRow]:
    """In the file's order."""
    return [rows[n] for n in sorted(random.sample(range(len(rows)), min(count, len(rows))))]


def least_certain(
    rows: Sequence[StoryRow],
    count: int,
    checkpoint: str,
    *,
    corpus: Corpus | None = None,
    progress: Callable[[int], object] = lambda scored: None,
) -> list[StoryRow]:
    """The closest calls first. Only the test set's recorded margins save scoring every story:
    a file's ids say nothing about its text."""
    margins: list[float] = []
    if corpus == corpora.TEST:
        with suppress(DemnError, KeyError):
            recorded = engine.model(checkpoint).checkpoint.margins
            margins = [recorded[row.story.id].margin for row in rows]
    if not margins:
        with visitors.in_background():
            for prediction in engine.predict((row.story for row in rows), checkpoint, chunk=8):
                margins.append(prediction.margin)
                progress(len(margins))
    return [rows[n] for n in sorted(range(len(rows)), key=lambda n: abs(margins[n]))[:count]]
