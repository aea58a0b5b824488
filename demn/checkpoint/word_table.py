"""The word table that the shipped `chains` shares with `bilstm`, to save 14 MB."""

from pathlib import Path

from demn import atomic, settings
from demn.checkpoint import metadata
from demn.checkpoint.metadata import WORD_TABLE


def share(draft: Path, out: Path) -> None:
    """Before `draft` takes the place of `out`: the shipped `chains` has a copy of its table just
    when `bilstm`'s is another."""
    chains, bilstm = (settings.CHECKPOINTS / name for name in ("chains", metadata.SMALL))
    if out.resolve() not in (chains.resolve(), bilstm.resolve()):
        return
    table = _checksums(bilstm)
    if out.resolve() == chains.resolve():
        if table and _checksums(draft) == table:
            for file in WORD_TABLE:
                (draft / file).unlink()
    elif table and _checksums(draft) != table and not _checksums(chains):
        atomic.write({chains / file: (bilstm / file).read_bytes() for file in WORD_TABLE})


def _checksums(folder: Path) -> list[str]:
    return [metadata.sha256(folder / file) for file in WORD_TABLE if (folder / file).is_file()]
