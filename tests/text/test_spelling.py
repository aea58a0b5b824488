"""What must not change a verdict, and what must warn. The text is model-written."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demn.data import samples
from demn.inference.explain import predict
from demn.text import language, typos
from demn.text.story import Story, StoryError
from demn.text.warnings import NOT_ENGLISH, story_warnings

STORY = Story(
    (
        "Maria didn't trust the old TV.",
        'She told David, "It will never last."',
        "I thought it was wonderful.",
        "On Friday it caught fire.",
    ),
    ("She wasn't surprised.", "She watched it all evening."),
)
INVISIBLE = "\xad\u200b\u200c\u200d\u200e\u202a\u2060\ufe0f\ufeff\u034f\x08"


def respelled(story, change):
    return Story(tuple(map(change, story.plot)), tuple(map(change, story.endings)))


def as_read(story):
    return [(bool(word.gap.count(" ")), word.tokens) for word in language.parse(story).words]


def as_shown(story):
    return ["".join(w.gap + w.text for w in each) for each in language.parse(story).sentences]


@given(st.randoms(use_true_random=False))
def test_invisible_characters_are_kept_but_not_read(rng):
    def sprinkle(text):
        for _ in range(3):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(INVISIBLE) + text[at:]
        return text

    typed = respelled(STORY, sprinkle)
    assert as_read(typed) == as_read(STORY)
    assert as_shown(typed) == [*typed.plot, *typed.endings]


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        lambda text: " ".join(word[0].upper() + word[1:] for word in text.split()),
        lambda text: text.replace("never", "NEVER").replace("wonderful", "WONDERFUL"),
        lambda text: "\u200b".join(text) + " \ufeff",
    ],
    ids=["capitals", "title case", "stress", "invisible"],
)
def test_a_respelled_story_has_the_same_margin(change, bilstm, tiny_gated):
    typed = respelled(STORY, change)
    assert as_shown(typed) == [*typed.plot, *typed.endings]
    for model in bilstm, tiny_gated:
        ordinary, other = predict([model], [STORY, typed])
        assert other.margin == pytest.approx(ordinary.margin, abs=1e-5)


def test_acronyms_and_names_keep_their_capitals():
    plot = ("The US sent NASA an LED and a DVD at 9 AM.", "IKEA hired Mary Jo McCoy in IT.")
    words = language.parse(replace(STORY, plot=plot)).words
    assert all(word.form == word.text for word in words if word.tokens)


def test_invisible_characters_are_no_text_and_count_against_no_word_limit():
    with pytest.raises(StoryError, match="Ending 2 is empty"):
        replace(STORY, endings=("She won.", "\u3164\u200b"))
    assert replace(STORY, plot=("won\xadder\xadful " * 120, "Yes."))


@pytest.mark.parametrize(
    "text",
    [
        "Ana entrenó toda la primavera|Se lastimó la rodilla|Ganó la carrera|Se quedó en casa",
        "Anna hat lange trainiert|Dann verletzte sie sich|Sie gewann das Rennen|Sie blieb zu Hause",
        "Le chat avait faim|Il a mangé un poisson|Il était content|Il est parti dans la rue",
        "Jan had honger|Hij ging naar de winkel|Hij kocht een brood|Hij was in de tuin",
        "Budi bangun kesiangan|Dia berlari ke sekolah|Gurunya marah|Dia datang pertama",
        "Luca aveva fame|Ha aperto il frigo|Ha mangiato una mela|Non ha mangiato niente",
        "Juma alikuwa na njaa|Alienda sokoni|Alinunua ndizi|Alilala njaa",
        "Ravi ko bhookh lagi thi|Woh bazaar gaya|Usne samosa khaya|Woh so gaya",
        "PEDRO PERDEU O TREM|ELE ESPEROU MUITO|CHEGOU ATRASADO|CHEGOU CEDO",
        "Маша опоздала на поезд|Она ждала долго|Она приехала поздно|Она приехала рано",
        "安娜整个春天都在训练|她的膝盖受伤了|她赢了|她在路边加油",
        "qwrt zxcv plmk|asdfg hjkl|bnmv trwq|poiu ytre",
        "Ana trained for the marathon all through the spring|Then she injured her knee badly"
        "|Ganó la carrera fácilmente|Se quedó mirando desde la acera",
    ],
)
def test_another_language_gets_a_warning(text):
    *plot, first, second = text.split("|")
    assert NOT_ENGLISH in story_warnings(Story(tuple(plot), (first, second)))


def test_english_gets_none_however_it_is_typed():
    names = ("Oluwaseun met Krzysztof in Ouagadougou.", *STORY.plot[1:])
    stories = [*samples.examples(), replace(STORY, plot=names)]
    stories += [typos.hurried(story, random.Random(0)) for story in stories]
    stories += [respelled(story, str.upper) for story in stories]
    assert [story for story in stories if story_warnings(story)] == []


def test_only_a_plot_longer_than_any_in_training_is_warned_of():
    short, long = (Story(("The dog ran home.",) * n, ("He ate.", "He slept.")) for n in (2, 9))
    assert story_warnings(short) == []
    assert story_warnings(long) == ["This plot has 9 sentences, more than any in training."]
