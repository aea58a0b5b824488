"""What the JSON routes share: a bounded, checked body, and errors as JSON."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from demn.engine import engine
from demn.errors import DemnError

MOST_BYTES = 200_000
_log = logging.getLogger(__name__)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


B = TypeVar("B", bound=Body)


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


def post(
    body_type: type[B], answer: Callable[[B], Any]
) -> Callable[[Request], Awaitable[Response]]:
    """Bounds and checks the body, answers off the event loop, and gives every error as JSON."""

    async def endpoint(request: Request) -> Response:
        received = b""
        async for chunk in request.stream():
            received += chunk
            if len(received) > MOST_BYTES:
                return refusal(413, f"The request is over {MOST_BYTES:,} bytes.")
        try:
            body = body_type.model_validate_json(received)
        except ValidationError as error:
            first = error.errors()[0]
            return refusal(400, f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}.")
        try:
            return JSONResponse(await run_in_threadpool(answer, body))
        except DemnError as error:
            return refusal(400, str(error))
        except HTTPException as error:
            return refusal(error.status_code, error.detail)
        except Exception as error:  # only its kind is logged: its message could quote the story
            _log.error("%s failed with %s", request.url.path, type(error).__name__)
            return refusal(500, "The server failed on this request.")

    return endpoint


def ready_model(name: str | None) -> str:
    if name is not None and name not in engine.offered:
        raise HTTPException(404, f"No such checkpoint: use {' or '.join(engine.offered)}.")
    answering = engine.answering(name)
    if answering is None or name not in {None, answering}:
        reason = engine.status(name or engine.offered[-1]).reason
        raise HTTPException(503, reason or "The model is still loading.")
    return answering
