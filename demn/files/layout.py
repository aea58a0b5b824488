"""Finds the header among a sheet's first rows, or the columns of a sheet that has none."""

import re
from collections.abc import Collection, Sequence
from statistics import median

from demn.files.cells import text
from demn.files.columns import Columns, Guess, count_known
from demn.files.labels import parse_label
from demn.files.sheet import Row
from demn.text.story import USUAL_SENTENCES

_FULL_STOP = re.compile(r"""[.!…]["'’”)]?$""")


def looks_like_story(row: Row) -> bool:
    """Long column names and a form's questions have spaces too, but no full stop."""
    return sum(len(cell.split()) > 1 for cell in _filled(row) if _FULL_STOP.search(cell)) >= 2


def find_start(head: Sequence[Row], told: Collection[str] = ()) -> tuple[Row, bool]:
    """The table's first row, below any title, and whether it is a header. `told` are names that
    a person says it has."""
    for row in head:
        if len(_filled(row)) > 1 and any(n in _filled(row) for n in told if not n.isdigit()):
            return row, True
    named = max(head, key=lambda row: count_known(_filled(row)))
    if count_known(_filled(named)) >= 2:
        return named, True
    usual = median(len(_filled(row)) for row in head)
    for row in head:
        if looks_like_story(row):
            return row, False
        if len(_filled(row)) >= max(3, 0.6 * usual):
            return row, True
    return head[0], True


def name_columns(header: Sequence[str], width: int) -> tuple[str, ...]:
    """A distinct name for each of `width` columns."""
    names: dict[str, None] = {}
    for n in range(width):
        name = unique = (header[n] if n < len(header) else "") or f"column {n + 1}"
        copy = 1
        while unique in names:
            copy += 1
            unique = f"{name} ({copy})"
        names[unique] = None
    return tuple(names)


def lacks_ids(header: Sequence[str], columns: Columns, rows: Sequence[Row]) -> bool:
    """Whether an official header was pasted above rows that start with their first sentence."""
    if not columns.ending2 or header[0] != columns.id:
        return False
    last = header.index(columns.ending2)

    def is_short(row: Row) -> bool:
        """A spreadsheet pads short rows, so look at what stands under the last ending too."""
        return len(row.cells) < len(header) or parse_label(text(row.cells[last])) is not None

    whole = [row for row in rows if not row.problem]
    first_cells = [text(row.cells[0]) for row in whole if is_short(row)]
    return 2 * len(first_cells) > len(whole) and _is_prose(first_cells)


def guess_from_contents(names: Sequence[str], rows: Sequence[Row]) -> Guess:
    """Without a header the order is: an id or none, the plot, two endings, an answer or none."""
    values = {
        name: [cell for row in rows for cell in map(text, row.cells[n : n + 1]) if cell]
        for n, name in enumerate(names)
    }
    filled = [name for name in names if values[name]]
    prose = [name for name in filled if _is_prose(values[name])]
    problem = "The file has no header and its columns are not clear: add a row of column names."
    if len(prose) < 3:
        return Guess(Columns(), problem)
    start = filled.index(prose[0])
    before, after = filled[:start], filled[start + len(prose) :]
    columns = Columns(tuple(prose[:-2]), prose[-2], prose[-1], *(before or [""])[-1:], *after[:1])
    ids = values.get(columns.id, [])
    clear = (
        len(columns.plot) in (1, USUAL_SENTENCES)
        and filled[start : start + len(prose)] == prose
        and len(before) <= 1
        and not (len(set(ids)) < len(ids) and all(map(parse_label, ids)))  # answers, not ids
    )
    return Guess(columns, "" if clear else problem)


def _is_prose(column: Sequence[str]) -> bool:
    def is_sentence(cell: str) -> bool:
        stop = _FULL_STOP.search(cell) or cell.endswith("?")
        return len(cell.split()) >= (2 if stop else 5)

    return 2 * sum(map(is_sentence, column)) > len(column)


def _filled(row: Row) -> list[str]:
    return [cell for cell in map(text, row.cells) if cell]
