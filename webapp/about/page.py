"""About: the task and the model in two minutes; in a second tab, the paper's experiments."""

import re
from pathlib import Path

import streamlit as st

from demn.checkpoint.metadata import BUILT_IN, Checkpoint
from demn.errors import DemnError
from demn.evaluation import formatting


def overview() -> None:
    text = Path(__file__).with_name("overview.md").read_text(encoding="utf-8")
    try:
        scores = {title: Checkpoint.open(name).scores for name, title in BUILT_IN.items()}
        tables = f"{formatting.table(scores)}\n\n{formatting.kinds_table(scores)}"
        best = next(iter(scores))
        text = text.replace("<!-- headline -->", f"**{best}** {formatting.headline(scores[best])}")
        text = text.replace("<!-- scores -->", tables)
    except DemnError as error:
        st.text(str(error))
        text = re.sub("<!--.*?-->", "", text)
    st.markdown(text, anchors=False)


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
