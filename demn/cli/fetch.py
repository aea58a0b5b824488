"""`demn fetch`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from demn import lecture, settings
from demn.checkpoint import metadata
from demn.data import corpora
from demn.errors import DemnError

if TYPE_CHECKING:
    from demn.checkpoint.hub import Source


def fetch(
    everything: Annotated[
        bool, Option("--all", help="Also the backbones: DeBERTa (746 MB) and BERT (436 MB).")
    ] = False,
) -> None:
    """Download the corpora ahead of time, and say what is ready."""
    from demn.checkpoint import hub

    failures = []
    for corpus in corpora.VALIDATION, corpora.TEST:
        try:
            corpus.fetch()
            print(f"ready    {corpus.title}")
        except DemnError as error:
            print(f"failed   {corpus.title}")
            failures.append(str(error))
    for name in *metadata.BUILT_IN, *lecture.NAMES:
        try:
            backbone = _checked(name)
            if backbone and not (hub.fetch if everything else hub.find)(backbone):
                print(f"absent   The backbone of {name} (demn fetch --all)")
            else:
                print(f"ready    Checkpoint {name}")
        except DemnError as error:
            print(f"failed   Checkpoint {name}")
            failures.append(str(error))
    for corpus in corpora.FOR_TRAINING:
        state = "ready " if corpus.path.is_file() else "absent"
        print(f"{state}   {corpus.title} (only for training and scoring; see docs/data.md)")
    print(f"The data folder is {settings.data_dir()}")
    if failures:
        raise DemnError(" ".join(failures))


def _checked(name: str) -> "Source | None":
    """Checks a shipped checkpoint's files, and gives the backbone that it needs, if any."""
    from demn.checkpoint import hub

    checkpoint = metadata.open_any(name)
    checkpoint.verify()
    if isinstance(checkpoint, metadata.LectureCheckpoint):
        return hub.BERT if name == "refreader" else None
    encoder = checkpoint.config.network.encoder
    return encoder if encoder.kind == "deberta" else None
