"""A network on its device, safe to share between threads."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from typing import TypeVar, cast

import torch

from demn import checkpoint, device
from demn.catalogue import Checkpoint
from demn.model.backbone import Projection
from demn.model.bilstm import BiLstmEncoder
from demn.model.config import Switches
from demn.model.deberta import DebertaEncoder
from demn.model.network import Demn, Trace
from demn.passage import Passage, Reading, Word

T = TypeVar("T")
BATCH_WORDS = 1200  # padding included; the lock is given up between batches
TIE = 1e-4  # closer scores than this differ by rounding alone


class Predictor:
    def __init__(self, network: Demn, temperature: float = 1.0, *, bfloat16: bool = False) -> None:
        self.network = network
        self.temperature = temperature
        self.bfloat16 = bfloat16
        self._lock = threading.Lock()

    def margin(self, first: float, second: float) -> float:
        """The calibrated log-odds of ending 1 over ending 2."""
        return 0.0 if abs(first - second) < TIE else (first - second) / self.temperature

    def margins(self, passages: Iterable[Passage], switches: Switches | None = None) -> list[float]:
        readings = [reading for passage in passages for reading in passage.readings()]
        scores = self._run(readings, switches, lambda trace: trace.scores.tolist())
        return list(map(self.margin, scores[::2], scores[1::2]))

    def traces(
        self, passages: Iterable[Passage], switches: Switches | None = None
    ) -> list[tuple[Trace, Trace]]:
        """A trace for each ending, on the CPU and without the batch axis. Padding stays."""
        readings = [reading for passage in passages for reading in passage.readings()]
        traces = self._run(readings, switches, _rows)
        return list(zip(traces[::2], traces[1::2], strict=True))

    def knows(self, word: Word) -> bool:
        encoder = cast("BiLstmEncoder | DebertaEncoder", self.network.encoder)
        return not word.tokens or encoder.knows(word)

    def _run(
        self,
        readings: Sequence[Reading],
        switches: Switches | None,
        take: Callable[[Trace], list[T]],
    ) -> list[T]:
        kind = self.network.w_a.weight.device.type
        results: dict[Reading, T] = {}
        for batch in _batches(readings):
            with (
                self._lock,
                torch.inference_mode(),
                torch.autocast(kind, torch.bfloat16, self.bfloat16),
            ):
                results.update(zip(batch, take(self.network(batch, switches)), strict=True))
        return [results[reading] for reading in readings]


class Model(Predictor):
    """A checkpoint, loaded onto the best device."""

    def __init__(self, source: Checkpoint, *, bfloat16: bool = False) -> None:
        self.checkpoint = source
        self.device = device.choose()
        network = checkpoint.load(source)
        for module in network.modules():
            if isinstance(module, Projection):
                module.merge()
                if bfloat16:
                    module.halve()
        super().__init__(network.to(self.device.kind), source.config.temperature, bfloat16=bfloat16)


def _batches(readings: Iterable[Reading]) -> Iterator[list[Reading]]:
    """Each distinct reading once, with others of its length."""
    sizes = {r: 4 + sum(map(len, (*r.exposition, r.climax, r.option))) for r in readings}
    batch: list[Reading] = []
    for reading in sorted(sizes, key=sizes.__getitem__):
        too_many = (len(batch) + 1) * sizes[reading] > BATCH_WORDS
        if batch and (too_many or sizes[reading] > 1.5 * sizes[batch[0]]):
            yield batch
            batch = []
        batch.append(reading)
    if batch:
        yield batch


def _rows(trace: Trace) -> list[Trace]:
    columns = [getattr(trace, field.name).float().cpu() for field in fields(trace)]
    return [Trace(*row) for row in zip(*columns, strict=True)]
