"""Every sentence that is made from numbers, held against those numbers."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from demn.engine import engine
from demn.inference.results import Breakdown, Support, choice_of, probabilities_of
from demn.view import story_data, wording
from tests.pages import printed_points
from tests.support import STORY
from webapp.routing import scripts

points = st.integers(-700, 700).map(lambda n: n / 100) | st.integers(-30, 30).map(lambda n: n / 97)
NAMES = "endings' own wording", "last sentence", "set-up"
in_one_page = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(scope="module")
def explanation():
    return engine.explain(STORY, "bilstm")


@pytest.fixture
def draw(server, new_page):
    """Puts what one of the scripts' functions returns into an empty page."""
    page = new_page(f"{server.url}/embed")
    expect(page.locator(".reason[data-whole]")).to_be_visible()
    script = """async ([paths, name, given]) => {
      const [{ fill }, module] = await Promise.all(paths.map((path) => import(path)));
      fill(document.body, module[name](...given));
    }"""

    def call(path, name, *arguments):
        paths = [f"{server.url}/{scripts.address(p)}" for p in ("shared/static/dom.js", path)]
        page.evaluate(script, [paths, name, list(arguments)])
        return page.locator("body")

    return call


@settings(max_examples=500)
@given(st.tuples(points, points, points), points)
def test_the_breakdowns_sentences(explanation, parts, partly):
    margin, pulls = sum(parts), dict(zip(NAMES, parts, strict=True))
    changes = {"margin": margin, "breakdown": Breakdown(*parts), "without_exposition": partly}
    text = wording.verdict(replace(explanation, **changes))
    if not margin:
        assert "no preference" in text
        return
    first, second = text.split(". ")
    named = [abs(pull) for name, pull in pulls.items() if name in first]
    sizes = sorted(map(abs, parts), reverse=True)
    assert sorted(named, reverse=True) == sizes[: len(named)]
    if towards := re.search(r"hardest, towards ending (\d)", first):
        assert sizes[0] - sizes[1] > 0.19
        assert int(towards[1]) == choice_of(max(parts, key=abs))
        assert ("outweighed" in first) == (int(towards[1]) != choice_of(margin))
    else:
        assert (sizes[0] - sizes[1] if named else sizes[0]) < 0.2

    decides = partly * margin < 0
    assert decides == (second == f"Without the set-up it would pick ending {choice_of(partly)}.")
    if not decides:
        assert ("toss-up" in second) == (max(probabilities_of(parts[0])) < 0.6502)
        if "toss-up" not in second:
            agrees = parts[0] * margin > 0
            assert ("same answer" if agrees else f"pick ending {choice_of(parts[0])}") in second


@given(st.tuples(points, points, points.filter(bool)))
def test_the_memorys_sentence(explanation, turns):
    endings = tuple(replace(e, support=Support((), (), 0)) for e in explanation.endings)
    text = wording.memory(
        replace(explanation, margin=turns[-1], turn_margins=turns, endings=endings)
    )
    since = int(found[1]) if (found := re.search(r"at turn (\d)", text)) else 1
    assert f"ending {choice_of(turns[-1])}" in text
    assert all(margin * turns[-1] > 0 for margin in turns[since - 1 :])
    assert since == 1 or turns[since - 2] * turns[-1] <= 0


@given(st.integers(0, 10**6), st.sampled_from([0.05, 1, 50]))
def test_the_distillations_sentence(explanation, seed, evenness):
    words = [word for sentence in explanation.exposition for word in sentence]
    read = np.array([word.read for word in words])
    weights = np.random.default_rng(seed).dirichlet([evenness] * len(words)) * read
    weights /= weights.sum()
    endings = tuple(replace(e, distillation=tuple(weights)) for e in explanation.endings)
    text = wording.distillation(replace(explanation, endings=endings))
    named = re.findall("“(.+?)”", text)
    top = np.argsort(-weights)[: len(named)]
    assert named == [words[n].text for n in top]
    assert bool(named) == (weights.max() * read.sum() >= 2)
    assert (f"{weights[top].sum():.0%} of the weight" if named else "close to even") in text


@in_one_page
@given(parts=st.tuples(points, points, points))
def test_the_printed_breakdown_adds_up(draw, parts):
    story = {"breakdown": vars(Breakdown(*parts)), "margin": sum(parts)}
    drawn = draw("shared/static/charts.js", "breakdownBars", story)
    *printed, total = printed_points(drawn.locator(".amount"))
    assert sum(printed) == total == pytest.approx(10 * sum(parts), abs=0.51)
    assert printed == pytest.approx([10 * part for part in parts], abs=1)


@in_one_page
@given(
    margin=points.filter(bool), seed=st.integers(0, 10**6), spread=st.sampled_from([0.05, 0.15, 2])
)
def test_the_reason(draw, explanation, margin, seed, spread):
    words, picked = explanation.words, choice_of(margin)
    effects = np.random.default_rng(seed).normal(0, spread, len(words)) * [w.read for w in words]
    story = story_data.highlights(explanation) | {"margin": margin}
    drawn = draw("explore/static/reason.js", "reason", story, effects.tolist())
    text, support = drawn.text_content(), effects * np.sign(margin)
    phrases = drawn.locator(".word").evaluate_all(
        "all => all.map((e) => JSON.parse(`[${e.dataset.words}]`))"
    )
    assert re.findall("“(.+?)”", text) == [" ".join(words[n].text for n in p) for p in phrases]
    named = [n for phrase in phrases for n in phrase]
    if "No single word" in text:
        assert np.abs(effects).max() < 0.25
    elif "as a whole" in text:
        assert (
            f"towards ending {3 - picked}, but the story as a whole favours ending {picked}" in text
        )
        assert named == [support.argmin()]
        assert -support.min() > support.max()
    else:
        assert f"pulled towards ending {picked}" in text
        against = [named.pop()] if "outweighed" in text else []
        assert sorted(named) == sorted(np.argsort(-support)[: len(named)])
        assert against == [support.argmin()] or support.min() > -0.25
        assert support[named + against].sum() >= 0


@pytest.mark.parametrize(
    ("fitting", "headline", "share"),
    [("both", "Both endings fit", "fits"), ("neither", "Neither ending fits", "doesn’t fit")],
)
def test_both_and_neither_replace_the_percentages(draw, explanation, fitting, headline, share):
    story = story_data.highlights(explanation) | {"fitting": fitting, "margin": -1}
    drawn = draw("shared/static/verdict.js", "verdictSummary", story)
    expect(drawn.locator(".headline")).to_have_text(f"{headline}If it must choose: ending 2, 73%")
    expect(drawn.locator(".share")).to_have_text([share] * 2)
