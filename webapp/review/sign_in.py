"""The routes that sign the owner in and out."""

from urllib.parse import unquote

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from webapp.review import threads
from webapp.routing.endpoints import refusal
from webapp.routing.limits import RateLimiter
from webapp.shared import access

_guesses = RateLimiter(per_minute=10)


async def _sign_in(request: Request) -> Response:
    """Past the limit the right token is refused too, or guessing could simply go on."""
    address = request.client.host if request.client else ""
    if wait := _guesses.wait(address):
        return refusal(429, f"Too many wrong tokens. Try again in {wait} s.", wait)
    token = unquote(request.headers.get("authorization", "").removeprefix("Bearer "))
    if not access.is_owner_token(token):
        error = "That is not the owner's token. Without DEMN_OWNER_TOKEN it changes at each start."
        return refusal(403, error)
    _guesses.refund(address)
    return await threads.blocking(_give_cookie)(request)


def _give_cookie(request: Request) -> Response:
    """A browser keeps the one that it has, so that signing out reaches all of its tabs."""
    response = JSONResponse({})
    if not access.is_owner_cookie(request.cookies.get(access.COOKIE)):
        response.set_cookie(
            access.COOKIE,
            access.cookie(),
            max_age=access.COOKIE_SECONDS,
            secure=request.headers.get("origin", "").startswith("https:"),
            httponly=True,
            samesite="strict",
        )
    return response


def _sign_out(request: Request) -> Response:
    access.sign_out(request.cookies.get(access.COOKIE))
    response = JSONResponse({})
    response.delete_cookie(access.COOKIE)
    return response


ROUTES = [
    Route("/ui/review/sign-in", _sign_in, methods=["POST"]),
    Route("/ui/review/sign-out", threads.blocking(_sign_out), methods=["POST"]),
]
