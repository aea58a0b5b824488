"""The story component: plain JavaScript and CSS from `static/`, which set all text as text."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

import streamlit as st

STATIC = Path(__file__).parent / "static"
_MODULES = (
    "dom", "address", "save", "prose", "charts", "verdict", "highlights", "architecture",
    "inside", "challenge", "presenter", "takeaway", "editor", "main",
)  # fmt: skip

Block = Literal["editor", "verdict", "highlights", "workbench"]


@cache
def script() -> str:
    """The modules as one, so that it is one request, and can be put inside a download."""
    joined = "\n".join((STATIC / f"{name}.js").read_text(encoding="utf-8") for name in _MODULES)
    return re.sub(r"^import [^;]*;\n", "", joined, flags=re.MULTILINE)


@cache
def style() -> str:
    sheets = ("base", "editor", "explanation", "presenter")
    return "\n".join((STATIC / f"{name}.css").read_text(encoding="utf-8") for name in sheets)


@cache
def _loader() -> str:
    version = hashlib.sha256(script().encode()).hexdigest()[:12]
    return f"""
export default function (component) {{
  const loading = import(new URL("ui/story.js?v={version}", document.baseURI));
  loading.then((module) => module.mount(component));
  return () => loading.then((module) => module.unmount(component));
}}
"""


def show(block: Block, data: dict[str, Any], on_action: Callable[[], None] | None = None) -> None:
    """Places one block. What the visitor did arrives in `st.session_state[block].action`."""
    place = st.components.v2.component("demn_story", css=style(), js=_loader())
    place(key=block, data={"block": block, **data}, on_action_change=on_action or (lambda: None))
