"""Statistics of verdicts. Every interval is a 95% interval."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit
from scipy.stats import binomtest

from demn.text.story import Story

BINS = 15
_RESAMPLES = 2000


class Estimate(TypedDict):
    value: float
    interval: list[float]
    n: int


class Bin(TypedDict):
    confidence: float
    accuracy: float
    stories: int


def towards(margins: Sequence[float], answers: Sequence[int | None]) -> np.ndarray:
    """Each margin in favour of the right ending. A tie is zero, and counts as wrong."""
    return np.array([m if answer == 1 else -m for m, answer in zip(margins, answers, strict=True)])


def proportion(hits: Iterable[bool | None]) -> Estimate:
    """With Wilson's interval."""
    flags = np.fromiter(hits, bool)
    low, high = binomtest(int(flags.sum()), len(flags)).proportion_ci(method="wilson")
    return _estimate(flags.mean(), low, high, len(flags))


def accuracy(margins: Sequence[float], stories: Iterable[Story]) -> Estimate:
    return proportion(towards(margins, [story.answer for story in stories]) > 0)


def ratio_of_means(top: Sequence[float], bottom: Sequence[float]) -> Estimate | None:
    """With a bootstrap interval over stories. None where nothing moved the margin."""
    above, below = np.array(top), np.array(bottom)
    if not below.any():
        return None
    interval = _bootstrap(lambda top, bottom: top.sum() / max(bottom.sum(), 1e-9), above, below)
    return _estimate(above.mean() / below.mean(), *interval, len(top))


def reliability(signed_margins: np.ndarray) -> list[Bin]:
    """Confidence against accuracy, in equal bins of 0 to 1. Empty bins are left out."""
    confidence = expit(np.abs(signed_margins))
    places = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return [
        Bin(
            confidence=float(confidence[inside].mean()),
            accuracy=float((signed_margins[inside] > 0).mean()),
            stories=int(inside.sum()),
        )
        for inside in (places == place for place in np.unique(places))
    ]


def calibration_error(signed_margins: np.ndarray) -> Estimate:
    """With a bootstrap interval, which errs upwards: resampling adds noise to every bin."""

    def error(sample: np.ndarray) -> float:
        gaps = (b["stories"] * abs(b["confidence"] - b["accuracy"]) for b in reliability(sample))
        return sum(gaps) / len(sample)

    return _estimate(error(signed_margins), *_bootstrap(error, signed_margins), len(signed_margins))


def log_loss(signed_margins: np.ndarray) -> float:
    return float(-log_expit(signed_margins).mean())


def fit_logistic(scores: np.ndarray, truths: np.ndarray) -> tuple[float, float]:
    """Platt scaling: the slope and intercept that make log-odds of the scores."""
    signs = np.where(truths, 1, -1)
    fit = minimize(
        lambda line: log_loss(signs * (line[0] * scores + line[1])),
        (1, 0),
        bounds=[(0.1, 4), (-4, 4)],
    )
    return round(float(fit.x[0]), 4), round(float(fit.x[1]), 4)


def fit_temperature(signed_margins: np.ndarray) -> float:
    fit = minimize_scalar(
        lambda t: log_loss(signed_margins / t), bounds=(0.25, 10), method="bounded"
    )
    return round(float(fit.x), 4)


def validation(signed_margins: np.ndarray) -> tuple[float, str]:
    """The log-loss after calibration, which is steadier than accuracy on few stories, and a line
    for the log."""
    loss = log_loss(signed_margins / fit_temperature(signed_margins))
    return loss, f"held out {(signed_margins > 0).mean():.1%}, log-loss {loss:.3f}"


def _bootstrap(statistic: Callable[..., float], *columns: np.ndarray) -> tuple[float, float]:
    rng, size = np.random.default_rng(0), len(columns[0])
    draws = (rng.integers(size, size=size) for _ in range(_RESAMPLES))
    found = [statistic(*(column[draw] for column in columns)) for draw in draws]
    return tuple(np.percentile(found, [2.5, 97.5]))


def _estimate(value: float, low: float, high: float, n: int) -> Estimate:
    return Estimate(value=float(value), interval=[round(float(low), 4), round(float(high), 4)], n=n)
