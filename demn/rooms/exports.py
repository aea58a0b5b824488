"""A room as tables that read back as story files, or as a review set."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from sqlalchemy import Connection, select

from demn.errors import DemnError
from demn.files import Format, StoryRow, story_cells, write_table
from demn.review import owner as review
from demn.review.exports import answer_cell, timestamp
from demn.rooms import results
from demn.rooms.constants import NoRoomError
from demn.storage.database import Database
from demn.storage.schema import phones, rooms, submissions, votes
from demn.text.story import Story

FORMAT = 1
Table = Literal["votes", "stories"]


def export(database: Database, room: int, table: Table, format: Format) -> bytes:
    with database.reading() as connection:
        _title(connection, room)
        rows = list((_votes if table == "votes" else _stories)(connection, room))
    if not rows:
        raise DemnError(f"This room has no {table} yet.")
    cells = (story_cells(story, more | {"export_format": FORMAT}) for story, more in rows)
    return write_table(cells, format)


def to_review_set(database: Database, room: int, checkpoint: str) -> review.ReviewSet:
    """A copy of its stories, with the room's counts as extra columns."""
    with database.reading() as connection:
        title, stories = _title(connection, room), list(_stories(connection, room))
    if not stories:
        raise DemnError("This room has no stories yet.")
    rows = [
        StoryRow(n, story, {name: cell for name, cell in more.items() if name not in _VERDICT})
        for n, (story, more) in enumerate(stories, 1)
    ]
    return review.create(database, review.Plan(title, checkpoint, source="a talk's room"), rows)


_VERDICT = ("model_choice", "model_margin", "checkpoint")  # a review set records its own
Rows = Iterator[tuple[Story, dict[str, Any]]]


def _title(connection: Connection, room: int) -> str:
    if not (title := connection.scalar(select(rooms.c.title).filter_by(id=room))):
        raise NoRoomError("This room no longer exists.")
    return str(title)


def _story(name: str, row: Any) -> Story:
    return Story(tuple(row.plot), tuple(row.endings), f"{name}-{row.id}", row.label)


def _verdict(question: results.Question) -> dict[str, Any]:
    cells = answer_cell(question.model), question.margin, question.checkpoint
    return dict(zip(_VERDICT, cells, strict=True))


def _tally(question: results.Question) -> dict[str, Any]:
    counts = {f"room_votes_{answer}": count for answer, count in question.split.items()}
    return counts | {"room_choice": answer_cell(question.room)} | _verdict(question)


def _votes(connection: Connection, room: int) -> Rows:
    asked = {q.id: (_story("question", q), _verdict(q)) for q in results.read(connection, room)}
    cast = select(votes).join(phones).where(phones.c.room_id == room)
    for vote in connection.execute(cast.order_by(*votes.primary_key)):
        story, verdict = asked[vote.question_id]
        ballot = {"phone": vote.phone_id, "vote": answer_cell(vote.answer)}
        yield story, ballot | {"voted_at": timestamp(vote.voted_at)} | verdict


def _stories(connection: Connection, room: int) -> Rows:
    """Those of the talk that were put to the vote, and then all that the audience sent."""
    query = select(submissions).filter_by(room_id=room).order_by(submissions.c.id)
    sent = [(_story("sent", row), row) for row in connection.execute(query)]
    asked = {_text(_story("", q)): q for q in results.read(connection, room)}
    theirs = {_text(story) for story, _ in sent}
    for text, question in asked.items():
        if text not in theirs:
            yield _story("question", question), {"origin": "talk"} | _tally(question)
    for story, row in sent:
        about = {"origin": "audience", "phone": row.phone_id, "picked": bool(row.picked_at)}
        about["sent_at"] = timestamp(row.sent_at)
        yield story, about | (_tally(asked[_text(story)]) if _text(story) in asked else {})


def _text(story: Story) -> Story:
    return replace(story, id="", answer=None)
