"""`demn experiments`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from demn.cli.inputs import ColumnNames, read
from demn.errors import DemnError
from demn.experiments.paper import TRAINED
from demn.experiments.results import SHIPPED, Results

_WORK = Path("runs", "experiments")


def experiments(
    show: Annotated[
        bool, Option("--show", help="Train nothing: print the shipped results, or those in --out.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON for each setting.")] = False,
    seeds: Annotated[int, Option(min=1, max=100, help="Runs of each setting.")] = 3,
    only: Annotated[
        list[str] | None, Option(metavar="SETTING", help="Train just this; may be repeated.")
    ] = None,
    out: Annotated[Path | None, Option(help="Results file (default WORK/results.json).")] = None,
    work: Annotated[
        Path | None, Option(help="Where an unfinished run resumes from; runs/experiments.")
    ] = None,
    stories: Annotated[str, Option(metavar="FILE", help="The stories to train on.")] = "validation",
    test: Annotated[str, Option(metavar="FILE", help="The stories to score.")] = "test",
    vectors: Annotated[str | None, Option(help="As for `demn train`.")] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change the recipe of every run: epochs=30."),
    ] = None,
    columns: ColumnNames = None,
) -> None:
    """Run the paper's experiments, and print the table. Run the same command again to resume."""
    file = out or (work or _WORK) / "results.json"
    if unknown := [name for name in only or () if name not in TRAINED]:
        raise DemnError(f"No setting {unknown[0]} to train: use {', '.join(TRAINED)}.")
    if show:
        results = Results.read(file if out or work else SHIPPED)
    else:
        from demn.experiments.runner import Bench
        from demn.training.recipes import RECIPES
        from demn.training.vectors import choose_lexicon

        recipe = RECIPES["paper"].changed(changes or [])
        material = list(read(stories, columns))
        bench = Bench(
            recipe, material, list(read(test, columns)), choose_lexicon(vectors, material)
        )
        results = bench.complete(only or TRAINED, seeds, out=file, work=work or _WORK)

    from demn.experiments.findings import tabulate

    table = tabulate(results)
    for setting in table.rows:
        print(json.dumps(table.as_json(setting)) if as_json else table.as_line(setting))
