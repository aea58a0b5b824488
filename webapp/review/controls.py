"""Controls that the owner's panels share."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from demn.errors import DemnError
from demn.review import constants, owner
from webapp.shared import access


def action(label: str, work: Callable[[], object], **options: Any) -> None:
    """A button whose work is done before the page is drawn again. A text that `work` returns is
    announced, as Markdown, so it must not quote anyone."""

    def attempt() -> None:
        try:
            if not access.signed_in():  # a callback runs before the page's own check
                raise DemnError("You have signed out, so nothing was changed.")
            if isinstance(outcome := work(), str):
                st.toast(outcome)
        except DemnError as error:
            st.toast(str(error), icon=":material/error:", duration="infinite")

    st.button(label, on_click=attempt, **options)


def instructions(
    key: str,
    title: str = "",
    guidelines: str = "",
    per_story: int | Literal["min"] = "min",
    causes: str = "",
) -> Callable[[], dict[str, Any]]:
    """The fields of a set that can change later. Returns what reads them, also in a callback."""
    st.text_input("Title", title, key=f"{key}-title", persist_state="session")
    st.text_area(
        "Guidelines",
        guidelines,
        height=150,
        placeholder="Choose the ending that follows best. Choose both only if you cannot tell.",
        key=f"{key}-guidelines",
        persist_state="session",
    )
    st.number_input(
        "People who judge each story",
        1,
        constants.MAX_PER_STORY,
        per_story,
        key=f"{key}-per_story",
        persist_state="session",
        width=240,
    )
    st.text_area(
        "Causes that annotators can tag, one to a line",
        causes,
        height=120,
        key=f"{key}-causes",
        persist_state="session",
    )
    return lambda: {name: st.session_state[f"{key}-{name}"] for name in owner.EDITABLE}
