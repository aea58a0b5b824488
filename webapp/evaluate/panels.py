"""The figures of one model's results, and of two models' side by side."""

import streamlit as st

from demn.evaluation.comparison import Comparison, conclusion
from demn.evaluation.summary import Report
from demn.text.warnings import not_english
from webapp.evaluate import calibration
from webapp.evaluate.results import Results
from webapp.shared import plain, widgets

FEWEST_FOR_A_CHART = 100  # with fewer stories, a dot of the reliability chart is mostly noise
_EXPLANATION = (
    "**Calibration error** is the mean gap between how sure the model is and how often it is "
    "right: 0 is perfect. A tie counts as wrong. A story counts as **trained on** if the "
    "checkpoint learned from its plot."
)


def figures(results: Results) -> None:
    report, model = results.report, results.model
    has_chart = report["labelled"] >= FEWEST_FOR_A_CHART
    cards = st.columns([10, 11] if has_chart else 1, border=True)
    with cards[0]:
        st.subheader(_headline(model, report), anchor=False)
        plain.notice(f"{results.source} · checkpoint {results.checkpoint.identity}", "line")
        widgets.figures(_measures(report))
        for text in _caveats(report):
            plain.notice(text)
        if not report["labelled"]:
            st.caption("Add an answer column to see accuracy and calibration.")
            return
        st.caption(_EXPLANATION)
    if not has_chart:
        return
    with cards[1]:
        st.markdown(calibration.sentence(report["reliability"]))
        st.vega_lite_chart(
            calibration.chart(report["reliability"]),
            width="stretch",
            alt="How often the model is right, against how sure it is",
        )


def _accuracy(report: Report) -> tuple[str, str]:
    return f"{report['accuracy']:.1%}", "95% interval {:.1%}–{:.1%}".format(*report["interval"])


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
        ("Accuracy", *_accuracy(report)),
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


def comparison(baseline: Results, results: Results) -> Comparison | None:
    if len(baseline.rows) != len(results.rows):
        plain.notice("To compare the two models, let both score every story.")
        return None
    both = Comparison(baseline.predictions, results.predictions)
    headline = f"{results.model} and {baseline.model} disagree on {len(both.disagreements):,}"
    with st.container(border=True):
        if not results.report["labelled"]:
            st.subheader(headline, anchor=False)
            return both
        changes = f"fixes {len(both.fixed):,} and breaks {len(both.broken):,}"
        st.subheader(f"Against {baseline.model}, {results.model} {changes}", anchor=False)
        scores = [(each.model, *_accuracy(each.report)) for each in (baseline, results)]
        gain = 100 * (results.report["accuracy"] - baseline.report["accuracy"])
        widgets.figures([*scores, ("Change", f"{gain:+.1f}", "points")])
        plain.notice(conclusion(both.p), "line")
        seen = [each.report["trained_on"] for each in (baseline, results)]
        if seen[0] != seen[1]:
            plain.notice(
                f"{baseline.model} was trained on {seen[0]:,} of these stories and "
                f"{results.model} on {seen[1]:,}, so this is no fair test. "
                "Compare them on stories that are new to both.",
                "warning",
            )
    return both
