"""An explanation as data for the pictures. webapp/shared/static/types.d.ts has the shape."""

import base64
from dataclasses import asdict
from typing import Any

import numpy as np

from demn.checkpoint import metadata
from demn.inference.results import Explanation
from demn.view import wording

EFFECTS_AT_ONCE = 4  # words a request, so that one visitor never holds the model for long


def _rounded(values: Any, digits: int = 4) -> Any:
    return np.round(values, digits).tolist()


def highlights(explanation: Explanation) -> dict[str, Any]:
    """All that verdict.js and highlights.js need."""
    numbers = iter(range(len(explanation.words)))
    story = explanation.story
    return {
        "checkpoint": explanation.checkpoint,
        "model": metadata.title(explanation.checkpoint),
        "plot": story.plot,
        "options": story.endings,
        "answer": story.answer,
        "margin": explanation.margin,
        "breakdown": asdict(explanation.breakdown),
        "trainedOn": explanation.trained_on,
        "warnings": explanation.warnings,
        "says": {
            "verdict": wording.verdict(explanation),
            "distillation": wording.distillation(explanation),
            "memory": wording.memory(explanation),
        },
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
    """With the matrices too, for Explore and its downloads."""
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
