"""Which model answers, on what, and what the others are doing."""

import streamlit as st

from demn.catalogue import BUILT_IN
from demn.engine import engine


def notes(wanted: str) -> list[str]:
    """Why the wanted model is not answering, and why a GPU is idle."""
    name, status = engine.answering(wanted), engine.status(wanted)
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
    return found + (engine.model(name).placement.notes if name else [])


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
