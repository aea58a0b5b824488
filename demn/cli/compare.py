"""`demn compare`."""

import json
from typing import Annotated

from typer import Argument, Option

from demn.cli.inputs import AsJson, ColumnNames, SliceName, load, read_rows
from demn.errors import DemnError
from demn.evaluation.slices import Slicing


def compare(
    file: Annotated[str, Argument(help="A story file, or a name that `demn evaluate` takes.")],
    checkpoints: Annotated[
        list[str] | None,
        Option("--checkpoint", metavar="C", help="Give two: the old one, and then the new one."),
    ] = None,
    by: SliceName = None,
    as_json: AsJson = False,
    columns: ColumnNames = None,
) -> None:
    """Score two checkpoints side by side: what the second fixes and breaks, and a paired test."""
    if len(checkpoints or ()) != 2:
        raise DemnError("Give --checkpoint twice: the old one, and then the new one.")
    rows = list(read_rows(file, columns))
    slicing = None if by is None else Slicing.named(by, rows)
    models = load(checkpoints)
    from demn.evaluation import reports

    report = reports.compared(models, rows, slicing)
    print(json.dumps(report) if as_json else "\n".join(reports.comparison_lines(report)))
