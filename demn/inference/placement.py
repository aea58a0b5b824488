"""A checkpoint's network on its device, in the fastest precision that keeps its verdicts."""

import math
import time
from collections.abc import Sequence
from functools import cached_property, partial

import torch

from demn import settings
from demn.checkpoint import store
from demn.checkpoint.metadata import Checkpoint
from demn.data import samples
from demn.inference import cores, device
from demn.model import int8, packed
from demn.model.config import Switches
from demn.model.deberta import DebertaEncoder
from demn.model.network import Demn, Trace
from demn.text import language
from demn.text.passage import Reading

MOST_DRIFT = 0.05  # of a score in fp16, on the trial stories
NOTE_SECONDS = 60
_NAMES = {torch.float32: "fp32", torch.bfloat16: "bf16", torch.float16: "fp16", torch.int8: "int8"}


class Placement:
    def __init__(self, source: Checkpoint, *, exact: bool = False) -> None:
        self._source = source
        self._exact = exact or settings.precision() == "fp32"
        self._shortage = ("", -math.inf)  # what was done about it, and when
        self.device = device.choose()
        try:
            self.network, dtype = self._load(self.device.kind)
        except RuntimeError as error:
            if self.device.kind == "cpu" or not _out_of_memory(error):
                raise
            reason = "A GPU is present but unused, because it has too little free memory."
            self.device = device.Device("cpu", "CPU", reason)
            self.network, dtype = self._load("cpu")
        self.precision = _NAMES[dtype]
        # Whether a story's margin is the same in any batch.
        self.steady = self.device.kind == "cpu"
        is_slow = self.device.kind == "cpu" and isinstance(self.network.encoder, DebertaEncoder)
        self.ways = cores.COUNT if is_slow else 1  # the cores that share a batch

    @property
    def notes(self) -> list[str]:
        """What the page should say about the GPU."""
        remedy, when = self._shortage
        recent = time.monotonic() - when < NOTE_SECONDS
        shortage = f"The GPU ran out of memory, so recent stories were read {remedy}."
        return [note for note in (self.device.note, shortage * recent) if note]

    def run(self, readings: Sequence[Reading], switches: Switches | None) -> list[Trace]:
        """A trace for each reading."""
        return cores.share_out(partial(self._run, switches=switches), readings, self.ways)

    @torch.inference_mode()
    def _run(self, readings: Sequence[Reading], switches: Switches | None) -> list[Trace]:
        try:
            return self.network(readings, switches).rows()
        except RuntimeError as error:
            if self.device.kind == "cpu" or not _out_of_memory(error):
                raise
        # Outside the handler, whose traceback would keep the failed pass's tensors alive.
        if half := len(readings) // 2:
            self._shortage = ("in smaller batches", time.monotonic())
            return self._run(readings[:half], switches) + self._run(readings[half:], switches)
        self._shortage = ("on the CPU", time.monotonic())
        return self._spare(readings, switches).rows()

    @cached_property
    def _spare(self) -> Demn:
        return self._load("cpu")[0]

    def _load(self, kind: str) -> tuple[Demn, torch.dtype]:
        network = store.load(self._source).to(kind)
        if not isinstance(network.encoder, DebertaEncoder):
            return network, torch.float32
        if kind == "cpu":
            dtype = torch.float32 if self._exact else _cpu_dtype(self._source)
            network.encoder.apart = True
            network.encoder.backbone.freeze(dtype, pack=packed.AVAILABLE)
            return network, dtype
        if not self._exact:
            if holds_in_fp16(network):
                return network, torch.float16
            self._exact = True
            return self._load(kind)
        network.encoder.backbone.freeze(torch.float32, pack=False)
        return network, torch.float32


def _cpu_dtype(source: Checkpoint) -> torch.dtype:
    if packed.bfloat16_is_steady():
        return torch.bfloat16
    return torch.int8 if source.config.int8 and int8.available() else torch.float32


@torch.no_grad()
def holds_in_fp16(network: Demn) -> bool:
    """Turns the backbone to fp16, and says whether that left the examples' scores in place."""
    assert isinstance(network.encoder, DebertaEncoder)
    trial = [r for each in language.parse_all(samples.examples()[:8]) for r in each.readings()]
    before = network(trial).scores
    network.encoder.backbone.freeze(torch.float16, pack=False)
    return bool(((network(trial).scores - before).abs() < MOST_DRIFT).all())


def _out_of_memory(error: RuntimeError) -> bool:
    """MPS, and CUDA's libraries, say so only in their messages."""
    return any(sign in str(error).lower() for sign in ("out of memory", "alloc_failed"))
