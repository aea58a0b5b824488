"""A stage that teaches the gate alone. The layers below it are frozen, so each story is read once,
and the gate can then go over many more stories than the whole network has time for."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from demn import progress
from demn.data import contrast
from demn.errors import DemnError
from demn.inference import device
from demn.model.deberta import DebertaEncoder
from demn.model.network import Demn
from demn.text.passage import Reading
from demn.training import examples, loop
from demn.training.examples import Example, Group
from demn.training.stage import Schedule, divergence

_DROPOUT = 0.25  # of the frozen states, beyond the encoder's own
_Item = tuple[Example, Reading, Tensor]  # one ending's reading, and its states below the gate


def teach_gate(
    network: Demn,
    groups: Callable[[], Sequence[Group]],
    schedule: Schedule,
    *,
    name: str,
    state_file: Path,
    seed: int,
) -> None:
    """The best epoch is the one whose weights are nearest the focus of the selection pairs."""
    encoder = network.encoder
    if not isinstance(encoder, DebertaEncoder):
        raise DemnError(f"The stage {name} teaches a gate, and this network has none.")
    training = cache(lambda: _read(encoder, groups()))
    selection = cache(
        lambda: _read(encoder, examples.from_pairs(contrast.model_written("selection")))
    )

    def weights(batch: Sequence[_Item]) -> Tensor:
        _, readings, states = zip(*batch, strict=True)
        noisy = [F.dropout(x.float(), _DROPOUT, network.training) for x in states]
        return encoder.gate_over(readings, noisy, network.config.switches).softmax(1)

    def loss(found: Tensor, batch: Sequence[_Item]) -> Tensor:
        return divergence(found, [(each, each.passage.exposition_span) for each, _, _ in batch])

    def batches(_epoch: int, rng: random.Random) -> list[list[_Item]]:
        return loop.similar_batches(training(), schedule.batch, lambda item: len(item[2]), rng)

    def validate(_epoch: int) -> tuple[float, str]:
        found = weights(selection())
        tops = zip(found.argmax(1).tolist(), selection(), strict=True)
        hits = [top in each.deciding for top, (each, _, _) in tops]
        figure = float(loss(found, selection()))
        return figure, f"top word in the changed sentence {sum(hits) / len(hits):.1%}; {figure:.3f}"

    gate = [weight for key, weight in encoder.named_parameters() if key.startswith("gate_")]
    loop.fit(
        network,
        torch.optim.AdamW(gate, schedule.rate, weight_decay=schedule.weight_decay),
        schedule,
        batches=batches,
        loss=lambda batch, _step: loss(weights(batch), batch),
        rate_factor=schedule.rate_factor,
        validate=validate,
        seed=f"{seed}/{name}",
        title=name,
        state_file=state_file,
    )


@torch.no_grad()
def _read(encoder: DebertaEncoder, groups: Sequence[Group]) -> list[_Item]:
    """The examples with a focus in their exposition, each with one of its endings in turn."""
    focused = [
        (example, list(example.passage.readings())[number % 2])
        for number, group in enumerate(groups)
        for example in group
        if any(example.focus[: len(example.passage.exposition_span)])
    ]
    items: list[_Item] = []
    for some in progress.chunks(progress.track(focused, "reading up to the gate"), 8):
        with device.turn(encoder.gate_input.weight.device.type):
            states = encoder.below_gate([reading for _, reading in some])
            items += [(*each, x.half()) for each, x in zip(some, states, strict=True)]
    return items
