"""What the JSON routes share: a bounded, checked body, limits, and errors as JSON."""

import asyncio
import inspect
import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from demn import settings
from demn.engine import engine
from demn.errors import BusyError, DemnError
from demn.inference import scheduler, visitors
from demn.inference.visitors import Visitor
from webapp.routing.limits import RateLimiter

MOST_BYTES = 200_000
RETRY_SECONDS = 2
_log = logging.getLogger(__name__)
# Threads of their own, and more than a queue has room for: so a full queue answers "busy" at
# once, and people who wait for a model never hold up the saving of a judgment.
_model_threads = CapacityLimiter(3 * scheduler.MAX_QUEUED)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


B = TypeVar("B", bound=Body)


def refusal(status: int, message: str, retry: int = 0) -> JSONResponse:
    return JSONResponse({"error": message}, status, {"Retry-After": str(retry)} if retry else None)


@cache
def rate_limiter() -> RateLimiter:
    return RateLimiter(settings.rate_limit())


def post(
    path: str,
    body_type: type[B],
    answer: Callable[[B], Any],
    *,
    limited: bool = True,
    threads: CapacityLimiter | None = None,
) -> Route:
    """Bounds and checks the body, and gives every error as JSON. Unless `answer` is a coroutine
    function, it runs off the event loop."""

    async def endpoint(request: Request) -> Response:
        address = _address(request)
        if limited and (wait := rate_limiter().wait(address)):
            most = f"{rate_limiter().per_minute:,} requests a minute"
            return refusal(429, f"This address is over its {most}. Try again shortly.", wait)
        try:
            body = await _read(request, body_type)
            if inspect.iscoroutinefunction(answer):
                return JSONResponse(await answer(body))
            leaving = asyncio.ensure_future(request.receive())  # all that can follow the body
            name = request.headers.get("demn-visitor", "")
            try:
                with visitors.serving(Visitor(address, name, lambda: not leaving.done())):
                    pool = _model_threads if limited else threads
                    return JSONResponse(await to_thread.run_sync(answer, body, limiter=pool))
            finally:
                leaving.cancel()
        except BusyError as error:
            return refusal(503, str(error), RETRY_SECONDS)
        except (DemnError, ClientDisconnect) as error:
            return refusal(400, str(error))
        except HTTPException as error:
            return refusal(
                error.status_code, error.detail, RETRY_SECONDS * (error.status_code == 503)
            )
        except Exception as error:  # only its kind is logged: its message could quote the story
            _log.error("%s failed with %s", request.url.path, type(error).__name__)
            return refusal(500, "The server failed on this request.")

    return Route(path, endpoint, methods=["POST"])


def counting_guesses(route: Route, guesses: RateLimiter, what: str, wrong: int) -> Route:
    """Limits the requests that get the status `wrong`. Past the limit a right guess is refused
    too, or guessing could simply go on."""

    async def endpoint(request: Request) -> Response:
        if wait := guesses.wait(_address(request)):
            return refusal(429, f"Too many wrong {what}. Try again in {wait} s.", wait)
        response: Response = await route.endpoint(request)
        if response.status_code != wrong:
            guesses.refund(_address(request))
        return response

    return Route(route.path, endpoint, methods=["POST"])


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


async def _read(request: Request, body_type: type[B]) -> B:
    received = b""
    async for chunk in request.stream():
        received += chunk
        if len(received) > MOST_BYTES:
            raise HTTPException(413, f"The request is over {MOST_BYTES:,} bytes.")
    try:
        return body_type.model_validate_json(received)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "body"
        raise DemnError(f"{place}: {first['msg']}.") from error


def ready_model(name: str | None) -> str:
    if name is not None and name not in engine.offered:
        raise HTTPException(404, f"No such checkpoint: use {' or '.join(engine.offered)}.")
    answering = engine.answering(name)
    if answering is None or name not in {None, answering}:
        reason = engine.status(name or engine.preloaded[0]).reason
        raise HTTPException(503, reason or "The model is still loading.")
    return answering
