"""A table's records as stories."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from demn.errors import DemnError
from demn.files.cells import Cell, as_list, quoted, text, trimmed
from demn.files.columns import Columns, guess_from_names
from demn.files.labels import Labels, parse_label
from demn.files.sheet import RowError
from demn.files.table import Record, Table
from demn.text.story import Story, StoryError
from demn.text.typed import story_from_text

_SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#N/A", "#NUM!", "#ERROR!"}
_PRINTED_LIST = re.compile(r"""\[\s*["'].*["']\s*\]""", re.DOTALL)
# UTF-8 read as Windows or Mac text, and Mac text read as Windows text.
_GARBLED = re.compile(
    "â€|ðŸ|Ã[\x80-\xbf]|Â[\xa0-\xbf]|‚Ä|√[©®™´º∂§±≠≥ß†]|[a-z][ŽŸÕÓ]|[.,!?]Ó|[A-Z]Ÿ[a-z]"
)
_UNNAMED = re.compile(r"column \d+")


@dataclass(frozen=True)
class StoryRow:
    row: int
    story: Story
    extras: dict[str, Cell]  # the other columns, in the file's order


@dataclass(frozen=True)
class BrokenRow:
    row: int
    cause: str

    def __str__(self) -> str:
        return f"Row {self.row}: {self.cause}"


def parse_rows(
    table: Table, records: Iterable[Record], columns: Columns | None, labels: Labels
) -> Iterator[tuple[StoryRow, str] | BrokenRow]:
    """Each story with its label, which `labels` can turn into an answer after the last row.

    Without `columns` they are guessed, and in JSON Lines for each line by itself.
    """
    if columns is None and not table.sheet.keyed:
        if table.guess.problem:
            raise DemnError(table.guess.problem)
        columns = table.guess.columns
    for number, record in enumerate(records, 1):
        label = None
        try:
            if record.problem:
                raise RowError(record.problem)
            own = columns or _own_columns(record)
            if not any(text(record.cells.get(name)) for name in own.text):
                raise RowError("This is not a story: it has no plot and no endings.")
            _check_alignment(table, record, own)
            label = _label(record, own)
            labels.note(label, record.row)
            yield StoryRow(record.row, _story(record, own, number), _extras(record, own)), label
        except (RowError, StoryError) as error:
            if not label:
                _note_broken(table, record, (columns or table.guess.columns).answer, labels)
            yield BrokenRow(record.row, str(error))
    labels.check()


def _note_broken(table: Table, record: Record, answer: str, labels: Labels) -> None:
    """The only 0 of a file, which makes all its 1s mean ending 2, may be on a broken row."""
    source = record.source or "\t".join(map(text, record.cells.values())).rstrip()
    if table.sheet.keyed:
        key = re.escape(json.dumps(answer))
        in_source = re.search(rf'{key}:\s*"?0\b', source)
        zero = text(record.cells.get(answer)) == "0" or bool(in_source)
    else:
        zero = answer == table.names[-1] and bool(re.search(r'[\t,;|]\s*"?0"?\s*$', source))
    labels.note_broken(source, record.row, is_zero=zero)


def _own_columns(record: Record) -> Columns:
    guess = guess_from_names(tuple(record.cells))
    if guess.problem:
        raise RowError(guess.problem)
    return guess.columns


def _check_alignment(table: Table, record: Record, columns: Columns) -> None:
    """A row of the wrong width passes only where a shift could not go unnoticed."""
    if table.sheet.keyed:
        return
    names, parts = list(record.cells), columns.text
    last = next((name for name in reversed(names) if name in parts), names[-1])
    after = names[names.index(last) + 1 :]
    answered = bool(text(record.cells.get(columns.answer)))
    # A stray separator pushes text into the answer, and a lost one pulls the answer into the text.
    watched = columns.answer in (after if answered else after[:1])
    if record.surplus and not watched and (record.surplus < 0 or after):
        raise RowError(table.misfit(record.surplus))
    if watched and (record.surplus or not answered) and parse_label(text(record.cells[last])):
        raise RowError(f"The answer is in the column {quoted(last)}: a cell before it is missing.")


def _label(record: Record, columns: Columns) -> str:
    if columns.right_ending:
        return "A" if _ending_columns(record, columns)[0] == columns.right_ending else "B"
    value = text(record.cells.get(columns.answer))
    label = parse_label(value)
    endings = [text(record.cells.get(name)) for name in (columns.ending1, columns.ending2)]
    if label is None and endings.count(value) == 1:  # the right ending, written out
        return "AB"[endings.index(value)]
    if label is None:
        raise RowError(f"The answer is {quoted(value)}; it must be 1 or 2, 0 or 1, or A or B.")
    return label


def _ending_columns(record: Record, columns: Columns) -> tuple[str, str]:
    if not columns.right_ending:
        return columns.ending1, columns.ending2
    pair = columns.right_ending, columns.wrong_ending
    first = next((name for name in record.cells if name in pair), pair[0])
    return pair if first == pair[0] else (pair[1], pair[0])


def _story(record: Record, columns: Columns, number: int) -> Story:
    first, second = (record.cells.get(name) for name in _ending_columns(record, columns))
    story = story_from_text(
        _plot([record.cells.get(name) for name in columns.plot if name]),
        (_sentence(first), _sentence(second)),
        text(record.cells.get(columns.id)) or str(number),
    )
    if "\0" in "".join((story.id, *story.plot, *story.endings)):  # PostgreSQL cannot store one
        raise RowError("The story holds a NUL character.")
    return story


def _plot(cells: list[Cell]) -> str | list[str]:
    if len(cells) == 1 and isinstance(listed := as_list(cells[0]), list):
        cells = listed
    elif len(cells) == 1:
        whole = _sentence(cells[0])
        if _PRINTED_LIST.fullmatch(whole):
            raise RowError("The plot is a damaged list: give each sentence its own column.")
        return whole
    return trimmed(map(_sentence, cells))


def _sentence(cell: Cell) -> str:
    value = text(cell)
    if isinstance(cell, list | dict):
        raise RowError(f"A sentence must be text, not {quoted(value)}.")
    if value in _SPREADSHEET_ERRORS:
        raise RowError(f"A spreadsheet has replaced a sentence with the error {quoted(value)}.")
    if garbled := _GARBLED.search(value):
        near = value[max(0, garbled.start() - 12) : garbled.end() + 12]
        raise RowError(
            f"The text {quoted(near)} is garbled, as by mixed encodings: "
            "save the file as UTF-8 from its source."
        )
    return value


def _extras(record: Record, columns: Columns) -> dict[str, Cell]:
    """A column without a name is carried only where it holds something."""
    used = columns.used
    return {
        name: cell
        for name, cell in record.cells.items()
        if name not in used and not (cell is None and _UNNAMED.fullmatch(name))
    }
