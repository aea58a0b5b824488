"""Lets the first page come before PyTorch, whose import holds the interpreter for seconds."""

import threading
import time

from demn.engine import engine
from demn.inference import opening

HEAD_START = 1.5  # seconds, for a browser that is already here to fetch and draw the page
visited = threading.Event()


def page_first() -> None:
    """Loads what Explore needs while the first browser is still loading Streamlit."""
    opening.load(engine.offered[0])
    if visited.is_set():
        time.sleep(HEAD_START)
