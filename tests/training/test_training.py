import json
import random

import pytest
import torch

from demn import settings
from demn.checkpoint import store
from demn.checkpoint.metadata import Checkpoint
from demn.data import contrast, corpora, samples, visitor_stories
from demn.errors import DemnError
from demn.inference.explain import explain
from demn.inference.predictor import Model
from demn.training import datasets, examples, loop, rocstories, run, stage
from demn.training.datasets import split
from demn.training.recipes import DataMix, Recipe, Stage
from demn.training.vectors import build_lexicon
from tests.support import STORY, write_stories
from tests.teaching import write_glove

QUICK = ("--set", "epochs=2", "--set", "batch=8", "--set", "d=8")


@pytest.fixture
def train(demn, tmp_path):
    """Trains on the examples with a tiny GloVe file, and returns the checkpoint."""
    glove = write_glove(tmp_path / "glove.txt", samples.examples())
    sources = ("--stories", settings.ASSETS / "examples.csv", "--vectors", glove)

    def go(name, *more):
        status, out, err = demn("train", *sources, "--work", tmp_path / name, *QUICK, *more)
        assert status == 0, err
        assert "held-out accuracy" in err
        assert "You probably want `demn train --from" in err
        return Checkpoint.open(json.loads(out)["checkpoint"])

    return go


def test_a_seed_repeats_and_an_interrupted_run_resumes(train, monkeypatch, demn):
    unbroken = train("a")
    assert train("b", "--seed", "1").identity != unbroken.identity
    assert unbroken.trained_on == {story.plot_hash for story in split(samples.examples())[0]}
    assert len(unbroken.trained_on) == 65
    report = demn(
        "evaluate", settings.ASSETS / "examples.csv", "--checkpoint", unbroken.folder, "--json"
    )
    assert json.loads(report[1])["trained_on"] == 65

    steps, true_loss = [], stage._loss

    def failing_once(*arguments):
        steps.append(1)
        if len(steps) == 13:
            raise MemoryError
        return true_loss(*arguments)

    monkeypatch.setattr(stage, "_loss", failing_once)
    monkeypatch.setattr(loop, "_SAVE_EVERY", -1)
    with pytest.raises(MemoryError):
        train("c")
    assert train("c").identity == unbroken.identity
    assert len(steps) == 2 * 9 + 1  # only the step that failed was repeated


def test_other_settings_never_resume_an_old_run(train):
    old = train("a")
    first = old.config.sha256
    (old.folder / "margins.csv").write_text("id,margin,without_exposition\n")
    second = train("a", "--set", "deem=false", "--replace").config
    assert second.sha256 != first
    assert not (old.folder / "margins.csv").exists()
    assert not second.network.switches.deem
    assert "--set deem=false" in second.command


@pytest.mark.corpus
def test_a_model_trained_with_relations_says_what_to_fetch(train, monkeypatch, tmp_path):
    checkpoint = train("a", "--set", "relations=true")
    assert Model(checkpoint).network.encoder.edges
    monkeypatch.setenv("DEMN_DATA_DIR", str(tmp_path))
    with pytest.raises(DemnError, match=r"ConceptNet is missing.*conceptnet/triples"):
        Model(checkpoint)


def assert_learns_where_to_look(recipe, tmp_path, monkeypatch):
    pairs = tuple(pair for pair in contrast.model_written("training") if pair.exposition_only)[:4]
    monkeypatch.setattr(contrast, "model_written", lambda _: pairs)
    run.train(
        recipe, samples.examples()[:10], None, out=tmp_path, work=tmp_path, seed=0, command=""
    )
    model = Model(Checkpoint.open(str(tmp_path)))
    for example, _ in examples.from_pairs(pairs):
        [(trace, _)] = model.traces([example.passage])
        assert int(trace.weights.argmax()) in example.deciding
    return model


def test_the_gated_design_learns_where_to_look(tiny_gated_config, tmp_path, monkeypatch):
    stages = {
        "measure": Stage(
            epochs=1, focus=1, memory_focus=1, material=DataMix(stories=0, measured=1)
        ),
        "read": Stage(
            epochs=40, rate=0.02, averaging=0, focus=5, material=DataMix(stories=0, pairs=1)
        ),
    }
    falling = iter(range(99, 0, -1))  # so that the last epoch is kept
    monkeypatch.setattr(run.Validator, "__call__", lambda *_: (next(falling), ""))
    recipe = Recipe(network=tiny_gated_config, stages=stages)
    assert_learns_where_to_look(recipe, tmp_path, monkeypatch)


def test_a_gate_stage_moves_the_gate_alone_to_where_the_whole_network_finds_it(
    tiny_gated_config, tmp_path, monkeypatch
):
    mix = DataMix(stories=0, pairs=1)
    gate = Stage(epochs=60, rate=0.02, averaging=0, gate_only=True, material=mix)
    recipe = Recipe(network=tiny_gated_config, stages={"gate": gate})
    model = assert_learns_where_to_look(recipe, tmp_path, monkeypatch)
    untrained = run.new_student(tiny_gated_config, None, 0).network.state_dict()
    for name, weight in store.load(model.checkpoint).state_dict().items():
        assert torch.equal(weight.half(), untrained[name].half()) != ("gate_" in name), name


def test_distilled_targets_lie_halfway_to_the_teachers(tmp_path, monkeypatch):
    def ask(name, passages, _):
        return [(0.5, 0.8, 0.8) for _ in passages if name == "deberta-large"]

    monkeypatch.setattr(datasets, "_ask", ask)
    stories = [story for story in samples.examples() if story.answer == 1][:5]
    mix = DataMix(smoothing=0, distilled=2)
    groups = datasets.DatasetBuilder(stories, mix, "0").groups(None, tmp_path / "cache")
    found = sorted((example.target, *example.fits) for (example,) in groups)
    assert found == [(0.75, 0.9, 0.4)] * 2 + [(1, 1, 0)] * 3


def test_the_additive_design_learns_what_fits_and_which_word_says_so(
    tiny_additive_config, tmp_path, monkeypatch
):
    endings = [
        ("cause", "She {won} the city | She {hurt} the city"),
        ("irony", "The doctor {cheered} | The doctor {ordered}"),
        ("both", "Ana won | Ana cheered"),
        ("neither-absurd", "Ana hurt | Ana ordered"),
    ]
    some = [visitor_stories._story("", f"{k} | Ana trained | Race day | {e}") for k, e in endings]
    monkeypatch.setattr(visitor_stories, "read", lambda _: some)
    falling = iter(range(99, 0, -1))
    monkeypatch.setattr(run.Validator, "__call__", lambda *_: (next(falling), ""))
    losses = {"fit": 1, "early_turns": 0.2, "word_focus": 1, "remainder": 0.1, "drop_segment": 0}
    read = Stage(
        epochs=90, rate=0.02, averaging=0, material=DataMix(stories=0, visitors=1), **losses
    )
    recipe = Recipe(network=tiny_additive_config, stages={"read": read})
    out = tmp_path / "checkpoint"
    run.train(recipe, samples.examples()[:10], None, out=out, work=tmp_path, seed=0, command="")
    model = Model(Checkpoint.open(str(out)))
    found = [explain(model, each.story) for each in some]
    assert [each.fitting for each in found] == [None, None, "both", "neither"]
    for example, each in zip(examples.from_visitors(some[:2]), found, strict=False):
        right, span = each.story.answer - 1, example.passage.spans[each.story.answer - 3]
        support = each.endings[right].support.words[-1]
        assert each.choice == each.story.answer
        assert example.focus[span[support.index(max(support))]] > 0.15


def test_an_ending_without_its_deciding_word_is_left_open():
    line = "cause | Ana {dropped} it. | It was glass. | It {shattered} at once. | It {bounced} up."
    [example] = examples.from_visitors([visitor_stories._story("x", line)])
    assert [example.passage.words[n].text for n in example.deciding] == ["dropped"]
    for seed in range(6):
        struck = examples.drop_ending_word(example, random.Random(seed))
        [gone] = set(example.passage.words) - set(struck.passage.words)
        assert gone.text in ("shattered", "bounced")
        assert struck.fits[gone in example.passage.options[1]] == 0.5


def test_a_pair_focuses_on_its_change_and_is_a_toss_without_it():
    line = "x | Ana {hates/loves} rain. | She was home. | It was noon. | Rain fell. | Sad. | Glad."
    [(a, b)] = examples.from_pairs([contrast._pair("p", line, swap=False)])
    assert a.target > 0.5 > b.target

    def most_focused(example):
        number = max(example.passage.exposition_span, key=example.focus.__getitem__)
        return example.passage.words[number].text

    assert most_focused(a) == "hates"
    assert a.without(a.passage.spans[0]).target == 0.5
    assert a.without(a.passage.spans[1]).target == a.target
    for seed in range(30):
        assert most_focused(examples.drop_words(a, random.Random(seed))) == "hates"


def test_a_glove_file_as_it_is_published(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("the 3 4\n. . . 1 1\nAna 0 5\nana 9 9\nzebra -5 0\n")
    lexicon = build_lexicon(str(path), ["Ana saw Ana and the dog."])
    assert lexicon.words == ("ana", "the", "zebra")
    torch.testing.assert_close(lexicon.vectors()[1], torch.tensor([0, 6.5]))
    path.write_text("the 3 4\ncat 1\n")
    with pytest.raises(DemnError, match="line 2"):
        build_lexicon(str(path), [])


def test_unlabelled_stories_cannot_train(demn, tmp_path):
    status, _, err = demn("train", "--stories", write_stories(tmp_path / "a.jsonl", [STORY] * 20))
    assert (status, "right ending" in err) == (2, True)


@pytest.mark.corpus
def test_every_written_ending_finds_its_plot():
    rows = (settings.ASSETS / "endings.tsv").read_text("utf-8").splitlines()[1:]
    assert len(rocstories.with_written_endings()) == len(rows)
    held_out = {story.plot_hash for story in split(corpora.stories(corpora.VALIDATION))[1]}
    assert len(held_out) == 187
    assert not held_out & (
        Checkpoint.open("bilstm").trained_on | Checkpoint.open("deberta").trained_on
    )
