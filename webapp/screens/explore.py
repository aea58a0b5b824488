"""Explore: a story, its verdict, and the reasons."""

import streamlit as st

from demn import settings
from demn.checkpoint.metadata import BUILT_IN
from demn.engine import engine
from demn.inference import visitors
from webapp import desk, sessions, solving, status
from webapp.views import breakdown, component, story_data

BUSY = "The model is busy. Your story is kept, and will be read as soon as there is room."


def choose_model() -> None:
    if (chosen := st.session_state.verdict.action) in engine.offered:
        desk.current().model = chosen


@st.fragment  # an action then redraws this alone, and not the navigation
def explore() -> None:
    state, drawn = desk.current(), status.snapshot()
    # Before anything is drawn, so that a new story never stands beside the old verdict.
    with visitors.serving(sessions.visitor_of_this_run()):
        solution = solving.solve(state.story, state.model)
    explanation = solution.explanation
    name = explanation.checkpoint if explanation else engine.answering(state.model)
    header: dict[str, object] = {
        "models": {offered: BUILT_IN[offered] for offered in engine.offered},
        "wanted": state.model,
        "notes": status.notes(state.model, name) + [BUSY] * solution.busy,
    }
    forward: dict[str, object] = {"verdict": header}
    if explanation:
        header |= {"device": solution.source, "change": state.change(explanation)}
        forward["story"] = story_data.everything(explanation)
        forward["workbench"] = {
            "others": {other: BUILT_IN[other] for other in engine.offered if other != name},
            "publicUrl": settings.public_url(),
            "booth": settings.booth(),
        }

    left, right = st.columns([10, 11], gap="small", border=True)
    with left:
        component.show(
            "editor",
            state.editor_data() | {"booth": settings.booth(), "forward": forward},
            on_action=lambda: state.handle(st.session_state.editor.action),
        )
    with right:
        component.show("verdict", {"follows": True}, on_action=choose_model)
        if explanation:
            st.container(key="breakdown").vega_lite_chart(
                breakdown.chart(explanation.breakdown),
                width="stretch",
                alt="How the option, the climax and the exposition add up to the verdict",
            )
            st.caption(
                "**Option** is what the endings alone suggest. **Climax** and **exposition** are "
                "what each adds, found by scoring the story with and without it."
            )
        status.follow(drawn)
        if solution.busy:
            status.retry_soon()
    if explanation:
        component.show("workbench", {"follows": True})


with st.container(key="explore"):
    explore()
