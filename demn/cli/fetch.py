"""`demn fetch`."""

from typing import Annotated

from typer import Option

from demn import catalogue, corpora, settings
from demn.catalogue import Checkpoint
from demn.errors import DemnError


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
