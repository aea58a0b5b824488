"""The stories and checkpoints that a command names."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from demn.checkpoint import metadata
from demn.data import contrast, corpora, visitor_stories
from demn.engine import engine
from demn.errors import BackboneMissingError, DemnError
from demn.files import read_stories
from demn.files.renaming import parse_columns
from demn.text.story import Story

if TYPE_CHECKING:
    from demn.inference.predictor import Model

CheckpointNames = Annotated[
    list[str] | None,
    Option(
        "--checkpoint",
        metavar="C",
        help="deberta (the default), bilstm, or a folder. Give several for an ensemble.",
    ),
]
ColumnNames = Annotated[
    list[str] | None,
    Option(
        "--columns",
        metavar="PART=NAME,…",
        help="Columns with other names: plot=Text,ending1=Left,ending2=Right,answer=Truth. "
        "For a column a sentence, plot=A,B,C,D.",
    ),
]


def read(file: str, columns: Sequence[str] | None = None) -> Iterable[Story]:
    """Fails here, before a model is loaded, if the file is bad."""
    named = {"validation": corpora.VALIDATION, "test": corpora.TEST, "pasta": corpora.PASTA}
    if not Path(file).is_file():
        if file == "final-pairs":
            return contrast.stories_of(contrast.model_written("final"))
        if file == "final-visitors":
            return [each.story for each in visitor_stories.read("final")]
        if file in named:
            named[file].fetch()
            return corpora.stories(named[file])
    told = parse_columns(",".join(columns or ()))
    stories = iter(read_stories(sys.stdin.buffer if file == "-" else Path(file), columns=told))
    return chain(list(islice(stories, 1)), stories)


def load(names: Sequence[str] | None) -> list["Model"]:
    try:
        return [engine.model(name) for name in names or engine.offered[:1]]
    except BackboneMissingError as error:
        raise DemnError(f"{error} Use --checkpoint {metadata.SMALL}, which needs none.") from error
