"""Changes from a page that may be out of date."""

from collections.abc import Mapping
from typing import Any


def conflicts(
    changes: Mapping[str, Any], seen: Mapping[str, Any], stored: Mapping[str, Any]
) -> list[str]:
    """The fields that someone else has given another value since the page last saw them."""
    return [name for name, value in changes.items() if stored[name] not in (seen[name], value)]
