"""One HTML file that holds explanations and all that is needed to show them."""

import json
from typing import Any

from webapp.views import component


def page(stories: list[dict[str, Any]], *, talk: bool) -> str:
    # With "<" escaped, no story can close the script element that it sits in.
    data = json.dumps({"stories": stories, "talk": talk}).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>DEMN {"talk" if talk else "explanation"}</title>
<style>{component.style()}</style>
<body class="standalone">
<script type="application/json" id="data">{data}</script>
<script type="module">{component.script()}
standalone(document.body, JSON.parse(document.getElementById("data").textContent));
</script>
</html>
"""  # noqa: E501
