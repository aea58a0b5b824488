"""Places a feature's component: its static/main.js, in a shadow root with its style sheets."""

from typing import Any, Literal

import streamlit as st

from demn import settings
from demn.view import assets
from webapp.routing import scripts

STATIC = settings.FRONT_END / "shared/static"


def show(
    feature: str,
    props: dict[str, Any],
    width: Literal["stretch", "content"] = "stretch",
    css: str = "",
) -> None:
    """`props` reach its `mount` once. For anything more, it calls JSON routes.
    `css` comes after its own sheets."""
    loader = assets.modules()["shared/static/loader.js"]
    place = st.components.v2.component(
        f"demn_{feature}", css=assets.style(feature) + css, js=loader
    )
    module = scripts.address(f"{feature}/static/main.js")
    place(key=feature, data={"module": module, "props": props}, width=width)
