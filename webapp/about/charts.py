"""Each setting's accuracy beside the paper's, and Figure 4's learning curves."""

import math
from typing import Any

import altair as alt
import numpy as np

from demn.experiments.findings import Table
from demn.experiments.paper import BASELINES, CURVES, GROUPS, SETTINGS
from demn.view.theme import GREY
from webapp.shared.vega import ACCENT, INK, spec

OURS, PAPER = ACCENT, "#c98a00"  # as in static/results.css
_GRID: dict[str, Any] = {"gridColor": GREY, "gridOpacity": 0.25}
_LOWEST = 0.65  # published figures below this are given in words, and do not stretch the scale
_ROW = 27  # pixels


def accuracies(table: Table) -> dict[str, Any]:
    """A Vega-Lite spec: a row for each group's heading, setting and published system."""
    rows: list[dict[str, Any]] = [row | {"place": n} for n, row in enumerate(_rows(table))]
    # A datum for each run, since Streamlit hands Vega a list as a vector that it cannot flatten.
    runs = [{"place": row["place"], "run": run} for row in rows for run in row.pop("runs", ())]
    figures = ("low", "high", "paper", "run")
    shown = [row[key] for row in rows + runs for key in figures if row.get(key)]
    scale = alt.Scale(
        domain=[math.floor(100 * min(shown)) / 100, math.ceil(100 * max(shown)) / 100]
    )

    def x(field: str) -> alt.X:
        axis = alt.Axis(format=".0%", tickCount=5, orient="top", labelFlush=False, **INK, **_GRID)
        return alt.X(f"{field}:Q", scale=scale, axis=axis, title=None)

    base = alt.Chart().encode(y=alt.Y("place:O", axis=None))
    ours = base.transform_filter("datum.mean").encode(tooltip="summary:N")
    text: dict[str, Any] = {"color": "currentColor", "fontSize": 13, "aria": False}
    label = base.transform_filter("datum.label").encode(x=alt.value(0), text="label:N")
    layers = [
        ours.mark_bar(color=OURS, opacity=0.25, height=10, cornerRadius=5, aria=False).encode(
            x=x("low"), x2="high:Q"
        ),
        base.transform_filter("datum.run")
        .mark_tick(color=OURS, size=16, thickness=1.5, opacity=1, aria=False)
        .encode(x=x("run")),
        ours.mark_circle(color=OURS, size=95, opacity=1).encode(
            x=x("mean"), description="summary:N"
        ),
        base.transform_filter("datum.paper")
        .mark_point(shape="diamond", color=PAPER, size=75, strokeWidth=2, opacity=1)
        .encode(x=x("paper"), tooltip="summary:N", description="summary:N"),
        label.transform_filter("!datum.heading").mark_text(align="left", dx=-176, **text),
        label.transform_filter("datum.heading").mark_text(
            align="left", dx=-176, dy=3, fontWeight=700, **text
        ),
    ]
    return spec(alt.layer(*layers), _ROW * len(rows) + 30) | {"data": {"values": rows + runs}}


def _rows(table: Table) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for heading, names in GROUPS.items():
        rows.append({"label": heading, "heading": True})
        for name in filter(table.rows.__contains__, names):
            row, setting = table.rows[name], SETTINGS[name]
            low, high = row.interval or (row.mean, row.mean)
            each = ", ".join(f"{accuracy:.1%}" for accuracy in row.accuracies)
            theirs = f"; the paper {setting.paper:.1%}" if setting.paper else ""
            rows.append(
                {
                    "label": setting.title,
                    "runs": row.accuracies,
                    "mean": row.mean,
                    "low": low,
                    "high": high,
                    "paper": setting.paper,
                    "summary": f"{setting.title}: {row.mean:.1%} ({each}){theirs}",
                }
            )
    rows.append({"label": "Published (Table 2)", "heading": True})
    for system, figure in BASELINES.items():
        name = system.partition(" (")[0]
        rows.append(
            {"label": name, "paper": figure, "summary": f"{system}: {figure:.1%}"}
            if figure >= _LOWEST
            else {"label": f"{name}: {figure:.1%}, off the scale"}
        )
    return rows


def curves(table: Table, field: str) -> dict[str, Any]:
    """A Vega-Lite spec of one of a run's curves, as the mean over the seeds and their range."""
    points = [
        {"features": label, "epoch": n, "mean": seeds.mean(), "low": min(seeds), "high": max(seeds)}
        for setting, label in CURVES.items()
        for n, seeds in enumerate(
            np.transpose([getattr(run, field) for run in table.results.of(setting)]), 1
        )
    ]
    labels = list(CURVES.values())
    legend = alt.Legend(
        orient="top", title=None, symbolType="stroke", symbolSize=500, symbolOpacity=1, **INK
    )
    colours = alt.Scale(domain=labels, range=[OURS, "#d1495b", "#12a3a3", GREY])
    dashes = alt.Scale(domain=labels, range=[[1, 0], [7, 3], [2, 2], [9, 3, 2, 3]])
    epochs = alt.Scale(domain=[1, table.results.conditions.epochs], nice=False)
    base = alt.Chart().encode(
        x=alt.X("epoch:Q", title="Epoch", scale=epochs).axis(tickMinStep=1, grid=False, **INK)
    )
    axis = alt.Axis(format=".0%", tickCount=5, **INK, **_GRID)
    layers = [
        base.mark_area(opacity=0.1, aria=False).encode(
            y="low:Q", y2="high:Q", fill=alt.Fill("features:N", scale=colours, legend=None)
        ),
        base.mark_line(strokeWidth=2).encode(
            y=alt.Y("mean:Q", title=None, scale=alt.Scale(zero=False), axis=axis),
            stroke=alt.Stroke("features:N", scale=colours, legend=legend),
            strokeDash=alt.StrokeDash("features:N", scale=dashes, legend=legend),
        ),
    ]
    # Otherwise the bands' lack of a legend hides the lines' too.
    chart = alt.layer(*layers).resolve_scale(fill="independent")
    return spec(chart, 300) | {"data": {"values": points}}
