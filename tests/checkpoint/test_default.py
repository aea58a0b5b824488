"""The shipped `deberta-large`."""

import numpy as np
import pytest

from demn.checkpoint.metadata import DEFAULT, Checkpoint
from demn.data import contrast, corpora, samples, visitor_stories
from demn.evaluation import metrics
from demn.inference import opening
from demn.inference.explain import explain, predict
from demn.inference.predictor import Model
from demn.training.recipes import RECIPES

CHECKPOINT = Checkpoint.open(DEFAULT)


@pytest.fixture(scope="module")
def model():
    return Model(CHECKPOINT)


def test_its_recipe_builds_its_network():
    assert RECIPES[DEFAULT].network == CHECKPOINT.config.network


@pytest.mark.corpus
def test_it_was_trained_on_nothing_that_it_is_scored_on():
    unseen = [*corpora.stories(corpora.TEST), *corpora.stories(corpora.PASTA), *samples.examples()]
    for split in "selection", "final":
        unseen += contrast.stories_of(contrast.model_written(split))
        unseen += [each.story for each in visitor_stories.read(split)]
    assert not CHECKPOINT.trained_on & {story.plot_hash for story in unseen}


@pytest.mark.corpus
@pytest.mark.backbone
def test_the_recorded_figures_belong_to_its_weights(model):
    """They were recorded in int8, which another machine rounds otherwise, or does not use."""
    test = corpora.stories(corpora.TEST)
    recorded = [CHECKPOINT.margins[story.id].margin for story in test]
    live = [prediction.margin for prediction in predict([model], test[::150])]
    gaps = np.abs(np.subtract(live, recorded[::150]))
    assert np.median(gaps) < 0.15
    assert gaps.max() < 0.6
    right = metrics.towards(recorded, [story.answer for story in test]) > 0
    assert right.mean() == CHECKPOINT.scores["test"]["accuracy"]


@pytest.mark.backbone
def test_its_opening_is_stored_and_adds_up(model):
    stored, live = opening.load(DEFAULT), explain(model, samples.opening())
    assert stored.margin == pytest.approx(live.margin, abs=0.6)
    assert live.choice == live.story.answer
    for ending in live.endings:
        totals = np.sum(ending.support.words, 1) + ending.support.summary
        assert totals == pytest.approx(ending.support.scores, abs=1e-4)
        assert np.median(np.max(ending.option_climax, 1)) < 0.9  # the matching is not saturated
