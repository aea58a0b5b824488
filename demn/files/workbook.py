"""XLSX, in and out, without a temporary file."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

from demn.errors import DemnError
from demn.files.cells import Cell, plain
from demn.files.sheet import MAX_SHEET_ROWS, Row, Sheet, check_unpacked_size

_LONGEST_CELL = 32_767
_XML_PER_STORY = 2_500  # bytes; a row of eight cells takes about 1,000, most of them tags
_TAG = re.compile(rb"<v>\d{1,7}</v>|</?[A-Za-z][^<>]{0,300}>")  # <v> numbers a shared text
# XLSX spells the characters that XML cannot hold as _x000B_.
_UNSPELLED = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_SPELLED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")

# These are about styles and extensions, which hold no stories.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def workbook_sheets(file: BinaryIO, max_stories: int | None) -> list[Sheet]:
    import openpyxl

    with _damage_reported():
        source = file if max_stories is None else _unpacked(file, max_stories)
        book = openpyxl.load_workbook(source, read_only=True, data_only=True, keep_links=False)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if not visible:
        raise DemnError("The workbook has no visible sheet.")
    return [Sheet(partial(_rows, sheet), sheet.title) for sheet in visible]


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except DemnError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part provokes
        raise DemnError("The file is damaged, or is an Office file other than XLSX.") from error


def _unpacked(file: BinaryIO, max_stories: int) -> BinaryIO:
    """Copies in small reads, which stop at a part's declared size even if that is false.

    Tags do not count towards the limit, as far as `max_stories` can account for them.
    """
    copy, contents = io.BytesIO(), 0
    with zipfile.ZipFile(file) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        size = sum(part.file_size for part in packed.infolist())
        if size > max_stories * _XML_PER_STORY:
            check_unpacked_size(size)
        for part in packed.infolist():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            with packed.open(part) as source, unpacked.open(part.filename, "w") as target:
                while piece := source.read(2**16):
                    target.write(piece)
                    contents += len(_TAG.sub(b"", piece))
                    check_unpacked_size(contents)
    return copy


def _rows(sheet: Any) -> Iterator[Row]:
    with _damage_reported():
        sheet.reset_dimensions()  # some programs declare too few rows
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > MAX_SHEET_ROWS:
                raise zipfile.BadZipFile
            yield Row(number, tuple(map(_value, cells)))


def _value(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, str):
        return _SPELLED.sub(lambda match: chr(int(match[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):  # 7 shown as 007
        return str(value).zfill(len(cell.number_format))
    return plain(value)


def write_workbook(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.writer.excel import ExcelWriter

    class InMemoryWriter(ExcelWriter):
        """`Workbook.save` passes each sheet, and so the text of an upload, through the disk."""

        def write_worksheet(self, sheet: Any) -> None:
            writer = WorksheetWriter(sheet, io.BytesIO())
            writer.write()
            self._archive.writestr(sheet.path[1:], writer.read())
            self.manifest.append(sheet)
            sheet._drawing = None

    book = Workbook()
    book.active.title = "Stories"
    book.active.freeze_panes = "A2"
    for number, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            _fill(book.active.cell(number, column), value)
    output = io.BytesIO()
    InMemoryWriter(book, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED)).save()
    return output.getvalue()


def fits_a_cell(value: str) -> bool:
    return len(_spelled(value)) <= _LONGEST_CELL


def _spelled(value: str) -> str:
    return _UNSPELLED.sub(lambda match: f"_x{ord(match[0]):04X}_", value)


def _fill(cell: Any, value: str | float | None) -> None:
    if isinstance(value, int) and abs(value) >= 10**15:  # Excel keeps 15 digits
        value = str(value)
    if not isinstance(value, str):
        cell.value = value
        return
    if not fits_a_cell(value):
        raise DemnError(
            f"Cell {cell.coordinate} is past Excel's limit of {_LONGEST_CELL:,} characters: "
            "export CSV or JSON Lines."
        )
    cell.value = _spelled(value)
    cell.data_type = "s"  # openpyxl took "=1+1" for a formula and "#N/A" for an error
    if value.lstrip().startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # stays text when someone edits the cell
