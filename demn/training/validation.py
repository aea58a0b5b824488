"""Held-out stories, which choose a stage's best epoch and calibrate the result."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from demn.checkpoint import store
from demn.checkpoint.metadata import FitCalibration
from demn.data import contrast, visitor_stories
from demn.evaluation import metrics
from demn.inference.predictor import Predictor
from demn.text import language
from demn.text.story import Story
from demn.training.recipes import DataMix


class Validator:
    """Holds out stories of every kind that the student learns from."""

    def __init__(
        self, student: Predictor, held_out: Sequence[Story], mixes: Collection[DataMix]
    ) -> None:
        self.student = student
        pairs = contrast.model_written("selection")[::3] if any(m.pairs for m in mixes) else ()
        visitors = visitor_stories.read("selection") if any(m.visitors for m in mixes) else ()
        plain = [*held_out, *contrast.stories_of(pairs)]
        self._passages = language.parse_all([*plain, *(each.story for each in visitors)])
        self._fits = np.array(
            [(story.answer == 1, story.answer == 2) for story in plain] + [v.fits for v in visitors]
        )
        self._sources = np.repeat(
            ["own", "pairs", "visitors"], [len(held_out), 2 * len(pairs), len(visitors)]
        )
        self._weights = torch.empty(0)

    def __call__(self, _epoch: int) -> tuple[float, str]:
        loss, _ = metrics.validation(self._signed_margins())
        shares = (f"{name} {found['value']:.1%}" for name, found in self.scores().items())
        return loss, f"held-out {', '.join(shares)}; log-loss {loss:.3f}"

    def scores(self) -> dict[str, Any]:
        hits: dict[str, Any] = {
            "accuracy": self._signed_margins("own") > 0,
            "pairs": (self._signed_margins("pairs").reshape(-1, 2) > 0).all(1),
            "visitor_style": self._signed_margins("visitors") > 0,
        }
        return {name: metrics.proportion(found) for name, found in hits.items() if len(found)}

    def save(
        self, out: Path, command: str, trained_on: set[str], more: dict[str, Any], *, has_fits: bool
    ) -> dict[str, Any]:
        """Writes the student's calibrated checkpoint. Returns its scores, with `more` of them."""
        scores = {"held_out": self.scores(), **more}
        own_scores, sizes = self._read()
        slope, intercept = metrics.fit_logistic(own_scores.flatten(), self._fits.flatten())
        store.save(
            self.student.network,
            out,
            command=command,
            temperature=metrics.fit_temperature(self._signed_margins()),
            fit=FitCalibration(slope=slope, intercept=intercept) if has_fits else None,
            # A round number above all but a hundredth of the held-out memory sizes.
            memory_scale=math.ceil(np.quantile(sizes[sizes > 0], 0.99) * 25) / 25,
            trained_on=trained_on,
            scores=scores,
        )
        return scores

    def _signed_margins(self, source: str | None = None) -> np.ndarray:
        """Of the stories that have a right ending, in its favour."""
        signs = self._fits @ [1, -1]
        margins = np.array([self.student.margin(*pair) for pair in self._read()[0]]) * signs
        return margins[(signs != 0) & (self._sources == source if source else True)]

    def _read(self) -> tuple[np.ndarray, np.ndarray]:
        """Each story's two scores, and all the memory's sizes. Read again only for new weights."""
        weights = torch.nn.utils.parameters_to_vector(self.student.network.parameters()).detach()
        if not torch.equal(weights.cpu(), self._weights):
            traces = [trace for pair in self.student.traces(self._passages) for trace in pair]
            scores = np.array([float(trace.scores) for trace in traces]).reshape(-1, 2)
            sizes = torch.cat([trace.highlights.flatten() for trace in traces]).numpy()
            self._weights, self._found = weights.cpu(), (scores, sizes)
        return self._found
