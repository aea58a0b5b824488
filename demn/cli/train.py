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
from demn.checkpoint.metadata import BUILT_IN, DEFAULT, Checkpoint, sha256
from demn.cli.inputs import ColumnNames, read, read_rows
from demn.errors import DemnError
from demn.progress import say

FEW_STORIES = 500  # with fewer, fine-tuning is suggested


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
    source: Annotated[
        str | None, Option("--from", metavar="C", help="Fine-tune this checkpoint on --stories.")
    ] = None,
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
    if source and (recipe != "plain" or vectors or not stories):
        raise DemnError("--from needs --stories FILE, and takes neither a recipe nor --vectors.")
    work = work or Path("runs", "fine-tune" if source else recipe)
    out = out or work / "checkpoint"
    produce = partial(destination.produce, out=out, work=work, replace=replace)
    if recipe == "tagger":
        from demn.training.tagger import train_tagger

        make = partial(train_tagger, teacher, work, seed=seed)
        with atomic.exclusive(work / "model-best"):  # spaCy's name for it, whatever the seed
            print(json.dumps(produce(make, inputs=f"{teacher} {seed}", layout=destination.TAGGER)))
        return
    words = ["demn", "train", *([] if source else [recipe]), "--seed", str(seed)]
    for option, value in ("--from", source), ("--stories", stories), ("--vectors", vectors):
        words += [option, Path(value).name] if value else []
    words += [word for names in columns or [] for word in ("--columns", names)]
    words += [word for change in changes or [] for word in ("--set", change)]
    command = shlex.join(words)
    if source and stories:
        base = Checkpoint.open(source)
        if base.folder.resolve() == out.resolve():
            raise DemnError("--from names the folder to be written: choose another --out.")
        from demn.training import finetune

        tuning = finetune.settings_for(base).changed(changes or [])
        labelled = finetune.labelled(read_rows(stories, columns))
        tune = partial(finetune.fine_tune, base, labelled, tuning, work=work, seed=seed)
        scores = produce(
            lambda folder: tune(out=folder, command=command),
            inputs=ascii([command, base.identity, tuning.model_dump_json(), labelled]),
        )
        say("\n".join(finetune.lines(scores)))
        print(json.dumps({"checkpoint": str(out), **scores}))
        return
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
        if run.FEWEST_PLOTS <= len(material) < FEW_STORIES:
            say(
                f"{len(material):,} stories are too few for a network that starts from nothing. "
                f"You probably want `demn train --from {DEFAULT} --stories FILE`."
            )
        is_bilstm = chosen.network.encoder.kind == "bilstm"
        table = choose_lexicon(vectors, material) if is_bilstm else None
        return run.train(chosen, material, table, out=folder, work=work, seed=seed, command=command)

    glove = sha256(Path(vectors)) if vectors and Path(vectors).is_file() else vectors
    scores = produce(learn, inputs=ascii([command, chosen.model_dump_json(), material, glove]))
    print(json.dumps({"checkpoint": str(out), **scores}))
