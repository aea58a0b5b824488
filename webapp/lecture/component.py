"""The browser's side of the Lecture page. It gets inputs from Streamlit, and asks `routes`."""

from dataclasses import asdict
from functools import cache
from hashlib import sha256
from pathlib import Path

import streamlit as st

from demn import settings
from demn.text.story import Story
from webapp.lecture.examples import EXAMPLES, Example
from webapp.views import component

STATIC = Path(__file__).parent / "static"


@cache
def scripts() -> dict[str, str]:
    """By file name. `story.js` is Explore's component, whose parts the views are built from."""
    found = {"story.js": component.script()}
    return found | {path.name: path.read_text("utf-8") for path in sorted(STATIC.glob("*.js"))}


@cache
def _source() -> dict[str, str]:
    folder = f"ui/lecture/scripts/{sha256(str(scripts()).encode()).hexdigest()[:12]}"
    return {
        "css": component.style() + (STATIC / "lecture.css").read_text("utf-8"),
        "js": (
            f'const page = import(new URL("{folder}/page.js", document.baseURI));\n'
            "export default (place) => {\n"
            "  page.then((module) => module.open(place));\n"
            "  return () => page.then((module) => module.close(place));\n"
            "};\n"
        ),
    }


def show(story: Story, checkpoint: str) -> None:
    """`story` and `checkpoint` are those on Explore."""
    explored = Example("The story on Explore", ("\n".join(story.plot), *story.endings))
    examples = EXAMPLES | {"chains": [explored]}
    data = {
        "examples": {model: list(map(asdict, listed)) for model, listed in examples.items()},
        "checkpoint": checkpoint,
        "publicUrl": settings.public_url(),
    }
    source = _source()
    place = st.components.v2.component("demn_lecture", css=source["css"], js=source["js"])
    place(key="lecture", data=data)
