"""Story → Prediction or Explanation."""

import time
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import torch.nn.functional as F
from torch import Tensor

from demn.inference.predictor import Model
from demn.inference.results import (
    Breakdown,
    EndingTrace,
    Explanation,
    Matrix,
    Prediction,
    ShownWord,
    Support,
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
    """In the stories' order, `chunk` at a time. Several models give the mean of their answers."""
    for some in chunks(stories, chunk):
        passages = language.parse_all(some)
        for story, *traces in zip(some, *(m.traces(passages) for m in models), strict=True):
            margin = fmean(map(Model.margin_of, models, traces))
            each = [fits for fits in map(Model.fits_of, models, traces) if fits]
            fits = None
            if len(each) == len(models):
                fits = fmean(first for first, _ in each), fmean(second for _, second in each)
            yield Prediction(story, name_of(models), margin, fits=fits)


def endings_alone(models: Sequence[Model], stories: Iterable[Story]) -> list[float]:
    """Each story's margin when its plot is left out."""
    margins: list[float] = []
    for some in chunks(stories, 128):
        bare = [each.keeping(exposition=False, climax=False) for each in language.parse_all(some)]
        margins += map(fmean, zip(*(model.margins(bare) for model in models), strict=True))
    return margins


def name_of(models: Sequence[Model]) -> str:
    return "+".join(model.checkpoint.name for model in models)


def explain(model: Model, story: Story) -> Explanation:
    started = time.perf_counter()
    passage = language.parse(story)
    partial = [passage.keeping(exposition=e, climax=c) for e, c in _PARTS]
    (first, second), *others = model.traces([passage, *partial])
    turn_margins = tuple(map(model.margin, first.turn_scores.tolist(), second.turn_scores.tolist()))
    margin = turn_margins[-1]
    neither, with_climax, with_exposition = map(model.margin_of, others)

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
        fits=model.fits_of((first, second)),
        breakdown=_breakdown(margin, neither, with_climax, with_exposition),
        exposition=tuple(map(shown, passage.exposition)),
        climax=shown(passage.climax),
        options=tuple(map(shown, passage.options)),
        endings=(_ending(model, first, passage, 0), _ending(model, second, passage, 1)),
        views=config.switches.views,
        memory_scale=model.checkpoint.config.memory_scale,
        turn_margins=turn_margins,
        gated=config.encoder.kind == "deberta",
        network=config,
        trained_on=story.plot_hash in model.checkpoint.trained_on,
        seconds=time.perf_counter() - started,
        without_exposition=with_climax,
    )


def _breakdown(both: float, neither: float, climax: float, exposition: float) -> Breakdown:
    return Breakdown(
        option=neither,
        climax=((climax - neither) + (both - exposition)) / 2,
        exposition=((exposition - neither) + (both - climax)) / 2,
    )


def _ending(model: Model, trace: Trace, passage: Passage, which: int) -> EndingTrace:
    e, c, o = len(passage.exposition_span), len(passage.climax), len(passage.options[which])
    return EndingTrace(
        distillation=_cut(trace.weights[None], 1, e)[0],
        memory=_cut(trace.highlights, len(trace.memory), o),
        alpha=_cut(trace.alpha, e, e),
        option_climax=_cut(trace.option_climax, o, c),
        option_exposition=_cut(trace.option_exposition, o, e),
        cells=tuple(_cut(turn, o, turn.shape[1]) for turn in trace.memory),
        gates=_cut(trace.gates.mean(-1), len(trace.gates), o),
        support=_support(trace, o, model.temperature) if model.network.config.additive else None,
    )


def _support(trace: Trace, words: int, temperature: float) -> Support:
    scores, parts = trace.turn_scores / temperature, trace.support / temperature
    remainder = float(scores[-1] - parts[-1].sum())
    return Support(tuple(scores.tolist()), _cut(parts, len(parts), words), remainder)


def _cut(padded: Tensor, rows: int, columns: int) -> Matrix:
    """Without the padding. A network that skips a segment gives it zeros."""
    table = F.pad(padded, (0, columns - padded.shape[1], 0, rows - padded.shape[0]))  # or crops
    return tuple(map(tuple, table.tolist()))
