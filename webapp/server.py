"""Starts the app with its own settings, whatever the working folder."""

import os
import threading
import tomllib
import webbrowser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from demn.engine import engine
from demn.progress import say


def serve(host: str, port: int, *, open_browser: bool) -> None:
    from webapp.app import app

    stored = tomllib.loads((Path(__file__).parent / ".streamlit/config.toml").read_text("utf-8"))
    # Options given to `run` beat Streamlit's environment variables, which should have the last word.
    config = {name: value for name, value in _flatten(stored) if _variable(name) not in os.environ}
    config |= {"server.address": host, "server.port": port}
    local = "127.0.0.1" if host in {"0.0.0.0", "::"} else f"[{host}]" if ":" in host else host
    url = f"http://{local}:{port}"
    say(f"DEMN is starting at {url} with {' and '.join(engine.offered)}")
    if open_browser:
        timer = threading.Timer(1.5, webbrowser.open, [url])
        timer.daemon = True
        timer.start()
    app.run(config=config)


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _variable(option: str) -> str:
    words = "".join(f"_{letter}" if letter.isupper() else letter for letter in option)
    return f"STREAMLIT_{words.replace('.', '_').upper()}"
