"""The folder that a training writes to: checked first, and then written whole or not at all.

The checkpoint is made in a hidden draft inside that folder, which may be a mounted volume or hold
other files. Renaming the finished draft commits it, and then its files are moved into place.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from demn import atomic, progress
from demn.checkpoint import metadata, word_table
from demn.errors import DemnError

_DRAFT = ".draft-checkpoint"
_UNSWEPT = ".unswept"  # in a committed draft, until the old files that it lacks are gone
_RECORDED = (metadata.CONFIG, metadata.SCORES)  # `demn evaluate --record` may change these


class Layout(NamedTuple):
    config: str  # a JSON file, by whose `keys` such a folder is known
    keys: frozenset[str]
    others: tuple[str, ...]  # the further files and folders that it may have

    @property
    def committed(self) -> str:
        return f".new-{Path(self.config).stem}"


NETWORK = Layout(
    metadata.CONFIG,
    frozenset({"format", "command", "network"}),
    (
        metadata.WEIGHTS,
        metadata.TRAINED_ON,
        metadata.SCORES,
        metadata.MARGINS,
        metadata.OPENING,
        metadata.EXAMPLES,
        *metadata.WORD_TABLE,
    ),
)
TAGGER = Layout(
    "meta.json",
    frozenset({"spacy_version", "pipeline"}),
    tuple("config.cfg scores.json lemmatizer ner senter tagger tok2vec tokenizer vocab".split()),
)


def produce(
    make: Callable[[Path], dict[str, Any]],
    out: Path,
    *,
    work: Path,
    inputs: str,
    replace: bool,
    layout: Layout = NETWORK,
) -> dict[str, Any]:
    """Has `make` write a checkpoint to the folder that it is given, moves that to `out`, and
    returns its report. `inputs` tells this run from any other: once it has finished, a receipt in
    `work` lets the same run find its checkpoint in `out`, and leave it be."""
    receipt = work / f"run-{hashlib.sha256(inputs.encode()).hexdigest()[:12]}.json"
    with held(out, layout), atomic.exclusive(receipt):
        if not replace and (report := _finished(receipt, out)) is not None:
            progress.say(f"This run has finished, and {out} holds its checkpoint.")
            return report
        _check(out, layout, replace=replace)
        draft = out / _DRAFT
        draft.mkdir()
        try:
            report = make(draft)
            _check(out, layout, replace=replace)
            with atomic.saving(out):
                word_table.share(draft, out)
                files = [path for path in draft.rglob("*") if path.is_file()]
                for path in files:
                    atomic.flush(path)
                checksums = {
                    str(path.relative_to(draft)): metadata.sha256(path)
                    for path in files
                    if path.name not in _RECORDED
                }
                atomic.write({receipt: json.dumps({"report": report, "sha256": checksums})})
                (draft / _UNSWEPT).touch()
                draft.rename(out / layout.committed)
                _move_in(out, layout)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return report


@contextmanager
def held(folder: Path, layout: Layout = NETWORK) -> Iterator[None]:
    """Keeps other commands from writing the checkpoint, and clears up after a killed one."""
    is_new = not folder.exists()
    try:
        with atomic.exclusive(folder / layout.config):
            shutil.rmtree(folder / _DRAFT, ignore_errors=True)
            if (folder / layout.committed).exists():
                _move_in(folder, layout)
            yield
    finally:
        if is_new:
            with suppress(OSError):  # unless it is empty
                folder.rmdir()


def _finished(receipt: Path, out: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, KeyError):
        kept = json.loads(receipt.read_bytes())
        if all(metadata.sha256(out / file) == sha256 for file, sha256 in kept["sha256"].items()):
            return dict(kept["report"])
    return None


def _check(out: Path, layout: Layout, *, replace: bool) -> None:
    taken = [name for name in (layout.config, *layout.others) if (out / name).exists()]
    if not taken:
        return
    try:
        is_checkpoint = layout.keys <= json.loads((out / layout.config).read_bytes()).keys()
    except (OSError, ValueError, AttributeError):
        is_checkpoint = False
    if not is_checkpoint:
        raise DemnError(
            f"{out} is no checkpoint of this kind, and its {taken[0]} would be lost: "
            "choose another --out."
        )
    if not replace:
        raise DemnError(
            f"{out} already holds a checkpoint: choose another --out, or add --replace."
        )


def _move_in(out: Path, layout: Layout) -> None:
    """Needs no free space, and can be repeated if it is cut short. The config moves last."""
    committed = out / layout.committed
    if (committed / _UNSWEPT).exists():
        for name in layout.others:
            if not (committed / name).exists():
                _remove(out / name)
        (committed / _UNSWEPT).unlink()
    for new in sorted(committed.iterdir(), key=lambda path: path.name == layout.config):
        if new.is_dir():
            _remove(out / new.name)
        new.replace(out / new.name)
    committed.rmdir()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
