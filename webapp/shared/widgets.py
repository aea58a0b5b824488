"""Streamlit's widgets, as several pages set them up."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

T = TypeVar("T")


def row(key: str | None = None) -> DeltaGenerator:
    """A line of controls and text."""
    return st.container(horizontal=True, vertical_alignment="center", key=key)


def choice(label: str, options: Sequence[T], key: str, first: T | None = None, **more: Any) -> T:
    """One of `options` is always chosen, and stays so during a visit elsewhere in the app."""
    default = first or options[0]
    return st.segmented_control(
        label, options, default=default, required=True, key=key, persist_state="session", **more
    )


def figures(cards: Iterable[tuple[str, str, str]], *, boxed: bool = False) -> None:
    """Each card is a name, a value and a remark. In a box, they share its width."""
    line = st.container(horizontal=True, border=boxed)
    for label, value, remark in cards:
        with line.container(width="stretch" if boxed else 155, gap=None):
            st.metric(label, value)
            st.caption(remark)


def one_page(items: Sequence[T], size: int, key: str) -> Sequence[T]:
    """The page that is chosen under `key`, which outlasts a visit elsewhere in the app."""
    pages = -(-len(items) // size)
    page = st.pagination(pages, key=key, persist_state="session") if pages > 1 else 1
    return items[(page - 1) * size : page * size]
