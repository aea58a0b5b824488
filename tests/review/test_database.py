"""Upgrades lose nothing, and every wait for the database ends with a message."""

import select as sockets
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, insert, select

from demn.review import owner, records
from demn.storage import database as storage
from demn.storage import schema
from demn.storage.database import VERSION_TABLE, Database, StorageError
from tests.reviewing import FIRST_FORMAT, join, judge, make_set
from tests.support import PATIENCE


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(storage, "PATIENCE", 2)


def contents(connection):
    tables = MetaData()
    tables.reflect(connection, only=lambda name, _: name != VERSION_TABLE)
    return {
        table: [
            row._asdict() for row in connection.execute(table.select().order_by(*table.primary_key))
        ]
        for table in tables.sorted_tables
    }


def test_revision_0001_keeps_every_cell(url):
    def fixture():
        return sqlite3.connect(f"{FIRST_FORMAT.as_uri()}?immutable=1", uri=True)

    with create_engine("sqlite://", creator=fixture).connect() as connection:
        before = contents(connection)
    [judged] = [rows for table, rows in before.items() if table.name == "review_judgments"]
    judged[1]["excluded"] = True
    old = create_engine(storage._parsed(url))
    with old.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(storage.__file__).parent / "migrations"))
        command.upgrade(config, "0001")
        empty = {table.name: table for table in contents(connection)}
        for table, rows in before.items():
            connection.execute(insert(empty[table.name]), rows)
    old.dispose()

    with closing(Database(url)) as database, database.reading() as connection:
        after = {table.name: rows for table, rows in contents(connection).items()}
    for row in judged:
        row.update(exclusion=int(row.pop("excluded")), passed=row["revealed_at"] is not None)
    for table, rows in before.items():
        kept = [{name: row[name] for name in rows[0]} for row in after[table.name]]
        assert kept == rows


def test_saves_behind_a_lock_all_give_up_and_reading_and_opening_go_on(database, url):
    review = make_set(database)
    person = join(review, "a")
    story = person.state().queue[0].story
    with closing(Database(url)) as other, ThreadPoolExecutor(30) as pool:
        with other.writing() as connection:
            connection.execute(select(schema.sets).with_for_update())
            saves = [pool.submit(person.answer, story, "both") for _ in range(30)]
            Database(url).close()
            for save in saves:
                with pytest.raises(StorageError, match="it is busy or locked"):
                    save.result(timeout=20)  # one after another they would take a minute
            assert records.read(review).entries[0].answers == []
        assert judge(person, "both").judged == 1


@contextmanager
def relay(port):
    """Yields a port that passes connections on to `port`, and an event that holds up all data."""
    stalled, done = threading.Event(), threading.Event()

    def run(listener):
        peers = {}
        while not done.wait(0.001):
            for end in sockets.select([listener, *([] if stalled.is_set() else peers)], [], [], 0)[
                0
            ]:
                if end is listener:
                    near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                    peers |= {near: far, far: near}
                elif end in peers:
                    try:
                        peers[end].sendall(data := end.recv(1 << 16))
                    except OSError:
                        data = b""
                    if not data:
                        peers.pop(far := peers.pop(end)).close()
                        far.close()
        for end in peers:
            end.close()

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        pool.submit(run, listener)
        try:
            yield listener.getsockname()[1], stalled
        finally:
            done.set()


def test_a_postgresql_that_stops_answering_is_given_up_on_and_used_again(postgres):
    start, _, port = postgres.rpartition(":")
    with (
        ThreadPoolExecutor(1) as pool,
        relay(int(port)) as (near, stalled),
        closing(Database(f"{start}:{near}/template1?sslmode=disable")) as database,
    ):

        def save():
            with database.writing() as connection:
                stalled.set()
                connection.execute(select(schema.sets))

        with pytest.raises(StorageError, match="no connection to the server"):
            pool.submit(save).result(timeout=PATIENCE)
        stalled.clear()
        assert owner.titles(database) == {}
