"""The loop that the four recipes share: seeded epoch by epoch, so that it resumes exactly."""

import hashlib
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import torch
from pydantic import Field, ValidationError
from torch import Tensor, nn

from demn import progress
from demn.errors import DemnError
from demn.inference import device
from demn.model.config import Frozen
from demn.training.loop import atomic_save

T = TypeVar("T")


class Schedule(Frozen):
    """AdamW, at a rate that holds for half of the epochs and then falls towards zero."""

    epochs: int = Field(gt=0)
    batch: int = Field(gt=0)
    rate: float = Field(gt=0)
    clip: float = Field(1, gt=0)
    weight_decay: float = Field(0, ge=0)
    averaging: float = Field(0.99, ge=0, lt=1)  # decay of the running mean of the weights

    def changed(self, assignments: Iterable[str]) -> Self:
        changes = dict(assignment.partition("=")[::2] for assignment in assignments)
        try:
            return self.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            problem = error.errors()[0]
            known = ", ".join(type(self).model_fields)
            raise DemnError(
                f"--set {problem['loc'][0]}: {problem['msg']}. The settings are {known}."
            ) from error


@dataclass(frozen=True)
class Run:
    out: Path
    work: Path
    seed: int
    command: str


def mixed_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=device.has_bfloat16("cpu"))


def batches(
    items: Sequence[T], size: int, length: Callable[[T], int], rng: random.Random
) -> Iterator[list[T]]:
    """Shuffled batches of items of about one length."""
    pools = progress.chunks(rng.sample(items, len(items)), 20 * size)
    found = [batch for pool in pools for batch in progress.chunks(sorted(pool, key=length), size)]
    return iter(rng.sample(found, len(found)))


def fit(
    network: nn.Module,
    schedule: Schedule,
    run: Run,
    name: str,
    losses: Callable[[int, random.Random], Iterable[Tensor]],
    validate: Callable[[], tuple[float, str]],
) -> None:
    """Steps on each loss that `losses` yields for an epoch. Leaves in `network` the averaged
    weights of the epoch to which `validate` gave the lowest held-out figure."""
    torch.set_flush_denormal(True)
    run.work.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(f"{run.seed}{schedule.model_dump_json()}".encode()).hexdigest()
    file = run.work / f"{name}-{digest[:8]}.pt"
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=schedule.weight_decay, fused=True
    )
    weights = network.state_dict()  # these tensors are the network's own
    state: dict[str, Any] = {"epoch": 0, "step": 0, "least": math.inf, "mean": deepcopy(weights)}
    if file.exists():
        state = torch.load(file)
        network.load_state_dict(state["weights"])
        optimiser.load_state_dict(state["optimiser"])

    for epoch in range(state["epoch"], schedule.epochs):
        rng = random.Random(f"{run.seed}/{name}/{epoch}")
        torch.manual_seed(rng.getrandbits(32))
        optimiser.param_groups[0]["lr"] = schedule.rate * min(1, 2 - 2 * epoch / schedule.epochs)
        network.train()
        seen = []
        for loss in losses(epoch, rng):
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), schedule.clip)
            optimiser.step()
            seen.append(loss.item())
            state["step"] += 1
            share = max(1 - schedule.averaging, 4 / (3 + state["step"]))
            for key, value in weights.items():
                state["mean"][key].lerp_(value, share)

        state |= {"epoch": epoch + 1, "weights": deepcopy(weights)}
        network.eval().load_state_dict(state["mean"])
        with torch.no_grad():
            figure, report = validate()
        if figure < state["least"]:
            state |= {"least": figure, "best": deepcopy(weights)}
        network.load_state_dict(state["weights"])
        atomic_save(state | {"optimiser": optimiser.state_dict()}, file)
        progress.say(f"{name}, epoch {epoch + 1}: loss {sum(seen) / len(seen):.3f}; {report}")
    network.eval().load_state_dict(state["best"])
