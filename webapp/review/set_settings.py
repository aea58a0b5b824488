"""Editing and deleting a set. Another tab may be editing it too."""

from functools import partial
from typing import Any

import streamlit as st

from demn.review import edits
from demn.review.owner import EDITABLE, ReviewSet
from demn.review.records import Records
from demn.view.wording import counted
from webapp.review import controls
from webapp.shared import plain


def show(review: ReviewSet, found: Records) -> None:
    left, right = st.columns([3, 2], border=True)
    with left:
        _edit(review, {name: getattr(found, name) for name in EDITABLE})
    with right:
        people = counted(len(found.members), "annotator")
        given = counted(sum(len(entry.judgments) for entry in found.entries), "judgment")
        plain.notice(
            f"Deleting set {found.id}, “{found.title}”, removes its "
            f"{counted(len(found.entries), 'story')}, {people} and {given} for good.",
            "line",
        )
        sure = st.checkbox("I have exported what I need", key=f"review-sure-{found.id}")
        controls.action(f"Delete set {found.id}", review.delete, disabled=not sure)


def _edit(review: ReviewSet, stored: dict[str, Any]) -> None:
    key, state = f"review-edit-{review.id}", st.session_state
    is_new = f"{key}-seen" not in state
    seen: dict[str, Any] = state.setdefault(f"{key}-seen", {})  # what each field's edit began from

    def take(*names: str) -> None:
        for name in names:
            state[f"{key}-{name}"] = seen[name] = stored[name]

    if is_new:
        # A tab that reconnects to a new session brings its text, but not what that began from.
        typed = controls.instructions(key, **stored)
        seen.update(
            {name: value if value == stored[name] else None for name, value in typed().items()}
        )
    else:
        for name, value in stored.items():
            shown = state.get(f"{key}-{name}")
            if shown is None or (seen[name] != value and shown in (seen[name], value)):
                take(name)
        typed = controls.instructions(key)

    def changes() -> dict[str, Any]:
        return {name: value for name, value in typed().items() if value != seen[name]}

    def save(*replacing: str) -> str:
        review.edit(changes(), seen | {name: stored[name] for name in replacing})
        seen.update(typed())
        return "Saved."

    if clashing := edits.conflicts(changes(), seen, stored):
        for name in clashing:
            plain.notice(
                f"This tab may be out of date. The saved version of {EDITABLE[name]} is:", "problem"
            )
            st.text(stored[name] or "(empty)")
        with st.container(horizontal=True):
            controls.action("Replace it with mine", partial(save, *clashing))
            st.button("Drop mine", on_click=take, args=tuple(clashing))
    else:
        controls.action("Save changes", save, type="primary")
