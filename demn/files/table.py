"""A sheet's rows under their column names."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from demn.errors import DemnError
from demn.files import layout
from demn.files.cells import Cell, as_list, quoted, text, trimmed
from demn.files.columns import (
    Columns,
    Guess,
    count_known,
    guess_from_names,
    is_known,
    is_list_of_endings,
)
from demn.files.renaming import Told, new_names, single_columns
from demn.files.sheet import MAX_COLUMNS, Row, RowError, Sheet

_HEAD_ROWS = 40  # that decide the layout


@dataclass(frozen=True)
class Record:
    row: int
    cells: dict[str, Cell] = field(default_factory=dict)  # in the file's order
    problem: str = ""
    surplus: int = 0  # cells more than the other rows have; negative if fewer
    source: str = ""  # the text of a row that has a problem


class Table:
    """`header` says whether the first row under any title names the columns; None finds out.
    `told` maps parts of a story to the columns that a person says hold them."""

    def __init__(self, sheet: Sheet, header: bool | None = None, told: Told | None = None) -> None:
        self.sheet = sheet
        self._told = told or {}
        self._new_names: dict[str, str] = {}
        self.notes: list[str] = []
        self.has_header = False
        head = list(islice(self._rows(), _HEAD_ROWS))
        if not head:
            raise DemnError("The sheet is empty." if sheet.name else "The file is empty.")
        if sheet.keyed:
            self._names = next((row.names for row in head if not row.problem), ())
            every = tuple(dict.fromkeys(name for row in head for name in row.names))
        else:
            body = self._lay_out(head, header)
            every = self._names
        self._new_names = new_names(self._told, every) if self._told else {}
        self.names = tuple(self._in_parts(dict.fromkeys(self._names)))
        if sheet.keyed or self.has_header or self._told:
            self.guess = guess_from_names(self.names) if self.names else Guess(Columns())
        else:
            self.guess = layout.guess_from_contents(self.names, body)

    def _rows(self) -> Iterator[Row]:
        for row in self.sheet.rows():
            if any(map(text, row.cells[MAX_COLUMNS:])):
                raise DemnError(f"Row {row.number} has more than {MAX_COLUMNS} columns.")
            if not row.blank:
                yield row

    def _lay_out(self, head: list[Row], header: bool | None) -> list[Row]:
        """Gives the first rows under the header."""
        start, found = layout.find_start(head, [name for _, name in single_columns(self._told)])
        if start.problem:
            raise DemnError(f"Row {start.number}: {start.problem}")
        self.has_header = found if header is None else header
        self._start = start.number
        self._header = trimmed(start.cells) if self.has_header else []
        self._titles = self._header
        body = [row for row in head if row.number >= start.number + self.has_header]
        widths = [len(row.cells) for row in body if not row.problem]
        width = len(start.cells)
        if titles := [row.number for row in head if self._is_title(row)]:
            self.notes.append(f"Read as a title: row {', '.join(map(str, titles))}.")
        if self._titles and layout.lacks_ids(
            self._titles, guess_from_names(tuple(self._titles)).columns, body
        ):
            self._titles, width = self._titles[1:], width - 1
            self.notes.append("The header names an id column that the rows lack; it is left out.")
        if not self.sheet.delimited:
            width = max([len(self._titles), *(len(trimmed(row.cells)) for row in body)])
        elif widths and not self.has_header:
            width = max(widths, key=widths.count)
        # Rows that all differ from the header in the same way were written that way on purpose.
        self._widths = {width, *widths} if len(set(widths)) == 1 < len(widths) else {width}
        if self._titles[-2:] == ["Approve", "Reject"]:  # which Mechanical Turk's rows leave out
            self._widths.add(width - 2)
        self._names = layout.name_columns(self._titles, min(width, MAX_COLUMNS))
        self._all_names = layout.name_columns(self._titles, MAX_COLUMNS)
        return body

    def _is_title(self, row: Row) -> bool:
        if row.number >= self._start or layout.looks_like_story(row):
            return False
        return self.has_header or not row.problem

    def records(self) -> Iterator[Record]:
        """Every row but blank ones, titles and headers."""
        for row in self._rows():
            if self.sheet.keyed:
                names = layout.name_columns(row.names, min(len(row.names), MAX_COLUMNS))
                cells = dict(zip(names, row.cells, strict=False))
                yield self._finished(Record(row.number, cells, row.problem, source=row.source))
            elif not self._is_title(row) and not self._is_header(row):
                yield self._finished(self._record(row))

    def _finished(self, record: Record) -> Record:
        try:
            return replace(record, cells=self._in_parts(record.cells))
        except RowError as error:
            return replace(record, problem=str(error))

    def _in_parts(self, cells: dict[str, Cell]) -> dict[str, Cell]:
        """Renames columns as told, and makes two cells of a list of endings."""
        if self._new_names:
            cells = {self._new_names.get(name, name): cell for name, cell in cells.items()}
        both = _list_of_endings(tuple(cells))
        if not both:
            return cells
        endings = [None, None] if cells[both] is None else as_list(cells[both])
        if not isinstance(endings, list):
            raise RowError(f'{quoted(both)} must be a list, as in ["She won.", "She lost."].')
        if len(endings) != 2:
            raise RowError(f"A story needs two endings; this one has {len(endings)}.")
        parts = {"ending1": endings[0], "ending2": endings[1]}
        return {
            part: value
            for name, cell in cells.items()
            for part, value in (parts if name == both else {name: cell}).items()
        }

    def _is_header(self, row: Row) -> bool:
        """Files that were joined repeat their header."""
        cells = trimmed(row.cells)
        if self.has_header and cells == self._header:
            return True
        if len(cells) >= 3 and is_known(cells[2]) and count_known(cells) >= 3 and self.has_header:
            raise DemnError(
                f"Row {row.number} is a second, different header: split the file there."
            )
        return False

    def _record(self, row: Row) -> Record:
        width, count, problem = len(self._names), len(row.cells), row.problem
        if not problem and row.number < self._start:
            problem = "This story is above the header."
        elif not problem and self.sheet.delimited and any(map(text, row.cells[width:])):
            problem = self.misfit(count - width)
        if problem:
            source = row.source or "\t".join(map(text, row.cells))
            return Record(row.number, problem=problem, source=source)
        cells: dict[str, Cell] = dict.fromkeys(self._names)
        for name, cell in zip(self._all_names, row.cells, strict=False):
            if text(cell):
                cells[name] = cell
        fits = not self.sheet.delimited or count in self._widths
        return Record(row.number, cells, surplus=0 if fits else count - width)

    def misfit(self, surplus: int) -> str:
        width = len(self._names)
        advice = "put a cell that holds a separator in quotation marks"
        if surplus < 0:
            advice = "a cell is missing, or a line break is outside quotation marks"
        return f"The table has {width} columns but this row has {width + surplus}: {advice}."


def sheet_tables(
    sheets: list[Sheet], header: bool | None = None, told: Told | None = None
) -> list[Table]:
    """The sheets that are not empty, those with stories first."""
    filled = [sheet for sheet in sheets if not all(row.blank for row in sheet.rows())]
    tables, errors = [], []
    for sheet in filled or sheets[:1]:
        try:
            tables.append(Table(sheet, header, told))
        except DemnError as error:
            if not told:  # else it may only be a sheet without the columns that were named
                raise
            errors.append(error)
    if not tables:
        raise errors[0]
    return sorted(tables, key=lambda table: bool(table.guess.problem))


@lru_cache(maxsize=64)
def _list_of_endings(names: tuple[str, ...]) -> str:
    """The column that holds both endings, unless they have columns of their own."""
    columns = guess_from_names(names).columns
    if columns.ending1 or columns.ending2 or columns.wrong_ending:
        return ""
    return next(filter(is_list_of_endings, names), "")
