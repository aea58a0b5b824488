"""The reliability chart: how often the model is right, against how sure it is."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import altair as alt

from demn.view.theme import GREY
from webapp.shared.vega import ACCENT, INK, spec

if TYPE_CHECKING:
    from demn.evaluation.metrics import Bin


def sentence(bins: Sequence["Bin"]) -> str:
    stories = sum(each["stories"] for each in bins)
    sure = sum(each["confidence"] * each["stories"] for each in bins) / stories
    right = sum(each["accuracy"] * each["stories"] for each in bins) / stories
    return (
        f"On average it is **{sure:.0%}** sure and **{right:.0%}** right. "
        "Below the dashed line, the model is too sure."
    )


def chart(bins: Sequence["Bin"]) -> dict[str, Any]:
    """A Vega-Lite spec, with a dot for each bin of confidence."""
    return _spec() | {"data": {"values": list(bins)}}


@cache
def _spec() -> dict[str, Any]:
    axis = alt.Axis(format=".0%", tickCount=5, titleFontSize=13, **INK)
    base = alt.Chart().encode(
        x=alt.X("confidence:Q", title="How sure", axis=axis).scale(domain=[0.5, 1], zero=False),
        y=alt.Y("accuracy:Q", title="How often right", axis=axis).scale(domain=[0, 1]),
    )
    perfect = alt.Chart().mark_rule(color=GREY, strokeDash=[4, 4], aria=False)
    legend = alt.Legend(title="Stories", format=",d", tickCount=3, tickMinStep=1, **INK)
    layers = [
        perfect.encode(x=alt.datum(0.5), y=alt.datum(0.5), x2=alt.datum(1), y2=alt.datum(1)),
        base.mark_line(color=ACCENT, strokeWidth=1.5, aria=False),
        base.mark_circle(color=ACCENT, opacity=1).encode(
            size=alt.Size("stories:Q", legend=legend).scale(range=[16, 320], domainMin=1),
            tooltip=[
                alt.Tooltip("confidence:Q", title="Sure", format=".1%"),
                alt.Tooltip("accuracy:Q", title="Right", format=".1%"),
                alt.Tooltip("stories:Q", title="Stories", format=","),
            ],
        ),
    ]
    return spec(alt.layer(*layers), 255)
