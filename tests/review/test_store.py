"""The review store, on SQLite and on PostgreSQL alike."""

import csv
import io
import json
import secrets
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from http.client import HTTPException

import openpyxl
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, select

from demn.checkpoint.metadata import Checkpoint
from demn.engine import engine
from demn.errors import DemnError
from demn.files import StoryRow, read_stories
from demn.review import agreement, constants, exports, invitations, owner, records
from demn.review.annotator import Annotator, Check
from demn.review.verdicts import Recorder
from demn.storage import schema
from demn.storage.database import VERSION_TABLE, Database, StorageError
from demn.text.story import Story
from demn.view import story_data
from tests.reviewing import answers, join, judge, make_set, member, story_rows
from tests.support import DUTCH, PATIENCE, STORY, free_port, serving

A, B, C = (row.story for row in story_rows(3))


def right(story):
    return story.endings[story.answer - 1]


def wrong(story):
    return story.endings[2 - story.answer]


def plots(state):
    return [tuple(card.plot) for card in state.queue]


def test_the_migrations_build_the_schema(database):
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []


def test_a_newer_format_is_refused(database, url):
    with database.writing() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(DemnError, match="newer format"):
        Database(url)


def test_no_failure_shows_the_password(postgres, caplog):
    refused = postgres.replace("w0rd", "w0rd-mistyped")
    absent = f"{postgres.rpartition(':')[0]}:{free_port()}"
    for address in refused, absent, postgres.replace("postgres:", "mysql:"), f"{postgres}x":
        with pytest.raises(DemnError, match="DATABASE_URL") as caught:
            Database(f"{address}/postgres")
        assert "w0rd" not in str(caught.value) + caplog.text


def test_a_story_is_offered_until_enough_people_have_it(database):
    review = make_set(database, per_story=2)
    first, second, third = (join(review, name) for name in "abc")
    judge(first, right(A))
    offered = second.state()
    assert plots(offered) == [A.plot, B.plot]
    assert (offered.judged, offered.left, offered.last) == (0, 3, None)
    assert set(asdict(offered.queue[0])) == {"story", "plot", "endings"}
    assert plots(third.state()) == [C.plot]


def test_the_shuffle_stays_and_answers_are_stored_in_the_files_order(database):
    rows = story_rows(40)
    review = make_set(database, rows, per_story=1)
    person = join(review, "a")
    first = person.state().queue[0]
    person.skip(first.story)
    judge(person, *(right(row.story) for row in rows[1:]))
    assert person.return_to_skipped().queue == [first]
    review.reassign(member(person))
    assert Annotator(database, review.reissue(member(person))).state().queue == [first]
    entries = records.read(review).entries[1:]
    assert [entry.answers for entry in entries] == [[str(row.story.answer)] for row in rows[1:]]
    assert {entry.judgments[0].swapped for entry in entries} == {True, False}


def test_a_repeated_answer_is_stored_once_and_never_overwrites(database):
    review = make_set(database)
    person = join(review, "a")
    story = person.state().queue[0].story
    with ThreadPoolExecutor(4) as pool:
        desks = list(pool.map(lambda _: person.answer(story, "both"), range(4)))
    assert {(state.judged, state.notice) for state in desks} == {(1, "")}
    assert "first answer stands" in person.answer(story, "neither").notice
    person.skip(story)
    assert answers(review) == [["both"], [], []]


def test_undo_walks_back_through_answers_and_skips(database):
    review = make_set(database)
    person = join(review, "a")
    state = person.skip(judge(person, "both").queue[0].story)
    assert (plots(state), state.skipped) == ([C.plot], 1)
    state = person.undo(state.last, None)
    assert plots(state) == [B.plot, C.plot]
    state = person.undo(state.last, "both")
    assert (plots(state), state.last, state.left) == ([A.plot, B.plot], None, 3)
    assert answers(review) == [[], [], []]


def test_the_model_is_revealed_only_after_the_answer_which_then_stands(database, recorder):
    review = make_set(database, reveal="each")
    person, other = join(review, "a"), join(review, "b")
    card = person.state().queue[0]
    with pytest.raises(DemnError, match="Answer the story first"):
        person.reveal(card.story, recorder)
    judge(person, right(A))
    with pytest.raises(DemnError, match="not been shown"):
        person.check(card.story, {"model_right": True}, Check())
    with pytest.raises(DemnError, match="not been handed to you"):
        other.reveal(card.story, recorder)
    person.reveal(card.story, recorder)
    with pytest.raises(DemnError, match="blind answer stands"):
        person.undo(card.story, None)
    check = Check(
        revised=str(card.endings.index(wrong(A)) + 1),
        model_right=False,
        highlights_sensible=True,
        cause="negation",
        note="Hm.",
    )
    person.check(card.story, dict(check), Check())
    assert person.reveal(card.story, recorder).check == check
    judge(other, right(A))
    assert other.reveal(card.story, recorder).check == Check()
    entry = records.read(review).entries[0]
    assert entry.answers == [str(A.answer)] * 2
    assert entry.judgments[0].revised == str(3 - A.answer)


def test_at_the_end_and_never(database, recorder):
    late, never = (join(make_set(database, 2, reveal=when), "a") for when in ("end", "never"))
    first = judge(late, "both").last
    with pytest.raises(DemnError, match="at the end"):
        late.reveal(first, recorder)
    state = judge(late, "both")
    assert state.unchecked == first
    shown = late.reveal(first, recorder)
    assert (shown.earlier, shown.later) == (None, state.last)
    with pytest.raises(DemnError, match="not shown"):
        never.reveal(judge(never, "both", "both").last, recorder)


@pytest.mark.parametrize("swapped", [0, 1])
def test_the_reveal_is_in_the_annotators_order(database, recorder, monkeypatch, swapped):
    monkeypatch.setattr(secrets, "randbits", lambda _: swapped)
    person = join(make_set(database), "a")
    model = person.reveal(judge(person, "both").last, recorder).model
    as_seen = Story(A.plot, A.endings[::-1] if swapped else A.endings)
    fresh = story_data.highlights(engine.explain(as_seen, "bilstm"))

    def parts(view):
        """The text, and apart from it the numbers."""
        numbers = []
        return json.loads(json.dumps(view), parse_float=lambda n: numbers.append(float(n))), numbers

    assert parts(model)[0] == parts(fresh)[0]
    assert parts(model)[1] == pytest.approx(parts(fresh)[1], abs=1e-3)
    assert model["answer"] is None


def test_recording_resumes_and_a_new_checkpoint_changes_no_record(
    database, recorder, bilstm, monkeypatch
):
    monkeypatch.setattr("demn.review.verdicts.BATCH", 1)
    idle, review = make_set(database, 2, reveal="never"), make_set(database, 1)
    assert [entry.margin for entry in records.read(review).entries] == [None]
    person = join(review, "a")
    story = judge(person, "both").last
    assert recorder.record_some()
    [before] = records.read(review).entries
    assert before.identity == bilstm.checkpoint.identity
    shown = person.reveal(story, recorder).model

    monkeypatch.setattr(bilstm, "temperature", bilstm.temperature * 2)
    monkeypatch.setattr(Checkpoint, "identity", "retrained")
    restarted = Recorder(database)
    assert [restarted.record_some() for _ in range(3)] == [True, True, False]
    assert person.reveal(story, restarted).model == shown
    [after], [same_text, _] = records.read(review).entries, records.read(idle).entries
    assert (after.margin, after.identity) == (before.margin, before.identity)
    assert same_text.identity == "retrained"
    assert same_text.margin == pytest.approx(before.margin / 2, abs=1e-3)


def test_without_its_model_a_set_still_takes_answers(database, recorder):
    review = owner.create(database, owner.Plan("Trial", "retired"), story_rows(1))
    person = join(review, "a")
    story = judge(person, "both").last
    assert not recorder.record_some()
    with pytest.raises(DemnError, match="retired, is not running"):
        person.reveal(story, recorder)
    assert person.undo(story, "both").judged == 0


def test_links_can_be_revoked_and_reissued(database):
    review = make_set(database)
    invitation, person = records.read(review).invitation, join(review, "Zoë  A")
    with pytest.raises(DemnError, match="joined under that name"):
        join(review, " zoe\u0308 a")
    judge(person, "both")
    again = Annotator(database, review.reissue(member(person)))
    assert again.state().judged == 1
    with database.reading() as connection:
        assert again.token[2:] not in str(connection.execute(select(schema.annotators)).all())
    for token in person.token, again.token[:-1], invitation, "", "9" * 30 + again.token:
        with pytest.raises(DemnError, match="incomplete or has been revoked"):
            Annotator(database, token).state()
    review.revoke_invitation()
    review.renew_invitation()
    renewed = records.read(review).invitation
    assert invitations.read(database, renewed).stories == 3
    review.revoke_invitation()
    for token in invitation, renewed, again.token:
        with pytest.raises(DemnError, match="revoked"):
            invitations.join(database, token, "b")
    review.revoke(member(person))
    with pytest.raises(DemnError, match="revoked"):
        again.state()
    assert records.read(review).members[member(person)].held == 0
    assert answers(review) == [["both"], [], []]


def test_excluded_trials_leave_the_figures_and_free_their_stories(database):
    review = make_set(database, per_story=1)
    trial, other = join(review, "a"), join(review, "b")
    judge(trial, "neither")
    assert other.state().queue == []
    assert review.exclude(member(trial)) == 1
    judge(trial, right(B))
    judge(other, right(A))
    assert answers(review) == [[str(A.answer)], [str(B.answer)], []]
    standing = agreement.standings(records.read(review))[member(trial)]
    assert (standing.judged, standing.exclusions, standing.with_labels.same) == (1, {1: 1}, 1)
    assert review.restore(member(trial), 1) == 1
    assert answers(review)[0] == ["neither", str(A.answer)]


def test_unfinished_work_is_reassigned_and_a_late_answer_is_kept(database):
    review = make_set(database, 2, per_story=1)
    absent, heir, bystander = (join(review, name) for name in "abc")
    on_screen = absent.state().queue[0]
    assert heir.state().queue == []
    assert review.reassign(member(absent), member(heir)) == (2, 0)
    assert bystander.state().queue == []
    assert plots(heir.state()) == [A.plot, B.plot]
    assert absent.answer(on_screen.story, "both").queue == []
    assert review.reassign(member(heir), member(absent)) == (1, 1)
    assert answers(review) == [["both"], []]
    with pytest.raises(DemnError, match="not on this set's roster"):
        make_set(database).reissue(member(heir))


def test_standings_and_settled_stories(database, recorder):
    review = make_set(database, 5)
    d, e = (row.story for row in story_rows(5)[3:])
    first, second = join(review, "a"), join(review, "b")
    judge(first, right(A), right(B), wrong(C), "both", right(e))
    judge(second, right(A), wrong(B), wrong(C), "both")
    while recorder.record_some():
        pass
    found = records.read(review)
    assert [entry.disputed for entry in found.entries] == [False, True, True, True, False]
    chosen = [p.story.endings[p.choice - 1] for p in engine.predict([A, B, C, d], "bilstm")]
    same = sum(map(str.__eq__, chosen, [right(A), wrong(B), wrong(C), "both"]))
    standing = agreement.standings(found)[member(second)]
    assert standing.with_labels == agreement.Share(1, 4)
    assert standing.with_model == agreement.Share(same, 4)

    for number, ruling in (2, "1"), (2, None), (3, str(3 - C.answer)), (4, "both"):
        review.settle(number, ruling, records.read(review).entries[number - 1].ruling)
    for format in "csv", "xlsx", "jsonl":
        data = b"".join(exports.export(records.read(review), "settled", format))
        assert list(read_stories(io.BytesIO(data))) == [A, replace(C, answer=3 - C.answer)]


def test_exports_hold_the_text_exactly_and_no_formula(database, recorder, bilstm):
    story = Story(("=1+1 is two.", "None"), ("@x won.", "-ok then."), "+7")
    review = make_set(database, [StoryRow(2, story, {"=note": "\t=2", "note": "\0"})])
    person = join(review, "=cmd()")
    judged = judge(person, "@x won.").last
    person.reveal(judged, recorder)
    person.check(judged, {"note": '=HYPERLINK("x")'}, Check())
    found = records.read(review)
    row = json.loads(b"".join(exports.export(found, "judgments", "jsonl")))
    expected = {
        "sentence1": "=1+1 is two.",
        "annotator": "=cmd()",
        "blind_answer": 1,
        "note": '=HYPERLINK("x")',
        "file note": "\0",
        "checkpoint_identity": bilstm.checkpoint.identity,
    }
    assert {name: row[name] for name in expected} == expected
    text = io.StringIO(b"".join(exports.export(found, "judgments", "csv")).decode("utf-8-sig"))
    cells = [cell for line in csv.reader(text) for cell in line]
    cells.remove(str(row["model_margin"]))  # a number, which may start with a minus
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t"))]
    sheet = openpyxl.load_workbook(
        io.BytesIO(b"".join(exports.export(found, "judgments", "xlsx")))
    ).active
    kinds = {cell.value: cell.data_type for line in sheet for cell in line}
    assert kinds["=cmd()"] == "s"
    assert "f" not in kinds.values()


def test_bad_input_is_refused_by_name(database):
    review = make_set(database)
    refusals = {
        "Give your name": lambda: join(review, " \n"),
        "broken character in your name": lambda: join(review, "a\0"),
        "the limit is 80": lambda: join(review, "a" * 81),
        "From 1 to 50": lambda: review.edit({"per_story": 0}, {"per_story": 2}),
        "in the guidelines": lambda: make_set(database, guidelines="a" * 10_001),
        "not 0": lambda: make_set(database, []),
        "not 25,001": lambda: make_set(database, [StoryRow(2, STORY, {})] * 25_001),
        "no story 4": lambda: review.settle(4, "1"),
        "in the note": lambda: join(review, "a").check(
            1, {"note": "a" * (constants.MAX_NOTE + 1)}, Check()
        ),
    }
    for message, attempt in refusals.items():
        with pytest.raises(DemnError, match=message):
            attempt()
    assert list(owner.titles(database)) == [review.id]


def test_deleting_a_set_removes_all_of_it_and_no_other(database, recorder):
    doomed, kept = make_set(database), make_set(database)
    person = join(doomed, "a")
    person.reveal(judge(person, "both").last, recorder)
    doomed.delete()
    with database.reading() as connection:
        sizes = [len(connection.execute(select(t)).all()) for t in schema.metadata.tables.values()]
    assert sizes == [1, 3] + [0] * (len(sizes) - 2)
    assert list(owner.titles(database)) == [kept.id]


def test_a_write_that_fails_halfway_stores_nothing(database):
    review = make_set(database)
    person = join(review, "a")
    before = person.state()

    def break_inserts(_connection, _cursor, statement, parameters, *_):
        return statement.replace("INSERT INTO ", "INSERT INTO missing_"), parameters

    event.listen(database.engine, "before_cursor_execute", break_inserts, retval=True)
    with pytest.raises(StorageError, match="could not save"):
        person.answer(before.queue[0].story, "both")
    event.remove(database.engine, "before_cursor_execute", break_inserts)
    assert person.state() == before


def test_people_who_arrive_together_never_overfill_a_story(database):
    review = make_set(database, 10, per_story=3)

    def work(person):
        state = person.state()
        while state.queue:
            state = person.answer(state.queue[0].story, "both")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, [join(review, name) for name in "abcdefgh"]))
    assert answers(review) == [["both"] * 3] * 10


def test_eight_annotators_during_exports_leave_exactly_1600(database):
    review = make_set(database, 200, per_story=8, reveal="never")
    people = [join(review, name) for name in "abcdefgh"]
    progress, sizes = threading.Semaphore(0), []

    def work(person):
        state = person.state()
        for _ in range(200):
            state = person.answer(state.queue[0].story, "both")
            progress.release()

    def exported():
        data = b"".join(exports.export(records.read(review), "judgments", "jsonl"))
        return [(r["annotator"], r["story_number"]) for r in map(json.loads, data.splitlines())]

    with ThreadPoolExecutor(8) as pool:
        working = [pool.submit(work, person) for person in people]
        for _ in range(7):
            assert all(progress.acquire(timeout=PATIENCE) for _ in range(100))
            sizes.append(len(exported()))
        for future in working:
            future.result()
    assert sizes == sorted(sizes)
    assert 100 <= sizes[0] < 1600
    assert sorted(exported()) == [(name, n) for name in "abcdefgh" for n in range(1, 201)]


def test_every_acknowledged_judgment_survives_kill_9(database, url, tmp_path):
    review = make_set(database, 200, per_story=4, reveal="never")
    people = [join(review, name) for name in "abcd"]
    acknowledged, first = [], [person.state().queue[0].story for person in people]

    def work(person, story):
        body = {"token": person.token, "answer": "both"}
        try:
            while True:
                status, state = server.call("/ui/review/answer", body | {"story": story})
                assert status == 200
                acknowledged.append((member(person), story))
                if len(acknowledged) >= 40:
                    server.process.kill()
                story = state["queue"][0]["story"]
        except (OSError, HTTPException):
            pass

    with serving(tmp_path, until=lambda _: True, DATABASE_URL=url) as server:
        database.close()  # so that only the killed process has the file open
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, people, first))
        assert server.process.wait() == -9
    with closing(Database(url)) as reopened, reopened.reading() as connection:
        query = select(schema.judgments.c["annotator_id", "story_id"]).filter_by(blind="both")
        stored = set(map(tuple, connection.execute(query)))
    assert len(acknowledged) >= 40
    assert stored >= set(acknowledged)


@pytest.mark.parametrize("format", ["xlsx", "jsonl"])
def test_an_ending_is_a_number_in_every_answer_column(database, recorder, format):
    review = make_set(database, 2, per_story=1)
    person = join(review, "a")
    judge(person, right(A), "both")
    while recorder.record_some():
        pass
    for table, column in ("judgments", "blind_answer"), ("stories", "outcome"):
        data = b"".join(exports.export(records.read(review), table, format))
        if format == "jsonl":
            first = json.loads(data.splitlines()[0])
        else:
            head, cells, _ = openpyxl.load_workbook(io.BytesIO(data)).active.values
            first = dict(zip(head, cells, strict=True))
        assert first[column] == first["answer"] == A.answer
        assert first["model_choice"] in {1, 2}
        assert first["export_format"] == 2


def test_a_verdict_on_another_language_comes_with_its_warning(database, recorder):
    person = join(make_set(database, [StoryRow(2, DUTCH, {})]), "a")
    [warning] = person.reveal(judge(person, "both").last, recorder).model["warnings"]
    assert "only English" in warning


def test_a_wide_set_is_exported_without_holding_all_its_cells(database):
    extras = {f"café {n}": str(n) for n in range(400)}
    review = make_set(database, [StoryRow(n, A, extras) for n in range(100)])
    assert records.read(review).entries[-1].extras == extras
    tracemalloc.start()
    size = sum(map(len, exports.export(records.read(review), "stories", "jsonl")))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2.5 * size


def test_a_stale_check_changes_only_its_own_fields_and_overwrites_none(database, recorder):
    person = join(make_set(database), "a")
    story = judge(person, "both").last
    blank = person.reveal(story, recorder).check
    first = {"note": "First.", "cause": "detail", "revised": "1"}
    for _ in range(2):  # as when a reply is lost
        assert person.check(story, first, blank) == Check(**first)
    stored = person.check(story, {"model_right": True, "note": "Second.", "revised": "2"}, blank)
    assert stored == Check(**first, model_right=True)
    assert person.check(story, {"revised": "2"}, stored) == stored.model_copy(
        update={"revised": "2"}
    )


def test_a_stale_undo_leaves_a_newer_answer(database):
    review = make_set(database, 1)
    person = join(review, "a")
    stale = person.skip(person.state().queue[0].story)
    person.return_to_skipped()
    newer = judge(person, right(A))
    assert "nothing was undone" in person.undo(stale.last, stale.last_answer).notice
    assert answers(review) == [[str(A.answer)]]
    assert person.undo(newer.last, newer.last_answer).judged == 0


def test_a_stale_owner_overwrites_no_setting_ruling_or_invitation(database):
    review = make_set(database)
    seen = {"title": "Trial", "guidelines": "", "per_story": 2}
    review.edit({"guidelines": "Newer."}, seen)
    review.edit({"title": "Renamed", "guidelines": " Newer.\n"}, seen)
    with pytest.raises(DemnError, match="the guidelines changed elsewhere"):
        review.edit({"guidelines": "Older.", "per_story": 3}, seen)
    review.settle(1, "both")
    with pytest.raises(DemnError, match="settled or reopened elsewhere"):
        review.settle(1, "2")
    sent = records.read(review).invitation
    review.renew_invitation()
    found = records.read(review)
    assert (found.title, found.guidelines, found.per_story) == ("Renamed", "Newer.", 2)
    assert (found.entries[0].ruling, found.invitation) == ("both", sent)


def test_verdicts_at_the_end_wait_for_skipped_stories(database, recorder):
    person = join(make_set(database, 2, reveal="end"), "a")
    state = judge(person, "both")
    assert person.skip(state.queue[0].story).unchecked is None
    with pytest.raises(DemnError, match="at the end"):
        person.reveal(state.last, recorder)
    person.return_to_skipped()
    assert judge(person, "both").unchecked == state.last


def test_after_a_verdict_at_the_end_nothing_more_counts_as_blind(database, recorder):
    review = make_set(database, 4, per_story=1, reveal="end")
    person, other = join(review, "a"), join(review, "b")
    first = judge(person, "both").last
    second, skipped = (state := judge(person, "both")).last, state.queue[0].story
    person.skip(skipped)
    review.reassign(member(person), member(other))
    other.state()  # takes the skipped story too
    person.reveal(first, recorder)

    with pytest.raises(DemnError, match="has finished"):
        review.reassign(member(other), member(person))
    review.revoke(member(other))
    with pytest.raises(DemnError, match="blind answer stands"):
        person.undo(second, "both")
    assert "not counted" in person.answer(skipped, "both").notice
    state = person.return_to_skipped()
    assert (state.queue, state.left, state.skipped, state.last_stands) == ([], 0, 0, True)
    assert answers(review) == [["both"], ["both"], [], []]


@pytest.mark.parametrize("reveal", ["each", "end"])
def test_a_verdict_stays_open_until_the_annotator_moves_on(database, recorder, reveal):
    person = join(make_set(database, 1, reveal=reveal), "a")
    story = judge(person, "both").last
    assert person.state().interrupted == (story if reveal == "each" else None)
    person.reveal(story, recorder)
    assert person.state().interrupted == story
    state = person.move_on(story)
    assert (state.interrupted, state.unchecked) == (None, None)


def test_each_exclusion_is_undone_by_itself(database):
    review = make_set(database)
    person = join(review, "a")
    for _ in range(3):
        judge(person, "both")
        review.exclude(member(person))
    assert review.restore(member(person), 2) == 1
    assert answers(review) == [[], ["both"], []]


def test_a_repeated_join_gets_the_same_link_only_with_its_secret(database):
    review = make_set(database)
    again = partial(invitations.join, database, records.read(review).invitation)
    token = again("Zoë", "a" * 48)
    assert again("zoë ", "a" * 48) == token
    assert again("Other", "a" * 48)[2:] != token[2:]
    with pytest.raises(DemnError, match="joined under that name"):
        again("Zoë", "b" * 48)
    review.revoke(1)
    with pytest.raises(DemnError, match="joined under that name"):
        again("Zoë", "a" * 48)
