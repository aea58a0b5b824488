"""Checkpoint folders, as far as they can be read without PyTorch."""

import csv
import hashlib
import json
import math
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

from pydantic import Field

from demn import atomic, settings
from demn.errors import DemnError, reported
from demn.model.config import WORD_TABLE, Frozen, NetworkConfig, optional

FORMAT = 2
BUILT_IN = {"deberta-large": "DeBERTa large", "deberta": "DeBERTa", "bilstm": "BiLSTM"}
DEFAULT = "deberta-large"
SMALL = "bilstm"  # needs no download
SERVED: dict[str, Path] = {}  # name → folder, from `demn serve --checkpoint`
LECTURE = ("memnet", "entnet", "chains", "refreader")

CONFIG = "config.json"
WEIGHTS = "weights.safetensors"
TRAINED_ON = "trained_on.txt"
SCORES = "scores.json"
MARGINS = "margins.csv"
OPENING = "opening.json"
EXAMPLES = "examples.json"
_PLAIN_NAME = re.compile(r"[^\W_][\w .+=-]*")  # it stays as it is in a label's Markdown
# In format 1, `chains` read the table that was shipped with `bilstm`, and did not say so.
_FIRST_WORD_TABLE = {
    "words.txt": "64386ee44fe6eb2a7904ce44a51cd2f9be5706f9760935fae6b098bc8a1c1f8e",
    "vectors.safetensors": "062de1b107da9d9e06b65b538557de775b18d1083e9f6cb7067fe5f9c559ffda",
}


class Recorded(NamedTuple):
    margin: float
    without_exposition: float


class FitCalibration(Frozen):
    """Turns an ending's score into the log-odds that it can follow the plot."""

    slope: float
    intercept: float

    def probability(self, score: float) -> float:
        return 0.5 + math.tanh((self.slope * score + self.intercept) / 2) / 2


class Config(Frozen):
    format: int = FORMAT
    command: str
    network: NetworkConfig
    temperature: float = Field(gt=0)
    fit: FitCalibration | None = optional(None)
    int8: bool = optional(False)  # it was trained with its backbone in int8, so may be run in it
    memory_scale: float = Field(gt=0)  # the size of memory that is drawn at full strength
    sha256: dict[str, str]  # of each file that a prediction depends on


class LectureConfig(Frozen):
    format: int = FORMAT
    model: str  # one of LECTURE
    command: str
    network: dict[str, Any]  # the arguments that build it
    int8: bool = optional(False)  # as in Config
    fitted: dict[str, float] = Field({})  # numbers chosen on held-out data
    scores: dict[str, Any] = Field({})
    sha256: dict[str, str] = Field({})


C = TypeVar("C", Config, LectureConfig)


@dataclass(frozen=True, eq=False)
class Stored(Generic[C]):
    """The folder of any model."""

    name: str
    folder: Path
    config: C

    @classmethod
    def open(cls, name: str) -> Self:
        """As `open_any`, but only for this kind of model."""
        found = open_any(name)
        if isinstance(found, cls):
            return found
        if isinstance(found, Checkpoint):
            raise DemnError(f"Checkpoint {name} is not one of the lecture's models.")
        raise DemnError(
            f"Checkpoint {name} is the lecture's {found.config.model}, not a DEMN network: "
            "score it with `demn evaluate`."
        )

    def verify(self) -> None:
        for file, expected in self.config.sha256.items():
            path = self.path(file)
            if path.is_file() and sha256(path) == expected:
                continue
            if path.parent != self.folder:
                raise DemnError(
                    f"Checkpoint {self.name} was trained with a word table that {path.parent.name} "
                    f"no longer has: put that table's {' and '.join(WORD_TABLE)} in its folder."
                )
            fault = "has the wrong checksum" if path.exists() else "is missing"
            raise DemnError(damage(self.name, f"{file} {fault}"))

    def path(self, file: str) -> Path:
        return self.folder / file

    @property
    def identity(self) -> str:
        """Changes whenever the checkpoint's predictions could."""
        text = self.config.model_dump_json(exclude={"command"})
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    @cached_property
    def trained_on(self) -> frozenset[str]:
        """The `plot_hash` of every story that it learned from."""
        return frozenset((self.folder / TRAINED_ON).read_text(encoding="ascii").split())


class LectureCheckpoint(Stored[LectureConfig]):
    """One of the lecture's models."""

    def path(self, file: str) -> Path:
        """A `chains` without a word table of its own reads the shipped one."""
        shipped = [settings.CHECKPOINTS / name for name in ("chains", SMALL) if file in WORD_TABLE]
        paths = [folder / file for folder in (self.folder, *shipped)]
        return next((path for path in paths if path.is_file()), paths[0])


class Checkpoint(Stored[Config]):
    """A DEMN network."""

    @cached_property
    def scores(self) -> dict[str, Any]:
        with reported(damage(self.name, f"{SCORES} cannot be read"), OSError, ValueError):
            return dict(json.loads((self.folder / SCORES).read_bytes()))

    @cached_property
    def margins(self) -> dict[str, Recorded]:
        """By story id, for the test set and the examples, as `demn evaluate --record` left them."""
        problem = f"Checkpoint {self.name} has no readable {MARGINS}"
        with reported(f"{problem}: `demn evaluate --record` makes it.", OSError, ValueError):
            with (self.folder / MARGINS).open(encoding="ascii", newline="") as file:
                _, *rows = csv.reader(file)
            return {name: Recorded(float(whole), float(partial)) for name, whole, partial in rows}


def open_any(name: str) -> Checkpoint | LectureCheckpoint:
    """`name` is a built-in name or a folder. Only config.json is read."""
    folder = settings.CHECKPOINTS / name if name in (*BUILT_IN, *LECTURE) else Path(name)
    folder = SERVED.get(name, folder)
    if not (folder / CONFIG).is_file():
        choices = ", ".join(BUILT_IN)
        raise DemnError(f"No checkpoint {name}: give {choices} or a folder with a {CONFIG}.")
    with reported(damage(name, f"{CONFIG} cannot be read"), ValueError, KeyError, TypeError):
        fields = json.loads((folder / CONFIG).read_bytes())
        if fields["format"] > FORMAT:
            raise DemnError(f"Checkpoint {name} has format {fields['format']}: upgrade DEMN.")
        if fields.get("model") == "chains" and not (folder / WORD_TABLE[0]).exists():
            fields["sha256"] = _FIRST_WORD_TABLE | fields["sha256"]
        if fields.get("model") in LECTURE:
            return LectureCheckpoint(name, folder, LectureConfig.model_validate(fields))
        return Checkpoint(name, folder, Config.model_validate(fields))


def damage(name: str, cause: str) -> str:
    return f"Checkpoint {name} is damaged: {cause}."


def serve(folder: str) -> None:
    """From now on the folder's own name stands for it, as a built-in name does."""
    path = Path(os.path.abspath(folder))
    Checkpoint.open(str(path)).verify()
    if SERVED.get(path.name, path) != path or path.name in (*BUILT_IN, *LECTURE):
        raise DemnError(f"Another checkpoint is called {path.name} too: rename {folder}.")
    if not _PLAIN_NAME.fullmatch(path.name):
        raise DemnError(f"Rename {folder}: use letters, digits, spaces and . _ - + = alone.")
    SERVED[path.name] = path


def title(name: str) -> str:
    """What a page calls a checkpoint."""
    return BUILT_IN.get(name, name)


def write_config(config: Config | LectureConfig, folder: Path) -> None:
    atomic.write({folder / CONFIG: config.model_dump_json(indent=2) + "\n"})


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
