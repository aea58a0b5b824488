"""What the two bAbI models share: their small vocabulary, and how a puzzle is shown."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from demn.checkpoint.metadata import LectureCheckpoint
from demn.errors import DemnError
from demn.evaluation import metrics
from demn.lecture import babi
from demn.lecture.answers import Guess, PuzzleAnswer
from demn.lecture.babi import PEOPLE, THINGS, Episode, Words, world
from demn.lecture.babi.events import Story
from demn.lecture.babi.posing import Language, Posed
from demn.lecture.questions import MOST_SENTENCES, Puzzle

_GUESSES = 3
_LINKS = {"is": "is in", "picked": "picked up", "put": "put down"}


class Vocabulary:
    def __init__(self, words: Sequence[str], longest: int) -> None:
        self.words, self.longest = list(words), longest
        self.rows = {word: row for row, word in enumerate(words, 1)}

    def table(self, sentences: Sequence[Words]) -> Tensor:
        """sentences × longest, with row 0 as padding."""
        rows = [[self.rows[w] for w in s] + [0] * (self.longest - len(s)) for s in sentences]
        return torch.tensor(rows, dtype=torch.int32)

    def answers(self, episodes: Sequence[Episode]) -> Tensor:
        """Each question's, as a place among the words; -1 if it is none of them."""
        asked = (question for episode in episodes for question in episode.questions)
        return torch.tensor([self.rows.get(question.answer, 0) - 1 for question in asked])


class Reading:
    """A typed puzzle in the network's words, and the way back to the writer's."""

    def __init__(self, puzzle: Puzzle, language: Language) -> None:
        self.puzzle, self.language = puzzle, language
        typed = [*(line.text for line in puzzle.lines), puzzle.question]
        *sentences, question = map(babi.words_of, typed)
        self.posed = language.pose(sentences, question, typed)
        if (count := len(self.posed.sentences)) > MOST_SENTENCES:
            raise DemnError(f"The story has {count} events; the limit is {MOST_SENTENCES}.")
        self.names = {symbol: name for name, symbol in self.posed.symbols.items()}
        spelt = (word for text in typed for word in babi.split(text)[::-1])
        self._spellings = {word.lower().replace("’", "'"): word for word in spelt}
        self.ruled: Posed | None  # as the rules read it, if they can
        try:
            self.ruled = Language().pose(sentences, question)
        except DemnError:
            self.ruled = None

    def _spelt(self, name: str, *, person: bool) -> str:
        text = " ".join(self._spellings.get(word, word) for word in name.split())
        is_proper = person and not (self.posed.story and name in self.posed.story.articled)
        return text.title() if is_proper and text.islower() else text

    def shown(self, word: str) -> str:
        """A symbol as the story spells it."""
        if "," in word and set(word.split(",")) <= set(THINGS):
            return " and ".join(map(self.shown, word.split(",")))
        if self.posed.story and word not in self.names and word in babi.ROLES:
            return f"a {babi.ROLES[word]} that is not in the story"
        return self._spelt(self.names.get(word, word), person=word in PEOPLE)

    def _restated(self, event: Words, story: Story) -> str:
        subject, verb, *rest = event
        moves = world.KINDS[verb] == "move" and verb != "is"
        words = [subject, _LINKS.get(verb, verb), *["to"] * moves, *rest]
        text = " ".join(
            "the " * (self.names[word] in story.articled) + self.shown(word)
            if word in self.names
            else word
            for word in words
        )
        return re.sub(r"\bto home$", "home", text[0].upper() + text[1:]) + "."

    def describe(self) -> PuzzleAnswer:
        """What both views show of the input, with the truth where the rules can tell it."""
        lines, story = self.puzzle.lines, self.posed.story
        events = story.events if story else []
        rows = [event.line for event in events] or range(len(lines))
        texts = [lines[row].text for row in rows]
        for n, event in enumerate(events):
            if story and event.restated:
                texts[n] = self._restated(event.words, story)
        truth, support = None, []
        if self.ruled and self.ruled.story:
            fact = world.World(self.ruled.sentences).settle(self.ruled.question)
            truth = fact.answer and self._told(fact.answer)
            support = [n if story else self.ruled.story.events[n].line for n in fact.support]
        return PuzzleAnswer(
            sentences=texts,
            question=self.puzzle.question.strip(),
            stand_ins=story.verbs
            if story
            else {self.shown(s): s.title() if s in PEOPLE else s for s in self.names},
            restated=[n for n, event in enumerate(events) if event.restated],
            starred=[n for n, row in enumerate(rows) if lines[row].starred],
            support=sorted(set(support)),
            truth=truth,
            coached=not self.language.verbatim,
        )

    def truths(self, question: Words) -> list[str]:
        """After each sentence, if the rules can follow the story. `question` is in symbols."""
        if not self.ruled or len(self.ruled.sentences) != len(self.posed.sentences):
            return []
        symbols, truth, found = self.ruled.symbols, world.World(), []
        asked = tuple(
            symbols.get(self.names.get(w, w), w) if w in babi.ROLES else w for w in question
        )
        for event in self.ruled.sentences:
            truth.tell(event)
            found.append(self._told(truth.settle(asked).answer or babi.UNSAID))
        return found

    def _told(self, answer: str) -> str:
        """One of the rules' answers, whose symbols may not be the network's."""
        names = {symbol: name for name, symbol in self.ruled.symbols.items()} if self.ruled else {}
        name = names.get(answer, answer)
        return self.shown(self.posed.symbols.get(name, name) if answer in names else answer)


class BabiModel:
    """A subclass has the network, and gives `hits` and `answer`."""

    tasks: Sequence[int]  # of bAbI, on which it is scored

    def __init__(self, checkpoint: LectureCheckpoint, longest: int, *, other_tasks: bool) -> None:
        shape = checkpoint.config.network
        self.d, self.vocabulary = shape["d"], Vocabulary(shape["words"], longest)
        verbatim = 0 if shape.get("reads") == "events" else longest
        people = tuple(person for person in PEOPLE if person in self.vocabulary.rows)
        self.language = Language(self.vocabulary.rows, other_tasks, verbatim, people)

    def hits(self, episodes: Sequence[Episode]) -> Tensor:
        """Whether each is answered rightly. They are in symbols, and have one question each."""
        raise NotImplementedError

    def evaluate(self, episodes: Sequence[Episode]) -> dict[str, Any]:
        """Each question, with the story up to it, counts as one story."""
        share = metrics.proportion(self.hits(self.language.pose_all(episodes)).numpy())
        return {"stories": share["n"], "accuracy": share["value"], "interval": share["interval"]}

    def guesses(self, logits: Tensor, reading: Reading) -> list[Guess]:
        """The likeliest answers."""
        chances, rows = (part.tolist() for part in logits.softmax(-1).topk(_GUESSES))
        return [
            Guess(reading.shown(self.vocabulary.words[row]), chance)
            for row, chance in zip(rows, chances, strict=True)
        ]
