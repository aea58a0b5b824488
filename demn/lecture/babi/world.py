"""What is true in a story of people who move and carry things, worked out by rule. It teaches the
entity network, and marks the supporting facts beside the memory network's attention."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from demn.lecture.babi import GIVES, PEOPLE, PLACES, THINGS, Words

_MOVES = {"went", "moved", "journeyed", "travelled"}
_TAKES = {"got", "grabbed", "picked", "took"}
_DROPS = {"dropped", "discarded", "left", "put"}
_LINKS = {"the", "to", "back", "up", "down", "there"}


class Fact(NamedTuple):
    place: str | None  # None where the story has not said
    support: tuple[int, ...]  # the sentences that show it


_UNSAID = Fact(None, ())


def replay(sentences: Sequence[Words]) -> Iterator[dict[str, Fact]]:
    """Where each person and thing is, after each sentence. It stops at the first sentence that is
    not one person's move, taking, dropping or giving."""
    facts: dict[str, Fact] = {}
    holders: dict[str, tuple[str, int]] = {}  # thing → who has it, and since which sentence
    for n, sentence in enumerate(sentences):
        match [word for word in sentence if word not in _LINKS]:
            case [person, verb, place] if person in PEOPLE and verb in _MOVES and place in PLACES:
                facts[person] = Fact(place, (n,))
            case [person, verb, thing] if person in PEOPLE and verb in _TAKES and thing in THINGS:
                holders[thing] = person, n
            case [_, verb, thing, person] if person in PEOPLE and verb in GIVES and thing in THINGS:
                holders[thing] = person, n
            case [person, verb, thing] if person in PEOPLE and verb in _DROPS and thing in THINGS:
                holders.pop(thing, None)
                facts[thing] = _with(facts.get(person), n)
            case _:
                return
        facts |= {thing: _with(facts.get(who), since) for thing, (who, since) in holders.items()}
        yield dict(facts)


def settle(sentences: Sequence[Words], question: Words) -> Fact:
    """The answer to "Where is X?", if the rules can follow the whole story."""
    states, words = list(replay(sentences)), [word for word in question if word != "the"]
    followed = len(states) == len(sentences) and words[:-1] == ["where", "is"]
    return states[-1].get(words[-1], _UNSAID) if followed else _UNSAID


def _with(person: Fact | None, sentence: int) -> Fact:
    return Fact(person.place, (*person.support, sentence)) if person else _UNSAID
