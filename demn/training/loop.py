"""One stage of training: seeded step by step, so that a resumed run equals an unbroken one."""

import math
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from demn import progress
from demn.model.config import Frozen
from demn.model.layers import width
from demn.model.network import Demn, Trace
from demn.text.passage import Passage
from demn.training import examples
from demn.training.examples import Example, Group

_SAVE_EVERY = 60  # seconds


class Schedule(Frozen):
    epochs: int = Field(12, gt=0)
    batch: int = Field(64, gt=0)  # stories
    rate: float = Field(0.002, gt=0)
    adapter_rate: float = 0.0005
    weight_decay: float = 3e-8
    warm_up: int = Field(0, ge=0)  # epochs over which the rate rises from zero
    anneal: bool = False  # rise briefly, then fall to zero
    averaging: float = Field(0.98, ge=0, lt=1)  # decay of the running mean of the weights
    drop_segment: float = 0.15  # each of these three is a share of the examples
    drop_words: float = 0.0
    mistype: float = 0.0
    focus: float = 0.0  # the pull of the distillation weights towards an example's focus
    memory_focus: float = 0.0  # the same for the last turn's highlights
    sharpness: float = 0.0  # the cost of the distillation weights' entropy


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
    """Leaves in `network` the averaged weights of the epoch with the least loss from `validate`,
    which is told the epoch's number. `name` seeds the stage, and `title` labels its progress."""
    title = title or name
    optimiser = _optimiser(network, schedule)
    state: dict[str, Any] = {"step": 0, "loss": math.inf, "mean": _weights(network)}
    if state_file.exists():
        state = torch.load(state_file, map_location=network.w_a.weight.device)
        if state.get("finished"):
            network.load_state_dict(state["best"])
            return
        network.load_state_dict(state["weights"])
        optimiser.load_state_dict(state["optimiser"])
        progress.say(f"{title}: resuming at step {state['step']}")

    material = groups()
    size = segment_sizes if network.config.encoder.kind == "bilstm" else _story_size
    epochs = [
        _batches(material, schedule, size, f"{seed}/{name}/{n}") for n in range(schedule.epochs)
    ]
    steps = [(n, batch, batch is epoch[-1]) for n, epoch in enumerate(epochs, 1) for batch in epoch]
    saved, losses = time.monotonic(), []
    for epoch, batch, last in progress.track(
        steps[state["step"] :], title, len(steps), state["step"]
    ):
        step = state["step"] = state["step"] + 1
        rng = random.Random(f"{seed}/{name}/step {step}")
        torch.manual_seed(rng.getrandbits(32))
        share = min(step / (0.06 * len(steps)), 1.02 - step / len(steps)) if schedule.anneal else 1
        share *= min(1, step / max(1, schedule.warm_up * len(epochs[0])))
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * share

        network.train()
        varied = [_vary(example, schedule, rng) for example in batch]
        with torch.autocast(network.w_a.weight.device.type, torch.bfloat16, bfloat16):
            trace = network(
                [reading for example in varied for reading in example.passage.readings()]
            )
        loss = _loss(trace, varied, schedule)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.item())
        for key, value in network.state_dict().items():
            state["mean"][key].lerp_(value, max(1 - schedule.averaging, 1 / step))

        if last:
            current = _weights(network)
            network.eval().load_state_dict(state["mean"])
            held_out_loss, report = validate(epoch)
            if held_out_loss < state["loss"]:
                state |= {"loss": held_out_loss, "best": _weights(network)}
            network.load_state_dict(current)
            progress.say(f"{title}, epoch {epoch}: loss {sum(losses) / len(losses):.3f}; {report}")
            losses = []
        if last or time.monotonic() - saved > _SAVE_EVERY:
            resumable = {"weights": network.state_dict(), "optimiser": optimiser.state_dict()}
            atomic_save(state | resumable, state_file)
            saved = time.monotonic()
    atomic_save({"finished": True, "best": state["best"]}, state_file)
    network.eval().load_state_dict(state["best"])


def atomic_save(state: object, path: Path) -> None:
    """An interruption leaves the old file or the new one, never half of either."""
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def _weights(network: Demn) -> dict[str, Tensor]:
    return {name: value.clone() for name, value in network.state_dict().items()}


def _optimiser(network: Demn, schedule: Schedule) -> torch.optim.Adam:
    named = list(network.named_parameters())
    groups = [
        {"params": [p for name, p in named if ("backbone" in name) == adapters], "peak": rate}
        for adapters, rate in ((False, schedule.rate), (True, schedule.adapter_rate))
    ]
    return torch.optim.Adam(groups, weight_decay=schedule.weight_decay, fused=True)


def segment_sizes(passage: Passage) -> tuple[int, ...]:
    """The order that pads a BiLSTM's batches least. An ending's words cost it the most."""
    return width(max(map(len, passage.options))), len(passage.exposition_span), len(passage.climax)


def _story_size(passage: Passage) -> tuple[int, ...]:
    return (sum(map(len, passage.sentences)),)


def _batches(
    groups: Sequence[Group],
    schedule: Schedule,
    size: Callable[[Passage], tuple[int, ...]],
    seed: str,
) -> list[list[Example]]:
    """Shuffled batches of stories of about one size."""
    rng = random.Random(seed)
    batches: list[list[Example]] = []
    for pool in progress.chunks(rng.sample(groups, len(groups)), 30 * schedule.batch):
        batches.append([])
        for group in sorted(pool, key=lambda group: size(group[0].passage)):
            if len(batches[-1]) >= schedule.batch:
                batches.append([])
            batches[-1] += group
    return rng.sample(batches, len(batches))


def _vary(example: Example, schedule: Schedule, rng: random.Random) -> Example:
    draw = rng.random()
    if draw < schedule.drop_segment:
        example = examples.drop_segment(example, rng)
    elif draw < schedule.drop_segment + schedule.drop_words:
        example = examples.drop_words(example, rng)
    return examples.mistype(example, rng) if rng.random() < schedule.mistype else example


def _loss(trace: Trace, batch: Sequence[Example], schedule: Schedule) -> Tensor:
    margins = trace.scores[::2] - trace.scores[1::2]
    targets = margins.new_tensor([example.target for example in batch])
    loss = F.binary_cross_entropy_with_logits(margins, targets)
    if schedule.focus:
        spans = [(example, example.passage.exposition_span) for example in batch for _ in range(2)]
        loss = loss + schedule.focus * _divergence(trace.weights, spans)
    if schedule.sharpness:
        entropy = -(trace.weights * (trace.weights + 1e-8).log()).sum(1)
        taught = entropy.new_tensor([bool(example.focus) for example in batch for _ in range(2)])
        loss = loss + schedule.sharpness * (entropy * taught).mean()
    if schedule.memory_focus:
        spans = [(example, span) for example in batch for span in example.passage.spans[-2:]]
        loss = loss + schedule.memory_focus * _divergence(trace.highlights[:, -1] ** 4, spans)
    return loss


def _divergence(sizes: Tensor, spans: Sequence[tuple[Example, range]]) -> Tensor:
    """KL(focus ‖ sizes) over the given words, averaged over the batch. No focus, no loss."""
    wanted = torch.zeros(sizes.shape)
    for row, (example, span) in zip(wanted, spans, strict=True):
        focus = example.focus[span.start : span.stop]
        row[: len(focus)] = torch.tensor(focus)
    shares = F.normalize(sizes.float(), p=1, dim=1) + 1e-8
    return F.kl_div(
        shares.log(), F.normalize(wanted, p=1, dim=1).to(sizes.device), reduction="batchmean"
    )
