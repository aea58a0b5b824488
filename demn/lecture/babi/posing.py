"""A story and a question in a network's own words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from demn.errors import DemnError
from demn.lecture.babi import SYMBOLS, THINGS, Episode, Question, Words, english, forms, verbatim
from demn.lecture.babi.events import Story, Unreadable
from demn.lecture.babi.world import listed

_SENTENCES = (
    "It reads sentences in which people, under any names, move about and take, drop or give "
    "things: “Priya walked to the library and picked up a book.” “She gave it to Omar.” "
    "“Omar went to Paris.” “He left the book there.”"
)
_QUESTIONS = (
    "It answers “Where is Priya?”, “Where is the book?”, “Where was Priya before the library?”, "
    "“Is Priya in the library?”, “Who has the book?”, “What is Priya carrying?”, “How many things "
    "is Priya carrying?”, “Who gave the book to Omar?”, “Who received the book?” and “What did "
    "Priya give to Omar?”"
)
_OTHER_TASKS = " It also reads stories in the form of bAbI's other tasks, as in the examples."


class Posed(NamedTuple):
    sentences: list[Words]
    question: Words
    symbols: dict[str, str]  # a name in the story → the symbol that it has borrowed
    story: Story | None = None  # if the sentences are its events

    def answer(self, typed: str) -> str:
        """A file's answer in symbols."""
        first, _, rest = typed.partition(" ")
        parts = (rest if rest and first in english.DETERMINERS else typed).split(",")
        if self.story:  # a word outside the story must not pass for the symbol that it spells
            parts = [
                self.symbols.get(p, f"<{p}>" if p in self.symbols.values() else p) for p in parts
            ]
            return listed(parts) if set(parts) <= set(THINGS) else ",".join(parts)
        return ",".join(self.symbols.get(part, part) for part in parts)


@dataclass(frozen=True)
class Language:
    words: Collection[str] = ()
    other_tasks: bool = False  # it reads all twenty bAbI tasks, and not only stories of events
    verbatim: int = 0  # if it reads only word for word, the most words in a sentence
    people: Words = SYMBOLS["person"]  # the symbols that a story's people may borrow

    def pose(self, sentences: Sequence[Words], question: Words, typed: Sequence[str] = ()) -> Posed:
        """`typed` is the sentences and the question as they were written, if that is known."""
        if self.verbatim:
            texts, lent = verbatim.read([*sentences, question], typed, self.words, self.verbatim)
            return Posed(texts[:-1], texts[-1], lent)
        readers = [self._as_events, *[self._as_task] * self.other_tasks]
        if self.other_tasks and forms.follows_people(sentences):
            readers.reverse()
        faults = []
        for reader in readers:
            try:
                return reader(sentences, question)
            except Unreadable as fault:
                faults.append(len(sentences) if fault.place is None else fault.place)
        place = max(faults)
        text = typed[place] if typed else " ".join([*sentences, question][place])
        hint = (
            _QUESTIONS if place == len(sentences) else _SENTENCES
        ) + _OTHER_TASKS * self.other_tasks
        quoted = text.strip()[:100]
        stop = "" if quoted.endswith((".", "!", "?")) else "."
        raise DemnError(f"This model cannot read “{quoted}”{stop} {hint}")

    def _as_events(self, sentences: Sequence[Words], question: Words) -> Posed:
        story = Story(sentences, SYMBOLS | {"person": self.people})
        asked = story.question(question)
        return Posed([event.words for event in story.events], asked, story.symbols, story)

    def _as_task(self, sentences: Sequence[Words], question: Words) -> Posed:
        texts, lent = forms.read(sentences, question, self.words)
        return Posed(texts[:-1], texts[-1], lent)

    def pose_all(self, episodes: Sequence[Episode]) -> list[Episode]:
        """An episode for each question, which is read with the story up to it and nothing else."""
        found = []
        for sentences, questions in episodes:
            for seen, words, answer, support in questions:
                posed = self.pose(sentences[:seen], words)
                asked = Question(
                    len(posed.sentences), posed.question, posed.answer(answer), support
                )
                found.append(Episode(posed.sentences, [asked]))
        return found
