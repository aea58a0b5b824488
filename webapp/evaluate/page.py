"""Evaluate: how a model does on the test set, or on a file of stories."""

import streamlit as st

from demn.checkpoint import metadata
from demn.engine import engine
from demn.errors import DemnError
from webapp.evaluate import panels, scoring
from webapp.evaluate.results import Results, recorded
from webapp.shared import access, plain, status, upload

drawn = status.snapshot()
with st.container(horizontal=True, gap="medium"):
    source = st.segmented_control(
        "Stories",
        ["Test set", "Your file"],
        default="Test set",
        required=True,
        key="source",
        persist_state="session",
    )
    wanted = st.segmented_control(
        "Model",
        engine.offered,
        default=engine.offered[0],
        required=True,
        format_func=metadata.title,
        key="evaluated",
        persist_state="session",
    )

results: Results | None = None
if source == "Your file":
    with st.container(border=True):
        limit = upload.OWNER_STORIES if access.is_owner() else upload.VISITOR_STORIES
        chosen = upload.choose_stories("evaluate", limit)
        results = scoring.score(chosen, wanted)
else:
    plain.style()
    try:
        results = recorded(wanted, with_stories=engine.corpus.state == "ready")
    except DemnError as error:
        plain.notice(str(error), "problem")

if results:
    panels.figures(results)
    if results.rows:
        panels.stories(results)
    else:
        why = engine.corpus.reason or "It is on its way."
        plain.notice(
            f"These are the checkpoint's recorded scores. The table needs the test set. {why}"
        )
status.follow(drawn)
