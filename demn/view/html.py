"""Explanations as one HTML document that needs no server and no network."""

import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from demn.inference.results import Explanation
from demn.view import assets, story_data, theme

if TYPE_CHECKING:
    from demn.inference.probes import Shares

_ENTRY = "explore/static/standalone.js"
_IMPORTED = re.compile(r'(?<= from ")\.[^"]+\.js(?=";$)', re.MULTILINE)


@dataclass(frozen=True)
class Measured:
    """An explanation, with what a page would otherwise ask the server for."""

    explanation: Explanation
    effects: Sequence[float | None] | None = None  # by word; they shade the story
    shares: "Shares | None" = None  # with these, the page has Look inside


def page(stories: Iterable[Measured], *, talk: bool = False, bare: bool = False) -> str:
    """One story's explanation, a gallery of several, or a talk. `bare` leaves out the title."""
    data = {"stories": list(map(_data, stories)), "talk": talk, "bare": bare}
    return packed("DEMN talk" if talk else "DEMN explanation", _ENTRY, data)


def packed(title: str, entry: str, data: Any, css: str = "") -> str:
    """A page that gives `data` to the `standalone` function of the module `entry`."""
    # With "<" escaped, no story can close the script element that it sits in.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return document(
        title,
        "default-src 'none'; img-src data:; script-src 'unsafe-inline' data:",
        f"""<style>{css}</style>
<script type="application/json" id="data">{text}</script>
<script type="importmap">{json.dumps({"imports": _inlined(entry)})}</script>
<script type="module">
import {{ standalone }} from "{entry}";
standalone(JSON.parse(document.getElementById("data").textContent));
</script>""",
    )


def document(title: str, policy: str, body: str, css: str = "") -> str:
    """A page with this content security policy, and with Explore's styles unless given others."""
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}; style-src 'unsafe-inline'">
<title>{title}</title>
<link rel="icon" href="data:,">
{theme.STYLE}
<style>{css or assets.style("explore")}</style>
<body class="standalone">
{body}
</html>
"""


def _data(story: Measured) -> dict[str, Any]:
    describe = story_data.everything if story.shares else story_data.highlights
    measured = {"effects": story.effects, "shares": story.shares and asdict(story.shares)}
    return describe(story.explanation) | measured


@cache
def _inlined(path: str) -> dict[str, str]:
    """A module and all that it imports, as data: URLs by path, for an import map."""
    found: dict[str, str] = {}

    def by_path(relative: re.Match[str]) -> str:  # nothing is relative to a data: URL
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative[0]))
        found.update(_inlined(imported))
        return imported

    source = _IMPORTED.sub(by_path, assets.modules()[path])
    return found | {path: f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"}
