"""What a visitor waits for in Chromium, against a one-button Streamlit app."""

import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import requests
from playwright.sync_api import Browser, Page, sync_playwright

from benchmark import rows, servers
from demn.data import corpora

CLICKS = 30
STARTS = 5
_BAR = ".breakdown .amount"

# Clicks, and gives the milliseconds until the frame in which all that `read` names has changed.
_TIME_CLICK = """async (button, selectors) => {
  const hosts = [...document.querySelectorAll(".stBidiComponentIsolated")];
  const roots = [document, ...hosts.map((host) => host.shadowRoot).filter(Boolean)];
  const find = (selector) => roots.map((root) => root.querySelector(selector)).find(Boolean);
  const read = () => selectors.map((selector) => find(selector)?.outerHTML);
  const [before, started] = [read(), performance.now()];
  button.click();
  do {
    await new Promise(requestAnimationFrame);
    if (performance.now() - started > 20_000) throw new Error("The page did not change.");
  } while (read().some((now, n) => !now || now === before[n]));
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - started;
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


def _open(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(1000 * servers.PATIENCE)
    return page


def _wait_for_solved(page: Page) -> None:
    for part in ".verdict .headline", ".kept", _BAR:
        page.locator(part).first.wait_for(state="attached")


def _click(page: Page, *changing: str) -> float:
    page.wait_for_timeout(300)
    button = page.get_by_role("button", name="Predict", exact=True)
    return float(button.evaluate(_TIME_CLICK, changing))


def upload(browser: Browser, url: str, file: Path) -> Callable[[], int]:
    """Starts to score a file on Evaluate. The result tells how many stories are done."""
    page = _open(browser)
    page.goto(f"{url}/evaluate")
    page.get_by_text("Your file").click()
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name=re.compile("^Score")).click()

    def done() -> int:
        text = page.get_by_text(re.compile(r"has scored [1-9]")).inner_text()
        return int(text.split()[3].replace(",", ""))

    return done


def click() -> Iterator[str]:
    with chromium() as browser, servers.running() as app, servers.running(baseline=True) as plain:
        app.wait_until_ready()
        page, button_page = _open(browser), _open(browser)
        page.goto(app.url)
        button_page.goto(plain.url)
        _wait_for_solved(page)
        ours, theirs = [], []
        for story in corpora.stories(corpora.TEST)[:CLICKS]:
            page.locator(".reason[data-whole]").wait_for()  # so that the model is idle
            page.get_by_role("button", name="Edit", exact=True).click()
            for number, text in enumerate((*story.plot, *story.endings)):
                page.locator(".editor textarea").nth(number).fill(text)
            with page.expect_request_finished(lambda r: r.url.endswith("/predict")) as asked:
                took = _click(page, ".verdict .told")
            timing = asked.value.timing
            ours.append(took - (timing["responseStart"] - timing["requestStart"]))
            theirs.append(_click(button_page, '[data-testid="stMarkdown"]'))
    measure = "Predict click to painted result, less the model's time"
    yield rows.compared(measure, median(ours), median(theirs), "ms", at_most=1.5)


def start() -> Iterator[str]:
    story = corpora.stories(corpora.TEST)[0]
    body: dict[str, Any] = {"plot": story.plot, "endings": story.endings}
    body |= {"checkpoint": "deberta", "explain": True}
    ports, solved, fresh, plain = [], [], [], []
    with chromium() as browser:
        for _ in range(STARTS):
            with _open(browser) as page, servers.running() as app:
                ports.append(time.perf_counter() - app.started)
                page.goto(app.url, wait_until="commit")
                _wait_for_solved(page)
                solved.append(time.perf_counter() - app.started)
                app.wait_until_ready()
                requests.post(f"{app.url}/api/predict", json=body, timeout=60).raise_for_status()
                fresh.append(time.perf_counter() - app.started)
            with _open(browser) as page, servers.running(baseline=True) as app:
                page.goto(app.url, wait_until="commit")
                page.get_by_role("button", name="Predict").wait_for()
                plain.append(time.perf_counter() - app.started)
    measure = "Process start to a solved story on screen"
    yield rows.compared(measure, median(solved), median(plain), "s", at_most=2.5)
    yield rows.stated("… to an open port", rows.amount(median(ports), "s"))
    yield rows.stated("… to the first fresh `deberta` explanation", rows.amount(median(fresh), "s"))
