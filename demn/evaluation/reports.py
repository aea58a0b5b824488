"""What `demn evaluate` and `demn compare` report of a file, as JSON and in words."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from demn.evaluation import comparison, formatting, measure, slices
from demn.evaluation.comparison import Comparison
from demn.evaluation.slices import Slicing
from demn.evaluation.summary import Report, summarise
from demn.files import StoryRow
from demn.files.cells import quoted
from demn.inference.explain import endings_alone, name_of, predict
from demn.inference.predictor import Model
from demn.inference.results import Prediction
from demn.progress import track

_IDS_SHOWN = 20


def score(models: Sequence[Model], rows: Iterable[StoryRow]) -> Iterable[Prediction]:
    return predict(models, (row.story for row in track(rows, "scoring")))


def evaluation(
    models: Sequence[Model], predictions: Iterable[Prediction], *, probe: bool = False
) -> Report:
    """Streams, unless `probe` asks for the measurements that read the stories again."""
    report: Report = {"checkpoint": name_of(models)}
    if len(models) > 1:
        report["ensemble"] = [model.checkpoint.name for model in models]
    trained_on = frozenset(plot for model in models for plot in model.checkpoint.trained_on)
    if not probe:
        return report | summarise(predictions, trained_on)
    [model], predictions = models, list(predictions)
    report |= summarise(predictions, trained_on) | measure.probe_sample(model, predictions)
    return report | measure.support_deletions(model, [p.story for p in predictions])


def sliced(
    models: Sequence[Model],
    rows: Sequence[StoryRow],
    predictions: Sequence[Prediction],
    by: Slicing,
) -> Report:
    alone = partial(endings_alone, models, (row.story for row in rows))
    found = slices.worst_first(by.values(rows, predictions, alone), predictions)
    return {"by": by.name, "slices": {each.value: each.to_json() for each in found}}


def compared(models: Sequence[Model], rows: Sequence[StoryRow], by: Slicing | None) -> Report:
    """Without `by`, the slices are those of the text. Any others go by the first model."""
    both = Comparison(*(list(score([model], rows)) for model in models))
    [whole] = both.slices([""] * len(rows))
    ways = [by] if by else map(Slicing, slices.OF_THE_TEXT)
    alone = partial(endings_alone, models[:1], [row.story for row in rows])
    parts = [part for way in ways for part in both.slices(way.values(rows, both.first, alone))]
    return {
        "checkpoints": [model.checkpoint.name for model in models],
        **comparison.side_by_side(*whole),
        "trained_on": [
            sum(row.story.plot_hash in model.checkpoint.trained_on for row in rows)
            for model in models
        ],
        "fixed": [rows[place].story.id for place in both.fixed],
        "broken": [rows[place].story.id for place in both.broken],
        "disagreements": [rows[place].story.id for place in both.disagreements],
        "p": both.p,
        "by": by and by.name,
        "slices": {part[0].value: comparison.side_by_side(*part) for part in parts},
    }


def evaluation_lines(report: Mapping[str, Any]) -> list[str]:
    lines = formatting.lines(report)
    if "ensemble" in report:
        lines.insert(
            0,
            f"An ensemble of {' and '.join(report['ensemble'])}, by the mean of their margins. "
            "To score them side by side, use `demn compare`.",
        )
    if "slices" in report:
        lines.append(f"By {quoted(report['by'])}, the worst first:")
        for value, part in report["slices"].items():
            figure = formatting.figure(part, "accuracy") if part["labelled"] else "no answers"
            lines.append(f"  {quoted(value)}: {figure}, n = {part['labelled']:,}")
    return lines


def comparison_lines(report: Mapping[str, Any]) -> list[str]:
    lines = [f"Stories: {report['stories']:,}, of which {report['labelled']:,} have an answer"]
    if not report["labelled"]:
        return [*lines, _ids("They disagree on", report["disagreements"])]
    for n, name in enumerate(report["checkpoints"]):
        figure = formatting.share(report["accuracy"][n], report["interval"][n])
        lines.append(f"{name}: {figure}, trained on {report['trained_on'][n]:,} of them")
    lines += [
        _ids(f"Fixed by {report['checkpoints'][1]}", report["fixed"]),
        _ids(f"Broken by {report['checkpoints'][1]}", report["broken"]),
        comparison.conclusion(report["p"]),
        "In each slice:",
    ]
    for value, part in report["slices"].items():
        if part["labelled"]:
            first, second = part["accuracy"]
            change = f"{first:.1%} to {second:.1%} ({100 * (second - first):+.1f} points)"
            lines.append(f"  {quoted(value)}: {change}, n = {part['labelled']:,}")
    return lines


def _ids(label: str, ids: Sequence[str]) -> str:
    shown = ", ".join([*map(quoted, ids[:_IDS_SHOWN]), *["…"] * (len(ids) > _IDS_SHOWN)])
    return f"{label}: {len(ids):,}{f' ({shown})' if ids else ''}"
