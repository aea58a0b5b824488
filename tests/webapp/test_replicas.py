"""The two replicas of docs/deployment.md, behind a real nginx and on one PostgreSQL."""

import re
from contextlib import ExitStack, closing
from urllib.parse import quote

from playwright.sync_api import expect

from demn.review import records
from demn.review.owner import ReviewSet
from demn.storage.database import Database
from tests.guides import block, proxy, site
from tests.pages import press
from tests.reviewing import (
    PASSWORD,
    answer,
    enter,
    expect_story,
    postgres_cluster,
    story_rows,
    upload,
)
from tests.support import PATIENCE, free_port, serving


def test_an_annotator_loses_nothing_when_their_replica_stops(browser, tmp_path):
    port, first, second = (free_port() for _ in range(3))
    public, stories = f"https://127.0.0.1:{port}", [row.story for row in story_rows(4)]
    pool = block("deployment", "nginx", {":8501": f":{first}", ":8502": f":{second}"}, 0)
    passing = {"proxy_pass http://127.0.0.1:8501;": block("deployment", "nginx", {}, 1)}
    with ExitStack() as stack:
        cluster = stack.enter_context(postgres_cluster())
        url = f"postgresql://demn:{quote(PASSWORD)}@127.0.0.1:{cluster}/postgres"
        changes = {
            "https://review.example.org": public,
            "postgresql://USER:PASSWORD@HOST/NAME": url,
        }
        settings = dict(line.split("=", 1) for line in block("deployment", "ini", changes).split())
        replicas = {
            number: stack.enter_context(serving(tmp_path, port=number, until=bool, **settings))
            for number in (first, second)
        }
        for replica in replicas.values():
            replica.wait_for(lambda body: body["ready"])
        stack.enter_context(proxy(tmp_path, pool + site(tmp_path, port, passing)))

        def visitor(name):
            context = browser.new_context(ignore_https_errors=True, user_agent=name)
            stack.enter_context(context)
            context.set_default_timeout(500 * PATIENCE)
            return context.new_page()

        def upstreams(name):
            """The replicas that have answered this visitor."""
            log = (tmp_path / "access.log").read_text()
            return {int(n) for n in re.findall(rf" {name} \S+:(\d+)$", log, re.MULTILINE)}

        for _ in range(24):
            with browser.new_context(ignore_https_errors=True, user_agent="new") as newcomer:
                newcomer.request.get(f"{public}/api/ready")
        assert upstreams("new") == {first, second}  # from one address

        owner = visitor("owner")
        owner.goto(f"{public}/review#owner={settings['DEMN_OWNER_TOKEN']}")
        upload(owner, stories)
        press(owner, "Make a set of 4 stories")
        invitation = owner.locator(".st-key-invitation pre").inner_text()
        assert len(upstreams("owner")) == 1
        owner.close()

        page = visitor("annotator")
        page.goto(invitation)
        enter(page, "a")

        def judge(story, wanted):
            answer(page, story, wanted)
            press(page, "Next")

        judge(stories[0], 1)
        judge(stories[1], 2)
        expect_story(page, stories[2])
        [theirs] = upstreams("annotator")
        replicas[theirs].process.kill()
        replicas[theirs].process.wait()

        judge(stories[2], 2)
        expect_story(page, stories[3])
        page.reload()
        judge(stories[3], "n")
        expect(page.get_by_role("status").first).to_have_text("4 judged · 0 left")
        database = stack.enter_context(closing(Database(url)))
        entries = records.read(ReviewSet(database, 1)).entries
        assert [entry.answers for entry in entries] == [["1"], ["2"], ["2"], ["neither"]]
