"""A lecturer and three phones, in Chromium, on SQLite and PostgreSQL."""

import json
from dataclasses import replace

from playwright.sync_api import expect

from demn.engine import engine
from tests.pages import AWKWARD, press, serious_violations
from tests.support import STORY, free_port, serving
from tests.talking import open_talk, prepared, present, talk_of, write_story

MARATHON, SENT = replace(STORY, answer=2), replace(AWKWARD, answer=1)
SLIDES = {"kind": "join"}, {"kind": "vote", "story": 0}, {"kind": "audience"}, {"kind": "score"}


def tap(phone, answer):
    phone.locator(f'[data-answer="{answer}"]').click()
    expect(phone.locator(".outcome")).to_contain_text("Your vote is in")


def chosen(phone):
    return phone.locator('.ballot [aria-pressed="true"]')


def test_a_talk_with_a_vote_a_story_a_reload_and_a_restart(url, tmp_path, new_page):
    settings = {"DATABASE_URL": url, "port": free_port(), "DEMN_OWNER_TOKEN": ""}
    model = engine.verdict(MARATHON, "bilstm").choice
    with serving(tmp_path, **settings) as server:
        page = new_page(server.owner_link(), 1280, 720)
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        page.goto(f"{server.url}/talk")
        prepared(page, 15)
        open_talk(page, talk_of([MARATHON], *SLIDES))
        prepared(page, 4)
        page.get_by_role("button", name="Open a room").dblclick()
        expect(page.locator(".rooms li")).to_have_count(1)
        expect(page.locator(".room .warning")).to_contain_text("demn serve --host 0.0.0.0")
        show = present(page)
        code = show.locator(".room-code").inner_text()

        phones = [new_page(f"{server.url}/join#c={code}", 390, 664) for _ in range(2)]
        ana, ben, cy = *phones, new_page(f"{server.url}/join", 390, 664)
        for typed in "BBBB-BBBB", code.lower().replace("-", " "):
            cy.get_by_label("The code on the screen").fill(typed)
            press(cy, "Join")
            if typed.startswith("BBBB"):
                expect(cy.locator(".problem")).to_contain_text("No room has this code")
        expect(show.locator(".tally")).to_have_text("3 phones are in")
        sizes = "performance.getEntries().map((entry) => entry.decodedBodySize ?? 0)"
        assert 10_000 < sum(ana.evaluate(sizes)) < 50_000

        with ana.expect_response(lambda r: "follow" in r.url and "endings" in r.text()) as heard:
            page.keyboard.press("PageDown")
        assert set(heard.value.json()["screen"]["question"]) == {"id", "plot", "endings", "stage"}
        for phone, answer in (ana, "1"), (ana, "2"), (ben, "both"):
            tap(phone, answer)
        expect(show.locator(".tally")).to_have_text("2 votes")
        assert "%" not in show.locator(".stage").inner_text()
        assert serious_violations(ana, "main") == []
        ben.reload()
        expect(chosen(ben)).to_have_text("Both fit")

    expect(cy.locator(".problem")).to_have_text("Reconnecting…")
    expect(show.locator(".aside")).to_contain_text("not following")
    with serving(tmp_path, **settings) as server:
        tap(cy, "2")
        page.reload()
        expect(show.locator(".tally")).to_have_text("3 votes")
        page.keyboard.press("PageDown")
        expect(show.locator(".takeaway")).to_have_text(
            "The room says “ending 2”, with 2 of 3 votes."
        )
        expect(chosen(ana)).to_contain_text("67%")
        expect(chosen(ana)).to_be_disabled()
        expect(ana.locator(".marks span")).to_have_text(["Your vote"])
        page.keyboard.press("PageDown")
        expect(ana.locator(f'[data-answer="{model}"]')).to_contain_text("The model")
        expect(ana.locator(".correct")).to_have_count(0)
        page.keyboard.press("PageDown")
        points = int(model == 2)
        expect(show.locator(".standing")).to_have_text(f"Room 1 : {points} Model")
        line, tools = (show.locator(part).bounding_box() for part in (".aside", ".slide-tools"))
        assert line["x"] + line["width"] < tools["x"]
        expect(ana.locator(".score dd")).to_have_text(["1 of 1", "1 of 1", f"{points} of 1"])
        expect(ben.locator(".score dd").first).to_have_text("0 of 1")

        press(ben, "Send in a story")
        write_story(ben, SENT)
        page.keyboard.press("PageDown")  # a new slide leaves the draft alone
        expect(ana.locator("h1")).to_have_text("Fool the model")
        expect(ben.locator("form")).to_contain_text("The room keeps your story")
        press(ben, "Send")
        expect(show.locator(".tally")).to_have_text("1 story so far")
        assert "hour" not in page.locator(".talk-page").text_content()
        with page.expect_popup() as opening:
            page.keyboard.press("n")
        notes = opening.value
        expect(notes.locator(".inbox li p").first).to_have_text(" ".join(SENT.plot))
        press(notes, "Pick")
        expect(notes.locator(".upcoming .narration")).to_have_text(" ".join(SENT.plot))
        notes.keyboard.press(" ")
        for screen in show.locator(".stage"), ana.locator(".ballot"):
            expect(screen.locator(".text").first).to_have_text(SENT.endings[0])
            expect(screen.locator("img:not(.room-qr), script")).to_have_count(0)
        tap(ana, "2")
        page.keyboard.press("PageDown")
        page.keyboard.press("PageDown")
        page.keyboard.press("PageDown")
        page.keyboard.press("End")
        points += engine.verdict(SENT, "bilstm").choice == 1
        expect(show.locator(".points-won")).to_have_text(["1", str(points)])
        expect(ana.locator(".score dd").first).to_have_text("1 of 2")
        page.keyboard.press("Escape")

        page.get_by_text("Pick from your phone").click()
        ben.goto(page.get_by_role("textbox", name="The lecturer's link").input_value())
        press(ben, "✓ Picked")
        expect(ben.locator(".inbox button")).to_have_text("Pick")

        token = server.owner_link().partition("#owner=")[2]  # the restart made a new one
        page.request.post(f"{server.url}/ui/review/sign-in", headers={"Authorization": token})
        page.reload()
        with page.expect_download() as arriving:
            page.get_by_role("link", name="votes as jsonl").click()
        rows = map(json.loads, arriving.value.path().read_text().splitlines())
        assert sorted(str(row["vote"]) for row in rows) == ["2", "2", "2", "both"]
        press(page, "Make a review set")
        expect(page.get_by_role("link", name="Open the new review set")).to_be_visible()
        page.on("dialog", lambda question: question.accept())
        press(page, "Close the room")
        expect(cy.locator("h1")).to_have_text("This room is closed")
        expect(page.locator(".rooms li")).to_contain_text("closed · 3 phones · 4 votes · 1 story")
        press(page, "Delete")
        expect(page.locator(".rooms")).to_have_count(0)
