"""`demn evaluate`."""

import json
from typing import Annotated

from typer import Argument, Option

from demn import lecture
from demn.checkpoint import destination
from demn.checkpoint.metadata import Checkpoint, LectureCheckpoint, open_any
from demn.cli.inputs import AsJson, CheckpointNames, ColumnNames, SliceName, load, read, read_rows
from demn.engine import engine
from demn.errors import DemnError
from demn.evaluation import formatting
from demn.evaluation.slices import Slicing


def evaluate(
    file: Annotated[
        str | None,
        Argument(help="A story file, -, test, pasta, final-pairs or final-visitors."),
    ] = None,
    checkpoints: CheckpointNames = None,
    by: SliceName = None,
    as_json: AsJson = False,
    probe: Annotated[
        bool, Option("--probe", help="Also alter the stories and delete words (slow).")
    ] = False,
    record: Annotated[
        bool, Option("--record", help="Measure everything into the checkpoint's scores.json.")
    ] = False,
    columns: ColumnNames = None,
) -> None:
    """Score a checkpoint on stories whose right endings are known.

    The lecture's models are checkpoints too: chains takes a story file, memnet and entnet a bAbI
    file, and refreader a GAP file.
    """
    if (file is None) != record:
        raise DemnError("Give either a story file or --record.")
    if record and by is not None:
        raise DemnError("--by slices a story file, so it cannot go with --record.")
    if (probe or record) and len(checkpoints or ()) > 1:
        raise DemnError("--probe and --record take one checkpoint, not an ensemble.")
    for name in checkpoints or ():
        if isinstance(found := open_any(name), LectureCheckpoint):
            if probe or by is not None or len(checkpoints or ()) > 1:
                model = found.config.model
                raise DemnError(f"{model} cannot be probed or sliced, or be part of an ensemble.")
            _evaluate_lecture(found, file, columns, as_json=as_json)
            return
    if file is None:
        from demn.evaluation.record import record as measure_all

        [name] = checkpoints or engine.offered[:1]
        with destination.held(open_any(name).folder):
            scores = measure_all(Checkpoint.open(name))
        print(json.dumps(scores) if as_json else formatting.table({name: scores}))
        return
    rows = read_rows(file, columns)
    if by is not None:
        rows = list(rows)
        slicing = Slicing.named(by, rows)
    models = load(checkpoints)
    from demn.evaluation import reports

    if by is None:  # in flat memory
        result = reports.evaluation(models, reports.score(models, rows), probe=probe)
    else:
        predictions = list(reports.score(models, rows))
        result = reports.evaluation(models, predictions, probe=probe)
        result |= reports.sliced(models, list(rows), predictions, slicing)
    print(json.dumps(result) if as_json else "\n".join(reports.evaluation_lines(result)))


def _evaluate_lecture(
    checkpoint: LectureCheckpoint, file: str | None, columns: list[str] | None, *, as_json: bool
) -> None:
    from demn.lecture import evaluation

    name = checkpoint.config.model
    if file is None:
        with destination.held(checkpoint.folder):
            result = evaluation.record(LectureCheckpoint.open(checkpoint.name))
        text = [evaluation.headline(name, result)]
    else:
        examples = read(file, columns) if name == "chains" else evaluation.read(name, file)
        result = {"checkpoint": name} | lecture.load(checkpoint.name).evaluate(examples)
        text = evaluation.lines(result)
    print(json.dumps(result) if as_json else "\n".join(text))
