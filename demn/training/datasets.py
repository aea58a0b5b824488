"""Turns a stage's `DataMix` into examples."""

import functools
import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import torch
from scipy.special import expit

from demn import progress
from demn.checkpoint.metadata import Checkpoint
from demn.data import contrast, corpora, visitor_stories
from demn.inference.faithfulness import word_effects
from demn.inference.predictor import Model, Predictor
from demn.text import language
from demn.text.passage import Passage
from demn.text.story import Story
from demn.training import examples, rocstories
from demn.training.examples import Example, Group
from demn.training.loop import atomic_save
from demn.training.recipes import DataMix

T = TypeVar("T")
R = TypeVar("R")
_FLOOR = 0.01  # so that a story in which no word matters asks for even weights
_NEGATION = re.compile(r"n't$|^(no|not|never|nothing|nobody|none)$")


def split(stories: Sequence[Story]) -> tuple[list[Story], list[Story]]:
    """Training and held-out stories. The tenth depends on the plots alone, so that teacher and
    student hold out the same stories, and stories that share a plot stay together."""
    plots = sorted({story.plot_hash for story in stories})
    held = set(plots[: max(1, len(plots) // 10)])
    return (
        [story for story in stories if story.plot_hash not in held],
        [story for story in stories if story.plot_hash in held],
    )


class DatasetBuilder:
    """The stories that one stage draws from each source."""

    def __init__(self, stories: Sequence[Story], mix: DataMix, seed: str) -> None:
        self.mix, self.seed = mix, seed
        passes, part = divmod(mix.stories, 1)
        self.own = [*stories] * int(passes) + self._share(stories, part)
        self.visitors = self._share(visitor_stories.read("training"), mix.visitors)
        self.pairs = self._share(contrast.model_written("training"), mix.pairs)
        self.pairs += self._share(contrast.reasoning(), mix.reasoning)
        self.possible = self._draw(corpora.possible_stories() if mix.possible else [], mix.possible)
        written = rocstories.with_written_endings() if mix.endings or mix.taught else ()
        self.endings = self._draw(written, mix.endings)
        self.to_teach = rocstories.against_own_ending(written[: mix.taught])
        self.to_measure = self._shuffled(self.endings or stories, "measured")[: mix.measured]

    def plots(self) -> set[str]:
        stories = [*self.own, *self.possible, *self.endings, *self.to_teach, *self.to_measure]
        stories += [each.story for each in self.visitors] + contrast.stories_of(self.pairs)
        return {story.plot_hash for story in stories}

    def groups(self, student: Predictor, cache: Path) -> list[Group]:
        """Slow measurements are kept in files beside `cache`, and resume."""
        single = examples.from_stories(self.own, self.mix.smoothing)
        single += examples.from_visitors(self.visitors)
        single += [examples.of_fits(p, (True, True)) for p in language.parse_all(self.possible)]
        if count := self.mix.distilled:
            single = self._shuffled(single, "distilled")
            single[:count] = _distilled(single[:count], cache.with_suffix(".rated.pt"))
        single += examples.from_stories(self.endings)
        if self.to_teach:
            single += _taught(self.to_teach, cache.with_name("taught.pt"))
        measured = _measured(self.to_measure, student, cache.with_suffix(".effects.pt"))
        single += measured * self.mix.measured_passes
        return [*((example,) for example in single), *examples.from_pairs(self.pairs)]

    def _draw(self, items: Sequence[T], count: int) -> list[T]:
        return random.Random(self.seed).sample(items, min(count, len(items)))

    def _share(self, items: Sequence[T], share: float) -> list[T]:
        return self._draw(items, round(share * len(items)))

    def _shuffled(self, items: Sequence[T], purpose: str) -> list[T]:
        return random.Random(f"{self.seed}/{purpose}").sample(items, len(items))


def _measured(stories: Sequence[Story], student: Predictor, cache: Path) -> list[Example]:
    """A word's focus is the square of what deleting it does to the student's margin."""

    def focus(example: Example) -> tuple[float, ...]:
        passage, words = example.passage, example.passage.words
        numbers = [
            n
            for span in (passage.exposition_span, *passage.spans[-2:])
            for n in span
            if words[n].is_content or _NEGATION.search(words[n].form.lower())
        ]
        effects = dict(zip(numbers, word_effects(student, passage, numbers), strict=True))
        return tuple(effects[n] ** 2 + _FLOOR if n in effects else 0 for n in range(len(words)))

    plain = examples.from_stories(stories)
    found = _resumable(plain, lambda some: map(focus, some), cache, "measuring effects", 10)
    return [replace(example, focus=values) for example, values in zip(plain, found, strict=True)]


def _taught(stories: Sequence[Story], cache: Path) -> list[Example]:
    """Each example's target is the probability that `deberta` gives."""
    passages = language.parse_all(stories)
    answers = zip(passages, _ask("deberta", passages, cache), strict=True)
    return [Example(passage, target) for passage, (target, *_) in answers]


def _distilled(labelled: Sequence[Example], cache: Path) -> list[Example]:
    """Each example's target and fits lie halfway between its label's and `deberta-large`'s."""
    answers = _ask("deberta-large", [example.passage for example in labelled], cache)
    found = []
    for example, answer in zip(labelled, answers, strict=True):
        target, *fits = map(fmean, zip((example.target, *example.fits), answer, strict=True))
        found.append(replace(example, target=target, fits=tuple(fits)))
    return found


def _ask(name: str, passages: Sequence[Passage], cache: Path) -> list[tuple[float, ...]]:
    """A teacher's probability of ending 1, and then its fits if it has them."""
    source = Checkpoint.open(name)
    teacher = functools.cache(lambda: Model(source))

    def answers(some: list[Passage]) -> Iterable[tuple[float, ...]]:
        for traces in teacher().traces(some):
            yield float(expit(teacher().margin_of(traces))), *(teacher().fits_of(traces) or ())

    cache = cache.with_stem(f"{cache.stem}-{source.identity}")
    return _resumable(passages, answers, cache, "asking the teacher", 100)


def _resumable(
    items: Sequence[T], work: Callable[[list[T]], Iterable[R]], cache: Path, what: str, size: int
) -> list[R]:
    results: list[R] = torch.load(cache) if cache.exists() else []
    for some in progress.chunks(
        progress.track(items[len(results) :], what, len(items), len(results)), size
    ):
        results += work(some)
        atomic_save(results, cache)
    return results[: len(items)]
