"""A set as tables. Each row carries its story's text and the checkpoint's identity."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from demn.errors import DemnError
from demn.files import Format, story_cells, stream_table
from demn.inference.results import probabilities_of
from demn.review.constants import ANSWERS
from demn.review.records import Entry, Judgment, Records
from demn.text.story import Story

FORMAT = 2
Table = Literal["judgments", "stories", "settled", "training"]
Row = dict[str, object]


def export(records: Records, table: Table, format: Format) -> Iterator[bytes]:
    if next(rows(records, table), None) is None:
        raise DemnError(f"There is nothing in the table of {table} yet.")
    return stream_table(lambda: rows(records, table), format)


def rows(records: Records, table: Table) -> Iterator[Row]:
    """`answer` is the file's label, except in `settled` and `training`, where it is the outcome."""
    for entry in records.entries:
        if table == "judgments":
            for judgment in entry.judgments:
                name = records.members[judgment.annotator_id].name
                yield _row(records, entry, entry.label, _judgment(name, judgment))
        elif table == "stories":
            yield _row(records, entry, entry.label, _votes(entry))
        else:
            answer = {"1": 1, "2": 2}.get(entry.outcome or "")
            results = {"original_answer": entry.label} | _votes(entry)
            if table == "training":
                results |= {"twin_by": None}
            if answer or (entry.outcome and table == "training"):
                yield _row(records, entry, answer, results)
            if table == "training":
                yield from _twins(records, entry, _cells(records, entry, results))


def _twins(records: Records, entry: Entry, original: Row) -> Iterator[Row]:
    """The accepted ones. The `original`'s votes and verdict are blank for them."""
    first, second = entry.endings
    for n, twin in enumerate((twin for twin in entry.twins if twin.accepted), 1):
        story = Story(tuple(twin.plot), (first, second), f"{entry.name}-twin{n}", twin.answer)
        cells = {
            "story_number": entry.number,
            "outcome": twin.answer,
            "twin_by": records.members[twin.annotator_id].name,
            "export_format": FORMAT,
        }
        yield story_cells(story, dict.fromkeys(original) | cells, entry.extras)


def _row(records: Records, entry: Entry, answer: int | None, results: Row) -> Row:
    first, second = entry.endings
    story = Story(tuple(entry.plot), (first, second), entry.name, answer)
    return story_cells(story, _cells(records, entry, results), entry.extras)


def _cells(records: Records, entry: Entry, results: Row) -> Row:
    margin = entry.margin
    return {
        "story_number": entry.number,
        **results,
        "model_choice": answer_cell(entry.model),
        "model_margin": margin,
        "model_probability_1": None if margin is None else probabilities_of(margin)[0],
        "checkpoint": records.checkpoint,
        "checkpoint_identity": entry.identity,
        "export_format": FORMAT,
    }


def _judgment(name: str, judgment: Judgment) -> Row:
    return {
        "annotator": name,
        "blind_answer": answer_cell(judgment.blind),
        "revised_answer": answer_cell(judgment.revised),
        "shown_first": 2 if judgment.swapped else 1,
        "model_right": judgment.model_right,
        "highlights_sensible": judgment.highlights_sensible,
        "cause": judgment.cause,
        "note": judgment.note,
        "excluded": judgment.excluded,
        "judged_at": timestamp(judgment.judged_at),
        "revealed_at": timestamp(judgment.revealed_at),
    }


def _votes(entry: Entry) -> Row:
    votes: Row = {f"votes_{answer}": entry.answers.count(answer) for answer in ANSWERS}
    by = "owner" if entry.ruling else "agreement" if entry.outcome else None
    outcome = answer_cell(entry.outcome)
    return votes | {"disputed": entry.disputed, "outcome": outcome, "settled_by": by}


def answer_cell(answer: str | None) -> int | str | None:
    """An ending is a number, as in the column `answer`, so that any two can be compared."""
    return int(answer) if answer and answer.isdecimal() else answer


def timestamp(moment: datetime | None) -> str | None:
    return moment.replace(tzinfo=UTC).isoformat(timespec="milliseconds") if moment else None
