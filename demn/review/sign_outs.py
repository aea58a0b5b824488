"""The ids of the owner's cookies that have been signed out. Every replica reads the same list."""

import time

from sqlalchemy import delete, insert, select

from demn.review import tokens
from demn.storage.database import Database
from demn.storage.schema import sign_outs


def add(database: Database, sign_in: str, expiry: int) -> None:
    digest = tokens.digest(sign_in)
    needless = (sign_outs.c.expiry < int(time.time())) | (sign_outs.c.digest == digest)
    with database.writing("Signing out could not be recorded") as connection:
        connection.execute(delete(sign_outs).where(needless))
        connection.execute(insert(sign_outs).values(digest=digest, expiry=expiry))


def holds(database: Database, sign_in: str) -> bool:
    with database.reading() as connection:
        found = select(sign_outs).filter_by(digest=tokens.digest(sign_in))
        return connection.execute(found).first() is not None
