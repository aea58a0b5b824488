"""Places a feature's component: its static/main.js, in a shadow root with its style sheets."""

from functools import cache
from typing import Any, Literal

import streamlit as st

from webapp.routing import scripts

STATIC = scripts.ROOT / "shared/static"


@cache
def style(feature: str) -> str:
    """The shared sheets, and then the one that is named after the feature."""
    sheets = [STATIC / f"{name}.css" for name in ("base", "explanation", "slideshow")]
    sheets.append(scripts.ROOT / feature / f"static/{feature}.css")
    return "\n".join(sheet.read_text("utf-8") for sheet in sheets)


def show(
    feature: str, props: dict[str, Any], width: Literal["stretch", "content"] = "stretch"
) -> None:
    """`props` reach its `mount` once. For anything more, it calls JSON routes."""
    loader = scripts.modules()["shared/static/loader.js"]
    place = st.components.v2.component(f"demn_{feature}", css=style(feature), js=loader)
    module = scripts.address(f"{feature}/static/main.js")
    place(key=feature, data={"module": module, "props": props}, width=width)
