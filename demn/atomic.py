"""Files that are written whole or not at all, and by one program at a time."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from demn.errors import DemnError


def write(files: Mapping[Path, str | bytes]) -> None:
    """Replaces the files only once all of them are on the disk. Text is saved as UTF-8."""
    with ExitStack() as stack:
        for path, content in files.items():
            draft = stack.enter_context(replacing(path))
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            flush(draft)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `path` if the block succeeds."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        with saving(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            flush(draft)
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Keeps other commands from writing `path` meanwhile. Fails at once if one is doing so, or if
    its folder cannot be written. The system lifts the lock of a program that is killed."""
    target = path.resolve()
    file = target.with_name(f".{target.name}.lock")
    with ExitStack() as stack:
        with saving(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            is_held = False
            with suppress(Timeout):
                stack.enter_context(FileLock(file, timeout=0))
                is_held = file.exists()  # or else its last holder has just deleted it
        if not is_held:
            raise DemnError(f"Another command is writing {path}: let it finish.")
        try:
            yield
        finally:
            with suppress(OSError):  # while it is held; on Windows, releasing it does this
                file.unlink()


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Names `path` in the system's errors."""
    try:
        yield
    except OSError as error:
        raise DemnError(f"{path} cannot be saved: {error.strerror or error}.") from error


def flush(path: Path) -> None:
    """Some disks say that they are full only now."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
