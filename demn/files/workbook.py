"""XLSX, in and out, without a temporary file."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, BinaryIO

from demn.errors import DemnError, reported
from demn.files.cells import Cell, plain
from demn.files.sheet import MAX_SHEET_ROWS, Row, Sheet, check_unpacked_size

Flat = str | float | None
# Said of any exception, since openpyxl lets through whatever a damaged part provokes.
_DAMAGED = "The file is damaged, or is an Office file other than XLSX."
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

    with reported(_DAMAGED, Exception):
        source = file if max_stories is None else _unpacked(file, max_stories)
        book = openpyxl.load_workbook(source, read_only=True, data_only=True, keep_links=False)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if not visible:
        raise DemnError("The workbook has no visible sheet.")
    memory = 2 * source.seek(0, io.SEEK_END)  # the XML, and its shared texts once read
    return [Sheet(partial(_rows, sheet), sheet.title, memory=memory) for sheet in visible]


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
    with reported(_DAMAGED, Exception):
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


class _Outlet(io.RawIOBase):
    """A stream that cannot seek, so that what is written to it can be taken away."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = self._written, bytearray()
        return bytes(taken)


def stream_workbook(rows: Iterable[Sequence[Flat]]) -> Iterator[bytes]:
    """openpyxl would pass the sheet, and so the text of an upload, through the disk. Here it
    writes straight into the archive."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.writer.excel import ExcelWriter

    class OtherParts(ExcelWriter):
        def write_worksheet(self, sheet: Any) -> None:
            self.manifest.append(sheet)
            sheet._drawing = None

    book, outlet = Workbook(write_only=True), _Outlet()
    sheet = book.create_sheet("Stories")
    sheet.freeze_panes = "A2"
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("xl/worksheets/sheet1.xml", "w") as part, closing(sheet):
            sheet._writer = WorksheetWriter(sheet, part)
            sheet._writer.write_top()
            for row in rows:
                sheet.append([v if v is None else _filled(WriteOnlyCell(sheet), v) for v in row])
                yield outlet.take()
        OtherParts(book, archive).save()
    yield outlet.take()


def check_cells(rows: Iterable[Sequence[Flat]]) -> None:
    from openpyxl.utils import get_column_letter

    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str) and not fits_a_cell(value):
                raise DemnError(
                    f"Cell {get_column_letter(column)}{number} is past Excel's limit of "
                    f"{_LONGEST_CELL:,} characters: export CSV or JSON Lines."
                )


def fits_a_cell(value: str) -> bool:
    return len(_spelled(value)) <= _LONGEST_CELL


def _spelled(value: str) -> str:
    return _UNSPELLED.sub(lambda match: f"_x{ord(match[0]):04X}_", value)


def _filled(cell: Any, value: str | float) -> Any:
    if isinstance(value, int) and abs(value) >= 10**15:  # Excel keeps 15 digits
        value = str(value)
    if not isinstance(value, str):
        cell.value = value
        return cell
    cell.value = _spelled(value)
    cell.data_type = "s"  # openpyxl took "=1+1" for a formula and "#N/A" for an error
    if value.lstrip().startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # stays text when someone edits the cell
    return cell
