"""The breakdown as a waterfall: each part starts where the one above it ended."""

import math
from functools import cache
from itertools import accumulate
from typing import Any

import altair as alt
import pyarrow

from demn.inference.results import Breakdown

# The same colours as in static/base.css.
OPTION, CLIMAX, EXPOSITION = "#8a90a0", "#cc79a7", "#12a37f"
ENDINGS = ("#2f86d0", "#e0761b")
REACH = 4  # log-odds either side of zero; wider only when a story needs it
_ROWS = ("option", "+ climax", "+ exposition", "= verdict")


def chart(parts: Breakdown) -> dict[str, Any]:
    """A Vega-Lite spec. Ending 1 lies to the left, so positions are negated margins."""
    values = [parts.option, parts.climax, parts.exposition]
    ends = list(accumulate(values))
    margin = ends[-1]
    reach = max(REACH, 2 * math.ceil((max(map(abs, ends)) + 0.2) / 2))
    colours = (OPTION, CLIMAX, EXPOSITION, ENDINGS[margin < 0])
    bars = zip(_ROWS, [0, *ends[:-1], 0], [*ends, margin], colours, strict=True)
    rows = [
        {
            "row": row,
            "next": _ROWS[min(place + 1, 3)],
            "start": -start,
            "end": -end,
            "colour": colour,
            "label": _label(end - start),
        }
        for place, (row, start, end, colour) in enumerate(bars)
    ]
    return _spec(reach) | {"data": {"values": pyarrow.Table.from_pylist(rows)}}


def _label(value: float) -> str:
    size = f"{abs(value):.1f}"
    return size if size == "0.0" else f"← {size}" if value > 0 else f"{size} →"


@cache
def _spec(reach: int) -> dict[str, Any]:
    """Building a chart costs more than the rest of a rerun, so each width is built once."""
    scale = alt.Scale(domain=[-reach, reach], nice=False)
    axis = alt.Axis(
        title="← ending 1  ·  log-odds  ·  ending 2 →",
        labelExpr="abs(datum.value)",
        tickCount=7,
        grid=False,
        titleColor="currentColor",
        labelColor="currentColor",
        titleFontSize=13,
        titlePadding=6,
    )
    rows = alt.Axis(
        labelFontSize=14,
        labelColor="currentColor",
        labelLimit=0,
        labelFlush=False,
        labelBaseline="middle",
    )
    base = alt.Chart().encode(
        y=alt.Y("row:N", sort=list(_ROWS), scale=alt.Scale(domain=_ROWS), title=None, axis=rows)
    )
    layers = [
        alt.Chart().mark_rule(color=OPTION, aria=False).encode(x=alt.datum(0)),
        base.mark_rule(color=OPTION, strokeDash=[2, 2], aria=False).encode(x="end:Q", y2="next:N"),
        base.mark_bar(height=20, cornerRadius=3)
        .encode(
            x=alt.X("start:Q", scale=scale, axis=axis),
            x2="end:Q",
            color=alt.Color("colour:N", scale=None),
            description=alt.Description("summary:N"),
        )
        .transform_calculate(summary="datum.row + ' ' + datum.label"),
        base.mark_text(align="left", dx=10, fontSize=14, color="currentColor", aria=False).encode(
            x=alt.value("width"), text="label:N"
        ),
    ]
    spec = (
        alt.layer(*layers, data=alt.Data(values=[]))
        .properties(height=196, background="transparent")
        .to_dict(validate=False)
    )
    return {key: value for key, value in spec.items() if key not in {"datasets", "config"}}
