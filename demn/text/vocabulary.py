"""Everyday English words: those that the tagger met in training. Needs no model loaded."""

import json
from functools import cache

from demn import settings
from demn.errors import reported

TAGGER = settings.CHECKPOINTS / "tagger"
TAGGER_DAMAGED = f"The spaCy pipeline in {TAGGER.name}/ is damaged: reinstall DEMN."


def is_word(text: str) -> bool:
    return text.lower() in _words()


@cache
def _words() -> frozenset[str]:
    with reported(TAGGER_DAMAGED, OSError, ValueError):
        return frozenset(map(str.lower, json.loads((TAGGER / "vocab/strings.json").read_bytes())))
