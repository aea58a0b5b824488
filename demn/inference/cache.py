"""Recent answers, kept so that equal questions cost one piece of work."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from demn.errors import VisitorLeftError

T = TypeVar("T")


class Cache:
    def __init__(self, size: int) -> None:
        self._done: Recent[Any] = Recent(size, lambda _: 1)
        self._under_way: dict[Hashable, Future[Any]] = {}
        self._lock = threading.Lock()

    def get(self, question: Hashable, work: Callable[[], T]) -> T:
        """Whoever asks first does the work, and the others wait. A failure is not kept."""
        while True:
            with self._lock:
                if found := self._done.find([question]):
                    return found[question]
                mine: Future[T] = Future()
                shared = self._under_way.setdefault(question, mine)
            if shared is mine:
                return self._answer(question, work, mine)
            if not isinstance(shared.exception(), VisitorLeftError):  # else take the work over
                return shared.result()

    def _answer(self, question: Hashable, work: Callable[[], T], outcome: Future[T]) -> T:
        try:
            answer = work()
        except BaseException as error:
            with self._lock:
                del self._under_way[question]
            outcome.set_exception(error)
            raise
        with self._lock:
            del self._under_way[question]
            self._done.keep({question: answer})
        outcome.set_result(answer)
        return answer


class Recent(Generic[T]):
    """The values used last, as far as their sizes add up to `most`. Nobody waits for another's
    work here, since that could be far behind in a queue."""

    def __init__(self, most: float, size: Callable[[T], int]) -> None:
        self._most, self._size, self._held = most, size, 0
        self._values: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, keys: Iterable[Hashable]) -> dict[Hashable, T]:
        with self._lock:
            found = {key: self._values[key] for key in keys if key in self._values}
            for key in found:
                self._values.move_to_end(key)
            return found

    def keep(self, values: Mapping[Hashable, T]) -> None:
        with self._lock:
            for key, value in values.items():
                if key not in self._values:
                    self._values[key] = value
                    self._held += self._size(value)
            while self._held > self._most:
                self._held -= self._size(self._values.popitem(last=False)[1])
