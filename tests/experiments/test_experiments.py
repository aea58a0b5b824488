"""`demn experiments`: a tiny version of it, and the shipped output."""

import json
from dataclasses import replace

import numpy as np
import pytest

from demn import atomic
from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora, samples
from demn.evaluation.metrics import towards
from demn.experiments.findings import tabulate
from demn.experiments.paper import CLAIMS, CURVES, GROUPS, SETTINGS, TRAINED
from demn.experiments.results import SHIPPED, Results
from demn.inference.predictor import Model
from demn.text import language
from demn.training import stage
from demn.training.recipes import RECIPES
from tests.support import ROOT, write_stories
from tests.teaching import write_glove, write_triples
from webapp.about import tables

TRAINING, TEST = samples.examples()[:20], samples.examples()[20:32]
TINY = ("--set", "epochs=2", "--set", "batch=9", "--set", "d=4")
STEPS = 4  # of one such run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiments")
    write_stories(folder / "training.jsonl", TRAINING)
    write_stories(folder / "test.jsonl", TEST)
    write_glove(folder / "glove.txt", TRAINING + TEST)
    lemmas = [
        [token.lemma for word in part for token in word.tokens if not token.common]
        for passage in language.parse_all(TRAINING + TEST)
        for part in (passage.climax, passage.options[0])
    ]
    pairs = zip(lemmas[::2], lemmas[1::2], strict=True)
    write_triples(folder, [("RelatedTo", a, b) for x, y in pairs for a in x for b in y])
    return folder


@pytest.fixture
def inputs(folder, monkeypatch):
    monkeypatch.setenv("DEMN_DATA_DIR", str(folder))
    return "--stories", folder / "training.jsonl", "--vectors", folder / "glove.txt", *TINY


@pytest.fixture
def experiments(demn, inputs, folder, tmp_path):
    """Runs the tiny version in a work folder of this name, and returns the lines that it prints."""

    def go(name, *more):
        test = ("--test", folder / "test.jsonl")
        status, out, err = demn(
            "experiments", *inputs, *test, "--work", tmp_path / name, "--json", *more
        )
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()]

    return go


def test_every_setting_trains_and_no_story_text_is_kept(experiments, demn, tmp_path):
    bold = ("--set", "rate=0.1")  # so that four steps set the runs apart by more than rounding
    assert [line["setting"] for line in experiments("a", "--seeds", 1, *bold)] == list(TRAINED)
    lines = experiments("a", "--seeds", 2, "--only", "full", *bold)
    assert [line["setting"] for line in lines] == list(SETTINGS)
    assert [len(line["accuracies"]) for line in lines[:3]] == [2, 1, 1]
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["results.json"]
    shown = demn("experiments", "--show", "--json", "--work", tmp_path / "a")[1]
    assert list(map(json.loads, shown.splitlines())) == lines

    stored = (tmp_path / "a/results.json").read_text()
    assert " " not in stored
    results = Results.read(tmp_path / "a/results.json")
    assert results.ids == tuple(story.id for story in TEST)
    assert (
        len({(run.signed_margins, run.held_out_loss) for run in results.runs}) == len(TRAINED) + 1
    )
    assert {run.setting for run in results.runs if run.test_accuracy} == set(CURVES)


def test_an_interrupted_run_resumes_without_repeating_a_step(experiments, monkeypatch, tmp_path):
    some = ("--seeds", 2, "--only", "full", "--only", "no-deem")
    experiments("unbroken", *some)
    steps, true_loss = [], stage._loss

    def stopping(*arguments):
        steps.append(1)
        if len(steps) == 2 * STEPS + 3:  # just after the third run's first epoch
            raise MemoryError
        return true_loss(*arguments)

    monkeypatch.setattr(stage, "_loss", stopping)
    with pytest.raises(MemoryError):
        experiments("broken", *some)
    file = tmp_path / "broken/results.json"
    assert [(r.setting, r.seed) for r in Results.read(file).runs] == [("full", 0), ("no-deem", 0)]
    experiments("broken", *some)
    assert file.read_bytes() == (tmp_path / "unbroken/results.json").read_bytes()
    experiments("broken", *some)
    assert len(steps) == 4 * STEPS + 1  # only the step that failed was repeated


def test_the_test_answers_steer_nothing(experiments, tmp_path):
    flipped = [replace(story, answer=3 - story.answer) for story in TEST]
    other = ("--test", write_stories(tmp_path / "flipped.jsonl", flipped))
    for name, more in ("a", ()), ("b", other):
        experiments(name, "--seeds", 1, "--only", "full", "--set", "epochs=4", *more)
    [a], [b] = (Results.read(tmp_path / name / "results.json").runs for name in "ab")
    assert (a.epoch, a.held_out_loss) == (b.epoch, b.held_out_loss)
    assert a.signed_margins == tuple(-signed_margins for signed_margins in b.signed_margins)
    assert a.held_out_loss[a.epoch - 1] == min(a.held_out_loss)


def test_a_run_is_what_demn_train_makes(experiments, demn, inputs, tmp_path):
    experiments("a", "--seeds", 1, "--only", "no-deem")
    [run] = Results.read(tmp_path / "a/results.json").runs
    out = demn("train", "paper", *inputs, "--set", "deem=false", "--work", tmp_path / "b")[1]
    model = Model(Checkpoint.open(json.loads(out)["checkpoint"]))
    signed_margins = towards(
        model.margins(language.parse_all(TEST)), [story.answer for story in TEST]
    )
    np.testing.assert_allclose(np.array(run.signed_margins) / 100, signed_margins, atol=0.04)


def test_other_files_and_other_conditions_are_refused_and_left_alone(
    experiments, demn, inputs, folder, tmp_path
):
    experiments("a", "--seeds", 1, "--only", "endings-only")
    file = tmp_path / "a/results.json"
    good = file.read_bytes()
    command = ("experiments", *inputs, "--test", folder / "test.jsonl", "--out", file)
    for content, more, cause in [
        (good, ("--set", "epochs=3"), "other settings or inputs"),
        (good, ("--test", folder / "training.jsonl"), "also a training story"),
        (good, ("--only", "ensemble"), "No setting ensemble"),
        (good[:-20], (), "damaged"),
        (good.replace(b'"favour":[', b'"favour":[1,'), ("--show",), "damaged"),
        (b"[1, 2]", (), "not a file of `demn experiments`"),
        (good.replace(b'"format":1', b'"format":2'), ("--show",), "newer version"),
    ]:
        file.write_bytes(content)
        status, out, err = demn(*command, *more)
        assert (status, out, cause in err, err.count("\n")) == (2, "", True, 1), err
        assert file.read_bytes() == content


def test_the_shipped_table_is_complete(demn):
    lines = list(map(json.loads, demn("experiments", "--show", "--json")[1].splitlines()))
    assert [line["setting"] for line in lines] == list(SETTINGS)
    assert sorted(name for names in GROUPS.values() for name in names) == sorted(SETTINGS)
    for line in lines:
        assert len(set(line["seeds"])) >= 3
        assert len(line["accuracies"]) == (
            1 if line["setting"] == "ensemble" else len(line["seeds"])
        )
        assert line["paper"] == SETTINGS[line["setting"]].paper
    assert sum(len(line["comparisons"]) for line in lines) == len(CLAIMS)
    text = demn("experiments", "--show")[1].splitlines()
    assert [row.split()[0] for row in text] == list(SETTINGS)

    results = Results.read(SHIPPED)
    assert results.conditions.recipe == RECIPES["paper"].model_dump(
        mode="json", exclude_defaults=True
    )
    for run in results.runs:
        assert run.held_out_loss[run.epoch - 1] == min(run.held_out_loss) < 0.65  # it learnt
        if run.setting in CURVES:
            accuracy = np.mean(np.array(run.signed_margins) > 0)
            assert run.test_accuracy[run.epoch - 1] == pytest.approx(accuracy, abs=1e-4)


def test_the_manual_has_the_shipped_table():
    table = tables.settings(tabulate(Results.read(SHIPPED)))
    assert table in (ROOT / "docs/experiments.md").read_text("utf-8")


@pytest.mark.corpus
def test_the_shipped_runs_scored_the_whole_test_set():
    results = Results.read(SHIPPED)
    assert results.ids == tuple(story.id for story in corpora.stories(corpora.TEST))
    assert (results.conditions.training, results.conditions.held_out) == (1684, 187)


def test_a_results_file_that_another_command_is_writing_is_refused(demn, inputs, folder, tmp_path):
    out = tmp_path / "results.json"
    options = "--test", folder / "test.jsonl", "--work", tmp_path, "--only", "full", "--seeds", 1
    with atomic.exclusive(out):
        status, _, error = demn("experiments", *inputs, *options)
    assert (status, "Another command is writing" in error, out.exists()) == (2, True, False)
