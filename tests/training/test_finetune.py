"""`demn train --from`. The stories are model-written."""

import json
from dataclasses import replace

import pytest

from demn.checkpoint.metadata import Checkpoint
from demn.data import contrast, samples, visitor_stories
from demn.engine import engine
from demn.errors import DemnError
from demn.files import StoryRow, story_cells, write_table
from demn.training import finetune, stage
from tests.cli.test_cli import one_line_error
from tests.support import STORY, write_stories


@pytest.fixture
def tune(demn, tmp_path):
    def go(source, file, name, *more):
        places = "--out", tmp_path / name, "--work", tmp_path / "work"
        status, out, err = demn("train", "--from", source, "--stories", file, *places, *more)
        assert status == 0, err
        return Checkpoint.open(str(tmp_path / name)), json.loads(out), err

    return go


@pytest.mark.corpus
def test_bilstm_learns_sixty_stories_and_keeps_story_cloze(tune, tmp_path):
    stories = samples.examples()[:60]
    tuned, result, said = tune("bilstm", write_stories(tmp_path / "mine.jsonl", stories), "tuned")
    gains = {
        name: found["after"]["value"] - found["before"]["value"]
        for name, found in result["fine_tuning"].items()
    }
    assert gains["training"] >= 0.05
    assert gains["story_cloze"] > -0.04  # seven of its 187 stories
    assert "Your held-out stories: " in said
    assert "Story Cloze's held-out tenth: " in said

    source = Checkpoint.open("bilstm")
    assert tuned.trained_on > source.trained_on
    assert tuned.config.temperature != source.config.temperature
    held = [story for story in stories if story.plot_hash not in tuned.trained_on]
    assert len(held) == 12
    for name, when in ("bilstm", "before"), (str(tuned.folder), "after"):
        right = sum(p.choice == p.story.answer for p in engine.predict(held, name))
        assert result["fine_tuning"]["yours"][when]["value"] == right / 12


def test_both_and_neither_teach_fits_with_no_corpus(tune, tmp_path, tiny_additive, monkeypatch):
    monkeypatch.setenv("DEMN_DATA_DIR", str(tmp_path))
    read = visitor_stories.read
    monkeypatch.setattr(visitor_stories, "read", lambda split: read(split)[::40])
    outcomes = ["both", "neither", 1] * 4
    rows = [
        story_cells(replace(story, answer=None), {"outcome": outcome, "export_format": 2})
        for story, outcome in zip(samples.examples(), outcomes, strict=False)
    ]
    (tmp_path / "export.csv").write_bytes(write_table(rows, "csv"))
    taught, true_loss = set(), stage._verdict_loss

    def watched(scores, batch, schedule):
        taught.update(example.fits for example in batch if schedule.fit)
        return true_loss(scores, batch, schedule)

    monkeypatch.setattr(stage, "_verdict_loss", watched)
    source = tiny_additive.checkpoint
    tuned, result, said = tune(source.folder, tmp_path / "export.csv", "a", "--set", "passes=2")
    assert {(0.98, 0.98), (0.02, 0.02), (0.98, 0.02)} <= taught
    assert tuned.config.fit not in (None, source.config.fit)
    assert "story_cloze" not in result["fine_tuning"]
    assert "Going on without it" in said
    assert engine.explain(STORY, str(tuned.folder)).fits


def test_twins_are_held_out_together_and_seen_plots_last():
    pairs = contrast.model_written("selection")[:20]
    stories = finetune.labelled(StoryRow(1, s, {}) for s in contrast.stories_of(pairs))
    _, held = finetune.hold_out(stories, frozenset())
    assert (len(held), len({each.story.endings for each in held})) == (8, 4)
    seen = frozenset(each.story.plot_hash for each in held[::2])
    assert set(finetune.hold_out(stories, seen)[1]).isdisjoint(held)


def test_only_a_reviews_outcome_overrules_the_answer():
    def answers(**extras):
        rows = [StoryRow(2, replace(s, answer=1), extras) for s in samples.examples()]
        return {each.story.answer for each in finetune.labelled(rows)}

    assert answers(outcome="2") == answers(outcome="success") == {1}
    assert answers(outcome="2", export_format="2") == {2}
    with pytest.raises(DemnError, match="Row 7: A story to learn from needs its right ending"):
        finetune.labelled([StoryRow(7, STORY, {})])


def test_what_cannot_be_fine_tuned_is_refused(demn, tmp_path, tiny_gated):
    few = write_stories(tmp_path / "few.jsonl", samples.examples()[:5])
    start, folder = ("train", "--work", tmp_path, "--from"), tiny_gated.checkpoint.folder
    one_line_error(demn(*start, "bilstm"), "--stories")
    one_line_error(demn(*start, "bilstm", "--stories", few), "at least 10")
    one_line_error(demn(*start, "bilstm", "--stories", few, "paper"), "recipe")
    one_line_error(demn(*start, "memnet", "--stories", few), "lecture")
    one_line_error(demn(*start, folder, "--stories", few, "--out", folder), "another --out")
