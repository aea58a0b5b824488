"""A story file of any length, read in flat memory."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, BinaryIO, cast

from demn.errors import DemnError
from demn.files.archive import unpacked
from demn.files.cells import quoted
from demn.files.formats import open_sheets
from demn.files.labels import Labels
from demn.files.renaming import EXAMPLE, Told
from demn.files.sheet import Sheet
from demn.files.stories import BrokenRow, StoryRow, parse_rows
from demn.files.table import Table, sheet_tables
from demn.text.story import Story

_HINT = f" To say which is which, use {EXAMPLE}."


def read_stories(
    source: Path | BinaryIO, name: str = "", columns: Told | None = None
) -> Iterator[Story]:
    """As `read_rows`, without the row numbers and the extra columns."""
    return (row.story for row in read_rows(source, name, columns))


def read_rows(
    source: Path | BinaryIO, name: str = "", columns: Told | None = None
) -> Iterator[StoryRow]:
    """The file's stories in order. The whole file is checked before the first one is given.

    `name` is what messages call the file. `columns` maps parts of a story, such as "plot" or
    "ending1", to columns with other names.
    """
    name = name or (source.name if isinstance(source, Path) else "")
    with ExitStack() as stack:
        try:
            spool = stack.enter_context(tempfile.TemporaryFile("w+", encoding="ascii"))
            sheets = open_sheets(*unpacked(_seekable(source, stack), name, stack))
            labels = _spool_stories(_only_table(sheets, columns), spool)
            spool.seek(0)
        except OSError as error:
            cause = error.strerror or "it is not open for reading"
            raise _named(name, f"The file cannot be read: {cause.lower()}.") from error
        except DemnError as error:
            raise _named(name, str(error)) from error
        for line in spool:
            plot, (first, second), story_id, label, row, extras = json.loads(line)
            story = Story(tuple(plot), (first, second), story_id, labels.answer(label))
            yield StoryRow(row, story, extras)


def _named(name: str, message: str) -> DemnError:
    return DemnError(f"{' '.join(name.split())}: {message}" if name else message)


def _seekable(source: Path | BinaryIO, stack: ExitStack) -> BinaryIO:
    """A file of our own to rewind and close. The caller's stream stays open."""
    if isinstance(source, Path):
        source = stack.enter_context(source.open("rb"))
        if source.seekable():
            return source
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(source, copy)
    return cast(BinaryIO, copy)


def _only_table(sheets: list[Sheet], columns: Told | None) -> Table:
    tables = sheet_tables(sheets, told=columns)
    with_stories = [table for table in tables if not table.guess.problem]
    if len(with_stories) > 1:
        names = ", ".join(quoted(table.sheet.name) for table in with_stories)
        raise DemnError(f"Several sheets hold stories ({names}): save one as a file of its own.")
    if tables[0].guess.problem and not tables[0].sheet.keyed:  # else its first row is named
        raise DemnError(tables[0].guess.problem + _HINT)
    return tables[0]


def _spool_stories(table: Table, spool: IO[str]) -> Labels:
    labels = Labels()
    for parsed in parse_rows(table, table.records(), None, labels):
        if isinstance(parsed, BrokenRow):
            raise DemnError(str(parsed) + _HINT * (parsed.cause == table.guess.problem))
        row, label = parsed
        fields = row.story.plot, row.story.endings, row.story.id, label, row.row, row.extras
        print(json.dumps(fields), file=spool)
    if not spool.tell():
        raise DemnError("The file has a header but no stories.")
    return labels
