"""A story inside a link. It travels in the fragment, which no server or proxy logs."""

import base64
import json
import zlib

from pydantic import TypeAdapter

from demn.errors import DemnError
from demn.text.story import MAX_CHARACTERS, Story

FORMAT = "1"
_MOST_BYTES = 8 * MAX_CHARACTERS
_TEXT = TypeAdapter(tuple[tuple[str, ...], tuple[str, str]])


def encode(story: Story) -> str:
    """The format, a full stop, and base64url of the zlib-compressed JSON `[plot, endings]`."""
    text = json.dumps([story.plot, story.endings], ensure_ascii=False, separators=(",", ":"))
    packed = base64.urlsafe_b64encode(zlib.compress(text.encode(), 9))
    return f"{FORMAT}.{packed.decode().rstrip('=')}"


def decode(code: str) -> Story:
    version, _, packed = code.partition(".")
    if version.isdecimal() and version != FORMAT:
        raise DemnError("This link was made by a newer version of DEMN.")
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), _MOST_BYTES)
        if version != FORMAT or not unpacker.eof:  # eof means that the checksum held
            raise ValueError
        return Story(*_TEXT.validate_json(text))
    except (ValueError, zlib.error, DemnError) as error:
        raise DemnError(
            "This link is damaged or cut short, so its story cannot be opened."
        ) from error


def fragment(story: Story, model: str) -> str:
    return f"#s={encode(story)}&m={model}"
