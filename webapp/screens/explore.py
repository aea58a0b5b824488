"""Explore: a story, its verdict, and the reasons."""

import streamlit as st

from demn import settings
from demn.catalogue import BUILT_IN
from demn.engine import engine
from webapp import desk, solving, status
from webapp.views import breakdown, component, story_data

BUSY = "The model is busy. Your story is kept, and will be read as soon as there is room."

state = desk.current()
drawn = status.snapshot()
# Before anything is drawn, so that a new story never stands beside the old verdict.
solution = solving.solve(state.story, state.model)
explanation = solution.explanation
name = explanation.checkpoint if explanation else engine.answering(state.model)
left, right = st.columns([10, 11], gap="small", border=True)

with left:
    component.show(
        "editor",
        state.editor_data() | {"booth": settings.booth()},
        on_action=lambda: state.handle(st.session_state.editor.action),
    )


def choose_model() -> None:
    if (chosen := st.session_state.verdict.action) in engine.offered:
        state.model = chosen


header: dict[str, object] = {
    "models": {offered: BUILT_IN[offered] for offered in engine.offered},
    "wanted": state.model,
    "notes": status.notes(state.model, name) + [BUSY] * solution.busy,
}
if explanation:
    header |= {"story": story_data.verdict(explanation), "device": solution.source}
    header["change"] = state.change(explanation)

with right:
    component.show("verdict", header, on_action=choose_model)
    if explanation:
        with st.container(key="breakdown"):
            st.vega_lite_chart(
                breakdown.chart(explanation.breakdown),
                width="stretch",
                alt="How the option, the climax and the exposition add up to the verdict",
            )
        st.caption(
            "**Option** is what the endings alone suggest. **Climax** and **exposition** are what "
            "each adds, found by scoring the story with and without it."
        )
    status.follow(drawn)
    if solution.busy:
        status.retry_soon()

if explanation:
    component.show(
        "workbench",
        {
            "story": story_data.everything(explanation),
            "others": {o: BUILT_IN[o] for o in engine.offered if o != name},
            "publicUrl": settings.public_url(),
            "booth": settings.booth(),
        },
    )
