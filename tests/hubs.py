"""A model hub on loopback, which serves the tiny backbone under any name."""

import hashlib
import threading
from contextlib import contextmanager

from huggingface_hub import constants

from demn import settings
from demn.checkpoint import hub
from tests.support import PATIENCE, local_host

REVISION = "0" * 40


class Hub:
    def __init__(self, folder, cache):
        self.files = {name: (folder / name).read_bytes() for name in hub.FILES}
        self.checksums = {name: hashlib.sha256(c).hexdigest() for name, c in self.files.items()}
        self.cache = cache
        self.sent = []  # (backbone, file)
        self.is_down = False
        self.open = threading.Event()  # weights are held back while this is clear
        self.open.set()

    def pin(self, name):
        source = hub.Pinned(f"tiny/{name}", REVISION)
        hub.CHECKSUMS[source] = tuple(self.checksums.values())
        return source

    def handle(self, request):
        _, _, backbone, *_, name = request.path.split("/")
        if self.is_down or name not in self.files:
            return request.send_error(403)
        request.send_response(200)
        request.send_header("X-Repo-Commit", REVISION)
        request.send_header("ETag", f'"{self.checksums[name]}"')
        request.send_header("Content-Length", len(self.files[name]))
        request.end_headers()
        if request.command == "GET":
            self.sent.append((backbone, name))
            if name == hub.WEIGHTS:
                self.open.wait(PATIENCE)
            request.wfile.write(self.files[name])


@contextmanager
def local_hub(folder, home, monkeypatch):
    """Points the hub's client at it, with an empty cache under `home`, and allows downloads."""
    served = Hub(folder, home / "hub")
    with local_host(lambda request: served.handle(request)) as url:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(served.cache))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(settings, "cache_dir", lambda: home / "cache")
        monkeypatch.setattr(hub, "CHECKSUMS", {})
        monkeypatch.delenv("DEMN_OFFLINE")
        try:
            yield served
        finally:
            monkeypatch.setenv("DEMN_OFFLINE", "1")
            served.open.set()
