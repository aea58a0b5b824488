"""Which model answers, on what, and what the others are doing."""

import time

import streamlit as st

from demn.checkpoint.metadata import BUILT_IN
from demn.engine import engine
from webapp.endpoints import RETRY_SECONDS


def notes(wanted: str, name: str | None) -> list[str]:
    """Why `name` answers and not the wanted model, and what is amiss with a GPU."""
    status = engine.status(wanted)
    found = []
    if name != wanted:
        instead = f"{BUILT_IN[name]} answers" if name else ""
        if status.state == "failed":
            found.append(
                f"{instead or 'No model can answer'}{' instead' * bool(name)}. {status.reason}"
            )
        elif name:
            found.append(f"{instead} until {BUILT_IN[wanted]} is ready.")
        else:
            found.append("The model is loading. The verdict will appear here in a moment.")
    found += [
        reason
        for other in engine.offered
        if other != wanted and (reason := engine.status(other).reason)
    ]
    is_loaded = name and engine.answering(name) == name
    return found + (engine.model(name).placement.notes if name and is_loaded else [])


def retry_soon() -> None:
    """Runs the page again in a moment."""
    due = time.monotonic() + RETRY_SECONDS / 2

    @st.fragment(run_every=RETRY_SECONDS)
    def wait() -> None:
        if time.monotonic() > due:
            st.rerun()

    wait()


def snapshot() -> list[str]:
    return [engine.corpus.state, *(engine.status(name).state for name in engine.offered)]


def follow(drawn: list[str]) -> None:
    """Shows download progress, and redraws the page when its state is no longer `drawn`."""

    @st.fragment(run_every=1)
    def poll() -> None:
        if snapshot() != drawn:
            st.rerun()
        for name in engine.offered:
            status = engine.status(name)
            if status.state == "downloading" and status.total:
                size = f"{status.received / 1e6:,.0f} of {status.total / 1e6:,.0f} MB"
                st.progress(
                    min(status.received / status.total, 1.0),
                    f"Downloading {BUILT_IN[name]}: {size}",
                )

    if {"loading", "downloading"} & set(drawn):
        poll()
