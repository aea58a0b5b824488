"""Training examples, and the ways in which one is varied each time it is seen."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate

from demn.data import contrast
from demn.data.contrast import Pair
from demn.data.visitor_stories import VisitorStory
from demn.text import language
from demn.text.passage import Passage, Word
from demn.text.story import Story
from demn.text.typos import slip

SMOOTHING = 0.02
_DECIDING_SHARE = 0.7  # of a segment's focus; its content words share the rest


@dataclass(frozen=True)
class Example:
    passage: Passage
    target: float  # the probability of ending 1
    focus: tuple[float, ...] = ()  # how much each word matters, where that is known
    deciding: Collection[int] = ()  # words without which the answer is a coin toss
    fits: tuple[float, ...] = ()  # the probability that each ending can follow, where it is known

    def without(self, numbers: Collection[int]) -> "Example":
        """Whole sentences may go, but a sentence that stays must keep a word that is read."""
        undecided = self.deciding and all(number in numbers for number in self.deciding)
        return Example(
            self.passage.without(numbers),
            0.5 if undecided else self.target,
            tuple(value for number, value in enumerate(self.focus) if number not in numbers),
            fits=() if undecided else self.fits,
        )


Group = tuple[Example, ...]  # examples that share a batch: a contrast pair, or one story


def from_stories(stories: Sequence[Story], smoothing: float = SMOOTHING) -> list[Example]:
    return labelled(stories, language.parse_all(stories), smoothing)


def labelled(
    stories: Sequence[Story], passages: Sequence[Passage], smoothing: float
) -> list[Example]:
    return [
        of_fits(passage, (story.answer == 1, story.answer == 2), smoothing)
        for story, passage in zip(stories, passages, strict=True)
    ]


def of_fits(passage: Passage, fits: tuple[bool, bool], smoothing: float = SMOOTHING) -> Example:
    """Where both endings fit, or neither, the right verdict is a coin toss."""
    first, second = (1 - smoothing if fit else smoothing for fit in fits)
    return Example(passage, 0.5 if first == second else first, fits=(first, second))


def from_visitors(stories: Sequence[VisitorStory]) -> list[Example]:
    """The words that a story marks as deciding are its focus."""
    found = []
    for each, passage in zip(stories, language.parse_all(s.story for s in stories), strict=True):
        marked = set()
        for sentence, span, places in zip(
            passage.sentences, passage.spans, each.marks, strict=True
        ):
            ends = accumulate(len(word.gap + word.text) for word in sentence)
            marked |= {n for n, end in zip(span, ends, strict=True) if end - 1 in places}
        in_plot = {n for n in marked if n < passage.spans[-2].start}
        example = of_fits(passage, each.fits)
        found.append(replace(example, focus=_focus(passage, marked), deciding=in_plot))
    return found


def _focus(passage: Passage, deciding: Collection[int]) -> tuple[float, ...]:
    """Zero throughout the exposition, or an ending, if none of its words is deciding."""
    words = passage.words
    focus = [0.0] * len(words)
    for span in passage.exposition_span, *passage.spans[-2:]:
        sizes = {n: 1.0 + words[n].is_content for n in span if n in deciding and words[n].tokens}
        content = [n for n in span if sizes and words[n].is_content]
        for number, size in sizes.items():
            focus[number] += _DECIDING_SHARE * size / sum(sizes.values())
        for number in content:
            focus[number] += (1 - _DECIDING_SHARE) / len(content)
    return tuple(focus)


def from_pairs(pairs: Sequence[Pair]) -> list[Group]:
    """A pair tells for free which words decide: those that differ, in plots and endings."""
    examples = from_stories(contrast.stories_of(pairs))
    return [
        (_contrasted(a, b, pair.changed[0]), _contrasted(b, a, pair.changed[0]))
        for pair, a, b in zip(pairs, examples[::2], examples[1::2], strict=True)
    ]


def _contrasted(example: Example, twin: Example, place: int) -> Example:
    passage, span = example.passage, example.passage.spans[place]
    first, second = ({n: passage.words[n].form for n in each} for each in passage.spans[-2:])
    shared = set(first.values()) & set(second.values())
    marked = {n for n, form in (first | second).items() if form not in shared}
    marked = {n for n in marked if passage.words[n].is_content}
    ours, theirs = ([word.form for word in x.passage.sentences[place]] for x in (example, twin))
    changed = set()
    for kind, start, end, _, _ in SequenceMatcher(None, ours, theirs).get_opcodes():
        if kind != "equal":  # where the twin only adds words, the next word stands for the gap
            changed |= set(range(start, max(end, start + 1)))
    marked |= {span[n] for n in changed if n < len(span)}
    return replace(example, focus=_focus(passage, marked), deciding=span)


def drop_segment(example: Example, rng: random.Random) -> Example:
    """One of the partial stories that the breakdown scores."""
    *exposition, climax, _, _ = example.passage.spans
    some = rng.sample(exposition, rng.randint(1, len(exposition)))
    dropped = rng.choice([exposition, [climax], [*exposition, climax], some, [*some, climax]])
    partial = example.without({number for span in dropped for number in span})
    return replace(partial, focus=(), fits=())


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


def drop_ending_word(example: Example, rng: random.Random) -> Example:
    """Strikes out the word that makes one ending right or wrong, which leaves it open."""
    which = rng.randrange(2)
    span = example.passage.spans[which - 2]
    focus = example.focus[span.start : span.stop]
    if len(span) < 4 or not any(focus) or not example.fits:
        return example
    struck = example.without([span[focus.index(max(focus))]])
    fits = tuple(0.5 if n == which else fit for n, fit in enumerate(example.fits))
    return replace(struck, target=(example.target + 0.5) / 2, focus=(), fits=fits)


def mistype(example: Example, rng: random.Random) -> Example:
    """Lower case, with slips."""

    def word(old: Word) -> Word:
        tokens = (token._replace(form=slip(token.form.lower(), rng)) for token in old.tokens)
        return old._replace(tokens=tuple(tokens))

    sentences = (tuple(map(word, sentence)) for sentence in example.passage.sentences)
    return replace(example, passage=Passage.of(sentences))
