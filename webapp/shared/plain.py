"""People's text on a page. Streamlit's own messages would read it as Markdown."""

from html import escape
from typing import Literal

import streamlit as st

from webapp.shared.component import STATIC


def style() -> None:
    """Once on each page that shows a notice or a file's preview."""
    st.html(STATIC / "plain.css")


def notice(text: str, kind: Literal["problem", "warning", "note", "line"] = "note") -> None:
    role = "alert" if kind == "problem" else "status"
    st.html(f'<p class="demn-notice {kind}" role="{role}">{escape(text)}</p>')
