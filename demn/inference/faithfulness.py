"""Whether the highlighted words are the ones that matter, found out by deleting words."""

import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from demn.inference.predictor import Predictor
from demn.model.network import Trace
from demn.text import language
from demn.text.passage import Passage

TOP_WORDS = 3


@dataclass(frozen=True)
class Deletion:
    """The margin without the highlighted words, and without as many random content words."""

    margin: float
    words: tuple[int, ...]
    without_top: float
    without_random: tuple[float, ...]

    @property
    def top_change(self) -> float:
        return abs(self.without_top - self.margin)

    @property
    def random_change(self) -> float:
        return fmean(abs(margin - self.margin) for margin in self.without_random)


def struck(model: Predictor, passage: Passage, sets: Iterable[Collection[int]]) -> list[Passage]:
    """The passage without each set of words, as this model would read it if typed so."""
    return language.strike(passage, sets, tagged=model.network.config.encoder.kind == "bilstm")


def ranked_exposition(passage: Passage, traces: tuple[Trace, Trace]) -> list[int]:
    """Word numbers by distillation weight, averaged over the two endings."""
    first, second = (trace.weights.tolist() for trace in traces)
    return sorted(passage.exposition_span, key=lambda n: -first[n] - second[n])


def delete_distilled(
    model: Predictor, passage: Passage, traces: tuple[Trace, Trace], draws: int, rng: random.Random
) -> Deletion | None:
    """None if the exposition has too few content words for the comparison to mean anything."""
    top = ranked_exposition(passage, traces)[:TOP_WORDS]
    return _delete(model, passage, traces, top, passage.exposition_span, draws, rng)


def delete_remembered(
    model: Predictor, passage: Passage, traces: tuple[Trace, Trace], draws: int, rng: random.Random
) -> Deletion | None:
    """The same for the chosen ending's one top word at the last turn."""
    chosen = int(traces[1].scores > traces[0].scores)
    span = passage.spans[chosen - 2]
    top = span[int(traces[chosen].highlights[-1].argmax())]
    return _delete(model, passage, traces, [top], span, draws, rng)


def delete_supporting(
    model: Predictor, passage: Passage, traces: tuple[Trace, Trace], draws: int, rng: random.Random
) -> tuple[Deletion, bool] | None:
    """The same for the word with most support, for or against, in an ending drawn at random;
    and whether deleting it moves that ending's score the way that its sign says."""
    which = rng.randrange(2)
    span, support = passage.spans[which - 2], traces[which].support[-1]
    top = int(support.abs().argmax())
    found = _delete(model, passage, traces, [span[top]], span, draws, rng)
    if not found:
        return None
    effect = (found.margin - found.without_top) * (-1 if which else 1)
    return found, effect * float(support[top]) > 0


def _delete(
    model: Predictor,
    passage: Passage,
    traces: tuple[Trace, Trace],
    top: Sequence[int],
    span: range,
    draws: int,
    rng: random.Random,
) -> Deletion | None:
    words = passage.words
    content = [n for n in span if words[n].is_content]
    if len(content) <= len(top):
        return None
    if len(top) == 1:  # few enough to try each once, which needs no luck
        sets = [[n] for n in rng.sample(content, min(draws, len(content)))]
    else:
        sets = [rng.sample(content, len(top)) for _ in range(draws)]
    without_top, *without_random = model.margins(struck(model, passage, [top, *sets]))
    margin = model.margin_of(traces)
    return Deletion(margin, tuple(top), without_top, tuple(without_random))


def word_effects(model: Predictor, passage: Passage, numbers: Sequence[int]) -> list[float]:
    """What each word adds to the margin: the margin with it, less the margin without it."""
    whole, *without = model.margins([passage, *struck(model, passage, [[n] for n in numbers])])
    return [whole - margin for margin in without]
