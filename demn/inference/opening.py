"""The opening story's explanation, kept with a checkpoint so that a page can show it at once."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache

from pydantic import BaseModel

from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.errors import DemnError
from demn.inference.results import Explanation


class _Stored(BaseModel):
    identity: str  # of the checkpoint that gave it
    explanation: Explanation


def dump(checkpoint: Checkpoint, explanation: Explanation) -> str:
    stored = _Stored(identity=checkpoint.identity, explanation=replace(explanation, seconds=0))
    rounded = json.loads(stored.model_dump_json(), parse_float=lambda text: round(float(text), 5))
    return json.dumps(rounded, separators=(",", ":")) + "\n"


@cache
def load(name: str) -> Explanation | None:
    """None unless the file belongs to these weights and this story, and the model could load."""
    from demn.checkpoint import hub

    with suppress(DemnError, OSError, ValueError):
        checkpoint = Checkpoint.open(name)
        stored = _Stored.model_validate_json((checkpoint.folder / metadata.OPENING).read_bytes())
        encoder = checkpoint.config.network.encoder
        if (
            stored.identity == checkpoint.identity
            and stored.explanation.story == samples.opening()
            and (encoder.kind != "deberta" or hub.find(encoder))
        ):
            return replace(stored.explanation, checkpoint=name)
    return None
