"""What the owner does: make sets, keep the roster, settle stories. Callers check who is asking."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from demn.errors import DemnError
from demn.files import StoryRow
from demn.review import assignment, causes, constants, edits, tokens
from demn.review.constants import Answer, Reveal
from demn.storage.database import Database
from demn.storage.schema import annotators, judgments, sets, stories, twins

EDITABLE = {
    "title": "the title",
    "guidelines": "the guidelines",
    "per_story": "the number of people",
    "causes": "the causes",
}


@dataclass(frozen=True)
class Plan:
    title: str
    checkpoint: str
    guidelines: str = ""
    per_story: int = 2
    reveal: Reveal = "each"
    source: str = ""
    causes: str = causes.DEFAULT

    def checked(self) -> dict[str, Any]:
        if self.reveal not in constants.REVEALS:
            raise DemnError(f"The model is revealed at one of: {', '.join(constants.REVEALS)}.")
        return _editable({name: getattr(self, name) for name in EDITABLE}) | {
            "checkpoint": self.checkpoint,
            "reveal": self.reveal,
            "source": constants.checked(self.source, "the file's name", constants.MAX_NOTE),
        }


def _editable(fields: Mapping[str, Any]) -> dict[str, Any]:
    title, guidelines, per_story = fields["title"], fields["guidelines"], fields["per_story"]
    if not 1 <= per_story <= constants.MAX_PER_STORY:
        raise DemnError(f"From 1 to {constants.MAX_PER_STORY} people can judge each story.")
    return {
        "title": constants.one_line(title, "the set's title"),
        "guidelines": constants.checked(
            guidelines.strip(), "the guidelines", constants.MAX_GUIDELINES
        ),
        "per_story": per_story,
        "causes": causes.tidied(fields["causes"]),
    }


def titles(database: Database) -> dict[int, str]:
    """By set id, the newest first."""
    with database.reading() as connection:
        found = connection.execute(select(sets.c.id, sets.c.title).order_by(sets.c.id.desc()))
        return {row.id: row.title for row in found}


def create(database: Database, plan: Plan, rows: Sequence[StoryRow]) -> "ReviewSet":
    """Copies the stories in. The model's verdicts follow later, from `verdicts.Recorder`."""
    if not 1 <= len(rows) <= constants.MAX_STORIES:
        raise DemnError(f"A set holds 1 to {constants.MAX_STORIES:,} stories, not {len(rows):,}.")
    fields = plan.checked() | {"created_at": constants.now()}
    copies = [
        {
            "number": number,
            "name": row.story.id,
            "plot": row.story.plot,
            "endings": row.story.endings,
            "label": row.story.answer,
            "extras": row.extras,
        }
        for number, row in enumerate(rows, 1)
    ]
    with database.writing() as connection:
        made = connection.execute(insert(sets).returning(sets.c.id), fields).scalar_one()
        connection.execute(update(sets).filter_by(id=made).values(invitation=tokens.issue(made)))
        connection.execute(insert(stories).values(set_id=made), copies)
    return ReviewSet(database, made)


@dataclass(frozen=True)
class ReviewSet:
    database: Database
    id: int

    def edit(self, changes: Mapping[str, Any], seen: Mapping[str, Any]) -> None:
        """Of the `EDITABLE` fields. Nothing is saved if one of them has changed since `seen`."""
        with self._locked() as connection:
            query = select(*sets.c[tuple(EDITABLE)]).filter_by(id=self.id)
            stored = connection.execute(query).one()._asdict()
            values = _editable(stored | dict(changes))
            if found := edits.conflicts({name: values[name] for name in changes}, seen, stored):
                names = " and ".join(EDITABLE[name] for name in found)
                raise DemnError(f"Nothing was saved, because {names} changed elsewhere meanwhile.")
            connection.execute(update(sets).filter_by(id=self.id).values(values))

    def renew_invitation(self) -> None:
        """In place of a revoked one. One that works stays, as it may have been sent already."""
        self._change(invitation=func.coalesce(sets.c.invitation, tokens.issue(self.id)))

    def revoke_invitation(self) -> None:
        self._change(invitation=None)

    def delete(self) -> None:
        with self._locked() as connection:
            connection.execute(delete(sets).filter_by(id=self.id))

    def settle(self, number: int, ruling: Answer | None, seen: Answer | None = None) -> None:
        """`None` opens the story again. `seen` is the ruling that this one is meant to replace."""
        if ruling not in {*constants.ANSWERS, None}:
            raise DemnError("A story is settled as 1, 2, both or neither.")
        with self._locked() as connection:
            story = (stories.c.set_id == self.id) & (stories.c.number == number)
            if not (stored := connection.execute(select(stories.c.ruling).where(story)).first()):
                raise DemnError(f"This set has no story {number}.")
            if edits.conflicts({"ruling": ruling}, {"ruling": seen}, stored._asdict()):
                raise DemnError(
                    f"Story {number} was settled or reopened elsewhere, and that stands."
                )
            connection.execute(update(stories).where(story).values(ruling=ruling))

    def decide_twin(
        self, number: int, annotator: int, seen: tuple[Sequence[str], int], accepted: bool
    ) -> None:
        """`seen` is the plot and the answer that the owner was shown."""
        with self._locked(annotator) as connection:
            story = select(stories.c.id).filter_by(set_id=self.id, number=number).scalar_subquery()
            twin = (twins.c.story_id == story) & (twins.c.annotator_id == annotator)
            stored = connection.execute(select(twins.c.plot, twins.c.answer).where(twin)).first()
            if not stored or (stored.plot, stored.answer) != (list(seen[0]), seen[1]):
                raise DemnError("Its writer has changed or withdrawn that twin: look again.")
            connection.execute(update(twins).where(twin).values(accepted=accepted))

    def reissue(self, annotator: int) -> str:
        """A new personal token, in place of the old one. It cannot be read back later."""
        token = tokens.issue(annotator)
        with self._locked(annotator) as connection:
            person = update(annotators).filter_by(id=annotator)
            connection.execute(person.values(token_digest=tokens.digest(token)))
        return token

    def revoke(self, annotator: int) -> None:
        """Their judgments stay, and the stories in their hand go back to everyone."""
        with self._locked(annotator) as connection:
            connection.execute(update(annotators).filter_by(id=annotator).values(token_digest=None))
            assignment.release(connection, annotator)

    def exclude(self, annotator: int) -> int:
        """Sets aside their judgments so far, as a new exclusion. Later ones count as usual."""
        with self._locked(annotator) as connection:
            latest = select(func.max(judgments.c.exclusion)).filter_by(annotator_id=annotator)
            return _renumber(connection, annotator, 0, (connection.scalar(latest) or 0) + 1)

    def restore(self, annotator: int, exclusion: int) -> int:
        """Counts the judgments of one exclusion again."""
        with self._locked(annotator) as connection:
            return _renumber(connection, annotator, exclusion, 0)

    def reassign(self, annotator: int, to: int | None = None) -> tuple[int, int]:
        """Takes back their unfinished stories. Returns how many went to `to`, and how many went
        back to everyone, as those do that `to` has already seen."""
        with self._locked(annotator, to) as connection:
            taken, given = assignment.release(connection, annotator), []
            if to is not None:
                if not connection.scalar(select(annotators.c.token_digest).filter_by(id=to)):
                    raise DemnError("That annotator's link is revoked: reissue it first.")
                if assignment.has_finished(connection, to):
                    raise DemnError("That annotator has finished, and seen the model's verdicts.")
                new = select(stories.c.id).where(stories.c.id.in_(taken), assignment.NEW_TO_ME)
                given = sorted(connection.scalars(new, {"me": to}))
                assignment.hand(connection, to, given)
        return len(given), len(taken) - len(given)

    def _change(self, **values: object) -> None:
        with self._locked() as connection:
            connection.execute(update(sets).filter_by(id=self.id).values(values))

    @contextmanager
    def _locked(self, *members: int | None) -> Iterator[Connection]:
        with self.database.writing() as connection:
            if not connection.scalar(select(sets.c.id).filter_by(id=self.id).with_for_update()):
                raise DemnError("This review set has been deleted.")
            for member in members:
                found = select(annotators.c.id).filter_by(id=member, set_id=self.id)
                if member is not None and not connection.scalar(found):
                    raise DemnError("That annotator is not on this set's roster.")
            yield connection


def _renumber(connection: Connection, annotator: int, old: int, new: int) -> int:
    theirs = update(judgments).filter_by(annotator_id=annotator, state=constants.JUDGED)
    return connection.execute(theirs.filter_by(exclusion=old).values(exclusion=new)).rowcount
