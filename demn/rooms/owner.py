"""Opening, closing and deleting rooms. Callers check who is asking."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, func, insert, select, update

from demn.review import tokens
from demn.review.constants import now, one_line
from demn.rooms import constants
from demn.storage.database import Database
from demn.storage.schema import phones, rooms, submissions, votes


@dataclass(frozen=True)
class Summary:
    id: int
    title: str
    code: str
    token: str  # the lecturer's
    created_at: datetime
    closed_at: datetime | None
    phones: int
    stories: int
    votes: int


def create(database: Database, title: str) -> Summary:
    fields = {"title": one_line(title, "the talk's title"), "code": constants.new_code()}

    start = {"version": 1, "heading": "", "inviting": False, "created_at": now()}
    with database.writing() as connection:
        made = connection.execute(insert(rooms).returning(rooms.c.id), fields | start).scalar_one()
        issued = {"audience_token": tokens.issue(made), "lecturer_token": tokens.issue(made)}
        connection.execute(update(rooms).filter_by(id=made).values(issued))
    return next(room for room in summaries(database) if room.id == made)


def summaries(database: Database) -> list[Summary]:
    """The newest first."""
    counts = [
        select(func.count()).select_from(source).where(table.c.room_id == rooms.c.id)
        for source, table in [(phones,) * 2, (submissions,) * 2, (votes.join(phones), phones)]
    ]
    fields = rooms.c["id", "title", "code", "lecturer_token", "created_at", "closed_at"]
    query = select(*fields, *(count.scalar_subquery() for count in counts))
    with database.reading() as connection:
        return [Summary(*row) for row in connection.execute(query.order_by(rooms.c.id.desc()))]


def close(database: Database, room: int) -> None:
    """For good. Its votes and stories stay until it is deleted."""
    change = update(rooms).filter_by(id=room, closed_at=None)
    with database.writing() as connection:
        connection.execute(change.values(closed_at=now(), version=rooms.c.version + 1))


def remove(database: Database, room: int) -> None:
    with database.writing() as connection:
        connection.execute(delete(rooms).filter_by(id=room))
