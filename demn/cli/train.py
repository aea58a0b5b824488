"""`demn train`."""

import json
import shlex
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from demn import lecture
from demn.checkpoint.metadata import BUILT_IN
from demn.cli.inputs import ColumnNames, read
from demn.errors import DemnError


def train(
    recipe: Annotated[
        str,
        Argument(help=f"plain, paper, tagger, {', '.join([*BUILT_IN, *lecture.NAMES])}."),
    ] = "plain",
    out: Annotated[
        Path | None, Option(help="The checkpoint's folder; runs/RECIPE/checkpoint.")
    ] = None,
    work: Annotated[Path | None, Option(help="Where it resumes from; runs/RECIPE.")] = None,
    seed: int = 0,
    stories: Annotated[
        str | None, Option(metavar="FILE", help="Train on these, not the 2016 validation set.")
    ] = None,
    vectors: Annotated[
        str | None, Option(help="A GloVe text file or spaCy pipeline, in place of bilstm's table.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a setting: deem=false."),
    ] = None,
    teacher: Annotated[
        str, Option(help="The spaCy pipeline that tagger copies.")
    ] = "en_core_web_sm",
    columns: ColumnNames = None,
) -> None:
    """Make a checkpoint. Run the same command again to resume."""
    work = work or Path("runs", recipe)
    out = out or work / "checkpoint"
    if recipe == "tagger":
        from demn.training.tagger import train_tagger

        print(json.dumps(train_tagger(teacher, work, out, seed)))
        return
    command = ["demn", "train", recipe, "--seed", str(seed)]
    for option, value in ("--stories", stories), ("--vectors", vectors):
        command += [option, Path(value).name] if value else []
    command += [word for names in columns or [] for word in ("--columns", names)]
    command += [word for change in changes or [] for word in ("--set", change)]
    if recipe in lecture.NAMES:
        if stories or vectors:
            raise DemnError(f"{recipe} takes neither --stories nor --vectors.")
        from demn.lecture.training import Run

        module = import_module(f"demn.lecture.{recipe}.train")
        place = Run(out, work, seed, shlex.join(command))
        scores = module.train(module.Recipe().changed(changes or []), place)
        print(json.dumps({"checkpoint": str(out), **scores}))
        return
    from demn.training import recipes, run
    from demn.training.vectors import choose_lexicon

    if recipe not in recipes.RECIPES:
        known = ", ".join([*recipes.RECIPES, *lecture.NAMES])
        raise DemnError(f"No recipe {recipe}: use {known} or tagger.")
    chosen = recipes.RECIPES[recipe].changed(changes or [])
    material = list(read(stories or "validation", columns))
    words = choose_lexicon(vectors, material) if chosen.network.encoder.kind == "bilstm" else None
    scores = run.train(
        chosen, material, words, out=out, work=work, seed=seed, command=shlex.join(command)
    )
    print(json.dumps({"checkpoint": str(out), **scores}))
