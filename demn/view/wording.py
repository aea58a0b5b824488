"""The plain sentence that opens each block."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from demn.inference.results import Explanation, choice_of

if TYPE_CHECKING:
    from demn.inference.faithfulness import Deletion

FLAT = 2.0  # weights are called even until the largest is this many times the even share
SLIGHT = 0.1  # a change of margin too small to speak of


def quoted(words: Sequence[str]) -> str:
    *others, last = (f"“{word}”" for word in words)
    return f"{', '.join(others)} and {last}" if others else last


def _weighted(explanation: Explanation) -> list[tuple[float, str]]:
    """The exposition's words by their weight over both endings, heaviest first."""
    words = [word for sentence in explanation.exposition for word in sentence]
    first, second = (ending.distillation for ending in explanation.endings)
    weighted = [
        ((a + b) / 2, w.text) for a, b, w in zip(first, second, words, strict=True) if w.read
    ]
    return sorted(weighted, key=lambda pair: -pair[0])


def verdict(explanation: Explanation) -> str:
    if explanation.choice is None:
        return "The two endings are the same to the model, so it has no preference."
    sign = 1 if explanation.choice == 1 else -1
    parts = explanation.breakdown
    shares = {
        "The exposition": parts.exposition,
        "The climax": parts.climax,
        "The endings' wording": parts.option,
    }
    lead = f"{max(shares, key=lambda name: sign * shares[name])} counted most."
    alone = choice_of(parts.option)
    if alone == explanation.choice:
        return f"{lead} The endings alone would give the same answer."
    if alone is None:
        return f"{lead} The endings alone would be a tie."
    return f"{lead} From the endings alone it would have picked ending {alone}."


def distillation(explanation: Explanation) -> str:
    weighted = _weighted(explanation)
    standing_out = [pair for pair in weighted[:3] if pair[0] * len(weighted) >= FLAT]
    if not standing_out:
        return "The weights are close to even here: no word of the exposition stands out."
    total, words = sum(weight for weight, _ in standing_out), [text for _, text in standing_out]
    verb = "holds" if len(words) == 1 else "hold"
    return f"Of {len(weighted)} words, {quoted(words)} {verb} {total:.0%} of the weight."


def memory(explanation: Explanation) -> str:
    first, second = (
        max(zip(ending.memory[-1], option, strict=True), key=lambda pair: pair[0])[1].text
        for ending, option in zip(explanation.endings, explanation.options, strict=True)
    )
    return f"In the end it is largest at “{first}” in ending 1 and at “{second}” in ending 2."


def check(result: "Deletion") -> str:
    top, random = result.top_change, result.random_change
    beaten = sum(abs(margin - result.margin) < top for margin in result.without_random)
    if max(top, random) < SLIGHT:
        return "No deletion moved the verdict much, so the highlights say little about this story."
    if top <= random:
        return "The highlights did not hold for this story: random words mattered at least as much."
    if beaten >= 0.75 * len(result.without_random):
        return "The highlights held for this story: they mattered more than random words."
    return "The highlights held only weakly: several random draws mattered as much."
