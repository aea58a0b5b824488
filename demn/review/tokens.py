"""The secret in a link: a row's id, a full stop, and 192 random bits."""

import hashlib
import hmac
import re
import secrets

_TOKEN = re.compile(r"([0-9]{1,9})\.[0-9a-f]{48}")


def issue(row: int) -> str:
    """In hexadecimal, because a mail program can drop a link's closing hyphen."""
    return f"{row}.{secrets.token_hex(24)}"


def derive(row: int, secret: str, name: str) -> str:
    """The same token again, for whoever holds `secret`."""
    return f"{row}.{hmac.digest(secret.encode(), name.encode(), 'sha256').hex()[:48]}"


def row_of(token: str) -> int:
    """0, which no row has, for anything that is not a token."""
    match = _TOKEN.fullmatch(token)
    return int(match[1]) if match else 0


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def matches(token: str, expected_digest: str | None) -> bool:
    return hmac.compare_digest(digest(token), expected_digest or "")
