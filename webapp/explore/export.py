"""One HTML file that holds explanations and all that is needed to show them."""

import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from typing import Any

from demn.inference.results import Explanation
from webapp.routing import scripts
from webapp.shared import component, story_data, theme

_ENTRY = "explore/static/standalone.js"
_IMPORTED = re.compile(r'(?<= from ")\.[^"]+\.js(?=";$)', re.MULTILINE)


@cache
def _inlined(path: str) -> dict[str, str]:
    """A module and all that it imports, as data: URLs by path, for an import map."""
    found: dict[str, str] = {}

    def by_path(relative: re.Match[str]) -> str:  # nothing is relative to a data: URL
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative[0]))
        found.update(_inlined(imported))
        return imported

    source = _IMPORTED.sub(by_path, scripts.modules()[path])
    return found | {path: f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"}


def self_contained(explanation: Explanation, probe: Callable[..., Any]) -> dict[str, Any]:
    """With the answers that a file or a notebook cannot ask a server for. `probe(question,
    *arguments)` puts one of `probes` to the explanation's model."""
    from demn.inference import probes

    shares = probe(probes.sentence_shares, explanation.story)
    return story_data.everything(explanation) | {"shares": asdict(shares)}


def page(stories: list[dict[str, Any]], *, talk: bool) -> str:
    # With "<" escaped, no story can close the script element that it sits in.
    data = json.dumps({"stories": stories, "talk": talk}).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline' data:">
<title>DEMN {"talk" if talk else "explanation"}</title>
{theme.STYLE}
<style>{component.style("explore")}</style>
<body class="standalone">
<script type="application/json" id="data">{data}</script>
<script type="importmap">{json.dumps({"imports": _inlined(_ENTRY)})}</script>
<script type="module">
import {{ standalone }} from "{_ENTRY}";
standalone(JSON.parse(document.getElementById("data").textContent));
</script>
</html>
"""  # noqa: E501
