"""The server's one database and its recorder, opened when Review is first used."""

import threading
from functools import cache
from typing import NamedTuple

from demn.review.verdicts import Recorder
from demn.storage.database import Database, shared
from demn.view import story_data

_starting = threading.Lock()


class Service(NamedTuple):
    database: Database
    recorder: Recorder


def current() -> Service:
    """A failure to open is not remembered, so the next call tries again."""
    database = shared()
    with _starting:
        return _start(database)


@cache
def _start(database: Database) -> Service:
    recorder = Recorder(database, story_data.highlights)
    recorder.start()
    return Service(database, recorder)
