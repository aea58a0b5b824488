"""`demn predict`."""

import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from demn import atomic
from demn.cli.inputs import CheckpointNames, ColumnNames, load, read
from demn.errors import DemnError
from demn.inference.results import Prediction
from demn.progress import track
from demn.text.story import Story

MOST_IN_GALLERY = 100


def predict(
    file: Annotated[str, Argument(help="A story file, or - for standard input.")],
    checkpoints: CheckpointNames = None,
    with_reasons: Annotated[
        bool, Option("--explain", help="Add the breakdown and weights.")
    ] = False,
    gallery: Annotated[
        Path | None,
        Option("--html", metavar="FILE", help="With --explain, also write a gallery as one page."),
    ] = None,
    columns: ColumnNames = None,
) -> None:
    """Print one JSON object a story, in the file's order."""
    if gallery and not with_reasons:
        raise DemnError("--html needs --explain.")
    if with_reasons and len(checkpoints or ()) > 1:
        raise DemnError("--explain takes one checkpoint: an ensemble has no weights of its own.")
    stories = read(file, columns)
    if gallery:
        stories = _for_gallery(stories, gallery)
    models = load(checkpoints)
    from demn.inference import explain, probes
    from demn.view import html

    if gallery:
        model = models[0].remembering
        measured = [
            html.Measured(explain.explain(model, story), probes.all_effects(model, story))
            for story in track(stories, "measuring")
        ]
        atomic.write({gallery: html.page(measured)})
        results: Iterable[Prediction] = [each.explanation for each in measured]
    elif with_reasons:
        results = (explain.explain(models[0], story) for story in stories)
    else:
        results = explain.predict(models, stories)
    for result in results:
        print(json.dumps(result.to_json()), flush=True)


def _for_gallery(stories: Iterable[Story], gallery: Path) -> list[Story]:
    """Refuses before any slow work."""
    if gallery.suffix.lower() not in {".html", ".htm"}:  # so that it cannot replace a story file
        raise DemnError(f"--html needs a name that ends in .html, not {gallery}.")
    some = list(islice(stories, MOST_IN_GALLERY + 1))
    if len(some) > MOST_IN_GALLERY:
        raise DemnError(f"A gallery holds up to {MOST_IN_GALLERY} stories, and this file has more.")
    return some
