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

# Each group's first words are those of tasks 1, 2 and 5.
PEOPLE = tuple(
    "mary john daniel sandra bill fred jeff julie gertrude emily winona jessica lily bernhard "
    "greg julius brian sumit yann antoine jason".split()
)
PLACES = tuple("bathroom bedroom garden hallway kitchen office school park cinema".split())
THINGS = ("apple", "football", "milk")
GIVES = {"gave", "handed", "passed"}

_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
_LINE = re.compile(r"(\d{1,6})\s+([^?]+)(?:\?\s*(\S*)([\s\d]*))?")
_SPELLINGS = {"traveled": "travelled", "colour": "color", "grey": "gray"}
_ARTICLES = {"the", "a", "an"}
_NO_NAMES = set(
    "i you he she it we they this that there the a an someone somebody everyone everybody nobody "
    "who whom whose what which where when why how is was are were do does did has can will then "
    "after before him her them me us".split()
)


class Question(NamedTuple):
    seen: int  # how many sentences come before it
    words: Words
    answer: str
    support: tuple[int, ...]  # places among the sentences


class Episode(NamedTuple):
    sentences: list[Words]
    questions: list[Question]


def _split(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text))


def words_of(text: str) -> Words:
    return tuple(_SPELLINGS.get(word, word) for word in map(str.lower, _split(text)))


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
            questions.append(Question(len(sentences), words, ",".join(words_of(answer)), support))
        else:
            raise DemnError(f"Line {row}: a question needs a story before it and an answer after.")
    if not (episodes := [episode for episode in episodes if episode.questions]):
        raise DemnError("The file has no bAbI questions.")
    return episodes


def tasks(size: str, split: str, numbers: Collection[int]) -> dict[int, list[Episode]]:
    """From the corpus. `size` is en (1,000 questions a task) or en-10k; `split` train or test."""
    pattern, found = re.compile(rf".*/{size}/qa(\d+)_[^/]*_{split}\.txt"), {}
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


def new_names(lines: Sequence[str], known: Collection[str]) -> list[str]:
    """The unknown words that stand for people: a sentence's subject, someone who is given
    something, and any other with a capital and no article."""
    found = []
    for line in lines:
        typed = _split(line)
        words = [word.lower() for word in typed]
        for n, word in enumerate(words):
            if n:
                named = typed[n].istitle() and words[n - 1] not in _ARTICLES
                named |= n == 2 and words[1] == "and"
                named |= words[n - 1] == "to" and not GIVES.isdisjoint(words)
            else:  # not "Suddenly Jeff left" or "Dogs are afraid"
                verb = "".join(typed[1:2])
                named = verb.islower() and verb not in {*_ARTICLES, *PEOPLE, "are", "he", "she"}
            if named and word[0].isalpha() and word not in known and word not in _NO_NAMES:
                found.append(word)
    return list(dict.fromkeys(found))
