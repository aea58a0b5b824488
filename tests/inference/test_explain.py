"""What must hold for every model and every story."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demn.data import samples
from demn.errors import DemnError
from demn.inference import faithfulness, probes
from demn.inference.explain import explain, predict
from demn.text import language
from demn.text.story import Story
from tests.support import STORY

CLOSE = {"abs": 1e-3}
words = st.sampled_from("Ana ran the didn't zzqx 5$/h <b> 😀a café well-known “ok” 3.5".split())
sentences = st.builds(
    lambda some, stop: " ".join(some) + stop,
    st.lists(words, min_size=1, max_size=6),
    st.sampled_from(["", ".", "!", "...", '."', " ."]),
)
stories = st.builds(
    Story,
    st.lists(sentences.map("so ".__add__), min_size=2, max_size=5).map(tuple),
    st.tuples(sentences, sentences),
)


def margins(model, some):
    return [prediction.margin for prediction in predict([model], some)]


def check_shape(explanation):
    parts = explanation.breakdown
    assert parts.option + parts.climax + parts.exposition == pytest.approx(explanation.margin)
    assert sum(explanation.probabilities) == pytest.approx(1)
    shown = ["".join(word.gap + word.text for word in words) for words in explanation.sentences]
    assert shown == [*explanation.story.plot, *explanation.story.endings]
    for ending, option in zip(explanation.endings, explanation.options, strict=True):
        assert len(ending.distillation) == sum(map(len, explanation.exposition))
        assert sum(ending.distillation) == pytest.approx(1, abs=1e-5)
        assert np.shape(ending.memory) == (3, len(option))


def test_an_explanation_adds_up_and_shows_what_was_typed(model):
    check_shape(explain(model, STORY))


@given(stories)
def test_any_explanation_adds_up_and_shows_what_was_typed(bilstm, tiny_gated, story):
    check_shape(explain(bilstm, story))
    check_shape(explain(tiny_gated, story))


@given(stories)
def test_support_sums_to_each_turns_score_and_fits_follow_the_verdict(tiny_additive, story):
    found = explain(tiny_additive, story)
    check_shape(found)
    result = found.to_json()
    for n in range(2):
        assert np.shape(result["support"][n]) == np.shape(result["memory"][n])
        totals = np.sum(result["support"][n], 1) + result["support_remainder"][n]
        assert totals == pytest.approx(result["turn_scores"][n], **CLOSE)
    assert np.subtract(*result["turn_scores"]) == pytest.approx(found.turn_margins, **CLOSE)
    assert found.choice in (None, 1 + np.argmax(result["fits"]))
    assert next(predict([tiny_additive], [story])).fits == pytest.approx(found.fits, **CLOSE)


def test_an_endings_fit_does_not_depend_on_the_other_ending(tiny_additive):
    other = replace(STORY, endings=(STORY.endings[0], "The moon sang."))
    one, two = predict([tiny_additive], [STORY, other])
    assert one.fits[0] == pytest.approx(two.fits[0])
    assert one.fits[1] != pytest.approx(two.fits[1])


def test_a_checkpoint_without_fits_or_support_gives_null(bilstm, tiny_additive):
    result = explain(bilstm, STORY).to_json()
    assert (result["fits"], result["support"]) == (None, None)
    assert next(predict([bilstm, tiny_additive], [STORY])).fits is None


def test_the_breakdown_is_the_shapley_values(model):
    passage = language.parse(STORY)
    none, c, e, both = (
        model.margins([passage.keeping(exposition=with_e, climax=with_c)])[0]
        for with_e in (False, True)
        for with_c in (False, True)
    )
    parts = explain(model, STORY).breakdown
    assert parts.option == pytest.approx(none, **CLOSE)
    assert parts.climax == pytest.approx((c - none + both - e) / 2, **CLOSE)
    assert parts.exposition == pytest.approx((e - none + both - c) / 2, **CLOSE)


def test_swapping_the_endings_swaps_the_result(model):
    one, other = explain(model, STORY), explain(model, replace(STORY, endings=STORY.endings[::-1]))
    assert one.choice == 3 - other.choice
    assert one.margin == pytest.approx(-other.margin, **CLOSE)
    assert one.breakdown.exposition == pytest.approx(-other.breakdown.exposition, **CLOSE)
    assert one.endings[0].distillation == pytest.approx(other.endings[1].distillation, **CLOSE)


@pytest.mark.parametrize("second", ["She won.", "She  won"])
def test_identical_endings_tie(model, second):
    result = explain(model, replace(STORY, endings=("She won.", second))).to_json()
    assert (result["choice"], result["margin"], result["probabilities"]) == (None, 0, [0.5, 0.5])


def test_batches_padding_and_threads_change_nothing(model, monkeypatch):
    some = [*samples.examples()[:6], STORY, Story(STORY.plot * 2, ("No.", "She won. " * 6))]
    alone = [margins(model, [story])[0] for story in some]
    assert margins(model, some) == pytest.approx(alone, **CLOSE)
    with ThreadPoolExecutor(8) as pool:
        together = [found[0] for found in pool.map(lambda s: margins(model, [s]), some)]
    assert together == pytest.approx(alone, abs=1e-5)
    monkeypatch.setattr(model.queue, "batch", 1)
    assert margins(model, some) == pytest.approx(alone, **CLOSE)


def test_typography_does_not_change_a_verdict(model):
    plain = Story(
        ("Ana didn't train.", 'Her coach said "rest."', "She woke at 5 a.m."),
        ("She wasn't ready.", "She won."),
    )
    typed = Story(
        ("Ana  didn’t\u00a0train", "Her coach said “rest”", "She woke at 5 a.m"),
        ("She wasn’t  ready", "She won"),
    )
    assert margins(model, [typed]) == pytest.approx(margins(model, [plain]), abs=1e-6)


def test_an_unknown_word_is_marked_but_english_is_not_flagged(model):
    explanation = explain(model, replace(STORY, endings=("She won a zxqvorp.", "She won.")))
    assert [word.text for word in explanation.words if not word.known] == ["zxqvorp"]
    assert explanation.warnings == []


def test_sentence_shares_are_means_over_orders(bilstm):
    passage = language.parse(STORY)

    def margin(kept):
        gone = [n for s in range(4) if s not in kept for n in passage.spans[s]]
        return bilstm.margins([passage.without(gone)])[0]

    expected = np.zeros(4)
    for order in permutations(range(4)):
        expected[list(order)] += np.diff([margin(order[:n]) for n in range(5)]) / 24
    shares = probes.sentence_shares(bilstm, STORY)
    assert shares.exact
    assert shares.sentences == pytest.approx(expected, **CLOSE)


def test_longer_plots_get_leave_one_out(bilstm):
    story = replace(STORY, plot=("Ana loved to run.", *STORY.plot))
    shares = probes.sentence_shares(bilstm, story)
    whole, without = margins(bilstm, [story, STORY])
    assert not shares.exact
    assert shares.sentences[0] == pytest.approx(whole - without, **CLOSE)


def test_striking_a_sentence_equals_never_typing_it(model):
    struck, _ = probes.struck_verdict(model, STORY, language.parse(STORY).spans[1][:-1])
    shorter = replace(STORY, plot=(STORY.plot[0], *STORY.plot[2:]))
    assert struck == pytest.approx(margins(model, [shorter])[0], **CLOSE)


def test_a_struck_word_is_as_if_never_typed(bilstm, tiny_gated):
    story = Story(
        ("Will said he would not book the well-known band.", "THE PARTY WAS IN MAY."),
        ('They sang "Happy Birthday" themselves.', "The band played all night."),
    )
    passage = language.parse(story)
    numbers = [n for n, word in enumerate(passage.words) if word.tokens]

    def retyped(number):
        sentences = passage.without([number]).sentences
        *plot, first, second = ("".join(w.gap + w.text for w in s) for s in sentences)
        return Story(tuple(plot), (first, second))

    for model in bilstm, tiny_gated:
        whole, *without = margins(model, [story, *map(retyped, numbers)])
        effects = faithfulness.word_effects(model, passage, numbers)
        assert effects == pytest.approx([whole - margin for margin in without], **CLOSE)
        struck, _ = probes.struck_verdict(model, story, [numbers[1]])
        assert struck == pytest.approx(without[1], **CLOSE)


def test_impossible_probes_are_refused(bilstm):
    with pytest.raises(DemnError, match="at least one word in each ending"):
        probes.struck_verdict(bilstm, STORY, language.parse(STORY).spans[-1])
    with pytest.raises(DemnError, match="no such word"):
        probes.without_each(bilstm, STORY, [999])
    with pytest.raises(DemnError, match="at least one memory turn"):
        probes.switch_off(bilstm, STORY, ["concatenation", "difference", "product"])
    with pytest.raises(DemnError, match="too short"):
        probes.check_highlights(bilstm, Story(("Ana ran.", "She fell."), STORY.endings))
