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
        bool, Option("--all", help="Also every checkpoint's backbone, of 400 to 900 MB each.")
    ] = False,
) -> None:
    """Download the corpora ahead of time, and say what is ready."""
    from demn.checkpoint import hub

    hub.remove_partial_downloads()
    failures = []
    for corpus in corpora.VALIDATION, corpora.TEST, *corpora.FOR_TRAINING:
        is_optional = corpus in corpora.FOR_TRAINING
        title = corpus.title + " (only for training and scoring; see docs/data.md)" * is_optional
        if is_optional and not corpus.path.is_file():
            print(f"absent   {title}")
            continue
        try:
            corpus.fetch()
            print(f"ready    {title}")
        except DemnError as error:
            print(f"failed   {title}")
            failures.append(str(error))
    for name in *metadata.BUILT_IN, *lecture.NAMES:
        try:
            backbone = _checked(name)
            if backbone and (files := hub.damaged(backbone)) and not everything:
                raise DemnError(
                    f"The backbone of {name} has a damaged {files[0]}: run `demn fetch --all`."
                )
            if backbone and not (hub.fetch if everything else hub.find)(backbone):
                print(f"absent   The backbone of {name} (demn fetch --all)")
            else:
                print(f"ready    Checkpoint {name}")
        except DemnError as error:
            print(f"failed   Checkpoint {name}")
            failures.append(str(error))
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
