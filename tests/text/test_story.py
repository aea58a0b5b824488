"""Limits, and splitting what people paste."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demn.data import contrast, samples
from demn.text import language
from demn.text.language import split_plot
from demn.text.story import Story, StoryError, plot_hash
from demn.text.typed import story_from_text

ENDINGS = ("She won.", "She lost.")


@pytest.mark.parametrize(
    ("plot", "endings", "field", "message"),
    [
        ((), ENDINGS, "plot", "empty"),
        (("Ana ran.",), ENDINGS, "plot", "one sentence"),
        (("Ana ran.",) * 13, ENDINGS, "plot", "13 sentences"),
        (("go " * 200, "on " * 97), ENDINGS, "plot", "301 words"),
        (("a" * 2000, "b" * 984), ENDINGS, "plot", "3,001 characters"),
        (("a" + "!" * 299, "b"), ENDINGS, "plot", "301 punctuation marks"),
        (("😀😀", "🎉"), ENDINGS, "plot", "no words"),
        (("Ana ran.", "🎉"), ENDINGS, "sentence 2", "no words"),
        (("Ana ran.", "She fell."), ("She won.", " "), "ending 2", "empty"),
        (("Ana \ud83d ran.", "She fell."), ENDINGS, "sentence 1", "broken Unicode"),
    ],
)
def test_a_bad_story_names_its_field(plot, endings, field, message):
    with pytest.raises(StoryError) as caught:
        Story(plot, endings)
    assert message in caught.value.problems[field]


def test_a_story_at_the_limits_is_whole():
    story = Story(("go " * 24,) * 12, ("on " * 6, "up " * 6))
    assert len(language.parse(story).words) == 300


@pytest.mark.parametrize(
    ("text", "joint"),
    [
        (
            'Mia woke late.|"Where is my bag?" she asked.|Dr. Lee found it at 5 p.m.|She smiled.',
            " ",
        ),
        ("“Stop! Come back!” he cried.|The dog ran on.", " "),
        ('He said "Go."|She went.', " "),
        ("J. K. Smith paid $3.50 for it.|So did I.|We left at 9 a.m. on Monday.", " "),
        ("He picked plan B.|It failed.", " "),
        ('The TV was 50" wide.|It fell.|Nobody cried.', " "),
        ("tom went home.|he was tired.|mr. lee called.", " "),
        ("ana ran|she fell over|it hurt a lot|she went home", "\r\n"),
        ("Tom went to the shop|He bought some milk|It was very cold", " "),
        ("sam wanted a new bike|he saved his money all summer|he went to the store on friday", " "),
    ],
)
def test_splitting(text, joint):
    assert split_plot(text.replace("|", joint)) == tuple(text.split("|"))


@pytest.mark.parametrize(
    "text",
    [
        "1. Ana ran.\n2. She fell.\n\n3. It hurt.",
        "1) Ana ran. 2) She fell. 3) It hurt.",
        "- Ana ran.\n• She fell.\n(3) It hurt.",
        "1.Ana ran.\n2.She fell.\n3.It hurt.",
        "Ana ran.She fell.It hurt.",
    ],
)
def test_list_marks_go(text):
    assert split_plot(text) == ("Ana ran.", "She fell.", "It hurt.")


def test_numbers_that_are_no_list_marks_stay():
    text = "1999. That was the year.\n3.5 miles was far.\n10:30 came."
    assert " ".join(split_plot(text)) == text.replace("\n", " ")


@given(st.text("ab AB.!?\"“”'\n😀", max_size=60))
def test_splitting_loses_nothing_but_white_space(text):
    assert "".join("".join(split_plot(text)).split()) == "".join(text.split())


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=30))
def test_any_text_is_shown_as_typed(text):
    typed = f"a{text}".strip()
    [words] = language.parse(Story((typed, "b"), ENDINGS)).exposition
    assert "".join(word.gap + word.text for word in words) == typed


def test_invented_words_do_not_pile_up():
    language.parse(Story(("Ana ran.", "She fell."), ENDINGS))
    strings = language._pipeline().vocab.strings
    before = len(strings)
    language.parse_all(Story((f"Zq{n}x ran.", f"Wv{n}y fell."), ENDINGS) for n in range(200))
    assert len(strings) == before


def test_a_plot_is_known_whatever_its_case_and_punctuation():
    assert plot_hash(["Ana didn't run.", "She fell."]) == plot_hash(["ana didn’t  run", "she fell"])
    assert plot_hash(["Ana ran."]) != plot_hash(["Ana won."])


def test_there_are_enough_distinct_examples():
    examples = samples.examples()
    assert len({story.plot_hash for story in examples}) == len(examples) >= 60


def test_contrast_pairs_flip_their_answer_and_are_split_by_topic():
    splits = [contrast.model_written(split) for split in ("training", "selection", "final")]
    pairs = [pair for split in splits for pair in split]
    topics = [{pair.a.id.rsplit("-", 2)[0] for pair in split} for split in splits]
    assert len(set.union(*topics)) == sum(map(len, topics))
    assert len(pairs) == 5 * len(splits[2]) >= 800
    assert sum(pair.exposition_only for pair in pairs) / len(pairs) == pytest.approx(
        2 / 3, abs=0.01
    )
    assert len({story.plot for story in contrast.stories_of(pairs)}) == 2 * len(pairs)
    for pair in pairs:
        assert pair.a.endings == pair.b.endings
        assert {pair.a.answer, pair.b.answer} == {1, 2}
        assert len(pair.changed) == 1


@pytest.mark.parametrize(
    "plot",
    [
        "Zoë ran. She fell.",
        "1. Zoë ran.\r\n\r\n2. She fell.\n",
        "- Zoe\u0308 ran. She fell.",
        [" Zoe\u0308 ran.", "She fell.\n"],
    ],
)
def test_every_way_of_typing_a_story_gives_the_same_one(plot):
    story = story_from_text(plot, ["Zoe\u0308 won. ", " She lost."], "7")
    assert story == Story(("Zoë ran.", "She fell."), ("Zoë won.", "She lost."), "7")
