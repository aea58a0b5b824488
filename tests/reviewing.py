"""Review sets and a private PostgreSQL for the tests. The stories are model-written."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from demn.data import samples
from demn.files import StoryRow, story_cells, write_table
from demn.review import invitations, owner, records
from demn.review.annotator import Annotator
from tests.support import PATIENCE, ROOT, free_port

FIRST_FORMAT = ROOT / "tests" / "data" / "review-0001.db"
PASSWORD = "p@ss-w0rd"


def program(name, *folders):
    """Skips the test without it, or fails where DEMN_TEST_EVERYTHING is set."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if not found:
        missing = pytest.fail if os.environ.get("DEMN_TEST_EVERYTHING") else pytest.skip
        missing(f"no {name} on this machine")
    return Path(found)


@contextmanager
def postgres_cluster():
    """Yields the port of a new cluster on loopback, whose user `demn` needs `PASSWORD`."""
    tools = program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))).parent
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(tool, *arguments):
            command = [tools / tool, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, timeout=PATIENCE)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        port = free_port()
        run("initdb", "-U", "demn", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''")
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def story_rows(count):
    """Every id is the same, and past the examples the texts repeat too."""
    pool = samples.examples()
    stories = (replace(pool[n % len(pool)], id="007") for n in range(count))
    return [StoryRow(n, story, {"batch": n}) for n, story in enumerate(stories, 2)]


def make_set(database, stories=3, title="Trial", **plan):
    rows = story_rows(stories) if isinstance(stories, int) else stories
    return owner.create(database, owner.Plan(title, "bilstm", **plan), rows)


def join(review, name):
    invitation = records.read(review).invitation
    return Annotator(review.database, invitations.join(review.database, invitation, name))


def member(annotator):
    return int(annotator.token.partition(".")[0])


def judge(annotator, *wanted):
    """Answers the next stories: by an ending's text, or with both or neither."""
    state = annotator.state()
    for answer in wanted:
        card = state.queue[0]
        shown = str(card.endings.index(answer) + 1) if answer in card.endings else answer
        state = annotator.answer(card.story, shown)
    return state


def personal(server, token):
    return f"{server.url}/review?as=annotator#me={token}"


def answers(review):
    return [entry.answers for entry in records.read(review).entries]


def on_screen(page):
    """The endings that an annotator is shown, in their order."""
    expect(page.locator(".ending")).to_have_count(2)
    return page.locator(".ending .text").all_text_contents()


def expect_story(page, story):
    expect(page.locator(".blind .plot p")).to_have_text(list(story.plot))
    expect(page.locator('.stage[aria-busy="true"]')).to_have_count(0)


def answer(page, story, wanted):
    """By keyboard. `wanted` is an ending's number in the file, b or n."""
    expect_story(page, story)
    key = wanted if wanted in {"b", "n"} else on_screen(page).index(story.endings[wanted - 1]) + 1
    page.keyboard.press(str(key))
    page.keyboard.press("Enter")


def enter(page, name):
    """Joins from an invitation, and returns the personal link."""
    expect(page.get_by_label("Your name")).to_be_focused()
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    link = page.get_by_role("textbox", name="Your personal link").input_value()
    page.keyboard.press("Enter")
    return link


def upload(page, stories, **extras):
    data = write_table([story_cells(story, extras=extras) for story in stories], "csv")
    file = {"name": "batch.csv", "mimeType": "text/csv", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)
