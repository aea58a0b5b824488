"""docs/improving.md from start to end, in a browser. The stories are model-written."""

import json
import re
import shlex
import sys

from playwright.sync_api import expect

from demn.data import samples
from demn.engine import engine
from demn.evaluation.comparison import Comparison
from demn.evaluation.slices import is_right
from demn.files import read_rows, story_cells, write_table
from tests.pages import press
from tests.reviewing import answer, enter
from tests.support import serving
from tests.webapp.evaluate.test_page import send

TOKEN = "the-owner-of-this-test"
CAUSE = "Sums & <b>times</b>"


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def choose(page, key, option):
    page.locator(f'[class*="st-key-{key}"]').get_by_text(option, exact=True).click()


def test_from_mistakes_to_a_better_model(tmp_path, new_page, demn, bilstm, monkeypatch):
    verdicts = list(engine.predict(samples.examples(), "bilstm"))
    wrong = [each.story for each in verdicts if not is_right(each)][:10]
    right = [each.story for each in verdicts if is_right(each)][:6]
    rows = [
        story_cells(s, extras={"kind": "hard" if s in wrong else "easy"}) for s in right + wrong
    ]
    file = write_table(rows, "csv")

    with serving(tmp_path, DEMN_OWNER_TOKEN=TOKEN) as server:
        lead = new_page(f"{server.url}/review#owner={TOKEN}")
        expect(lead.get_by_text("A new review set")).to_be_visible()
        lead.goto(f"{server.url}/evaluate")
        lead.get_by_text("Your file").click()
        send(lead, file)
        press(lead, "Score 16 stories with BiLSTM")
        worst = lead.locator(".demn-bar").first
        expect(worst).to_contain_text(re.compile("hard.*0 of 10 right"))
        worst.click(force=True)  # its button lies over it
        expect(lead.locator(".scored .plot")).to_have_text([" ".join(s.plot) for s in wrong])

        press(lead, "Send 10 to Review")
        lead.get_by_label("Causes").fill(f"{CAUSE}\nIrony")
        lead.get_by_label("People who judge each story").fill("1")
        lead.keyboard.press("Enter")
        press(lead, "Make a set of 10 stories")
        annotator = new_page(lead.locator(".st-key-invitation pre").inner_text())
        enter(annotator, "Ana")
        expect(annotator.get_by_role("heading", level=1)).to_have_text("stories.csv")  # no hint
        for story in wrong:
            answer(annotator, story, "b" if story == wrong[-1] else story.answer)
            expect(annotator.locator(".revealed")).to_be_visible()
            expect(annotator.locator('.stage[aria-busy="true"]')).to_have_count(0)
            if story == wrong[0]:
                annotator.keyboard.press("t")
                annotator.get_by_role("textbox", name="Note").fill("It missed the clue.")
                annotator.keyboard.press("Escape")
                annotator.keyboard.press("e")
                expect(annotator.locator(".twin-ending")).to_have_text(
                    story.endings[2 - story.answer]
                )
                twin = (*story.plot[:-1], "It was all a dream.")
                annotator.get_by_label("The twin's plot").fill("\n".join(twin))
            annotator.get_by_role("button", name="Next").click()
        expect(annotator.get_by_text("10 judged · 0 left")).to_be_visible()

        press(lead, "Refresh")
        tab(lead, "Disagreements")
        press(lead, "Both")
        expect(lead.get_by_text("Story 10 is settled: both.")).to_be_visible()
        tab(lead, "Checks of the model")
        expect(lead.locator(".demn-bar b").first).to_have_text(CAUSE)
        press(lead, "Show 1")
        tagged = lead.locator(".review-story").filter(has_text="It missed the clue.")
        expect(tagged).to_contain_text(" ".join(wrong[0].plot))
        tab(lead, "Twins")
        expect(lead.locator("ins").last).to_contain_text("dream.")
        press(lead, "Accept")
        tab(lead, "Export")
        table = lead.locator(".st-key-export-training")
        expect(table).to_contain_text("11 rows")
        link = table.get_by_role("link", name="CSV").evaluate("link => link.href")
        export = tmp_path / "review-1-training.csv"
        export.write_bytes(lead.request.get(link).body())
        train, serve = lead.locator(".st-key-commands pre").inner_text().strip().splitlines()

    taught = {row.story.plot: row for row in read_rows(export)}
    assert taught[twin].story.answer == 3 - wrong[0].answer
    assert taught[wrong[-1].plot].extras["outcome"] == "both"
    monkeypatch.chdir(tmp_path)
    status, out, err = demn(*shlex.split(train)[1:])
    assert status == 0, err
    tuned = engine.predict(right + wrong, str(tmp_path / json.loads(out)["checkpoint"]))
    both = Comparison(list(engine.predict(right + wrong, "bilstm")), list(tuned))
    assert len(both.fixed) > len(both.broken)

    def loaded(body):
        return body["models"]["review-1"]["state"] == "ready"

    command = [sys.executable, "-m", *shlex.split(serve)]
    with serving(tmp_path, command=command, until=loaded) as server:
        page = new_page(f"{server.url}/evaluate")
        page.get_by_text("Your file").click()
        send(page, file)
        press(page, "Score 16 stories with BiLSTM")
        choose(page, "evaluated", "review-1")
        press(page, "Score 16 stories with review-1")
        expect(page.get_by_role("heading", name="review-1 got")).to_be_visible()
        choose(page, "compared-with", "BiLSTM")
        changes = f"review-1 fixes {len(both.fixed)} and breaks {len(both.broken)}"
        expect(page.get_by_role("heading", name=changes)).to_be_visible()
        expect(page.get_by_text("so this is no fair test")).to_be_visible()
        choose(page, "show", "Fixed")
        expect(page.locator(".scored")).to_have_count(len(both.fixed))
