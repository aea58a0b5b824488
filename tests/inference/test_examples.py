"""Explore's examples, samples and variants."""

import json
import shutil

import pytest

from demn import settings
from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.errors import DemnError
from demn.inference import probes, sampling, showcase
from demn.text import language, swaps
from demn.text.story import Story
from tests.support import STORY
from webapp.explore.stories import Sample

SHOWN = [each.story for each in (*samples.themed(), *samples.hard())]


def test_the_stored_examples_are_the_live_models(bilstm):
    stored, live = showcase.load("bilstm"), json.loads(showcase.measure(bilstm))
    assert stored.wrong == live["wrong"] != []
    assert stored.effects == {k: pytest.approx(v, abs=2e-3) for k, v in live["effects"].items()}
    assert sum(map(len, stored.effects.values())) < 300


def test_examples_of_other_weights_or_other_text_are_not_shown(tiny_gated):
    folder = tiny_gated.checkpoint.folder
    shutil.copy(Checkpoint.open("bilstm").folder / metadata.EXAMPLES, folder)
    assert showcase.load(str(folder)) == showcase.Showcase()
    edited = Story(samples.opening().plot, STORY.endings, samples.opening().id)
    assert showcase.load("bilstm").effects_of(edited) is None


def test_no_example_is_in_a_training_file():
    hashes = {story.plot_hash for story in SHOWN}
    for name in metadata.BUILT_IN:
        assert not hashes & Checkpoint.open(name).trained_on
    texts = "".join(file.read_text("utf-8") for file in settings.ASSETS.glob("*/*.txt"))
    assert not [story.id for story in SHOWN if all(line in texts for line in story.plot[:2])]


def test_no_story_is_drawn_twice_before_all_are_and_a_kind_of_one_says_so(monkeypatch):
    stories, seen = samples.examples()[:5], []
    for _ in range(20):
        seen.append(sampling.draw(stories, seen).id)
    assert len(set(seen[:5])) == 5
    assert all(map(str.__ne__, seen, seen[1:]))
    monkeypatch.setattr(sampling, "pool", lambda *_, **__: stories[:1])
    assert "the only one" in Sample(kind="close", seen=(stories[0].id,)).remark()


def test_a_kind_with_no_story_says_so(monkeypatch):
    monkeypatch.setitem(sampling.KINDS, "close", lambda *_: False)
    with pytest.raises(DemnError, match="No available story"):
        sampling.pool("close", Checkpoint.open("bilstm"), from_corpus=False)


def test_the_words_that_are_found_flip_the_verdict(bilstm):
    found = 0
    for story in SHOWN[:5]:
        margin, _ = probes.struck_verdict(bilstm, story, [])
        effects = probes.all_effects(bilstm, story)
        ranked = sorted(range(len(effects)), key=lambda n: -effects[n] * margin)
        if words := probes.fewest_to_flip(bilstm, story, ranked):
            found += 1
            assert probes.struck_verdict(bilstm, story, words)[0] * margin < 0
            assert all(language.parse(story).without(words).options)
    assert found


def test_genders_and_names_are_swapped_and_nothing_else():
    story = Story(
        ("Tom told Sarah's aunt that he’d lost his keys.", "SHE gave him her coat."),
        ("He thanked her.", "The coat was his, said Tom."),
    )
    assert swaps.swap_genders(story) == Story(
        ("Tom told Sarah's uncle that she’d lost her keys.", "HE gave her his coat."),
        ("She thanked him.", "The coat was hers, said Tom."),
    )
    assert swaps.swap_names(story) == Story(
        ("Sarah told Tom's aunt that he’d lost his keys.", story.plot[1]),
        (story.endings[0], "The coat was his, said Sarah."),
    )
    for swap in swaps.swap_genders, swaps.swap_names:
        with pytest.raises(DemnError, match=r"no word with a gender|No name"):
            swap(Story(("It rained.", "The sun came out."), ("It was warm.", "It was cold.")))
