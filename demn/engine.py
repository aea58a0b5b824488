"""The resident models. Importing this is cheap: PyTorch arrives with the first model."""

import ctypes
import gc
import logging
import os
import platform
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from cachetools import LRUCache, cached

from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora
from demn.errors import DemnError, DownloadError
from demn.inference import visitors
from demn.inference.results import Explanation, Prediction
from demn.inference.scheduler import Queue
from demn.text.story import Story

if TYPE_CHECKING:
    from demn.inference.predictor import Model

T = TypeVar("T")
REMEMBERED = 64  # explanations; as many other answers are kept beside them
FIRST_RETRY, LONGEST_RETRY = 5.0, 300.0  # seconds after a failed download; each wait doubles

_log = logging.getLogger(__name__)
_WARM_UP = Story(("Ana trained all spring.", "Race day came."), ("She won.", "She slept."))


@dataclass(frozen=True)
class Status:
    state: Literal["idle", "loading", "downloading", "ready", "failed"] = "loading"
    reason: str = ""  # of a failure
    received: int = 0  # bytes of a download
    total: int = 0

    @property
    def pending(self) -> bool:
        return self.state in {"loading", "downloading"}


def memo(size: int) -> Callable[[Hashable, Callable[[], Any]], Any]:
    """Takes a question and the work that answers it. Whoever asks first does the work, and the
    others wait. A failure is not kept, so the next of them takes over."""
    keep = cached(LRUCache(size), lambda question, _: question, condition=threading.Condition())
    return keep(lambda _, work: work())


class Engine:
    """Loads each checkpoint once, however many threads ask, and keeps it on its device."""

    def __init__(self) -> None:
        self.corpus = Status()
        self._models: dict[str, Model] = {}
        self._lecture: dict[str, Queue[Any, Any]] = {}
        self._lecture_notes: dict[str, Callable[[], list[str]]] = {}
        self._statuses: dict[str, Status] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._begun: dict[str, threading.Thread] = {}
        self._retrying: set[str] = set()  # tasks whose last download failed
        self._first_attempt = threading.Event()
        self._explanations, self._answers = memo(REMEMBERED), memo(REMEMBERED)

    @property
    def offered(self) -> list[str]:
        """What the app serves: the built-in checkpoints, the default first, then folders."""
        names = os.environ.get("DEMN_MODELS", "").replace(",", " ").split() or metadata.BUILT_IN
        if unknown := set(names) - set(metadata.BUILT_IN):
            raise DemnError(
                f"DEMN_MODELS names {unknown.pop()}: use {', '.join(metadata.BUILT_IN)}."
            )
        return [name for name in metadata.BUILT_IN if name in names] + list(metadata.SERVED)

    @property
    def preloaded(self) -> list[str]:
        """What a start loads, in order: the small model, the default and folders. Others idle."""
        offered = self.offered
        first = [name for name in reversed(offered) if name in (metadata.SMALL, offered[0])]
        return first + list(metadata.SERVED)

    @property
    def unsettled(self) -> bool:
        """Whether a model or the test set may yet become ready without being asked for."""
        statuses = self.corpus, *map(self.status, self.offered)
        return bool(self._retrying) or any(status.pending for status in statuses)

    def start(self, first: Callable[[], None] = lambda: None) -> None:
        """Once, in the background: runs `first`, then fetches the test set and loads the models."""

        def work() -> None:
            try:
                first()
            finally:
                self._begin("corpus", self._fetch_corpora)
                self._preload()

        self._begin("models", work)

    def wait(self) -> None:
        """Blocks until the first model has loaded or failed."""
        self.start()
        self._first_attempt.wait()

    def status(self, name: str) -> Status:
        is_idle = name in self.offered and name not in self.preloaded
        return self._statuses.get(name, Status("idle" if is_idle else "loading"))

    def answering(self, wanted: str | None = None) -> str | None:
        """The wanted model if it is ready, or else the best one that is.
        Once the engine is started, wanting an idle model begins to load it in the background."""
        if wanted and "models" in self._begun and self.status(wanted).state == "idle":
            self._statuses.setdefault(wanted, Status("loading"))
            self._begin(f"model {wanted}", partial(self._load_after_first, wanted))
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
        from demn.inference.explain import predict

        return predict([self.model(name)], stories, chunk)

    def explain(self, story: Story, name: str) -> Explanation:
        from demn.inference.explain import explain

        text, model = Story(story.plot, story.endings), self.model(name).remembering
        found = self._explanations((name, text), lambda: explain(model, text))
        return replace(found, story=story)

    def verdict(self, story: Story, name: str) -> Prediction:
        """One story's prediction, worked out once for everyone who asks it."""
        from demn.inference.explain import predict

        text, model = Story(story.plot, story.endings), self.model(name).remembering
        found = self._answers((name, text), lambda: next(predict([model], [text])))
        return replace(found, story=story)

    def probe(self, name: str, question: Callable[..., T], *arguments: Hashable) -> T:
        """`question(model, *arguments)`, worked out once for everyone, and after any verdicts."""
        work = partial(question, self.model(name).remembering, *arguments)
        with visitors.in_detail():
            return self._answers((name, question, arguments), work)

    def prepare(self, name: str) -> None:
        """Starts to load one of the lecture's models, once."""
        self._begin(name, lambda: self._attempt_model(name, partial(self._load_lecture, name)))

    def ask(self, name: str, question: Hashable) -> Any:
        """The answer of one of the lecture's models. Blocks until it is loaded."""
        self.prepare(name)
        self._begun[name].join()
        if name not in self._lecture:
            raise DemnError(self.status(name).reason or "The model is still loading.")
        return self._answers((name, question), lambda: self._lecture[name].run([question])[0])

    def device_notes(self, name: str) -> list[str]:
        """What is amiss with the GPU, for one of the lecture's models that has answered."""
        return self._lecture_notes[name]()

    def _begin(self, task: str, work: Callable[[], None]) -> None:
        with self._locks.setdefault(f"begin {task}", threading.Lock()):
            if task not in self._begun:
                self._begun[task] = threading.Thread(target=work, daemon=True)
                self._begun[task].start()

    def _attempt(
        self, what: str, work: Callable[[], object], fail: Callable[[Status], None], wait: float = 0
    ) -> None:
        """Does `work` now and, for as long as a download fails, again in the background."""
        try:
            work()
        except DownloadError as error:
            self._retrying.add(what)
            fail(_failure(DemnError(f"{error} It will be tried again shortly."), what))
            wait = min(2 * wait or FIRST_RETRY, LONGEST_RETRY)
            timer = threading.Timer(wait, self._attempt, (what, work, fail, wait))
            timer.daemon = True
            timer.start()
            return
        except Exception as error:
            fail(_failure(error, what))
        self._retrying.discard(what)

    def _attempt_model(self, name: str, load: Callable[[], object]) -> None:
        self._attempt(f"Checkpoint {name}", load, partial(self._statuses.__setitem__, name))

    def _reporter(self, name: str) -> Callable[[int, int], None]:
        def report(received: int, total: int) -> None:
            self._statuses[name] = Status("downloading", received=received, total=total)

        return report

    def _load(self, name: str, *, quiet: bool) -> "Model":
        checkpoint = Checkpoint.open(name)
        from demn.checkpoint import hub
        from demn.inference.explain import explain
        from demn.inference.predictor import Model

        encoder = checkpoint.config.network.encoder
        if encoder.kind == "deberta":
            hub.fetch(encoder, self._reporter(name) if quiet else None)
        self._statuses[name] = Status("loading")
        model = Model(checkpoint)
        explain(model, _WARM_UP)
        if platform.libc_ver()[0] == "glibc":  # which would keep the weights' freed fp32 copies
            ctypes.CDLL(None).malloc_trim(0)
        return model

    def _preload(self) -> None:
        for name in self.preloaded:
            self._attempt_model(name, partial(self.model, name, quiet=True))
            self._first_attempt.set()
        from demn.checkpoint import hub

        hub.remove_partial_downloads()
        gc.freeze()  # later collections then skip the libraries' million objects

    def _load_after_first(self, name: str) -> None:
        self._first_attempt.wait()
        self._attempt_model(name, partial(self.model, name, quiet=True))

    def _load_lecture(self, name: str) -> None:
        from demn import lecture
        from demn.inference.fallback import notes_on

        model = lecture.load(name, self._reporter(name))
        self._lecture_notes[name] = partial(notes_on, model)
        self._lecture[name] = Queue(lambda questions, _: list(map(model.answer, questions)))
        self._statuses[name] = Status("ready")

    def _fetch_corpora(self) -> None:
        def read(corpus: corpora.Corpus) -> None:
            corpus.fetch()
            corpora.stories(corpus)

        def read_test() -> None:
            read(corpora.TEST)
            self.corpus = Status("ready")

        self.corpus = Status("downloading")
        # It holds the lecture's story, and nothing waits for it.
        self._attempt("The validation set", lambda: read(corpora.VALIDATION), lambda _: None)
        self._attempt("The test set", read_test, partial(setattr, self, "corpus"))


def _failure(error: Exception, what: str) -> Status:
    expected = isinstance(error, DemnError)
    reason = str(error) if expected else f"{what} could not be loaded ({type(error).__name__})."
    _log.warning("%s", reason, exc_info=not expected)
    return Status("failed", reason)


# A module's own object, because any visitor can empty Streamlit's caches.
engine = Engine()
