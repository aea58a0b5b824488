"""One checkpoint's verdicts on a set of stories, as a table and as files."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import pandas as pd

from demn.checkpoint.metadata import Checkpoint
from demn.data import corpora
from demn.errors import DemnError
from demn.evaluation.summary import Report
from demn.files import Format, StoryRow, story_cells, stream_table
from demn.files.cells import text
from demn.files.workbook import fits_a_cell
from demn.inference.results import Prediction
from demn.inference.sampling import CLOSE_CALL
from demn.text.warnings import is_english

TEST_SET = "Story Cloze 2016 test set"
_OUTCOMES = {True: "✓ right", False: "✗ wrong", None: ""}
_FILTERS: dict[str, Callable[[pd.DataFrame], Any]] = {
    "Wrong": lambda table: table["result"] == _OUTCOMES[False],
    "Right": lambda table: table["result"] == _OUTCOMES[True],
    "Close calls": lambda table: table["margin"].abs() < CLOSE_CALL,
    "Trained on": lambda table: table["trained_on"],
    "Not English": lambda table: ~table["english"],
}


@dataclass(frozen=True, eq=False)
class Results:
    source: str  # may be a file's name
    checkpoint: Checkpoint
    report: Report
    rows: Sequence[StoryRow] = ()  # none where only the scores are at hand
    predictions: Sequence[Prediction] = ()  # one for each row
    token: str = field(default_factory=secrets.token_urlsafe)  # in its download links

    @cached_property
    def table(self) -> pd.DataFrame:
        """Indexed by each story's place in `rows`."""
        return pd.DataFrame(
            {
                "open": f"Row {row.row}",
                "row": row.row,
                "id": row.story.id,
                "choice": str(prediction.choice or "tie"),
                "confidence": 100 * max(prediction.probabilities),
                "margin": prediction.margin,
                "answer": str(row.story.answer or ""),
                "result": _OUTCOMES[_is_right(prediction)],
                "plot": " ".join(row.story.plot),
                "ending1": row.story.endings[0],
                "ending2": row.story.endings[1],
                "trained_on": row.story.plot_hash in self.checkpoint.trained_on,
                "english": is_english(row.story),
            }
            for row, prediction in zip(self.rows, self.predictions, strict=True)
        )

    @property
    def filters(self) -> list[str]:
        """Those that leave at least one story."""
        return [name for name, keeps in _FILTERS.items() if keeps(self.table).any()]

    def filtered(self, kind: str, search: str) -> pd.DataFrame:
        table = self.table[_FILTERS[kind](self.table)] if kind in _FILTERS else self.table
        if not (search := search.strip()):
            return table
        found = pd.Series(False, table.index)
        for name in "id", "plot", "ending1", "ending2":
            found |= table[name].str.contains(search, case=False, regex=False)
        return table[found]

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
                    "correct": _is_right(prediction),
                    "trained_on": row.story.plot_hash in self.checkpoint.trained_on,
                    "warnings": " ".join(prediction.warnings),
                },
                row.extras,
            )
            for row, prediction in zip(self.rows, self.predictions, strict=True)
        )


def _is_right(prediction: Prediction) -> bool | None:
    return prediction.choice == prediction.story.answer if prediction.story.answer else None


@cache
def recorded(name: str, *, with_stories: bool) -> Results:
    """What `demn evaluate --record` left in the checkpoint. It needs no model in memory."""
    checkpoint = Checkpoint.open(name)
    stories = corpora.stories(corpora.TEST) if with_stories else ()
    try:
        report = checkpoint.scores["test"]
        predictions = [Prediction(s, name, checkpoint.margins[s.id].margin) for s in stories]
    except KeyError as error:
        raise DemnError(
            f"Checkpoint {name} has no test-set results: run `demn evaluate --record`."
        ) from error
    rows = [StoryRow(row, story, {}) for row, story in enumerate(stories, 2)]  # under a header
    return Results(TEST_SET, checkpoint, report, rows, predictions)
