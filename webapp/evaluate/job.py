"""Scores an upload on a thread of its own, so that a rerun or a visit elsewhere loses nothing."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import replace

from demn.engine import engine
from demn.errors import DemnError, VisitorLeftError
from demn.evaluation.summary import summarise
from demn.inference import visitors
from demn.inference.results import Prediction
from demn.inference.visitors import Visitor
from webapp.evaluate.results import Results
from webapp.shared.upload import Chosen

CHUNK = 8
RETURN_WITHIN = 120  # seconds; as long as Streamlit keeps a disconnected session

_log = logging.getLogger(__name__)


class Job:
    def __init__(self, chosen: Chosen, model: str, visitor: Visitor) -> None:
        self.chosen = chosen
        self.model = model
        self.predictions: list[Prediction] = []
        self.results: Results | None = None  # of the stories scored, once it has stopped
        self.problem = ""
        self._visitor = replace(visitor, background=True)
        self._cancelled = threading.Event()
        self._thread = threading.Thread()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def remaining(self) -> int:
        return len(self.chosen.rows) - len(self.predictions)

    def start(self) -> None:
        """Goes on from the first story that has no verdict."""
        if not self.running:
            self.problem = ""
            self._cancelled.clear()
            self._thread = threading.Thread(target=self._run, daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self) -> None:
        try:
            with visitors.serving(self._visitor):
                self._score()
        except DemnError as error:
            self.problem = str(error)
        except Exception as error:
            _log.exception("Scoring failed")
            self.problem = f"Scoring failed ({type(error).__name__})."
        if done := tuple(self.predictions):
            checkpoint = engine.model(self.model).checkpoint
            report = summarise(done, checkpoint.trained_on)
            rows = self.chosen.rows[: len(done)]
            self.results = Results(self.chosen.name, checkpoint, report, rows, done)

    def _score(self) -> None:
        while self.remaining and self._is_wanted():
            some = [row.story for row in self.chosen.rows[len(self.predictions) :][:CHUNK]]
            with suppress(VisitorLeftError):
                self.predictions += list(engine.predict(some, self.model, chunk=CHUNK))

    def _is_wanted(self) -> bool:
        """Idles while the visitor is away, in case only their connection dropped."""
        deadline = time.monotonic() + RETURN_WITHIN
        while not self._visitor.is_present():
            if self._cancelled.wait(0.5) or time.monotonic() > deadline:
                return False
        return not self._cancelled.is_set()
