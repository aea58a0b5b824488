"""Explore as a visitor drives it."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from demn.engine import engine
from demn.text.story import Story
from webapp.shared import links

CLOSE = {"abs": 1e-3}
AWKWARD = Story(
    (
        "She earned 5$/hour and 9$/hour & 50% of #1.",
        "He wrote :smile: *x* _y_ and <b>a</b> ![p](/p.png).",
        "Then \"they\" typed </script><img src=/p.png> + 'more'.",
        "The dog saw the cat.",
    ),
    ("1999. That was $x$ the year.", "<!-- =1+1 --> ![p](/p.png) won."),
)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def field(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def values(locator, name="value"):
    return locator.evaluate_all("(all, name) => all.map((e) => Number(e.dataset[name]))", name)


def edit(page, **texts):
    """Opens the editor, and fills fields such as ending_1."""
    press(page, "Edit")
    for name, text in texts.items():
        field(page, name.replace("_", " ").capitalize()).fill(text)


def shown_story(page):
    plot, endings = (page.locator(f".solved {part}") for part in (".sentence", ".odds .text"))
    return Story(tuple(plot.all_text_contents()), tuple(endings.all_text_contents()))


def expect_story(page, story):
    expect(page.locator(".solved .sentence")).to_have_text(list(story.plot))
    expect(page.locator(".solved .odds .text")).to_have_text(list(story.endings))


def settle(page):
    expect(
        page.locator(".explore:not([data-waiting]) .workbench:not([inert]) .kept")
    ).to_be_visible()


def chance(probability):
    return (
        ">99%" if probability >= 0.995 else "<1%" if probability <= 0.005 else f"{probability:.0%}"
    )


def printed_points(amounts):
    """What each bar's label says, in tenths for ending 1."""
    parts = (text.partition(" for ending ") for text in amounts.all_text_contents())
    return [round(10 * float(size)) * (-1 if ending == "2" else 1) for size, _, ending in parts]


def expect_solved(page, story, checkpoint="bilstm"):
    """Every view shows this story, with the library's numbers."""
    explanation = engine.explain(Story(story.plot, story.endings), checkpoint)
    expect_story(page, story)
    expect(page.locator(".kept .prose")).to_have_text(" ".join(story.plot[:-1]))
    expect(page.locator('.remembered [data-turn="0"]')).to_have_text(list(story.endings))
    settle(page)
    margin = values(page.locator(".verdict .summary"), "margin")
    assert margin == pytest.approx([explanation.margin], **CLOSE)
    shares = {"both": ["fits"] * 2, "neither": ["doesn’t fit"] * 2}
    expected = shares.get(explanation.fitting) or list(map(chance, explanation.probabilities))
    expect(page.locator(".solved .share")).to_have_text(expected)

    weights = np.mean([ending.distillation for ending in explanation.endings], 0)
    assert values(page.locator(".kept .prose .word")) == pytest.approx(weights, **CLOSE)
    for n, ending in enumerate(explanation.endings):
        cells = values(page.locator(f'.remembered [data-ending="{n}"] .word'))
        turns = ending.support.words if ending.support else ending.memory
        assert cells == pytest.approx(np.ravel(turns), **CLOSE)
    parts = [*vars(explanation.breakdown).values(), explanation.margin]
    amounts = page.locator(".breakdown .amount")
    expect(page.locator(".breakdown .name")).to_contain_text([*vars(explanation.breakdown)])
    assert values(amounts) == pytest.approx(parts, **CLOSE)
    *printed, total = printed_points(amounts)
    assert [*printed, total] == pytest.approx([10 * part for part in parts], abs=1.01)
    assert sum(printed) == total
    return explanation


def expect_effects(page, story, checkpoint="bilstm"):
    """Every word that the model reads is shaded by the library's effect."""
    from demn.inference import probes

    expect(page.locator(".reason[data-whole]")).to_be_visible()
    effects, words = (
        probes.all_effects(engine.model(checkpoint), story),
        page.locator(".told .word"),
    )
    numbers = values(words, "n")
    assert numbers == [n for n, w in enumerate(engine.explain(story, checkpoint).words) if w.read]
    assert values(words, "effect") == pytest.approx([effects[n] for n in numbers], abs=2e-3)
    return effects


def write(page, plot, endings):
    press(page, "Write your own")
    field(page, "Plot").fill(plot)
    for n, ending in enumerate(endings, 1):
        field(page, f"Ending {n}").fill(ending)
    press(page, "Predict")


def address(server, story, view="", model="bilstm"):
    return f"{server.url}/#s={links.encode(story)}&m={model}{f'&v={view}' if view else ''}"


def download(page, name, role="button"):
    with page.expect_download() as arriving:
        page.get_by_role(role, name=name).first.click()
    return arriving.value


def serious_violations(page, context=".stBidiComponent"):
    found = Axe().run(page, context=context).response
    assert found["passes"], "axe looked at nothing"
    return [
        (violation["id"], [node["html"] for node in violation["nodes"]][:3])
        for violation in found["violations"]
        if violation["impact"] in {"serious", "critical"}
    ]
