"""A story as it was typed, and the limits on it."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demn.errors import DemnError
from demn.text.invisible import visible

MIN_SENTENCES = 2
MAX_SENTENCES = 12
USUAL_SENTENCES = 4
MAX_WORDS = 300
MAX_MARKS = 300
MAX_CHARACTERS = 3000

_WORD = re.compile(r"\w+(?:['’]\w+)*")
_SURROGATE = re.compile("[\ud800-\udfff]")


class StoryError(DemnError):
    """`problems` maps each faulty field (plot, sentence N, ending N) to its message."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(" ".join(problems.values()))
        self.problems = problems


@dataclass(frozen=True)
class Story:
    """A plot whose last sentence is the climax, and two endings. Only a valid one can be made."""

    plot: tuple[str, ...]
    endings: tuple[str, str]
    id: str = ""
    answer: int | None = None  # 1 or 2, where the right ending is known

    def __post_init__(self) -> None:
        if problems := dict(_problems(self.plot, self.endings)):
            raise StoryError(problems)

    @property
    def plot_hash(self) -> str:
        return plot_hash(self.plot)


def plot_hash(plot: Sequence[str]) -> str:
    """Identifies a plot, whatever its case, spacing and punctuation."""
    letters = "".join(filter(str.isalnum, "".join(plot).casefold()))
    return hashlib.sha256(letters.encode()).hexdigest()[:12]


def length_problem(texts: Sequence[str]) -> str | None:
    """Why these texts are too long for one story, if they are."""
    characters = sum(map(len, texts))
    if characters > MAX_CHARACTERS:
        return f"The story has {characters:,} characters; the limit is {MAX_CHARACTERS:,}."
    rest, words = _WORD.subn("", visible(" ".join(texts)))
    if words > MAX_WORDS:
        return f"The story has {words} words; the limit is {MAX_WORDS}."
    if (marks := len("".join(rest.split()))) > MAX_MARKS:
        return f"The story has {marks:,} punctuation marks and symbols; the limit is {MAX_MARKS}."
    return None


def _problems(plot: Sequence[str], endings: Sequence[str]) -> Iterator[tuple[str, str]]:
    fields = {f"sentence {n}": text for n, text in enumerate(plot, 1)}
    fields |= {f"ending {n}": text for n, text in enumerate(endings, 1)}
    if too_long := length_problem([*plot, *endings]):
        yield "plot", too_long
    elif not plot:
        yield "plot", f"The plot is empty: write {MIN_SENTENCES} to {MAX_SENTENCES} sentences."
    elif not any(map(str.isalpha, "".join(plot))):
        yield "plot", "The plot has no words: the model cannot read emoji or symbols alone."
    elif not MIN_SENTENCES <= len(plot) <= MAX_SENTENCES:
        count = "one sentence" if len(plot) == 1 else f"{len(plot)} sentences"
        yield "plot", f"The plot has {count}; it needs {MIN_SENTENCES} to {MAX_SENTENCES}."
    for field, text in fields.items():
        if not visible(text).strip():
            yield field, f"{field.capitalize()} is empty."
        elif _SURROGATE.search(text):
            yield field, f"{field.capitalize()} holds a broken Unicode character."
        elif not any(map(str.isalnum, visible(text))):
            yield field, f"{field.capitalize()} has no words."
