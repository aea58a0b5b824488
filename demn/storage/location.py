"""Where the review database is, and whether it would last."""

import os
from pathlib import Path

import platformdirs

_WIPED_HOSTS = {"DYNO": "Heroku", "SPACE_ID": "Hugging Face Spaces"}  # by a variable each sets


def configured_url() -> str:
    return os.environ.get("DATABASE_URL", "").strip()


def default_file() -> Path:
    """Never under DEMN_DATA_DIR, which may be shared or read-only."""
    return platformdirs.user_data_path("demn") / "review" / "review.db"


def why_off() -> str:
    """Why nothing may be stored on this host, or "" if it may."""
    for variable, host in _WIPED_HOSTS.items():
        if os.environ.get(variable) and not configured_url():
            return (
                f"Review is off: {host} wipes its disk at every restart, and the judgments would "
                "be lost. Set DATABASE_URL to a PostgreSQL database to turn it on."
            )
    return ""
