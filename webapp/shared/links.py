"""Text inside a link. It travels in the fragment, which no server or proxy logs."""

import base64
import json
import zlib
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st
from pydantic import TypeAdapter

from demn.data import samples
from demn.errors import DemnError, reported
from demn.text.story import MAX_CHARACTERS, Story, StoryError

FORMAT = "1"
_MOST_BYTES = 8 * MAX_CHARACTERS
DAMAGED = "This link is damaged or cut short, so it cannot be opened."
OPENED = "opened-story"  # in the session, on its way to Explore
T = TypeVar("T")


def pack(value: Any) -> str:
    """The format, a full stop, and base64url of the zlib-compressed JSON."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    packed = base64.urlsafe_b64encode(zlib.compress(text.encode(), 9))
    return f"{FORMAT}.{packed.decode().rstrip('=')}"


def unpack(code: str, shape: type[T]) -> T:
    version, _, packed = code.partition(".")
    if version.isdecimal() and version != FORMAT:
        raise DemnError("This link was made by a newer version of DEMN.")
    with reported(DAMAGED, ValueError, zlib.error):
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), _MOST_BYTES)
        if version != FORMAT or not unpacker.eof:  # eof means that the checksum held
            raise ValueError
        return TypeAdapter(shape).validate_json(text)


def encode(story: Story) -> str:
    return pack([story.plot, story.endings])


def decode(code: str) -> Story:
    try:
        return Story(*unpack(code, tuple[tuple[str, ...], tuple[str, str]]))
    except StoryError as error:
        raise DemnError(DAMAGED) from error


def recognise(code: str, answer: int | None = None) -> Story:
    """With the id and the right ending of a story that we know, unless `answer` gives another."""
    story = samples.recognise(decode(code))[0]
    return replace(story, answer=answer or story.answer)


def open_in_explore(story: Story, model: str) -> None:
    """Unlike a link, this keeps the visitor's session, and the story's right ending."""
    st.session_state[OPENED] = {"code": encode(story), "model": model, "answer": story.answer}
    st.switch_page("explore/page.py")
