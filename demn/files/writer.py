"""Result files, in which nobody's text can become a formula."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from typing import Literal

from demn.errors import DemnError
from demn.files.cells import Cell, guard, plain, quoted, text
from demn.files.columns import is_known
from demn.files.workbook import write_workbook
from demn.text.story import Story

Format = Literal["csv", "xlsx", "jsonl"]
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
}


def story_cells(
    story: Story,
    results: Mapping[str, object] | None = None,
    extras: Mapping[str, Cell] | None = None,
) -> dict[str, object]:
    """A row that reads back as `story`. An extra whose name would clash becomes "file NAME"."""
    row: dict[str, object] = {"id": story.id}
    row |= {f"sentence{n}": sentence for n, sentence in enumerate(story.plot, 1)}
    row |= {"ending1": story.endings[0], "ending2": story.endings[1], "answer": story.answer}
    row |= results or {}
    for name, cell in (extras or {}).items():
        while name in row or is_known(name):
            name = f"file {name}"
        row[name] = cell
    return row


def write_table(rows: Iterable[Mapping[str, object]], format: Format) -> bytes:
    """Rows may differ in their keys; a table then has a column for each."""
    if format not in MEDIA_TYPES:
        raise DemnError(f"The format {quoted(format)} is unknown: use csv, xlsx or jsonl.")
    records = [{name: plain(value) for name, value in row.items()} for row in rows]
    if format == "jsonl":
        return "".join(json.dumps(record) + "\n" for record in records).encode()
    names = _column_order(records)
    grid = [[_flat(name) for name in names]]
    grid += [[_flat(record.get(name)) for name in names] for record in records]
    if format == "xlsx":
        return write_workbook(grid)
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in grid
    )
    # Without the byte-order mark, Excel shows UTF-8 as Windows text.
    return output.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _column_order(records: list[dict[str, Cell]]) -> list[str]:
    """A key that only a later row has, such as sentence5, goes where that row has it."""
    names: list[str] = []
    for keys in dict.fromkeys(map(tuple, records)):
        place = 0
        for key in keys:
            if key not in names:
                names.insert(place, key)
            place = names.index(key) + 1
    return names


def _flat(cell: Cell) -> str | float | None:
    return text(cell) if isinstance(cell, list | dict) else cell
