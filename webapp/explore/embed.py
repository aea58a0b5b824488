"""A story and its explanation alone, for another site's frame. It needs no Streamlit session."""

from starlette.requests import Request
from starlette.responses import HTMLResponse

from demn.view import html
from webapp.routing import scripts


async def page(_: Request) -> HTMLResponse:
    script = f'<script type="module" src="{scripts.address("explore/static/embed.js")}"></script>'
    return HTMLResponse(html.document("DEMN", "default-src 'self'; img-src data:", script))
