"""The blocks that show results: the figures, and the table with its downloads."""

from typing import Any

import streamlit as st
from streamlit import column_config as column

from demn.checkpoint import metadata
from demn.evaluation.summary import Report
from demn.files import Format
from demn.text.warnings import not_english
from webapp.evaluate import calibration, routes
from webapp.evaluate.results import Results
from webapp.shared import links, plain

_FORMATS: dict[Format, str] = {"csv": "CSV", "xlsx": "XLSX", "jsonl": "JSON Lines"}
_EXPLANATION = (
    "**Calibration error** is the mean gap between how sure the model is and how often it is "
    "right: 0 is perfect. A tie counts as wrong. A story counts as **trained on** if the "
    "checkpoint learned from its plot."
)


def figures(results: Results) -> None:
    report, model = results.report, metadata.title(results.checkpoint.name)
    cards = st.columns([10, 11] if report["labelled"] else 1, border=True)
    with cards[0]:
        st.subheader(_headline(model, report), anchor=False)
        plain.notice(f"{results.source} · checkpoint {results.checkpoint.identity}", "line")
        with st.container(horizontal=True):
            for label, value, detail in _measures(report):
                with st.container(width=155, gap=None):
                    st.metric(label, value)
                    st.caption(detail)
        for text in _caveats(report):
            plain.notice(text)
        if not report["labelled"]:
            st.caption("Add an answer column to see accuracy and calibration.")
            return
        st.caption(_EXPLANATION)
    with cards[1]:
        st.markdown(calibration.sentence(report["reliability"]))
        st.vega_lite_chart(
            calibration.chart(report["reliability"]),
            width="stretch",
            alt="How often the model is right, against how sure it is",
        )


def _headline(model: str, report: Report) -> str:
    if not report["labelled"]:
        return f"{model} scored {report['stories']:,}, with no answers to check"
    right = round(report["accuracy"] * report["labelled"])
    return f"{model} got {right:,} of {report['labelled']:,} right"


def _measures(report: Report) -> list[tuple[str, str, str]]:
    trained = ("Trained on", f"{report['trained_on']:,}", f"of {report['stories']:,} scored")
    if not report["labelled"]:
        return [trained]
    error = report["calibration_error"]
    return [
        (
            "Accuracy",
            f"{report['accuracy']:.1%}",
            "95% interval {:.1%}–{:.1%}".format(*report["interval"]),
        ),
        (
            "Calibration error",
            f"{error['value']:.3f}",
            "95% interval {:.3f}–{:.3f}".format(*error["interval"]),
        ),
        trained,
    ]


def _caveats(report: Report) -> list[str]:
    found = [not_english(report["not_english"])] if report.get("not_english") else []
    if report["labelled"] and (unlabelled := report["stories"] - report["labelled"]):
        found.append(f"Accuracy and calibration leave out the {unlabelled:,} with no answer.")
    if report["labelled"] and report["trained_on"]:
        found.append("It was trained on stories in this set, so expect less on new ones.")
    return found


def stories(results: Results) -> None:
    kinds = ["All", *results.filters]
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.segmented_control(
            "Show",
            kinds,
            default="All",
            required=True,
            key=f"show-{'-'.join(kinds)}",
            label_visibility="collapsed",
            persist_state="session",
        )
        search = st.text_input(
            "Search",
            placeholder="Search the stories and ids",
            key="search",
            label_visibility="collapsed",
            persist_state="session",
            width=280,
        )
        shown = results.filtered(kind, search)
        st.caption(f"{len(shown):,} of {len(results.rows):,} shown. Click a heading to sort.")
    columns = _columns(labelled=bool(results.report["labelled"]))
    st.dataframe(
        shown,
        hide_index=True,
        column_order=columns,
        column_config=columns,
        key="stories",
        alt="Each story with the model's verdict",
    )
    # By its label, since the click that leaves the search box can also change what is shown.
    if click := st.session_state.get("open"):
        for place in results.table.index[results.table["open"] == click.label]:
            links.open_in_explore(results.rows[place].story, results.checkpoint.name)
    _downloads(results)


def _columns(*, labelled: bool) -> dict[str, Any]:
    checked = {
        "result": column.Column("Result", width=80),
        "answer": column.Column("Answer", width=65),
    }
    return {
        "open": column.ButtonColumn("Explore", width=100, pinned=True, key="open"),
        **(checked if labelled else {}),
        "choice": column.Column("Choice", width=65),
        "confidence": column.NumberColumn("Sure", format="%.1f%%", width=65),
        "plot": column.Column("Plot", width=360),
        "ending1": column.Column("Ending 1", width=225),
        "ending2": column.Column("Ending 2", width=225),
        "row": column.Column("Row", width=60),
        "id": column.Column("Id", width=110),
        "trained_on": column.Column("Trained on"),
    }


def _downloads(results: Results) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for format, title in _FORMATS.items():
            st.link_button(
                f"Download {title}",
                routes.link(results, format),
                disabled=format == "xlsx" and not results.fits_a_workbook,
            )
        too_long = " A cell is too long for XLSX." * (not results.fits_a_workbook)
        st.caption(f"Each holds every scored story, whatever the filter.{too_long}")
