"""Any model on the best device, with the CPU behind it."""

import inspect
import logging
import math
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar

from demn.errors import DemnError
from demn.inference import device

Loaded = TypeVar("Loaded")
Result = TypeVar("Result")

NOTE_SECONDS = 60
_log = logging.getLogger(__name__)


class Fallback(Generic[Loaded]):
    """`load(kind)` makes the model on a device. It takes `device.turn` itself, so that it can
    do its slow work on the CPU without holding up the other models."""

    def __init__(self, load: Callable[[str], Loaded]) -> None:
        self._load = load
        self._remark = ("", -math.inf)  # and when it was made
        self.device = device.choose()
        if self.device.kind == "cpu":
            self.current = self._spare
            return
        try:
            self.current = load(self.device.kind)
            return
        except DemnError:
            raise
        except Exception as error:
            fault = device.diagnose(error)
        self._leave_gpu(fault)

    @property
    def notes(self) -> list[str]:
        """What the page should say about the GPU."""
        remark, when = self._remark
        recent = time.monotonic() - when < NOTE_SECONDS
        return [note for note in (self.device.note, remark * recent) if note]

    def attempt(self, work: Callable[[Loaded], Result]) -> Result:
        """What fails on the GPU is done again on the CPU. The GPU is to blame only if that works,
        so a failure needs no particular type or message, and bad input cannot cost us the GPU."""
        if self.device.kind == "cpu":
            return work(self.current)
        try:
            with device.turn(self.device.kind):
                return work(self.current)
        except DemnError:
            raise
        except Exception as error:
            fault = device.diagnose(error)
        # Outside the handler, whose traceback would keep the failed work's tensors alive.
        result = work(self._spare)
        if fault.passing:
            self.remark(f"The GPU {fault.event}, so recent stories were read on the CPU.")
        else:
            self._leave_gpu(fault)
        return result

    def remark(self, note: str) -> None:
        if note not in self.notes:
            _log.warning("%s", note)
        self._remark = (note, time.monotonic())

    @cached_property
    def _spare(self) -> Loaded:
        return self._load("cpu")

    def _leave_gpu(self, fault: device.Fault) -> None:
        """For good: after most CUDA errors, nothing more can run in this process."""
        kind, self.current = self.device.kind, self._spare
        self.device = device.instead_of_gpu(fault)
        device.release(kind)


def on_best_device(build: Callable[[], Any]) -> Any:
    """`build` makes a model on the device that `device.choose` names. Its methods must return
    values that are on the CPU. On a GPU, each call of one is an `attempt`."""

    def load(kind: str) -> Any:
        with device.pinned(kind), device.turn(kind):
            return build()

    fallback = Fallback(load)
    return (
        _Guarded(fallback) if fallback.notes or fallback.device.kind != "cpu" else fallback.current
    )


def notes_on(model: object) -> list[str]:
    """For what `on_best_device` gave."""
    return model.fallback.notes if isinstance(model, _Guarded) else []


def device_of(model: object) -> device.Device:
    """For what `on_best_device` gave."""
    return model.fallback.device if isinstance(model, _Guarded) else device.Device("cpu", "CPU")


class _Guarded:
    def __init__(self, fallback: Fallback[Any]) -> None:
        self.fallback = fallback

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.fallback.current, name)
        if self.fallback.device.kind == "cpu" or not inspect.ismethod(found):
            return found

        def call(*arguments: Any, **options: Any) -> Any:
            # A second attempt must find the whole of a stream.
            kept = [list(each) if isinstance(each, Iterator) else each for each in arguments]
            return self.fallback.attempt(lambda model: getattr(model, name)(*kept, **options))

        return call
