"""The explanation that Explore shows now, and what its header says about it."""

from dataclasses import dataclass

from demn.data import samples
from demn.engine import engine
from demn.errors import BusyError, VisitorLeftError
from demn.inference import opening
from demn.inference.results import Explanation
from demn.text.story import Story


@dataclass(frozen=True)
class Solution:
    explanation: Explanation | None = None
    source: str = ""  # the device and the time that it took
    busy: bool = False


def solve(story: Story, wanted: str) -> Solution:
    if story == samples.opening():
        for name in wanted, *engine.offered:
            state = engine.status(name).state
            if state == "ready":
                break
            if state == "loading" and (stored := opening.load(name)):
                return Solution(stored, "stored result, while the model loads")
    if not (answering := engine.answering(wanted)):
        return Solution()
    try:
        explanation = engine.explain(story, answering)
    except (BusyError, VisitorLeftError):
        return Solution(busy=True)
    device = engine.model(answering).placement.device.label
    return Solution(explanation, f"{device} · {1000 * explanation.seconds:,.0f} ms")
