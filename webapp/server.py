"""Starts the app with its own settings, whatever the working folder."""

import sys
import threading
import webbrowser
from pathlib import Path

from demn import settings
from demn.engine import engine
from demn.progress import say


def serve(host: str, port: int, *, open_browser: bool) -> None:
    checks = settings.precision, settings.rate_limit, settings.api_origins, settings.upload_memory
    for read in checks:
        read()  # a bad one stops the start
    local = "127.0.0.1" if host in {"0.0.0.0", "::"} else f"[{host}]" if ":" in host else host
    url = f"http://{local}:{port}"
    say(f"DEMN is starting at {url} with {', '.join(engine.offered)}")
    if open_browser:
        timer = threading.Timer(2, webbrowser.open, [url])
        timer.daemon = True
        timer.start()
    # Streamlit reads .streamlit/config.toml beside its launcher, and puts that folder on the path.
    sys.argv = [str(Path(__file__).with_name("app.py"))]
    from webapp.app import app

    app.run(config={"server.address": host, "server.port": port})
