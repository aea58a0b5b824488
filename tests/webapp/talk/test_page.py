"""The slides, their editor and their files, in Chromium."""

import json
import re
from dataclasses import replace

from playwright.sync_api import expect

from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.engine import engine
from demn.view import story_data
from tests.pages import AWKWARD, download, field, press, serious_violations, values
from tests.support import STORY
from tests.talking import open_talk, prepared, present, talk_of, walk, write_story
from webapp.shared import links
from webapp.talk.talk_file import TalkStory


def talk_page(new_page, server, width=1280, height=720):
    page = new_page(f"{server.url}/talk", width, height)
    prepared(page, 15)
    return page


def captions(page):
    return page.locator(".previews .caption")


def test_the_ready_talk_fits_tells_the_truth_and_is_the_same_offline(server, new_page, tmp_path):
    page = talk_page(new_page, server, 1920, 1080)
    assert serious_violations(page) == []
    download(page, "Offline HTML").save_as(tmp_path / "talk.html")
    present(page)
    steps = walk(page)
    said = dict(steps)
    assert all(takeaway for _, takeaway in steps)
    accuracy = Checkpoint.open("bilstm").scores["test"]["accuracy"]
    assert f"{accuracy:.1%} of the test stories" in said["How good is it?"]
    shown = story_data.highlights(engine.explain(samples.opening(), "bilstm"))
    assert {shown["says"]["distillation"], shown["says"]["memory"]} < set(said.values())
    assert "The verdict of BiLSTM: a mistake" in said

    copy = new_page((tmp_path / "talk.html").as_uri(), 1024, 768, offline=True)
    assert walk(copy) == steps
    expect(copy.locator(".leaf")).to_have_count(12)
    assert len(re.findall(rb"/Type\s*/Page\b", copy.pdf(prefer_css_page_size=True))) == 12


def test_slides_show_the_support_and_the_twist_of_the_model_that_answers(
    server, new_page, tiny_additive
):
    def explain(story):
        return engine.explain(story, str(tiny_additive.checkpoint.folder))

    def answer(route):
        story = TalkStory.model_validate_json(route.request.post_data).story
        route.fulfill(json=story_data.highlights(explain(story)))

    page = talk_page(new_page, server)
    page.route("**/talk/read", answer)
    swapped = replace(STORY, endings=STORY.endings[::-1])
    twist = {"kind": "twist", "story": 0, "twin": 1}
    open_talk(page, talk_of([STORY, swapped], {"kind": "memory", "story": 0}, twist))
    prepared(page, 2)
    show = present(page)
    for turn in range(3):
        expect(show.locator(".turn:not(.unrevealed) .chip")).to_have_count(turn + 1)
        shares = values(show.locator(f'[data-ending="1"][data-turn="{turn}"] .word'))
        wanted = explain(STORY).endings[1].support.words[turn]
        assert max(abs(a - b) for a, b in zip(shares, wanted, strict=True)) < 1e-3
        page.keyboard.press("ArrowRight")
    _, takeaway = walk(page)[-1]
    assert re.fullmatch(f"The verdict flips: .* for ending {explain(swapped).choice}.", takeaway)


def test_a_talk_is_edited_saved_and_opened_and_keys_never_misfire(server, new_page, tmp_path):
    page = talk_page(new_page, server)
    open_talk(page, talk_of([STORY], {"kind": "title"}, {"kind": "vote", "story": 0}))
    prepared(page, 2)
    captions(page).nth(1).click()
    page.get_by_role("checkbox", name="The verdict").check()
    press(page, "Text")
    field(page, "Text").fill("<b>One</b> $x$\nTwo")
    field(page, "Speaker's notes").fill("Say <i>this</i>")
    for _ in range(2):
        press(page, "Move earlier")
    press(page, "Memory network")
    captions(page).first.click()
    press(page, "Remove")
    wanted = ["1 Text", "2 Memory network", "3 A vote", "4 The verdict"]
    expect(captions(page)).to_have_text(wanted)
    download(page, "Save").save_as(tmp_path / "talk.json")
    open_talk(page, b"id,plot\n")
    expect(page.locator(".problem")).to_contain_text("This is not a talk")
    press(page, "Ready talk")
    prepared(page, 15)
    press(page, "Undo")
    expect(captions(page)).to_have_text(wanted)
    press(page, "Ready talk")
    prepared(page, 15)
    open_talk(page, (tmp_path / "talk.json").read_text().encode("utf-8-sig"))
    prepared(page, 4)

    page.get_by_role("button", name="Present", exact=True).dblclick()
    show = page.locator("dialog.presenter")
    expect(show).to_have_count(1)
    expect(show.locator(".points")).to_have_text("<b>One</b> $x$")
    with page.expect_popup() as opening:
        page.keyboard.press("n")
    notes = opening.value
    expect(notes.locator(".spoken")).to_have_text("Say <i>this</i>")
    expect(notes.locator(".upcoming h2")).to_have_text("Memory network")
    expect(notes.get_by_role("timer")).not_to_have_text("0:00")
    press(page, "Full screen")
    page.wait_for_function("document.fullscreenElement")
    show.get_by_role("button", name="Full screen").focus()
    page.keyboard.press(" ")
    expect(show.locator(".where")).to_have_text("2 / 4")
    assert page.evaluate("Boolean(document.fullscreenElement)")
    page.keyboard.press("f")
    page.keyboard.press("End")
    for _ in range(6):
        page.keyboard.down("ArrowLeft")  # held
    page.keyboard.up("ArrowLeft")
    expect(show.locator(".takeaway")).to_contain_text("The model")

    page.keyboard.press("End")
    page.keyboard.press("e")
    write_story(page, replace(AWKWARD, answer=1))
    field(page, "Ending 2").fill("?")
    press(page, "Ask the model")
    expect(page.locator(".story-dialog .problem")).to_have_text("Ending 2 has no words.")
    field(page, "Ending 2").fill(AWKWARD.endings[1])
    press(page, "Ask the model")
    expect(show.locator(".odds .text")).to_have_text(list(AWKWARD.endings))
    [margin] = values(show.locator(".summary"), "margin")
    assert abs(margin - engine.verdict(AWKWARD, "bilstm").margin) < 1e-3
    page.keyboard.press("Escape")
    download(page, "Offline HTML").save_as(tmp_path / "talk.html")
    copy = new_page((tmp_path / "talk.html").as_uri(), offline=True)
    expect(copy.locator(".leaf .odds .text")).to_have_text(list(AWKWARD.endings))
    expect(copy.locator(".leaf .hops")).to_be_visible()
    badge = copy.locator(".leaf .reply .badge.right")  # no other sheet's rule reaches it
    expect(badge).to_have_css("display", "block")
    expect(badge).not_to_have_css("padding-left", "0px")
    expect(copy.locator("img")).to_have_count(0)


def test_a_talk_of_format_1_opens_and_later_stories_join_it_once(server, new_page):
    """The first entry is as the first release wrote it."""
    code = "1.eNqLjlZyzEtUKErM01PSUfIsedQws1jBVFVBTSE3vyhVTylWJ1opMrUYJOmXD-TGAgB6qA6S"
    entries = [{"code": code, "checkpoint": "bilstm", "model": "BiLSTM", "title": "Ana ran."}]
    page = new_page(f"{server.url}/join")
    for slides in 9, 15:
        talk = json.dumps({"format": 1, "stories": entries})
        page.evaluate("talk => localStorage.setItem('demn.talk', talk)", talk)
        page.goto(f"{server.url}/talk")
        prepared(page, slides)
        entries.append({"code": links.encode(STORY), "checkpoint": "one that is not here"})
    page.reload()
    prepared(page, 15)
    expect(page.locator(".previews > li").nth(2)).to_contain_text("It’s 5% & more.")
    expect(page.locator(".previews > li").nth(8)).to_contain_text(STORY.plot[1])
