"""The table of whole stories, with its filters and downloads."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import streamlit as st

from demn.checkpoint import metadata
from demn.evaluation.comparison import Comparison
from demn.evaluation.slices import Slice, is_right
from demn.inference.results import Prediction
from demn.storage import location
from webapp.evaluate import routes
from webapp.evaluate.results import FITTING, ORDERS, Results
from webapp.routing.downloads import FORMAT_NAMES
from webapp.shared import access, handover, links, plain, widgets

PAGE = 10
_RESULTS = {True: ("right", "✓ Right"), False: ("wrong", "✗ Wrong"), None: ("", "No answer")}


def show(results: Results, both: Comparison | None, within: Slice | None, key: str) -> None:
    st.html(Path(__file__).parent / "static/table.css")
    filters = dict(results.filters)
    if both:
        filters |= {"Fixed": both.fixed, "Broken": both.broken, "Disagree": both.disagreements}
    kinds = [name for name, places in filters.items() if places]
    with widgets.row():
        show_key = f"show-{key}-{'-'.join(kinds)}"
        kind = widgets.choice("Show", kinds, show_key, label_visibility="collapsed")
        order = st.selectbox(
            "Order",
            ORDERS,
            key=f"order-{key}",
            label_visibility="collapsed",
            persist_state="session",
            width=210,
        )
        search = st.text_input(
            "Search",
            placeholder="Search the stories and ids",
            key=f"search-{key}",
            label_visibility="collapsed",
            persist_state="session",
            width=250,
        )
    places = set(filters[kind]).intersection(within.places) if within else filters[kind]
    shown = results.arranged(places, search, order)
    with widgets.row():
        inside = f", in the slice “{within.value}”" if within else ""
        plain.notice(f"{len(shown):,} of {len(results.rows):,} shown{inside}", "line")
        page = widgets.one_page(shown, PAGE, f"page-{key}-{hash(tuple(shown))}")
        may_review = shown and access.is_owner() and not location.why_off()
        if may_review and st.button(f"Send {len(shown):,} to Review", key="send", type="primary"):
            filtered_by = [within and within.value, kind != "All" and kind.lower(), search.strip()]
            named = [part[:80] for part in filtered_by if part]
            rows = [results.rows[place] for place in shown]
            handover.send(handover.Sent(results.source, named, rows, results.checkpoint.name))
    _rows(results, both, page, key)
    _downloads(results)


def _rows(results: Results, both: Comparison | None, places: Sequence[int], key: str) -> None:
    with st.container(gap="xsmall"):
        for place in places:
            with st.container(horizontal=True, key=f"story-{key}-{place}"):
                st.html(_row(results, place, both.first[place] if both else None))
                if st.button("Explore", key=f"open-{key}-{place}"):
                    links.open_in_explore(results.rows[place].story, results.checkpoint.name)


def _row(results: Results, place: int, other: Prediction | None) -> str:
    row, prediction = results.rows[place], results.predictions[place]
    style, result = _RESULTS[is_right(prediction)]
    remarks = [
        f"Row {row.row} · id {row.story.id}",
        FITTING.get(prediction.fitting or ""),
        not prediction.choice and "A tie",
        results.was_trained_on(prediction) and "Trained on",
    ]
    notes = "".join(f"<small>{escape(remark)}</small>" for remark in remarks if remark)
    endings = "".join(_ending(number, prediction, other) for number in (1, 2))
    return (
        f'<article class="scored"><div><b class="result {style}">{result}</b>{notes}</div>'
        f'<p class="plot">{escape(" ".join(row.story.plot))}</p><div>{endings}</div></article>'
    )


def _ending(number: int, prediction: Prediction, other: Prediction | None) -> str:
    story, n = prediction.story, number - 1
    remarks = [
        f"Ending {number}",
        story.answer == number and "the right one",
        prediction.fits and f"fits at all: {prediction.fits[n]:.0%}",
        other and f"{metadata.title(other.checkpoint)}: {other.probabilities[n]:.0%}",
    ]
    return (
        f'<div class="ending e{number}{" chosen" * (prediction.choice == number)}">'
        f'<p class="text">{escape(story.endings[n])}</p><b>{prediction.probabilities[n]:.0%}</b>'
        f"<small>{escape(' · '.join(remark for remark in remarks if remark))}</small></div>"
    )


def _downloads(results: Results) -> None:
    with widgets.row():
        for format, title in FORMAT_NAMES.items():
            st.link_button(
                f"Download {title}",
                routes.link(results, format),
                disabled=format == "xlsx" and not results.fits_a_workbook,
            )
        too_long = " A cell is too long for XLSX." * (not results.fits_a_workbook)
        st.caption(f"Each holds every scored story, whatever the filter.{too_long}")
