"""From a token to its room. Every change to a room holds that room's row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from sqlalchemy import Connection, Row, bindparam, select

from demn.errors import DemnError
from demn.review import tokens
from demn.rooms.constants import NoRoomError
from demn.storage.database import Database
from demn.storage.schema import rooms

Role = Literal["audience", "lecturer"]
Room = Row[Any]
CLOSED = "This room is closed."
_ROOM = select(rooms).where(rooms.c.id == bindparam("room"))
_LOCKED = _ROOM.with_for_update()


def find(connection: Connection, role: Role, token: str, *, lock: bool = False) -> Room:
    room = connection.execute(_LOCKED if lock else _ROOM, {"room": tokens.row_of(token)}).first()
    if not room or not tokens.matches(token, tokens.digest(getattr(room, f"{role}_token"))):
        raise NoRoomError("This room no longer exists.")
    return room


@contextmanager
def changing(database: Database, role: Role, token: str) -> Iterator[tuple[Connection, Room]]:
    with database.writing() as connection:
        room = find(connection, role, token, lock=True)
        if room.closed_at:
            raise DemnError(CLOSED)
        yield connection, room
