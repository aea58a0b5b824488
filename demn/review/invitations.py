"""From an invitation link to a personal one."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, func, insert, select, update

from demn.errors import DemnError
from demn.review import constants, tokens
from demn.storage.database import Database
from demn.storage.schema import annotators, sets, stories


@dataclass(frozen=True)
class Invitation:
    title: str
    guidelines: str
    reveal: constants.Reveal
    stories: int


def read(database: Database, token: str) -> Invitation:
    with database.reading() as connection:
        found = _invited(connection, token)
        count = select(func.count()).where(stories.c.set_id == found.id)
        size = connection.execute(count).scalar_one()
        return Invitation(found.title, found.guidelines, found.reveal, size)


def join(database: Database, token: str, name: str) -> str:
    """The new annotator's personal token. Knowing a name never opens that person's work."""
    name = constants.one_line(name, "your name")
    with database.writing() as connection:
        set_id = _invited(connection, token, lock=True).id
        names = connection.scalars(select(annotators.c.name).filter_by(set_id=set_id)).all()
        if _folded(name) in map(_folded, names):
            raise DemnError(
                "Someone has joined under that name. If it was you, open your personal link or "
                "ask the owner for a new one; if not, add a letter to tell you apart."
            )
        if len(names) >= constants.MAX_ANNOTATORS:
            raise DemnError(f"This set is full: it has {constants.MAX_ANNOTATORS} annotators.")
        person = {"set_id": set_id, "name": name, "joined_at": constants.now()}
        row = connection.execute(insert(annotators).returning(annotators.c.id), person).scalar_one()
        personal = tokens.issue(row)
        connection.execute(
            update(annotators).filter_by(id=row).values(token_digest=tokens.digest(personal))
        )
    return personal


def _invited(connection: Connection, token: str, *, lock: bool = False) -> Row[Any]:
    query = select(sets).filter_by(id=tokens.row_of(token))
    found = connection.execute(query.with_for_update() if lock else query).first()
    if not (found and found.invitation and tokens.matches(token, tokens.digest(found.invitation))):
        raise DemnError("This invitation is incomplete or has been revoked: ask the owner for one.")
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
