"""From stored runs to the table of settings, and a verdict on each claim."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from demn.experiments import statistics
from demn.experiments.paper import CLAIMS, ENSEMBLE, FULL, SETTINGS, Claim
from demn.experiments.results import Results
from demn.experiments.statistics import LEVEL, Estimate, Noise

Verdict = Literal["holds", "within noise", "reversed"]


@dataclass(frozen=True)
class Row:
    setting: str
    hits: np.ndarray  # runs × stories; the ensemble is one run
    seeds: tuple[int, ...]
    interval: tuple[float, float] | None  # of the mean; None until a setting has two runs

    @property
    def accuracies(self) -> list[float]:
        return self.hits.mean(1).tolist()

    @property
    def mean(self) -> float:
        return float(self.hits.mean())


@dataclass(frozen=True)
class Finding:
    claim: Claim
    gap: Estimate  # the better setting's accuracy less the worse one's
    adjusted: float  # its p-value, allowing for all the findings

    @property
    def verdict(self) -> Verdict:
        if self.adjusted >= LEVEL:
            return "within noise"
        return "holds" if self.gap.value > 0 else "reversed"

    @property
    def passes_alone(self) -> bool:
        """Within noise only because it is one test of many."""
        return self.gap.p < LEVEL <= self.adjusted

    @property
    def fits_paper(self) -> bool | None:
        """Whether the paper's gap, if it gives one, lies in our interval."""
        return None if self.claim.gap is None else self.gap.low <= self.claim.gap <= self.gap.high


@dataclass(frozen=True)
class Table:
    results: Results
    rows: dict[str, Row]  # the settings that have runs
    findings: list[Finding]
    noise: Noise | None

    def about(self, setting: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.claim.subject == setting]

    def as_json(self, setting: str) -> dict[str, Any]:
        row = self.rows[setting]
        return {
            "setting": setting,
            "accuracies": _rounded(*row.accuracies),
            "paper": SETTINGS[setting].paper,
            "mean": round(row.mean, 4),
            "interval": row.interval and _rounded(*row.interval),
            "seeds": row.seeds,
            "comparisons": [
                {
                    "better": finding.claim.better,
                    "worse": finding.claim.worse,
                    "gap": round(finding.gap.value, 4),
                    "interval": _rounded(finding.gap.low, finding.gap.high),
                    "p": float(f"{finding.gap.p:.3g}"),
                    "p_adjusted": float(f"{finding.adjusted:.3g}"),
                    "verdict": finding.verdict,
                }
                for finding in self.about(setting)
            ],
        }

    def as_line(self, setting: str) -> str:
        row, paper = self.rows[setting], SETTINGS[setting].paper
        each = " ".join(f"{100 * accuracy:.1f}" for accuracy in row.accuracies)
        room = 5 * max(len(other.accuracies) for other in self.rows.values()) + 1
        verdicts = "; ".join(
            f"{finding.claim.text}: {finding.verdict} ({100 * finding.gap.value:+.1f})"
            for finding in self.about(setting)
        )
        theirs = f"{paper:.1%}" if paper else "none"
        line = f"{setting:21} {row.mean:.1%} {f'({each})':{room}}  paper {theirs:6} {verdicts}"
        return line.rstrip()


def tabulate(results: Results) -> Table:
    runs = {name: results.of(name) for name in SETTINGS if results.of(name)}
    signed_margins = {
        name: np.array([run.signed_margins for run in some]) for name, some in runs.items()
    }
    noise = statistics.seed_noise(table > 0 for table in signed_margins.values())
    if len(runs.get(FULL, ())) > 1:  # the mean of calibrated margins, as in `demn predict`
        runs[ENSEMBLE], signed_margins[ENSEMBLE] = (
            runs[FULL],
            signed_margins[FULL].mean(0, keepdims=True),
        )

    rows = {}
    for name in filter(signed_margins.__contains__, SETTINGS):
        hits, seeds = signed_margins[name] > 0, tuple(run.seed for run in runs[name])
        mean = noise and statistics.estimate(hits.mean(0), [len(seeds)], noise)
        rows[name] = Row(name, hits, seeds, (max(0, mean.low), min(1, mean.high)) if mean else None)
    return Table(results, rows, _judge(rows, noise) if noise else [], noise)


def _judge(rows: dict[str, Row], noise: Noise) -> list[Finding]:
    gaps = {}
    for claim in CLAIMS:
        if claim.better in rows and claim.worse in rows:
            better, worse = rows[claim.better], rows[claim.worse]
            by_story = better.hits.mean(0) - worse.hits.mean(0)
            gaps[claim] = statistics.estimate(
                by_story, [len(better.seeds), len(worse.seeds)], noise
            )
    adjusted = statistics.holm([gap.p for gap in gaps.values()])
    return [Finding(*pair, p) for pair, p in zip(gaps.items(), adjusted, strict=True)]


def _rounded(*shares: float) -> list[float]:
    return [round(share, 4) for share in shares]
