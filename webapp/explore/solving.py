"""A story with its verdict, as Explore shows them. static/types.d.ts has the shape."""

from difflib import SequenceMatcher
from typing import Any

from demn.data import samples
from demn.engine import engine
from demn.errors import BusyError
from demn.inference import opening
from demn.inference.results import Explanation
from demn.text.story import Story
from demn.view import story_data
from webapp.shared import links, status

_BUSY = "The model is busy. Your story is kept, and will be read as soon as there is room."
_SOURCES = {
    "test": "From the Story Cloze 2016 test set.",
    "validation": "From the Story Cloze 2016 validation set.",
    "examples": "A model-written example.",
    "pairs": "Half of a model-written contrast pair.",
    None: "Your story.",
}


def solve(story: Story, wanted: str, before: Story | None) -> dict[str, Any]:
    """`before` is the story that the visitor last saw solved."""
    engine.answering(wanted)  # begins to load it, if it is idle
    loading = status.loading()  # before the verdict, so that the page notices what arrives
    story, source = samples.recognise(story)
    try:
        (explanation, device), busy = _explain(story, wanted), False
    except BusyError:
        explanation, device, busy = None, "", True
    answering = explanation.checkpoint if explanation else engine.answering(wanted)
    code = links.encode(story)
    return {
        "story": {
            "code": code,
            "plot": story.plot,
            "endings": story.endings,
            "source": f"{_SOURCES[source]} {_sampling()}",
            "hasTwin": source == "pairs",
            "isOpening": story == samples.opening() and wanted == engine.offered[0],
        },
        "model": wanted,
        "explanation": explanation and story_data.everything(explanation) | {"code": code},
        "device": device,
        "notes": status.notes(wanted, answering) + [_BUSY] * busy,
        "busy": busy,
        "edits": _edits(before, story) if before else [],
        "examples": {
            "From the papers": [] if engine.corpus.pending else list(samples.from_papers()),
            "Model-written": sorted(samples.titled_examples()),
        },
        "status": loading,
    }


def _explain(story: Story, wanted: str) -> tuple[Explanation | None, str]:
    """With the device and the time that it took."""
    if story == samples.opening():
        for name in wanted, *engine.offered:
            state = engine.status(name).state
            if state == "ready":
                break
            if state == "loading" and (stored := opening.load(name)):
                return stored, "stored result, while the model loads"
    if not (answering := engine.answering(wanted)):
        return None, ""
    explanation = engine.explain(story, answering)
    device = engine.model(answering).placement.device.label
    return explanation, f"{device} · {1000 * explanation.seconds:,.0f} ms"


def _sampling() -> str:
    if engine.corpus.state == "ready":
        return "Sample draws from the test set."
    own = f"Sample draws from {len(samples.examples())} model-written stories"
    return (
        f"{own} until the test set arrives."
        if engine.corpus.pending
        else f"{own}. {engine.corpus.reason}"
    )


def _edits(before: Story, after: Story) -> list[dict[str, str]]:
    """What an edit changed. Nothing if `after` is another story altogether."""
    old, new = (" ".join((*story.plot, *story.endings)).split() for story in (before, after))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    return [
        {"from": " ".join(old[a:b]), "to": " ".join(new[c:d])}
        for kind, a, b, c, d in matcher.get_opcodes()
        if kind != "equal" and matcher.ratio() >= 0.5
    ]
