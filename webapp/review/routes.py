"""What the annotator's component calls, and the downloads.

SQLAlchemy is imported by the first request that needs it, so that it does not slow the start.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, get_args

from pydantic import Field
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from demn import settings
from demn.errors import DemnError
from demn.files import MEDIA_TYPES
from demn.review.constants import Answer
from webapp.review import sign_in, threads
from webapp.routing.downloads import download
from webapp.routing.endpoints import B, Body, post
from webapp.shared import access

if TYPE_CHECKING:
    from demn.review.annotator import Annotator
    from webapp.review.service import Service


class Linked(Body):
    token: str


class Named(Linked):
    name: str
    secret: str = ""


class OnStory(Linked):
    story: int = Field(ge=1, lt=2**31)


class Answered(OnStory):
    answer: Answer


class Undone(OnStory):
    answer: Answer | None


class Twinned(Answered):
    plot: str


class Marks(Body):
    revised: Answer | None = None
    model_right: bool | None = None
    highlights_sensible: bool | None = None
    cause: str | None = None
    note: str = ""


class Checked(OnStory):
    changes: Marks
    seen: Marks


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

    return {"token": invitations.join(_service().database, body.token, body.name, body.secret)}


def _check(body: Checked) -> dict[str, Any]:
    from demn.review.annotator import Check

    changes, seen = body.changes.model_dump(exclude_unset=True), Check(**body.seen.model_dump())
    return asdict(_me(body).check(body.story, changes, seen))


def _twin(body: Twinned) -> dict[str, Any]:
    _me(body).write_twin(body.story, body.plot, body.answer)
    return {}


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
    return download(data, f"review-{set_id}-{table}", format)


def _call(action: str, body: type[B], answer: Callable[[B], Any]) -> Route:
    guarded = threads.unless_full(answer)
    return post(f"/ui/review/{action}", body, guarded, limited=False, threads=threads.POOL)


def routes() -> list[Route]:
    if settings.booth():
        return []
    return [
        _call("invitation", Linked, _invitation),
        _call("join", Named, _join),
        _call("queue", Linked, lambda b: asdict(_me(b).state())),
        _call("answer", Answered, lambda b: asdict(_me(b).answer(b.story, b.answer))),
        _call("skip", OnStory, lambda b: asdict(_me(b).skip(b.story))),
        _call("undo", Undone, lambda b: asdict(_me(b).undo(b.story, b.answer))),
        _call("skipped", Linked, lambda b: asdict(_me(b).return_to_skipped())),
        _call("reveal", OnStory, lambda b: asdict(_me(b).reveal(b.story, _service().recorder))),
        _call("check", Checked, _check),
        _call("twin", Twinned, _twin),
        _call("next", OnStory, lambda b: asdict(_me(b).move_on(b.story))),
        *sign_in.ROUTES,
        Route("/ui/review/export/{set:int}/{table}.{format}", threads.blocking(_export)),
    ]
