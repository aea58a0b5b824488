"""A story cut into words: what the models read, and what can be taken out of it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple


class Token(NamedTuple):
    """A piece of a word as spaCy cuts it: "didn't" has two."""

    form: str
    tag: str
    entity: str
    lemma: str
    common: bool  # a stop word, or no word at all


FULL_STOP = Token(".", ".", "", ".", True)


class Word(NamedTuple):
    text: str  # as typed
    gap: str  # the white space typed before it
    tokens: tuple[Token, ...]  # none for a sentence's closing full stop, which is not read

    @property
    def form(self) -> str:
        """The spelling that the models read."""
        return "".join(token.form for token in self.tokens)

    @property
    def is_content(self) -> bool:
        return any(not token.common for token in self.tokens)


Sentence = tuple[Word, ...]


class Reading(NamedTuple):
    """One ending with its plot: the network's unit of input. Any part may be empty."""

    exposition: tuple[Sentence, ...]
    climax: Sentence
    option: Sentence

    @property
    def size(self) -> int:
        """In words."""
        return sum(map(len, (*self.exposition, self.climax, self.option)))


@dataclass(frozen=True)
class Passage:
    """Words are numbered in reading order: exposition, climax, ending 1, ending 2."""

    exposition: tuple[Sentence, ...]
    climax: Sentence
    options: tuple[Sentence, Sentence]

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Passage":
        """From its sentences in reading order. Empty ones drop out of the exposition."""
        *exposition, climax, first, second = sentences
        return cls(tuple(filter(None, exposition)), climax, (first, second))

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return (*self.exposition, self.climax, *self.options)

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence]

    @property
    def spans(self) -> list[range]:
        """The word numbers of each sentence."""
        starts = accumulate(map(len, self.sentences), initial=0)
        return [range(start, end) for start, end in pairwise(starts)]

    @property
    def exposition_span(self) -> range:
        return range(sum(map(len, self.exposition)))

    def readings(self) -> Iterator[Reading]:
        for option in self.options:
            yield Reading(self.exposition, self.climax, option)

    def keeping(self, *, exposition: bool, climax: bool) -> "Passage":
        return Passage(
            self.exposition if exposition else (), self.climax if climax else (), self.options
        )

    def without(self, numbers: Collection[int]) -> "Passage":
        """Deletes words, and a sentence left empty. The others keep their tags, which suits
        training; `language.strike` reads what is left afresh."""
        return Passage.of(
            _without(sentence, {n - span.start for n in numbers})
            for sentence, span in zip(self.sentences, self.spans, strict=True)
        )


def _without(sentence: Sentence, places: Collection[int]) -> Sentence:
    kept = []
    for place, word in enumerate(sentence):
        if place in places:
            continue
        # Deleting the hyphen of "well-known" must not make one word of two.
        needs_gap = place > 0 and place - 1 in places and word.form[:1].isalnum()
        kept.append(word._replace(gap=" ") if needs_gap else word)
    return tuple(kept) if any(word.tokens for word in kept) else ()


def needs_full_stop(sentence: Sentence) -> bool:
    """The encoders close each sentence themselves, so that a typed full stop changes nothing."""
    text = "".join(word.form for word in sentence).rstrip("\"')]")
    return bool(text) and not text.endswith((".", "!", "?"))


def numbered_tokens(sentences: Iterable[Sentence]) -> list[tuple[int, Token]]:
    """Each token after the number of its word, or −1 for a sentence's closing full stop."""
    tokens, start = [], 0
    for sentence in sentences:
        tokens += [(n, token) for n, word in enumerate(sentence, start) for token in word.tokens]
        tokens += [(-1, FULL_STOP)] * needs_full_stop(sentence)
        start += len(sentence)
    return tokens
