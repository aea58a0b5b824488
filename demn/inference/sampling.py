"""Draws a story of a given kind, by the margins that a checkpoint has recorded."""

import random
from collections.abc import Callable

from demn.checkpoint.metadata import Checkpoint, Recorded
from demn.data import contrast, corpora, samples
from demn.errors import DemnError
from demn.inference.results import choice_of
from demn.text.story import Story

CLOSE_CALL = 0.85  # a margin below this is less than 70% sure


def _clear(*margins: float) -> bool:
    """Whether a model in half precision will surely lean the same ways."""
    return min(map(abs, margins)) > 0.1


KINDS: dict[str, Callable[[Story, Recorded], bool]] = {
    "mistake": lambda story, known: (
        choice_of(known.margin) != story.answer and _clear(known.margin)
    ),
    "close": lambda _, known: abs(known.margin) < CLOSE_CALL,
    "exposition": lambda story, known: (
        choice_of(known.margin) == story.answer != choice_of(known.without_exposition)
        and _clear(*known)
    ),
}


def draw(
    kind: str, checkpoint: Checkpoint, *, from_corpus: bool, unlike: Story | None = None
) -> Story:
    """`kind` is any, pair, or one of `KINDS`, which rest on the checkpoint's recorded margins."""
    if kind == "pair":
        pool = contrast.stories_of(contrast.model_written("final"))
    else:
        pool = list(corpora.stories(corpora.TEST)) if from_corpus else samples.examples()
    if kind in KINDS:
        known = checkpoint.margins
        pool = [
            story for story in pool if story.id in known and KINDS[kind](story, known[story.id])
        ]
    if not pool:
        raise DemnError("None of the stories at hand is of that kind for this model.")
    return random.choice([story for story in pool if story != unlike] or pool)
