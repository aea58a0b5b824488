"""Where things live, and what the environment allows."""

import os
import re
from pathlib import Path

import platformdirs

from demn.errors import DemnError

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "checkpoints").is_dir() else _PACKAGE.parent
CHECKPOINTS = _ROOT / "checkpoints"
ASSETS = _ROOT / "assets"
FRONT_END = _PACKAGE.parent / "webapp"  # its static/ folders, which are read as data


def data_dir() -> Path:
    return Path(os.environ.get("DEMN_DATA_DIR") or platformdirs.user_data_dir("demn")).expanduser()


def cache_dir() -> Path:
    """For what only saves time, and may be deleted."""
    return platformdirs.user_cache_path("demn")


def flag(name: str) -> bool:
    return os.environ.get(name, "").strip().lower() in {"1", "true", "yes", "on"}


def offline() -> bool:
    return flag("DEMN_OFFLINE")


def booth() -> bool:
    return flag("DEMN_BOOTH")


def precision() -> str:
    wanted = os.environ.get("DEMN_PRECISION", "").strip().lower() or "auto"
    if wanted not in {"auto", "fp32"}:
        raise DemnError(f"DEMN_PRECISION is {wanted!r}: use auto or fp32.")
    return wanted


def rate_limit() -> int:
    """Requests a minute from one address, to the routes that use a model."""
    wanted = os.environ.get("DEMN_RATE_LIMIT", "").strip() or "3000"
    if not (wanted.isdecimal() and int(wanted)):
        raise DemnError(f"DEMN_RATE_LIMIT is {wanted!r}: give a number of requests a minute.")
    return int(wanted)


def api_origins() -> list[str]:
    """The sites whose pages may call the API from a browser."""
    typed = os.environ.get("DEMN_API_ORIGINS", "").replace(",", " ").split()
    for origin in typed:
        if not re.fullmatch(r"https?://(\[[\da-f:]+\]|[\w.-]+)(:\d+)?/?", origin.lower()):
            raise DemnError(
                f"DEMN_API_ORIGINS has {origin!r}: name each site like https://example.org."
            )
    # As a browser sends them: in lower case, with no slash and no default port.
    plain = (origin.lower().rstrip("/") for origin in typed)
    return [each.removesuffix(":443" if each.startswith("https:") else ":80") for each in plain]


def upload_memory() -> int:
    """The bytes that all visitors' uploads together may take."""
    wanted = os.environ.get("DEMN_UPLOAD_MB", "").strip() or "400"
    if not wanted.isdecimal():
        raise DemnError(f"DEMN_UPLOAD_MB is {wanted!r}: give a number of megabytes.")
    return int(wanted) * 2**20


def public_url() -> str:
    """The address that links carry, or nothing if it is the one in the visitor's browser."""
    return os.environ.get("DEMN_PUBLIC_URL", "").strip().rstrip("/")
