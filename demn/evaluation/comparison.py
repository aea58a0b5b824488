"""Two checkpoints on the same stories. Importing this loads neither PyTorch nor SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demn.evaluation.slices import Slice, is_right, worst_first
from demn.inference.results import Prediction

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Comparison:
    """Stories go by their places. A fixed one is wrong in the first and right in the second."""

    first: Sequence[Prediction]
    second: Sequence[Prediction]

    @cached_property
    def fixed(self) -> list[int]:
        return self._going(False, True)

    @cached_property
    def broken(self) -> list[int]:
        return self._going(True, False)

    @cached_property
    def disagreements(self) -> list[int]:
        pairs = enumerate(zip(self.first, self.second, strict=True))
        return [place for place, (first, second) in pairs if first.choice != second.choice]

    @cached_property
    def p(self) -> float:
        """McNemar's exact test, two-sided: would a fair coin split fixed and broken so unevenly?"""
        from scipy.stats import binomtest  # it takes seconds to import

        changed = len(self.fixed) + len(self.broken)
        return float(binomtest(len(self.fixed), changed).pvalue) if changed else 1.0

    def slices(self, values: Sequence[str]) -> list[tuple[Slice, Slice]]:
        """Each slice under both checkpoints, the one that lost most first."""
        second = {each.value: each for each in worst_first(values, self.second)}
        pairs = [(each, second[each.value]) for each in worst_first(values, self.first)]
        return sorted(pairs, key=lambda pair: (not pair[0].labelled, change(*pair)))

    def _going(self, before: bool, after: bool) -> list[int]:
        outcomes = zip(map(is_right, self.first), map(is_right, self.second), strict=True)
        return [place for place, pair in enumerate(outcomes) if pair == (before, after)]


def change(first: Slice, second: Slice) -> float:
    """In accuracy."""
    return (second.accuracy or 0) - (first.accuracy or 0)


def side_by_side(first: Slice, second: Slice) -> dict[str, Any]:
    return first.to_json() | {
        "accuracy": [first.accuracy, second.accuracy],
        "interval": [first.interval, second.interval],
    }


def conclusion(p: float) -> str:
    size = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    finding = "is unlikely to be chance" if p < SIGNIFICANT else "could be chance"
    return f"The difference {finding} (McNemar's exact test, {size})."
