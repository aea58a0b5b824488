"""From an invitation link to a personal one."""

import re
import secrets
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
    set: int
    title: str
    guidelines: str
    reveal: constants.Reveal
    stories: int


def read(database: Database, token: str) -> Invitation:
    with database.reading() as connection:
        found = _invited(connection, token)
        count = select(func.count()).where(stories.c.set_id == found.id)
        size = connection.execute(count).scalar_one()
        return Invitation(found.id, found.title, found.guidelines, found.reveal, size)


def join(database: Database, token: str, name: str, secret: str = "") -> str:
    """The new annotator's personal token. Knowing a name never opens that person's work.

    A repeat with the same `secret`, 192 random bits, gets the token whose reply was lost.
    """
    name, secret = constants.one_line(name, "your name"), secret or secrets.token_hex(24)
    if not re.fullmatch("[0-9a-f]{48}", secret):
        raise DemnError("The secret must be 48 hexadecimal digits.")
    folded = _folded(name)
    with database.writing() as connection:
        set_id = _invited(connection, token, lock=True).id
        people = connection.execute(select(annotators).filter_by(set_id=set_id)).all()
        if namesake := next((each for each in people if _folded(each.name) == folded), None):
            personal = tokens.derive(namesake.id, secret, folded)
            if tokens.matches(personal, namesake.token_digest):
                return personal
            raise DemnError(
                "Someone has joined under that name. If it was you, open your personal link or "
                "ask the owner for a new one; if not, add a letter to tell you apart."
            )
        if len(people) >= constants.MAX_ANNOTATORS:
            raise DemnError(f"This set is full: it has {constants.MAX_ANNOTATORS} annotators.")
        person = {"set_id": set_id, "name": name, "joined_at": constants.now()}
        row = connection.execute(insert(annotators).returning(annotators.c.id), person).scalar_one()
        personal = tokens.derive(row, secret, folded)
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
