"""Stories on their way from Evaluate to a new review set."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from demn.files import StoryRow

_KEY = "sent-stories"


@dataclass(frozen=True)
class Sent:
    name: str  # this and the next may quote the file, so never show them as Markdown
    filters: Sequence[str]
    rows: Sequence[StoryRow]
    model: str
    id: str = field(default_factory=lambda: uuid4().hex)


def send(stories: Sent) -> None:
    st.session_state[_KEY] = stories
    st.switch_page("review/page.py", query_params={"set": "new"})


def waiting() -> Sent | None:
    return st.session_state.get(_KEY)


def clear() -> None:
    st.session_state.pop(_KEY, None)
