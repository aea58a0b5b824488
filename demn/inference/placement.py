"""A checkpoint's network on its device, in the fastest precision that keeps its verdicts."""

from collections.abc import Sequence
from functools import partial

import torch

from demn import settings
from demn.checkpoint import store
from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.inference import cores, device
from demn.inference.fallback import Fallback
from demn.inference.gpu import OnGpu
from demn.model import int8, packed
from demn.model.batch import READINGS
from demn.model.config import Switches
from demn.model.deberta import DebertaEncoder
from demn.model.network import Trace
from demn.progress import chunks
from demn.text import language
from demn.text.passage import Reading

_LONG = 128  # words in a reading, past which a GPU's batch is kept small
PRECISIONS = {
    torch.float32: "fp32",
    torch.bfloat16: "bf16",
    torch.float16: "fp16",
    torch.int8: "int8",
}


class OnCpu:
    steady = True  # a story's margin is the same in any batch
    ways = 1  # the cores that share a batch
    graphs = None

    def __init__(self, source: Checkpoint, *, exact: bool) -> None:
        self.network, self.dtype = store.load(source), torch.float32
        if isinstance(encoder := self.network.encoder, DebertaEncoder):
            self.dtype, self.ways = torch.float32 if exact else _cpu_dtype(source), cores.COUNT
            encoder.apart = True
            if self.dtype == torch.int8:
                encoder.step = 8
                # On one core, so that the machine's number of cores cannot change the rounding.
                trial = partial(cores.share_out, partial(self._read, switches=None), _sample(), 1)
                encoder.backbone.freeze_in_int8(trial)
            else:
                encoder.backbone.freeze(self.dtype, pack=packed.AVAILABLE)

    def read(self, readings: Sequence[Reading], switches: Switches | None) -> list[Trace]:
        return cores.share_out(partial(self._read, switches=switches), readings, self.ways)

    @torch.inference_mode()
    def _read(self, readings: Sequence[Reading], switches: Switches | None) -> list[Trace]:
        return self.network(readings, switches).rows()


class Placement(Fallback[OnCpu | OnGpu]):
    def __init__(self, source: Checkpoint, *, exact: bool = False) -> None:
        exact = exact or settings.precision() == "fp32"

        def load(kind: str) -> OnCpu | OnGpu:
            return OnCpu(source, exact=exact) if kind == "cpu" else OnGpu(source, kind, exact=exact)

        super().__init__(load)

    @property
    def precision(self) -> str:
        return PRECISIONS[self.current.dtype]

    def run(self, readings: Sequence[Reading], switches: Switches | None) -> list[Trace]:
        """A trace for each reading."""
        if self.device.kind == "cpu":
            return self.current.read(readings, switches)
        found: dict[Reading, Trace] = {}
        left = sorted(dict.fromkeys(readings), key=lambda reading: -reading.size)
        while left:
            count = READINGS[-2 if left[0].size > _LONG else -1]
            some, left = left[:count], left[count:]
            traces = self.attempt(partial(self._read, readings=some, switches=switches))
            found.update(zip(some, traces, strict=True))
        return [found[reading] for reading in readings]

    def _read(
        self, on: OnCpu | OnGpu, readings: list[Reading], switches: Switches | None
    ) -> list[Trace]:
        """In smaller shapes, if a GPU is short of memory."""
        smaller = max((count for count in READINGS if count < len(readings)), default=0)
        try:
            return on.read(readings, switches)
        except RuntimeError as error:
            if isinstance(on, OnCpu) or not smaller or not device.out_of_memory(error):
                raise
        self.remark("The GPU ran out of memory, so recent stories were read in smaller batches.")
        parts = chunks(readings, smaller)
        return [trace for some in parts for trace in self._read(on, some, switches)]


def _sample() -> list[Reading]:
    """A reading each of a few stories."""
    return [next(passage.readings()) for passage in language.parse_all(samples.examples()[:4])]


def _cpu_dtype(source: Checkpoint) -> torch.dtype:
    if packed.bfloat16_is_steady():
        return torch.bfloat16
    return torch.int8 if source.config.int8 and int8.available() else torch.float32
