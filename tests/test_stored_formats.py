"""What the first release stored must always open. Its own code wrote the files in `data`.

`checkpoint-1` holds an untrained network of each design, with the margins that release gave.
"""

import pytest

from demn.checkpoint import hub
from demn.checkpoint.metadata import Checkpoint
from demn.files import read_stories
from demn.inference.explain import explain
from demn.inference.predictor import Model
from demn.text import language
from tests.support import ROOT

FOLDER = ROOT / "tests" / "data" / "checkpoint-1"


@pytest.mark.parametrize(
    ("name", "identity"), [("bilstm", "020a12510dfb"), ("deberta", "a9936ca1bc33")]
)
def test_a_checkpoint_of_format_1_keeps_its_margins_and_identity(monkeypatch, name, identity):
    """Review sets name their checkpoint by its identity."""
    monkeypatch.setattr(hub, "fetch", lambda _: FOLDER / "backbone")
    checkpoint = Checkpoint.open(str(FOLDER / name))
    model, stories = Model(checkpoint, exact=True), list(read_stories(FOLDER / "stories.jsonl"))
    assert checkpoint.identity == identity
    assert checkpoint.trained_on == {story.plot_hash for story in stories[:2]}
    assert [story.id for story in stories] == list(checkpoint.margins)
    for story in stories:
        [partial] = model.margins([language.parse(story).keeping(exposition=False, climax=True)])
        found = explain(model, story).margin, partial
        assert found == pytest.approx(checkpoint.margins[story.id], abs=1e-3)
