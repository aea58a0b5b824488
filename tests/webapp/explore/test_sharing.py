"""Links, downloads, the frame, the gallery and the presenter view, in Chromium."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import segno
from playwright.sync_api import expect

from demn.data import samples
from demn.engine import engine
from demn.text.story import Story
from tests.pages import (
    AWKWARD,
    address,
    download,
    edit,
    expect_effects,
    expect_solved,
    field,
    press,
    settle,
    values,
    write,
)
from tests.support import STORY, free_port, local_host, serving, write_stories
from webapp.shared import links

SHORTEST = Story(("Ana ran.", "Rain."), ("No.", "Yes."))
LONGEST = Story(
    (f"Ana {'wandered aimlessly ' * 9}again.",) * 12,
    (f"She {'gradually recovered ' * 14}soon.", f"She {'eventually collapsed ' * 14}there."),
)


def test_a_link_restores_story_and_view_across_a_restart(tmp_path, new_page):
    port = free_port()
    with serving(tmp_path, port=port) as first:
        page = new_page(first.url)
        settle(page)
        write(page, "\n".join(AWKWARD.plot), ("a & b #c 100%", AWKWARD.endings[1]))
        story = Story(AWKWARD.plot, ("a & b #c 100%", AWKWARD.endings[1]))
        expect_solved(page, story)
        press(page, "Look inside")
        page.locator('[data-part="matching"]').click()
        press(page, "Take it away")
        link = page.get_by_label("Link to this story").input_value()
        expect(page.locator(".warning")).to_contain_text("points at localhost")
        code = segno.make_qr(link, error="l").svg_data_uri(light="#fff", omitsize=True)
        expect(page.get_by_alt_text("QR code")).to_have_attribute("src", code)
    with serving(tmp_path, port=port, DEMN_PUBLIC_URL="https://demn.example/") as second:
        visitor = new_page(link)
        expect_solved(visitor, story)
        expect(visitor.locator(".detail h3")).to_have_text("Option-climax attention")
        press(visitor, "Take it away")
        public = link.replace(second.url, "https://demn.example")
        expect(visitor.get_by_label("Link to this story")).to_have_value(public)
        expect(visitor.locator(".warning")).to_have_count(0)
        edit(page, ending_1="She won.")  # the tab that stayed open goes on working
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-connection-state", "CONNECTED"
        )
        press(page, "Predict")
        expect_solved(page, Story(story.plot, ("She won.", story.endings[1])))
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"smile" not in stored
    assert links.encode(story).encode() not in stored


def test_back_forward_and_reload(server, new_page):
    page = new_page(server.url)
    settle(page)
    for story in STORY, SHORTEST:
        write(page, "\n".join(story.plot), story.endings)
        expect_solved(page, story)
    for move, story in (
        (page.go_back, STORY),
        (page.go_back, samples.opening()),
        (page.go_forward, STORY),
    ):
        move()
        expect_solved(page, story)


def test_a_link_goes_to_its_view_which_outlasts_a_reload(server, new_page):
    page = new_page(address(server, STORY, "inside.turn2.1"))
    expect(page.locator(".architecture")).to_be_in_viewport()
    press(page, "Take it away")
    page.reload()
    expect(page.get_by_label("Link to this story")).to_have_value(re.compile("v=inside.turn2.1$"))


def test_take_it_away_needs_nothing_newer_than_safari_16(server, new_page):
    page = new_page(None)
    page.add_init_script(
        "delete URL.canParse; delete URL.parse; delete URLSearchParams.prototype.size;"
        "delete Element.prototype.checkVisibility"
    )
    page.goto(address(server, STORY, "share"))
    expect(page.get_by_label("Link to this story")).to_have_value(address(server, STORY))
    assert "marathon" in download(page, re.compile("^Story: download")).path().read_text("utf-8")


def test_downloads_and_talks_say_whether_the_model_was_right(server, new_page, tmp_path):
    page = new_page(server.url)
    settle(page)
    write(page, " ".join(STORY.plot), STORY.endings)
    wrong = 3 - expect_solved(page, STORY).choice
    press(page, f"I meant {wrong}")
    press(page, "Take it away")
    assert json.loads(download(page, "JSON").path().read_text("utf-8"))["answer"] == wrong
    download(page, "HTML").save_as(tmp_path / "one.html")
    press(page, "Present")
    press(page, "Add this story")
    download(page, "Download the talk").save_as(tmp_path / "talk.html")
    press(page, "Present the talk")
    page.locator(".screen").press("End")
    copies = [new_page((tmp_path / name).as_uri()) for name in ("one.html", "talk.html")]
    for shown in page.locator(".stage"), *copies:
        expect(shown.locator(".badge.wrong")).to_have_text(f"✗ the real ending is {wrong}")


def test_two_tabs_add_to_one_talk(server, new_page):
    first = new_page(address(server, STORY, "present"))
    second = first.context.new_page()
    second.goto(address(server, SHORTEST, "present"))
    for page in first, second:
        settle(page)
    for page in first, second:
        press(page, "Add this story")
    expect(second.locator(".entry")).to_contain_text([STORY.plot[0], SHORTEST.plot[0]])
    press(first, "Remove story 1")
    expect(first.locator(".entry")).to_contain_text([SHORTEST.plot[0]])


def test_another_site_can_embed_a_story(server, new_page):
    page = new_page(address(server, AWKWARD, "share"))
    frame = page.get_by_label("HTML to embed").input_value()

    def handle(request):
        request.send_response(200)
        request.send_header("Content-Type", "text/html")
        request.end_headers()
        request.wfile.write(frame.encode())

    with local_host(handle) as site:
        page.goto(site)
        inside = page.frame_locator("iframe")
        expect(inside.locator("div.sentence")).to_have_text(list(AWKWARD.plot))
        press(inside, "Measure the rest")  # it is longer than what is measured unasked
        expect_effects(inside, AWKWARD)
        margin = engine.explain(AWKWARD, "bilstm").margin
        assert values(inside.locator(".summary"), "margin") == pytest.approx([margin], abs=1e-3)
        expect(inside.locator("button, textarea, img")).to_have_count(0)


def test_predict_writes_a_gallery_that_needs_no_server(demn, new_page, tmp_path):
    stories = [replace(STORY, id="a", answer=2), replace(AWKWARD, id="b", answer=1)]
    command = (
        "predict",
        write_stories(tmp_path / "stories.jsonl", stories),
        "--checkpoint",
        "bilstm",
    )
    assert "--explain" in demn(*command, "--html", tmp_path / "all.html")[2]
    assert "ends in .html" in demn(*command, "--explain", "--html", command[1])[2]
    status, printed, _ = demn(*command, "--explain", "--html", tmp_path / "all.html")
    assert (status, len(printed.splitlines())) == (0, 2)
    page = new_page((tmp_path / "all.html").as_uri(), offline=True)
    for n, story in enumerate(stories):
        article = page.locator("article").nth(n)
        expect(article.locator("div.sentence")).to_have_text(list(story.plot))
        expect(article.locator(".badge")).to_contain_text("real ending")
        expect_effects(article, story)


def test_a_damaged_link_gets_a_message(server, new_page):
    page = new_page(address(server, STORY).replace("&m=bilstm", "")[:-9])
    expect(page.locator(".problem")).to_contain_text("This link is damaged")
    expect_solved(page, samples.opening())


def test_downloads_hold_the_story_as_text(server, new_page, tmp_path):
    page = new_page(address(server, AWKWARD, "share"))
    explanation = expect_solved(page, AWKWARD)
    saved = json.loads(download(page, "JSON").path().read_text("utf-8"))
    assert (saved["plot"], saved["words"]) == (list(AWKWARD.plot), explanation.to_json()["words"])
    assert saved["margin"] == pytest.approx(explanation.margin, abs=1e-3)
    for name, text in (
        ("Breakdown", "(exposition)"),
        ("Distillation", "5$/hour"),
        ("Memory", "1999"),
    ):
        picture = ElementTree.parse(download(page, re.compile(f"^{name}: download")).path())
        assert text in " ".join(picture.getroot().itertext())

    download(page, "HTML").save_as(tmp_path / "saved.html")
    copy = new_page((tmp_path / "saved.html").as_uri(), offline=True)
    expect(copy.locator(".kept .prose").first).to_have_text(" ".join(AWKWARD.plot[:-1]))
    assert values(copy.locator(".summary"), "margin") == [saved["margin"]]
    for part in "turn2", "exposition":
        copy.locator(f'[data-part="{part}"]').click()
        expect(copy.locator(".detail .figure").first).to_be_visible()
    expect(copy.locator("img")).to_have_count(0)


def walk(page, key, steps):
    """The title of each step, none of which may scroll or be cut off."""
    titles = []
    for _ in range(steps):
        page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        titles.append(page.locator(".screen > h2").inner_text())
        fits = "e => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth"
        assert page.locator(".stage").evaluate(fits), titles[-1]
        assert page.locator("dialog.presenter").evaluate(fits), titles[-1]
        page.keyboard.press(key)
    return titles


@pytest.mark.parametrize("story", [SHORTEST, STORY, LONGEST], ids=["shortest", "usual", "longest"])
def test_every_step_fits_the_projector_and_needs_no_server(server, new_page, story):
    page = new_page(address(server, story, "present"), 1920, 1080)
    explanation = expect_solved(page, story)
    page.context.set_offline(True)
    press(page, "Start presenting")
    titles = walk(page, "PageDown", 8)
    openings = ["The plot", "Which", "Matching", "Distillation", *["Memory"] * 3, "The verdict"]
    assert all(map(str.startswith, titles, openings))
    assert values(page.locator(".stage .summary"), "margin") == pytest.approx(
        [explanation.margin], abs=1e-3
    )
    page.set_viewport_size({"width": 1024, "height": 768})
    assert walk(page, "ArrowLeft", 8) == titles[::-1]
    page.keyboard.press("Escape")
    expect(page.locator("dialog.presenter")).to_have_count(0)


def test_a_talk_is_collected_presented_and_downloaded(server, new_page, tmp_path):
    page = new_page(None)
    for story in STORY, AWKWARD:
        page.goto(address(server, story, "present"))
        expect_solved(page, story)
        press(page, "Add this story")
    page.reload()
    expect_solved(page, AWKWARD)
    press(page, "Move story 2 up")
    download(page, "Download the talk").save_as(tmp_path / "talk.html")
    press(page, "Present the talk")
    copy = new_page((tmp_path / "talk.html").as_uri(), offline=True)
    steps = []
    for each in page, copy:
        expect(each.locator(".stage")).to_contain_text(AWKWARD.plot[2])
        steps.append(walk(each, "ArrowRight", 16))
        expect(each.locator(".where")).to_have_text("Story 2 of 2 · Step 8 of 8")
        expect(each.locator(".stage")).to_contain_text(STORY.endings[1])
    assert steps[0] == steps[1]


def test_links_and_a_talk_of_format_1_open(server, new_page):
    """As the first release wrote them."""
    code = "1.eNqLjlZyzEtUKErM01PSUfIsedQws1jBVFVBTSE3vyhVTylWJ1opMrUYJOmXD-TGAgB6qA6S"
    story = Story(("Ana ran.", "It’s 5% & more."), ("Yes.", "No."))
    entry = {"code": code, "checkpoint": "bilstm", "model": "BiLSTM", "title": "Ana ran."}
    page = new_page(f"{server.url}/#s={code}&m=bilstm&v=inside.turn3.2")
    expect_solved(page, story)
    expect(page.locator(".detail h3").first).to_contain_text("Turn 3")
    expect(page.locator('.tab .choice [aria-pressed="true"]')).to_have_text("Ending 2")

    talk = json.dumps({"format": 1, "stories": [entry]})
    page.evaluate("talk => localStorage.setItem('demn.talk', talk)", talk)
    page.goto(address(server, STORY, "present"))
    expect_solved(page, STORY)
    expect(page.locator(".entry span")).to_have_text("Ana ran. (BiLSTM)")
    press(page, "Present the talk")
    expect(page.locator(".stage")).to_contain_text(story.plot[1])

    code = "1.eJyLVjrcmZuZk6pQnppXolCSr1CSkaqQn5aWmZyqp6SjFJ6RWpSqkFmsAFFlrxQLAMLXEaU"
    page.goto(f"{server.url}/lecture#m=memnet&s={code}&v=2")
    expect(field(page, "Question")).to_have_value("Where is Émile?")
    expect(page.locator(".steps .where")).to_have_text("Step 2 of 5")
