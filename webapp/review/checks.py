"""What annotators said of the model once they had seen it."""

from collections import Counter

import streamlit as st

from demn.review.constants import CAUSES
from demn.review.owner import ReviewSet
from demn.review.records import Records
from webapp.review import controls, markup

PAGE = 25
_HEAD = ("Story", "Annotator", "Model", "Highlights", "Cause", "Note")
_SWAPPED = "[They saw the endings swapped: their ending 1 is the file's ending 2.]"
_MODEL = {True: "Right", False: "Wrong", None: ""}
_HIGHLIGHTS = {True: "Sensible", False: "Not sensible", None: ""}


def show(_: ReviewSet, found: Records) -> None:
    marked = [
        (entry, j)
        for entry in found.entries
        for j in entry.counted
        if j.note or j.cause or {j.model_right, j.highlights_sensible} != {None}
    ]
    if not marked:
        never = found.reveal == "never"
        st.markdown("This set never reveals the model." if never else "There are no marks yet.")
        return
    causes = Counter(CAUSES[j.cause] for _, j in marked if j.cause).most_common()
    tally = ", ".join(f"{cause} {times:,}" for cause, times in causes)
    figures = [
        _share("Model marked right", [j.model_right for _, j in marked]),
        _share("Highlights marked sensible", [j.highlights_sensible for _, j in marked]),
        ("Causes tagged", f"{sum(times for _, times in causes):,}", tally),
    ]
    st.html(markup.figures(figures))
    rows = (
        (
            f"{entry.number}. {entry.plot[0]}",
            found.members[j.annotator_id].name,
            _MODEL[j.model_right],
            _HIGHLIGHTS[j.highlights_sensible],
            CAUSES.get(j.cause or "", ""),
            f"{j.note}\n{_SWAPPED}" if j.note and j.swapped else j.note,
        )
        for entry, j in controls.one_page(marked, PAGE, f"review-checks-{found.id}")
    )
    st.html(markup.table("Checks of the model", _HEAD, rows))


def _share(name: str, marks: list[bool | None]) -> tuple[str, str, str]:
    yes, given = marks.count(True), len(marks) - marks.count(None)
    return name, f"{yes / given:.0%}" if given else "–", f"{yes:,} of {given:,} marks"
