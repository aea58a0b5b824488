"""The loop that trains every model. Each epoch and each step has a seed of its own, so that a
resumed run equals an unbroken one."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from demn import atomic, progress
from demn.errors import DemnError
from demn.inference import device
from demn.training.overrides import Overridable

T = TypeVar("T")
_SAVE_EVERY = 60  # seconds


class Schedule(Overridable):
    epochs: int = Field(gt=0)
    batch: int = Field(gt=0)
    rate: float = Field(gt=0)
    clip: float = Field(1, gt=0)  # the greatest norm of a gradient
    weight_decay: float = Field(0, ge=0)
    averaging: float = Field(0.99, ge=0, lt=1)  # decay of the running mean of the weights


class Step(NamedTuple):
    epoch: int  # from 0
    position: float  # in epochs, once this step is done
    rng: random.Random


def fit(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    schedule: Schedule,
    *,
    batches: Callable[[int, random.Random], Sequence[T]],
    loss: Callable[[T, Step], Tensor],
    rate_factor: Callable[[Step], float],
    validate: Callable[[int], tuple[float, str]],
    seed: str,
    title: str,
    state_file: Path,
) -> None:
    """Leaves in `network` the averaged weights of the epoch that validated best.

    `batches` gives an epoch's batches, and is not called if `state_file` holds a finished run.
    `rate_factor` scales the optimiser's rates. `validate` is told how many epochs are done, and
    gives a figure to minimise and a line for the log. `batches` alone is called outside
    `device.turn`, since it may wait for a teacher's thread.
    """
    torch.set_flush_denormal(True)  # tiny numbers otherwise slow the LSTMs several times over
    place = next(network.parameters()).device
    peaks = [group["lr"] for group in optimiser.param_groups]
    state: dict[str, Any] = {"epoch": 0, "done": 0, "step": 0, "least": math.inf}
    with device.turn(place.type):
        weights = network.state_dict()  # these tensors are the network's own
        state["mean"] = deepcopy(weights)
        if state_file.exists():
            state = torch.load(state_file, map_location=place)
        if "optimiser" in state:
            network.load_state_dict(state["weights"])
            optimiser.load_state_dict(state["optimiser"])
            progress.say(f"{title}: resuming at step {state['step']}")

    def save() -> float:
        atomic_save(state | {"weights": weights, "optimiser": optimiser.state_dict()}, state_file)
        return time.monotonic()

    saved = time.monotonic()
    for epoch in range(state["epoch"], schedule.epochs):
        todo, losses = batches(epoch, _seeded(f"{seed}/{epoch}")), []
        network.train()
        label = f"{title}, epoch {epoch + 1}"
        for batch in progress.track(todo[state["done"] :], label, len(todo), state["done"]):
            state |= {"done": state["done"] + 1, "step": state["step"] + 1}
            rng = _seeded(f"{seed}/step {state['step']}")
            step = Step(epoch, epoch + state["done"] / len(todo), rng)
            for group, peak in zip(optimiser.param_groups, peaks, strict=True):
                group["lr"] = peak * rate_factor(step)
            with device.turn(place.type):
                optimiser.zero_grad()
                (value := loss(batch, step)).backward()
                nn.utils.clip_grad_norm_(network.parameters(), schedule.clip)
                optimiser.step()
                losses.append(value.item())
                share = max(1 - schedule.averaging, 1 / state["step"])
                for name, weight in weights.items():
                    state["mean"][name].lerp_(weight, share)
                if state["done"] < len(todo) and time.monotonic() - saved > _SAVE_EVERY:
                    saved = save()
        if not losses:
            raise DemnError(f"{label} has nothing to learn from.")

        with device.turn(place.type):
            current = deepcopy(weights)
            network.eval().load_state_dict(state["mean"])
            with torch.no_grad():
                figure, report = validate(epoch + 1)
            if figure < state["least"]:
                state |= {"least": figure, "best": deepcopy(weights)}
            network.load_state_dict(current)
            state |= {"epoch": epoch + 1, "done": 0}
            saved = save()
        progress.say(f"{label}: loss {sum(losses) / len(losses):.3f}; {report}")
    if "best" not in state:
        raise DemnError(f"{title} diverged in its first epoch: set a lower rate.")
    with device.turn(place.type):
        atomic_save({"epoch": schedule.epochs, "best": state["best"]}, state_file)
        network.eval().load_state_dict(state["best"])


@contextmanager
def explaining_gpu_errors() -> Iterator[None]:
    """Around a whole run, says how to go on if its GPU fails. It cannot go on in this process:
    after a CUDA error even seeding PyTorch can fail."""
    kind = device.choose().kind
    try:
        with device.pinned(kind):
            yield
    except RuntimeError as error:
        if kind == "cpu":
            raise
        fault = device.diagnose(error)
        raise DemnError(
            f"The GPU {fault.event} ({fault.cause}). To go on from the last saved step on the "
            "CPU, set DEMN_DEVICE=cpu and run the same command again."
        ) from error


def similar_batches(
    items: Sequence[T],
    size: int,
    length: Callable[[T], Any],
    rng: random.Random,
    count: Callable[[T], int] = lambda _: 1,
) -> list[list[T]]:
    """Shuffled batches of items of about one `length`. An item fills `count` of `size` places."""
    batches: list[list[T]] = []
    for pool in progress.chunks(rng.sample(items, len(items)), 30 * size):
        filled = size
        for item in sorted(pool, key=length):
            if filled >= size:
                batches.append([])
                filled = 0
            batches[-1].append(item)
            filled += count(item)
    return rng.sample(batches, len(batches))


def atomic_save(state: object, path: Path) -> None:
    """An interruption leaves the old file or the new one, never half of either.
    Tensors are saved from the CPU, so that loading them needs no GPU."""
    state = tree_map_only(Tensor, Tensor.cpu, state)
    with atomic.replacing(path) as draft:
        try:
            torch.save(state, draft)
        except RuntimeError as error:  # PyTorch's writer does not raise OSError
            raise OSError("the disk may be full") from error


def _seeded(seed: str) -> random.Random:
    """Seeds PyTorch too, without drawing from the generator that it returns."""
    torch.manual_seed(random.Random(f"torch {seed}").getrandbits(32))
    return random.Random(seed)
