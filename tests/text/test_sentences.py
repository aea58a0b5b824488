"""Splitting what people paste. The text is model-written."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demn.data import samples
from demn.text.sentences import split_plot

PLOT = (
    "Priya had promised to water the plants for Mr. Okafor while he was in Lagos.",
    "She remembered on the ninth day, when I asked her about it.",
    "The ferns had turned brown and the orchid was a stick.",
    "She ran to the garden centre with a photograph of each pot.",
)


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


@pytest.mark.parametrize(
    "text",
    [
        '"Who ate my lunch?" Dev demanded.|"Not me!" I said quickly.|He sniffed.',
        "“Run!” The coach shouted from the bench.|Nobody ran.",
        '"Run!"|Kofi dropped the ball.|"Why?"|Ola said, "Because."',
        '"Help!"|Ben asked for a rope.',
        '"Is it raining?"|"No."|"Are you sure?"|"Sorry, no."|"Fine."',
        '"is it raining?" she asked.|"no."|he shut the door.',
        '"WHO IS IT?" SHE ASKED.|IT WAS ME.|SO SAID I.|MR. LEE LEFT.',
        "The hike took approx. three hours.|Capt. Ross led it.|We got back on Oct. 3 at dusk.",
        "He lived on Elm St.|His sister took the No. 4 tram.|It weighed 5 lbs.|She sold it.",
        "She waved at me.|Tom didn't.|Ravi said no.|Kim fell ill.|So did I.|Lee stayed.",
        "she waved at me.|i said no.|then i got an a.|my mum didn't.|dad was ok.|we ate",
        "I passed! 🎉🎉|Mum cried. :)|Dad did not :( at all.|We ate. :D|It was late.",
        'The screen was 50" wide.|It fell.|The crack was 3" long.|We kept it.',
        "(Nobody had told him.)|He walked in.|what?!|he froze.",
        "It was late.\u200b|We\xad left.\u200e|Dr\u2060. Wu stayed.",
        "we left early.|when the rain finally stopped the whole town came out to look at the river",
        'the sign said "no dogs."|rex could not read.|he got an a.|max did not.',
        "Ana sat by Jun.|Jun got a B.|Ana left in Jan. and never wrote.",
        "他很饿。|他去了饭店。",
    ],
)
def test_stories_as_people_punctuate_them(text):
    assert split_plot(text.replace("|", " ")) == tuple(text.split("|"))


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("indent", ["", "> ", "    "])
def test_wrapped_text_has_the_same_sentences_at_any_width(case, indent):
    for width in range(32, 100):
        lines = textwrap.wrap(case(" ".join(PLOT)), width)
        assert split_plot("\r\n".join(indent + line for line in lines)) == tuple(map(case, PLOT))


def test_every_example_survives_wrapping_and_lower_case():
    for story in samples.examples():
        text = " ".join(story.plot)
        assert split_plot(textwrap.fill(text, 60)) == story.plot
        assert split_plot(text.lower()) == tuple(map(str.lower, story.plot))


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Bo won. He was de-\nlighted.", "Bo won.|He was delighted."),
        ("Bo won. He was de\xad\nlighted.", "Bo won.|He was de\xadlighted."),
        ("Bo won. He is well-\nknown now.", "Bo won.|He is well-known now."),
        ("Bo won. He is a 9-\nyear-old.", "Bo won.|He is a 9-year-old."),
        (
            "Bo won the race. He was only\n12. We cheered.",
            "Bo won the race.|He was only 12.|We cheered.",
        ),
        ("1. Bo ran a very\n   long race.\n2. He won.", "Bo ran a very long race.|He won."),
        (
            "Bo trained for months and months\nHe won.\nJo lost\nWe left.",
            "Bo trained for months and months|He won.|Jo lost|We left.",
        ),
        (
            "did we win?? i was out\nwe are all dancing in the street\nreally?\nyes lol",
            "did we win??|i was out|we are all dancing in the street|really?|yes lol",
        ),
        ("Bo ran\nhe won\nwe left.", "Bo ran|he won|we left."),
        ("i met mr. lee\nhe was late\nwe left", "i met mr. lee|he was late|we left"),
        ("The race\n\nBo ran. He won.", "The race|Bo ran.|He won."),
    ],
)
def test_a_line_break_ends_a_sentence_only_where_a_person_meant_it(text, sentences):
    assert split_plot(text) == tuple(sentences.split("|"))
