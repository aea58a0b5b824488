"""Draws a story of a given kind, by the margins that a checkpoint has recorded."""

import random
from collections.abc import Callable, Sequence

from demn.checkpoint.metadata import Checkpoint, Recorded
from demn.data import contrast, corpora, samples
from demn.errors import DemnError
from demn.inference.results import choice_of
from demn.text.story import Story

CLOSE_CALL = 0.85  # a margin below this is less than 70% sure
LEAST_SAMPLE_MARGIN = 0.5  # so that the story is of its kind in any precision

KINDS: dict[str, Callable[[Story, Recorded], bool]] = {
    "mistake": lambda story, known: (
        choice_of(known.margin) != story.answer and abs(known.margin) > LEAST_SAMPLE_MARGIN
    ),
    "close": lambda _, known: abs(known.margin) < CLOSE_CALL,
    "exposition": lambda story, known: (
        choice_of(known.margin) == story.answer != choice_of(known.without_exposition)
        and min(map(abs, known)) > LEAST_SAMPLE_MARGIN
    ),
}


def pool(kind: str, checkpoint: Checkpoint, *, from_corpus: bool) -> list[Story]:
    """`kind` is any, pair, or one of `KINDS`, which rest on the checkpoint's recorded margins."""
    if kind == "pair":
        found = contrast.stories_of(contrast.model_written("final"))
    else:
        found = list(corpora.stories(corpora.TEST)) if from_corpus else samples.examples()
    if kind in KINDS:
        known = checkpoint.margins
        found = [s for s in found if s.id in known and KINDS[kind](s, known[s.id])]
    if not found:
        raise DemnError("No available story is of that kind for this model.")
    return found


def draw(stories: list[Story], seen: Sequence[str] = ()) -> Story:
    """One whose id is not among those seen or, once all are, at least not the last of them."""
    fresh = [story for story in stories if story.id not in seen]
    return random.choice(fresh or [story for story in stories if story.id != seen[-1]] or stories)
