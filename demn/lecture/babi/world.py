"""What is true in a story of events, worked out by rule. It teaches the networks, and marks their
answers right or wrong.

An event is (person, verb, place), (person, verb, thing), (person, verb, thing, "to", person) or
(thing, "is", place), in the symbols of `babi.SYMBOLS`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from demn.lecture.babi import THINGS, UNSAID, Words

# The verbs that the networks learn. Any other is read as the first of its kind.
VERBS = {
    "move": tuple("went moved journeyed travelled walked ran drove came returned is".split()),
    "take": ("took", "got", "grabbed", "picked", "found", "bought"),
    "drop": ("dropped", "discarded", "left", "put", "lost"),
    "give": ("gave", "handed", "passed", "lent"),
}
KINDS = {verb: kind for kind, verbs in VERBS.items() for verb in verbs}
COUNTS = ("none", "one", "two", "three", "four", "five")
NOBODY, NOTHING = "nobody", "nothing"


class Fact(NamedTuple):
    answer: str | None  # None where the rules cannot tell
    support: tuple[int, ...] = ()  # the sentences that show it, in the order of the reasoning


def listed(things: Iterable[str]) -> str:
    """A set of things is one answer."""
    return ",".join(sorted(things)) or NOTHING


class World:
    def __init__(self, events: Sequence[Words] = ()) -> None:
        self.told = 0
        self.trails: dict[str, list[Fact]] = {}  # the places that each has been in, in order
        self.holders: dict[str, tuple[str, int]] = {}  # thing → who has it, since which sentence
        self.gifts: list[tuple[int, str, str, str]] = []  # sentence, giver, thing, receiver
        self._restated: set[int] = set()  # sentences that send someone to where they already are
        for event in events:
            self.tell(event)

    def tell(self, event: Words) -> set[str]:
        """Gives the people and things that the event concerns: those that it names, what moves
        with them, and whoever loses a thing by it."""
        n, (subject, verb, target, *rest) = self.told, event
        self.told += 1
        if KINDS[verb] == "move" and subject not in THINGS:
            if self.where(subject).answer == target:
                self._restated.add(n)
            self._put(subject, target, n)
            for thing in (carried := self.carried(subject)):
                self._put(thing, target, self.holders[thing][1], n)
            return {subject, *carried}
        thing = subject if subject in THINGS else target
        concerned = {subject, thing, *rest[1:], *self.holders.pop(thing, ())[:1]}
        if subject in THINGS:
            self._put(thing, target, n)
            return concerned
        if KINDS[verb] != "drop":
            self.holders[thing] = rest[-1] if rest else subject, n
        if rest:
            self.gifts.append((n, subject, thing, rest[-1]))
        for witness in *rest[1:], subject, thing:
            place, support = self.where(witness)
            if place and support:
                self._put(thing, place, n, *support[-2:])
                break
        return concerned

    def _put(self, entity: str, place: str, *support: int) -> None:
        trail = self.trails.setdefault(entity, [])
        if trail and trail[-1].answer == place:
            trail.pop()
        trail.append(Fact(place, support))

    def where(self, entity: str) -> Fact:
        return self.trails[entity][-1] if entity in self.trails else Fact(UNSAID)

    def before(self, entity: str, place: str) -> Fact:
        """Where it came from, the last time that it came to `place`."""
        trail = self.trails.get(entity, [])
        for n in range(len(trail) - 1, -1, -1):
            if trail[n].answer == place:
                if trail[n].support[-1] in self._restated:
                    return Fact(None)
                if n:
                    return Fact(trail[n - 1].answer, (*trail[n].support, trail[n - 1].support[-1]))
        return Fact(UNSAID)

    def carried(self, person: str) -> list[str]:
        return [thing for thing, (holder, _) in self.holders.items() if holder == person]

    def settle(self, question: Words) -> Fact:
        match question:
            case "where", "is", entity:
                return self.where(entity)
            case "where", "was", entity, "before", place:
                return self.before(entity, place)
            case "is", entity, "in", place:
                found, support = self.where(entity)
                return Fact(("yes" if found == place else "no") if support else UNSAID, support)
            case "who", "has", thing:
                held = self.holders.get(thing)
                return Fact(held[0], held[1:]) if held else Fact(NOBODY)
            case "what", "is", person, "carrying":
                return Fact(listed(self.carried(person)))
            case "how", "many", person, "carrying":
                return Fact(COUNTS[len(self.carried(person))])
        for n, *gift in reversed(self.gifts):
            if answer := about_gift(*gift).get(question):
                return Fact(answer, (n,))
        return Fact(None)


def about_gift(giver: str, thing: str, receiver: str) -> dict[Words, str]:
    """The questions about it, with their answers."""
    return {
        ("who", "gave", thing): giver,
        ("who", "gave", thing, "to", receiver): giver,
        ("who", "received", thing): receiver,
        ("who", "did", giver, "give", thing): receiver,
        ("what", "did", giver, "give", receiver): thing,
    }
