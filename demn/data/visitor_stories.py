"""Model-written stories of the kinds that visitors type, with model-written labels."""

import re
from dataclasses import dataclass
from functools import cache

from demn.data import topics
from demn.text.story import Story, plot_hash

# The kinds that have a right ending, and what each is called on a page.
KINDS = {
    "dialogue": "dialogue and chat",
    "first-person": "first person",
    "irony": "jokes and irony",
    "rules": "tales with their own rules",
    "numbers": "small sums and times",
    "roles": "who did what",
    "negation": "negation",
    "cause": "physical cause",
    "early-fact": "early facts against the later mood",
    "sad-right": "sad endings to upbeat plots",
    "happy-right": "happy endings to grim plots",
}

# Whole topics are held out. Nothing is trained or tuned on the final ones.
_SELECTION = {"space", "meetings", "groceries", "parties", "customer-service"}
_FINAL = {
    "dentists", "kings-and-queens", "airports", "banks",
    "research", "vampires", "road-trips", "home-improvement",
}  # fmt: skip
_MARK = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class VisitorStory:
    story: Story  # with no answer where both endings fit, or neither does
    kind: str  # one of KINDS, or one that starts with "both" or "neither"
    marks: tuple[frozenset[int], ...]  # for each sentence and ending, the characters that decide

    @property
    def fits(self) -> tuple[bool, bool]:
        both = self.kind.startswith("both")
        return both or self.story.answer == 1, both or self.story.answer == 2


@cache
def read(split: topics.Split) -> tuple[VisitorStory, ...]:
    lines = topics.lines("visitors", split, _SELECTION, _FINAL)
    return tuple(_story(f"{topic}-{n}", line) for topic, n, line in lines)


def _story(name: str, line: str) -> VisitorStory:
    """A line is `kind | sentences | right ending | wrong ending`, with {deciding words} in braces.
    The plot's hash decides which ending is shown first."""
    kind, *plot, first, second = line.split(" | ")
    swap = int(plot_hash(plot), 16) % 2
    fields = [*plot, second, first] if swap else [*plot, first, second]
    *plot, first, second = (_MARK.sub(r"\1", field) for field in fields)
    story = Story(tuple(plot), (first, second), name, 1 + swap if kind in KINDS else None)
    return VisitorStory(story, kind, tuple(map(_marked, fields)))


def _marked(field: str) -> frozenset[int]:
    """Places in the text without its braces."""
    return frozenset(
        place - 2 * earlier - 1
        for earlier, mark in enumerate(_MARK.finditer(field))
        for place in range(*mark.span(1))
    )
