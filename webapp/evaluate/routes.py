"""Evaluate's downloads. A link cannot be guessed, and lasts as long as its results."""

from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from demn.errors import DemnError
from demn.files import MEDIA_TYPES, Format
from webapp.routing.downloads import download

if TYPE_CHECKING:
    from webapp.evaluate.results import Results

_offered: "WeakValueDictionary[str, Results]" = WeakValueDictionary()


def link(results: "Results", format: Format) -> str:
    _offered[results.token] = results
    return f"ui/evaluate/export/{results.token}.{format}"


def _export(request: Request) -> Response:
    found, format = _offered.get(request.path_params["token"]), request.path_params["format"]
    if found is None or format not in MEDIA_TYPES:
        return PlainTextResponse("These results are gone: score the file again.", 404)
    try:
        return download(found.export(format), f"demn-{found.checkpoint.name}-results", format)
    except DemnError as error:
        return PlainTextResponse(str(error), 400)


ROUTES = [Route("/ui/evaluate/export/{token}.{format}", _export)]
