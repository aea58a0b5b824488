"""`demn doctor`'s check of the memory models, with one model-written question for each."""

from dataclasses import astuple
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from demn import lecture
from demn.checkpoint import hub
from demn.data import samples
from demn.evaluation.doctor import MOST_DIFFERENCE, median_milliseconds
from demn.inference import device
from demn.inference.fallback import device_of, notes_on
from demn.inference.placement import PRECISIONS
from demn.lecture.answers import Answer
from demn.lecture.questions import Excerpt, Puzzle

_PUZZLE = Puzzle(
    "Omar went to the garden. Omar took the apple. Omar moved to the office.", "Where is the apple?"
)
QUESTIONS = {
    "memnet": _PUZZLE,
    "entnet": _PUZZLE,
    "chains": samples.opening(),
    "refreader": Excerpt("Lisa saw Mark and she waved at him."),
}
_REPEATS = 4


def examine(name: str) -> dict[str, Any]:
    if name == "refreader" and not hub.find(hub.BERT):
        return {"skipped": "BERT is not on this machine (demn fetch --all)", "ok": True}
    model, question = lecture.load(name), QUESTIONS[name]
    milliseconds = median_milliseconds(model.answer, [question] * _REPEATS)
    answer, difference = model.answer(question), None
    where = device_of(model)  # read last, in case the work above cost it the GPU
    if where.kind != "cpu":
        with device.pinned("cpu"):
            expected = lecture.load(name).answer(question)
        difference = float((_numbers(answer) - _numbers(expected)).abs().max())
    return {
        "device": where.kind,
        "label": where.label,
        "notes": notes_on(model),
        "precision": f"fp32 over BERT in {_of_bert(model)}" if name == "refreader" else "fp32",
        "largest_difference": difference,
        "ok": difference is None or difference < MOST_DIFFERENCE,
        "milliseconds": milliseconds,
    }


def _numbers(answer: Answer) -> torch.Tensor:
    """All that an answer shows: its chances, attention, gates, links and margins."""
    return torch.tensor([leaf for leaf in tree_leaves(astuple(answer)) if isinstance(leaf, float)])


def _of_bert(reader: Any) -> str:
    product = reader.bert.layers[0].qkv
    return PRECISIONS[torch.int8 if product.rounded else product.weight.dtype]


def line(name: str, report: dict[str, Any]) -> str:
    if "skipped" in report:
        return f"Memory model {name} was not checked, because {report['skipped']}."
    facts = [report["label"], report["precision"], f"{report['milliseconds']:,.1f} ms an answer"]
    if (difference := report["largest_difference"]) is not None:
        facts.append(f"values differ from the CPU's by {difference:.3f} at most")
    return " ".join([f"Memory model {name}: {', '.join(facts)}.", *report["notes"]])
