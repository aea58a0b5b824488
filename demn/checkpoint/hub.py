"""Pretrained backbones: found in the Hugging Face cache, or downloaded into it, and checked."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from demn import settings
from demn.checkpoint.metadata import sha256
from demn.errors import BackboneDownloadError, BackboneMissingError
from demn.model.config import DebertaConfig

WEIGHTS = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS)
Progress = Callable[[int, int], None]  # bytes so far, bytes in all


class Pinned(NamedTuple):
    backbone: str
    revision: str


Source = Pinned | DebertaConfig  # a name on the hub with its revision, or a folder's absolute path
BERT = Pinned("google-bert/bert-base-cased", "cd5ef92a9fb2f889e972770a36d4ed042daf221e")
DEBERTA_BASE = Pinned(DebertaConfig().backbone, DebertaConfig().revision)
DEBERTA_LARGE = Pinned(
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
)
CHECKSUMS = {  # the SHA-256 of each of FILES
    BERT: (
        "8b73abed2d67075fd3ec0f840aa53d9cccdc9169c04a7da135c07e721910ed74",
        "5b3360be30cdf39081153cf9d30bfb0503c011462fc9f77f097127c83ef0f4d9",
        "1d8bdcee6021e2c25f0325e84889b61c2eb26b843eef5659c247af138d64f050",
    ),
    DEBERTA_BASE: (
        "897e756eb59d3183adb505952e7910e7cbc7750a43f3b3747a96b688d2b02a47",
        "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        "d8148c6d49e0a7925134294c56326c71fe0ab1dc390e37355e00c7efbb488afa",
    ),
    DEBERTA_LARGE: (
        "7f9d420b616691c5b575bab8839719aefbddc656d8e1316519414b097ce43e3d",
        "7aa118770f066a74530d161c7d0b994d0629cc0ff3a0df213f184192773f960a",
        "c03cd208bf920b4fbbb182a0535859a566e8acc3477d2b536bf87b769978524b",
    ),
}


def find(source: Source) -> Path | None:
    """The backbone's folder, if its files are there. Reads none, and never asks the network."""
    if Path(source.backbone).is_absolute():
        return Path(source.backbone)
    paths = [_cached(source, name) for name in FILES]
    return paths[0].parent if paths[0] and all(paths) else None


def damaged(source: Source) -> list[str]:
    """The cached files with a wrong checksum. Reads them all, whatever was found before."""
    if Path(source.backbone).is_absolute():
        return []
    present = filter(None, (_cached(source, name) for name in FILES))
    return [path.name for path in present if not _is_whole(source, path, reread=True)]


def fetch(source: Source, progress: Progress | None = None) -> Path:
    """The backbone's folder, once each file that is missing or damaged has been downloaded.
    Without `progress`, the hub draws its own bar on standard error."""
    if Path(source.backbone).is_absolute():
        return Path(source.backbone)
    remove_partial_downloads(source)
    for name in FILES:
        path = _cached(source, name)
        if not (path and _is_whole(source, path)):
            path = _download(source, name, progress, is_damaged=bool(path))
    assert path
    return path.parent


def remove_partial_downloads(*sources: Source) -> None:
    """Deletes what killed programs left of these backbones and the pinned ones. The hub never
    resumes such a file, and holds a lock while one is really being downloaded."""
    cache = Path(constants.HF_HUB_CACHE)
    for backbone in {source.backbone for source in (*sources, *CHECKSUMS)}:
        repository = "--".join(["models", *backbone.split("/")])
        for partial in (cache / repository / "blobs").glob("*.incomplete"):
            lock = cache / ".locks" / repository / f"{partial.name.partition('.')[0]}.lock"
            with suppress(OSError), FileLock(lock, timeout=0):  # a timeout is an OSError too
                partial.unlink()


def _cached(source: Source, name: str) -> Path | None:
    path = try_to_load_from_cache(source.backbone, name, revision=source.revision)
    return Path(path) if isinstance(path, str) else None


def _download(source: Source, name: str, progress: Progress | None, *, is_damaged: bool) -> Path:
    state = f"has a damaged {name}" if is_damaged else "is not on this machine"
    problem = f"The backbone {source.backbone} {state}"
    if settings.offline():
        raise BackboneMissingError(f"{problem}, and DEMN_OFFLINE forbids downloading it.")
    for force in is_damaged, True:  # unforced, the hub may only link to a blob that it has
        # The other files are small, and would each send the bar back to its start.
        bar = _reporting_to(progress if name == WEIGHTS else lambda *_: None) if progress else None
        try:
            path = hf_hub_download(
                source.backbone,
                name,
                revision=source.revision,
                force_download=force,
                tqdm_class=bar,
            )
        except Exception as error:  # the hub raises its own, its HTTP client's and the system's
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise BackboneDownloadError(
                f"{problem}, and downloading it failed ({cause})."
            ) from error
        if _is_whole(source, Path(path)):
            return Path(path)
    raise BackboneMissingError(f"{problem}: {name} came twice with the wrong checksum.")


def _checksum(source: Source, path: Path) -> str | None:
    if pinned := CHECKSUMS.get(Pinned(source.backbone, source.revision)):
        return pinned[FILES.index(path.name)]
    # Of any other backbone, the hub's cache names the weights' blob after its SHA-256.
    blob = path.readlink().name if path.name == WEIGHTS and path.is_symlink() else ""
    return blob if re.fullmatch("[0-9a-f]{64}", blob) else None


def _is_whole(source: Source, path: Path, *, reread: bool = False) -> bool:
    """A file that passes gets a stamp, and is not read again until it changes."""
    if not (expected := _checksum(source, path)):
        return True
    facts = path.stat()
    passed = f"{expected} {facts.st_size} {facts.st_ino} {facts.st_mtime_ns} {facts.st_ctime_ns}"
    stamp = settings.cache_dir() / "verified" / hashlib.sha256(bytes(path)).hexdigest()
    with suppress(OSError):
        if not reread and stamp.read_bytes() == passed.encode():
            return True
    is_whole = sha256(path) == expected
    with suppress(OSError):  # without a stamp, the next start reads the file again
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.write_bytes(passed.encode() if is_whole else b"")
    return is_whole


def _reporting_to(progress: Progress) -> Any:
    class Bar(tqdm):
        """Xet counts the bytes received and the bytes written apart. It gives both to one bar
        that has `update_transfer`, and this reports the furthest that either has come."""

        def __init__(self, *, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)
            self._received = self._furthest = initial

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            self._report()

        def update_transfer(self, n: int) -> None:
            self._received += n
            self._report()

        def set_postfix_str(self, *_: object, **__: object) -> None:
            pass

        set_transfer_postfix_str = set_postfix_str

        def _report(self) -> None:
            self._furthest = max(self._furthest, self._received, int(self.n))
            total = int(self.total or 0)
            progress(min(self._furthest, total), total)

    return Bar
