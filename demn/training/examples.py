"""Training examples, and the ways in which one is varied each time it is seen."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from demn.data import contrast
from demn.data.contrast import Pair
from demn.text import language
from demn.text.passage import Passage, Sentence, Word
from demn.text.story import Story
from demn.text.typos import slip

SMOOTHING = 0.02
_CHANGED_SHARE = 0.7  # of a pair's focus; the other content words share the rest


@dataclass(frozen=True)
class Example:
    passage: Passage
    target: float  # the probability of ending 1
    focus: tuple[float, ...] = ()  # how much each word matters, where that is known
    deciding: Collection[int] = ()  # words without which the answer is a coin toss

    def without(self, numbers: Collection[int]) -> "Example":
        """Whole sentences may go, but a sentence that stays must keep a word that is read."""
        undecided = self.deciding and all(number in numbers for number in self.deciding)
        return Example(
            self.passage.without(numbers),
            0.5 if undecided else self.target,
            tuple(value for number, value in enumerate(self.focus) if number not in numbers),
        )


Group = tuple[Example, ...]  # examples that share a batch: a contrast pair, or one story


def from_stories(stories: Sequence[Story]) -> list[Example]:
    return labelled(stories, language.parse_all(stories), SMOOTHING)


def labelled(
    stories: Sequence[Story], passages: Sequence[Passage], smoothing: float
) -> list[Example]:
    return [
        Example(passage, 1 - smoothing if story.answer == 1 else smoothing)
        for story, passage in zip(stories, passages, strict=True)
    ]


def from_pairs(pairs: Sequence[Pair]) -> list[Group]:
    """A pair tells for free which words decide: those that differ."""
    examples = from_stories(contrast.stories_of(pairs))
    return [
        (_contrasted(a, b, pair.changed[0]), _contrasted(b, a, pair.changed[0]))
        for pair, a, b in zip(pairs, examples[::2], examples[1::2], strict=True)
    ]


def _contrasted(example: Example, twin: Example, place: int) -> Example:
    passage, span = example.passage, example.passage.spans[place]
    if place == len(passage.exposition):
        return replace(example, deciding=span)
    ours, theirs = ([word.form for word in x.passage.sentences[place]] for x in (example, twin))
    changed = set()
    for kind, start, end, _, _ in SequenceMatcher(None, ours, theirs).get_opcodes():
        if kind != "equal":  # where the twin only adds words, the next word stands for the gap
            changed |= set(range(start, max(end, start + 1)))
    words = passage.words
    marked = {
        span[n]: 1.0 + words[span[n]].is_content for n in changed if n < len(span) and ours[n]
    }
    content = [n for n in passage.exposition_span if words[n].is_content]
    focus = [0.0] * len(words)
    for number, size in marked.items():
        focus[number] += _CHANGED_SHARE * size / sum(marked.values())
    for number in content:
        focus[number] += (1 - _CHANGED_SHARE) / len(content)
    return replace(example, focus=tuple(focus), deciding=span)


def drop_segment(example: Example, rng: random.Random) -> Example:
    """One of the partial stories that the breakdown scores."""
    *exposition, climax, _, _ = example.passage.spans
    some = rng.sample(exposition, rng.randint(1, len(exposition)))
    dropped = rng.choice([exposition, [climax], [*exposition, climax], some, [*some, climax]])
    return replace(example.without({number for span in dropped for number in span}), focus=())


def drop_words(example: Example, rng: random.Random) -> Example:
    """Up to three words of the plot, as a visitor might strike them out."""
    words = example.passage.words
    candidates = [
        number
        for span in example.passage.spans[:-2]
        for number in span[1:]
        if number not in example.deciding and words[span[0]].tokens
    ]
    return example.without(rng.sample(candidates, min(len(candidates), rng.randint(1, 3))))


def mistype(example: Example, rng: random.Random) -> Example:
    """Lower case, with slips."""

    def word(old: Word) -> Word:
        tokens = (token._replace(form=slip(token.form.lower(), rng)) for token in old.tokens)
        return old._replace(tokens=tuple(tokens))

    def sentence(old: Sentence) -> Sentence:
        return tuple(map(word, old))

    *exposition, climax, first, second = map(sentence, example.passage.sentences)
    return replace(example, passage=Passage(tuple(exposition), climax, (first, second)))
