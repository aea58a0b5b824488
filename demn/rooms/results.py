"""A room's questions with their votes, and what of them has been revealed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from demn.inference.results import choice_of
from demn.review.constants import ANSWERS, Answer, as_answer
from demn.rooms.constants import Stage
from demn.storage.schema import questions, votes

_IN_ROOM = questions.c.room_id == bindparam("room")
_QUESTIONS = select(questions).where(_IN_ROOM).order_by(questions.c.id)
_BALLOT = votes.c.question_id, votes.c.answer
_COUNTS = select(*_BALLOT, func.count()).join(questions).where(_IN_ROOM).group_by(*_BALLOT)


@dataclass(frozen=True)
class Question:
    id: int
    plot: list[str]
    endings: list[str]
    label: int | None
    checkpoint: str
    margin: float
    stage: int
    split: dict[Answer, int]

    @property
    def votes(self) -> int:
        return sum(self.split.values())

    @property
    def room(self) -> Answer | None:
        """The answer with the most votes. A tie is no answer."""
        first, second, *_ = sorted(ANSWERS, key=lambda answer: -self.split[answer])
        return first if self.split[first] > self.split[second] else None

    @property
    def model(self) -> Answer | None:
        return as_answer(choice_of(self.margin))

    @property
    def answer(self) -> Answer | None:
        return as_answer(self.label)

    @property
    def is_scored(self) -> bool:
        return self.stage == Stage.ANSWER and bool(self.label and self.votes)

    def revealed(self) -> dict[str, Any]:
        """All that may leave the server at this stage."""
        by_stage: list[dict[str, Any]] = [
            {"id": self.id, "plot": self.plot, "endings": self.endings, "stage": self.stage},
            {"split": self.split, "room": self.room},
            {"model": self.model},
            {"answer": self.answer},
        ]
        return {name: part[name] for part in by_stage[: self.stage + 1] for name in part}


def read(connection: Connection, room: int) -> list[Question]:
    """In the order in which they were first shown."""
    counted = connection.execute(_COUNTS, {"room": room})
    counts = {(question, answer): count for question, answer, count in counted}
    return [
        Question(
            *(row.id, row.plot, row.endings, row.label, row.checkpoint, row.margin, row.stage),
            split={answer: counts.get((row.id, answer), 0) for answer in ANSWERS},
        )
        for row in connection.execute(_QUESTIONS, {"room": room})
    ]


def score(asked: Iterable[Question]) -> dict[str, int]:
    """Over the questions that had votes, and whose right answer has been shown."""
    scored = [question for question in asked if question.is_scored]
    return {
        "of": len(scored),
        "room": sum(question.room == question.answer for question in scored),
        "model": sum(question.model == question.answer for question in scored),
    }
