"""The owner's controls, driven without a browser."""

import time
from contextlib import closing

import pytest
from streamlit.testing.v1 import AppTest

from demn.data import corpora
from demn.review import owner, records
from demn.review.verdicts import Recorder
from demn.storage.database import Database
from tests.reviewing import join, judge, make_set, member, story_rows
from tests.support import PATIENCE, ROOT
from webapp.review import service
from webapp.shared import access, story_data, upload


@pytest.fixture
def database(tmp_path, monkeypatch):
    with closing(Database(f"sqlite:///{tmp_path / 'review.db'}")) as opened:
        running = service.Service(opened, Recorder(opened, story_data.highlights))
        monkeypatch.setattr(service, "current", lambda: running)
        monkeypatch.setattr(access, "is_owner", lambda: True)
        monkeypatch.setenv("DEMN_MODELS", "bilstm")
        yield opened


def open_page():
    return AppTest.from_file(ROOT / "webapp/review/page.py", default_timeout=PATIENCE).run()


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def click(page, label):
    labelled(page.button, label).click().run()
    assert not page.exception


def newest(database):
    return records.read(owner.ReviewSet(database, max(owner.titles(database))))


@pytest.mark.corpus
def test_a_sample_of_the_corpus(database, bilstm):
    page = open_page()
    labelled(page.segmented_control, "Stories").set_value("Validation set")
    labelled(page.segmented_control, "Which stories").set_value("A random sample").run()
    click(page, "Make a set of 100 stories")
    names = {entry.name for entry in newest(database).entries}
    assert len(names) == 100
    assert names < {story.id for story in corpora.stories(corpora.VALIDATION)}


def test_the_least_certain_of_a_file_with_the_owners_choices(database, bilstm, monkeypatch):
    chosen = upload.Chosen("batch.csv", story_rows(6))
    monkeypatch.setattr(upload, "choose_stories", lambda *_: chosen)
    page = open_page()
    labelled(page.segmented_control, "Which stories").set_value("The least certain").run()
    labelled(page.number_input, "How many").set_value(2)
    labelled(page.number_input, "People who judge each story").set_value(3)
    labelled(page.segmented_control, "Reveal the model").set_value("end")
    labelled(page.text_input, "Title").set_value("a" * 81).run()
    click(page, "Make a set of 2 stories")
    assert owner.titles(database) == {}
    labelled(page.text_input, "Title").set_value("")
    click(page, "Make a set of 2 stories")
    made = newest(database)
    assert (made.title, made.per_story, made.reveal) == ("batch.csv", 3, "end")
    assert [entry.margin for entry in made.entries] == [None, None]  # it waited for no reasons


def test_the_roster_the_invitation_and_the_settings(database):
    kept, review = make_set(database), make_set(database, per_story=1)
    absent, heir = join(review, "a"), join(review, "b")
    judge(absent, "both")
    page = open_page()
    labelled(page.selectbox, "Who takes over").set_value(member(heir))
    for label in "Reassign", "Revoke link", "Exclude judgments so far", "Revoke invitation":
        click(page, label)
    found = records.read(review)
    assert [(m.revoked, m.held) for m in found.members.values()] == [(True, 0), (False, 2)]
    assert (found.invitation, found.entries[0].answers) == (None, [])

    labelled(page.text_area, "Guidelines").set_value("Read twice.")
    for label in "Save changes", "Count them again", "Make a new invitation", "Both", "Reopen":
        click(page, label)
    found = records.read(review)
    assert (found.guidelines, found.entries[0].answers) == ("Read twice.", ["both"])
    assert found.invitation in page.code[0].value
    assert found.entries[0].ruling is None

    labelled(page.text_input, "Title").set_value(" ")
    click(page, "Save changes")
    assert page.toast[0].value == "Give the set's title."
    assert labelled(page.button, "Delete this set").disabled
    page.checkbox[0].check().run()
    click(page, "Delete this set")
    assert list(owner.titles(database)) == [kept.id]


def test_the_recorder_fills_a_set_in_the_background(database, bilstm):
    review = make_set(database)
    service.current().recorder.start()
    deadline = time.monotonic() + PATIENCE
    while None in (found := {entry.identity for entry in records.read(review).entries}):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert found == {bilstm.checkpoint.identity}
