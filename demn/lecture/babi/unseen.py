"""Generated stories written out as bAbI files, with names, places and things that are in neither
network's vocabulary, and with verbs of which many are not."""

import random

from demn.lecture.babi import CAST, THINGS, UNSAID, Question, Words, generator
from demn.lecture.babi.world import KINDS, World

QUESTIONS = {
    "where_thing": "where a thing is if its holder's place is said",
    "where_person": "where a person is",
    "before_person": "where a person was before",
    "before_thing": "where a thing was before",
    "unplaced": "where a thing is if its holder's place is never said",
    "any_where_thing": "where a thing is in both cases together",
}
LECTURE = tuple(QUESTIONS)[:3]
LENGTHS = range(6, 21)
_NAMES = {
    "person": "Priya, Omar, Kofi, Mei, Ines, Tariq, Noor, Sven, Amara, Diego, Yuki, Zoë, Hamish",
    "place": "the library, the station, the living room, the market, the beach, the town hall, "
    "the gym, the attic, the museum, the coffee shop, the harbour, Paris, New York, Lagos",
    "thing": "the umbrella, the laptop, the tennis ball, the violin, the sandwich, the map, "
    "the red scarf, the wallet, the torch",
}
_VERBS = {
    "move": "walked, ran, drove, went, hurried, strolled, flew, marched, dashed, cycled, tiptoed",
    "take": "took, grabbed, picked up, snatched, collected, fetched",
    "drop": "dropped, left, put down, abandoned, set down, forgot",
    "give": "gave, handed, sent, sold",
}


def _written(events: list[Words], asked: Question, rng: random.Random) -> str:
    names = {
        symbol: name
        for role, symbols in CAST.items()
        for symbol, name in zip(
            symbols, rng.sample(_NAMES[role].split(", "), len(symbols)), strict=True
        )
    }

    def spelt(words: Words) -> str:
        text = " ".join(names.get(word, word) for word in words)
        return text[0].upper() + text[1:]

    lines = []
    for subject, verb, *rest in events:
        said = rng.choice(_VERBS[KINDS[verb]].split(", ")) + " to" * (KINDS[verb] == "move")
        lines.append(spelt((subject, "is in" if subject in THINGS else said, *rest)) + ".")
    answer, support = names[asked.answer], " ".join(str(n + 1) for n in asked.support)
    lines.append(f"{spelt(asked.words)}?\t{answer.removeprefix('the ')}\t{support}")
    return "".join(f"{n} {line}\n" for n, line in enumerate(lines, 1))


def is_unplaced(events: list[Words], asked: Question) -> bool:
    """Whether the thing's place follows only from an earlier holder's, or from where it lay."""
    handling, placing = events[asked.support[0]], events[asked.support[-1]]
    return placing[0] != handling[-1 if "to" in handling else 0]


def files(seed: str, count: int, kinds: tuple[str, ...] = LECTURE) -> dict[str, str]:
    """For each kind of question, `count` stories that end in one whose answer is a place. The
    unplaced kind is rare, and gets a fifth as many."""
    found = {}
    for kind in kinds:
        name, rare = kind.removeprefix("any_"), kind == "unplaced"
        rng, written = random.Random(f"{seed} {name}"), list[str]()
        drawn = "where_thing" if rare else name
        while len(written) < (count // 5 if rare else count):
            events = generator.story(rng.choice(LENGTHS), rng)
            asked = generator.question(drawn, World(events), generator.cast_of(events), rng)
            if not asked or asked.answer == UNSAID:
                continue
            if kind not in ("where_thing", "unplaced") or is_unplaced(events, asked) == rare:
                written.append(_written(events, asked, rng))
        found[kind] = "".join(written)
    return found
