"""The queue in front of a resident model: one thread, which serves visitors in turn."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from demn.errors import BusyError, VisitorLeftError
from demn.inference import visitors
from demn.inference.visitors import Visitor
from demn.progress import chunks

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_QUEUED = 160  # people's requests that may wait
MAX_QUEUED_PER_ADDRESS = 120
MAX_QUEUED_PER_VISITOR = 8  # where visitors can be told apart
FILES_YIELD = 0.15  # seconds after a person's turn, in which their page is drawn
FILES_WAIT = 2.0  # seconds, at most, however many people there are


@dataclass(eq=False)
class _Request:
    visitor: Visitor
    items: Sequence[Any]
    setting: Hashable
    alone: bool = False
    results: list[Any] = field(default_factory=list)
    outcome: Future[list[Any]] = field(default_factory=Future)


class Queue(Generic[Item, Result]):
    """Runs `work(items, setting)` on batches whose items' `size` adds up to `batch` at most.
    A file's batches stop at `file_batch`, because a person who arrives must wait for one.
    A request is cut only at multiples of `step` items, so that each core gets as many."""

    def __init__(
        self,
        work: Callable[[list[Item], Any], Sequence[Result]],
        size: Callable[[Item], int] = lambda _: 1,
        batch: int = 1,
        file_batch: int = 1,
        step: int = 1,
    ) -> None:
        self._work, self._size, self._step = work, size, step
        self.batch, self.file_batch = batch, file_batch
        self.answered = 0  # requests
        self._waiting: list[_Request] = []
        self._changed = threading.Condition()
        self._last_turn: dict[Hashable, float] = {}  # by address, and by visitor
        self._person_served = self._file_served = 0.0
        threading.Thread(target=self._serve, daemon=True).start()

    def __len__(self) -> int:
        return len(self._waiting)

    def run(
        self, items: Sequence[Item], setting: Hashable = None, *, alone: bool = False
    ) -> list[Result]:
        """Blocks until each item has its result. Only equal settings share a batch."""
        if not items:
            return []
        request = _Request(visitors.current(), items, setting, alone)
        with self._changed:
            self._drop_abandoned()
            if self._is_full_for(request.visitor):
                raise BusyError("The model is busy. Try again in a few seconds.")
            if request.visitor.background and not any(r.visitor.background for r in self._waiting):
                self._file_served = time.monotonic()
            self._waiting.append(request)
            self._changed.notify()
        return request.outcome.result()

    def _is_full_for(self, visitor: Visitor) -> bool:
        alike = [r.visitor for r in self._waiting if r.visitor.background == visitor.background]
        names = [other.name for other in alike if other.address == visitor.address]
        return (
            len(alike) >= MAX_QUEUED
            or len(names) >= MAX_QUEUED_PER_ADDRESS
            or (bool(visitor.name) and names.count(visitor.name) >= MAX_QUEUED_PER_VISITOR)
        )

    def _drop_abandoned(self) -> None:
        for request in [r for r in self._waiting if not r.visitor.is_present()]:
            self._finish(request, VisitorLeftError("The connection was lost. Try again."))

    def _finish(self, request: _Request, error: Exception | None = None) -> None:
        if request in self._waiting:
            self._waiting.remove(request)
            if error:
                request.outcome.set_exception(error)
            else:
                self.answered += 1
                request.outcome.set_result(request.results)

    def _serve(self) -> None:
        while True:
            self._work_on(self._next_batch())

    def _work_on(self, parts: dict[_Request, list[Item]]) -> None:
        first = next(iter(parts))
        try:
            results = iter(self._work([i for part in parts.values() for i in part], first.setting))
        except Exception as error:
            with self._changed:
                if len(parts) == 1:
                    self._finish(first, error)
                for request in parts:  # so that only the one at fault fails
                    request.alone = True
            return
        with self._changed:
            for request, part in parts.items():
                request.results += [next(results) for _ in part]
                if len(request.results) == len(request.items):
                    self._finish(request)
            if not first.visitor.background:
                self._person_served = time.monotonic()

    def _next_batch(self) -> dict[_Request, list[Item]]:
        with self._changed:
            while not (due := self._due()):
                self._changed.wait(FILES_YIELD / 3 if self._waiting else None)
            first = self._take_turn(due)
            limit = self.file_batch if first.visitor.background else self.batch
            parts = {first: self._part(first, self.batch if first.alone else limit)}
            room = limit - sum(map(self._size, parts[first]))
            due = [r for r in due if r.setting == first.setting and not (r.alone or first.alone)]
            while fitting := [r for r in due if self._fits(r, room)]:
                request = self._take_turn(fitting)
                due.remove(request)
                parts[request] = self._part(request, room)
                room -= sum(map(self._size, parts[request]))
            return parts

    def _due(self) -> list[_Request]:
        """People, or else files."""
        self._drop_abandoned()
        people = [request for request in self._waiting if not request.visitor.background]
        files = [request for request in self._waiting if request.visitor.background]
        now = time.monotonic()
        is_quiet = not people and now - self._person_served > FILES_YIELD
        if files and (is_quiet or now - self._file_served > FILES_WAIT):
            self._file_served = now
            return files
        return people

    def _take_turn(self, requests: list[_Request]) -> _Request:
        """Takes out the one whose address, and then whose visitor, has gone longest unserved."""

        def keys(request: _Request) -> list[Hashable]:
            who = request.visitor
            return [(who.background, who.address), (who.background, who.address, who.name)]

        known = {key for request in self._waiting for key in keys(request)}
        turns = self._last_turn = {key: self._last_turn.get(key, 0) for key in known}
        chosen = min(requests, key=lambda request: [turns[key] for key in keys(request)])
        turns |= dict.fromkeys(keys(chosen), time.monotonic())
        requests.remove(chosen)
        return chosen

    def _fits(self, request: _Request, room: int) -> bool:
        return sum(map(self._size, request.items[len(request.results) :])) <= room

    def _part(self, request: _Request, room: int) -> list[Item]:
        """The request's next items: as many as fit, and at least one step."""
        part: list[Item] = []
        for some in chunks(request.items[len(request.results) :], self._step):
            room -= sum(map(self._size, some))
            if part and room < 0:
                break
            part += some
        return part
