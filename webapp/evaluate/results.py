"""One checkpoint's verdicts on a set of stories: their filters and orders, and their files."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from demn.checkpoint import metadata
from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora, named
from demn.errors import reported
from demn.evaluation.slices import is_right
from demn.evaluation.summary import Report
from demn.files import Format, StoryRow, story_cells, stream_table
from demn.files.cells import text
from demn.files.workbook import fits_a_cell
from demn.inference.results import Prediction
from demn.inference.sampling import CLOSE_CALL
from demn.text.warnings import is_english

TEST_SET = "Story Cloze 2016 test set"
FITTING = {"both": "Both fit", "neither": "Neither fits"}
ORDERS: dict[str, Callable[[Prediction], float]] = {
    "In the file's order": lambda _: 0,
    "Least sure first": lambda p: abs(p.margin),
    "Most sure first": lambda p: -abs(p.margin),
    "Worst mistakes first": lambda p: {1: p.margin, 2: -p.margin, None: 0}[p.story.answer],
}


@dataclass(frozen=True, eq=False)
class Results:
    """A story goes by its place in `rows`."""

    source: str  # may be a file's name
    checkpoint: Checkpoint
    report: Report
    rows: Sequence[StoryRow] = ()  # none where only the scores are at hand
    predictions: Sequence[Prediction] = ()  # one for each row
    endings_alone: dict[int, float] = field(default_factory=dict)  # margins, once asked for
    token: str = field(default_factory=secrets.token_urlsafe)  # in its download links

    @property
    def model(self) -> str:
        return metadata.title(self.checkpoint.name)

    def was_trained_on(self, prediction: Prediction) -> bool:
        return prediction.story.plot_hash in self.checkpoint.trained_on

    @cached_property
    def filters(self) -> dict[str, list[int]]:
        tests: dict[str, Callable[[Prediction], bool]] = {
            "All": lambda _: True,
            "Wrong": lambda p: is_right(p) is False,
            "Right": lambda p: is_right(p) is True,
            "Close calls": lambda p: abs(p.margin) < CLOSE_CALL,
            FITTING["both"]: lambda p: p.fitting == "both",
            FITTING["neither"]: lambda p: p.fitting == "neither",
            "Trained on": self.was_trained_on,
            "Not English": lambda p: not is_english(p.story),
        }
        return {
            name: [place for place, each in enumerate(self.predictions) if keeps(each)]
            for name, keeps in tests.items()
        }

    def arranged(self, places: Iterable[int], search: str, order: str) -> list[int]:
        def matches(place: int) -> bool:
            story = self.rows[place].story
            fields = story.id, " ".join(story.plot), *story.endings
            return any(wanted in each.casefold() for each in fields)

        wanted = search.strip().casefold()
        found = sorted(filter(matches, places) if wanted else places)
        return sorted(found, key=lambda place: ORDERS[order](self.predictions[place]))

    @cached_property
    def fits_a_workbook(self) -> bool:
        cells = (
            cell for row in self.rows for cell in (row.story.id, *row.extras, *row.extras.values())
        )
        return all(fits_a_cell(cell if isinstance(cell, str) else text(cell)) for cell in cells)

    def export(self, format: Format) -> Iterator[bytes]:
        return stream_table(self._exported_rows, format)

    def _exported_rows(self) -> Iterator[dict[str, object]]:
        identity = self.checkpoint.identity
        return (
            story_cells(
                row.story,
                {
                    "checkpoint": prediction.checkpoint,
                    "checkpoint_identity": identity,
                    "choice": prediction.choice,
                    "probability1": prediction.probabilities[0],
                    "probability2": prediction.probabilities[1],
                    "margin": prediction.margin,
                    **_fit_cells(prediction),
                    "correct": is_right(prediction),
                    "trained_on": self.was_trained_on(prediction),
                    "warnings": " ".join(prediction.warnings),
                },
                row.extras,
            )
            for row, prediction in zip(self.rows, self.predictions, strict=True)
        )


def _fit_cells(prediction: Prediction) -> dict[str, object]:
    if not prediction.fits:
        return {}
    return {"fits1": prediction.fits[0], "fits2": prediction.fits[1], "fitting": prediction.fitting}


@cache
def recorded(name: str, *, with_stories: bool) -> Results | None:
    """What `demn evaluate --record` left in the checkpoint, if it has been run. It needs no model
    in memory."""
    checkpoint = Checkpoint.open(name)
    if "test" not in checkpoint.scores:
        return None
    rows = named.corpus_rows(corpora.TEST) if with_stories else []
    lacking = f"Checkpoint {name} lacks some test-set results: run `demn evaluate --record`."
    with reported(lacking, KeyError):
        predictions = [
            Prediction(row.story, name, checkpoint.margins[row.story.id].margin) for row in rows
        ]
    return Results(TEST_SET, checkpoint, checkpoint.scores["test"], rows, predictions)
