"""What the Altair charts share."""

from typing import Any

import altair as alt

ACCENT = "#6f79e0"  # the theme's, lightened to hold on both backgrounds
INK: dict[str, Any] = {"titleColor": "currentColor", "labelColor": "currentColor"}


def spec(chart: Any, height: int) -> dict[str, Any]:
    """In Vega-Lite, without data or a theme of its own."""
    chart.data = alt.Data(values=[])
    found = chart.properties(height=height, background="transparent").to_dict()
    return {key: part for key, part in found.items() if key not in {"datasets", "config"}}
