"""The Evaluate page and the upload preview. The stories here are model-written."""

import csv
import io
import json
import re
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora, samples
from demn.engine import engine
from demn.evaluation.summary import summarise
from demn.files import MAX_UPLOAD_BYTES, StoryRow, read_stories, story_cells, write_table
from demn.inference.visitors import Visitor
from tests import rigged
from tests.files.test_reading import as_csv, saved, workbook
from tests.pages import AWKWARD, download, press, shown_story, values
from tests.support import PATIENCE, STORY, serving
from webapp.evaluate import job as jobs
from webapp.evaluate.results import recorded
from webapp.shared.upload import Chosen

STORIES = [*samples.examples()[:11], replace(AWKWARD, id="007", answer=2)]
MARKUP = "$a$ *b* :smile: <i>c<i> ![p](p.png)"


def as_file(stories, **extras):
    return write_table([story_cells(story, extras=extras) for story in stories], "csv")


def send(page, data, name="stories.csv"):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)


def pick(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()  # first, since a scroll closes an open list
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def measure(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def score_button(page):
    return page.get_by_role("button", name=re.compile("^Score"))


@pytest.fixture
def page(server, new_page):
    page = new_page(f"{server.url}/evaluate")
    page.get_by_text("Your file").click()
    return page


def test_without_the_corpus_the_recorded_scores_show_and_say_why_there_is_no_table(
    server, new_page
):
    page = new_page(f"{server.url}/evaluate")
    scores = Checkpoint.open("bilstm").scores["test"]
    expect(measure(page, "Accuracy")).to_have_text(f"{scores['accuracy']:.1%}")
    dots = page.locator('.mark-symbol.role-mark [role="graphics-symbol"]')
    expect(dots).to_have_count(len(scores["reliability"]))
    expect(page.get_by_text("The table needs the test set")).to_contain_text("DEMN_OFFLINE")
    expect(page.locator(".scored")).to_have_count(0)


@pytest.mark.corpus
def test_the_recorded_table_agrees_with_the_recorded_scores_and_the_model():
    results = recorded("bilstm", with_stories=True)
    assert [row.story for row in results.rows] == list(corpora.stories(corpora.TEST))
    right = len(results.filters["Right"])
    assert right / len(results.rows) == pytest.approx(results.report["accuracy"])
    first = results.predictions[:8]
    fresh = engine.predict([each.story for each in first], "bilstm")
    assert [p.margin for p in first] == pytest.approx([p.margin for p in fresh], abs=1e-3)


def test_from_a_file_to_figures_downloads_explore_and_back(page, bilstm):
    predictions = list(engine.predict(STORIES, "bilstm"))
    report = summarise(predictions, bilstm.checkpoint.trained_on)
    send(page, as_file(STORIES, note="=1+1"))
    press(page, "Score 12 stories with BiLSTM")

    right = sum(p.choice == p.story.answer for p in predictions)
    headline = page.get_by_role("heading", name=f"BiLSTM got {right} of 12 right")
    expect(headline).to_be_visible()
    expect(measure(page, "Accuracy")).to_have_text(f"{right / 12:.1%}")
    expect(page.get_by_text("{:.1%}–{:.1%}".format(*report["interval"]))).to_be_visible()
    expect(measure(page, "Trained on")).to_have_text(str(report["trained_on"]))
    error = float(measure(page, "Calibration error").inner_text())
    assert error == pytest.approx(report["calibration_error"]["value"], abs=1e-3)

    files = {
        name: download(page, f"Download {name}", "link").path()
        for name in ("CSV", "XLSX", "JSON Lines")
    }
    for path in files.values():
        assert list(read_stories(path)) == STORIES
    lines = [json.loads(line) for line in files["JSON Lines"].read_text().splitlines()]
    assert [line["margin"] for line in lines] == pytest.approx(
        [p.margin for p in predictions], abs=1e-3
    )
    assert {(line["checkpoint"], line["note"]) for line in lines} == {("bilstm", "=1+1")}
    table = csv.DictReader(io.StringIO(files["CSV"].read_text("utf-8-sig")))
    assert {row["note"] for row in table} == {"'=1+1"}

    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(0)  # too few for it
    plots = page.locator(".scored .plot")
    pick(page, "Order", "Least sure first")
    least_sure = sorted(predictions, key=lambda p: abs(p.margin))[:10]
    expect(plots).to_have_text([" ".join(p.story.plot) for p in least_sure])
    page.get_by_placeholder("Search").fill("5$/HOUR")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 12 shown")).to_be_visible()
    expect(plots).to_have_text([" ".join(AWKWARD.plot)])
    expect(page.locator(".scored .text")).to_have_text(list(AWKWARD.endings))

    press(page, "Explore")
    expect(page.locator(".verdict .odds .text")).to_have_text(list(AWKWARD.endings))
    assert shown_story(page) == AWKWARD
    expect(page.locator(".badge")).to_contain_text("real ending")  # which only the file knows
    shown = values(page.locator(".verdict .summary"), "margin")
    assert shown == pytest.approx([predictions[-1].margin], abs=1e-3)

    page.go_back()
    expect(headline).to_be_visible()
    expect(page.get_by_text("1 of 12 shown")).to_be_visible()
    expect(page.get_by_role("combobox", name="Order")).to_have_value("Least sure first")
    expect(page.get_by_text("stories.csv: 12 rows")).to_be_visible()
    expect(page.get_by_text("before the file or its columns changed")).to_have_count(0)


def test_broken_rows_need_consent_and_no_answers_give_no_accuracy(page):
    rows = [[*story.plot, *story.endings] for story in STORIES[:3]]
    rows[1][-1] = ""
    send(page, as_csv([["s1", "s2", "s3", "s4", "e1", "e2"], *rows]))
    expect(page.get_by_role("region", name="Broken rows")).to_have_text("Row 3: Ending 2 is empty.")
    expect(score_button(page)).to_have_count(0)
    page.get_by_text("Skip 1 broken row and use the other 2").click()
    press(page, "Score 2 stories with BiLSTM")
    expect(page.get_by_role("heading", name="BiLSTM scored 2, with no answers")).to_be_visible()
    expect(page.get_by_test_id("stMetricLabel")).to_have_text(["Trained on"])

    send(page, as_csv([["s1", "s2", "s3", "s4", "e1", "e2"], *rows]), "again.csv")
    expect(page.get_by_text("again.csv: 3 rows")).to_be_visible()
    expect(page.get_by_role("checkbox", name="Skip 1 broken row")).not_to_be_checked()


def test_a_person_picks_the_sheet_and_maps_its_columns_whose_names_stay_text(page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    own = [["Before", "Then", MARKUP, "Bad"], [*AWKWARD.plot[:2], *AWKWARD.endings]]
    usual = [["s1", "s2", "e1", "e2"], *[[*STORY.plot[:2], *STORY.endings]] * 2]
    sheet = "_b_ $x$"
    send(page, saved(workbook(**{sheet: own, "Usual": usual})), f"{MARKUP}.xlsx")
    expect(score_button(page)).to_have_text("Score 2 stories with BiLSTM")
    pick(page, "Sheet", sheet)
    expect(page.get_by_text(f"{MARKUP}.xlsx: 1 row")).to_be_visible()
    expect(page.get_by_role("region", name="First rows").locator("td")).to_have_text(own[1])
    expect(score_button(page)).to_have_count(0)

    page.get_by_text("One column is always the right ending").click()
    pick(page, "Right ending", MARKUP)
    pick(page, "Wrong ending", "Bad")
    page.get_by_role("combobox", name="Plot").click()
    for name in "Before", "Then":
        page.get_by_role("option", name=name).click()
        expect(page.locator("th.exposition").last).to_contain_text(name)
    page.keyboard.press("Escape")
    said = f'The column "{MARKUP}" is the right ending, so every story\'s answer is 1.'
    expect(page.get_by_text(said)).to_be_visible()
    expect(score_button(page)).to_have_text("Score 1 story with BiLSTM")

    page.get_by_text("First row is a header").click()
    expect(page.get_by_text(f"{MARKUP}.xlsx: 2 rows")).to_be_visible()
    assert not [url for url in asked if url.endswith("p.png")]


def test_a_visitor_is_held_to_the_limit_and_can_cancel_a_long_file(page):
    many = [
        replace(STORY, plot=(f"It was day {n}.", *STORY.plot[1:]), answer=2) for n in range(2501)
    ]
    send(page, as_file(many))
    expect(page.get_by_role("alert")).to_have_text(
        "stories.csv: The file has more than 2,500 stories, the limit."
    )
    send(page, as_file(many[:-1]))
    press(page, "Score 2,500 stories with BiLSTM")
    expect(page.get_by_text(re.compile(r"BiLSTM has scored [1-9]\d* of 2,500"))).to_be_visible()
    press(page, "Cancel")
    stopped = page.get_by_text(re.compile("Stopped after")).inner_text()
    done = int(re.search(r"[\d,]+", stopped)[0].replace(",", ""))
    expect(page.get_by_role("heading", name=f"of {done:,} right")).to_be_visible()
    expect(score_button(page)).to_have_text(f"Score the other {2500 - done:,} stories with BiLSTM")


def test_the_owner_has_the_higher_limit(server, new_page):
    page = new_page(None)
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        page.goto(server.owner_link())
    page = page.context.new_page()
    page.goto(f"{server.url}/evaluate")
    page.get_by_text("Your file").click()
    send(page, as_file([STORY] * 2501))
    expect(score_button(page)).to_have_text("Score 2,501 stories with BiLSTM")


def test_a_rerun_reads_nothing_again(monkeypatch):
    def script():
        import streamlit as st

        from webapp.shared.upload import choose_stories

        st.session_state.chosen = choose_stories("file", 100)

    app = AppTest.from_function(script, default_timeout=PATIENCE).run()
    first = app.file_uploader[0].upload("a.csv", as_file(STORIES)).run().session_state.chosen
    assert [row.story for row in first.rows] == STORIES
    for step in "Upload.__init__", "Upload.preview", "Preview.read":
        monkeypatch.delattr(f"demn.files.{step}")
    assert app.run().session_state.chosen is first
    assert not app.exception


def test_the_largest_upload_is_received_in_memory(tmp_path, new_page):
    with serving(tmp_path, command=rigged.command(rigged.logging_what_spills_to_disk)) as running:
        page = new_page(f"{running.url}/evaluate")
        page.get_by_text("Your file").click()
        with page.expect_response(lambda reply: reply.request.method == "PUT") as upload:
            send(page, b"a" * (MAX_UPLOAD_BYTES >> 20) * 10**6)  # the uploader counts decimal MB
        assert upload.value.ok
        assert "spilled" not in running.log.read_text()


def job_of(stories, is_present):
    rows = [StoryRow(n, story, {}) for n, story in enumerate(stories, 1)]
    return jobs.Job(Chosen("stories.csv", rows), "bilstm", Visitor(is_present=is_present))


def finish(job):
    job.start()
    job._thread.join(PATIENCE)
    assert not job.running


def test_a_job_stops_when_its_visitor_has_left_and_can_go_on_later(monkeypatch):
    monkeypatch.setattr(jobs, "RETURN_WITHIN", 0)
    stories, back = samples.examples()[:40], threading.Event()
    job = job_of(stories, lambda: back.is_set() or not job.predictions)
    finish(job)
    assert job.results.report["stories"] == jobs.CHUNK
    back.set()
    finish(job)
    assert [prediction.story for prediction in job.results.predictions] == stories


def test_a_job_outlasts_a_dropped_connection():
    presence = iter([False, True, False])  # away at the start, and again while in the queue
    job = job_of(STORIES, lambda: next(presence, True))
    finish(job)
    assert job.results.report["stories"] == len(STORIES)


def test_a_failure_is_one_line_and_keeps_what_was_scored(monkeypatch):
    predict = engine.predict

    def fail_later(stories, name, chunk):
        if job.predictions:
            raise RuntimeError("out of memory")
        return predict(stories, name, chunk)

    monkeypatch.setattr(engine, "predict", fail_later)
    job = job_of(samples.examples()[:20], lambda: True)
    finish(job)
    assert (job.problem, len(job.results.rows)) == ("Scoring failed (RuntimeError).", jobs.CHUNK)


def test_the_page_does_not_wait_for_pytorch_or_scipy():
    modules = "webapp.evaluate.panels, webapp.evaluate.scoring, webapp.evaluate.slicing"
    code = f"import sys, {modules}; print('torch' in sys.modules or 'scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
