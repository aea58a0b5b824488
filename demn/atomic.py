"""Files and folders that are written whole or not at all."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from demn.errors import DemnError


def write(files: Mapping[Path, str | bytes]) -> None:
    """Replaces the files only once all of them are on the disk. Text is saved as UTF-8."""
    drafts = {path: _beside(path.resolve(), secrets.token_hex(4)) for path in files}
    try:
        for path, content in files.items():
            with _saving(path):
                drafts[path].parent.mkdir(parents=True, exist_ok=True)
                drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
                _flush(drafts[path])
        for path, draft in drafts.items():
            with _saving(path):
                draft.replace(path.resolve())
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()


@contextmanager
def _saving(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DemnError(f"{path} cannot be saved: {error.strerror or error}.") from error


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")


def _flush(path: Path) -> None:
    """Some disks say that they are full only now."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
