"""The public API, its limits, and the page when the model is busy."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
import requests
from playwright.sync_api import expect

from demn import settings
from demn.data import samples
from demn.errors import DemnError
from tests import rigged
from tests.pages import expect_solved, press, shown_story, write
from tests.support import DUTCH, PATIENCE, STORY, serving
from webapp.routing import limits
from webapp.routing.limits import RateLimiter

BODY = {"plot": STORY.plot, "endings": STORY.endings}


def conforms(server, answer, path, method, status):
    description = server.call("/api/openapi.json")[1]
    content = description["paths"][path][method]["responses"][str(status)]["content"]
    jsonschema.validate(answer, description | content["application/json"]["schema"])


def test_answers_follow_the_published_schema(server):
    conforms(server, server.call("/api/ready")[1], "/api/ready", "get", 200)
    plain, whole = (server.call("/api/predict", BODY | {"explain": e})[1] for e in (False, True))
    for answer in plain, whole:
        conforms(server, answer, "/api/predict", "post", 200)
    assert plain["margin"] == pytest.approx(whole["margin"], abs=1e-4)
    with pytest.raises(jsonschema.ValidationError):
        conforms(server, plain | {"choice": 3}, "/api/predict", "post", 200)


def test_another_language_gets_a_verdict_and_a_warning(server):
    assert server.call("/api/predict", BODY)[1]["warnings"] == []
    for explain in False, True:
        body = {"plot": DUTCH.plot, "endings": DUTCH.endings, "explain": explain}
        status, answer = server.call("/api/predict", body)
        assert (status, "only English" in answer["warnings"][0]) == (200, True)


def test_errors_are_json_and_name_the_cause(server):
    for path, sent, expected, cause in [
        ("/api/nope", None, 404, "No such route"),
        ("/api/predict", b"{", 400, "JSON"),
        ("/api/predict", BODY | {"endings": ["a"]}, 400, "endings"),
        ("/api/predict", BODY | {"plot": "Ana ran."}, 400, "one sentence"),
        ("/api/predict", BODY | {"checkpoint": "../checkpoints/bilstm"}, 404, "No such checkpoint"),
        ("/api/predict", BODY | {"plot": "a" * 200_000}, 413, "200,000 bytes"),
    ]:
        status, answer = server.call(path, sent)
        assert (status, cause in answer["error"]) == (expected, True), answer
        conforms(server, answer, "/api/predict", "post", status)


def test_a_hall_behind_one_address_trips_no_limit(server):
    def ask(story):
        return server.call("/api/predict", {"plot": story.plot, "endings": story.endings})[0]

    with ThreadPoolExecutor(100) as pool:
        assert set(pool.map(ask, samples.examples() * 4)) == {200}


def test_a_rate_limit_is_given_back_evenly_and_remembers_few_addresses(monkeypatch):
    monkeypatch.setattr(limits, "MOST_ADDRESSES", 2)
    now = [0.0]
    limit = RateLimiter(3, lambda: now[0])
    assert [limit.wait("a") for _ in range(5)] + [limit.wait("b")] == [0, 0, 0, 20, 20, 0]
    now[0] = 20
    assert [limit.wait("a") for _ in range(2)] == [0, 20]
    assert [limit.wait(address) for address in "cda"] == [0, 0, 0]


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [("DEMN_RATE_LIMIT", "0", settings.rate_limit), ("DEMN_PRECISION", "int8", settings.precision)],
)
def test_a_bad_setting_is_named(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(DemnError, match=f"{name} is '{value}'"):
        read()


def test_busy_and_over_the_limit_say_when_to_retry_and_the_page_does_so(tmp_path, new_page):
    command = rigged.command(rigged.busy_while_a_file_named_full_exists)
    with serving(tmp_path, command=command, DEMN_RATE_LIMIT="1") as running:

        def ask(address):  # as a proxy on this machine passes it on
            url, headers = f"{running.url}/api/predict", {"X-Forwarded-For": address}
            reply = requests.post(url, json=BODY, headers=headers, timeout=PATIENCE)
            return reply.status_code, "Retry-After" in reply.headers, "error" in reply.json()

        page, addresses = new_page(None), itertools.count()

        def pass_on(route, address=None):
            route.continue_(headers={"X-Forwarded-For": address or f"page{next(addresses)}"})

        page.route("**/ui/explore/*", lambda route: pass_on(route))
        page.goto(running.url)
        expect_solved(page, samples.opening())
        (tmp_path / "full").touch()
        assert [ask("one"), ask("one")] == [(503, True, True), (429, True, True)]
        write(page, " ".join(STORY.plot), STORY.endings)
        expect(page.locator(".note")).to_contain_text("The model is busy")
        expect(page.locator(".queue")).to_have_text("The queue is full.", use_inner_text=True)
        expect(page.locator(".kept")).to_have_count(0)
        assert shown_story(page) == STORY
        (tmp_path / "full").unlink()
        expect_solved(page, STORY)
        assert ask("another") == (200, False, False)

        page.route("**/ui/explore/*", lambda route: pass_on(route, "another"))
        press(page, "Sample")
        expect(page.locator(".problem")).to_contain_text("This address is over its 1 request")
