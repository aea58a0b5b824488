"""What the two bAbI models share: their small vocabulary, and typed stories put into it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from demn.checkpoint.metadata import LectureCheckpoint
from demn.errors import DemnError
from demn.evaluation import metrics
from demn.lecture import babi
from demn.lecture.answers import Guess, PuzzleAnswer
from demn.lecture.babi import Episode, Question, Words, world
from demn.lecture.questions import Puzzle

_FILLERS = {"now"}  # the slides' questions have it, and bAbI's do not
_GUESSES = 3


class Vocabulary:
    def __init__(self, words: Sequence[str], longest: int) -> None:
        self.words, self.longest = list(words), longest
        self.rows = {word: row for row, word in enumerate(words, 1)}

    def table(self, sentences: Sequence[Words]) -> Tensor:
        """sentences × longest, with row 0 as padding."""
        rows = [[self.rows[w] for w in s] + [0] * (self.longest - len(s)) for s in sentences]
        return torch.tensor(rows)


class Posed(NamedTuple):
    """An episode in the model's words."""

    episode: Episode
    names: dict[str, str]  # a stand-in → the new name that it stands for

    def shown(self, word: str) -> str:
        return self.names.get(word, word).title() if word in babi.PEOPLE else word


class BabiModel:
    """A subclass has the network, and gives `hits` and `answer`."""

    def __init__(self, checkpoint: LectureCheckpoint, longest: int) -> None:
        shape = checkpoint.config.network
        self.d, self.vocabulary = shape["d"], Vocabulary(shape["words"], longest)

    def hits(self, episodes: Sequence[Episode]) -> Tensor:
        raise NotImplementedError

    def evaluate(self, episodes: Sequence[Episode]) -> dict[str, Any]:
        """Each question, with the story up to it, counts as one story."""
        share = metrics.proportion(self.hits([self.pose(e).episode for e in episodes]).numpy())
        return {"stories": share["n"], "accuracy": share["value"], "interval": share["interval"]}

    def pose(self, episode: Episode, typed: Sequence[str] = ()) -> Posed:
        """Lends each new person a name that the model knows and the story does not use. Any other
        unknown word is refused. `typed` has the capitals that help to tell which is which."""
        known, longest = self.vocabulary.rows, self.vocabulary.longest
        texts = [*episode.sentences, *(question.words for question in episode.questions)]
        used = dict.fromkeys(word for words in texts for word in words)
        new = babi.new_names(typed or list(map(" ".join, texts)), known.keys() | _FILLERS)
        if unknown := [
            word for word in used if word not in (*new, *_FILLERS) and word not in known
        ]:
            listed = ", ".join(f"“{word[:30]}”" for word in unknown[:12])
            more = f" and {len(unknown) - 12} more words" * (len(unknown) > 12)
            raise DemnError(f"This model does not know {listed}{more}, and will not guess.")
        people = [person for person in babi.PEOPLE if person in known]
        free = [person for person in people if person not in used]
        if len(new) > len(free):
            raise DemnError(f"This model can tell at most {len(people)} people apart.")
        lent = dict(zip(new, free, strict=False))

        def put(words: Words) -> Words:
            kept = tuple(lent.get(word, word) for word in words if word not in _FILLERS)
            if not 0 < len(kept) <= longest:
                raise DemnError(
                    f"“{' '.join(words)[:60]}” has {len(kept)} words that count; "
                    f"this model reads sentences of 1 to {longest}."
                )
            return kept

        questions = [
            asked._replace(words=put(asked.words), answer=lent.get(asked.answer, asked.answer))
            for asked in episode.questions
        ]
        names = {stand_in: name for name, stand_in in lent.items()}
        return Posed(Episode(list(map(put, episode.sentences)), questions), names)

    def pose_typed(self, puzzle: Puzzle) -> Posed:
        lines = [line.text for line in puzzle.lines]
        question = Question(len(lines), babi.words_of(puzzle.question), "", ())
        episode = Episode(list(map(babi.words_of, lines)), [question])
        return self.pose(episode, [*lines, puzzle.question])

    def guesses(self, logits: Tensor, posed: Posed) -> list[Guess]:
        """The likeliest answers."""
        chances, rows = (part.tolist() for part in logits.softmax(-1).topk(_GUESSES))
        return [
            Guess(posed.shown(self.vocabulary.words[row]), chance)
            for row, chance in zip(rows, chances, strict=True)
        ]

    def describe(self, puzzle: Puzzle, posed: Posed) -> PuzzleAnswer:
        """What both views show of the input, with the truth where the rules can tell it."""
        sentences, [question] = posed.episode
        fact = world.settle(sentences, question.words)
        return PuzzleAnswer(
            sentences=[line.text for line in puzzle.lines],
            question=puzzle.question.strip(),
            stand_ins={name.title(): stand_in.title() for stand_in, name in posed.names.items()},
            starred=[n for n, line in enumerate(puzzle.lines) if line.starred],
            support=sorted(fact.support),
            truth=fact.place,
        )
