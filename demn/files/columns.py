"""Which column holds which part of a story."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from demn.files.cells import listed, quoted

_OTHER_ANSWERS = "gold goldlabel goldanswer correctanswer rightanswer answerkey groundtruth".split()
# Names in lower case, without spaces or punctuation. Where a file has two, the earlier one wins.
_NAMES = {
    "id": ("inputstoryid", "storyid", "id"),
    "plot": ("plot", "sentences", "context", "story", "text"),
    "answer": ("answerrightending", "answer", "label", *_OTHER_ANSWERS),
    "endings": ("endings", "options", "choices"),
    "right": ("rightending", "correctending"),
    "wrong": ("wrongending", "incorrectending"),
}
_NUMBERED = {
    "sentence": re.compile(r"(?:inputsentence|sentence|sent|s)0?(\d\d?)"),
    "ending": re.compile(r"(?:(?:randomfifth)?sentencequiz|ending|end|option|choice|e)0?(\d)"),
}
_LETTERED_ENDING = re.compile(r"(?:ending|option|choice)([a-d])")


@dataclass(frozen=True)
class Columns:
    """Column names; "" is none. Every other column is carried along as an extra."""

    plot: tuple[str, ...] = ()  # a column per sentence, in reading order, or one for them all
    ending1: str = ""
    ending2: str = ""
    id: str = ""
    answer: str = ""
    # In place of ending1, ending2 and answer. The endings keep their order in the file.
    right_ending: str = ""
    wrong_ending: str = ""

    @property
    def text(self) -> tuple[str, ...]:
        endings = (self.ending1, self.ending2, self.right_ending, self.wrong_ending)
        return tuple(filter(None, (*self.plot, *endings)))

    @property
    def used(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.id, *self.text, self.answer)))

    @property
    def problem(self) -> str:
        """Why these columns do not make a story; "" if they do."""
        for name, times in Counter(self.used).items():
            if times > 1:
                return f"The column {quoted(name)} is used twice."
        needed = {"ending 1": self.ending1, "ending 2": self.ending2}
        if self.right_ending or self.wrong_ending:
            if self.ending1 or self.ending2 or self.answer:
                return "Use a right and a wrong ending, or endings 1 and 2 and an answer: not both."
            needed = {"the right ending": self.right_ending, "the wrong ending": self.wrong_ending}
        missing = [
            part for part, name in {"the plot": any(self.plot), **needed}.items() if not name
        ]
        return f"There is no column for {' or '.join(missing)}." if missing else ""


@dataclass(frozen=True)
class Guess:
    columns: Columns  # as far as they are known
    problem: str = ""  # why a person has to choose


@lru_cache(maxsize=64)
def guess_from_names(names: tuple[str, ...]) -> Guess:
    found: dict[str, dict[int, str]] = defaultdict(dict)
    twins: dict[str, str] = {}
    for name in names:
        if role := part_of(name):
            kind, number = role
            first = found[kind].setdefault(number, name)
            if first != name:
                twins[first] = name

    def best(kind: str) -> str:
        return found[kind][min(found[kind])] if found[kind] else ""

    sentences, endings = found["sentence"], found["ending"]
    plot = tuple(sentences[n] for n in sorted(sentences)) or tuple(filter(None, [best("plot")]))
    if endings or not (found["right"] or found["wrong"]):
        # Beside numbered endings, "right ending" says which of them it is.
        answer = best("answer") or best("right")
        columns = Columns(plot, endings.get(1, ""), endings.get(2, ""), best("id"), answer)
    else:
        columns = Columns(
            plot, id=best("id"), right_ending=best("right"), wrong_ending=best("wrong")
        )
    return Guess(columns, _naming_problem(columns, names, sentences, endings, twins))


def _naming_problem(
    columns: Columns,
    names: Sequence[str],
    sentences: dict[int, str],
    endings: dict[int, str],
    twins: dict[str, str],
) -> str:
    if columns.problem:
        wanted = "sentence1, sentence2, … (or plot), ending1 and ending2"
        return f"{columns.problem} Expected {wanted}; found {listed(names)}."
    for name in columns.used:
        if name in twins:
            return f"The columns {quoted(name)} and {quoted(twins[name])} mean the same: keep one."
    for number, name in endings.items():
        if number not in (1, 2):
            return f"A story has endings 1 and 2, but there is also a column {quoted(name)}."
    if sentences:
        first = min(1, *sentences)
        for number in range(first, max(first + 1, *sentences) + 1):
            if number not in sentences:
                return f"There is no column for sentence {number}."
    return ""


def is_known(name: str) -> bool:
    return part_of(name) is not None


def count_known(names: Iterable[str]) -> int:
    return len({role for role in map(part_of, names) if role})


def is_list_of_endings(name: str) -> bool:
    return key_of(name) in _NAMES["endings"]


def key_of(name: str) -> str:
    """Also drops Mechanical Turk's "Input." and a remark in brackets, as in "Answer (1 or 2)"."""
    return re.sub(r"^\s*input\.(?!\d)|\([^()]*\)\s*$|[\W_]", "", name.casefold())


def part_of(name: str) -> tuple[str, int] | None:
    """The kind of column, and its number or its rank among the names of that kind."""
    if len(name) > 60:
        return None
    key = key_of(name)
    for kind, aliases in _NAMES.items():
        if key in aliases:
            return kind, aliases.index(key)
    for kind, pattern in _NUMBERED.items():
        if match := pattern.fullmatch(key):
            return kind, int(match[1])
    if match := _LETTERED_ENDING.fullmatch(key):
        return "ending", "abcd".index(match[1]) + 1
    return None
