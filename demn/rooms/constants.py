"""A room's code, the stages of a question, and the limits."""

import secrets
import unicodedata
from enum import IntEnum

from demn.errors import DemnError

MAX_PHONES = 5_000
MAX_QUESTIONS = 200
MAX_SUBMISSIONS = 1_000
MAX_SUBMISSIONS_EACH = 5
MAX_PICKED = 20
MAX_HEADING = 300

CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so that a code spells nothing
CODE_LENGTH = 8


class Stage(IntEnum):
    """How much of a question has been revealed."""

    VOTING = 0
    ROOM = 1
    MODEL = 2
    ANSWER = 3


class NoRoomError(DemnError):
    """No room has this code or token. It may have been deleted."""


def new_code() -> str:
    return as_code("".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH)))


def as_code(typed: str) -> str:
    """Such as BCDF-GHJK, whatever the case, spaces and dashes."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed).upper()))
    return f"{letters[: CODE_LENGTH // 2]}-{letters[CODE_LENGTH // 2 :]}"
