"""What annotators said of the model once they had seen it."""

from html import escape

import streamlit as st

from demn.review import causes
from demn.review.owner import ReviewSet
from demn.review.records import Entry, Judgment, Records
from demn.view.wording import counted
from webapp.review import markup
from webapp.shared import bars, widgets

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
    figures = [
        _share("Model marked right", [j.model_right for _, j in marked]),
        _share("Highlights marked sensible", [j.highlights_sensible for _, j in marked]),
        ("Causes tagged", f"{sum(bool(j.cause) for _, j in marked):,}", "by the annotators"),
    ]
    widgets.figures(figures, boxed=True)
    if tagged := _chart(found, marked):
        for entry, judgments in widgets.one_page(tagged, PAGE, f"review-tagged-{len(tagged)}"):
            with st.container(border=True):
                st.html(_tagged_card(found, entry, judgments))
        return
    rows = (
        (
            f"{entry.number}. {entry.plot[0]}",
            found.members[j.annotator_id].name,
            _MODEL[j.model_right],
            _HIGHLIGHTS[j.highlights_sensible],
            causes.label(j.cause or "", found.causes),
            _note(j),
        )
        for entry, j in widgets.one_page(marked, PAGE, f"review-checks-{found.id}")
    )
    st.html(markup.table("Checks of the model", _HEAD, rows))


def _chart(
    found: Records, marked: list[tuple[Entry, Judgment]]
) -> list[tuple[Entry, list[Judgment]]]:
    """Returns the stories behind the open bar, each with the judgments that gave it that cause."""
    tagged: dict[str, dict[int, tuple[Entry, list[Judgment]]]] = {}
    for entry, judgment in marked:
        if judgment.cause:
            stories = tagged.setdefault(causes.label(judgment.cause, found.causes), {})
            stories.setdefault(entry.number, (entry, []))[1].append(judgment)
    sizes = sorted(((label, len(each)) for label, each in tagged.items()), key=lambda x: -x[1])
    drawn = [
        bars.Bar(label, size / sizes[0][1], counted(size, "story"), size) for label, size in sizes
    ]
    opened = bars.chart(drawn, f"review-cause-{found.id}")
    return list(tagged[opened].values()) if opened else []


def _tagged_card(found: Records, entry: Entry, judgments: list[Judgment]) -> str:
    named = [(found.members[judgment.annotator_id].name, judgment) for judgment in judgments]
    notes = [
        f"<blockquote><b>{escape(name)}</b> {escape(_note(judgment))}</blockquote>"
        for name, judgment in named
        if judgment.note
    ]
    chips = (markup.chip(name, judgment.blind) for name, judgment in named)
    return markup.entry_card(entry, [*notes, *chips])


def _note(judgment: Judgment) -> str:
    return f"{judgment.note}\n{_SWAPPED}" if judgment.note and judgment.swapped else judgment.note


def _share(name: str, marks: list[bool | None]) -> tuple[str, str, str]:
    yes, given = marks.count(True), len(marks) - marks.count(None)
    return name, f"{yes / given:.0%}" if given else "–", f"{yes:,} of {given:,} marks"
