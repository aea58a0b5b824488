"""The first screen, in Chromium."""

import os
import re

import pytest
from playwright.sync_api import expect

from demn.data import corpora, samples
from demn.engine import engine
from demn.inference import probes, showcase
from demn.text.story import Story
from demn.view import story_data
from tests import rigged
from tests.pages import (
    AWKWARD,
    CLOSE,
    address,
    chance,
    edit,
    expect_effects,
    expect_solved,
    field,
    press,
    settle,
    shown_story,
    values,
    write,
)
from tests.support import STORY, serving


def test_the_first_load_is_solved_and_fits_a_laptop(server, new_page):
    page, asked = new_page(None), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    explanation = expect_solved(page, samples.opening())
    expect_effects(page, samples.opening())
    assert not [url for url in asked if url.endswith("/probe")]  # an example comes with its effects
    expect(page.locator(".headline h2")).to_contain_text(f"ending {explanation.choice}")
    expect(page.locator(".caveat")).to_contain_text("2018 network, which barely reads the plot")
    for block in "h1", ".story", ".reason", ".breakdown":
        expect(page.locator(block)).to_be_in_viewport(ratio=1)
    expect(page.locator(".top")).not_to_contain_text(re.compile("log-odds|even share|gate"))


def test_the_verdict_comes_first_then_the_breakdown_then_the_likeliest_words(server, new_page):
    page, held = new_page(server.url), []
    settle(page)
    page.route("**/ui/explore/probe", lambda route: held.append(route))
    with page.expect_request("**/probe"):
        write(page, " ".join(STORY.plot), STORY.endings)
    explanation = engine.explain(STORY, "bilstm")
    expect(page.locator(".solved .share").first).to_have_text(chance(explanation.probabilities[0]))
    expect(page.locator(".why")).to_contain_text("Working out why")
    expect(page.locator(".workbench")).to_have_css("opacity", "0.3")
    with page.expect_request("**/probe"):
        held.pop().continue_()
    expect_solved(page, STORY)
    with page.expect_request("**/probe"):
        held.pop().continue_()
    expect(page.locator(".measuring")).to_contain_text("15 of")
    first = story_data.everything(explanation)["order"][:15]
    assert values(page.locator(".told [data-effect]"), "n") == sorted(first)
    held.pop().continue_()
    page.unroute("**/ui/explore/probe")
    expect_effects(page, STORY)


def test_on_a_busy_server_the_effects_become_a_button(tmp_path, new_page):
    with serving(tmp_path, command=rigged.command(rigged.a_crowded_queue)) as running:
        page = new_page(address(running, STORY))
        expect_solved(page, STORY)
        expect(page.get_by_role("button", name="Measure each word")).to_be_visible()
        expect(page.locator("[data-effect]")).to_have_count(0)
        press(page, "Measure each word")
        expect_effects(page, STORY)


def test_a_tapped_word_is_struck_out_and_restored(server, new_page, bilstm):
    page = new_page(address(server, STORY), has_touch=True)
    explanation = expect_solved(page, STORY)

    def expect_struck(*numbers):
        expect(page.locator('.told [aria-pressed="true"]')).to_have_count(len(numbers))
        margin = values(page.locator('.summary[aria-busy="false"][data-margin]'), "margin")
        assert margin == pytest.approx([probes.struck_verdict(bilstm, STORY, numbers)[0]], **CLOSE)

    for act, numbers in (
        (page.get_by_role("button", name="knee").tap, [12]),
        (lambda: [page.keyboard.press(key) for key in ("ArrowRight", "Enter")], [12, 13]),
        (page.get_by_role("button", name="knee").tap, [13]),
    ):
        with page.expect_request_finished(lambda r: "strike" in (r.post_data or "")):
            act()
        expect(page.locator(".summary")).to_have_attribute("aria-busy", "false")
        expect_struck(*numbers)
    expect(page.locator(".change")).to_contain_text(f"As written: Ending {explanation.choice}")
    expect(page.locator(".why .note")).to_contain_text("with nothing struck out")
    press(page, "Restore")
    expect_solved(page, STORY)


def test_each_theme_brings_its_story_and_only_measured_mistakes_are_claimed(server, new_page):
    page = new_page(server.url)
    settle(page)
    for title, lesson, story in samples.themed()[1:]:
        press(page, title)
        expect_solved(page, story)
        expect(page.locator(".lesson")).to_have_text(lesson)
        expect(page.locator('.chips [aria-pressed="true"]')).to_have_text(title)
    for mistake in showcase.load("bilstm").mistakes[:2]:
        press(page, "It gets this wrong")
        assert expect_solved(page, mistake.story).choice != mistake.story.answer
        expect(page.locator(".badge.wrong")).to_be_visible()


def test_typing_pasting_and_sampling_change_every_view(server, new_page):
    page = new_page(server.url, permissions=["clipboard-read", "clipboard-write"])
    settle(page)
    press(page, "Write your own")
    numbered = "\n".join(f"{n}. {sentence}" for n, sentence in enumerate(STORY.plot, 1))
    page.evaluate("text => navigator.clipboard.writeText(text)", numbered)
    page.keyboard.press("ControlOrMeta+v")
    for ending in STORY.endings:
        page.keyboard.press("Tab")
        page.keyboard.type(ending)
    page.keyboard.press("Enter")
    before = expect_solved(page, STORY)
    assert shown_story(page) == STORY

    edit(page, sentence_2="She hurt her thumb badly in May.")
    press(page, "Predict")
    edited = Story(tuple(text.replace("knee", "thumb") for text in STORY.plot), STORY.endings)
    expect_solved(page, edited)
    expect(page.locator(".change")).to_contain_text(f"Ending {before.choice}")
    press(page, "Compare")
    expect(page.locator("mark")).to_have_text(["knee", "thumb"])

    press(page, "Sample")
    expect(page.locator(".source")).to_contain_text("A model-written example")
    expect(page.locator(".source")).to_contain_text("72 model-written stories")
    sampled, source = samples.recognise(shown_story(page))
    assert source == "examples"
    right = expect_solved(page, sampled).choice == sampled.answer
    expect(page.locator(".badge").first).to_contain_text("✓" if right else "✗")


def test_awkward_text_stays_text_and_repeated_words_keep_their_cells(server, new_page):
    page = new_page(server.url)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    settle(page)
    story = Story(AWKWARD.plot, ("the dog saw the cat", AWKWARD.endings[1]))
    write(page, "\n".join(story.plot), story.endings)
    expect_solved(page, story)
    cells = page.locator('.remembered [data-ending="0"][data-turn="2"] .word')
    expect(cells).to_have_text(["the", "dog", "saw", "the", "cat"])
    assert not [url for url in requested if "p.png" in url]
    assert "smile" not in server.log.read_text()


def test_bad_stories_get_a_message_beside_the_field_and_keep_their_text(server, new_page):
    page = new_page(server.url)
    settle(page)
    for plot, endings, name, message in [
        ("", ("", "b"), "plot", "The plot is empty"),
        ("Ana ran to the shop.", ("a", "b"), "plot", "one sentence"),
        ("Ana ran on. " * 101, ("a", "b"), "plot", "305 words; the limit is 300"),
        ("😀😀\n🎉", ("a", "b"), "plot", "no words"),
        ("Ana ran. She fell.", ("a", "🎉"), "ending 2", "Ending 2 has no words"),
    ]:
        write(page, plot, endings)
        beside = page.locator(f'.grow:has([name="{name}"]) + .problem')
        expect(beside).to_contain_text(message)
        expect(field(page, "Plot")).to_have_value(plot)
        expect(field(page, "Ending 2")).to_have_value(endings[1])
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_another_language_and_another_length_are_scored_with_a_warning(server, new_page):
    plot = ("Anna hat lange trainiert.", "Dann verletzte sie sich.") * 5
    story = Story(plot, ("Sie gewann.", "Sie weinte."))
    page = new_page(address(server, story))
    expect_solved(page, story)
    expect(page.locator(".warning")).to_contain_text(["only English", "10 sentences"])
    expect(page.locator(".kept .unknown").first).to_be_visible()


def test_a_new_story_never_stands_beside_the_old_verdict(server, new_page):
    page, held = new_page(server.url), []
    settle(page)
    page.route("**/ui/explore/predict", lambda route: held.append(route))
    write(page, " ".join(STORY.plot), STORY.endings)
    expect(page.locator(".editor")).to_have_css("opacity", "0.3")
    old = page.locator(".share, .badge, .headline, .reason, .breakdown, .kept").filter(visible=True)
    expect(old).to_have_count(0)
    held.pop().continue_()
    expect_solved(page, STORY)
    page.unroute("**/ui/explore/predict")
    edit(page, ending_1="")
    expect(old).to_have_count(0)
    press(page, "Predict")
    expect(page.locator(".problem")).to_have_text("Ending 1 is empty.")
    expect(old).to_have_count(0)


def test_a_slow_request_is_given_up_for_a_later_one(server, new_page):
    page, held = new_page(server.url), []
    settle(page)
    page.route("**/ui/explore/sample", lambda route: held.append(route))
    press(page, "Sample")
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/sample")):
        write(page, " ".join(STORY.plot), STORY.endings)
    expect_solved(page, STORY)
    held.pop().continue_()
    expect_solved(page, STORY)


def test_a_first_load_that_fails_says_so_and_tries_again(server, new_page):
    page = new_page(None)
    page.route("**/ui/explore/link", lambda route: route.abort())
    page.goto(address(server, STORY))
    expect(page.locator(".problem")).to_contain_text("cannot be reached")
    press(page, "Sample")
    page.unroute("**/ui/explore/link")
    expect_solved(page, STORY)
    expect(page.locator(".problem")).to_have_count(0)


def test_every_component_and_the_api_work_under_a_path_prefix(tmp_path, new_page):
    with serving(tmp_path, STREAMLIT_SERVER_BASE_URL_PATH="demo/one") as running:
        page, requested = new_page(None), []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"{running.url}/demo/one")
        settle(page)
        write(page, " ".join(STORY.plot), STORY.endings)
        expect_solved(page, STORY)
        page.get_by_role("link", name="Memory models").click()
        expect(page.locator(".answer")).to_have_text("bedroom")
        page.get_by_role("link", name="Explore").first.click()
        expect_solved(page, STORY)
        page.goto(running.owner_link())
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        assert all(url.startswith(f"{running.url}/demo/one/") for url in requested if "/ui/" in url)
        assert running.call("/demo/one/api/ready")[0] == 200


def test_a_sentence_can_be_split_dropped_and_joined_by_hand(server, new_page):
    page = new_page(address(server, STORY))
    expect_solved(page, STORY)
    edit(page, sentence_1="", sentence_3="🎉")
    press(page, "Predict")  # the error stays with its own field, although one before it is dropped
    expect(page.locator('.grow:has([name="sentence 3"]) + .problem')).to_contain_text("no words")
    field(page, "Sentence 3").fill(STORY.plot[2])
    field(page, "Sentence 4").fill("race day came")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("it rained")
    page.keyboard.press("Enter")
    expect_solved(page, Story((*STORY.plot[1:3], "race day came", "it rained"), STORY.endings))
    edit(page)
    field(page, "Sentence 4").press("Home")
    page.keyboard.press("Backspace")
    page.keyboard.type(" and")
    press(page, "Join sentences 1 and 2")
    press(page, "Predict")
    joined = " ".join(STORY.plot[1:3]), "race day came and it rained"
    expect_solved(page, Story(joined, STORY.endings))


def test_on_a_phone_the_question_the_story_and_the_verdict_need_no_scrolling(server, new_page):
    page = new_page(server.url, 390, 664, has_touch=True, is_mobile=True)
    settle(page)
    for block in "h1", ".solved .told", ".outcome":
        expect(page.locator(block)).to_be_in_viewport(ratio=1)
    press(page, "Sample")
    settle(page)
    expect(page.locator(".headline")).to_be_in_viewport(ratio=0.99)
    long = Story(STORY.plot * 3, STORY.endings)
    write(page, " ".join(long.plot), long.endings)
    expect_solved(page, long)
    for block in ".solved .endings", ".headline":
        expect(page.locator(block)).to_be_in_viewport(ratio=0.99)
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
    page.locator(".remembered .word").nth(1).tap()
    expect(page.locator(".remembered .readout")).to_contain_text("“won” looks most at")


def test_at_no_width_does_a_full_stop_wrap_alone_or_a_bar_cross_a_label(server, new_page):
    page = new_page(address(server, STORY))
    expect_solved(page, STORY)
    faults = """(root) => {
      const box = (element) => element.getBoundingClientRect();
      const found = [];
      for (let width = 290; width < 420; width += 3) {
        root.style.width = `${width}px`;
        for (const stop of [...root.querySelectorAll(".word")].filter((w) => w.textContent === "."))
          if (box(stop).left < box(stop.previousElementSibling).right - 5) found.push(width);
        for (const card of root.querySelectorAll(".odds"))
          for (const label of card.querySelectorAll("span"))
            if (box(label).bottom > box(card.querySelector(".meter")).top) found.push(-width);
      }
      return found;
    }"""
    assert page.locator(".explore").evaluate(faults) == []


@pytest.mark.corpus
def test_sampling_from_the_test_set_by_kind(tmp_path, new_page):
    with serving(tmp_path, DEMN_DATA_DIR=os.path.abspath(corpora.settings.data_dir())) as running:
        page = new_page(running.url)
        settle(page)
        expect(page.get_by_role("button", name="From the papers")).to_be_visible()

        def sample(kind):
            page.get_by_label("Kind of story").select_option(kind)
            settle(page)
            story, source = samples.recognise(shown_story(page))
            assert source == ("pairs" if kind == "pair" else "test")
            return expect_solved(page, story), story.answer

        explanation, answer = sample("mistake")
        assert explanation.choice != answer
        expect(page.locator(".badge.wrong")).to_have_text(f"✗ the real ending is {answer}")
        assert max(sample("close")[0].probabilities) < 0.71
        page.get_by_label("Kind of story").select_option(
            "exposition"
        )  # it never decides for bilstm
        expect(page.get_by_text("No available story is of that kind")).to_be_visible()
        explanation, _ = sample("pair")
        press(page, "Show its twin")
        expect(page.locator("mark").first).to_be_visible()
        assert shown_story(page).endings == explanation.story.endings

        papers = samples.from_papers()
        assert len(papers) == 4
        for story in papers.values():
            press(page, "From the papers")
            trained_on = expect_solved(page, story).trained_on
            expect(page.get_by_text("trained on this story")).to_have_count(int(trained_on))
        assert trained_on  # the lecture's story is in the validation set


@pytest.mark.backbone
def test_a_story_sampled_as_decided_by_its_exposition_is(tmp_path, new_page):
    with serving(tmp_path, DEMN_MODELS="deberta") as running:
        page = new_page(running.url)
        settle(page)
        page.get_by_label("Kind of story").select_option("exposition")
        settle(page)
        story, _ = samples.recognise(shown_story(page))
        assert expect_solved(page, story, "deberta").choice == story.answer
        without = f"set-up it would pick ending {3 - story.answer}"
        expect(page.locator(".why")).to_contain_text(without)
