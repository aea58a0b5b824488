"""Characters that take no room: soft hyphens, zero-width spaces, direction marks and the like."""

import re

# Unicode's default-ignorable code points, and the control characters that are not white space.
_INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def typed_offsets(text: str) -> list[int]:
    """Where each place in `visible(text)`, and its end, lies in `text`. A slice between two of
    them keeps the invisible characters that follow its own."""
    return [n for n, character in enumerate(text) if not _INVISIBLE.match(character)] + [len(text)]
