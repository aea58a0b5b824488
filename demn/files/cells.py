"""One cell's value: as text, in a message, and guarded against spreadsheets."""

import ast
import json
import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from typing import TypeAlias

Cell: TypeAlias = str | int | float | bool | list["Cell"] | dict[str, "Cell"] | None

# A spreadsheet that expects another separator starts a cell after any ; tab or line break.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = r"""'*[ "]*[=+\-@＝＋－＠]"""
_UNGUARDED = re.compile(rf"^(?='*[\t\r\n])|{_CELL_START}(?={_FORMULA})")
_GUARDED = re.compile(rf"^'(?='*[\t\r\n])|{_CELL_START}'(?={_FORMULA})")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_LITERAL = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_LITERAL.pattern})[\s,]*+)++\]")


def plain(value: object) -> Cell:
    """The nearest value that JSON can hold."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return plain(value.tolist())
    return str(value)


def text(cell: Cell) -> str:
    """Without padding. A whole number loses the `.0` that a blank in its column gave it."""
    if cell is None:
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).strip()


def trimmed(cells: Iterable[Cell]) -> list[str]:
    """Their texts, without the blank ones at the end."""
    texts = list(map(text, cells))
    while texts and not texts[-1]:
        texts.pop()
    return texts


def size_of(cell: Cell) -> int:
    """The bytes of memory that it takes."""
    if isinstance(cell, list | dict):
        inner = [*cell, *cell.values()] if isinstance(cell, dict) else cell
        return sys.getsizeof(cell) + sum(map(size_of, inner))
    return 0 if cell is None else sys.getsizeof(cell)


def quoted(value: str) -> str:
    """Someone's text, fit for a one-line message."""
    line = "".join(c if c.isprintable() else " " for c in value[:60])
    return f'"{line}…"' if len(value) > 60 else f'"{line}"'


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:10])) + (", …" if len(names) > 10 else "")


def as_list(cell: Cell) -> Cell:
    """The list of texts that Python, NumPy (without commas) or JSON printed here, or the cell."""
    if not (isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell.strip())):
        return cell
    with suppress(ValueError):
        return json.loads(cell)
    with suppress(SyntaxError, ValueError):
        return [ast.literal_eval(literal) for literal in _LITERAL.findall(cell)]
    return cell


def guard(value: str) -> str:
    """Puts an apostrophe wherever a spreadsheet could start a formula."""
    return value if _NEGATIVE_NUMBER.fullmatch(value) else _UNGUARDED.sub(r"\1'", value)


def unguard(value: str) -> str:
    return _GUARDED.sub(r"\1", value) if "'" in value else value
