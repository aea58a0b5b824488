"""The resident models. Importing this is cheap: PyTorch arrives with the first model."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from demn import catalogue, corpora
from demn.catalogue import Checkpoint
from demn.errors import DemnError
from demn.explanation import Explanation, Prediction
from demn.story import Story

if TYPE_CHECKING:
    from demn.predictor import Model

_log = logging.getLogger(__name__)
_WARM_UP = Story(("Ana trained all spring.", "Race day came."), ("She won.", "She slept."))


@dataclass(frozen=True)
class Status:
    state: Literal["loading", "downloading", "ready", "failed"] = "loading"
    reason: str = ""  # of a failure
    received: int = 0  # bytes of a download
    total: int = 0

    @property
    def pending(self) -> bool:
        return self.state in {"loading", "downloading"}


class Engine:
    """Loads each checkpoint once, however many threads ask, and keeps it on its device."""

    def __init__(self) -> None:
        self.corpus = Status()
        self._models: dict[str, Model] = {}
        self._statuses: dict[str, Status] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._started = threading.Lock()
        self._first_attempt = threading.Event()
        self.explain = lru_cache(maxsize=64)(self._explain)

    @property
    def offered(self) -> list[str]:
        """The built-in checkpoints that the app serves, the default first."""
        names = os.environ.get("DEMN_MODELS", "").replace(",", " ").split() or catalogue.BUILT_IN
        if unknown := set(names) - set(catalogue.BUILT_IN):
            raise DemnError(
                f"DEMN_MODELS names {unknown.pop()}: use {', '.join(catalogue.BUILT_IN)}."
            )
        return [name for name in catalogue.BUILT_IN if name in names]

    def start(self) -> None:
        """In the background, loads the models, the small one first, and fetches the test set."""
        if self._started.acquire(blocking=False):
            for work in self._load_offered, self._fetch_corpus:
                threading.Thread(target=work, daemon=True).start()

    def wait(self) -> None:
        """Blocks until the first model has loaded or failed."""
        self.start()
        self._first_attempt.wait()

    def status(self, name: str) -> Status:
        return self._statuses.get(name, Status())

    def answering(self, wanted: str | None = None) -> str | None:
        """The wanted model if it is ready, or else the best one that is."""
        return next((name for name in (wanted, *self.offered) if name in self._models), None)

    def model(self, name: str, *, quiet: bool = False) -> "Model":
        """Blocks until the checkpoint is loaded. `quiet` sends download progress to `status`."""
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._models:
                self._models[name] = self._load(name, quiet=quiet)
                self._statuses[name] = Status("ready")
        return self._models[name]

    def predict(
        self, stories: Iterable[Story], name: str, chunk: int = 128
    ) -> Iterator[Prediction]:
        from demn.explain import predict

        return predict([self.model(name)], stories, chunk)

    def _explain(self, story: Story, name: str) -> Explanation:
        from demn.explain import explain

        return explain(self.model(name), story)

    def _load(self, name: str, *, quiet: bool) -> "Model":
        checkpoint = Checkpoint.open(name)
        from demn import hub
        from demn.explain import explain
        from demn.predictor import Model

        def report(received: int, total: int) -> None:
            self._statuses[name] = Status("downloading", received=received, total=total)

        encoder = checkpoint.config.network.encoder
        if encoder.kind == "deberta":
            hub.fetch(encoder, report if quiet else None)
        self._statuses[name] = Status("loading")
        model = Model(checkpoint)
        explain(model, _WARM_UP)
        return model

    def _load_offered(self) -> None:
        for name in reversed(self.offered):
            try:
                self.model(name, quiet=True)
            except Exception as error:
                self._statuses[name] = _failure(error, f"Checkpoint {name} could not be loaded")
            self._first_attempt.set()

    def _fetch_corpus(self) -> None:
        try:
            self.corpus = Status("downloading")
            corpora.TEST.fetch()
            corpora.stories(corpora.TEST)
            self.corpus = Status("ready")
        except Exception as error:
            self.corpus = _failure(error, "The test set could not be read")
        try:
            corpora.VALIDATION.fetch()  # it holds the lecture's story
        except DemnError as error:
            _log.warning("%s", error)


def _failure(error: Exception, what: str) -> Status:
    expected = isinstance(error, DemnError)
    reason = str(error) if expected else f"{what} ({type(error).__name__})."
    _log.warning("%s", reason, exc_info=not expected)
    return Status("failed", reason)


# A module's own object, because any visitor can empty Streamlit's caches.
engine = Engine()
