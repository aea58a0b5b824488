"""Story → Prediction or Explanation."""

import time
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from torch import Tensor

from demn.inference.predictor import Model
from demn.inference.results import (
    Breakdown,
    EndingTrace,
    Explanation,
    Matrix,
    Prediction,
    ShownWord,
)
from demn.model.network import Trace
from demn.progress import chunks
from demn.text import language
from demn.text.passage import Passage, Sentence
from demn.text.story import Story

_PARTS = (False, False), (False, True), (True, False)  # with the exposition, with the climax


def predict(
    models: Sequence[Model], stories: Iterable[Story], chunk: int = 128
) -> Iterator[Prediction]:
    """In the stories' order, `chunk` at a time. Several models give the mean of their margins."""
    for some in chunks(stories, chunk):
        passages = language.parse_all(some)
        for story, *margins in zip(some, *(m.margins(passages) for m in models), strict=True):
            yield Prediction(story, name_of(models), fmean(margins))


def name_of(models: Sequence[Model]) -> str:
    return "+".join(model.checkpoint.name for model in models)


def explain(model: Model, story: Story) -> Explanation:
    started = time.perf_counter()
    passage = language.parse(story)
    partial = [passage.keeping(exposition=e, climax=c) for e, c in _PARTS]
    (first, second), *others = model.traces([passage, *partial])
    turn_margins = tuple(map(model.margin, first.turn_scores.tolist(), second.turn_scores.tolist()))
    margin = turn_margins[-1]

    def shown(sentence: Sentence) -> tuple[ShownWord, ...]:
        return tuple(
            ShownWord(word.text, word.gap, bool(word.tokens), model.knows(word), word.is_content)
            for word in sentence
        )

    config = model.network.config
    return Explanation(
        story=story,
        checkpoint=model.checkpoint.name,
        margin=margin,
        breakdown=_breakdown(margin, *map(model.margin_of, others)),
        exposition=tuple(map(shown, passage.exposition)),
        climax=shown(passage.climax),
        options=tuple(map(shown, passage.options)),
        endings=(_ending(first, passage, 0), _ending(second, passage, 1)),
        views=config.switches.views,
        memory_scale=model.checkpoint.config.memory_scale,
        turn_margins=turn_margins,
        gated=config.encoder.kind == "deberta",
        scales=config.scales,
        trained_on=story.plot_hash in model.checkpoint.trained_on,
        seconds=time.perf_counter() - started,
    )


def _breakdown(both: float, neither: float, climax: float, exposition: float) -> Breakdown:
    return Breakdown(
        option=neither,
        climax=((climax - neither) + (both - exposition)) / 2,
        exposition=((exposition - neither) + (both - climax)) / 2,
    )


def _ending(trace: Trace, passage: Passage, which: int) -> EndingTrace:
    e, c, o = len(passage.exposition_span), len(passage.climax), len(passage.options[which])
    return EndingTrace(
        distillation=_cut(trace.weights[None], 1, e)[0],
        memory=_cut(trace.highlights, len(trace.memory), o),
        alpha=_cut(trace.alpha, e, e),
        option_climax=_cut(trace.option_climax, o, c),
        option_exposition=_cut(trace.option_exposition, o, e),
        cells=tuple(_cut(turn, o, turn.shape[1]) for turn in trace.memory),
        gates=_cut(trace.gates.mean(-1), len(trace.gates), o),
    )


def _cut(padded: Tensor, rows: int, columns: int) -> Matrix:
    """Without the padding. A network that skips a segment gives it zeros."""
    table = padded.new_zeros(rows, columns)
    part = padded[:rows, :columns]
    table[: part.shape[0], : part.shape[1]] = part
    return tuple(map(tuple, table.tolist()))
