"""The two bAbI models on the lecture's story, and on stories in a student's own words."""

import json
import random

import pytest
import torch

from demn import lecture
from demn.engine import engine
from demn.errors import DemnError
from demn.lecture import babi
from demn.lecture.babi import generator, teaching, unseen, world
from demn.lecture.babi.posing import Language
from demn.lecture.questions import Puzzle
from tests.lecturing import MILK
from tests.support import ROOT

both_models = pytest.mark.parametrize("name", ["memnet", "entnet"])
FIRST_RELEASE = ROOT / "tests/data/lecture-1"


def best(answer):
    return (answer.answers[-1] if hasattr(answer, "answers") else answer).guesses[0]


def ask(name, story, question):
    return engine.ask(name, Puzzle(story, question))


def words(replies):
    return [reply.guesses[0].word for reply in replies]


@both_models
def test_the_lectures_three_questions_are_answered(name):
    for question, place in {
        "Where is the milk now?": "bedroom",
        "Where is Jeff?": "bathroom",
        "Where was Jeff before the bedroom?": "kitchen",
        "Where is Mary?": "hallway",
    }.items():
        answer = ask(name, MILK.story, question)
        assert best(answer).word == answer.truth == place


def test_no_retelling_of_the_lectures_story_is_learned(monkeypatch):
    """Both recipes take all of their stories from `material`."""
    retold = MILK.story.replace("Jeff", "Ana").replace("milk", "pen").replace("went", "ran")
    lines = ["Omar went to Paris.", *retold.splitlines(), "Where is Ana? bathroom"]
    file = "".join(f"{n} {line}\n" for n, line in enumerate(lines, 1))
    other = file.replace("left", "took")
    retelling, fair = (
        Language().pose_all(babi.read(f.encode()))[0].sentences for f in (file, other)
    )
    drawn = iter([retelling, fair])
    monkeypatch.setattr(babi, "tasks", lambda *_: {1: babi.read((file + other + file).encode())})
    monkeypatch.setattr(generator, "story", lambda *_: next(drawn))
    monkeypatch.setattr(unseen, "files", lambda *_: {})
    tasks, generated, held_out = teaching.material([1], {7: 1}, 2, 3, seed=0)
    assert [episode.sentences for episode in tasks[1] + generated] == [fair, fair]
    assert held_out == {"1": []}


def test_the_table_follows_the_milk():
    answer = engine.ask("entnet", MILK)
    expected = {
        "Jeff": (
            "kitchen kitchen kitchen bedroom bedroom bathroom",
            "nothing nothing milk milk nothing nothing",
            [0, 2, 3, 4, 5],
        ),
        "Mary": ("? hallway hallway hallway hallway hallway", "nothing " * 6, [1]),
        "milk": (
            "? ? kitchen bedroom bedroom bedroom",
            "nobody nobody Jeff Jeff nobody nobody",
            [2, 3, 4],
        ),
    }
    assert [entity.name for entity in answer.entities] == list(expected)
    for entity, (places, links, opened) in zip(answer.entities, expected.values(), strict=True):
        assert words(entity.where) == entity.truths == places.split()
        assert words(entity.links) == entity.true_links == links.split()
        assert [n for n, gate in enumerate(entity.gates) if gate > 0.5] == opened


def test_a_cell_depends_on_its_own_slot_alone(monkeypatch):
    model = lecture.load("entnet")
    before, read = model.answer(MILK).entities, model.network.read

    def spoil_jeffs_slot(*story):
        memories, gates = read(*story)
        return memories.index_fill(2, torch.tensor([0]), 0), gates

    monkeypatch.setattr(model.network, "read", spoil_jeffs_slot)
    jeff, *others = model.answer(MILK).entities
    assert others == before[1:]
    assert words(jeff.where) != words(before[0].where)


@both_models
@pytest.mark.parametrize(
    ("story", "question", "expected"),
    [
        ("Priya walked to the library and picked up a book.", "Where is the book?", "library"),
        ("Priya went to Paris.", "Where is Priya?", "Paris"),
        (
            "ana ran to the lab and took a pen then she went to the car park",
            "where's the pen",
            "car park",
        ),
        (
            "Tom grabbed his keys, then drove to New York. Anna flew to Rome.",
            "Where are the keys?",
            "New York",
        ),
        (
            "Kofi and Mei went to the beach. They walked to the pier. Mei left for Oslo.",
            "Where was Mei before the pier?",
            "beach",
        ),
        (
            "I went to the shop. I bought a bun and a pear. I dropped the bun.",
            "What am I carrying?",
            "pear",
        ),
        (
            "Harry moonwalked to the hall, snatched the gold cup and threw it to Ron.",
            "Who has the cup?",
            "Ron",
        ),
        (
            "Sam picks up the milk and goes upstairs. He puts it on the table and goes outside.",
            "Where is the milk?",
            "upstairs",
        ),
        (
            "Lena got a map. Omar ran home. She gave him the map. He went to Rome, then the bank.",
            "Where is the map?",
            "bank",
        ),
    ],
)
def test_a_story_in_everyday_words_is_answered(name, story, question, expected):
    answer = ask(name, story, question)
    assert best(answer).word == answer.truth == expected


def test_the_memory_network_tells_apart_as_many_people_as_in_the_first_release():
    """That release lent any of bAbI's 21 names, so its links may have so many."""
    rng, names = random.Random(0), [f"A{letter}a" for letter in "bcdfghjklmnpqrstvwxyz"]
    places = {name: rng.choice(babi.PLACES) for name in names}
    story = " ".join(f"{name} went to the {place}." for name, place in places.items())
    answers = [ask("memnet", story, f"Where is {name}?") for name in names]
    assert [answer.truth for answer in answers] == list(places.values())
    old = lecture.load(str(FIRST_RELEASE / "memnet"))
    before = [old.answer(Puzzle(story, f"Where is {name}?")) for name in names]
    now, then = (sum(best(a).word == a.truth for a in each) for each in (answers, before))
    assert now >= max(then, 0.8 * len(names))
    with pytest.raises(DemnError, match="21 people"):
        ask("memnet", f"{story} Bo went to the park.", "Where is Bo?")


def test_a_thing_is_placed_by_the_facts_that_lead_to_it():
    story = "Ana went to the park. Ana took a pen. Ana dropped it. Ana went home. Bo took the pen."
    answer = ask("entnet", story, "Where is the pen?")
    assert (best(answer).word, answer.truth, answer.support) == ("park", "park", [0, 2, 4])


def test_someone_outside_the_story_is_not_placed():
    """The memory network may guess, and is then marked wrong."""
    asked = "Priya went to Paris.", "Where is Mary?"
    assert best(ask("entnet", *asked)).word == ask("memnet", *asked).truth == "?"


def test_what_the_rules_restate_is_shown():
    story = (
        "Omar strolled to Paris.\n* Priya walked to the library and picked up a book. He went home."
    )
    answer = ask("memnet", story, "Where is the book?")
    assert answer.sentences == [
        "Omar strolled to Paris.",
        "Priya walked to the library.",
        "Priya picked up the book.",
        "Omar went home.",
    ]
    assert (answer.restated, answer.starred) == ([1, 2, 3], [1, 2, 3])
    assert answer.stand_ins == {"strolled": "went"}


@both_models
@pytest.mark.parametrize(
    "sentence",
    [
        "Jeff ate the apple.",
        "Jeff did not go to the park.",
        "Jeff talked to Mary.",
        "Jeff went to sleep.",
        "Jeff went to the shop to buy milk.",
        "Jeff waited for the bus.",
        "Jeff said Mary went to the park.",
        "Jeff took the milk and smiled.",
        "Jeff left the office.",
        "Jeff went to Jeff.",
        "She went to the park.",
    ],
)
def test_a_sentence_outside_the_language_is_named_beside_some_inside_it(name, sentence):
    with pytest.raises(DemnError) as refusal:
        ask(name, f"Jeff went to the office. Jeff got a pen. {sentence}", "Where is the pen?")
    assert f"“{sentence}”" in str(refusal.value)
    offered = " ".join(str(refusal.value).split("“")[2:]).replace("”", "").partition(" It also")[0]
    assert ask(name, offered, "Where is the book?").truth == "Paris"


@both_models
def test_each_question_that_a_refusal_offers_is_read(name):
    story = "Priya went to the park, took a book, went to the library and gave it to Omar."
    with pytest.raises(DemnError, match="cannot read “Why") as refusal:
        ask(name, story, "Why is Priya sad?")
    offered = [part.partition("”")[0] for part in str(refusal.value).split("“")[2:]]
    truths = "library library park yes Omar nothing none Priya Omar book".split()
    assert [ask(name, story, question).truth for question in offered] == truths


@pytest.mark.parametrize(
    ("story", "cause"),
    [
        (" ".join(f"A{c} went home." for c in "bcdefghi"), "“ai” is one too many: .* 7 people"),
        (" ".join(f"Al took the {c}." for c in "bcdefg"), "5 things"),
        ("Al went to Rome and went to Oslo. " * 26, "52 events; the limit is 50"),
    ],
)
def test_a_story_past_a_limit_is_refused(story, cause):
    with pytest.raises(DemnError, match=cause):
        ask("entnet", story, "Where is Al?")


def test_a_generated_story_written_in_new_words_reads_back_the_same():
    for text in unseen.files("a test", 40, tuple(unseen.QUESTIONS)).values():
        assert not set(babi.words_of(text)) & set(babi.ROLES)
        for sentences, [asked] in Language().pose_all(babi.read(text.encode())):
            assert generator.in_order(sentences) == sentences
            assert world.World(sentences).settle(asked.words) == (asked.answer, asked.support)


def test_generated_stories_keep_to_the_vocabulary():
    rng = random.Random(0)
    episodes = [generator.questioned(generator.story(20, rng), 3, rng) for _ in range(50)]
    assert set(babi.vocabulary(episodes)) <= set(teaching.WORDS)


@both_models
def test_evaluate_reads_a_file_with_new_words_as_the_page_does(demn, name):
    [text] = unseen.files("a test", 8, ("where_thing",)).values()
    stories, file = [[]], ""
    for line in text.splitlines():
        number, typed = line.split(" ", 1)
        if "?" in typed:  # the page's own answer becomes the right one
            question = typed.split("\t")[0]
            line = f"{number} {question}\t{best(ask(name, ' '.join(stories[-1]), question)).word}"
            stories.append([])
        else:
            stories[-1].append(typed)
        file += f"{line}\n"
    output = demn("evaluate", "-", "--checkpoint", name, "--json", stdin=file.encode())[1]
    assert json.loads(output).items() >= {"stories": 8, "accuracy": 1}.items()


def test_checkpoints_of_the_first_release_answer_as_they_did():
    """`answers.jsonl` holds what that release's code gave."""
    for old in map(json.loads, (FIRST_RELEASE / "answers.jsonl").read_text().splitlines()):
        model = lecture.load(str(FIRST_RELEASE / old["model"]))
        answer = model.answer(Puzzle(old["story"], old["question"]))
        assert (best(answer).word, answer.coached) == (old["answer"], False)
        assert best(answer).chance == pytest.approx(old["chance"], abs=1e-3)
        rows = answer.hops if old["model"] == "memnet" else [e.gates for e in answer.entities]
        assert rows == [pytest.approx(row, abs=1e-3) for row in old["rows"]]
        for entity, places in zip(
            getattr(answer, "entities", ()), old.get("places", ()), strict=False
        ):
            assert words(entity.where) == entity.truths == places
        with pytest.raises(DemnError, match="does not know “ran”, “library”"):
            model.answer(Puzzle("Ana ran to the library.", "Where is Ana?"))


@pytest.mark.corpus
def test_the_rules_agree_with_babis_own_answers():
    for number, task in babi.tasks("train", (1, 2, 3, 6, 7, 8)).items():
        for sentences, [asked] in Language().pose_all(task[:40]):
            fact = world.World(sentences).settle(asked.words)
            assert fact.answer == asked.answer
            assert number > 2 or set(fact.support) == set(asked.support)
