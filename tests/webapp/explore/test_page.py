"""The first screen, in Chromium."""

import os
import re

import pytest
from playwright.sync_api import expect

from demn.data import corpora, samples
from demn.text.story import Story
from tests.pages import AWKWARD, address, expect_solved, field, press, settle, shown_story, write
from tests.support import STORY, serving


def test_the_first_load_is_solved_and_fits_a_laptop(server, new_page):
    page = new_page(server.url)
    explanation = expect_solved(page, samples.opening())
    headline = f"Ending {explanation.choice}, {max(explanation.probabilities):.0%}"
    expect(page.locator(".headline h2")).to_have_text(headline.replace("100%", ">99%"))
    expect(page.locator(".device")).to_have_text(re.compile(r"BiLSTM · (CPU|GPU.*) · [\d,]+ ms"))
    for block in ".editor", ".breakdown", ".kept .prose >> nth=0":
        expect(page.locator(block)).to_be_in_viewport(ratio=1)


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

    field(page, "Sentence 2").fill("She hurt her thumb badly in May.")
    press(page, "Predict")
    edited = Story(tuple(text.replace("knee", "thumb") for text in STORY.plot), STORY.endings)
    expect_solved(page, edited)
    expect(page.locator(".change")).to_contain_text(f"Ending {before.choice}")
    expect(page.locator(".change .edit")).to_have_text("knee → thumb")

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
    cells = page.locator(".remembered").first.locator('[data-turn="2"]')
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
    story = Story(
        ("Anna hat lange trainiert.", "Dann verletzte sie sich."), ("Sie gewann.", "Sie weinte.")
    )
    page = new_page(address(server, story))
    expect_solved(page, story)
    expect(page.locator(".warning")).to_contain_text(["only English", "2 sentences"])
    expect(page.locator(".kept .unknown").first).to_be_visible()


def test_a_new_story_never_stands_beside_the_old_verdict(server, new_page):
    page, held = new_page(server.url), []
    settle(page)
    page.route("**/ui/explore/predict", lambda route: held.append(route))
    write(page, " ".join(STORY.plot), STORY.endings)
    expect(page.locator(".verdict")).to_have_css("opacity", "0.35")
    held.pop().continue_()
    expect_solved(page, STORY)


def test_a_slow_answer_never_replaces_a_later_one(server, new_page):
    page, held = new_page(server.url), []
    settle(page)
    page.route("**/ui/explore/sample", lambda route: held.append(route))
    press(page, "Sample")
    write(page, " ".join(STORY.plot), STORY.endings)
    expect_solved(page, STORY)
    with page.expect_request_finished():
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
        page.get_by_role("link", name="Lecture").click()
        expect(page.locator(".answer")).to_have_text("bedroom")
        page.get_by_role("link", name="Explore").first.click()
        expect_solved(page, STORY)
        page.goto(running.owner_link())
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        assert all(url.startswith(f"{running.url}/demo/one/") for url in requested if "/ui/" in url)
        assert running.call("/demo/one/api/ready")[0] == 200


def test_a_sentence_can_be_split_and_dropped_by_hand(server, new_page):
    page = new_page(address(server, STORY))
    expect_solved(page, STORY)
    field(page, "Sentence 1").fill("")
    field(page, "Sentence 4").fill("race day came")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("it rained")
    page.keyboard.press("Enter")
    expect_solved(page, Story((*STORY.plot[1:3], "race day came", "it rained"), STORY.endings))


def test_on_a_phone_predict_brings_the_verdict_into_view(server, new_page):
    page = new_page(server.url, 390, 600, has_touch=True, is_mobile=True)
    settle(page)
    write(page, " ".join(STORY.plot), STORY.endings)
    expect_solved(page, STORY)
    expect(page.locator(".headline h2")).to_be_in_viewport()
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
    page.locator(".kept .option-text .word").nth(1).tap()
    expect(page.locator(".kept .readout").first).to_contain_text("“won” attends most to")


def test_the_story_survives_a_visit_to_another_page(server, new_page):
    page = new_page(address(server, STORY))
    expect_solved(page, STORY)
    field(page, "Ending 1").fill("half typ")
    page.get_by_role("link", name="About").click()
    expect(page.get_by_role("heading", name="Scores")).to_be_visible()
    page.get_by_role("link", name="Explore").first.click()
    expect_solved(page, STORY)
    expect(field(page, "Ending 1")).to_have_value("half typ")


@pytest.mark.corpus
def test_sampling_from_the_test_set_by_kind(tmp_path, new_page):
    with serving(tmp_path, DEMN_DATA_DIR=os.path.abspath(corpora.settings.data_dir())) as running:
        page = new_page(running.url)
        settle(page)
        expect(page.locator(".source")).to_contain_text("Sample draws from the test set")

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
        explanation, answer = sample("exposition")
        assert explanation.choice == answer
        explanation, _ = sample("pair")
        press(page, "Show its twin")
        expect(page.locator(".change")).to_be_visible()
        assert shown_story(page).endings == explanation.story.endings

        papers = samples.from_papers()
        assert len(papers) == 4
        for title, story in papers.items():
            page.get_by_label("Examples").select_option(title)
            trained_on = expect_solved(page, story).trained_on
            expect(page.get_by_text("trained on this story")).to_have_count(int(trained_on))
        assert trained_on  # the lecture's story is in the validation set
