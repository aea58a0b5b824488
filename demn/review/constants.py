"""The values that a review stores, and the limits on what people type."""

import re
from datetime import UTC, datetime
from typing import Literal, get_args

from demn.errors import DemnError

Answer = Literal["1", "2", "both", "neither"]
Reveal = Literal["each", "end", "never"]
ANSWERS: tuple[Answer, ...] = get_args(Answer)
REVEALS: dict[Reveal, str] = {"each": "After each story", "end": "At the end", "never": "Never"}

# What has become of a story that was handed to an annotator.
HELD, JUDGED, SKIPPED, RELEASED = "held", "judged", "skipped", "released"

MAX_STORIES = 25_000
MAX_PER_STORY = 50
MAX_ANNOTATORS = 500
MAX_NAME = 80
MAX_NOTE = 2_000
MAX_GUIDELINES = 10_000

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def checked(text: str, what: str, limit: int) -> str:
    if len(text) > limit:
        raise DemnError(f"There are {len(text):,} characters in {what}; the limit is {limit:,}.")
    if _UNSTORABLE.search(text):
        raise DemnError(f"There is a broken character in {what}.")
    return text


def one_line(text: str, what: str) -> str:
    if not (line := checked(" ".join(text.split()), what, MAX_NAME)):
        raise DemnError(f"Give {what}.")
    return line


def turned(answer: Answer | None, swapped: bool) -> Answer | None:
    """From the file's order of endings to an annotator's, or back."""
    if swapped and answer in {"1", "2"}:
        return "2" if answer == "1" else "1"
    return answer


def as_answer(ending: int | None) -> Answer | None:
    return None if ending is None else ANSWERS[ending - 1]


def now() -> datetime:
    """In UTC, without a zone, which SQLite would not keep."""
    return datetime.now(UTC).replace(tzinfo=None)
