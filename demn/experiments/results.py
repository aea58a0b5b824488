"""The stored output of `demn experiments`: story ids and scores, and no story text."""

import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from demn import atomic, settings
from demn.errors import DemnError, reported
from demn.model.config import Frozen

FORMAT = 1
SHIPPED = settings.ASSETS / "experiments.json"


class Conditions(Frozen):
    """What all the runs of a file share."""

    recipe: dict[str, Any]
    inputs: str  # a digest of the stories, the word table and ConceptNet
    epochs: int
    training: int  # stories
    held_out: int


class Run(Frozen):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    setting: str
    seed: int
    epoch: int = Field(gt=0)  # the one with the least held-out loss
    held_out_loss: tuple[float, ...]  # after each epoch, as are the next two
    held_out_accuracy: tuple[float, ...]
    test_accuracy: tuple[float, ...] = ()  # for Figure 4's settings only
    # For each test story, the calibrated log-odds of its right ending, in hundredths.
    signed_margins: tuple[int, ...] = Field(alias="favour")


class Results(Frozen):
    format: Literal[1] = 1
    conditions: Conditions
    ids: tuple[str, ...] = Field(min_length=2)  # the test stories
    runs: tuple[Run, ...] = ()

    @model_validator(mode="after")
    def _score_every_story(self) -> Self:
        if any(len(run.signed_margins) != len(self.ids) for run in self.runs):
            raise ValueError("a run must score each story")
        return self

    def of(self, setting: str) -> list[Run]:
        return sorted((run for run in self.runs if run.setting == setting), key=lambda r: r.seed)

    def adding(self, run: Run) -> "Results":
        return self.model_copy(update={"runs": (*self.runs, run)})

    @classmethod
    def read(cls, path: Path) -> "Results":
        if not path.is_file():
            raise DemnError(f"There are no results in {path}: run `demn experiments`.")
        damaged = f"{path.name} is damaged, or is not a file of `demn experiments`."
        with reported(damaged, ValueError, TypeError, KeyError):
            tree = json.loads(path.read_bytes())
            if tree["format"] > FORMAT:
                raise DemnError(f"{path.name} was made by a newer version of DEMN.")
            return cls.model_validate(tree)

    def write(self, path: Path) -> None:
        """JSON with a run to a line. An interruption leaves the old file or the new one."""
        head = self.model_dump_json(exclude={"runs"}).removesuffix("}")
        runs = ",\n".join(run.model_dump_json() for run in self.runs)
        atomic.write({path: f'{head},"runs":[\n{runs}\n]}}\n'})
