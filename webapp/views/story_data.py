"""An explanation as data for the story component."""

import base64
from dataclasses import asdict
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from demn.checkpoint import metadata
from demn.inference.results import Explanation
from demn.text.story import Story
from webapp import links
from webapp.views import wording

EFFECTS_AT_ONCE = 4  # words a request, so that one visitor never holds the model for long


def _rounded(values: Any, digits: int = 4) -> Any:
    return np.round(values, digits).tolist()


def verdict(explanation: Explanation) -> dict[str, Any]:
    """All that the `verdict` block needs."""
    story = explanation.story
    return {
        "code": links.encode(story),
        "checkpoint": explanation.checkpoint,
        "model": metadata.BUILT_IN.get(explanation.checkpoint, explanation.checkpoint),
        "plot": story.plot,
        "options": story.endings,
        "answer": story.answer,
        "margin": explanation.margin,
        "breakdown": asdict(explanation.breakdown),
        "trainedOn": explanation.trained_on,
        "warnings": wording.warnings(explanation),
        "says": {
            "verdict": wording.verdict(explanation),
            "distillation": wording.distillation(explanation),
            "memory": wording.memory(explanation),
        },
    }


def highlights(explanation: Explanation) -> dict[str, Any]:
    """All that the `verdict` and `highlights` blocks need."""
    numbers = iter(range(len(explanation.words)))
    return verdict(explanation) | {
        "sentences": [
            [{"n": next(numbers), **vars(word)} for word in sentence]
            for sentence in explanation.sentences
        ],
        "views": explanation.views,
        "memoryScale": explanation.memory_scale,
        "gated": explanation.gated,
        "endings": [
            {
                "distillation": ending.distillation,
                "memory": ending.memory,
                "climax": _rounded(ending.option_climax),
                "exposition": _rounded(ending.option_exposition),
            }
            for ending in explanation.endings
        ],
    }


def everything(explanation: Explanation) -> dict[str, Any]:
    """With the matrices too, for the `workbench` block and the downloads."""
    data = highlights(explanation)
    for shown, ending in zip(data["endings"], explanation.endings, strict=True):
        cells = np.round(np.array(ending.cells) * 127).astype(np.int8)  # mᵗ lies within ±1
        shown |= {
            "alpha": _rounded(ending.alpha, 3),
            "gates": _rounded(ending.gates),
            "cells": base64.b64encode(cells.tobytes()).decode(),
        }
    story = {"plot": explanation.story.plot, "endings": explanation.story.endings}
    return data | {
        "turnMargins": explanation.turn_margins,
        "scales": explanation.scales.model_dump(),
        "effectsAtOnce": EFFECTS_AT_ONCE,
        "json": story | explanation.to_json(),
    }


def edits(before: Story, after: Story) -> list[dict[str, str]]:
    """What an edit changed. Nothing if `after` is another story altogether."""
    old, new = (" ".join((*story.plot, *story.endings)).split() for story in (before, after))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    return [
        {"from": " ".join(old[a:b]), "to": " ".join(new[c:d])}
        for kind, a, b, c, d in matcher.get_opcodes()
        if kind != "equal" and matcher.ratio() >= 0.5
    ]
