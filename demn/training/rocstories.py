"""Two-ending stories made from the ROCStories, which come with one ending."""

import csv
from collections.abc import Iterable
from functools import cache

from demn import settings
from demn.data import corpora
from demn.text.story import Story, plot_hash


@cache
def _by_plot() -> dict[str, tuple[str, ...]]:
    return {plot_hash(story[:4]): story for story in corpora.rocstories()}


@cache
def with_written_endings() -> tuple[Story, ...]:
    """The plots for which `assets/endings.tsv` has a model-written right and wrong ending.
    Each ending is scored alone, so it does no harm that the right one always comes first."""
    with (settings.ASSETS / "endings.tsv").open(encoding="utf-8", newline="") as file:
        return tuple(
            Story(story[:4], (row["right"], row["wrong"]), answer=1)
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            if (story := _by_plot().get(row["plot_hash"]))
        )


def against_own_ending(stories: Iterable[Story]) -> list[Story]:
    """Each written ending beside the one that the story's author gave it, with no label."""
    return [
        Story(story.plot, (_by_plot()[story.plot_hash][4], written))
        for story in stories
        for written in story.endings
    ]
