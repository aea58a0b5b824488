"""`demn predict`."""

import json
from typing import Annotated

from typer import Argument, Option

from demn.cli.inputs import CheckpointNames, ColumnNames, load, read
from demn.errors import DemnError


def predict(
    file: Annotated[str, Argument(help="A story file, or - for standard input.")],
    checkpoints: CheckpointNames = None,
    with_reasons: Annotated[
        bool, Option("--explain", help="Add the breakdown and weights.")
    ] = False,
    columns: ColumnNames = None,
) -> None:
    """Print one JSON object a story, in the file's order."""
    if with_reasons and len(checkpoints or ()) > 1:
        raise DemnError("--explain takes one checkpoint: an ensemble has no weights of its own.")
    stories = read(file, columns)
    models = load(checkpoints)
    from demn.inference import explain

    results = (
        (explain.explain(models[0], story) for story in stories)
        if with_reasons
        else explain.predict(models, stories)
    )
    for result in results:
        print(json.dumps(result.to_json()), flush=True)
