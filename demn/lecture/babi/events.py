"""A typed story and its question as the events and questions of `world.py`. The rules here only
restate: they split joined sentences, put names for pronouns, and lend symbols."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

from demn.errors import DemnError
from demn.lecture.babi import PLACES, ROLES, Words, english
from demn.lecture.babi.clauses import Clause, clauses, tidy
from demn.lecture.babi.world import KINDS, VERBS

_PLURALS = {"person": "people", "place": "places", "thing": "things"}
_SELVES = {"me": "i", "us": "we"}
_HOLDING = "(?:carrying|holding)"
_GOING = r"(?:(?:\S+ ){0,3}?(?:to|in|at) |(?:going|entering|visiting|reaching) )?"
# What is typed → what is read. A capital is a phrase: any Entity, a Person, a Thing or a pLace.
_QUESTIONS = {
    f"where (?:was|were) E before {_GOING}L": "where was E before L",
    "where did E (?:go|end up)": "where is E",
    "where (?:is|are|am) E(?: right| at the end| at the moment)?": "where is E",
    f"who (?:has got|has|holds|carries|is {_HOLDING}) T": "who has T",
    f"what (?:is|am|are) P {_HOLDING}": "what is P carrying",
    "what (?:does|do) P (?:have|carry|hold)": "what is P carrying",
    f"how many (?:objects|things|items) (?:is|am|are) P {_HOLDING}": "how many P carrying",
    "(?:is|are|am) E (?:in|at) L": "is E in L",
    "who (?:gave|handed|passed) T to P": "who gave T to P",
    "who (?:gave|handed|passed) T": "who gave T",
    "who received T": "who received T",
    "who did P (?:give|hand|pass) T to": "who did P give T",
    "what did P (?:give|hand|pass)(?: to)? Q": "what did P give Q",
}
_ROLES = {"E": "", "P": "person", "Q": "person", "T": "thing", "L": "place"}
_PATTERNS = [
    (re.compile(re.sub("[EPQTL]", r"(?P<\g<0>>\\S+(?: \\S+){0,4}?)", typed)), read.split())
    for typed, read in _QUESTIONS.items()
]


class Unreadable(DemnError):
    """A sentence or question outside a model's language."""

    def __init__(self, place: int | None) -> None:
        super().__init__("unreadable")
        self.place = place  # the sentence's, or None for the question


class Event(NamedTuple):
    words: Words
    line: int  # the sentence that it comes from
    restated: bool  # it is a part of that sentence, or has a name for one of its pronouns


def _bare(phrase: Words) -> str:
    name = " ".join(phrase[len(phrase) > 1 and phrase[0] in english.DETERMINERS :])
    return _SELVES.get(name, name)


def _reading(verb: str) -> tuple[str, str]:
    """Its kind, and the verb that the networks read for it. An unlisted verb is a move."""
    return english.VERB_FORMS.get(verb, ("move", VERBS["move"][0]))


class Story:
    """Each person, place and thing takes the next free symbol as it first appears."""

    def __init__(self, sentences: Sequence[Words], cast: Mapping[str, Words]) -> None:
        self._cast = cast
        self.events: list[Event] = []
        self.symbols: dict[str, str] = {}  # a name in the story → its symbol
        self.articled: set[str] = set()  # the names that came after "the", "a" or the like
        self.verbs: dict[str, str] = {}  # a verb that the networks have not learned → its stand-in
        self._subjects: list[str] = []
        self._recent: list[str] = []  # people, the likeliest to be "he" or "she" last
        self._pronouns: dict[str, str] = {}  # a person → what they have been called
        self._things: list[str] = []  # what "it" or "them" means
        self._stated: dict[str, str] = {}  # a person's last given place, or a thing's holder
        self._line: int | None = None
        self._restated = False
        parsed = []
        for line, words in enumerate(sentences):
            # Only the first sentence may have a time, since others could change the order.
            untimed = words if line else tuple(english.TIMES.sub(",", " ".join(words)).split())
            parsed.append(clauses(untimed) if not english.TIMES.search(" ".join(untimed)) else None)
        every = [clause for found in parsed for clause in found or ()]
        self._people = {
            _bare(phrase)
            for clause in every
            for phrase in clause.who
            if len(phrase) == 1 or english.VERB_FORMS.get(clause.verb) != ("move", "is")
        }
        for line, found in enumerate(parsed):
            self._line, self._restated = line, False
            said = [event for clause in found or self._refuse() for event in self._events(clause)]
            restated = self._restated or len(said) > 1
            self.events += [Event(words, line, restated) for words in said or self._refuse()]

    def _refuse(self) -> NoReturn:
        raise Unreadable(self._line)

    def role(self, name: str) -> str | None:
        return ROLES.get(self.symbols.get(name, ""))

    def _name(self, phrase: Words) -> str:
        """Takes "the ball" for "the red ball", if there is just one."""
        name = _bare(phrase)
        longer = [known for known in self.symbols if known.endswith(f" {name}")]
        is_short = name not in self.symbols and len(longer) == 1
        return longer[0] if is_short and self.role(longer[0]) == "thing" else name

    def _symbol(self, phrase: Words, role: str) -> str:
        if (name := self._name(phrase)) in ("it", "them", "they", "he", "she", "him", "her"):
            self._refuse()
        if name not in self.symbols:
            free = [symbol for symbol in self._cast[role] if symbol not in self.symbols.values()]
            if not free:
                most = f"{len(self._cast[role])} {_PLURALS[role]}"
                raise DemnError(f"“{name[:40]}” is one too many: a story may have {most}.")
            self.symbols[name] = free[0]
            if phrase[0] in english.DETERMINERS:
                self.articled.add(name)
        if self.role(name) != role:
            self._refuse()
        return self.symbols[name]

    def _persons(self, phrase: Words, others: Sequence[str] = ()) -> list[str]:
        """Whom the phrase names. "He" or "she" is the latest subject that it can be."""
        if phrase == ("they",):
            self._restated = True
            return self._subjects if len(self._subjects) > 1 else self._recent[-2:]
        pronoun = {"he": "he", "him": "he", "she": "she", "her": "she"}.get(" ".join(phrase))
        if not pronoun:
            symbol, words = self._symbol(phrase, "person"), _bare(phrase).split()
            for names, called in (english.WOMEN, "she"), (english.MEN, "he"):
                if words[0] in names:
                    self._pronouns[symbol] = called
            return [symbol]
        self._restated = True
        for person in reversed(self._recent):
            if person not in others and self._pronouns.setdefault(person, pronoun) == pronoun:
                return [person]
        raise Unreadable(self._line)

    def _objects(self, phrases: Sequence[Words]) -> list[str]:
        if phrases in ([("it",)], [("them",)]) and self._things:
            self._restated = True
            held = [each for each in self._stated if self._stated[each] in self._subjects]
            things = self._things if set(self._things) & set(held) else held or self._things
            return things[-1:] if phrases == [("it",)] else things
        self._things = [self._symbol(phrase, "thing") for phrase in phrases]
        return self._things

    def _is_person(self, phrase: Words) -> bool:
        name = _bare(phrase)
        named = name in ("him", "her", "i") or name in english.WOMEN or name in english.MEN
        return named or name in self._people or self.role(name) == "person"

    def _is_place(self, phrase: Words) -> bool:
        return self.role(_bare(phrase)) == "place" or _bare(phrase) in PLACES

    def _events(self, clause: Clause) -> list[Words]:
        who, verb, what, to, at, *_ = clause
        learned = _reading(verb)[1]
        if learned == "is" and not at and not english.BARE_PLACES.issuperset(sum(what, ())):
            self._refuse()
        if learned == "is" and at and who and not any(map(self._is_person, who)):
            things, place = self._objects(who), self._symbol(at[1:], "place")
            self._stated |= dict.fromkeys(things, place)
            return [(thing, "is", place) for thing in things]
        if who:
            self._subjects = [person for phrase in who for person in self._persons(phrase)]
        if not self._subjects:
            self._refuse()
        if learned == "left" and what and (self._is_place(what[0]) or what[0][0] == "home"):
            if not to:  # "left the kitchen and went to…"
                self._restated = True
                return []
            clause = clause._replace(what=[])
        return self._acts(*self._plain(clause))

    def _plain(self, clause: Clause) -> tuple[list[str], Clause]:
        """Everyone who acts, and the clause with only things in `what` and only a goal in `to`."""
        _, verb, what, to, at, origin, company = clause
        (kind, learned), people = _reading(verb), list(self._subjects)
        if kind == "take" and to and what and _bare(what[0]) in english.VEHICLES:
            what = []
        if learned == "took" and any(_bare(phrase) in english.IDIOMS for phrase in what):
            self._refuse()
        if kind == "move" and not to and len(what) == 1:  # "entered the hall", "went home"
            if learned != "went" and not english.BARE_PLACES.issuperset(what[0]):
                self._refuse()  # "drove the car"
            to, what = what[0], []
        if company:
            what = [*what, company]
        if to and kind != "give":  # "drove Omar to the station"
            taken = [phrase for phrase in what if self._is_person(phrase)]
            people += [person for phrase in taken for person in self._persons(phrase, people)]
            what = [phrase for phrase in what if phrase not in taken]
        elif company or any(map(self._is_person, what)):
            self._refuse()
        if kind == "move" and not to:
            to, at = at[1:], ()
        if kind == "drop" and to and _bare(to) in english.CONTAINERS:
            to = ()
        if origin and self._is_place(origin) and not to:
            at = ("in", *origin)
        return people, Clause([], verb, what, to, at)

    def _acts(self, people: list[str], clause: Clause) -> list[Words]:
        _, verb, what, to, at, *_ = clause
        kind, learned = _reading(verb)

        def says(wanted: str) -> str:
            """The verb for an event of this kind."""
            read = learned if kind == wanted else VERBS[wanted][0]
            if kind == wanted and verb != read and verb not in KINDS:
                self.verbs[verb] = read
            return read

        def moves(phrase: Words, *, always: bool) -> list[Words]:
            place = self._symbol(phrase, "place")
            going = [person for person in people if always or self._stated.get(person) != place]
            self._stated |= dict.fromkeys(going, place)
            return [(person, says("move"), place) for person in going]

        said: list[Words] = []
        is_room = at[:1] in (("in",), ("at",)) and at[-1] not in english.CONTAINERS
        if at and what and (is_room or self._is_place(at[1:])):
            said += moves(at[1:], always=False)
        things, first, receivers = self._objects(what) if what else [], people[0], []
        is_thrown = kind == "drop" and len(to) == 1 and not self._is_place(to)
        if things and to and (kind == "give" or is_thrown or self._is_person(to)):
            receivers = self._persons(to, people)[:1]
            said += [(first, says("give"), thing, "to", *receivers) for thing in things]
            self._stated |= dict.fromkeys(things, receivers[0])
        elif to and (kind != "drop" or not things) and kind != "give":
            fetched = [thing for thing in things if self._stated.get(thing) not in people]
            said += [(first, says("take"), thing) for thing in fetched] + moves(to, always=True)
            self._stated |= dict.fromkeys(fetched, first)
        elif things and not to and kind in ("take", "drop"):
            said += [(first, says(kind), thing) for thing in things]
            self._stated |= dict.fromkeys(things, first if kind == "take" else "")
        else:
            self._refuse()
        named = [*receivers, *people[::-1]]
        self._recent = [person for person in self._recent if person not in named] + named
        return said

    def question(self, words: Words) -> Words:
        self._line = None
        text = re.sub(r"^(where|who|what)'?s\b", r"\1 is", " ".join(words).replace("’", "'"))
        text = " ".join(tidy(tuple(text.split()))).strip(", ")
        for pattern, read in _PATTERNS:
            if match := pattern.fullmatch(text):
                return tuple(
                    self._asked(tuple(match[word].split()), _ROLES[word])
                    if word in _ROLES
                    else word
                    for word in read
                )
        raise Unreadable(None)

    def _asked(self, phrase: Words, role: str) -> str:
        if len(phrase) > 1 and clauses(("i", "took", *phrase)) != [
            Clause([("i",)], "took", [phrase])
        ]:
            self._refuse()
        is_thing = phrase[0] in ("it", *english.DETERMINERS)
        if not role:
            known = self.role(self._name(phrase))
            role = "thing" if known == "thing" or (is_thing and not known) else "person"
        if role == "place":
            return self._symbol(phrase, role)
        found = self._objects([phrase]) if role == "thing" else self._persons(phrase)
        return found[0] if len(found) == 1 else self._refuse()
