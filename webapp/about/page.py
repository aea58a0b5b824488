"""About: the task and the model in two minutes; in a second tab, the paper's experiments."""

from pathlib import Path

import streamlit as st

from demn.checkpoint.metadata import BUILT_IN, Checkpoint
from demn.errors import DemnError
from demn.evaluation import formatting


def overview() -> None:
    before, after = (
        Path(__file__).with_name("overview.md").read_text(encoding="utf-8").split("<!-- scores -->")
    )
    st.markdown(before, anchors=False)
    try:
        st.markdown(
            formatting.table(
                {title: Checkpoint.open(name).scores for name, title in BUILT_IN.items()}
            )
        )
    except DemnError as error:
        st.text(str(error))
    st.markdown(after, anchors=False)


def results() -> None:
    from webapp.about.results import show

    try:
        show()
    except DemnError as error:
        st.text(str(error))


with st.container(horizontal_alignment="center"), st.container(width=860):
    tabs = st.tabs(["Overview", "Results"], key="view", on_change="rerun", bind="query-params")
    for tab, draw in zip(tabs, (overview, results), strict=True):
        if tab.open:
            with tab:
                draw()
