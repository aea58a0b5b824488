"""An explanation as data for the pictures. webapp/shared/static/types.d.ts has the shape."""

import base64
from dataclasses import asdict
from typing import Any

import numpy as np

from demn.checkpoint import metadata
from demn.inference.results import Explanation, Prediction
from demn.view import wording

# Words a request: few with a backbone, so that they fill in steadily; many with a quick network.
FEW_EFFECTS, EFFECTS_AT_ONCE = 3, 15


def _rounded(values: Any, digits: int = 4) -> Any:
    return np.round(values, digits).tolist()


def verdict(prediction: Prediction) -> dict[str, Any]:
    """All that verdict.js needs."""
    name, story = prediction.checkpoint, prediction.story
    return {
        "checkpoint": name,
        "model": metadata.title(name),
        "caveat": wording.SMALL_MODEL if name == metadata.SMALL else "",
        "plot": story.plot,
        "options": story.endings,
        "answer": story.answer,
        "margin": prediction.margin,
        "fits": prediction.fits,
        "fitting": prediction.fitting,
        "warnings": prediction.warnings,
    }


def highlights(explanation: Explanation) -> dict[str, Any]:
    """With the breakdown, and all that highlights.js needs."""
    numbers = iter(range(len(explanation.words)))
    return verdict(explanation) | {
        "breakdown": asdict(explanation.breakdown),
        "trainedOn": explanation.trained_on,
        "turnMargins": explanation.turn_margins,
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
                "support": ending.support and _rounded(ending.support.words),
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
            "remainder": ending.support and ending.support.summary,
            "cells": base64.b64encode(cells.tobytes()).decode(),
        }
    story = {name: getattr(explanation.story, name) for name in ("plot", "endings", "answer")}
    return data | {
        "network": explanation.network.model_dump(),
        "order": _likeliest_first(explanation),
        "effectsAtOnce": FEW_EFFECTS if explanation.gated else EFFECTS_AT_ONCE,
        "json": story | explanation.to_json(),
    }


def _likeliest_first(explanation: Explanation) -> list[int]:
    """The numbers of the words that are read, by a guess at the size of their effects."""

    def relative(values: Any) -> Any:
        return np.abs(values) / (np.abs(values).max() or 1)

    endings = explanation.endings
    hints = np.concatenate(
        [
            relative(np.sum([ending.distillation for ending in endings], 0)),
            relative(sum(np.sum(ending.option_climax, 0) for ending in endings)) / 2,
            *(relative((e.support.words if e.support else e.memory)[-1]) for e in endings),
        ]
    )
    words = explanation.words
    read = [n for n, word in enumerate(words) if word.read]
    return sorted(read, key=lambda n: -hints[n] - 0.3 * words[n].content)
