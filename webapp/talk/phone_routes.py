"""The audience's page, which has no Streamlit, and what it calls."""

from dataclasses import replace
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from demn.engine import engine
from demn.review.constants import Answer
from demn.rooms.constants import NoRoomError
from demn.text.typed import story_from_text
from demn.view import assets, theme
from webapp.routing import scripts
from webapp.routing.endpoints import Body, post, refusal
from webapp.routing.limits import RateLimiter
from webapp.talk import feed
from webapp.talk.room_calls import PHONE_THREADS, call, database

if TYPE_CHECKING:
    from demn.rooms.audience import Phone

# Room for a whole hall's slips. At this pace one of the 20⁸ codes takes decades to hit.
WRONG_CODES = 1200
_guesses = RateLimiter(per_minute=WRONG_CODES)
_POLICY = "default-src 'self'; img-src data:; style-src 'unsafe-inline'"


class Browser(Body):
    secret: str = Field(pattern=r"^[0-9a-f]{32}$")


class Joining(Browser):
    code: str = Field(max_length=100)


class Joined(Browser):
    token: str = Field(max_length=100)

    @property
    def phone(self) -> "Phone":
        from demn.rooms.audience import Phone

        return Phone(database(), self.token, self.secret)


class Following(Joined):
    version: int


class Voting(Joined):
    question: int
    answer: Answer


class Sending(Joined):
    plot: str
    endings: tuple[str, str]
    answer: Literal[1, 2]


@cache
def _document() -> str:
    sheets = assets.sheet("talk", "phone") + assets.sheet("talk", "inbox")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Join the talk · DEMN</title>
<link rel="icon" href="data:,">
{theme.STYLE}
<style>{sheets}</style>
<script type="module" src="{escape(scripts.address("talk/static/phone.js"))}"></script>
<main><noscript>This page needs JavaScript.</noscript></main>
</html>
"""


async def _page(_: Request) -> Response:
    return HTMLResponse(_document(), headers={"Content-Security-Policy": _POLICY})


def _join(body: Joining) -> dict[str, Any]:
    from demn.rooms import audience

    try:
        token, screen = audience.join(database(), body.code, body.secret)
    except NoRoomError as error:
        raise HTTPException(404, str(error)) from error
    return {"token": token, "screen": screen}


def _counting_guesses(route: Route) -> Route:
    """Past the limit the right code is refused too, or guessing could simply go on."""

    async def endpoint(request: Request) -> Response:
        address = request.client.host if request.client else ""
        if wait := _guesses.wait(address):
            return refusal(429, f"Too many wrong codes from here. Try again in {wait} s.", wait)
        response: Response = await route.endpoint(request)
        if response.status_code != 404:
            _guesses.refund(address)
        return response

    return Route(route.path, endpoint, methods=["POST"])


async def _follow(body: Following) -> dict[str, Any]:
    return await feed.next_screen(body.token, body.secret, body.version)


def _send(body: Sending) -> dict[str, int]:
    engine.wait()  # text with no stops needs the tagger
    story = replace(story_from_text(body.plot, body.endings), answer=body.answer)
    return {"left": body.phone.send(story)}


ROUTES = [
    Route("/join", _page),
    _counting_guesses(call("join", Joining, _join, PHONE_THREADS)),
    post("/ui/room/follow", Following, _follow, limited=False),
    call("vote", Voting, lambda body: body.phone.vote(body.question, body.answer), PHONE_THREADS),
    post("/ui/room/send", Sending, _send),
]
