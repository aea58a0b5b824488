"""The About page's Results tab, in a browser."""

import os
import re

import pytest
from playwright.sync_api import expect

from demn import settings
from demn.data import samples
from demn.experiments.findings import tabulate
from demn.experiments.paper import BASELINES, CURVES, SETTINGS
from demn.experiments.results import SHIPPED, Results
from tests.pages import edit, expect_story, field, press, serious_violations
from tests.support import serving, write_stories
from webapp.about.wording import points


def test_the_results_tab_shows_the_shipped_runs_and_has_its_own_link(server, new_page):
    table = tabulate(Results.read(SHIPPED))
    page = new_page(f"{server.url}/about")
    page.get_by_role("tab", name="Results").click()
    expect(page).to_have_url(f"{server.url}/about?view=Results")

    page = new_page(page.url, 390, 844, color_scheme="dark")
    for finding in table.findings:
        claim = finding.claim
        row = page.locator(f'tr[data-better="{claim.better}"][data-worse="{claim.worse}"]')
        expect(row.locator(".verdict")).to_contain_text(finding.verdict, ignore_case=True)
        expect(row.locator(".figures b")).to_have_text(points(finding.gap.value, "+"))
    expect(page.locator(".mark-line path")).to_have_count(2 * len(CURVES))
    expect(page.locator(".role-legend-label")).to_have_text(2 * list(CURVES.values()))
    runs = sum(len(row.accuracies) for row in table.rows.values())
    expect(page.locator(".mark-rect.role-mark path")).to_have_count(len(table.rows) + runs)
    marks = page.locator('.mark-symbol [role="graphics-symbol"]')
    drawn = marks.evaluate_all("all => all.map((mark) => mark.ariaLabel)")
    for name, row in table.rows.items():
        assert any(text.startswith(f"{SETTINGS[name].title}: {row.mean:.1%}") for text in drawn)
    assert f"Memory Chains (Liu et al. 2018): {max(BASELINES.values()):.1%}" in drawn
    expect(page.get_by_text("once the test set is here")).to_be_visible()
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert serious_violations(page, ".demn-claims") == []


@pytest.mark.corpus
def test_the_papers_stories_open_in_explore_and_nothing_is_lost(tmp_path, new_page):
    with serving(tmp_path, DEMN_DATA_DIR=os.path.abspath(settings.data_dir())) as running:
        page = new_page(f"{running.url}/about?view=Results")
        titles = [title for title in samples.PAPER_STORIES if "the paper's" in title]
        expect(page.get_by_role("button", name="(the paper's")).to_have_text(titles)

        page.get_by_role("link", name="Explore").click()
        edit(page, ending_1="half typ")
        page.get_by_role("link", name="Evaluate").click()
        page.get_by_text("Your file").click()
        file = write_stories(tmp_path / "mine.jsonl", samples.examples()[:3])
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_role("button", name=re.compile("^Score")).click()
        expect(page.get_by_text("3 of 3 shown")).to_be_visible()
        page.get_by_role("link", name="About").click()
        page.get_by_role("tab", name="Results").click()
        press(page, titles[2])
        expect_story(page, samples.from_papers()[titles[2]])
        press(page, "Continue it")
        expect(field(page, "Ending 1")).to_have_value("half typ")
        page.get_by_role("link", name="Evaluate").click()
        expect(page.get_by_text("3 of 3 shown")).to_be_visible()
