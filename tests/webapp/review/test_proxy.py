"""The recipe in docs/remote-annotators.md, run on loopback with a self-signed certificate."""

import shutil
import subprocess

from playwright.sync_api import expect

from tests.guides import block, proxy, site
from tests.pages import press
from tests.reviewing import answer, enter, expect_story, on_screen, program, story_rows, upload
from tests.support import PATIENCE, free_port, serving

TOKEN = "0123 & #456789abcdef-é"


def test_annotators_work_over_https_and_resume_from_a_restored_backup(browser, tmp_path):
    program("sqlite3")
    port, app_port, stories = free_port(), free_port(), [row.story for row in story_rows(5)]
    public, live, backups = f"https://127.0.0.1:{port}", tmp_path / "live", tmp_path / "backups"
    for folder in live, backups:
        folder.mkdir()
    changes = {"https://review.example.org": public, "/var/lib/demn": live}
    lines = block("remote-annotators", "ini", changes | {"replace-this-token": TOKEN}).splitlines()
    settings = dict(line.split("=", 1) for line in lines)

    sites = site(tmp_path, port, {":8501": f":{app_port}"})
    with proxy(tmp_path, sites), browser.new_context(ignore_https_errors=True) as context:
        context.set_default_timeout(500 * PATIENCE)
        page = context.new_page()
        with serving(tmp_path, port=app_port, **settings) as server:
            page.goto(f"{public}/review")
            page.get_by_label("Owner's token").fill(TOKEN)
            press(page, "Sign in")
            page.get_by_text("Never").click()
            upload(page, stories, padding="x" * 100_000, more="y" * 120_000)  # over 1 MB in all
            press(page, "Make a set of 5 stories")
            invitation = page.locator(".st-key-invitation pre").inner_text()
            page.goto(invitation)
            link = enter(page, "a")
            for story in stories[:3]:
                answer(page, story, 1)
            expect_story(page, stories[3])
            seen = on_screen(page)
            backup = block(
                "remote-annotators", "sh", {"/var/lib/demn": live, "/var/backups/demn": backups}
            )
            subprocess.run(["sh", "-c", backup], check=True)
            assert page.request.get(f"{public}/_stcore/metrics").status == 404
        answer(page, stories[3], 1)
        expect(page.locator(".trouble")).to_contain_text("not saved")

        for file in live.iterdir():
            file.unlink()
        shutil.copy(*backups.iterdir(), live / "review.db")
        with serving(tmp_path, port=app_port, until=lambda _: True, **settings):
            page.reload()
            expect_story(page, stories[3])
            assert on_screen(page) == seen
            exported = page.request.get(f"{public}/ui/review/export/1/judgments.jsonl").text()
        [cookie] = [each for each in context.cookies() if each["name"] == "demn_owner"]

    assert len(exported.splitlines()) == 3
    assert stories[2].plot[0] in exported
    assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Strict")
    logs = (tmp_path / "access.log").read_text() + server.log.read_text()
    assert "/ui/review/answer" in logs
    assert "456789abcdef" not in logs
    for each in invitation, link:
        assert each.startswith(f"{public}/review?")
        assert each.rpartition(".")[2] not in logs
