"""A PostgreSQL connection that gives up on a server that has stopped answering."""

import math
import time
from typing import Any

import psycopg
from psycopg.abc import PQGen


class BoundedConnection(psycopg.Connection[Any]):
    """The server's own timeouts cannot help when it is frozen, or the network drops its replies."""

    patience = math.inf  # seconds of silence

    def wait(self, gen: PQGen[Any], *args: Any, **options: Any) -> Any:
        return super().wait(self._until_silent(gen), *args, **options)

    def _until_silent(self, steps: PQGen[Any]) -> PQGen[Any]:
        """psycopg sends in what the socket is ready for, or 0 after each idle interval."""
        heard = time.monotonic()
        try:
            ready = yield next(steps)
            while True:
                if ready:
                    heard = time.monotonic()
                elif time.monotonic() - heard > self.patience:
                    self.close()
                    raise psycopg.OperationalError("no reply")
                ready = yield steps.send(ready)
        except StopIteration as done:
            return done.value
