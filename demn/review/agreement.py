"""How far annotators agree with each other, the labels and the model. Only blind answers count."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from demn.review.constants import as_answer
from demn.review.records import Records


def alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Krippendorff's α for nominal data. A unit is the answers that one story was given.

    None where it is undefined: no story has two answers, or all such answers are the same.
    """
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit in units:
        if len(unit) > 1:
            counts = Counter(unit)
            totals += counts
            observed += _unlike_pairs(counts) / (len(unit) - 1)
    expected = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _unlike_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


@dataclass
class Share:
    same: int = 0
    of: int = 0

    def compare(self, first: object, second: object) -> None:
        if first is not None and second is not None:
            self.same += first == second
            self.of += 1


@dataclass
class Standing:
    judged: int = 0
    exclusions: Counter[int] = field(default_factory=Counter)  # the size of each
    revised: int = 0
    with_labels: Share = field(default_factory=Share)
    with_model: Share = field(default_factory=Share)


def standings(records: Records) -> dict[int, Standing]:
    """By annotator. A share leaves out the stories with no label, or on which the model ties."""
    found = {member: Standing() for member in records.members}
    for entry in records.entries:
        for judgment in entry.judgments:
            standing = found[judgment.annotator_id]
            if judgment.excluded:
                standing.exclusions[judgment.exclusion] += 1
                continue
            standing.judged += 1
            standing.revised += judgment.revised is not None
            standing.with_labels.compare(judgment.blind, as_answer(entry.label))
            standing.with_model.compare(judgment.blind, entry.model)
    return found
