"""What a phone does. It is known only by a secret that its browser made up."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from demn.errors import DemnError
from demn.review import tokens
from demn.review.constants import ANSWERS, Answer, checked, now
from demn.rooms import access, constants, results
from demn.rooms.constants import NoRoomError, Stage
from demn.storage.database import Database
from demn.storage.schema import phones, questions, rooms, submissions, votes
from demn.text.story import MAX_CHARACTERS, Story

# Built once, because a whole hall runs them in the same few seconds.
_IN_ROOM = phones.c.room_id == bindparam("room")
_MINE = phones.c.digest == bindparam("digest")
_BY_CODE = select(rooms).where(rooms.c.code == bindparam("code")).with_for_update()
_PHONE = select(phones.c.id).where(_IN_ROOM, _MINE)
_JOINED = select(func.count()).where(_IN_ROOM)
_STAGE = select(questions.c.stage).where(questions.c.id == bindparam("question"))
_VOTES = select(phones.c.digest, votes.c.question_id, votes.c.answer).join(votes).where(_IN_ROOM)
_MY_VOTES = _VOTES.where(_MINE)
_WITHDRAW = delete(votes).filter_by(
    question_id=bindparam("question_id"), phone_id=bindparam("phone_id")
)


@dataclass(frozen=True)
class Snapshot:
    """A room at one version, from which any phone's screen is drawn without the database."""

    room: access.Room
    asked: list[results.Question]
    votes: dict[tuple[str, int], Answer]  # by the phone's digest and the question

    def seen_by(self, secret: str) -> dict[str, Any]:
        room, me = self.room, _digest(self.room, secret)
        showing = next((each for each in self.asked if each.id == room.showing), None)
        right = [self.votes.get((me, q.id)) == q.answer for q in self.asked if q.is_scored]
        return {
            "version": room.version,
            "title": room.title,
            "closed": bool(room.closed_at),
            "heading": room.heading,
            "inviting": room.inviting,
            "question": showing and showing.revealed(),
            "vote": self.votes.get((me, room.showing)),
            "score": results.score(self.asked) | {"you": sum(right)},
        }


def join(database: Database, code: str, secret: str) -> tuple[str, dict[str, Any]]:
    """The room's token and this phone's screen. A phone that joins again is the same phone."""
    with database.writing() as connection:
        if not (room := connection.execute(_BY_CODE, {"code": constants.as_code(code)}).first()):
            raise NoRoomError("No room has this code. Check it against the screen.")
        me = {"room": room.id, "digest": _digest(room, secret)}
        if not connection.scalar(_PHONE, me):
            if room.closed_at:
                raise DemnError(access.CLOSED)
            if connection.execute(_JOINED, me).scalar_one() >= constants.MAX_PHONES:
                raise DemnError(f"This room is full: it holds {constants.MAX_PHONES:,} phones.")
            connection.execute(insert(phones), {"room_id": room.id, "digest": me["digest"]})
        return room.audience_token, _snapshot(connection, room, me["digest"]).seen_by(secret)


def watch(database: Database, token: str, known: Snapshot | None = None) -> Snapshot:
    """`known` again, after one small query, unless the room has changed since."""
    with database.reading() as connection:
        room = access.find(connection, "audience", token)
        if known and known.room.version == room.version:
            return known
        return _snapshot(connection, room)


@dataclass(frozen=True)
class Phone:
    database: Database
    token: str
    secret: str

    def vote(self, question: int, answer: Answer) -> None:
        """In place of this phone's earlier vote on that question."""
        if answer not in ANSWERS:
            raise DemnError("A vote is 1, 2, both or neither.")
        with access.changing(self.database, "audience", self.token) as (connection, room):
            ballot = {"question_id": question, "phone_id": self._id(connection, room)}
            stage = connection.scalar(_STAGE, {"question": room.showing})
            if (room.showing, stage) != (question, Stage.VOTING):
                raise DemnError("This vote has closed.")
            connection.execute(_WITHDRAW, ballot)
            connection.execute(insert(votes), ballot | {"answer": answer, "voted_at": now()})

    def send(self, story: Story) -> int:
        """Returns how many more it may send. Sending a story twice stores it once."""
        if story.answer not in {1, 2}:
            raise DemnError("Say which ending is the right one.")
        checked("".join((*story.plot, *story.endings)), "the story", MAX_CHARACTERS)
        text = {"plot": list(story.plot), "endings": list(story.endings), "label": story.answer}
        with access.changing(self.database, "audience", self.token) as (connection, room):
            me = self._id(connection, room)
            mine = select(*submissions.c[tuple(text)]).filter_by(phone_id=me)
            sent = [row._asdict() for row in connection.execute(mine)]
            left = constants.MAX_SUBMISSIONS_EACH - len(sent)
            if text in sent:
                return left
            if left <= 0:
                raise DemnError(f"You have sent {len(sent)} stories, which is the limit.")
            total = select(func.count()).where(submissions.c.room_id == room.id)
            if connection.execute(total).scalar_one() >= constants.MAX_SUBMISSIONS:
                raise DemnError(f"This room is full at {constants.MAX_SUBMISSIONS:,} stories.")
            sender = {"room_id": room.id, "phone_id": me, "sent_at": now()}
            connection.execute(insert(submissions), text | sender)
        return left - 1

    def _id(self, connection: Connection, room: access.Room) -> int:
        me = {"room": room.id, "digest": _digest(room, self.secret)}
        if not (found := connection.scalar(_PHONE, me)):
            raise DemnError("Join the room first.")
        return int(found)


def _digest(room: access.Room, secret: str) -> str:
    """It differs from room to room, so that nobody can be followed from one to the next."""
    return tokens.digest(room.audience_token + secret)


def _snapshot(connection: Connection, room: access.Room, only: str = "") -> Snapshot:
    cast = connection.execute(_MY_VOTES if only else _VOTES, {"room": room.id, "digest": only})
    by_phone = {(digest, question): answer for digest, question, answer in cast}
    return Snapshot(room, results.read(connection, room.id), by_phone)
