"""The shipped lecture models: what they read, what they answer, and how well."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demn import lecture, settings
from demn.checkpoint.metadata import LectureCheckpoint
from demn.data import corpora
from demn.engine import engine
from demn.errors import DemnError
from demn.lecture import babi, evaluation
from demn.lecture.babi import unseen
from demn.lecture.questions import Excerpt, Puzzle
from demn.lecture.refreader import pronouns
from demn.text.story import Story
from tests.lecturing import BABI, GAP, MILK
from tests.support import ROOT, STORY, write_stories
from webapp.lecture.examples import EXAMPLES

both_babi_models = pytest.mark.parametrize("name", ["memnet", "entnet"])


def reply(name, story, question):
    answer = engine.ask(name, Puzzle(story, question))
    return (answer if name == "memnet" else answer.answers[-1]).guesses[0].word


def recorded(name):
    return LectureCheckpoint.open(name).config.scores["test"]


def test_the_server_starts_without_them():
    code = "import sys, webapp.app; print(*(m for m in sys.modules if 'demn.lecture.' in m))"
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert run.stdout.split() == ["demn.lecture.questions"], run.stderr


@both_babi_models
def test_the_examples_are_answered(name):
    for example in EXAMPLES[name]:
        if "hardest" not in example.title:
            assert reply(name, *example.fields) == example.truth, example.title


def test_the_hops_read_the_milks_supporting_facts():
    answer = engine.ask("memnet", MILK)
    assert (answer.truth, answer.support) == ("bedroom", [3, 4])
    assert {hop.index(max(hop)) for hop in answer.hops} >= {3, 4}


@both_babi_models
def test_hurried_typing_and_new_names_change_nothing(name):
    story = "1) zoë went to the garden\n2) zoe\u0308  got the apple\n3) zoë traveled to the office"
    assert reply(name, story, "where is the apple") == "office"
    story = "Mary took the milk. Mary gave the milk to O’Neil. O’Neil passed the milk to Mary."
    assert reply(name, story, "Who gave the milk to Mary?") == "O’Neil"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Puzzle("Jeff left. " * 51, "Who?"), "51 sentences; the limit is 50"),
        (lambda: Puzzle("Jeff left. Who left?", "Who?"), "own box"),
        (lambda: Puzzle("Jeff left.", " ?"), "question has no words"),
        (lambda: Excerpt("she " * 301), "text has 301 words"),
    ],
)
def test_input_past_a_limit_is_refused(make, cause):
    with pytest.raises(DemnError, match=cause):
        make()


people, rooms = ["Jeff", "mary", "Zoë", "O’Neil"], ["office", "garden", "Hallway"]
facts = st.builds(
    "{}{} {} to the {}{}".format,
    *map(st.sampled_from, (["", "* ", "1. ", "- "], people, ["went", "moved  back"], rooms)),
    st.sampled_from(["\n", ". ", "!\n", ".\r\n\r\n"]),
)
noise = st.sampled_from("Jeff Zoë went to the milk office now * 1. . ! \n 😀 İ - ' _".split(" "))
typing = st.lists(noise, max_size=12).map(" ".join)


def count_rows(name, puzzle):
    """The number of sentences in the answer, which must be whole and finite."""
    answer = engine.ask(name, puzzle)
    rows = answer.hops if name == "memnet" else [answer.answers]
    assert {len(row) for row in rows} == {len(answer.sentences)}
    json.dumps(asdict(answer), allow_nan=False)
    return len(answer.sentences)


@both_babi_models
@given(story=st.lists(facts, min_size=1, max_size=8), person=st.sampled_from(people))
def test_any_story_in_a_models_words_is_answered(name, story, person):
    assert count_rows(name, Puzzle("".join(story), f"where is {person}")) == len(story)


@both_babi_models
@given(story=typing, question=typing)
def test_any_other_typing_gets_an_answer_or_a_message(name, story, question):
    with suppress(DemnError):
        count_rows(name, Puzzle(story, question))


def test_stars_mark_facts_and_rules_stop_at_what_they_cannot_follow():
    story = "Jeff went to the park.\n* Jeff is not in the park.\n3. * Mary went to the park."
    answer = engine.ask("memnet", Puzzle(story, "Is Jeff in the park?"))
    assert (answer.starred, answer.support, answer.truth) == ([1, 2], [], None)


def test_supervised_gates_open_on_their_own_kinds_of_word():
    plot = ("The chef baked a cake.", "It wasn't terrible", "Zxqv loved the wonderful kitchen.")
    answer = engine.ask("chains", Story(plot, STORY.endings))
    words = [word for sentence in answer.sentences[:-2] for word in sentence]
    opened = {
        chain: {word.text for word, gate in zip(words, gates, strict=True) if gate > 0.5}
        for chain, gates in answer.supervised.gates.items()
    }
    assert opened["event"] == {"baked", "loved"}
    assert opened["sentiment"] == {"wasn't", "terrible", "loved", "wonderful"}
    assert opened["topic"] >= {"chef", "cake", "kitchen"}
    assert not opened["topic"] & {"The", "a", "the"}
    assert [word.text for word in words if not word.known] == ["Zxqv"]


def test_the_chains_ignore_the_endings_order_and_full_stops():
    def margin(plot, endings):
        return engine.ask("chains", Story(plot, endings)).supervised.margin

    bare = tuple(sentence.rstrip(".") for sentence in STORY.plot)
    assert margin(bare, STORY.endings[::-1]) == pytest.approx(-margin(STORY.plot, STORY.endings))
    assert margin(bare, ("She won.", "she won")) == 0


@pytest.mark.backbone
def test_the_reader_links_his_to_obama():
    answer = engine.ask("refreader", Excerpt(EXAMPLES["refreader"][0].fields[0]))
    words = [piece.word for piece in answer.pieces]
    links = answer.links[words.index("his")]
    assert max(links) >= answer.threshold
    assert words[links.index(max(links))] in {"Barack", "Obama"}
    with pytest.raises(DemnError, match="word pieces; the limit is 200"):
        engine.ask("refreader", Excerpt("Zxqv " * 100))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip("\n").encode("cp1252"),
    ],
)
def test_files_read_the_same_however_they_were_saved(save):
    first, second = babi.read(save(BABI))
    assert first.questions[1] == (4, ("where", "is", "the", "apple"), "hallway", (2, 3))
    assert second.sentences[0] == ("sandra", "travelled", "to", "the", "bedroom")
    assert pronouns.read_gap(save(GAP))[1] == (
        *("Ana met Bob in Köln. He left.", (21, 23), ((0, 3), (8, 11)), (False, True)),
    )


def test_f1_counts_each_name_apart():
    hers, his = pronouns.read_gap(GAP.encode())
    scores = pronouns.f1_by_gender([hers, his, his], [[True, True], [False, True], [True, False]])
    assert scores == pytest.approx({"f1": 4 / 7, "feminine": 2 / 3, "masculine": 1 / 2})


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("memnet", BABI, {"stories": 3, "accuracy": 1}),
        ("entnet", BABI.replace("John", "Ravi"), {"stories": 3, "accuracy": 1}),
        ("entnet", BABI.replace("\toffice", "\tgarden"), {"accuracy": pytest.approx(2 / 3)}),
    ],
    ids=lambda value: str(value)[:9],
)
def test_evaluate_scores_a_file(demn, name, text, expected):
    status, output, _ = demn("evaluate", "-", "--checkpoint", name, "--json", stdin=text.encode())
    assert status == 0
    assert {key: json.loads(output)[key] for key in expected} == expected


@pytest.mark.backbone
def test_evaluate_agrees_with_the_view_of_the_reader(demn):
    def accepted(problem):
        answer = engine.ask("refreader", Excerpt(problem.text))
        words = [piece.word for piece in answer.pieces]
        links = answer.links[words.index(problem.text[slice(*problem.pronoun)])]
        linked = {w for w, link in zip(words, links, strict=True) if link >= answer.threshold}
        return [problem.text[slice(*name)] in linked for name in problem.names]

    problems = pronouns.read_gap(GAP.encode())
    expected = pronouns.f1_by_gender(problems, list(map(accepted, problems)))
    output = demn("evaluate", "-", "--checkpoint", "refreader", "--json", stdin=GAP.encode())[1]
    assert json.loads(output) == {"checkpoint": "refreader", "stories": 2, **expected}
    assert expected["feminine"] == 1


def test_evaluate_agrees_with_the_view_of_the_chains(demn, tmp_path):
    choice = 1 if engine.ask("chains", STORY).supervised.margin > 0 else 2
    stories = [replace(STORY, answer=answer) for answer in (choice, choice, 3 - choice)]
    file = write_stories(tmp_path / "stories.jsonl", stories)
    assert "Accuracy: 66.7%" in demn("evaluate", file, "--checkpoint", "chains")[1]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("memnet", GAP, "Line 1 is not in bAbI's form"),
        ("memnet", "", "no bAbI questions"),
        ("memnet", BABI.replace("\toffice\t", "\t"), "Line 3: a question needs"),
        ("entnet", BABI.replace("took", "ate"), "cannot read “john ate the apple there”"),
        ("refreader", BABI, "no GAP file"),
        ("refreader", GAP.replace("\t21\t", "\t20\t"), 'Row 3: The text does not have "He"'),
        ("refreader", GAP.replace("TRUE", "maybe"), "TRUE or FALSE"),
    ],
    ids=lambda value: value[:9],
)
def test_evaluate_names_what_is_wrong_with_a_file(demn, name, text, cause):
    status, output, error = demn("evaluate", "-", "--checkpoint", name, stdin=text.encode())
    assert (status, output, error.count("\n"), cause in error) == (2, "", 1, True), error


def test_a_damaged_or_newer_checkpoint_is_refused(tmp_path):
    folder = shutil.copytree(settings.CHECKPOINTS / "entnet", tmp_path / "copy")
    (folder / "weights.safetensors").write_bytes(b"spoilt")
    with pytest.raises(DemnError, match="wrong checksum"):
        lecture.load(str(folder))
    (folder / "config.json").write_text('{"format": 99}')
    with pytest.raises(DemnError, match="upgrade"):
        lecture.load(str(folder))


def test_fetch_says_that_bert_is_absent_and_the_other_three_are_ready(demn, monkeypatch):
    monkeypatch.setattr("demn.checkpoint.hub.try_to_load_from_cache", lambda *_, **__: None)
    output = demn("fetch")[1]
    assert "absent   The backbone of refreader" in output
    assert all(f"ready    Checkpoint {name}" in output for name in ("memnet", "entnet", "chains"))
    assert "google-bert/bert-base-cased is not on this machine" in demn("fetch", "--all")[2]


def test_the_docs_give_the_recorded_scores():
    page = " ".join((ROOT / "docs" / "lecture.md").read_text("utf-8").split())
    for name in lecture.NAMES:
        assert evaluation.headline(name, recorded(name)) in page


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["memnet", "entnet", "chains"])
def test_the_recorded_scores_are_true_and_meet_the_targets(demn, tmp_path, name):
    folder = shutil.copytree(settings.CHECKPOINTS / name, tmp_path / name)
    assert demn("evaluate", "--record", "--checkpoint", folder)[0] == 0
    found = LectureCheckpoint.open(str(folder)).config.scores["test"]
    if name == "chains":
        accuracy = found["supervised"]["accuracy"]
        assert accuracy == pytest.approx(recorded(name)["supervised"]["accuracy"], abs=0.002)
        assert accuracy >= 0.76
    else:
        errors = found["errors"]
        assert errors == pytest.approx(recorded(name)["errors"], abs=0.003)
        if name == "memnet":
            assert sum(errors.values()) <= 20 * 0.124
        else:
            assert max(errors[task] for task in "1235") <= 0.05
        assert found["unseen"] == pytest.approx(recorded(name)["unseen"], abs=0.003)
        assert min(found["unseen"][kind] for kind in unseen.LECTURE) >= 0.97
        if name == "entnet":
            assert found["table"] == pytest.approx(recorded(name)["table"], abs=0.003)
            assert found["table"]["gate_precision"] >= 0.95


@pytest.mark.corpus
@pytest.mark.backbone
def test_the_reader_resolves_gap_and_finds_winograds_names():
    problems = pronouns.read_gap(corpora.GAP_TEST.require().read_bytes())
    assert len(problems) == recorded("refreader")["stories"] == 2000
    # The whole set takes minutes. Accepting every name would give 0.61 on these.
    assert lecture.load("refreader").evaluate(problems[:60])["f1"] > 0.7

    schemas = pronouns.read_winograd(corpora.WINOGRAD.require().read_bytes())
    assert len(schemas) == recorded("refreader")["winograd"]["n"]
    text, pronoun, names, truth = schemas[0]
    found = [text[slice(*span)] for span in (pronoun, *names)]
    assert (found, truth) == (["they", "city councilmen", "demonstrators"], (True, False))
