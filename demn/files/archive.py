"""A story file inside a ZIP or gzip archive."""

import gzip
import io
import tempfile
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import IO, BinaryIO, cast

from demn.errors import DemnError, reported
from demn.files.cells import listed
from demn.files.sheet import check_unpacked_size

_STORY_FILES = {".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet"}
_UNPACKING_ERRORS = (
    zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError, NotImplementedError
)  # fmt: skip


def unpacked(file: BinaryIO, name: str, stack: ExitStack | None) -> tuple[BinaryIO, str]:
    """The file inside and its name, or these two as they are if it is no archive.

    It goes into a temporary file that `stack` closes. An upload has none, and stays in memory.
    """
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    with reported("The file is damaged or cut short.", *_UNPACKING_ERRORS):
        if start.startswith(b"\x1f\x8b"):
            with gzip.open(file) as inner:
                return _copy(cast(IO[bytes], inner), stack), name.removesuffix(".gz")
        if start in (b"PK\x03\x04", b"PK\x05\x06"):
            with zipfile.ZipFile(file) as archive:
                if "[Content_Types].xml" not in archive.namelist():  # else a workbook
                    member = _story_file(archive)
                    with archive.open(member) as source:
                        return _copy(source, stack), member.filename
    return file, name


def _story_file(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    if "mimetype" in archive.namelist():
        raise DemnError("This is an OpenDocument file: save it as XLSX or CSV.")
    files = {
        member: PurePosixPath(member.filename.lower())
        for member in archive.infolist()
        if not member.is_dir()
    }
    shown = [member for member, path in files.items() if not path.name.startswith(".")]
    found = [member for member in shown if files[member].suffix in _STORY_FILES] or shown
    if len(found) != 1:
        names = f" ({listed([member.filename for member in found])})" * bool(found)
        raise DemnError(f"The archive must hold one story file, but has {len(found)}{names}.")
    [member] = found
    # Python cannot unpack the other methods a bounded piece at a time.
    if member.flag_bits & 1 or member.compress_type > zipfile.ZIP_DEFLATED:
        raise DemnError("The archive has a password or an unusual compression: unpack it first.")
    return member


def _copy(source: IO[bytes], stack: ExitStack | None) -> BinaryIO:
    copy = io.BytesIO() if stack is None else stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while piece := source.read(2**16):
        copy.write(piece)
        if stack is None:
            check_unpacked_size(copy.tell())
    return cast(BinaryIO, copy)
