"""Questions that a visitor can put to the model about one story."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

from demn.errors import DemnError
from demn.inference import faithfulness
from demn.inference.predictor import Model
from demn.model.config import VIEWS
from demn.text import language
from demn.text.passage import Passage
from demn.text.story import Story

EXACT_UP_TO = 4  # sentences; Shapley values need every subset of them
DRAWS = 8
MOST_STRUCK = 8
PARTS = ("distillation", "deem", "deeav", *VIEWS)


@dataclass(frozen=True)
class Shares:
    option: float  # the margin from the endings alone
    sentences: tuple[float, ...]
    exact: bool  # Shapley values, which sum with `option` to the margin; else leave-one-out


def sentence_shares(model: Model, story: Story) -> Shares:
    passage = language.parse(story)
    spans = passage.spans[:-2]
    count = len(spans)
    everything = frozenset(range(count))
    exact = count <= EXACT_UP_TO
    sizes = range(count + 1) if exact else (0, count - 1, count)
    subsets = [frozenset(kept) for size in sizes for kept in combinations(everything, size)]
    partial = (
        passage.without([n for s in everything - kept for n in spans[s]]) for kept in subsets
    )
    margin = dict(zip(subsets, model.margins(partial), strict=True))

    def share(sentence: int) -> float:
        if not exact:
            return margin[everything] - margin[everything - {sentence}]
        return sum(
            (margin[kept | {sentence}] - margin[kept]) / (count * comb(count - 1, len(kept)))
            for kept in subsets
            if sentence not in kept
        )

    return Shares(margin[frozenset()], tuple(map(share, range(count))), exact)


def struck_verdict(
    model: Model, story: Story, numbers: Collection[int]
) -> tuple[float, tuple[float, float] | None]:
    """The margin and the fits with these words struck out."""
    [passage] = faithfulness.struck(model, _having(story, numbers), [numbers])
    if not all(passage.options):
        raise DemnError("Keep at least one word in each ending.")
    [traces] = model.traces([passage])
    return model.margin_of(traces), model.fits_of(traces)


def without_each(model: Model, story: Story, numbers: Sequence[int]) -> list[float]:
    """The margin without each of these words in turn."""
    return model.margins(
        faithfulness.struck(model, _having(story, numbers), [[n] for n in numbers])
    )


def fewest_to_flip(model: Model, story: Story, ranked: Sequence[int]) -> list[int]:
    """Words whose striking out turns the verdict round, or none. It strikes more and more of
    `ranked`, and then puts back what it can, so a smaller set may exist."""
    passage = _having(story, ranked)
    [margin] = model.margins([passage])

    def flips(numbers: list[int]) -> bool:
        [shorter] = faithfulness.struck(model, passage, [numbers])
        return all(shorter.options) and model.margins([shorter])[0] * margin < 0

    longer = (list(ranked[: n + 1]) for n in range(min(len(ranked), MOST_STRUCK)))
    found = next(filter(flips, longer), [])
    for number in found[-2::-1]:
        if flips(fewer := [n for n in found if n != number]):
            found = fewer
    return found


def all_effects(model: Model, story: Story) -> list[float]:
    """By word. One that the model does not read, such as a closing full stop, has none."""
    passage = language.parse(story)
    read = [n for n, word in enumerate(passage.words) if word.tokens]
    effects = dict(zip(read, faithfulness.word_effects(model, passage, read), strict=True))
    return [round(effects.get(n, 0.0), 4) for n in range(len(passage.words))]


def check_highlights(model: Model, story: Story) -> faithfulness.Deletion:
    """The draws are seeded, so that a story always gets the same answer."""
    passage = language.parse(story)
    [traces] = model.traces([passage])
    result = faithfulness.delete_distilled(model, passage, traces, DRAWS, random.Random(0))
    if result is None:
        raise DemnError("The exposition is too short to test: it needs four content words.")
    return result


def switch_off(model: Model, story: Story, parts: Collection[str]) -> float:
    """The margin with parts of the trained network switched off. Nothing is retrained."""
    if unknown := set(parts) - set(PARTS):
        raise DemnError(f"The network has no part {unknown.pop()!r}.")
    switches = model.network.config.switches
    views = tuple(view for view in switches.views if view not in parts)
    if not views:
        raise DemnError("Keep at least one memory turn.")
    changes = {part: False for part in parts if part not in VIEWS} | {"views": views}
    return model.margins([language.parse(story)], switches.model_copy(update=changes))[0]


def _having(story: Story, numbers: Collection[int]) -> Passage:
    passage = language.parse(story)
    if not set(numbers) <= set(range(len(passage.words))):
        raise DemnError("The story has no such word.")
    return passage
