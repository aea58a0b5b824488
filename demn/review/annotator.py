"""What an annotator does. Answers come and go in their own order of endings.

Nothing here returns a label, a file's id or extra column, or another person's answer.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import Connection, Executable, Row, bindparam, func, select

from demn.errors import DemnError
from demn.review import assignment, constants, tokens
from demn.review.assignment import MINE
from demn.review.constants import HELD, JUDGED, SKIPPED, Answer, Reveal, turned
from demn.review.verdicts import Recorder
from demn.storage.database import Database
from demn.storage.schema import annotators, judgments, sets, stories

_Row = Row[*tuple[Any, ...]]
IN_HAND = 2  # the story on screen, and the next

_WHO = (
    select(annotators, *sets.c["title", "guidelines", "per_story", "reveal"])
    .join(sets)
    .where(annotators.c.id == bindparam("me"))
    .with_for_update(of=sets)
)
_WITH_TEXT = select(judgments, stories.c.plot, stories.c.endings).join(stories)
_ROW = _WITH_TEXT.where(assignment.MY_STORY)
_QUEUE = _WITH_TEXT.where(MINE, judgments.c.state == HELD).order_by(judgments.c.turn).limit(IN_HAND)
_HISTORY = (
    select(*judgments.c["story_id", "state", "exclusion"], judgments.c.revealed_at.is_not(None))
    .where(MINE)
    .order_by(judgments.c.turn)
)
_WAITING = (
    select(stories.c.id, func.count().over().label("total"))
    .where(stories.c.set_id == bindparam("set"), assignment.NEW_TO_ME, assignment.WANTING)
    .order_by(stories.c.number)
    .limit(IN_HAND)
)
_SKIPPED = (
    select(stories.c.id)
    .join(judgments)
    .where(MINE, judgments.c.state == SKIPPED, assignment.WANTING)
    .order_by(judgments.c.turn)
)


@dataclass(frozen=True)
class Card:
    story: int
    plot: list[str]
    endings: list[str]


@dataclass(frozen=True)
class AnnotatorQueue:
    name: str
    title: str
    guidelines: str
    reveal: Reveal
    queue: list[Card]
    judged: int
    left: int  # fewer if others get there first
    skipped: int  # that still need someone
    last: int | None  # the story that undo goes back to
    last_revealed: bool
    unrevealed: int | None  # the first judged story whose verdict they have not seen
    notice: str = ""


@dataclass(frozen=True)
class Check:
    """What an annotator says once they have seen the model."""

    revised: Answer | None = None
    model_right: bool | None = None
    highlights_sensible: bool | None = None
    cause: str | None = None
    note: str = ""


@dataclass(frozen=True)
class Revealed:
    card: Card
    blind: Answer | None
    model: dict[str, Any]
    check: Check
    place: int  # among their judged stories, from 1
    earlier: int | None
    later: int | None


@dataclass(frozen=True, repr=False)
class Annotator:
    """Each call checks the token anew, and is safe to repeat when its reply was lost."""

    database: Database
    token: str

    def state(self) -> AnnotatorQueue:
        with self._transaction() as transaction:
            return transaction.state()

    def answer(self, story: int, answer: Answer) -> AnnotatorQueue:
        """An answer is taken even if the story was reassigned while it was on screen."""
        if answer not in constants.ANSWERS:
            raise DemnError("Answer 1, 2, both or neither.")
        with self._transaction() as transaction:
            row, notice = transaction.row(story), ""
            blind = turned(answer, row.swapped)
            if row.state != JUDGED:
                transaction.change(story, state=JUDGED, blind=blind, judged_at=constants.now())
            elif row.blind != blind:
                notice = "You had already answered that story, and your first answer stands."
            return replace(transaction.state(), notice=notice)

    def skip(self, story: int) -> AnnotatorQueue:
        with self._transaction() as transaction:
            if transaction.row(story).state != JUDGED:
                transaction.change(story, state=SKIPPED)
            return transaction.state()

    def undo(self, story: int) -> AnnotatorQueue:
        """Withdraws an answer or a skip, and puts the story back on screen."""
        with self._transaction() as transaction:
            row = transaction.row(story)
            if row.revealed_at:
                raise DemnError("You have seen the model's verdict, so your blind answer stands.")
            if row.exclusion:
                raise DemnError("The owner has set that answer aside, so it cannot be undone.")
            if row.state in {JUDGED, SKIPPED}:
                transaction.change(story, state=HELD, blind=None, judged_at=None)
            return transaction.state()

    def return_to_skipped(self) -> AnnotatorQueue:
        with self._transaction() as transaction:
            skipped = [row.id for row in transaction.fetch(_SKIPPED)]
            assignment.hand(transaction.connection, transaction.me.id, skipped)
            return transaction.state()

    def reveal(self, story: int, recorder: Recorder) -> Revealed:
        """The model's verdict and reasons. From here on the blind answer cannot change."""
        with self._transaction() as transaction:
            transaction.revealable(story)
        views = recorder.views(story)  # may run the model, so outside any transaction
        with self._transaction() as transaction:
            row = transaction.revealable(story)
            if not row.revealed_at:
                transaction.change(story, revealed_at=constants.now())
            history = transaction.fetch(_HISTORY)
        judged = [None, *(each.story_id for each in history if each.state == JUDGED), None]
        place = judged.index(story)
        check = Check(
            turned(row.revised, row.swapped),
            row.model_right,
            row.highlights_sensible,
            row.cause,
            row.note,
        )
        blind, model = turned(row.blind, row.swapped), views[row.swapped]
        return Revealed(_card(row), blind, model, check, place, *judged[place - 1 : place + 2 : 2])

    def check(self, story: int, check: Check) -> None:
        constants.checked(check.note, "the note", constants.MAX_NOTE)
        if check.cause not in {*constants.CAUSES, None} or check.revised not in {
            *constants.ANSWERS,
            None,
        }:
            raise DemnError("That cause or answer is not on the list.")
        with self._transaction() as transaction:
            row = transaction.row(story)
            if not row.revealed_at:
                raise DemnError("The model's verdict on this story has not been shown yet.")
            revised = turned(check.revised, row.swapped)
            changed = replace(check, revised=None if revised == row.blind else revised)
            transaction.change(story, **asdict(changed))

    @contextmanager
    def _transaction(self) -> Iterator["_Transaction"]:
        with self.database.writing() as connection:
            me = connection.execute(_WHO, {"me": tokens.row_of(self.token)}).first()
            if not (me and tokens.matches(self.token, me.token_digest)):
                raise DemnError(
                    "This personal link is incomplete or has been revoked: ask the owner for one."
                )
            yield _Transaction(connection, me)


@dataclass(frozen=True)
class _Transaction:
    """One annotator's rows, under the lock on their set."""

    connection: Connection
    me: _Row

    def fetch(self, query: Executable, **more: int) -> Sequence[_Row]:
        keys = {"me": self.me.id, "set": self.me.set_id, "per_story": self.me.per_story}
        return self.connection.execute(query, keys | more).all()

    def row(self, story: int) -> _Row:
        if rows := self.fetch(_ROW, story=story):
            return rows[0]
        raise DemnError("That story has not been handed to you.")

    def change(self, story: int, **values: object) -> None:
        self.connection.execute(assignment.CHANGE, {"me": self.me.id, "story": story, **values})

    def revealable(self, story: int) -> _Row:
        row = self.row(story)
        if self.me.reveal == "never":
            raise DemnError("In this set the model's verdicts are not shown.")
        if row.state != JUDGED:
            raise DemnError("Answer the story first.")
        if self.me.reveal == "end" and not row.revealed_at and self.state().queue:
            raise DemnError(
                "The verdicts are shown at the end, and there are stories left for you."
            )
        return row

    def state(self) -> AnnotatorQueue:
        """Tops up their hand first, with the earliest stories that still need someone."""
        me, history, waiting = self.me, self.fetch(_HISTORY), self.fetch(_WAITING)
        held = sum(state == HELD for _, state, _, _ in history)
        if waiting and held < IN_HAND:
            assignment.hand(self.connection, me.id, [row.id for row in waiting[: IN_HAND - held]])
        done = [row for row in history if row[1] in {JUDGED, SKIPPED}]
        judged = [(story, revealed) for story, state, _, revealed in done if state == JUDGED]
        last, _, excluded, revealed = done[-1] if done else (None, None, False, False)
        return AnnotatorQueue(
            name=me.name,
            title=me.title,
            guidelines=me.guidelines,
            reveal=me.reveal,
            queue=list(map(_card, self.fetch(_QUEUE))),
            judged=len(judged),
            left=held + (waiting[0].total if waiting else 0),
            skipped=len(self.fetch(_SKIPPED)) if len(done) > len(judged) else 0,
            last=None if excluded and not revealed else last,
            last_revealed=revealed,
            unrevealed=next((story for story, seen in judged if not seen), None),
        )


def _card(row: _Row) -> Card:
    return Card(row.story_id, row.plot, row.endings[::-1] if row.swapped else row.endings)
