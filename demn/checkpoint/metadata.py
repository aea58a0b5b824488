"""Checkpoint folders, as far as they can be read without PyTorch."""

import csv
import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, ValidationError

from demn import settings
from demn.errors import DemnError
from demn.model.config import Frozen, NetworkConfig

FORMAT = 1
BUILT_IN = {"deberta": "DeBERTa", "bilstm": "BiLSTM"}  # name → title
DEFAULT = "deberta"
SMALL = "bilstm"  # needs no download

CONFIG = "config.json"
WEIGHTS = "weights.safetensors"
TRAINED_ON = "trained_on.txt"
SCORES = "scores.json"
MARGINS = "margins.csv"
OPENING = "opening.json"


class Recorded(NamedTuple):
    margin: float
    without_exposition: float


class Config(Frozen):
    format: int = FORMAT
    command: str
    network: NetworkConfig
    temperature: float = Field(gt=0)
    memory_scale: float = Field(gt=0)  # the size of memory that is drawn at full strength
    sha256: dict[str, str]  # of each file that a prediction depends on


@dataclass(frozen=True, eq=False)
class Checkpoint:
    name: str
    folder: Path
    config: Config

    @classmethod
    def open(cls, name: str) -> "Checkpoint":
        """`name` is a built-in name or a folder."""
        folder = settings.CHECKPOINTS / name if name in BUILT_IN else Path(name)
        if not (folder / CONFIG).is_file():
            choices = ", ".join(BUILT_IN)
            raise DemnError(f"No checkpoint {name}: give {choices} or a folder with a {CONFIG}.")
        try:
            fields = json.loads((folder / CONFIG).read_bytes())
            if fields["format"] > FORMAT:
                raise DemnError(f"Checkpoint {name} has format {fields['format']}: upgrade DEMN.")
            return cls(name, folder, Config.model_validate(fields))
        except (ValueError, ValidationError, KeyError, TypeError) as error:
            raise DemnError(f"Checkpoint {name} is damaged: {CONFIG} cannot be read.") from error

    def verify(self) -> None:
        verify_files(self.name, self.folder, self.config.sha256)

    @property
    def identity(self) -> str:
        """Changes whenever the checkpoint's predictions could."""
        text = self.config.model_dump_json(exclude={"command"})
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    @cached_property
    def trained_on(self) -> frozenset[str]:
        """The `plot_hash` of every story that it learned from."""
        return frozenset((self.folder / TRAINED_ON).read_text(encoding="ascii").split())

    @cached_property
    def scores(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / SCORES).read_bytes()))
        except (OSError, ValueError) as error:
            raise DemnError(
                f"Checkpoint {self.name} is damaged: {SCORES} cannot be read."
            ) from error

    @cached_property
    def margins(self) -> dict[str, Recorded]:
        """By story id, for the test set and the examples, as `demn evaluate --record` left them."""
        try:
            with (self.folder / MARGINS).open(encoding="ascii", newline="") as file:
                _, *rows = csv.reader(file)
            return {name: Recorded(float(whole), float(partial)) for name, whole, partial in rows}
        except (OSError, ValueError) as error:
            raise DemnError(f"Checkpoint {self.name} has no readable {MARGINS}.") from error


def verify_files(name: str, folder: Path, checksums: dict[str, str]) -> None:
    for file, expected in checksums.items():
        if not (folder / file).is_file():
            raise DemnError(f"Checkpoint {name} is damaged: {file} is missing.")
        if sha256(folder / file) != expected:
            raise DemnError(f"Checkpoint {name} is damaged: {file} has the wrong checksum.")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
