"""The browser's side of Review. It gets no story from Streamlit: it asks `routes` with a token."""

import hashlib
from functools import cache
from pathlib import Path

import streamlit as st

from demn import settings
from demn.review import constants
from webapp.views import component

STATIC = Path(__file__).parent / "static"


@cache
def modules() -> dict[str, str]:
    """By file name. `story.js` is the story component, which draws the model's verdict."""
    own = {file.name: file.read_text(encoding="utf-8") for file in sorted(STATIC.glob("*.js"))}
    return own | {"story.js": component.script()}


@cache
def _parts() -> tuple[str, str]:
    version = hashlib.sha256("".join(modules().values()).encode()).hexdigest()[:12]
    loader = f"""
export default function (place) {{
  const main = import(new URL("ui/review/scripts/{version}/main.js", document.baseURI));
  main.then(({{ mount }}) => mount(place));
  return () => main.then(({{ unmount }}) => unmount(place));
}}
"""
    return component.style() + (STATIC / "review.css").read_text(encoding="utf-8"), loader


def show(*, owner: bool) -> None:
    """For the owner, a button that signs out. For anyone else, whatever their link opens."""
    css, js = _parts()
    data = {
        "owner": owner,
        "publicUrl": settings.public_url(),
        "causes": constants.CAUSES,
        "maxNote": constants.MAX_NOTE,
    }
    place = st.components.v2.component("demn_review", css=css, js=js)
    place(key="review", data=data, width="content" if owner else "stretch")
