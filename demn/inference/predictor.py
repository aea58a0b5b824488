"""Passages → margins and traces, from a bare network or from a resident checkpoint."""

import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property

import torch
from cachetools import LRUCache

from demn.checkpoint.metadata import Checkpoint
from demn.inference import device
from demn.inference.placement import Placement
from demn.inference.scheduler import Queue
from demn.model.config import Switches
from demn.model.network import Demn, Trace
from demn.progress import chunks
from demn.text.passage import Passage, Reading, Word

BATCH_WORDS = 1200
TIE = 1e-4  # closer scores than this differ by rounding alone
RECHECK_BELOW = 0.1  # far more than a batch can move a margin on a GPU
# Words in a batch of people's stories, and of a file's, for each core. On a CPU, DeBERTa gains
# little from more than one explanation, and a file's batch is what a person may have to wait for.
_SLOW_BATCHES, _QUICK_BATCHES, _GPU_BATCHES = (240, 80), (2400, 1200), (8000, 8000)
REMEMBERED_BYTES = 32_000_000  # of traces: some 500 readings


class Predictor:
    """A network as it stands, for training."""

    def __init__(self, network: Demn, temperature: float = 1.0, *, bfloat16: bool = False) -> None:
        self.network = network
        self.temperature = temperature
        self.bfloat16 = bfloat16

    def margin(self, first: float, second: float) -> float:
        """The calibrated log-odds of ending 1 over ending 2."""
        return 0.0 if abs(first - second) < TIE else (first - second) / self.temperature

    def margin_of(self, traces: tuple[Trace, Trace]) -> float:
        return self.margin(*(float(trace.scores) for trace in traces))

    def margins(self, passages: Iterable[Passage], switches: Switches | None = None) -> list[float]:
        some_at_a_time = (self.traces(some, switches) for some in chunks(passages, 512))
        return [self.margin_of(pair) for pairs in some_at_a_time for pair in pairs]

    def traces(
        self, passages: Iterable[Passage], switches: Switches | None = None
    ) -> list[tuple[Trace, Trace]]:
        """A trace for each ending, on the CPU and without the batch axis. Padding stays."""
        readings = [reading for passage in passages for reading in passage.readings()]
        distinct = sorted(dict.fromkeys(readings), key=_size)
        found = dict(zip(distinct, self._read(distinct, switches), strict=True))
        return [(found[first], found[second]) for first, second in chunks(readings, 2)]

    def knows(self, word: Word) -> bool:
        return not word.tokens or self.network.encoder.knows(word)

    def _read(self, readings: list[Reading], switches: Switches | None) -> list[Trace]:
        kind = self.network.device.type
        precision = torch.autocast(kind, torch.bfloat16, self.bfloat16)
        with device.turn(kind), torch.inference_mode(), precision:
            return [
                row for some in _batches(readings) for row in self.network(some, switches).rows()
            ]


class Model(Predictor):
    """A checkpoint on the best device, behind a queue. Any number of threads may share it."""

    def __init__(self, source: Checkpoint, *, exact: bool = False) -> None:
        """`exact` keeps to fp32, whatever the device offers."""
        self.checkpoint = source
        self.placement = Placement(source, exact=exact)
        super().__init__(self.placement.current.network, source.config.temperature)
        self.queue = Queue(self._run, _size, *self._batch_sizes(), step=self.placement.current.ways)
        self.recent: LRUCache[Hashable, Trace] | None = None
        self._lock = threading.Lock()

    @cached_property
    def remembering(self) -> "Model":
        """The same network and queue, but a reading that it made lately is not made again.
        A story's verdict, explanation and probes share many. The BiLSTM is too quick to gain."""
        if self.checkpoint.config.network.encoder.kind == "bilstm":
            return self
        twin = copy(self)
        twin.recent = LRUCache(REMEMBERED_BYTES, _bytes)
        return twin

    def _batch_sizes(self) -> tuple[int, int]:
        ways, on_gpu = self.placement.current.ways, self.placement.device.kind != "cpu"
        is_slow = self.network.config.encoder.kind == "deberta"
        batch, file_batch = _GPU_BATCHES if on_gpu else _SLOW_BATCHES if is_slow else _QUICK_BATCHES
        return ways * batch, ways * file_batch

    def _run(self, readings: list[Reading], switches: Switches | None) -> list[Trace]:
        traces = self.placement.run(readings, switches)
        if (network := self.placement.current.network) is not self.network:  # it has left the GPU
            self.network = self.remembering.network = network
            self.queue.batch, self.queue.file_batch = self._batch_sizes()
        return traces

    def fits_of(self, traces: tuple[Trace, Trace]) -> tuple[float, float] | None:
        """The probability that each ending can follow at all, if the checkpoint has learned it."""
        fit = self.checkpoint.config.fit
        first, second = (float(trace.scores) for trace in traces)
        return (fit.probability(first), fit.probability(second)) if fit else None

    def traces(
        self, passages: Iterable[Passage], switches: Switches | None = None
    ) -> list[tuple[Trace, Trace]]:
        passages = list(passages)
        pairs = super().traces(passages, switches)
        if not self.placement.current.steady:  # read close calls alone, so that no batch tips one
            for place, passage in enumerate(passages):
                if 0 < abs(self.margin_of(pairs[place])) < RECHECK_BELOW:
                    first, second = (
                        self.queue.run([reading], switches, alone=True)[0]
                        for reading in passage.readings()
                    )
                    pairs[place] = first, second
        return pairs

    def _read(self, readings: list[Reading], switches: Switches | None) -> list[Trace]:
        """Nobody waits for another's reading, since that could be far behind in the queue."""
        if self.recent is None:
            return self.queue.run(readings, switches)
        with self._lock:
            known = {r: trace for r in readings if (trace := self.recent.get((r, switches)))}
        new = [reading for reading in readings if reading not in known]
        for reading, trace in zip(new, self.queue.run(new, switches), strict=True):
            with self._lock:
                known[reading] = self.recent[reading, switches] = _detached(trace)
        return [known[reading] for reading in readings]


def _detached(trace: Trace) -> Trace:
    """A copy that does not keep its whole batch in memory."""
    return Trace(*(tensor.clone() for tensor in vars(trace).values()))


def _bytes(trace: Trace) -> int:
    return sum(tensor.nbytes for tensor in vars(trace).values())


def _size(reading: Reading) -> int:
    return 4 + reading.size


def _batches(shortest_first: Sequence[Reading]) -> Iterator[list[Reading]]:
    batch: list[Reading] = []
    for reading in shortest_first:
        too_many = (len(batch) + 1) * _size(reading) > BATCH_WORDS
        if batch and (too_many or _size(reading) > 1.5 * _size(batch[0])):
            yield batch
            batch = []
        batch.append(reading)
    if batch:
        yield batch
