"""The disagreements, and the buttons that settle them."""

from functools import partial

import streamlit as st

from demn.review.constants import Answer
from demn.review.owner import ReviewSet
from demn.review.records import Entry, Records
from webapp.review import controls, markup
from webapp.shared import widgets

PAGE = 10


def show(review: ReviewSet, found: Records) -> None:
    lists = {
        "Open": lambda e: e.disputed and not e.ruling,
        "Settled by you": lambda e: e.ruling,
        "Against the model": lambda e: e.model and set(e.answers) - {e.model},
    }
    chosen = widgets.choice("Show", list(lists), "review-disputes", label_visibility="collapsed")
    st.caption(
        "A story is open when its blind answers differ from each other or from the file's label. "
        "Endings are numbered as in the file."
    )
    entries = list(filter(lists[chosen], found.entries))
    if not entries:
        st.markdown("There are none.")

    def settle(entry: Entry, ruling: Answer | None) -> str:
        review.settle(entry.number, ruling, entry.ruling)
        if ruling is None:
            return f"Story {entry.number} is no longer settled."
        return f"Story {entry.number} is settled: {markup.ANSWER_NAMES[ruling].lower()}."

    for entry in widgets.one_page(entries, PAGE, f"review-page-{found.id}-{chosen}"):
        key = f"dispute-{found.id}-{entry.number}"
        with st.container(border=True, key=key):
            st.html(_card(entry, found))
            with widgets.row():
                st.markdown("Settled as" if entry.ruling else "Settle as", width=72)
                for answer, name in markup.ANSWER_NAMES.items():
                    ruled = answer == entry.ruling
                    controls.action(
                        f"✓ {name}" if ruled else name,
                        partial(settle, entry, answer),
                        key=f"{key}-{answer}",
                        type="primary" if ruled else "secondary",
                    )
                if entry.ruling:
                    reopen = partial(settle, entry, None)
                    controls.action("Reopen", reopen, key=f"{key}-reopen", type="tertiary")


def _card(entry: Entry, found: Records) -> str:
    chips = [
        markup.chip(
            found.members[judgment.annotator_id].name,
            judgment.blind,
            f", later {markup.ANSWER_NAMES[judgment.revised].lower()}" if judgment.revised else "",
        )
        for judgment in entry.counted
    ]
    return markup.entry_card(entry, chips)
