"""The owner's page: a form for a new set, or one set's progress and panels."""

from html import escape
from urllib.parse import urlsplit

import streamlit as st

from demn.checkpoint import metadata
from demn.errors import DemnError
from demn.review import agreement, constants, owner, records, verdicts
from demn.review.owner import ReviewSet
from demn.review.records import Records
from demn.view.wording import counted
from webapp.review import (
    checks,
    component,
    controls,
    create_form,
    disputes,
    downloads,
    roster,
    set_settings,
    twins,
)
from webapp.shared import access, plain, widgets

_NEW = "new"


def show() -> None:
    plain.style()
    st.html(component.STATIC / "owner.css")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.container(horizontal=True, vertical_alignment="bottom")
        component.show(owner=True)
    try:
        recorder = verdicts.shared()
        titles = owner.titles(recorder.database)
        with bar:
            chosen = _choose(titles)
        if chosen:
            _report(ReviewSet(recorder.database, chosen))
        elif made := create_form.form(
            recorder, f"review-new-{st.session_state.get('review-made')}"
        ):
            st.session_state["review-made"] = made
            _open(made)
            st.rerun()
    except DemnError as error:
        plain.notice(str(error), "problem")


def _choose(titles: dict[int, str]) -> int | None:
    """The open set, or None for the form. The address holds it, so that a reload keeps it."""
    state = st.session_state
    choices: dict[str, int | None] = {**{str(set_id): set_id for set_id in titles}, _NEW: None}
    wanted = st.query_params.get("set") or state.get("review-open", "")
    chosen = choices.get(wanted, next(iter(choices.values())))
    if wanted.isdecimal() and wanted not in choices:
        st.toast(f"There is no set {wanted} any more.")
    _open(chosen)
    if chosen is None:
        st.subheader("A new review set", anchor=False, width="content")
    if titles:
        state["review-set"] = chosen
        st.selectbox(
            "Review set",
            titles,
            None,
            lambda set_id: f"{set_id} · {titles[set_id]}",
            key="review-set",
            on_change=lambda: _open(state["review-set"]),
            placeholder="Open a set",
            label_visibility="collapsed",
            width=420,
        )
    if chosen:
        st.button("New set", on_click=_open, args=(None,))
        st.button("Refresh")
    return chosen


def _open(set_id: int | None) -> None:
    st.session_state["review-open"] = name = str(set_id or _NEW)
    if st.query_params.get("set") != name:
        st.query_params["set"] = name


def _report(review: ReviewSet) -> None:
    found = records.read(review)
    widgets.figures(_figures(found), boxed=True)
    st.html(f'<p class="review-facts">{escape(_facts(found))}</p>')
    _invitation(review, found)
    names = ["Annotators", "Disagreements", "Checks of the model", "Twins", "Export", "Settings"]
    panels = [
        roster.show,
        disputes.show,
        checks.show,
        twins.show,
        downloads.show,
        set_settings.show,
    ]
    for tab, panel in zip(st.tabs(names), panels, strict=True):
        with tab:
            panel(review, found)


def _figures(found: Records) -> list[tuple[str, str, str]]:
    entries, size = found.entries, len(found.entries)
    given = sum(len(entry.answers) for entry in entries)
    lacking = sum(max(0, found.per_story - len(entry.answers)) for entry in entries)
    paired = sum(len(entry.answers) > 1 for entry in entries)
    alpha = agreement.alpha(entry.answers for entry in entries)
    basis = f"blind answers to {counted(paired, 'story')}"
    if alpha is None:
        basis = (
            "undefined while all answers are alike" if paired else "needs two answers to a story"
        )
    disputed = [entry for entry in entries if entry.disputed]
    settled = sum(entry.ruling is not None for entry in disputed)
    complete = sum(entry.complete for entry in entries)
    return [
        ("Stories complete", f"{complete:,}", f"of {size:,}: {100 * complete // size}% done"),
        ("Judgments", f"{given:,}", f"{lacking:,} to go"),
        ("Krippendorff's α", "–" if alpha is None else f"{alpha:.3f}", basis),
        ("Open disagreements", f"{len(disputed) - settled:,}", f"{settled:,} settled"),
    ]


def _facts(found: Records) -> str:
    identities = [entry.identity for entry in found.entries if entry.identity]
    model = " ".join([metadata.title(found.checkpoint), *dict.fromkeys(identities)])
    facts = [
        found.source,
        f"{counted(found.per_story, 'person')} a story",
        f"revealed: {constants.REVEALS[found.reveal].lower()}",
        model,
    ]
    if len(identities) < len(found.entries):
        facts.append(f"the model has read {len(identities):,} of {len(found.entries):,} so far")
    return " · ".join(filter(None, facts))


def _invitation(review: ReviewSet, found: Records) -> None:
    with st.container(border=True, key="invitation", gap="xsmall"):
        with widgets.row():
            st.markdown("**Invitation link**", width="content")
            if not found.invitation:
                plain.notice("Revoked. People who have joined can still work.", "line")
                controls.action("Make a new invitation", review.renew_invitation)
                return
            link = access.link("join", found.invitation)
            st.code(link, None, wrap_lines=True)
            controls.action("Revoke invitation", review.revoke_invitation)
        if urlsplit(link).hostname in {"127.0.0.1", "localhost", "::1"}:
            st.caption(
                "This link works only on this computer. "
                "`docs/remote-annotators.md` shows how to reach other people."
            )
