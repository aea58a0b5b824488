"""What a model said about a story, as plain frozen data."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from demn.model.config import NetworkConfig
from demn.text.story import Story
from demn.text.warnings import story_warnings

Vector = tuple[float, ...]
Matrix = tuple[Vector, ...]


def choice_of(margin: float) -> int | None:
    return None if margin == 0 else 1 if margin > 0 else 2


def probabilities_of(margin: float) -> tuple[float, float]:
    lean = math.tanh(margin / 2) / 2
    return 0.5 + lean, 0.5 - lean


def fitting_of(fits: Sequence[float] | None) -> Literal["both", "neither"] | None:
    """Whether both endings are likelier than not to fit, or neither is. None if just one is."""
    if fits and min(fits) >= 0.5:
        return "both"
    return "neither" if fits and max(fits) < 0.5 else None


@dataclass(frozen=True)
class Prediction:
    story: Story
    checkpoint: str
    margin: float  # calibrated log-odds of ending 1 over ending 2
    # For each ending, the probability that it can follow at all, if the checkpoint has learned it.
    fits: tuple[float, float] | None = field(default=None, kw_only=True)

    @property
    def choice(self) -> int | None:
        """1, 2, or None for a tie."""
        return choice_of(self.margin)

    @property
    def probabilities(self) -> tuple[float, float]:
        return probabilities_of(self.margin)

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the verdict, as short sentences."""
        return story_warnings(self.story)

    @property
    def fitting(self) -> Literal["both", "neither"] | None:
        return fitting_of(self.fits)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.story.id,
            "checkpoint": self.checkpoint,
            "choice": self.choice,
            "probabilities": list(self.probabilities),
            "margin": self.margin,
            "warnings": self.warnings,
            "fits": self.fits and list(self.fits),
        }


@dataclass(frozen=True)
class Breakdown:
    """The margin from the endings alone, and the Shapley values of the plot's two segments."""

    option: float
    climax: float
    exposition: float


@dataclass(frozen=True)
class ShownWord:
    text: str  # as typed
    gap: str  # the white space typed before it
    read: bool  # false for a closing full stop, whose weights are all zero
    known: bool
    content: bool


@dataclass(frozen=True)
class Support:
    """An ending's score after each turn, in the margin's units, and the parts that sum to it."""

    scores: Vector  # turns
    words: Matrix  # turns × |o|: for the ending if positive, against it if negative
    summary: float  # the remainder, from the exposition's summary ê; the same at every turn


@dataclass(frozen=True)
class EndingTrace:
    """How the model read the plot with one ending. Rows and columns are words in reading order."""

    distillation: Vector  # |e|, summing to 1
    memory: Matrix  # turns × |o|: the size of mᵗ, from 0 to 1
    alpha: Matrix  # |e| × |e|
    option_climax: Matrix  # |o| × |c|
    option_exposition: Matrix  # |o| × |e|
    cells: tuple[Matrix, ...]  # turns × |o| × 2d: mᵗ itself
    gates: Matrix  # turns × |o|: the mean of gᵗ
    support: Support | None = None  # if the checkpoint's score is a sum over words


@dataclass(frozen=True)
class Explanation(Prediction):
    breakdown: Breakdown
    exposition: tuple[tuple[ShownWord, ...], ...]
    climax: tuple[ShownWord, ...]
    options: tuple[tuple[ShownWord, ...], ...]
    endings: tuple[EndingTrace, ...]
    views: tuple[str, ...]  # the matching view of each turn
    memory_scale: float  # the size that is drawn at full strength; fixed for the checkpoint
    turn_margins: Vector  # the output layer applied after each turn; the last is the margin
    gated: bool  # whether the weights gate the encoder, or are read off as aᵀα
    network: NetworkConfig
    trained_on: bool
    seconds: float
    without_exposition: float  # the margin from the climax and the endings

    @property
    def sentences(self) -> tuple[tuple[ShownWord, ...], ...]:
        return (*self.exposition, self.climax, *self.options)

    @property
    def words(self) -> list[ShownWord]:
        """All of them, in the order that numbers them: exposition, climax, ending 1, ending 2."""
        return [word for sentence in self.sentences for word in sentence]

    def to_json(self) -> dict[str, Any]:
        def texts(sentence: tuple[ShownWord, ...]) -> list[str]:
            return [word.text for word in sentence]

        parts = [ending.support for ending in self.endings if ending.support]
        return super().to_json() | {
            "breakdown": asdict(self.breakdown),
            "words": {
                "exposition": list(map(texts, self.exposition)),
                "climax": texts(self.climax),
                "options": list(map(texts, self.options)),
            },
            "distillation": [list(ending.distillation) for ending in self.endings],
            "memory": [list(map(list, ending.memory)) for ending in self.endings],
            "support": [list(map(list, part.words)) for part in parts] or None,
            "support_remainder": [part.summary for part in parts] or None,
            "turn_scores": [list(part.scores) for part in parts] or None,
        }
