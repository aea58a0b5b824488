"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


def one_page(items: Sequence[T], size: int, key: str) -> Sequence[T]:
    """The page that is chosen under `key`, which outlasts a visit elsewhere in the app."""
    pages = -(-len(items) // size)
    page = st.pagination(pages, key=key, persist_state="session") if pages > 1 else 1
    return items[(page - 1) * size : page * size]
