"""Which model answers, on what, and what the others are doing."""

from typing import Any

import streamlit as st

from demn.checkpoint import metadata
from demn.engine import engine


def notes(wanted: str, name: str | None) -> list[str]:
    """Why `name` answers and not the wanted model, and what is amiss with a GPU."""
    status = engine.status(wanted)
    found = []
    if name != wanted:
        instead = f"{metadata.title(name)} answers" if name else ""
        if status.state == "failed":
            found.append(
                f"{instead or 'No model can answer'}{' instead' * bool(name)}. {status.reason}"
            )
        elif name:
            found.append(f"{instead} until {metadata.title(wanted)} is ready.")
        else:
            found.append("The model is loading. The verdict will appear here in a moment.")
    found += [
        reason
        for other in engine.offered
        if other != wanted and (reason := engine.status(other).reason)
    ]
    is_loaded = name and engine.answering(name) == name
    return found + (engine.model(name).placement.notes if name and is_loaded else [])


def snapshot() -> list[str]:
    outlook = "unsettled" if engine.unsettled else "settled"
    return [outlook, engine.corpus.state, *(engine.status(name).state for name in engine.offered)]


def loading() -> dict[str, Any]:
    """The `snapshot`, whether it can still change, and how far each download is."""
    states = snapshot()
    downloads = [
        {
            "text": f"Downloading {metadata.title(name)}: "
            f"{status.received / 1e6:,.0f} of {status.total / 1e6:,.0f} MB",
            "share": min(status.received / status.total, 1.0),
        }
        for name in engine.offered
        if (status := engine.status(name)).state == "downloading" and status.total
    ]
    return {"states": states, "pending": "unsettled" in states, "downloads": downloads}


def follow(drawn: list[str]) -> None:
    """For a form: shows download progress, and redraws it when the state is no longer `drawn`."""

    @st.fragment(run_every=1)
    def poll() -> None:
        if snapshot() != drawn:
            st.rerun()
        for download in loading()["downloads"]:
            st.progress(download["share"], download["text"])

    if "unsettled" in drawn or snapshot() != drawn:  # drawing it may have begun a load
        poll()
