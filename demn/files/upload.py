"""An uploaded file: held in memory, within limits, and previewed before it is read."""

from __future__ import annotations

import io
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace

from demn.errors import DemnError
from demn.files.archive import unpacked
from demn.files.cells import Cell, quoted, size_of, text
from demn.files.columns import Columns
from demn.files.formats import open_sheets
from demn.files.labels import Labels
from demn.files.sheet import (
    MAX_COLUMNS,
    MAX_SHEET_ROWS,
    MAX_UPLOAD_BYTES,
    Row,
    Sheet,
    check_unpacked_size,
)
from demn.files.stories import BrokenRow, StoryRow, parse_rows
from demn.files.table import Table, sheet_tables
from demn.text.warnings import is_english, not_english

_PREVIEW_ROWS = 10
_MAX_CELLS = 2_000_000
_MAX_NESTED = 300_000  # two bytes of JSON each, but hundreds in memory
_BYTES_A_STORY = 2_000  # beside its cells


@dataclass(frozen=True)
class ParsedFile:
    """Every story row of the file is in one list or the other."""

    rows: tuple[StoryRow, ...]
    broken: tuple[BrokenRow, ...]
    notes: tuple[str, ...]  # what was assumed, in sentences for the person


class Upload:
    def __init__(self, data: bytes, name: str, max_stories: int) -> None:
        if len(data) > MAX_UPLOAD_BYTES:
            raise DemnError(f"The file is larger than {MAX_UPLOAD_BYTES >> 20} MB, the limit.")
        self._max_stories = max_stories
        self._lock = threading.Lock()  # the sheets share one position in the file
        file, name = unpacked(io.BytesIO(data), name, None)
        inner = file.read()
        if inner.count(b"[") + inner.count(b"{") > _MAX_NESTED:
            raise DemnError(f"The file has more than {_MAX_NESTED:,} lists and objects, the limit.")
        self._sheets = list(map(_metered, open_sheets(file, name, max_stories)))
        self.memory = len(inner) + self._sheets[0].memory  # bytes that this holds, roughly

    @property
    def sheets(self) -> tuple[str, ...]:
        """A workbook's visible sheets; none for other formats."""
        return tuple(sheet.name for sheet in self._sheets if sheet.name)

    def preview(self, sheet: str = "", header: bool | None = None) -> Preview:
        """By default the first sheet with stories. `header` overrules whether it has a header."""
        sheets = [each for each in self._sheets if sheet in ("", each.name)]
        if not sheets:
            raise DemnError(f"There is no sheet called {quoted(sheet)}.")
        with self._lock:
            return Preview(sheet_tables(sheets, header)[0], self._max_stories, self._lock)


class Preview:
    """One sheet, before its columns are settled."""

    def __init__(self, table: Table, max_stories: int, lock: threading.Lock) -> None:
        self._table, self._lock = table, lock
        self.count = 0  # of story rows, good or broken
        self.memory = 0  # bytes that the stories will hold once read and scored, roughly
        first: list[dict[str, Cell]] = []
        found = dict.fromkeys(table.names)
        for record in table.records():
            found |= dict.fromkeys(record.cells)
            self.count += 1
            _check_limits(self.count, len(found), max_stories)
            self.memory += _BYTES_A_STORY + sys.getsizeof(record.cells)
            self.memory += sum(map(size_of, record.cells.values()))
            self.memory += sum(map(sys.getsizeof, record.cells)) if table.sheet.keyed else 0
            if record.cells and len(first) < _PREVIEW_ROWS:
                first.append(record.cells)
        if not self.count:
            raise DemnError("The file has a header but no stories.")
        names = tuple(found)
        self.sheet = table.sheet.name
        self.has_header = None if table.sheet.keyed else table.has_header  # None: no such choice
        self.columns = names
        self.first_rows = tuple({name: text(row.get(name)) for name in names} for row in first)
        self.guess = table.guess.columns
        self.problem = table.guess.problem  # why the guess will not do; "" if it will

    def read(self, columns: Columns | None = None) -> ParsedFile:
        """With the guessed columns, or the person's own."""
        if columns == self.guess and not self.problem:
            columns = None
        if columns:
            self._check(columns)
        labels = Labels()
        with self._lock:
            parsed = list(parse_rows(self._table, self._table.records(), columns, labels))
        rows = tuple(
            replace(row, story=replace(row.story, answer=labels.answer(label)))
            for row, label in (each for each in parsed if isinstance(each, tuple))
        )
        notes = self._table.notes + labels.from_zero * ["Answers count from 0: 0 is ending 1."]
        answers = {row.story.answer for row in rows}
        if (right := (columns or self.guess).right_ending) and len(answers) == 1:
            notes.append(
                f"The column {quoted(right)} is the right ending, so every story's answer is "
                f"{answers.pop()}. That gives the model no hint: it scores each ending by itself."
            )
        if foreign := [row.row for row in rows if not is_english(row.story)]:
            notes.append(f"{not_english(len(foreign))} See row {foreign[0]}.")
        broken = tuple(each for each in parsed if isinstance(each, BrokenRow))
        return ParsedFile(rows, broken, tuple(notes))

    def _check(self, columns: Columns) -> None:
        if columns.problem:
            raise DemnError(columns.problem)
        for name in columns.used:
            if name not in self.columns:
                raise DemnError(f"There is no column called {quoted(name)}.")


def _check_limits(stories: int, columns: int, max_stories: int) -> None:
    if stories > max_stories:
        raise DemnError(f"The file has more than {max_stories:,} stories, the limit.")
    if columns > MAX_COLUMNS or columns * stories > _MAX_CELLS:
        raise DemnError(
            f"The file has more than {MAX_COLUMNS} columns or {_MAX_CELLS:,} cells, the limit."
        )


def _metered(sheet: Sheet) -> Sheet:
    """A workbook stores a repeated text once and a gap not at all, so count what comes out."""

    def rows() -> Iterator[Row]:
        size = 0
        for row in sheet.rows():
            size += len(row.cells) + sum(len(cell) for cell in row.cells if isinstance(cell, str))
            if sheet.name:
                check_unpacked_size(size)
            if row.number > MAX_SHEET_ROWS:
                raise DemnError(f"The file has more than {MAX_SHEET_ROWS:,} rows, the limit.")
            yield row

    return replace(sheet, rows=rows)
