"""`demn train`."""

import json
import shlex
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from demn import atomic, lecture
from demn.checkpoint import destination
from demn.checkpoint.metadata import BUILT_IN, sha256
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
    replace: Annotated[
        bool, Option("--replace", help="Replace the checkpoint that --out already holds.")
    ] = False,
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
    produce = partial(destination.produce, out=out, work=work, replace=replace)
    if recipe == "tagger":
        from demn.training.tagger import train_tagger

        make = partial(train_tagger, teacher, work, seed=seed)
        with atomic.exclusive(work / "model-best"):  # spaCy's name for it, whatever the seed
            print(json.dumps(produce(make, inputs=f"{teacher} {seed}", layout=destination.TAGGER)))
        return
    words = ["demn", "train", recipe, "--seed", str(seed)]
    for option, value in ("--stories", stories), ("--vectors", vectors):
        words += [option, Path(value).name] if value else []
    words += [word for names in columns or [] for word in ("--columns", names)]
    words += [word for change in changes or [] for word in ("--set", change)]
    command = shlex.join(words)
    if recipe in lecture.NAMES:
        if stories or vectors:
            raise DemnError(f"{recipe} takes neither --stories nor --vectors.")
        from demn.lecture.training import Run

        module = import_module(f"demn.lecture.{recipe}.train")
        settings = module.Recipe().changed(changes or [])
        scores = produce(
            lambda folder: module.train(settings, Run(folder, work, seed, command)),
            inputs=f"{command} {settings.model_dump_json()}",
        )
        print(json.dumps({"checkpoint": str(out), **scores}))
        return
    from demn.training import recipes, run
    from demn.training.vectors import choose_lexicon

    if recipe not in recipes.RECIPES:
        known = ", ".join([*recipes.RECIPES, *lecture.NAMES])
        raise DemnError(f"No recipe {recipe}: use {known} or tagger.")
    chosen = recipes.RECIPES[recipe].changed(changes or [])
    material = list(read(stories or "validation", columns))

    def learn(folder: Path) -> dict[str, Any]:
        is_bilstm = chosen.network.encoder.kind == "bilstm"
        table = choose_lexicon(vectors, material) if is_bilstm else None
        return run.train(chosen, material, table, out=folder, work=work, seed=seed, command=command)

    glove = sha256(Path(vectors)) if vectors and Path(vectors).is_file() else vectors
    scores = produce(learn, inputs=ascii([command, chosen.model_dump_json(), material, glove]))
    print(json.dumps({"checkpoint": str(out), **scores}))
