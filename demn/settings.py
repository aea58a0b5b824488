"""Where things live, and what the environment allows."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "checkpoints").is_dir() else _PACKAGE.parent
CHECKPOINTS = _ROOT / "checkpoints"
ASSETS = _ROOT / "assets"


def data_dir() -> Path:
    return Path(os.environ.get("DEMN_DATA_DIR") or platformdirs.user_data_dir("demn")).expanduser()


def flag(name: str) -> bool:
    return os.environ.get(name, "").strip().lower() in {"1", "true", "yes", "on"}


def offline() -> bool:
    return flag("DEMN_OFFLINE")


def booth() -> bool:
    return flag("DEMN_BOOTH")


def public_url() -> str:
    """The address that links carry, or nothing if it is the one in the visitor's browser."""
    return os.environ.get("DEMN_PUBLIC_URL", "").strip().rstrip("/")
