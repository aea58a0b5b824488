"""Review in a browser, as its owner, annotators and visitors use it."""

import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from demn.engine import engine
from demn.files import read_stories
from demn.review import owner, records
from demn.text.story import Story
from tests.pages import AWKWARD, press, serious_violations, values
from tests.reviewing import (
    answer,
    answers,
    enter,
    expect_story,
    join,
    make_set,
    on_screen,
    personal,
    story_rows,
    upload,
)

A, B, C = (row.story for row in story_rows(3))
MARKUP = "=$a$ *b* :smile: <i>c</i> ![p](/p.png)"


def listen_to(page):
    """Returns what gives all that the page has been sent so far, apart from scripts and styles."""
    frames, replies = [], []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    page.on("response", lambda r: r.request.resource_type in {"fetch", "xhr"} and replies.append(r))

    def received():
        assert frames
        return b"".join([*frames, *(reply.body() for reply in replies)]).decode(errors="replace")

    return received


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def export(page, table, format, folder):
    with page.expect_download() as arriving:
        page.locator(f".st-key-export-{table}").get_by_role("link", name=format).click()
    arriving.value.save_as(path := folder / arriving.value.suggested_filename)
    return path


def test_an_owner_and_two_annotators_go_from_upload_to_export(
    server, database, new_page, bilstm, tmp_path
):
    awkward, name = replace(AWKWARD, id="label-hint", answer=2), f"{MARKUP} First"
    lead = new_page(server.owner_link())
    press(lead, "New set")
    assert "#" not in lead.url
    upload(lead, [A, awkward], secret="extra-hint")
    lead.get_by_label("Title").fill(MARKUP)
    lead.get_by_label("Guidelines").fill(MARKUP)
    lead.get_by_role("button", name="Make a set of 2 stories").dblclick()
    invitation = lead.locator(".st-key-invitation pre").inner_text()

    first = new_page("")
    received = listen_to(first)
    first.goto(invitation)
    expect(first.locator(".guidelines")).to_have_text(MARKUP)
    link = enter(first, name)
    expect_story(first, A)
    expect(first.locator(".review h1")).to_have_text(MARKUP)
    seen = on_screen(first)
    assert serious_violations(first) == []
    before = received()
    assert "The dog saw the cat." in before  # the next story
    assert not re.findall(r'"(?:margin|answer|label|distillation|says)"|\w+-hint', before)
    answer(first, A, A.answer)
    expect(first.locator(".odds .text")).to_have_text(seen)
    margin = engine.explain(Story(A.plot, tuple(seen)), "bilstm").margin
    assert values(first.locator(".summary"), "margin") == pytest.approx([margin], abs=1e-3)
    expect(first.locator('.remembered [data-turn="0"]')).to_have_text(seen)
    assert received().count('"margin"') == 1
    for key in "w", "h", "t", "n", "a":
        first.keyboard.press(key)
    first.keyboard.type("=r1 bus")
    first.keyboard.press("Enter")
    assert serious_violations(first) == []
    first.keyboard.press("Enter")
    answer(first, awkward, 2)
    expect(first.locator(".revealed .plot p")).to_have_text(list(awkward.plot))

    second = new_page("", 390, 844)
    received = listen_to(second)
    second.goto(invitation)
    enter(second, "Second")
    for story, ending in (A, A.answer), (awkward, 1):
        expect_story(second, story)
        second.locator(".ending", has_text=story.endings[ending - 1]).click()
        press(second, "Save")
        expect(second.locator(".kept").first).to_be_visible()
        assert second.locator(".review").evaluate("e => e.scrollWidth <= e.clientWidth")
        press(second, "Next")
    expect(second.get_by_text("You have judged 2 stories")).to_be_visible()
    assert not re.findall(r"r1 bus| First|\w+-hint", received())

    press(lead, "Refresh")
    # Three answers of one kind and one of the other: α = 1 − 3 · 2 / 6.
    expect(lead.get_by_test_id("stMetricValue").nth(2)).to_have_text("0.000")
    roster = lead.get_by_role("region", name="Annotators")
    expect(roster.locator("td:first-child")).to_have_text([name, "Second"])
    expect(roster.locator("td:nth-child(6)")).to_have_text(["100% (2 of 2)", "50% (1 of 2)"])
    tab(lead, "Disagreements")
    expect(lead.locator(".review-story > p").first).to_have_text(" ".join(awkward.plot))
    lead.get_by_role("button", name="Ending 1").dblclick()
    expect(lead.locator(".review-story")).to_have_count(0)
    tab(lead, "Checks of the model")
    expect(lead.get_by_role("cell", name="=r1 bus")).to_be_visible()
    # Streamlit's tables have a download of their own, which leaves formulas live.
    expect(lead.get_by_test_id("stDataFrame")).to_have_count(0)
    tab(lead, "Export")
    lines = export(lead, "judgments", "JSON Lines", tmp_path).read_text().splitlines()
    assert len(lines) == 4
    expected = {
        "annotator": name,
        "blind_answer": A.answer,
        "revised_answer": "neither",
        "model_right": False,
        "highlights_sensible": True,
        "cause": "wording",
        "note": "=r1 bus",
        "secret": "extra-hint",
        "checkpoint_identity": bilstm.checkpoint.identity,
    }
    assert expected.items() <= json.loads(lines[0]).items()
    for format in "CSV", "XLSX":
        settled = read_stories(export(lead, "settled", format, tmp_path))
        assert list(settled) == [A, replace(awkward, answer=1)]

    tab(lead, "Annotators")
    press(lead, "Exclude judgments so far")
    expect(roster.locator("td:nth-child(5)")).to_have_text(["2", "0"])
    press(lead, "Reissue link")
    reissued = lead.locator(".st-key-reissued pre").inner_text()
    press(first, "Right")
    expect(first.get_by_role("alert")).to_contain_text("revoked")
    second.goto(reissued)
    expect(second.locator(".who span")).to_have_text(name)
    for each in invitation, link, reissued:
        assert each.rpartition(".")[2] not in server.log.read_text()
    assert lead.locator("img[src$='p.png']").count() == 0

    assert list(owner.titles(database).values()).count(MARKUP) == 1

    press(lead, "Sign out")
    expect(lead.get_by_label("Owner's token")).to_be_visible()


def test_slips_judge_nothing_and_undo_skip_and_the_end_work_by_keyboard(server, database, new_page):
    review = make_set(database, reveal="end")
    page = new_page(personal(server, join(review, "a").token))
    expect_story(page, A)
    page.keyboard.press("b")
    page.get_by_role("button", name="Save").dblclick()
    expect_story(page, B)
    page.get_by_role("button", name="Save").dblclick(force=True)
    page.keyboard.down("n")
    page.keyboard.down("Enter")
    expect_story(page, C)
    for key in ["n", "Enter"] * 6:  # both keys are still held
        page.keyboard.down(key)
    for key in "n", "Enter":
        page.keyboard.up(key)
    expect(page.locator('[aria-pressed="true"]')).to_have_count(0)
    expect(page.get_by_text("2 judged · 1 left")).to_be_visible()
    assert answers(review) == [["both"], ["neither"], []]

    page.keyboard.press("u")
    expect_story(page, B)
    seen = on_screen(page)
    page.keyboard.press("s")
    answer(page, C, 1)
    expect(page.get_by_role("button", name="Return to 1 story")).to_be_visible()
    page.keyboard.press("k")
    expect_story(page, B)
    page.reload()
    assert on_screen(page) == seen
    answer(page, B, 2)
    expect(page.get_by_text("You have judged 3 stories")).to_be_visible()
    assert answers(review) == [["both"], ["2"], ["1"]]
    for key, story in ("v", A), ("Enter", C), ("u", A), ("Enter", C), ("Enter", B):
        page.keyboard.press(key)
        expect(page.locator(".revealed .plot p")).to_have_text(list(story.plot))
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Back")).to_be_enabled()
    expect(page.locator(".finished button")).to_have_text(["MLook for more"])

    page.get_by_role("link", name="About").click()
    # Streamlit clears the old page on one message, and changes the address on a later one.
    expect(page).to_have_url(f"{server.url}/about")
    expect(page.locator(".review")).to_have_count(0)
    page.get_by_role("link", name="Review", exact=True).first.click()
    press(page, "Continue “Trial” as a")
    expect(page.get_by_text("You have judged 3 stories")).to_be_visible()


def test_a_failed_write_shows_an_error_and_keeps_the_story(server, database, new_page):
    review = make_set(database)
    page = new_page(personal(server, join(review, "a").token))
    expect_story(page, A)

    def run(statement):
        with database.writing() as connection:
            connection.exec_driver_sql(statement)

    run(
        "CREATE TRIGGER broken BEFORE UPDATE ON review_judgments "
        "BEGIN SELECT RAISE(ABORT, 'disk is full'); END"
    )
    try:
        answer(page, A, "b")
        expect(page.get_by_role("alert")).to_contain_text(re.compile("not saved.*disk is full"))
    finally:
        run("DROP TRIGGER broken")
    expect_story(page, A)
    expect(page.locator('[aria-pressed="true"]')).to_contain_text("Both")
    assert answers(review) == [[], [], []]
    page.keyboard.press("Enter")
    expect(page.locator(".revealed")).to_be_visible()

    page.route("**/ui/review/check", lambda route: route.abort())
    page.get_by_label("Note", exact=True).fill("Keep this.")
    press(page, "Next")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    expect(page.locator('.stage[aria-busy="true"]')).to_have_count(0)
    page.unroute("**/ui/review/check")
    press(page, "Next")
    expect_story(page, B)
    [stored] = records.read(review).entries[0].judgments
    assert (stored.blind, stored.note) == ("both", "Keep this.")


def test_a_visitor_reads_no_set_and_a_first_format_verdict_displays(server, database, new_page):
    review = owner.ReviewSet(database, 1)
    token = review.reissue(1)
    page = new_page("")
    received = listen_to(page)
    page.goto(f"{server.url}/review")
    page.get_by_label("Owner's token").fill(token)
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("not the owner's token")
    expect(page.locator("input[type=file]")).to_have_count(0)
    assert "First format" not in received()
    assert page.request.get(f"{server.url}/ui/review/export/1/judgments.csv").status == 403
    assert server.call("/ui/review/reveal", {"token": token[:-1], "story": 1})[0] == 400

    page.goto(personal(server, token))
    expect(page.locator(".revealed .plot p").last).to_have_text(C.plot[-1])
    press(page, "Back")
    expect(page.locator(".revealed .plot p").last).to_have_text(B.plot[-1])
    press(page, "Back")
    expect(page.locator(".revealed .plot p").last).to_have_text(A.plot[-1])
    expect(page.get_by_label("Note", exact=True)).to_have_value("A scripted note.")
