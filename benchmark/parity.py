"""Whether the faster precision keeps fp32's answers. Nothing here is timed."""

import random
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from scipy.stats import spearmanr

from benchmark import rows
from benchmark.model import tuned
from benchmark.run import Run
from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora, visitor_stories
from demn.progress import track
from demn.text.story import Story

if TYPE_CHECKING:
    from demn.inference.predictor import Model

TOP = 3  # words
NEAR = 0.5  # a margin further from zero than this is taken to keep its sign, unless it is sampled


def against_fp32(run: Run) -> Iterator[str]:
    from demn.inference.predictor import Model

    checkpoint, rng = Checkpoint.open(run.model), random.Random(0)
    exact = Model(checkpoint, exact=True)
    kinds = corpora.stories(corpora.TEST), [each.story for each in visitor_stories.read("final")]
    cloze, visitors = (rng.sample(k, min(len(k), run.count(len(k)))) for k in kinds)
    probed = [story for pair in zip(cloze, visitors, strict=False) for story in pair]
    recorded = np.array([checkpoint.margins[story.id or ""].margin for story in cloze])
    for model in tuned(run.model):
        lost = 0
        for kind, stories, rough in (
            ("Story Cloze test", cloze, recorded),
            ("visitor-style", visitors, _margins(model, visitors)),
        ):
            # The stories are shuffled, so the first few are a fair sample of all.
            sampled = np.arange(len(stories)) < run.count(40)
            read = sampled | (np.abs(rough) < NEAR)
            some = list(compress(stories, read))
            ours, theirs = _margins(model, some), _margins(exact, some)
            changed = np.sign(ours) != np.sign(theirs)
            count = int(changed.sum())
            lost += count
            measure = f"{len(stories):,} {kind} stories: verdicts that are not fp32's"
            yield rows.stated(measure, f"{count} ({count / len(stories):.1%})")
            gaps = np.abs(ours - theirs)
            distance = f"{np.median(gaps[sampled[read]]):.3f}, {gaps.max():.2f}"
            measure = f"… the margins' distance (median, largest of {len(some)})"
            yield rows.stated(measure, distance)
            surest = np.abs(np.stack([ours, theirs])[:, changed]).max(initial=0)
            yield rows.stated("… the largest margin of a changed verdict", f"{surest:.2f}")
        measure = f"fp32's verdicts that {model.placement.precision} keeps, over both"
        share = 1 - lost / (len(cloze) + len(visitors))
        yield rows.stated(measure, f"{share:.2%}", "≥ 99.5%", met=share >= 0.995)
        yield from _effects(model, exact, probed[: run.count(4)])


def _margins(model: "Model", stories: Sequence[Story]) -> np.ndarray:
    from demn.inference import explain

    found = explain.predict([model.remembering], track(stories, "scoring"), 16)
    return np.array([each.margin for each in found])


def _effects(model: "Model", exact: "Model", stories: Sequence[Story]) -> Iterator[str]:
    from demn.inference import probes

    both = ([np.array(probes.all_effects(m, s)) for m in (model, exact)] for s in stories)
    # Without the unread full stops, on which any two would agree.
    pairs = [(x[y != 0], y[y != 0]) for x, y in both]
    ranks = ", ".join(f"{spearmanr(*pair).statistic:.2f}" for pair in pairs)
    yield rows.stated("Word effects against fp32's: each story's rank correlation", ranks)
    shared = sum(len(_strongest(x) & _strongest(y)) for x, y in pairs)
    measure = f"… of each story's {TOP} strongest words, those that stay so"
    yield rows.stated(measure, f"{shared} of {TOP * len(pairs)}")
    gaps = np.concatenate([np.abs(x - y) for x, y in pairs])
    distance = f"{np.median(gaps):.3f}, {gaps.max():.2f}"
    yield rows.stated("… the effects' distance (median, largest)", distance)


def _strongest(effects: np.ndarray) -> set[int]:
    return set(np.argsort(-np.abs(effects))[:TOP])
