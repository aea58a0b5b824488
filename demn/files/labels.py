"""Answers, written as 1 and 2, 0 and 1, or A and B."""

import re
import unicodedata
from dataclasses import dataclass, field

from demn.errors import DemnError

_LABEL = re.compile(r"(?:ending[ _]?)?(?:([ab])|0?([012])(?:[.,]0+)?(?:e\+?0+)?)", re.IGNORECASE)
_MINUS_ONE = re.compile(r"[-−]1(?:[.,]0+)?")  # as TensorFlow Datasets hides a label
_ZERO = re.compile(r"(?<![\w.-])0(?:\.0+)?(?![\w.])")
# As R, pandas and databases write a blank.
_NO_LABEL = {"", "na", "n/a", "nan", "null", "none", "<na>"}


def parse_label(value: str) -> str | None:
    """Gives "0", "1", "2", "A", "B" or "-1"; "" for a blank; None for anything else."""
    if value.lower() in _NO_LABEL:
        return ""
    if _MINUS_ONE.fullmatch(value):
        return "-1"
    match = _LABEL.fullmatch(unicodedata.normalize("NFKC", value))
    return (match[1] or match[2]).upper() if match else None


@dataclass
class Labels:
    """What "1" means depends on the whole file: `note` every label before any `answer`."""

    first_row: dict[str, int] = field(default_factory=dict)
    broken_zero: bool = False
    doubtful_row: int = 0

    def note(self, label: str, row: int) -> None:
        self.first_row.setdefault(label, row)
        other = {"0": "2", "2": "0"}.get(label)
        if other in self.first_row:
            raise DemnError(
                f"Row {row}: The answer is {label}, but in row {self.first_row[other]} it is "
                f"{other}. Number the endings 1 and 2, or 0 and 1."
            )

    def note_broken(self, source: str, row: int, *, is_zero: bool) -> None:
        """For a row that has no readable label, though `is_zero` says that it is plainly a 0."""
        self.broken_zero |= is_zero
        if not self.doubtful_row and _ZERO.search(source):
            self.doubtful_row = row

    def check(self) -> None:
        """After the last row: refuses a file whose 1s could mean either ending."""
        if "1" not in self.first_row or "2" in self.first_row or self.from_zero:
            return
        if self.doubtful_row:
            raise DemnError(
                f"Row {self.doubtful_row} is broken and holds a 0, so the other rows' answer 1 "
                "could mean either ending. Mend or delete that row."
            )
        if "-1" in self.first_row:
            raise DemnError(
                f"Row {self.first_row['-1']}: The answers are all -1 or 1, which could mean either "
                "ending. Number the endings 1 and 2, and leave an unknown answer blank."
            )

    @property
    def from_zero(self) -> bool:
        return "0" in self.first_row or (self.broken_zero and "2" not in self.first_row)

    def answer(self, label: str) -> int | None:
        if label.isdigit():
            return int(label) + self.from_zero
        return {"A": 1, "B": 2}.get(label)
