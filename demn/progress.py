"""Progress of long commands, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def track(items: Iterable[T], what: str, total: int | None = None, done: int = 0) -> Iterable[T]:
    """A bar on a terminal; in a log, a line a minute."""
    interval = 0.2 if sys.stderr.isatty() else 60
    return tqdm(
        items,
        what,
        total,
        leave=False,
        initial=done,
        delay=interval,
        mininterval=interval,
        maxinterval=60,
    )


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk
