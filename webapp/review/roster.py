"""Each annotator's progress and agreement, and what the owner can do about them."""

from functools import partial

import streamlit as st

from demn.review import agreement
from demn.review.agreement import Share, Standing
from demn.review.owner import ReviewSet
from demn.review.records import Member, Records
from demn.view.wording import counted
from webapp.review import controls, markup
from webapp.shared import access

_HEAD = (
    "Name", "Judged", "In hand", "Skipped", "Excluded", "Agrees with labels",
    "Agrees with the model", "Changed mind", "Link",
)  # fmt: skip


def show(review: ReviewSet, found: Records) -> None:
    members = found.members
    if not members:
        st.markdown("Nobody has joined yet. Send the invitation link to your annotators.")
        return
    standings = agreement.standings(found)
    st.html(markup.table("Annotators", _HEAD, (_row(m, standings[m.id]) for m in members.values())))
    with st.container(border=True):
        chosen = st.selectbox(
            "Annotator",
            members,
            format_func=lambda member: members[member].name,
            key=f"review-member-{found.id}",
            width=320,
        )
        link, trial, work = st.columns(3, gap="large")
        with link:
            _link(review, members[chosen])
        with trial:
            _trial(review, chosen, standings[chosen])
        with work:
            _work(review, found, members[chosen])
        if token := st.session_state.get(f"review-link-{chosen}"):
            st.caption("Their new link. Copy it now: only its hash is stored.")
            st.container(key="reissued").code(access.link("me", token), None, wrap_lines=True)


def _row(member: Member, standing: Standing) -> list[object]:
    numbers = standing.judged, member.held, member.skipped, standing.exclusions.total()
    return [
        member.name,
        *(f"{number:,}" for number in numbers),
        _share(standing.with_labels),
        _share(standing.with_model),
        f"{standing.revised:,}",
        "Revoked" if member.revoked else "Active",
    ]


def _share(share: Share) -> str:
    return f"{share.same / share.of:.0%} ({share.same:,} of {share.of:,})" if share.of else "–"


def _link(review: ReviewSet, member: Member) -> None:
    key = f"review-link-{member.id}"

    def reissue() -> None:
        st.session_state[key] = review.reissue(member.id)

    def revoke() -> None:
        review.revoke(member.id)
        st.session_state.pop(key, None)

    st.caption("A new link resumes their work, and the old one stops working.")
    with st.container(horizontal=True):
        controls.action("Reissue link", reissue)
        controls.action("Revoke link", revoke, disabled=member.revoked)


def _trial(review: ReviewSet, member: int, standing: Standing) -> None:
    def restore(exclusion: int) -> str:
        return f"Restored {counted(review.restore(member, exclusion), 'judgment')}."

    st.caption("Excluded judgments do not count, so others judge those stories.")
    with st.container(horizontal=True):
        controls.action(
            "Exclude judgments so far",
            lambda: f"Excluded {counted(review.exclude(member), 'judgment')}.",
            disabled=not standing.judged,
        )
        for number, size in sorted(standing.exclusions.items()):
            label = f"Undo exclusion {number} ({counted(size, 'judgment')})"
            controls.action(label, partial(restore, number))


def _work(review: ReviewSet, found: Records, member: Member) -> None:
    names = {0: "To whoever is free"} | {
        other.id: f"To: {other.name}"
        for other in found.members.values()
        if other != member and not other.revoked
    }
    key = f"review-heir-{member.id}"

    def reassign() -> str:
        given, freed = review.reassign(member.id, st.session_state[key] or None)
        return f"{counted(given, 'story')} handed over, {freed} open to everyone."

    st.caption("Stories in hand wait for this person until you reassign them.")
    with st.container(horizontal=True):
        label = "Who takes over"
        st.selectbox(
            label, names, format_func=names.__getitem__, key=key, label_visibility="collapsed"
        )
        controls.action("Reassign", reassign, disabled=not member.held)
