"""Running a room. Its own token allows this, so a talk outlasts the owner's sign-in."""

import json
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, exists, func, insert, select, update

from demn.errors import DemnError
from demn.inference.results import Prediction
from demn.review import tokens
from demn.review.constants import MAX_NAME, checked, now
from demn.rooms import access, constants, results
from demn.rooms.constants import Stage
from demn.storage.database import Database
from demn.storage.schema import phones, questions, rooms, submissions, votes

_PICKED = submissions.c.picked_at.is_not(None)


@dataclass(frozen=True)
class Lecturer:
    database: Database
    token: str

    def show(
        self,
        heading: str,
        verdict: Prediction | None = None,
        stage: Stage = Stage.VOTING,
        *,
        inviting: bool = False,
    ) -> None:
        """Puts a slide on the phones: its heading, and a story to vote on if it has one."""
        checked(heading, "the heading", constants.MAX_HEADING)
        with access.changing(self.database, "lecturer", self.token) as (connection, room):
            showing = verdict and _ask(connection, room.id, verdict, stage)
            slide = {"heading": heading, "showing": showing, "inviting": inviting}
            change = update(rooms).filter_by(id=room.id)
            connection.execute(change.values(version=room.version + 1, **slide))

    def status(self) -> dict[str, Any]:
        """For the projector: no split before its reveal, and no story that was not picked."""
        with self.database.reading() as connection:
            room = access.find(connection, "lecturer", self.token)
            asked = results.read(connection, room.id)
            joined, sent = (
                connection.scalar(select(func.count()).where(table.c.room_id == room.id))
                for table in (phones, submissions)
            )
            picked = select(submissions).where(submissions.c.room_id == room.id, _PICKED)
            chosen = connection.execute(picked.order_by(submissions.c.picked_at, submissions.c.id))
            return {
                "code": room.code,
                "closed": bool(room.closed_at),
                "joined": joined,
                "sent": sent,
                "questions": [each.revealed() | {"votes": each.votes} for each in asked],
                "score": results.score(asked),
                "picked": list(map(_submission, chosen)),
            }

    def inbox(self, after: int = 0) -> list[dict[str, Any]]:
        """The stories that were sent in after the one with this id, the oldest first."""
        with self.database.reading() as connection:
            room = access.find(connection, "lecturer", self.token)
            if room.closed_at:
                raise DemnError(access.CLOSED)
            sent = select(submissions).filter_by(room_id=room.id).where(submissions.c.id > after)
            return list(map(_submission, connection.execute(sent.order_by(submissions.c.id))))

    def pick(self, submission: int, *, picked: bool = True) -> None:
        with access.changing(self.database, "lecturer", self.token) as (connection, room):
            here = submissions.c.room_id == room.id
            others = select(func.count()).where(here, _PICKED, submissions.c.id != submission)
            if picked and connection.execute(others).scalar_one() >= constants.MAX_PICKED:
                raise DemnError(f"At most {constants.MAX_PICKED} stories can be picked.")
            when = func.coalesce(submissions.c.picked_at, now()) if picked else None
            change = update(submissions).where(here).filter_by(id=submission)
            if not connection.execute(change.values(picked_at=when)).rowcount:
                raise DemnError("This room has no such story.")


def _ask(connection: Connection, room: int, verdict: Prediction, stage: Stage) -> int:
    """A story's text is one question. It is final once its voters have been told the verdict."""
    story = verdict.story
    text = {"plot": story.plot, "endings": story.endings}
    key = {"room_id": room, "digest": tokens.digest(json.dumps(text))}
    checkpoint = checked(verdict.checkpoint, "the checkpoint's name", 4 * MAX_NAME)
    state = {"label": story.answer, "checkpoint": checkpoint, "margin": verdict.margin}
    state["stage"] = int(stage)
    voted = exists().where(votes.c.question_id == questions.c.id).label("voted")
    known = connection.execute(select(questions, voted).filter_by(**key)).first()
    if not known:
        count = select(func.count()).where(questions.c.room_id == room)
        if connection.execute(count).scalar_one() >= constants.MAX_QUESTIONS:
            raise DemnError(f"A room holds {constants.MAX_QUESTIONS} questions: open another.")
        added = insert(questions).returning(questions.c.id)
        return int(connection.execute(added, key | text | state).scalar_one())
    if known.voted and known.stage >= Stage.MODEL:
        state = {"label": story.answer, "stage": max(known.stage, int(stage))}
    connection.execute(update(questions).filter_by(id=known.id).values(state))
    return int(known.id)


def _submission(row: Any) -> dict[str, Any]:
    return {"id": row.id, "plot": row.plot, "endings": row.endings, "answer": row.label}
