"""Many visitors at once. They run on the same cores as the server."""

import asyncio
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median, quantiles

from benchmark import page, rows, servers
from benchmark.visitor import visit
from demn.data import corpora
from demn.text.story import Story

ROUNDS = 3


@contextmanager
def _warm(model: str = "deberta") -> Iterator[tuple[servers.Server, list[Story]]]:
    """The app once it has had a few visitors, and stories that it has not seen."""
    stories = list(corpora.stories(corpora.TEST))
    with servers.running(models=f"{model},bilstm") as app:
        app.wait_until_ready(model)
        for _ in range(5):
            asyncio.run(visit(app.url, stories.pop()))
        yield app, stories


def _crowd(url: str, stories: Sequence[Story], *, by_link: bool = False) -> tuple[list[float], int]:
    """Each arrives at a random moment of ten seconds. Gives their milliseconds, and the errors."""
    rng = random.Random(len(stories))

    async def arrive(story: Story, delay: float) -> float:
        await asyncio.sleep(delay)
        return 1000 * await visit(url, story, by_link=by_link)

    async def everyone() -> list[float | BaseException]:
        visits = (arrive(story, rng.uniform(0, 10)) for story in stories)
        return await asyncio.gather(*visits, return_exceptions=True)

    with ThreadPoolExecutor() as pool:  # Playwright may have this thread's event loop
        outcomes = pool.submit(asyncio.run, everyone()).result()
    waits = [wait for wait in outcomes if isinstance(wait, float)]
    return waits, len(stories) - len(waits)


def p95(waits: Sequence[float]) -> float:
    return quantiles(waits, n=20, method="inclusive")[-1]


def one_link() -> Iterator[str]:
    with _warm() as (app, stories):
        links = [stories.pop() for _ in range(11)]
        new, cached = (
            median(1000 * asyncio.run(visit(app.url, story, by_link=True)) for story in links)
            for _ in range(2)
        )
        before = app.state()["calls"]
        waits, errors = _crowd(app.url, [stories.pop()] * 100, by_link=True)
        calls = app.state()["calls"] - before
        own, refused = _crowd(app.url, stories[:100])
    yield rows.compared("100 visitors open one link in 10 s, p95", p95(waits), new, "ms", at_most=3)
    yield rows.compared("… against one visitor who finds it cached", p95(waits), cached, "ms")
    counts = f"{errors}, {calls}"
    yield rows.stated("… errors and model calls", counts, "0, 1", met=counts == "0, 1")
    outcome = f"{p95(own) / 1000:.1f} s, {refused}"
    yield rows.stated("100 visitors send new stories in 10 s (p95, number told “busy”)", outcome)


def beside_a_file() -> Iterator[str]:
    with _warm() as (app, stories), page.chromium() as browser:

        def rounds() -> float:
            crowds = [_crowd(app.url, [stories.pop() for _ in range(20)]) for _ in range(ROUNDS)]
            assert not any(errors for _, errors in crowds)
            return p95([wait for waits, _ in crowds for wait in waits])

        quiet = rounds()
        progress = page.upload(browser, app.url, corpora.VALIDATION.require())
        before = progress()
        loaded = rounds()
        scored = progress() - before
    measure = "20 visitors with their own stories while a file is scored, p95"
    yield rows.compared(measure, loaded, quiet, "ms", at_most=1.5)
    yield rows.stated(f"… stories of the file scored in those {10 * ROUNDS} s", str(scored))


def _visit_all(url: str, stories: Sequence[Story], together: int = 4) -> None:
    async def one_by_one(some: Sequence[Story]) -> None:
        for story in some:
            await visit(url, story)

    async def everyone() -> None:
        await asyncio.gather(*(one_by_one(stories[n::together]) for n in range(together)))

    asyncio.run(everyone())


def many_visits() -> Iterator[str]:
    with _warm() as (app, stories):
        _visit_all(app.url, stories[:100])
        early, started = servers.megabytes(app.pid), time.perf_counter()
        _visit_all(app.url, stories[100:1000])
        late, rate = servers.megabytes(app.pid), 900 / (time.perf_counter() - started)
        peak = servers.megabytes(app.pid, "VmHWM")
    measure = "Server memory after 1,000 visits, against 100 visits"
    yield rows.compared(measure, late, early, "MB", at_most=1.1)
    yield rows.stated("… at its peak", rows.amount(peak, "MB"), "< 2,500 MB", met=peak < 2500)
    yield rows.stated("… visits with a new story, four at a time", rows.amount(rate, "a second"))
    with _warm("bilstm") as (app, stories):
        started = time.perf_counter()
        _visit_all(app.url, stories[:200])
        rate, peak = 200 / (time.perf_counter() - started), servers.megabytes(app.pid, "VmHWM")
    outcome = f"{rows.amount(peak, 'MB')}, {rows.amount(rate, 'a second')}"
    yield rows.stated("`bilstm` alone over 200 visits (peak memory, visit rate)", outcome)
