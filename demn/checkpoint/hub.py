"""Pretrained backbones: found in the Hugging Face cache, or downloaded into it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from demn import settings
from demn.errors import BackboneMissingError

FILES = ("config.json", "tokenizer.json", "model.safetensors")
Progress = Callable[[int, int], None]  # bytes so far, bytes in all


class Source(Protocol):
    """A name on the hub with its revision, or a folder's absolute path."""

    @property
    def backbone(self) -> str: ...

    @property
    def revision(self) -> str: ...


class Pinned(NamedTuple):
    backbone: str
    revision: str


BERT = Pinned("google-bert/bert-base-cased", "cd5ef92a9fb2f889e972770a36d4ed042daf221e")


def find(config: Source) -> Path | None:
    """The backbone's folder, if it is whole. Never asks the network."""
    if Path(config.backbone).is_absolute():
        return Path(config.backbone)
    paths = [
        try_to_load_from_cache(config.backbone, name, revision=config.revision) for name in FILES
    ]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def fetch(config: Source, progress: Progress | None = None) -> Path:
    """Without `progress`, the hub draws its own bar on standard error."""
    if folder := find(config):
        return folder
    missing = f"The backbone {config.backbone} is not on this machine"
    if settings.offline():
        raise BackboneMissingError(f"{missing}, and DEMN_OFFLINE forbids downloading it.")
    try:
        for name in FILES:
            bar = _reporting_to(progress) if progress else None
            path = hf_hub_download(config.backbone, name, revision=config.revision, tqdm_class=bar)
    except Exception as error:  # the hub raises its own, its HTTP client's and the system's errors
        cause = type(error).__name__
        raise BackboneMissingError(f"{missing}, and downloading it failed ({cause}).") from error
    return Path(path).parent


def _reporting_to(progress: Progress) -> Any:
    class Bar(tqdm):
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(int(self.n), int(self.total or 0))

    return Bar
