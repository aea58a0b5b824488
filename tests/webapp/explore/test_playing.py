"""Play, the comparisons, the tour and the choice of a model, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from demn import settings
from demn.data import samples
from demn.inference import probes
from demn.inference.results import probabilities_of
from demn.text import swaps
from demn.text.story import Story
from tests import rigged
from tests.pages import (
    CLOSE,
    address,
    chance,
    expect_effects,
    expect_solved,
    press,
    settle,
    values,
    write,
)
from tests.support import STORY, serving


def test_a_guess_comes_before_the_verdict_and_the_score_is_kept(server, new_page):
    page, you, model = new_page(server.url), 0, 0
    settle(page)
    for rounds, start in enumerate(("Play", "Next story", "Next story"), 1):
        press(page, start)
        expect(page.locator(".scoreboard b")).to_have_text([str(you), str(model)])
        telling = page.locator(".share, .badge, .word, .breakdown").filter(visible=True)
        expect(telling).to_have_count(0)
        texts = (
            page.locator(f".asked {part}").all_text_contents() for part in (".sentence", ".text")
        )
        story = samples.recognise(Story(*map(tuple, texts)))[0]
        page.locator("button.odds").first.press("Enter")
        you += story.answer == 1
        model += expect_solved(page, story).choice == story.answer
        expect(page.locator(".game")).to_contain_text(
            f"You {you}, the model {model}, after {rounds}"
        )
        expect(page.get_by_role("button", name="Next story")).to_be_focused()
    page.reload()
    settle(page)
    press(page, "Play")
    expect(page.locator(".scoreboard b")).to_have_text([str(you), str(model)])


def test_a_writer_learns_whether_they_fooled_it(server, new_page):
    page = new_page(server.url)
    settle(page)
    turned = Story(STORY.plot, STORY.endings[::-1])
    for story, fools, said in (STORY, True, "You fooled it!"), (turned, False, "with 1 of 2"):
        write(page, " ".join(story.plot), story.endings)
        choice = expect_solved(page, story).choice
        press(page, f"I meant {3 - choice if fools else choice}")
        expect(page.locator(".game")).to_contain_text(said)


def test_a_swap_is_shown_beside_the_story_as_it_was(server, new_page):
    page = new_page(address(server, STORY))
    before = expect_solved(page, STORY)
    press(page, "Swap genders")
    after = expect_solved(page, swaps.swap_genders(STORY))
    expect(page.locator("mark")).to_have_text(["She", "her", "She", "She", "He", "his", "He", "He"])
    margins = values(page.locator(".opinion"), "margin")
    assert margins == pytest.approx([before.margin, after.margin], **CLOSE)
    chances = [chance(p) for each in (before, after) for p in each.probabilities]
    expect(page.locator(".opinion .share")).to_have_text(chances)
    press(page, "Unpin")
    expect(page.locator(".comparison")).to_be_hidden()


def test_the_search_strikes_out_words_that_flip_the_verdict(server, new_page, bilstm):
    story = samples.opening()
    page = new_page(server.url)
    margin = expect_solved(page, story).margin
    press(page, "Flip the verdict")
    expect(page.locator(".change")).to_contain_text("flips it")
    struck = values(page.locator('.told [aria-pressed="true"]'), "n")
    assert probes.struck_verdict(bilstm, story, struck)[0] * margin < 0


def test_the_tour_points_at_real_controls_and_can_be_left(server, new_page):
    page = new_page(server.url, 390, 664)
    settle(page)
    press(page, "Tour")
    for step in range(1, 6):
        expect(page.locator(".tour")).to_contain_text(f"{step} of 5")
        expect(page.locator(".tour")).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".toured:not(.story)")).to_be_in_viewport()
        page.keyboard.press("Enter")
    expect(page.locator(".tour, .toured")).to_have_count(0)
    press(page, "Tour")
    page.keyboard.press("Escape")
    expect(page.locator(".tour, .toured")).to_have_count(0)


def test_an_idle_model_loads_when_picked_and_shows_its_own_design(
    tmp_path, new_page, tiny_additive
):
    for name in "first", "bilstm", "tagger":
        (tmp_path / name).symlink_to(settings.CHECKPOINTS / name.replace("first", "bilstm"))
    folder = str(tiny_additive.checkpoint.folder)
    shutil.copytree(folder, tmp_path / "second")
    command = rigged.command(rigged.three_built_in_models)
    with serving(tmp_path, command=command, DEMN_MODELS="") as running:
        page = new_page(address(running, STORY, "inside.matching.1"))
        small = expect_solved(page, STORY)
        expect(page.locator(".equations")).not_to_contain_text("cos")
        press(page, "Pin to compare")
        assert running.call("/api/ready")[1]["models"]["second"]["state"] == "idle"
        page.get_by_label("Model").select_option("second")
        expect(page.locator(".device")).to_contain_text("Second")
        explanation = expect_solved(page, STORY, folder)
        expect_effects(page, STORY, folder)
        expect(page.locator(".story .caveat")).to_have_count(0)
        expect(page.get_by_role("button", name="It gets this wrong")).to_have_count(0)
        margins = values(page.locator(".opinion"), "margin")
        assert margins == pytest.approx([small.margin, explanation.margin], **CLOSE)
        turns = [
            f"Ending {1 if margin > 0 else 2}, {chance(max(probabilities_of(margin)))}"
            for margin in explanation.turn_margins
        ]
        expect(page.locator(".turn .chip")).to_have_text(turns)

        expect(page.locator(".equations")).to_contain_text("10 cos(o, c)")  # the view has stayed
        for part, text in ("option", "0.5 log w"), ("turn2", "layer 3"), ("verdict", "vote(m³ᵢ)"):
            page.locator(f'[data-part="{part}"]').click()
            expect(page.locator(".detail")).to_contain_text(text)
