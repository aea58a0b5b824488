"""Explore as a visitor drives it."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from demn.engine import engine
from demn.text.story import Story
from webapp.shared import links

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


def shown_story(page):
    def texts(kind):
        return tuple(page.locator(f"textarea.{kind}").evaluate_all("a => a.map(e => e.value)"))

    return Story(texts("sentence"), texts("ending"))


def settle(page):
    expect(page.locator(".kept").first).to_be_visible()
    expect(page.locator(".explore[data-waiting]")).to_have_count(0)


def expect_solved(page, story, checkpoint="bilstm"):
    """Every view shows this story, with the library's numbers."""
    explanation = engine.explain(Story(story.plot, story.endings), checkpoint)
    expect(page.locator(".kept .prose.exposition").first).to_have_text(" ".join(story.plot[:-1]))
    expect(page.locator(".kept .climax").first).to_have_text(story.plot[-1])
    expect(page.locator(".kept .option-text")).to_have_text(list(story.endings))
    expect(page.locator(".verdict .odds .text")).to_have_text(list(story.endings))
    settle(page)
    close = {"abs": 1e-3}
    assert values(page.locator(".verdict .summary"), "margin") == pytest.approx(
        [explanation.margin], **close
    )
    for n, ending in enumerate(explanation.endings):
        weights = values(page.locator(".kept").nth(n).locator(".exposition .word"))
        assert weights == pytest.approx(ending.distillation, **close)
        for turn, sizes in enumerate(ending.memory):
            cells = page.locator(".remembered").nth(n).locator(f'[data-turn="{turn}"]')
            assert values(cells) == pytest.approx(sizes, **close)
    parts = [*vars(explanation.breakdown).values(), explanation.margin]
    amounts = page.locator(".breakdown .amount")
    expect(page.locator(".breakdown .name")).to_contain_text([*vars(explanation.breakdown)])
    assert values(amounts) == pytest.approx(parts, **close)
    for text, value in zip(amounts.all_inner_texts(), parts, strict=True):
        size, _, ending = text.partition(" for ending ")
        assert float(size) * (-1 if ending == "2" else 1) == pytest.approx(value, abs=0.051)
    return explanation


def write(page, plot, endings):
    press(page, "Write your own")
    field(page, "Plot").fill(plot)
    for n, ending in enumerate(endings, 1):
        field(page, f"Ending {n}").fill(ending)
    press(page, "Predict")


def address(server, story, view=""):
    return f"{server.url}/{links.fragment(story, 'bilstm')}{f'&v={view}' if view else ''}"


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
