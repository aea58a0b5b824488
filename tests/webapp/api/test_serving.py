"""`demn serve --checkpoint`, and calls from other sites."""

import shutil
import sys

import pytest
from playwright.sync_api import expect

from demn import settings
from demn.checkpoint import metadata
from demn.engine import engine
from demn.errors import DemnError
from tests.cli.test_cli import one_line_error
from tests.pages import address
from tests.support import STORY, local_host, serving

BODY = {"plot": STORY.plot, "endings": STORY.endings}
CALL = """([url, body]) => fetch(url, {
    method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body),
}).then((reply) => reply.json(), () => "refused")"""


def blank_page(request):
    request.send_response(200)
    request.send_header("Content-Type", "text/html")
    request.end_headers()
    request.wfile.write(b"<p>A site</p>")


def test_a_folder_is_offered_by_name_and_only_named_sites_may_call(
    tmp_path, tiny_additive, new_page
):
    folder = shutil.copytree(tiny_additive.checkpoint.folder, tmp_path / "runs" / "my model")
    command = [sys.executable, "-m", "demn", "serve", "--checkpoint", "runs/my model/"]

    def loaded(body):
        return body["models"]["my model"]["state"] == "ready"

    with (
        local_host(blank_page) as named,
        local_host(blank_page) as other,
        serving(tmp_path, command=command, until=loaded, DEMN_API_ORIGINS=f"{named}/") as server,
    ):
        status, answer = server.call("/api/predict", BODY | {"checkpoint": "my model"})
        [wanted] = engine.predict([STORY], tiny_additive.checkpoint.name)
        assert (status, answer["checkpoint"]) == (200, "my model")
        assert answer["fits"] == pytest.approx(wanted.fits, abs=1e-3)
        assert server.call("/api/predict", BODY)[1]["checkpoint"] == "bilstm"
        for path in str(folder), "runs/my model":
            assert server.call("/api/predict", BODY | {"checkpoint": path})[0] == 404

        call = [f"{server.url}/api/predict", BODY]
        assert new_page(named).evaluate(CALL, call)["checkpoint"] == "bilstm"
        assert new_page(other).evaluate(CALL, call) == "refused"

        page = new_page(address(server, STORY, model="my%20model"))
        margin = page.locator("[data-margin]").first
        expect(margin).to_be_attached()
        assert float(margin.get_attribute("data-margin")) == pytest.approx(wanted.margin, abs=1e-3)


def test_a_folder_that_cannot_be_served_stops_the_start(demn, tmp_path, tiny_gated, monkeypatch):
    monkeypatch.setattr(metadata, "SERVED", {})
    first, second, taken, starred = (
        shutil.copytree(tiny_gated.checkpoint.folder, tmp_path / name)
        for name in ("a/mine", "b/mine", "bilstm", "*new*")
    )
    one_line_error(demn("serve", "--checkpoint", tmp_path / "absent"), "No checkpoint")
    one_line_error(demn("serve", "--checkpoint", first, "--checkpoint", second), "called mine too")
    one_line_error(demn("serve", "--checkpoint", taken), "called bilstm too")
    one_line_error(demn("serve", "--checkpoint", starred), "Rename")


def test_origins_are_read_as_a_browser_sends_them(monkeypatch):
    monkeypatch.setenv("DEMN_API_ORIGINS", "HTTPS://Example.org:443/, http://localhost:3000")
    assert settings.api_origins() == ["https://example.org", "http://localhost:3000"]
    for wrong in "*", "example.org", "https://example.org/page":
        monkeypatch.setenv("DEMN_API_ORIGINS", wrong)
        with pytest.raises(DemnError, match="name each site"):
            settings.api_origins()
