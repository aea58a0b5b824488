"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from demn.errors import DemnError
from demn.storage import location

VERSION_TABLE = "review_version"
PATIENCE = 10  # seconds to wait for a connection or a lock
_log = logging.getLogger(__name__)


class StorageError(DemnError):
    """The database failed, and the transaction was not acknowledged."""


class Database:
    """Opening one creates its tables, or brings them up to date."""

    def __init__(self, url: str | URL) -> None:
        self.engine = _engine(_parsed(url))
        self._sqlite = self.engine.name == "sqlite"
        # SQLite's writers poll for their turn, so a busy one could starve the rest.
        self._turn = threading.Lock() if self._sqlite else nullcontext()
        try:
            self._migrate()
        except DemnError:
            self.close()
            raise

    @classmethod
    def from_environment(cls) -> "Database":
        if reason := location.why_off():
            raise DemnError(reason)
        if url := location.configured_url():
            return cls(url)
        file = location.default_file()
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(
                f"The review database's folder cannot be made ({error.strerror}): set DATABASE_URL."
            ) from error
        return cls(URL.create("sqlite", database=str(file)))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent snapshot, which holds up no writer."""
        with _reported("The database could not be read"), self.engine.connect() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self, failure: str = "The database could not save this") -> Iterator[Connection]:
        """All or nothing, and on disk when the block ends. Lock a set's row before changing it."""
        with _reported(failure), self._turn, self.engine.begin() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def _migrate(self) -> None:
        config = Config()
        folder = str(Path(__file__).with_name("migrations"))
        config.set_main_option("script_location", folder.replace("%", "%%"))
        with self.writing("The review database cannot be opened") as connection:
            if not self._sqlite:  # two servers may start at once
                connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('demn'))")
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise DemnError("The review database has a newer format: upgrade DEMN.") from error


def _parsed(text: str | URL) -> URL:
    """No message quotes the URL, which may hold a password."""
    try:
        url = make_url(text)
        kind = url.get_backend_name()
        if kind in {"postgres", "postgresql"}:
            return url.set(drivername="postgresql+psycopg")
        if kind == "sqlite" and url.database not in {None, "", ":memory:"} and not url.host:
            return url.set(drivername="sqlite")
    except (ArgumentError, ValueError):
        pass
    raise DemnError("DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE.")


def _engine(url: URL) -> Engine:
    if url.drivername != "sqlite":
        options = {
            "connect_timeout": url.query.get("connect_timeout", PATIENCE),
            "prepare_threshold": None,  # a plan made while the tables were empty would be kept
        }
        return create_engine(url, connect_args=options, pool_pre_ping=True, hide_parameters=True)
    engine = create_engine(url, connect_args={"timeout": PATIENCE}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # `Database` begins the transactions
        for pragma in "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON":
            connection.execute(f"PRAGMA {pragma}")

    return engine


@contextmanager
def _reported(failure: str) -> Iterator[None]:
    """PostgreSQL's own messages can quote the URL or a row, so only their kind is passed on."""
    try:
        yield
    except SQLAlchemyError as error:
        cause = getattr(error, "orig", error)
        if isinstance(cause, sqlite3.Error):
            reason = str(cause)
        elif getattr(cause, "sqlstate", True):
            reason = type(cause).__name__
        else:
            reason = "no connection to the server in DATABASE_URL"
        _log.error("%s: %s", failure, reason)
        raise StorageError(f"{failure} ({reason}).") from None
