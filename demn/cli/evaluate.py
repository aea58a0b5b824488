"""`demn evaluate`."""

import json
from typing import Annotated

from typer import Argument, Option

from demn import report
from demn.cli.inputs import CheckpointNames, load, read
from demn.errors import DemnError


def evaluate(
    file: Annotated[
        str | None, Argument(help="A story file, -, or one of test, pasta and final-pairs.")
    ] = None,
    checkpoints: CheckpointNames = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    probe: Annotated[
        bool, Option("--probe", help="Also alter the stories and delete words (slow).")
    ] = False,
    record: Annotated[
        bool, Option("--record", help="Measure everything into the checkpoint's scores.json.")
    ] = False,
) -> None:
    """Score a checkpoint on stories whose right endings are known."""
    if (file is None) != record:
        raise DemnError("Give either a story file or --record.")
    if (probe or record) and len(checkpoints or ()) > 1:
        raise DemnError("--probe and --record take one checkpoint, not an ensemble.")
    stories = None if file is None else read(file)
    models = load(checkpoints)
    from demn import evaluation, explain

    if stories is None:
        scores = evaluation.record(models[0])
        print(json.dumps(scores) if as_json else report.table({models[0].checkpoint.name: scores}))
        return
    result = {"checkpoint": explain.name_of(models)}
    result |= evaluation.evaluate(models, stories, probe=probe)
    print(json.dumps(result) if as_json else "\n".join(report.lines(result)))
