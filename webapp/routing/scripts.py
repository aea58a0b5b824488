"""The features' ES modules. Their addresses mirror their folders, so relative imports hold."""

from functools import cache
from hashlib import sha256

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from demn.view import html
from demn.view.assets import modules
from webapp.routing.endpoints import refusal
from webapp.routing.prefix import base_path


@cache
def address(path: str) -> str:
    """It holds a hash of all modules, so a browser may keep what it gets there."""
    version = sha256(str(modules()).encode()).hexdigest()[:12]
    return f"{base_path() or '.'}/ui/static/{version}/{path}"


def page(path: str, title: str, module: str, body: str = "", css: str = "") -> Route:
    """A page that one module draws, with no Streamlit session."""

    async def endpoint(_: Request) -> HTMLResponse:
        script = f'<script type="module" src="{address(module)}"></script>'
        policy = "default-src 'self'; img-src data:"
        return HTMLResponse(html.document(title, policy, script + body, css))

    return Route(path, endpoint)


async def _module(request: Request) -> Response:
    if not (source := modules().get(request.path_params["path"])):
        return refusal(404, "There is no such script.")
    return Response(source, 200, {"Cache-Control": "public, max-age=31536000"}, "text/javascript")


ROUTES = [Route("/ui/static/{version}/{path:path}", _module)]
