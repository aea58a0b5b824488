"""What a checkpoint makes of Explore's examples, measured once and kept in its folder."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.errors import DemnError
from demn.text.story import Story

if TYPE_CHECKING:
    from demn.inference.predictor import Model

# For a hard example to count as a mistake. There are few, so it is less than a sample needs.
# The checkpoints' files were measured with it.
LEAST_EXAMPLE_MARGIN = 0.3


class Showcase(BaseModel):
    """Stories go by a hash of their text, so nothing outlives an edit."""

    format: Literal[1] = 1
    identity: str = ""  # of the checkpoint
    effects: dict[str, list[float]] = {}
    wrong: list[str] = []

    def effects_of(self, story: Story) -> list[float] | None:
        return self.effects.get(_key(story))

    @property
    def mistakes(self) -> list[samples.Themed]:
        return [each for each in samples.hard() if _key(each.story) in self.wrong]


def measure(model: "Model") -> str:
    """The text of the checkpoint's file: which hard stories it gets wrong, and each word's effect
    in the themed stories and the first of those. It reads about 200 stories."""
    from demn.inference.explain import predict
    from demn.inference.probes import all_effects

    wrong = [
        verdict.story
        for verdict in predict([model], [each.story for each in samples.hard()])
        if verdict.choice != verdict.story.answer and abs(verdict.margin) > LEAST_EXAMPLE_MARGIN
    ]
    shown = [each.story for each in samples.themed()] + wrong[:1]
    found = Showcase(
        identity=model.checkpoint.identity,
        effects={_key(story): all_effects(model, story) for story in shown},
        wrong=list(map(_key, wrong)),
    )
    return found.model_dump_json() + "\n"


@cache
def load(name: str) -> Showcase:
    """Empty unless the checkpoint has a file that belongs to its weights."""
    with suppress(DemnError, OSError, ValueError):
        checkpoint = Checkpoint.open(name)
        found = Showcase.model_validate_json((checkpoint.folder / metadata.EXAMPLES).read_bytes())
        if found.identity == checkpoint.identity:
            return found
    return Showcase()


def _key(story: Story) -> str:
    return hashlib.sha256(json.dumps([story.plot, story.endings]).encode()).hexdigest()[:12]
