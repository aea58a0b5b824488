"""Where the review database is, and whether it would last."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

import platformdirs

from demn import settings

_WIPED_HOSTS = {"DYNO": "Heroku", "SPACE_ID": "Hugging Face Spaces"}  # by a variable each sets
_MOUNTS = Path("/proc/self/mountinfo")
_CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
_MEMORY = {"tmpfs", "ramfs"}
_LAYERS = {"overlay", "fuse.fuse-overlayfs", "aufs"}
_SNAPSHOTS = {"btrfs", "zfs"}  # a container's layers, but also ordinary disks


def configured_url() -> str:
    return os.environ.get("DATABASE_URL", "").strip()


def default_file() -> Path:
    """Never under DEMN_DATA_DIR, which may be shared or read-only."""
    return platformdirs.user_data_path("demn") / "review" / "review.db"


def why_off() -> str:
    """Why nothing may be stored on this host, or "" if it may."""
    file = _sqlite_file()
    if file is None or settings.flag("DEMN_TRUST_DISK"):
        return ""
    remedy = "Set DATABASE_URL to a PostgreSQL database"
    point, kind = _mount_of(file.resolve())
    contained = point == Path("/") and any(mark.exists() for mark in _CONTAINER_MARKS)
    if hosts := [host for variable, host in _WIPED_HOSTS.items() if os.environ.get(variable)]:
        cause = f"{hosts[0]} wipes its disk at every restart"
    elif kind in _MEMORY:
        cause = "its database's folder is only in memory"
        remedy += " or a file on a disk"
    elif kind in _LAYERS or (contained and kind in _SNAPSHOTS):
        cause = "its database would be deleted with this container"
        remedy += ", or mount a volume at the database's folder,"
    else:
        return ""
    return f"Review is off: {cause}, and the judgments would be lost. {remedy} to turn it on."


def _sqlite_file() -> Path | None:
    """Without SQLAlchemy, which a visitor's page should not wait for."""
    if not (url := configured_url()):
        return default_file()
    named = re.match(r"sqlite(?:\+\w+)?:///([^?]+)", url)
    return Path(unquote(named[1])) if named else None


def _mount_of(file: Path) -> tuple[Path, str]:
    """The mount point and the kind of file system. Only Linux tells."""
    found = Path("/"), ""
    for line in os.fsdecode(_MOUNTS.read_bytes()).splitlines() if _MOUNTS.exists() else ():
        before, _, after = line.partition(" - ")
        point = Path(re.sub(r"\\([0-7]{3})", lambda m: chr(int(m[1], 8)), before.split(" ")[4]))
        if file.is_relative_to(point) and point.is_relative_to(found[0]):
            found = point, after.split(" ")[0]
    return found
