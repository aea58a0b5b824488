"""Rooms in the database, on SQLite and PostgreSQL."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from demn.errors import DemnError
from demn.inference.results import Prediction
from demn.review import records
from demn.review.constants import ANSWERS
from demn.rooms import audience, constants, exports, owner
from demn.rooms.constants import NoRoomError, Stage
from demn.rooms.lecturer import Lecturer
from demn.storage import schema
from demn.storage.database import Database
from tests.support import STORY

MARATHON = Prediction(replace(STORY, answer=2), "bilstm", 1.25)  # the model is wrong
SENT = replace(STORY, plot=("=1+1 said <b>Bo</b>.", "It rained."), answer=1)


class Hall:
    def __init__(self, database, phones=3):
        self.database, self.room = database, owner.create(database, "Week 3")
        self.lecturer = Lecturer(database, self.room.token)
        self.phones = [self.join(f"secret {n}") for n in range(phones)]

    def join(self, secret):
        token, _ = audience.join(self.database, self.room.code, secret)
        return audience.Phone(self.database, token, secret)

    def screen(self, n=0):
        phone = self.phones[n]
        return audience.watch(self.database, phone.token).seen_by(phone.secret)

    def ask(self, *answers, verdict=MARATHON):
        self.lecturer.show("Vote", verdict)
        question = self.screen()["question"]["id"]
        for phone, answer in zip(self.phones, answers, strict=False):
            phone.vote(question, answer)
        return question


@pytest.fixture
def hall(database):
    return Hall(database)


def test_each_stage_reveals_one_more_thing_and_only_the_last_scores(hall):
    hall.ask("2", "2", "both")
    split = {"1": 0, "2": 2, "both": 1, "neither": 0}
    shown = {"id": 1, "plot": list(STORY.plot), "endings": list(STORY.endings)}
    reveals = {}, {"split": split, "room": "2"}, {"model": "1"}, {"answer": "2"}
    for stage, more in zip(Stage, reveals, strict=True):
        hall.lecturer.show("Vote", MARATHON, stage)
        shown |= more | {"stage": stage}
        point = int(stage == Stage.ANSWER)
        assert hall.screen()["question"] == shown
        assert hall.lecturer.status()["questions"] == [shown | {"votes": 3}]
        assert hall.screen()["score"] == {"of": point, "room": point, "model": 0, "you": point}
    assert hall.screen(2)["score"]["you"] == 0


def test_a_browser_has_one_vote_which_it_finds_again_on_another_replica(hall, url):
    question = hall.ask("1")
    hall.join("secret 0").vote(question, "neither")
    with closing(Database(url)) as other:
        _, screen = audience.join(other, f" {hall.room.code.lower().replace('-', ' ')}", "secret 0")
        status = Lecturer(other, hall.room.token).status()
    assert (screen["vote"], status["joined"], status["questions"][0]["votes"]) == ("neither", 3, 1)
    assert hall.screen(1)["vote"] is None


def test_a_vote_reopens_until_the_verdict_is_out(hall):
    hall.lecturer.show("A rehearsal", MARATHON, Stage.ANSWER)
    question = hall.ask("1", "2")
    for slide in ("Vote", MARATHON, Stage.ROOM), ("Another slide",):
        hall.lecturer.show(*slide)
        with pytest.raises(DemnError, match="has closed"):
            hall.phones[2].vote(question, "2")
        hall.ask("1")
    hall.lecturer.show("Vote", MARATHON, Stage.ANSWER)
    hall.lecturer.show("Vote", replace(MARATHON, margin=-3), Stage.VOTING)
    with pytest.raises(DemnError, match="has closed"):
        hall.phones[2].vote(question, "2")
    assert hall.lecturer.status()["score"] == {"of": 1, "room": 0, "model": 0}  # a tie


def test_every_accepted_vote_is_in_the_split_and_no_other(database):
    hall = Hall(database, 24)
    question, accepted = hall.ask(), []

    def act(n):
        if n == 12:
            hall.lecturer.show("Vote", MARATHON, Stage.ROOM)
            return hall.screen()["question"]["split"]
        with suppress(DemnError):
            hall.phones[n].vote(question, ANSWERS[n % 4])
            accepted.append(ANSWERS[n % 4])

    with ThreadPoolExecutor(6) as pool:
        split = list(pool.map(act, range(24)))[12]
    assert accepted
    assert split == {answer: accepted.count(answer) for answer in ANSWERS}


def test_only_picked_stories_reach_the_projector(hall, monkeypatch):
    assert [hall.phones[0].send(SENT) for _ in range(2)] == [4, 4]
    [sent] = hall.lecturer.inbox()
    assert "Bo" not in json.dumps([hall.lecturer.status(), hall.screen(1)])
    assert hall.lecturer.inbox(after=sent["id"]) == []
    with pytest.raises(DemnError, match="no such story"):
        Hall(hall.database, 0).lecturer.pick(sent["id"])
    hall.lecturer.pick(sent["id"])
    assert hall.lecturer.status()["picked"] == [sent]
    hall.lecturer.pick(sent["id"], picked=False)
    assert hall.lecturer.status()["picked"] == []

    monkeypatch.setattr(constants, "MAX_SUBMISSIONS_EACH", 1)
    monkeypatch.setattr(constants, "MAX_PHONES", 3)
    with pytest.raises(DemnError, match="the limit"):
        hall.phones[0].send(MARATHON.story)
    with pytest.raises(DemnError, match="is full"):
        hall.join("a fourth")
    with pytest.raises(DemnError, match="broken character"):
        hall.phones[1].send(replace(SENT, endings=("A\0.", "B.")))


def test_tokens_do_not_cross_and_a_closed_room_takes_nothing(hall):
    question, phone = hall.ask("1"), hall.phones[0]
    with pytest.raises(NoRoomError):
        Lecturer(hall.database, phone.token).inbox()
    with pytest.raises(NoRoomError):
        audience.join(hall.database, "AAAA\0AAAA", "secret")
    with pytest.raises(DemnError, match="Join the room first"):
        replace(phone, secret="a stranger").vote(question, "1")
    owner.close(hall.database, hall.room.id)
    for act in (
        lambda: phone.vote(question, "2"),
        lambda: phone.send(SENT),
        lambda: hall.join("late"),
        lambda: hall.lecturer.show("More"),
        hall.lecturer.inbox,
    ):
        with pytest.raises(DemnError, match="room is closed"):
            act()
    _, screen = audience.join(hall.database, hall.room.code, phone.secret)
    assert (screen["closed"], screen["vote"]) == (True, "1")


def test_a_room_exports_becomes_a_review_set_and_is_deleted_whole(hall):
    database, room, kept = hall.database, hall.room.id, Hall(hall.database, 1)
    hall.ask("2", "both")
    hall.phones[0].send(SENT)
    hall.ask("1", verdict=Prediction(SENT, "bilstm", -0.5))
    listed = owner.summaries(database)
    assert [(each.phones, each.votes, each.stories) for each in listed] == [(1, 0, 0), (3, 3, 1)]

    def table(name):
        return list(map(json.loads, exports.export(database, room, name, "jsonl").splitlines()))

    cast = [(row["vote"], row["answer"], row["model_choice"]) for row in table("votes")]
    assert cast == [(2, 2, 1), ("both", 2, 1), (1, 1, 2)]
    told = [(row["origin"], row["sentence1"], row["room_votes_1"]) for row in table("stories")]
    assert told == [("talk", STORY.plot[0], 0), ("audience", SENT.plot[0], 1)]
    sheet = exports.export(database, room, "stories", "csv").decode("utf-8-sig")
    assert list(csv.DictReader(io.StringIO(sheet)))[1]["sentence1"] == f"'{SENT.plot[0]}"

    review = exports.to_review_set(database, room, "bilstm")
    owner.remove(database, room)
    copies = [(tuple(e.plot), e.label, e.extras["origin"]) for e in records.read(review).entries]
    assert copies == [(STORY.plot, 2, "talk"), (SENT.plot, 1, "audience")]
    tables = schema.rooms, schema.phones, schema.questions, schema.votes, schema.submissions
    with database.reading() as connection:
        assert [len(connection.execute(select(t)).all()) for t in tables] == [1, 1, 0, 0, 0]
    assert kept.lecturer.status()["joined"] == 1


@given(st.lists(st.sampled_from(["", " ", "-", "–", "\u200b"]), min_size=8, max_size=8))
def test_a_code_is_read_however_it_is_spaced(gaps):
    code = constants.new_code()
    typed = "".join(map(str.__add__, code.replace("-", "").lower(), gaps))
    assert constants.as_code(typed) == code
