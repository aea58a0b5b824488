"""What every file format is read into: numbered rows of cells."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from demn.errors import DemnError
from demn.files.cells import Cell, plain, text
from demn.files.columns import count_known

MAX_UPLOAD_BYTES = 10 * 2**20
MAX_SHEET_ROWS = 2**20  # Excel's own limit
MAX_COLUMNS = 500


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: tuple[Cell, ...] = ()
    names: tuple[str, ...] = ()  # in formats that name the cells of every row
    problem: str = ""  # why the row could not be cut into cells
    source: str = ""  # the text of such a row

    @property
    def blank(self) -> bool:
        return not self.problem and not any(map(text, self.cells))


@dataclass(frozen=True)
class Sheet:
    rows: Callable[[], Iterator[Row]]  # from the top, at every call
    name: str = ""  # only workbooks have names
    keyed: bool = False  # rows carry their names, so there is no header to find
    delimited: bool = False  # a stray separator shifts the cells after it
    memory: int = 0  # roughly, the bytes that all the file's sheets hold beside the file itself


class RowError(Exception):
    """One row is broken; the others may be fine."""


def keyed_row(number: int, record: Mapping[str, object]) -> Row:
    """A story that is one level down, as under Label Studio's "data", comes up."""
    if count_known(record) < 2:
        for name, inner in record.items():
            if isinstance(inner, Mapping) and count_known(inner) >= 2:
                record = {**inner, **{k: v for k, v in record.items() if k not in (name, *inner)}}
                break
    return Row(number, tuple(map(plain, record.values())), tuple(record))


def check_unpacked_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise DemnError(f"The file unpacks to more than {MAX_UPLOAD_BYTES >> 20} MB, the limit.")
