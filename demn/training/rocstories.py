"""Two-ending stories made from the ROCStories, which come with one ending."""

import csv
from functools import cache

from demn import corpora, settings
from demn.story import Story, plot_hash


def _story(plot: tuple[str, ...], right: str, wrong: str) -> Story:
    return Story(plot, (right, wrong), answer=1)  # each ending is scored alone, so order is moot


@cache
def with_written_endings() -> tuple[Story, ...]:
    """The plots for which `assets/endings.tsv` has a model-written right and wrong ending."""
    plots = {plot_hash(story[:4]): story[:4] for story in corpora.rocstories()}
    with (settings.ASSETS / "endings.tsv").open(encoding="utf-8", newline="") as file:
        return tuple(
            _story(plots[row["plot_hash"]], row["right"], row["wrong"])
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            if row["plot_hash"] in plots
        )
