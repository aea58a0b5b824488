"""What the annotator's component calls, and the downloads."""

from collections.abc import Callable, Iterator
from typing import Any, get_args

from pydantic import Field
from pydantic_core import to_jsonable_python
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from demn.files import Format
from demn.review import exports, invitations, records, verdicts
from demn.review.annotator import Annotator, Check
from demn.review.constants import Answer
from demn.review.owner import ReviewSet
from webapp.review import sign_in, threads
from webapp.routing.downloads import download, missing
from webapp.routing.endpoints import B, Body, post
from webapp.shared import access


class Linked(Body):
    token: str

    @property
    def me(self) -> Annotator:
        return Annotator(verdicts.shared().database, self.token)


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


class Checked(OnStory):
    changes: Check
    seen: Check


def _join(body: Named) -> dict[str, str]:
    database = verdicts.shared().database
    return {"token": invitations.join(database, body.token, body.name, body.secret)}


def _check(body: Checked) -> Check:
    return body.me.check(body.story, body.changes.model_dump(exclude_unset=True), body.seen)


def _export(request: Request) -> Response:
    if not access.is_owner_cookie(request.cookies.get(access.COOKIE)):
        return PlainTextResponse("Only the owner can export: sign in on the Review page.", 403)
    set_id, table, format = (request.path_params[name] for name in ("set", "table", "format"))
    if table not in get_args(exports.Table) or set_id >= 2**31:
        return missing()

    def write(format: Format) -> Iterator[bytes]:
        found = records.read(ReviewSet(verdicts.shared().database, set_id))
        return exports.export(found, table, format)

    return download(write, f"review-{set_id}-{table}", format)


def _call(action: str, body: type[B], answer: Callable[[B], Any]) -> Route:
    @threads.unless_full
    def guarded(sent: B) -> Any:
        return to_jsonable_python(answer(sent) or {})

    return post(f"/ui/review/{action}", body, guarded, limited=False, threads=threads.POOL)


ROUTES = [
    _call("invitation", Linked, lambda b: invitations.read(verdicts.shared().database, b.token)),
    _call("join", Named, _join),
    _call("queue", Linked, lambda b: b.me.state()),
    _call("answer", Answered, lambda b: b.me.answer(b.story, b.answer)),
    _call("skip", OnStory, lambda b: b.me.skip(b.story)),
    _call("undo", Undone, lambda b: b.me.undo(b.story, b.answer)),
    _call("skipped", Linked, lambda b: b.me.return_to_skipped()),
    _call("reveal", OnStory, lambda b: b.me.reveal(b.story, verdicts.shared())),
    _call("check", Checked, _check),
    _call("twin", Twinned, lambda b: b.me.write_twin(b.story, b.plot, b.answer)),
    _call("next", OnStory, lambda b: b.me.move_on(b.story)),
    *sign_in.ROUTES,
    Route("/ui/review/export/{set:int}/{table}.{format}", threads.blocking(_export)),
]
