"""The `demn` command. Results go to standard output, and everything else to standard error."""

import json
import os
import shlex
import sys
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from demn import catalogue, contrast, corpora, report, settings
from demn.catalogue import Checkpoint
from demn.engine import engine
from demn.errors import BackboneMissingError, DemnError
from demn.files import read_stories
from demn.story import Story

if TYPE_CHECKING:
    from demn.predictor import Model

app = typer.Typer(
    help="DEMN: which ending fits a story, and why.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

CheckpointName = Annotated[
    str | None,
    Option("--checkpoint", metavar="C", help="deberta (the default), bilstm, or a folder."),
]


@app.command()
def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, Option(envvar="PORT", min=1, max=65535)] = 8501,
    open_browser: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Run the web app."""
    from webapp.server import serve as run

    run(host, port, open_browser=open_browser)


@app.command()
def predict(
    file: Annotated[str, Argument(help="A story file, or - for standard input.")],
    checkpoint: CheckpointName = None,
    explain: Annotated[bool, Option("--explain", help="Add the breakdown and weights.")] = False,
) -> None:
    """Print one JSON object a story, in the file's order."""
    stories = _read(file)
    name = _model(checkpoint).checkpoint.name
    results = (
        (engine.explain(s, name) for s in stories) if explain else engine.predict(stories, name)
    )
    for result in results:
        print(json.dumps(result.to_json()), flush=True)


@app.command()
def evaluate(
    file: Annotated[
        str | None, Argument(help="A story file, -, or one of test, pasta and final-pairs.")
    ] = None,
    checkpoint: CheckpointName = None,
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
    stories = None if file is None else _read(file)
    model = _model(checkpoint)
    from demn import evaluation

    if stories is None:
        scores = evaluation.record(model)
        print(json.dumps(scores) if as_json else report.table({model.checkpoint.name: scores}))
        return
    result = {"checkpoint": model.checkpoint.name} | evaluation.evaluate(
        model, stories, probe=probe
    )
    print(json.dumps(result) if as_json else "\n".join(report.lines(result)))


@app.command()
def train(
    recipe: Annotated[str, Argument(help="plain, paper, bilstm, deberta or tagger.")] = "plain",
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
) -> None:
    """Make a checkpoint. Run the same command again to resume."""
    work = work or Path("runs", recipe)
    out = out or work / "checkpoint"
    if recipe == "tagger":
        from demn.training.tagger import train_tagger

        print(json.dumps(train_tagger(teacher, work, out, seed)))
        return
    from demn.training import recipes, run
    from demn.training.vectors import choose_lexicon

    if recipe not in recipes.RECIPES:
        raise DemnError(f"No recipe {recipe}: use {', '.join(recipes.RECIPES)} or tagger.")
    chosen = recipes.RECIPES[recipe].changed(changes or [])
    material = list(_read(stories or "validation"))
    words = choose_lexicon(vectors, material) if chosen.network.encoder.kind == "bilstm" else None
    command = ["demn", "train", recipe, "--seed", str(seed)]
    for option, value in ("--stories", stories), ("--vectors", vectors):
        command += [option, Path(value).name] if value else []
    command += [word for change in changes or [] for word in ("--set", change)]
    scores = run.train(
        chosen, material, words, out=out, work=work, seed=seed, command=shlex.join(command)
    )
    print(json.dumps({"checkpoint": str(out), **scores}))


@app.command()
def fetch(
    everything: Annotated[
        bool, Option("--all", help="Also the DeBERTa backbone (746 MB).")
    ] = False,
) -> None:
    """Download the corpora ahead of time, and say what is ready."""
    from demn import hub

    failures = []
    for corpus in corpora.VALIDATION, corpora.TEST:
        try:
            corpus.fetch()
            print(f"ready    {corpus.title}")
        except DemnError as error:
            print(f"failed   {corpus.title}")
            failures.append(str(error))
    for name in catalogue.BUILT_IN:
        try:
            checkpoint = Checkpoint.open(name)
            checkpoint.verify()
            encoder = checkpoint.config.network.encoder
            if encoder.kind == "deberta" and not (hub.fetch if everything else hub.find)(encoder):
                print(f"absent   The backbone of {name} (demn fetch --all)")
            else:
                print(f"ready    Checkpoint {name}")
        except DemnError as error:
            print(f"failed   Checkpoint {name}")
            failures.append(str(error))
    for corpus in corpora.ROCSTORIES, corpora.PASTA, corpora.CONCEPTNET:
        state = "ready " if corpus.path.is_file() else "absent"
        print(f"{state}   {corpus.title} (only for training and scoring; see docs/data.md)")
    print(f"The data folder is {settings.data_dir()}")
    if failures:
        raise DemnError(" ".join(failures))


def _read(file: str) -> Iterable[Story]:
    """Fails here, before a model is loaded, if the file is bad."""
    named = {"validation": corpora.VALIDATION, "test": corpora.TEST, "pasta": corpora.PASTA}
    if not Path(file).is_file():
        if file == "final-pairs":
            return contrast.stories_of(contrast.model_written("final"))
        if file in named:
            named[file].fetch()
            return corpora.stories(named[file])
    stories = iter(read_stories(sys.stdin.buffer if file == "-" else Path(file)))
    return chain(list(islice(stories, 1)), stories)


def _model(name: str | None) -> "Model":
    try:
        return engine.model(name or engine.offered[0])
    except BackboneMissingError as error:
        raise DemnError(f"{error} Use --checkpoint {catalogue.SMALL}, which needs none.") from error


def main() -> None:
    try:
        status = app(standalone_mode=False)
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (DemnError, OSError, typer.TyperException) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        if message:
            print("demn:", *message.split(), file=sys.stderr)
        status = 2
    sys.exit(status)
