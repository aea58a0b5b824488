"""About: the task and the model in two minutes, with scores, limits and credits."""

from pathlib import Path

import streamlit as st

from demn import report
from demn.catalogue import BUILT_IN, Checkpoint
from demn.errors import DemnError

before, after = (
    Path(__file__).with_suffix(".md").read_text(encoding="utf-8").split("<!-- scores -->")
)
with st.container(horizontal_alignment="center"), st.container(width=860):
    st.markdown(before, anchors=False)
    try:
        st.markdown(
            report.table({title: Checkpoint.open(name).scores for name, title in BUILT_IN.items()})
        )
    except DemnError as error:
        st.text(str(error))
    st.markdown(after, anchors=False)
