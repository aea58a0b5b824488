"""bAbI's stories: its files, and typed text in its small language."""

import io
import re
import tarfile
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from demn.data import corpora
from demn.errors import DemnError
from demn.files.text import text_lines

Words = tuple[str, ...]  # in lower case

# The networks' symbols: a story's own people, places and things borrow these words.
PEOPLE = tuple(
    "mary john daniel sandra bill fred jeff julie gertrude emily winona jessica lily bernhard "
    "greg julius brian sumit yann antoine jason".split()
)
PLACES = tuple("bathroom bedroom garden hallway kitchen office school park cinema".split())
THINGS = ("apple", "football", "milk", "book", "key")
SYMBOLS = {"person": PEOPLE, "place": PLACES, "thing": THINGS}
CAST = SYMBOLS | {"person": PEOPLE[:7]}  # those of a generated story, and of the entity network
ROLES = {symbol: role for role, symbols in SYMBOLS.items() for symbol in symbols}
UNSAID = "?"  # the answer where the story has not said

_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*|[,;]")
_LINE = re.compile(r"(\d{1,6})\s+([^?]+)(?:\?\s*(\S*(?: [^\s\d]\S*)*)([\s\d]*))?")
_SPELLINGS = {"traveled": "travelled", "colour": "color", "grey": "gray", ";": ","}


class Question(NamedTuple):
    seen: int  # how many sentences come before it
    words: Words
    answer: str
    support: tuple[int, ...]  # places among the sentences


class Episode(NamedTuple):
    sentences: list[Words]
    questions: list[Question]


def split(text: str) -> list[str]:
    """Its words as they were typed, and its commas."""
    return _WORD.findall(unicodedata.normalize("NFC", text))


def words_of(text: str) -> Words:
    return tuple(_SPELLINGS.get(word, word) for word in map(str.lower, split(text)))


def read(data: bytes) -> list[Episode]:
    """Numbered lines; a question is followed by its answer and its supporting lines' numbers."""
    episodes: list[Episode] = []
    places: dict[int, int] = {}  # a line's number → its place among the sentences
    for row, text in enumerate(text_lines(io.BytesIO(data)), 1):
        if not (text := text.strip()):
            continue
        if not (line := _LINE.fullmatch(text)):
            raise DemnError(
                f"Line {row} is not in bAbI's form: a number, then a sentence, or a question "
                "with its answer and the numbers of its supporting lines."
            )
        number, words, answer = int(line[1]), words_of(line[2]), line[3]
        if number == 1 or not episodes:
            episodes.append(Episode([], []))
            places = {}
        sentences, questions = episodes[-1]
        if answer is None:
            places[number] = len(sentences)
            sentences.append(words)
        elif answer and not answer.isdecimal() and sentences:
            support = tuple(places[int(n)] for n in line[4].split() if int(n) in places)
            said = " ".join(words_of(answer)).replace(" , ", ",")
            questions.append(Question(len(sentences), words, said, support))
        else:
            raise DemnError(f"Line {row}: a question needs a story before it and an answer after.")
    if not (episodes := [episode for episode in episodes if episode.questions]):
        raise DemnError("The file has no bAbI questions.")
    return episodes


def tasks(part: str, numbers: Collection[int]) -> dict[int, list[Episode]]:
    """From the corpus, 1,000 questions a task. `part` is train or test."""
    pattern, found = re.compile(rf".*/en/qa(\d+)_[^/]*_{part}\.txt"), {}
    try:
        with tarfile.open(corpora.BABI.require()) as archive:
            for member in archive:
                named = pattern.fullmatch(member.name)
                if named and int(named[1]) in numbers and (file := archive.extractfile(member)):
                    found[int(named[1])] = read(file.read())
        return {number: found[number] for number in numbers}
    except (tarfile.TarError, EOFError, KeyError) as error:
        raise DemnError(f"{corpora.BABI.file} is damaged: {corpora.BABI.source}.") from error


def vocabulary(episodes: Sequence[Episode]) -> list[str]:
    found = {word for episode in episodes for sentence in episode.sentences for word in sentence}
    asked = (question for episode in episodes for question in episode.questions)
    return sorted(found.union(*((*question.words, question.answer) for question in asked)))
