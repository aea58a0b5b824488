"""Review's own threads, so that a stuck database holds none of those that serve the site."""

import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import Response

from demn.errors import BusyError, DemnError
from webapp.routing.endpoints import RETRY_SECONDS, refusal

T = TypeVar("T")
R = TypeVar("R")
MAX_WAITING = 100
# The spare threads refuse at once, so that nothing queues behind calls that wait for a lock.
POOL = CapacityLimiter(MAX_WAITING + 10)
_places = threading.Semaphore(MAX_WAITING)


def unless_full(work: Callable[[T], R]) -> Callable[[T], R]:
    def guarded(argument: T) -> R:
        if not _places.acquire(blocking=False):
            raise BusyError("The database is busy or locked: try again shortly.")
        try:
            return work(argument)
        finally:
            _places.release()

    return guarded


def blocking(work: Callable[[Request], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            return await to_thread.run_sync(unless_full(work), request, limiter=POOL)
        except DemnError as error:
            return refusal(503, str(error), RETRY_SECONDS)

    return endpoint
