"""The stories and checkpoints that a command names."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from demn import files
from demn.checkpoint import metadata
from demn.data import named
from demn.engine import engine
from demn.errors import BackboneMissingError, DemnError
from demn.evaluation import slices
from demn.files import StoryRow
from demn.files.renaming import parse_columns
from demn.text.story import Story

if TYPE_CHECKING:
    from demn.inference.predictor import Model

CheckpointNames = Annotated[
    list[str] | None,
    Option(
        "--checkpoint",
        metavar="C",
        help="deberta-large (the default), deberta, bilstm or a folder. Several make an ensemble.",
    ),
]
ColumnNames = Annotated[
    list[str] | None,
    Option(
        "--columns",
        metavar="PART=NAME,…",
        help="Columns with other names: plot=Text,ending1=Left,ending2=Right,answer=Truth. "
        "If each sentence has its own column, write plot=A,B,C,D.",
    ),
]
SliceName = Annotated[
    str | None,
    Option(
        "--by",
        metavar="COLUMN",
        help=f"Slice by an extra column of the file, or by {', '.join(slices.BUILT_IN)}.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]


def read(file: str, columns: Sequence[str] | None = None) -> Iterable[Story]:
    return (row.story for row in read_rows(file, columns))


def read_rows(file: str, columns: Sequence[str] | None = None) -> Iterable[StoryRow]:
    """Fails here, before a model is loaded, if the file is bad."""
    if known := named.rows(file):
        return known
    told = parse_columns(",".join(columns or ()))
    rows = files.read_rows(sys.stdin.buffer if file == "-" else Path(file), columns=told)
    return chain(list(islice(rows, 1)), rows)


def load(names: Sequence[str] | None) -> list["Model"]:
    try:
        return [engine.model(name) for name in names or engine.offered[:1]]
    except BackboneMissingError as error:
        raise DemnError(f"{error} Use --checkpoint {metadata.SMALL}, which needs none.") from error
