"""Accuracy in groups of stories. Importing this loads neither PyTorch nor SciPy."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from demn.errors import DemnError
from demn.files import StoryRow
from demn.files.cells import quoted, text
from demn.inference.results import Prediction, choice_of

BLANK = "(blank)"
CONFIDENCE, ENDINGS_ALONE = "confidence", "endings-alone"

_NEGATION = re.compile(
    r"\b(no|not|never|nothing|nobody|none|neither|nor|nowhere|cannot|"
    r"(do|does|did|is|was|are|were|has|have|had|could|would|should|wo|ca)n['’]?t)\b",
    re.IGNORECASE,
)
# Without "one", which is more often a pronoun.
_NUMBER = re.compile(
    r"\d|\b(two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twice|half|dozen|hundred|"
    r"thousand|million|(thir|four|fif|six|seven|eigh|nine)teen|"
    r"(twen|thir|for|fif|six|seven|eigh|nine)ty)\b",
    re.IGNORECASE,
)
# A quotation mark that opens speech, or a speaker's name as in a chat.
_DIALOGUE = re.compile(r"""(^|[\s(])["“„«]\w|(^|[,:] )['‘]\w|^\w+( \w+)?: """, re.MULTILINE)


def _text(prediction: Prediction) -> str:
    return "\n".join((*prediction.story.plot, *prediction.story.endings))


def _length(prediction: Prediction) -> str:
    words = len(" ".join(prediction.story.plot).split())
    if words < 30:
        return "plot under 30 words"
    return "plot of 30 to 44 words" if words < 45 else "plot of 45 words or more"


def _confidence(prediction: Prediction) -> str:
    sure = max(prediction.probabilities)
    if sure < 0.7:
        return "under 70% sure"
    return "70% to 90% sure" if sure < 0.9 else "over 90% sure"


def _having(pattern: re.Pattern[str], what: str) -> Callable[[Prediction], str]:
    return lambda prediction: f"{'with' if pattern.search(_text(prediction)) else 'without'} {what}"


# These depend on the story alone, so they are the same for every model.
OF_THE_TEXT = {
    "length": _length,
    "negation": _having(_NEGATION, "negation"),
    "numbers": _having(_NUMBER, "numbers"),
    "dialogue": _having(_DIALOGUE, "dialogue"),
}
BUILT_IN = (*OF_THE_TEXT, CONFIDENCE, ENDINGS_ALONE)


@dataclass(frozen=True)
class Slicing:
    """One way to group stories: by an extra column of their file, or by one of `BUILT_IN`."""

    name: str
    is_column: bool = False

    @classmethod
    def named(cls, name: str, rows: Sequence[StoryRow]) -> "Slicing":
        """A column comes before a built-in slice of the same name. Case matters only in a tie."""
        choices = [cls(column, True) for column in columns(rows)] + list(map(cls, BUILT_IN))
        alike = [each for each in choices if each.name.casefold() == name.strip().casefold()]
        if not alike:
            known = ", ".join(quoted(each.name) for each in choices)
            raise DemnError(f"There is no extra column or slice {quoted(name)}: use {known}.")
        return next((each for each in alike if each.is_column and each.name == name), alike[0])

    def values(
        self,
        rows: Sequence[StoryRow],
        predictions: Sequence[Prediction],
        endings_alone: Callable[[], Sequence[float]],
    ) -> list[str]:
        """For each story. `endings_alone` gives their margins with no plot, if those are needed."""
        if self.is_column:
            return [text(row.extras.get(self.name)) or BLANK for row in rows]
        if self.name == ENDINGS_ALONE:
            return list(map(_without_plot, predictions, endings_alone()))
        return list(map(OF_THE_TEXT.get(self.name, _confidence), predictions))


def _without_plot(prediction: Prediction, margin: float) -> str:
    if not prediction.story.answer:
        return "no answer"
    suffice = choice_of(margin) == prediction.story.answer
    return "the endings alone suffice" if suffice else "the endings alone do not suffice"


def columns(rows: Sequence[StoryRow]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.extras))


@dataclass(frozen=True)
class Slice:
    value: str
    places: list[int]  # of its stories, among all
    labelled: int
    right: int

    @property
    def accuracy(self) -> float | None:
        return self.right / self.labelled if self.labelled else None

    @property
    def interval(self) -> list[float] | None:
        from demn.evaluation import metrics  # SciPy takes seconds to import

        hits = [n < self.right for n in range(self.labelled)]
        return metrics.proportion(hits)["interval"] if hits else None

    def to_json(self) -> dict[str, Any]:
        return {
            "stories": len(self.places),
            "labelled": self.labelled,
            "accuracy": self.accuracy,
            "interval": self.interval,
        }


def is_right(prediction: Prediction) -> bool | None:
    """None without an answer. A tie is wrong."""
    return prediction.choice == prediction.story.answer if prediction.story.answer else None


def worst_first(values: Sequence[str], predictions: Sequence[Prediction]) -> list[Slice]:
    """A slice for each value. Of equally bad ones the larger comes first."""
    groups: dict[str, list[int]] = defaultdict(list)
    for place, value in enumerate(values):
        groups[value].append(place)
    found = []
    for value, places in groups.items():
        outcomes = [is_right(predictions[place]) for place in places]
        found.append(Slice(value, places, len(places) - outcomes.count(None), outcomes.count(True)))
    return sorted(found, key=lambda each: (not each.labelled, each.accuracy or 0, -each.labelled))
