"""One stage of DEMN's training: its batches, its rates and its loss."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from demn.model.layers import width
from demn.model.network import Demn, Trace
from demn.text.passage import Passage
from demn.training import examples, loop
from demn.training.examples import Example, Group


class Schedule(loop.Schedule):
    epochs: int = Field(12, gt=0)
    batch: int = Field(64, gt=0)  # stories
    rate: float = Field(0.002, gt=0)
    adapter_rate: float = 0.0005
    weight_decay: float = 3e-8
    warm_up: int = Field(0, ge=0)  # epochs over which the rate rises from zero
    anneal: bool = False  # rise briefly, then fall to zero
    averaging: float = Field(0.98, ge=0, lt=1)
    drop_segment: float = 0.15  # each of these four is a share of the examples
    drop_words: float = 0.0
    drop_ending_word: float = 0.0
    mistype: float = 0.0
    fit: float = 0.0  # the weight of the loss on each ending's own score
    early_turns: float = 0.0  # the weight of each earlier turn's verdict, beside the last one's
    focus: float = 0.0  # the pull of the distillation weights towards an example's focus
    memory_focus: float = 0.0  # the same for the last turn's highlights
    word_focus: float = 0.0  # the same for each turn's weights on the ending's words
    remainder: float = 0.0  # the cost of the square of the part of a score that no word has
    sharpness: float = 0.0  # the cost of the distillation weights' entropy

    def rate_factor(self, step: loop.Step) -> float:
        done = step.position / self.epochs
        factor = min(done / 0.06, 1.02 - done) if self.anneal else 1
        return factor * (min(1, step.position / self.warm_up) if self.warm_up else 1)


def run_stage(
    network: Demn,
    groups: Callable[[], Sequence[Group]],
    schedule: Schedule,
    *,
    name: str,
    title: str = "",
    validate: Callable[[int], tuple[float, str]],
    state_file: Path,
    seed: int,
    bfloat16: bool,
) -> None:
    """`name` seeds the stage, and `title` labels its progress. `loop.fit` describes the rest."""
    groups = cache(groups)
    size = segment_sizes if network.config.encoder.kind == "bilstm" else _story_size

    def batches(_epoch: int, rng: random.Random) -> list[list[Group]]:
        return loop.similar_batches(
            groups(), schedule.batch, lambda group: size(group[0].passage), rng, count=len
        )

    def loss(batch: list[Group], step: loop.Step) -> Tensor:
        varied = [_vary(example, schedule, step.rng) for group in batch for example in group]
        with torch.autocast(network.device.type, torch.bfloat16, bfloat16):
            trace = network([reading for each in varied for reading in each.passage.readings()])
        return _loss(trace, varied, schedule)

    loop.fit(
        network,
        _optimiser(network, schedule),
        schedule,
        batches=batches,
        loss=loss,
        rate_factor=schedule.rate_factor,
        validate=validate,
        seed=f"{seed}/{name}",
        title=title or name,
        state_file=state_file,
    )


def _optimiser(network: Demn, schedule: Schedule) -> torch.optim.Adam:
    named = list(network.named_parameters())
    groups = [
        {"params": [p for name, p in named if ("backbone" in name) == adapters], "lr": rate}
        for adapters, rate in ((False, schedule.rate), (True, schedule.adapter_rate))
    ]
    return torch.optim.Adam(groups, weight_decay=schedule.weight_decay, fused=True)


def segment_sizes(passage: Passage) -> tuple[int, ...]:
    """The order that pads a BiLSTM's batches least. An ending's words cost it the most."""
    return width(max(map(len, passage.options))), len(passage.exposition_span), len(passage.climax)


def _story_size(passage: Passage) -> tuple[int, ...]:
    return (sum(map(len, passage.sentences)),)


def _vary(example: Example, schedule: Schedule, rng: random.Random) -> Example:
    draw = rng.random()
    if draw < schedule.drop_segment:
        example = examples.drop_segment(example, rng)
    elif draw < schedule.drop_segment + schedule.drop_words:
        example = examples.drop_words(example, rng)
    elif draw < schedule.drop_segment + schedule.drop_words + schedule.drop_ending_word:
        example = examples.drop_ending_word(example, rng)
    return examples.mistype(example, rng) if rng.random() < schedule.mistype else example


def _loss(trace: Trace, batch: Sequence[Example], schedule: Schedule) -> Tensor:
    *early, loss = (_verdict_loss(scores, batch, schedule) for scores in trace.turn_scores.T)
    if schedule.early_turns:
        loss = loss + schedule.early_turns * sum(early)
    if schedule.focus:
        spans = [(example, example.passage.exposition_span) for example in batch for _ in range(2)]
        loss = loss + schedule.focus * divergence(trace.weights, spans)
    if schedule.sharpness:
        entropy = -(trace.weights * (trace.weights + 1e-8).log()).sum(1)
        taught = entropy.new_tensor([bool(example.focus) for example in batch for _ in range(2)])
        loss = loss + schedule.sharpness * (entropy * taught).mean()
    if schedule.remainder:
        remainders = trace.scores - trace.support[:, -1].sum(1)
        loss = loss + schedule.remainder * remainders.square().mean()
    endings = [(example, span) for example in batch for span in example.passage.spans[-2:]]
    if schedule.memory_focus:
        loss = loss + schedule.memory_focus * divergence(trace.highlights[:, -1] ** 4, endings)
    if schedule.word_focus:
        for weights in trace.word_weights.unbind(1):
            loss = loss + schedule.word_focus * divergence(weights, endings)
    return loss


def _verdict_loss(scores: Tensor, batch: Sequence[Example], schedule: Schedule) -> Tensor:
    """On the two scores' difference, and on each as the log-odds that its ending fits."""
    targets = scores.new_tensor([example.target for example in batch])
    loss = F.binary_cross_entropy_with_logits(scores[::2] - scores[1::2], targets)
    if not schedule.fit:
        return loss
    fits = scores.new_tensor([fit for example in batch for fit in example.fits or (0, 0)])
    known = scores.new_tensor([bool(example.fits) for example in batch for _ in range(2)])
    return loss + schedule.fit * F.binary_cross_entropy_with_logits(scores, fits, known)


def divergence(sizes: Tensor, spans: Sequence[tuple[Example, range]]) -> Tensor:
    """KL(focus ‖ sizes) over the given words, averaged over the batch. No focus, no loss."""
    wanted = torch.zeros(sizes.shape)
    for row, (example, span) in zip(wanted, spans, strict=True):
        focus = example.focus[span.start : span.stop]
        row[: len(focus)] = torch.tensor(focus)
    shares = F.normalize(sizes.float(), p=1, dim=1) + 1e-8
    return F.kl_div(
        shares.log(), F.normalize(wanted, p=1, dim=1).to(sizes.device), reduction="batchmean"
    )
