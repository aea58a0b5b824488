"""Answers, written as 1 and 2, 0 and 1, or A and B."""

import re
import unicodedata
from dataclasses import dataclass, field

from demn.errors import DemnError

_LABEL = re.compile(r"(?:ending[ _]?)?(?:([ab])|0?([012])(?:[.,]0+)?(?:e\+?0+)?)", re.IGNORECASE)
_NO_LABEL = {"", "na", "n/a", "nan", "null"}  # as R, pandas and databases write a blank


def parse_label(value: str) -> str | None:
    """Gives "0", "1", "2", "A" or "B"; "" for a blank; None for anything else."""
    if value.lower() in _NO_LABEL:
        return ""
    match = _LABEL.fullmatch(unicodedata.normalize("NFKC", value))
    return (match[1] or match[2]).upper() if match else None


@dataclass
class Labels:
    """What "1" means depends on the whole file: `note` every label before any `answer`."""

    first_row: dict[str, int] = field(default_factory=dict)

    def note(self, label: str, row: int) -> None:
        self.first_row.setdefault(label, row)
        other = {"0": "2", "2": "0"}.get(label)
        if other in self.first_row:
            raise DemnError(
                f"Row {row}: The answer is {label}, but in row {self.first_row[other]} it is "
                f"{other}. Number the endings 1 and 2, or 0 and 1."
            )

    @property
    def from_zero(self) -> bool:
        return "0" in self.first_row

    def answer(self, label: str) -> int | None:
        if label.isdigit():
            return int(label) + self.from_zero
        return {"A": 1, "B": 2}.get(label)
