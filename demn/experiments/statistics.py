"""Means and paired differences whose error counts both the seeds and the test stories.

A setting's `hits` are a table of runs × stories, true where the run chose the right ending.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

LEVEL = 0.05


class Noise(NamedTuple):
    """How the runs of one setting differ. It is pooled over the settings, because three runs
    alone say next to nothing about it."""

    spread: float  # the standard deviation of a run's accuracy
    variance: float  # the part of its square that more test stories would not average away
    freedom: int


class Estimate(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float
    p: float  # two-sided, against zero


def seed_noise(tables: Iterable[np.ndarray]) -> Noise | None:
    """A two-way analysis of variance. None if no setting has two runs."""
    between = residual = 0.0
    freedom = 0
    for hits in tables:
        runs, stories = hits.shape
        deviations = hits - hits.mean(0)
        effects = deviations.mean(1, keepdims=True)
        between += float(np.square(effects).sum())
        residual += float(np.square(deviations - effects).sum()) / (stories - 1) / stories
        freedom += runs - 1
    if not freedom:
        return None
    return Noise((between / freedom) ** 0.5, max(0, between - residual) / freedom, freedom)


def estimate(by_story: np.ndarray, runs: Sequence[int], noise: Noise) -> Estimate:
    """A t-test on the mean of `by_story`: one setting's mean hit on each story, or the difference
    of two settings' means. `runs` says how many runs each of those means is over."""
    from scipy.special import stdtr, stdtrit

    mean, stories = float(by_story.mean()), len(by_story)
    sampling = float(by_story.var(ddof=1)) / stories
    share = sum(1 / count for count in runs)
    variance = sampling + share * noise.variance
    if not variance:
        return Estimate(mean, mean, mean, float(mean == 0))
    # Satterthwaite's degrees of freedom
    freedom = variance**2 / (
        sampling**2 / (stories - 1) + (share * noise.spread**2) ** 2 / noise.freedom
    )
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * variance**0.5
    p = 2 * float(stdtr(freedom, -abs(mean) / variance**0.5))
    return Estimate(mean, mean - reach, mean + reach, p)


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's adjustment: the chance that any of the tests passes by luck stays below the level."""
    adjusted, highest = [0.0] * len(ps), 0.0
    for rank, place in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        highest = adjusted[place] = min(1, max(highest, (len(ps) - rank) * ps[place]))
    return adjusted
