"""What the four recipes share."""

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from demn.checkpoint import store
from demn.checkpoint.metadata import LectureConfig
from demn.inference import device
from demn.training import loop

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    out: Path
    work: Path
    seed: int
    command: str

    def fit(
        self,
        name: str,
        network: nn.Module,
        schedule: loop.Schedule,
        batches: Callable[[int, random.Random], Sequence[T]],
        loss: Callable[[T, loop.Step], Tensor],
        validate: Callable[[], tuple[float, str]],
        optimiser: torch.optim.Optimizer | None = None,
    ) -> None:
        """By default AdamW. The rate holds for half of the epochs, and then falls towards zero."""
        digest = hashlib.sha256(f"{self.seed}{schedule.model_dump_json()}".encode()).hexdigest()
        loop.fit(
            network,
            optimiser
            or torch.optim.AdamW(
                network.parameters(), schedule.rate, weight_decay=schedule.weight_decay, fused=True
            ),
            schedule,
            batches=batches,
            loss=loss,
            rate_factor=lambda step: min(1, 2 - 2 * step.epoch / schedule.epochs),
            validate=lambda _: validate(),
            seed=f"{self.seed}/{name}",
            title=name,
            state_file=self.work / f"{name}-{digest[:8]}.state",
        )

    def write(self, model: str, trained: nn.Module, *files: Any, **fields: Any) -> dict[str, Any]:
        """Writes the checkpoint, and gives its scores. `files` are as for `store.write`."""
        config = LectureConfig(model=model, command=self.command, **fields)
        store.write(trained, config, self.out, *files)
        return config.scores


def mixed_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=device.has_bfloat16("cpu"))
