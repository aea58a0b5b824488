"""What the lecture's models are asked. Only a question within the limits can be made.

The memory chains are asked a `demn.story.Story`.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from demn.errors import DemnError
from demn.text.story import length_problem

MOST_SENTENCES = 50  # all that the memory network has slots for
_SENTENCE = re.compile(r"[^.!?\r\n]+[.!?]*")
_LIST_MARK = re.compile(r"^[\s*]*(?:\(?\d+[.):]?|[-•])?[\s*]*")


class Line(NamedTuple):
    text: str
    starred: bool  # marked by the writer as a supporting fact


def _check(name: str, text: str) -> None:
    if problem := length_problem([text]):
        raise DemnError(problem.replace("The story", f"The {name}"))
    if not any(map(str.isalpha, text)):
        raise DemnError(f"The {name} has no words.")


@dataclass(frozen=True)
class Puzzle:
    """A story in bAbI's manner and a question about it, for `memnet` and `entnet`."""

    story: str
    question: str

    def __post_init__(self) -> None:
        _check("story", self.story)
        _check("question", self.question)
        if (count := len(self.lines)) > MOST_SENTENCES:
            raise DemnError(f"The story has {count} sentences; the limit is {MOST_SENTENCES}.")
        if "?" in self.story:
            raise DemnError("The story holds a question: move it to the question's own box.")

    @property
    def lines(self) -> list[Line]:
        """Its sentences, without list numbers. A star at the start of a line marks a fact."""
        found = []
        for typed in self.story.splitlines():
            rest = _LIST_MARK.sub("", typed)
            starred = "*" in typed.removesuffix(rest)
            found += [Line(text.strip(), starred) for text in _SENTENCE.findall(rest)]
        return [line for line in found if any(map(str.isalpha, line.text))]


@dataclass(frozen=True)
class Excerpt:
    """Running text, for `refreader`."""

    text: str

    def __post_init__(self) -> None:
        _check("text", self.text)
