"""DEMN: which ending fits a story, and why."""

import os
from typing import TYPE_CHECKING

from demn.errors import DemnError

if TYPE_CHECKING:
    from demn.library import Model

__all__ = ["DemnError", "load"]
__version__ = "0.1.0"


def load(name_or_folder: str | os.PathLike[str] | None = None) -> "Model":
    """A built-in checkpoint, by default the best, or a checkpoint's folder. PyTorch loads here."""
    from demn.checkpoint.metadata import DEFAULT
    from demn.library import Model

    return Model(os.path.expanduser(name_or_folder or DEFAULT))
