"""What the annotator's component calls, the owner's sign-in, and the downloads.

SQLAlchemy is imported by the first request that needs it, so that it does not slow the start.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, get_args
from urllib.parse import unquote

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from demn import settings
from demn.errors import DemnError
from demn.files import MEDIA_TYPES
from demn.review.constants import Answer
from webapp.routing.endpoints import B, Body, post
from webapp.shared import access

if TYPE_CHECKING:
    from demn.review.annotator import Annotator
    from webapp.review.service import Service


class Linked(Body):
    token: str


class Named(Linked):
    name: str


class OnStory(Linked):
    story: int = Field(ge=1, lt=2**31)


class Answered(OnStory):
    answer: Answer


class Checked(OnStory):
    revised: Answer | None = None
    model_right: bool | None = None
    highlights_sensible: bool | None = None
    cause: str | None = None
    note: str = ""


def _service() -> "Service":
    from webapp.review import service

    return service.current()


def _me(body: Linked) -> "Annotator":
    from demn.review.annotator import Annotator

    return Annotator(_service().database, body.token)


def _invitation(body: Linked) -> dict[str, Any]:
    from demn.review import invitations

    return asdict(invitations.read(_service().database, body.token))


def _join(body: Named) -> dict[str, Any]:
    from demn.review import invitations

    return {"token": invitations.join(_service().database, body.token, body.name)}


def _check(body: Checked) -> dict[str, Any]:
    from demn.review.annotator import Check

    _me(body).check(body.story, Check(**body.model_dump(exclude={"token", "story"})))
    return {}


def _sign_in(request: Request) -> Response:
    token = unquote(request.headers.get("authorization", "").removeprefix("Bearer "))
    if not access.is_owner_token(token):
        error = "That is not the owner's token. Without DEMN_OWNER_TOKEN it changes at each start."
        return JSONResponse({"error": error}, 403)
    response = JSONResponse({})
    response.set_cookie(
        access.COOKIE,
        access.cookie(),
        max_age=access.COOKIE_SECONDS,
        secure=request.headers.get("origin", "").startswith("https:"),
        httponly=True,
        samesite="strict",
    )
    return response


def _sign_out(_: Request) -> Response:
    response = JSONResponse({})
    response.delete_cookie(access.COOKIE)
    return response


def _export(request: Request) -> Response:
    if not access.is_owner_cookie(request.cookies.get(access.COOKIE)):
        return PlainTextResponse("Only the owner can export: sign in on the Review page.", 403)
    from demn.review import exports, records
    from demn.review.owner import ReviewSet

    set_id, table, format = (request.path_params[name] for name in ("set", "table", "format"))
    if table not in get_args(exports.Table) or format not in MEDIA_TYPES or set_id >= 2**31:
        return PlainTextResponse("There is no such export.", 404)
    try:
        data = exports.export(records.read(ReviewSet(_service().database, set_id)), table, format)
    except DemnError as error:
        return PlainTextResponse(str(error), 400)
    headers = {
        "Content-Disposition": f'attachment; filename="review-{set_id}-{table}.{format}"',
        "Cache-Control": "no-store",
    }
    return Response(data, media_type=MEDIA_TYPES[format], headers=headers)


def _call(action: str, body: type[B], answer: Callable[[B], Any]) -> Route:
    return post(f"/ui/review/{action}", body, answer, limited=False)


def routes() -> list[Route]:
    if settings.booth():
        return []
    return [
        _call("invitation", Linked, _invitation),
        _call("join", Named, _join),
        _call("queue", Linked, lambda b: asdict(_me(b).state())),
        _call("answer", Answered, lambda b: asdict(_me(b).answer(b.story, b.answer))),
        _call("skip", OnStory, lambda b: asdict(_me(b).skip(b.story))),
        _call("undo", OnStory, lambda b: asdict(_me(b).undo(b.story))),
        _call("skipped", Linked, lambda b: asdict(_me(b).return_to_skipped())),
        _call("reveal", OnStory, lambda b: asdict(_me(b).reveal(b.story, _service().recorder))),
        _call("check", Checked, _check),
        Route("/ui/review/sign-in", _sign_in, methods=["POST"]),
        Route("/ui/review/sign-out", _sign_out, methods=["POST"]),
        Route("/ui/review/export/{set:int}/{table}.{format}", _export),
    ]
