"""What an annotator does. Answers come and go in their own order of endings.

Nothing here returns a label, a file's id or extra column, or another person's answer.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, Executable, Row, bindparam, delete, func, insert, select

from demn.errors import DemnError
from demn.model.config import Frozen
from demn.review import assignment, causes, constants, edits, tokens
from demn.review.assignment import MINE
from demn.review.constants import HELD, JUDGED, SKIPPED, Answer, Reveal, turned
from demn.review.twins import checked_plot
from demn.review.verdicts import Recorder
from demn.storage.database import Database
from demn.storage.schema import annotators, judgments, sets, stories, twins

_Row = Row[*tuple[Any, ...]]
IN_HAND = 2  # the story on screen, and the next

_WHO = (
    select(annotators, *sets.c["title", "guidelines", "per_story", "reveal", "causes"])
    .join(sets)
    .where(annotators.c.id == bindparam("me"))
    .with_for_update(of=sets)
)
_WITH_TEXT = select(judgments, stories.c.plot, stories.c.endings).join(stories)
_ROW = _WITH_TEXT.where(assignment.MY_STORY)
_MY_TWIN = (twins.c.annotator_id == bindparam("me")) & (twins.c.story_id == bindparam("story"))
_TWIN = select(twins.c.plot, twins.c.answer).where(_MY_TWIN)
_QUEUE = _WITH_TEXT.where(MINE, judgments.c.state == HELD).order_by(judgments.c.turn).limit(IN_HAND)
_HISTORY = (
    select(*judgments.c["story_id", "state", "exclusion", "blind", "swapped", "passed"])
    .add_columns(judgments.c.revealed_at.is_not(None).label("revealed"))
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
    set: int
    title: str
    guidelines: str
    reveal: Reveal
    queue: list[Card]
    judged: int
    left: int  # fewer if others get there first
    skipped: int  # that still need someone
    last: int | None  # the story that undo goes back to
    last_answer: Answer | None  # none for a skip
    last_stands: bool  # it cannot be undone, since they have seen the model
    unchecked: int | None  # the first verdict that they may open and have not moved on from
    interrupted: int | None  # the verdict that they were at when they left
    notice: str = ""


class Check(Frozen):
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
    causes: list[tuple[str, str]]  # keys and labels
    twin: dict[str, Any] | None  # the plot and the answer of their own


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
            if row.state == JUDGED:
                if row.blind != blind:
                    notice = "You had already answered that story, and your first answer stands."
            elif transaction.finished():
                notice = "That answer is not counted: you have already seen the model's verdicts."
            else:
                transaction.change(story, state=JUDGED, blind=blind, judged_at=constants.now())
            return replace(transaction.state(), notice=notice)

    def skip(self, story: int) -> AnnotatorQueue:
        with self._transaction() as transaction:
            if transaction.row(story).state != JUDGED:
                transaction.change(story, state=SKIPPED)
            return transaction.state()

    def undo(self, story: int, answer: Answer | None) -> AnnotatorQueue:
        """Withdraws `answer`, or a skip if there is none, and puts the story back on screen."""
        with self._transaction() as transaction:
            row = transaction.row(story)
            if row.revealed_at or transaction.finished():
                raise DemnError("You have seen the model's verdict, so your blind answer stands.")
            if row.exclusion:
                raise DemnError("The owner has set that answer aside, so it cannot be undone.")
            if row.state == JUDGED and turned(row.blind, row.swapped) != answer:
                notice = "You have since answered that story elsewhere, so nothing was undone."
                return replace(transaction.state(), notice=notice)
            if row.state in {JUDGED, SKIPPED}:
                transaction.change(story, state=HELD, blind=None, judged_at=None)
            return transaction.state()

    def return_to_skipped(self) -> AnnotatorQueue:
        with self._transaction() as transaction:
            if not transaction.finished():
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
            history, twin = transaction.fetch(_HISTORY), transaction.twin(row)
            choices = list(transaction.causes(row).items())
        judged = [None, *(each.story_id for each in history if each.state == JUDGED), None]
        place = judged.index(story)
        blind, model = turned(row.blind, row.swapped), views[row.swapped]
        earlier, later = judged[place - 1 : place + 2 : 2]
        return Revealed(_card(row), blind, model, _check(row), place, earlier, later, choices, twin)

    def check(self, story: int, changes: Mapping[str, Any], seen: Check) -> Check:
        """Returns what is then stored. A field that has changed since `seen` keeps its value."""
        wanted = seen.model_copy(update=changes)
        constants.checked(wanted.note, "the note", constants.MAX_NOTE)
        with self._transaction() as transaction:
            row = transaction.revealed(story)
            listed, answers = {*transaction.causes(row), None}, {*constants.ANSWERS, None}
            if changes.get("cause") not in listed or wanted.revised not in answers:
                raise DemnError("That cause or answer is not on the list.")
            stored = dict(_check(row))
            kept = edits.conflicts(changes, dict(seen), stored)
            values = stored | {name: changes[name] for name in changes if name not in kept}
            revised = turned(values["revised"], row.swapped)
            values["revised"] = None if revised == row.blind else revised
            transaction.change(story, **values)
            return _check(transaction.row(story))

    def write_twin(self, story: int, plot: str, answer: Answer) -> None:
        """`plot` has a sentence to a line, and makes `answer` right. A blank one withdraws their
        twin. A changed twin waits for the owner again."""
        if answer not in {"1", "2"}:
            raise DemnError("A twin makes ending 1 or ending 2 right.")
        with self._transaction() as transaction:
            row = transaction.revealed(story)
            sentences = checked_plot(plot, row.plot, row.endings) if plot.strip() else None
            if transaction.twin(row) == {"plot": sentences, "answer": answer}:
                return
            keys = {"story_id": story, "annotator_id": transaction.me.id}
            transaction.connection.execute(delete(twins).filter_by(**keys))
            if sentences:
                right = 3 - int(answer) if row.swapped else int(answer)
                values = {"plot": sentences, "answer": right}
                transaction.connection.execute(insert(twins), keys | values)

    def move_on(self, story: int) -> AnnotatorQueue:
        """From a verdict, marked or not. Until then, resuming comes back to it."""
        with self._transaction() as transaction:
            transaction.revealed(story)
            transaction.change(story, passed=True)
            return transaction.state()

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
        if self.me.reveal == "end" and ((state := self.state()).queue or state.skipped):
            raise DemnError(
                "The verdicts are shown at the end, and there are stories left for you."
            )
        return row

    def revealed(self, story: int) -> _Row:
        if not (row := self.row(story)).revealed_at:
            raise DemnError("The model's verdict on this story has not been shown yet.")
        return row

    def causes(self, row: _Row) -> dict[str, str]:
        """The set's, and the one that they tagged if it has been taken off the list since."""
        own = {row.cause: causes.label(row.cause, self.me.causes)} if row.cause else {}
        return causes.listed(self.me.causes) | own

    def twin(self, row: _Row) -> dict[str, Any] | None:
        for plot, answer in self.fetch(_TWIN, story=row.story_id):
            return {"plot": plot, "answer": turned(constants.as_answer(answer), row.swapped)}
        return None

    def finished(self) -> bool:
        return self.me.reveal == "end" and assignment.has_finished(self.connection, self.me.id)

    def state(self) -> AnnotatorQueue:
        """Tops up their hand first, with the earliest stories that still need someone."""
        me, finished = self.me, self.finished()
        if finished:
            assignment.release(self.connection, me.id)
        history, waiting = self.fetch(_HISTORY), [] if finished else self.fetch(_WAITING)
        held = sum(row.state == HELD for row in history)
        if waiting and held < IN_HAND:
            assignment.hand(self.connection, me.id, [row.id for row in waiting[: IN_HAND - held]])
        judged = [row for row in history if row.state == JUDGED]
        done = judged if finished else [row for row in history if row.state in {JUDGED, SKIPPED}]
        skipped = len(self.fetch(_SKIPPED)) if len(done) > len(judged) else 0
        queue, last = list(map(_card, self.fetch(_QUEUE))), done[-1] if done else None
        stands = bool(last and (last.revealed or finished))
        may_open = me.reveal == "each" or (me.reveal == "end" and not (queue or skipped))
        unchecked = [row for row in judged if may_open and not row.passed]
        interrupted = [
            row for row in unchecked if (row is last if me.reveal == "each" else finished)
        ]
        return AnnotatorQueue(
            name=me.name,
            set=me.set_id,
            title=me.title,
            guidelines=me.guidelines,
            reveal=me.reveal,
            queue=queue,
            judged=len(judged),
            left=held + (waiting[0].total if waiting else 0),
            skipped=skipped,
            last=last.story_id if last and (stands or not last.exclusion) else None,
            last_answer=turned(last.blind, last.swapped) if last else None,
            last_stands=stands,
            unchecked=unchecked[0].story_id if unchecked else None,
            interrupted=interrupted[0].story_id if interrupted else None,
        )


def _card(row: _Row) -> Card:
    return Card(row.story_id, row.plot, row.endings[::-1] if row.swapped else row.endings)


def _check(row: _Row) -> Check:
    stored = {name: getattr(row, name) for name in Check.model_fields}
    return Check(**stored | {"revised": turned(row.revised, row.swapped)})
