"""Look inside and Challenge it, in Chromium, against the library's numbers."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from demn.inference import probes
from demn.text.story import Story
from tests.pages import CLOSE, address, download, expect_solved, press, serious_violations, values
from tests.support import STORY


@pytest.fixture
def opened(server, new_page):
    def open_view(view, story=STORY, **options):
        page = new_page(address(server, story, view), **options)
        return page, expect_solved(page, story)

    return open_view


def select(page, part):
    page.locator(f'[data-part="{part}"]').click()


def test_hovering_links_the_views_without_the_server(opened):
    page, explanation = opened("inside.turn3.1")
    page.context.set_offline(True)
    first = explanation.endings[0]
    page.locator(".remembered .word").nth(1).hover()
    kept, readout = page.locator(".kept"), page.locator(".remembered .readout")
    top = explanation.climax[np.argmax(first.option_climax[1])].text
    expect(readout).to_contain_text(f"“{top}” ({max(first.option_climax[1]):.0%})")
    levels = kept.locator(".prose .word").evaluate_all(
        "all => all.map((e) => Number(getComputedStyle(e).getPropertyValue('--level')))"
    )
    count = sum(word.read for sentence in explanation.exposition for word in sentence)
    assert levels == pytest.approx(
        np.minimum(1, np.array(first.option_exposition[1]) * count / 8), **CLOSE
    )
    expect(page.locator(".remembered .word.lit")).to_have_text(["won"] * 3)
    expect(page.locator(".row.lit")).to_have_text("won")

    press(page, "With ending 1")
    assert values(kept.locator(".prose .word")) == pytest.approx(first.distillation, **CLOSE)
    kept.locator(".word").first.focus()
    page.keyboard.press("ArrowRight")
    expect(kept.locator(".readout")).to_contain_text(f"“trained” holds {first.distillation[1]:.1%}")


def test_each_part_opens_its_view_with_the_librarys_numbers(opened, bilstm):
    page, explanation = opened("inside")
    expect(page.locator(".device")).to_have_text(re.compile(r"BiLSTM · (CPU|GPU.*) · [\d,]+ ms"))
    press(page, "Ending 2")
    trace = explanation.endings[1]

    def cell_at_1_2():
        page.locator(".detail .scroll").focus()
        for key in "ArrowDown", "ArrowRight", "ArrowRight":
            page.keyboard.press(key)
        return page.locator(".detail .readout").inner_text()

    for part, matrix in (
        ("distillation", trace.alpha),
        ("matching", trace.option_climax),
        ("deem", trace.option_exposition),
    ):
        select(page, part)
        expect(page.locator(".detail .equations")).to_contain_text("Attn")
        expect(page.locator(".detail .row")).to_have_count(len(matrix))
        expect(page.locator(".detail .head")).to_have_count(len(matrix[0]))
        shown = float(cell_at_1_2().split(" gives ")[1].split("%")[0])
        assert shown == pytest.approx(100 * matrix[1][2], abs=0.11)
    for turn in range(3):
        select(page, f"turn{turn + 1}")
        shown = float(cell_at_1_2().split(": ")[1].replace("−", "-"))
        assert shown == pytest.approx(trace.cells[turn][1][2], abs=0.01)
        gates = list(map(float, page.locator(".gate .small").all_inner_texts()))
        assert gates == pytest.approx(trace.gates[turn][:-1], abs=0.006)

    select(page, "verdict")
    assert values(page.locator(".detail .amount")) == pytest.approx(
        explanation.turn_margins, **CLOSE
    )
    expect(page.locator(".equations")).to_contain_text(f"= {explanation.probabilities[0]:.3f}")
    select(page, "exposition")
    expect(page.locator(".detail")).to_contain_text("Exact Shapley")
    shares = probes.sentence_shares(bilstm, STORY)
    expected = [shares.option, *shares.sentences, explanation.margin]
    assert values(page.locator(".detail .amount")) == pytest.approx(expected, **CLOSE)

    for part, name in (
        ("matching", "option-climax"),
        ("turn1", "memory-turn-1"),
        ("deeav", "architecture"),
    ):
        select(page, part)
        picture = ElementTree.parse(download(page, f"download the {name} figure").path())
        assert ("Distillation" if part == "deeav" else "cheered") in "".join(
            picture.getroot().itertext()
        )


def test_a_longer_plot_names_its_shares_as_leave_one_out(opened):
    page, _ = opened("inside.climax", Story(("Ana loved to run.", *STORY.plot), STORY.endings))
    expect(page.locator(".detail")).to_contain_text("Leave-one-out")


def expect_margin(panel, margin):
    versus = panel.locator(".output[aria-busy=false] [data-margin]")
    expect(versus).to_be_visible()
    assert values(versus, "margin") == pytest.approx([margin], **CLOSE)


def test_leaving_a_sentence_out(opened, bilstm):
    page, _ = opened("challenge")
    panel = page.locator('[data-panel="sentences"]')
    panel.get_by_label(STORY.plot[-1]).press("Space")
    expect_margin(panel, probes.struck_verdict(bilstm, STORY, [25, 26, 27])[0])
    panel.get_by_label(STORY.plot[-1]).check()
    expect(panel.locator("[data-margin]")).to_have_count(0)


def test_testing_the_explanation_and_switching_parts_off(opened, bilstm):
    page, _ = opened("challenge")
    press(page, "Test this explanation")
    result = probes.check_highlights(bilstm, STORY)
    panel = page.locator('[data-panel="test"]')
    expect_margin(panel, result.without_top)
    expect(panel).to_contain_text(f"by {result.top_change:.2f} points.")
    expect(panel).to_contain_text(f"by {result.random_change:.2f},")

    panel = page.locator('[data-panel="switch"]')
    expect(panel).to_contain_text("not a retrained model")
    off = []
    for part in "distillation", "deem", "deeav", "difference":
        panel.locator(f'[value="{part}"]').press("Space")
        off.append(part)
        expect_margin(panel, probes.switch_off(bilstm, STORY, off))
    page.context.set_offline(True)
    panel.locator('[value="deem"]').check()
    expect(panel.locator(".problem")).to_contain_text("cannot be reached")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(opened, scheme):
    page, _ = opened("inside.turn1", color_scheme=scheme)
    assert serious_violations(page) == []
    press(page, "Challenge it")
    expect(page.locator(".reason[data-whole]")).to_be_visible()
    assert serious_violations(page) == []
    for tab in "Take it away", "Present":
        press(page, tab)
        assert serious_violations(page) == []
    press(page, "Start presenting")
    page.keyboard.press("End")
    assert serious_violations(page) == []
    page.keyboard.press("Escape")
    for name, shown in (
        ("Swap genders", "mark"),
        ("Edit", ".join"),
        ("Play", ".scoreboard"),
        ("Tour", ".tour"),
    ):
        press(page, name)
        expect(page.locator(shown).first).to_be_visible()
        page.wait_for_function("document.getAnimations().length === 0")
        assert serious_violations(page) == []
