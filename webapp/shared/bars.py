"""A bar chart whose bars open the stories behind them. Its labels may be anyone's text."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import streamlit as st

from webapp.shared import widgets

PAGE = 8


@dataclass(frozen=True)
class Bar:
    label: str
    length: float  # from 0 to 1
    figure: str
    stories: int
    interval: Sequence[float] | None = None
    mark: float | None = None  # a length to compare with


def chart(bars: Sequence[Bar], key: str) -> str | None:
    """The label of the open bar, which stays open for the session. Needs `plain.style`."""
    state = st.session_state
    opened = state.get(key) if any(bar.label == state.get(key) for bar in bars) else None
    with st.container(gap="xxsmall"):
        for n, bar in enumerate(widgets.one_page(bars, PAGE, f"{key}-page")):
            is_open = bar.label == opened
            with widgets.row(f"bar-{key}-{n}"):
                st.html(_drawn(bar, is_open=is_open))
                st.button(
                    "Close" if is_open else f"Show {bar.stories:,}",
                    key=f"{key}-{n}",
                    type="primary" if is_open else "secondary",
                    on_click=state.__setitem__,
                    args=(key, None if is_open else bar.label),
                    width=115,
                )
    return opened


def _drawn(bar: Bar, *, is_open: bool) -> str:
    parts = f'<i class="length" style="width: {bar.length:.1%}"></i>'
    if bar.interval:
        low, high = bar.interval
        parts += f'<i class="interval" style="left: {low:.1%}; width: {high - low:.1%}"></i>'
    if bar.mark is not None:
        parts += f'<i class="mark" style="left: {bar.mark:.1%}"></i>'
    return (
        f'<div class="demn-bar{" open" * is_open}"><b>{escape(bar.label)}</b>'
        f'<span class="track" aria-hidden="true">{parts}</span>'
        f'<span class="figure">{escape(bar.figure)}</span></div>'
    )
