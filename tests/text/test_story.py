"""Limits, and a story as words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demn.data import contrast, samples
from demn.text import language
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
        "Zoë\xa0ran.\xa0She\u202ffell.",
        "1. Zoë ran.\r\n\r\n2. She fell.\n",
        "- Zoe\u0308 ran. She fell.",
        [" Zoe\u0308 ran.", "She fell.\n"],
    ],
)
def test_every_way_of_typing_a_story_gives_the_same_one(plot):
    story = story_from_text(plot, ["Zoe\u0308 won. ", " She lost."], "7")
    assert story == Story(("Zoë ran.", "She fell."), ("Zoë won.", "She lost."), "7")
