"""Result files, in which nobody's text can become a formula."""

import codecs
import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal

from demn.errors import DemnError
from demn.files.cells import Cell, guard, plain, quoted, text
from demn.files.columns import is_known
from demn.files.workbook import Flat, check_cells, stream_workbook
from demn.progress import chunks
from demn.text.story import Story

Format = Literal["csv", "xlsx", "jsonl"]
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
}
Rows = Callable[[], Iterable[Mapping[str, object]]]
_PIECE = 50  # rows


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
    return b"".join(stream_table(list(rows).__iter__, format))


def stream_table(rows: Rows, format: Format) -> Iterator[bytes]:
    """The same file in pieces, in flat memory. `rows` is called twice: first to find the columns
    and to refuse, before the first piece, what cannot be written."""
    if format not in MEDIA_TYPES:
        raise DemnError(f"The format {quoted(format)} is unknown: use csv, xlsx or jsonl.")
    if format == "jsonl":
        return _in_pieces(json.dumps(plain(row)).encode() + b"\n" for row in rows())
    names = _column_order(rows())

    def grid() -> Iterator[list[Flat]]:
        yield list(names)
        yield from ([_flat(plain(row.get(name))) for name in names] for row in rows())

    if format == "xlsx":
        check_cells(grid())
        return _in_pieces(stream_workbook(grid()))
    return _in_pieces(_csv_lines(grid()))


def _csv_lines(grid: Iterable[list[Flat]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # without it, Excel shows UTF-8 as Windows text
    for row in grid:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(
            guard(cell) if isinstance(cell, str) else cell for cell in row
        )
        yield line.getvalue().encode(errors="backslashreplace")


def _in_pieces(parts: Iterable[bytes]) -> Iterator[bytes]:
    yield from map(b"".join, chunks(parts, _PIECE))


def _column_order(rows: Iterable[Mapping[str, object]]) -> list[str]:
    """A key that only a later row has, such as sentence5, goes where that row has it."""
    names: list[str] = []
    known: set[str] = set()
    for keys in rows:
        if known.issuperset(keys):
            continue
        place = 0
        for key in keys:
            if key not in known:
                names.insert(place, key)
                known.add(key)
            place = names.index(key) + 1
    return names


def _flat(cell: Cell) -> Flat:
    return text(cell) if isinstance(cell, list | dict) else cell
