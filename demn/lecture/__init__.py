"""The lecture's four memory models.

Each has a package: `network` holds its equations, `train` its recipe, and `inference` the loaded
checkpoint that answers questions and scores files. This module imports no PyTorch.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from demn import settings

if TYPE_CHECKING:
    from demn.checkpoint.hub import Progress

NAMES = ("memnet", "entnet", "chains", "refreader")


class Resident(Protocol):
    def answer(self, question: Any) -> dict[str, Any]:
        """Plain data for a view. `questions.py` says what each model is asked."""

    def evaluate(self, examples: Any) -> dict[str, Any]:
        """Its scores on what a file holds."""


def load(name: str, progress: "Progress | None" = None, folder: Path | None = None) -> Resident:
    """The shipped checkpoint, or the one in `folder`. `progress` follows a download."""
    module = import_module(f"demn.lecture.{name}.inference")
    return module.Model(folder or settings.CHECKPOINTS / name, progress)
