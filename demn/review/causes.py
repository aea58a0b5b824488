"""The causes that annotators can tag. A set stores them as its owner typed them, one to a line."""

from demn.errors import DemnError
from demn.review import constants

MOST = 30
# These are stored and exported under a short key, and any other cause as its own words.
_USUAL = {
    "wording": "The endings' wording",
    "detail": "A detail of the plot",
    "knowledge": "Common sense",
    "negation": "Negation",
    "words": "Unknown words",
    "ambiguous": "An unclear story",
    "other": "Something else",
}
DEFAULT = "\n".join(_USUAL.values())


def tidied(typed: str) -> str:
    lines = [constants.one_line(line, "a cause") for line in typed.splitlines() if line.strip()]
    if len(set(lines)) > MOST:
        raise DemnError(f"There are {len(set(lines)):,} causes; the limit is {MOST}.")
    return "\n".join(dict.fromkeys(lines))


def listed(stored: str) -> dict[str, str]:
    """Labels by key, in the owner's order."""
    keys = {label: key for key, label in _USUAL.items()}
    return {keys.get(line, line): line for line in stored.splitlines()}


def label(key: str, stored: str) -> str:
    """A tag keeps its words after the owner has taken the cause off the list."""
    return (_USUAL | listed(stored)).get(key, key)
