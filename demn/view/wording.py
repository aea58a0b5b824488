"""The plain sentence that opens each block."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from demn.inference.results import Explanation, choice_of

if TYPE_CHECKING:
    from demn.inference.faithfulness import Deletion

FLAT = 2.0  # weights are called even until the largest is this many times the even share
SLIGHT = 0.1  # a change of margin too small to speak of
TOSS_UP = 0.62  # a margin below this is less than 65% sure
SMALL_MODEL = "BiLSTM is the 2018 network, which barely reads the plot."
_PLURALS = {"story": "stories", "person": "people"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else _PLURALS.get(noun, noun + 's')}"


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
    return f"{_hardest_pull(explanation)} {_with_less(explanation)}"


def _hardest_pull(explanation: Explanation) -> str:
    parts = explanation.breakdown
    pulls = {
        "the set-up": parts.exposition,
        "the last sentence": parts.climax,
        "the endings' own wording": parts.option,
    }
    first, second, _ = sorted(pulls, key=lambda name: -abs(pulls[name]))
    if abs(pulls[first]) < 2 * SLIGHT:
        return "No part of the story pulled much either way."
    if abs(pulls[first]) - abs(pulls[second]) < 2 * SLIGHT:  # as printed, they could be equal
        return f"{first.capitalize()} and {second} pulled about equally hard."
    towards = choice_of(pulls[first])
    outweighed = ", but the other two together outweighed it" * (towards != explanation.choice)
    return f"{first.capitalize()} pulled hardest, towards ending {towards}{outweighed}."


def _with_less(explanation: Explanation) -> str:
    partly, alone = explanation.without_exposition, explanation.breakdown.option
    if choice_of(partly) not in (None, explanation.choice):
        return f"Without the set-up it would pick ending {choice_of(partly)}."
    if abs(alone) < TOSS_UP:
        return "The endings alone are close to a toss-up."
    if choice_of(alone) == explanation.choice:
        return "The endings alone would give the same answer."
    return f"From the endings alone it would pick ending {choice_of(alone)}."


def distillation(explanation: Explanation) -> str:
    weighted = _weighted(explanation)
    standing_out = [pair for pair in weighted[:3] if pair[0] * len(weighted) >= FLAT]
    if not standing_out:
        return "The weights are close to even here: no word of the set-up stands out."
    total, words = sum(weight for weight, _ in standing_out), [text for _, text in standing_out]
    verb = "holds" if len(words) == 1 else "hold"
    return (
        f"Of the set-up's {len(weighted)} words, {quoted(words)} {verb} {total:.0%} of the weight."
    )


def memory(explanation: Explanation) -> str:
    if explanation.endings[0].support:
        return _turns(explanation)
    first, second = (
        max(zip(ending.memory[-1], option, strict=True), key=lambda pair: pair[0])[1].text
        for ending, option in zip(explanation.endings, explanation.options, strict=True)
    )
    return (
        f"In the end its memory is largest at “{first}” in ending 1 and at “{second}” in ending 2."
    )


def _turns(explanation: Explanation) -> str:
    leanings = list(map(choice_of, explanation.turn_margins))
    if explanation.choice is None:
        return "It ends with no preference."
    changes = [turn for turn, leaning in enumerate(leanings, 1) if leaning != explanation.choice]
    if changes:
        return f"It came round to ending {explanation.choice} at turn {changes[-1] + 1}."
    return f"It leaned to ending {explanation.choice} from the first turn on."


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
