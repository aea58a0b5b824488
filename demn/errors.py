"""Failures that a person can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class DemnError(Exception):
    """Bad input or a missing resource. The message is one line that names the cause."""


class DownloadError(DemnError):
    """A download failed for a reason that may pass."""


class BackboneMissingError(DemnError):
    """The backbone is not whole on this machine, and could not be fetched."""


class BackboneDownloadError(BackboneMissingError, DownloadError):
    """Trying again later may fetch it."""


class BusyError(DemnError):
    """A model's queue is full."""


class VisitorLeftError(DemnError):
    """The work was dropped, because nobody is waiting for it any more."""


@contextmanager
def reported(message: str, *kinds: type[Exception]) -> Iterator[None]:
    """Raises a `DemnError` with `message` in place of other errors of these kinds."""
    try:
        yield
    except DemnError:
        raise
    except kinds as error:
        raise DemnError(message) from error
