"""Who the owner is, and the links. Tokens travel in the fragment, which no log or Referer holds."""

import hashlib
import os
import secrets

import streamlit as st
from itsdangerous import TimestampSigner

from demn import settings
from demn.progress import say
from demn.review import tokens
from demn.storage import location
from webapp.routing.prefix import base_path

COOKIE = "demn_owner"
COOKIE_SECONDS = 30 * 24 * 3600
SHORT_TOKEN = 16
_GENERATED = secrets.token_hex(24)


def _configured() -> str:
    return os.environ.get("DEMN_OWNER_TOKEN", "").strip()


def _token() -> str:
    return _configured() or _GENERATED


def is_owner_token(token: str) -> bool:
    return tokens.matches(token.strip(), tokens.digest(_token()))


def _signer() -> TimestampSigner:
    """Keyed with the token, so that changing the token signs every browser out."""
    return TimestampSigner(os.fsencode(_token()), salt=COOKIE, digest_method=hashlib.sha256)


def cookie() -> str:
    return _signer().sign("owner").decode()


def is_owner_cookie(value: str | None) -> bool:
    return _signer().validate(value or "", COOKIE_SECONDS)


def is_owner() -> bool:
    """Whether the browser of this Streamlit session has signed in."""
    return is_owner_cookie(st.context.cookies.get(COOKIE))


def link(kind: str, token: str) -> str:
    """`kind` is join or me. The query lets an owner open one and see what annotators see."""
    root = settings.public_url() or (st.context.url or "").rpartition("/")[0]
    return f"{root}/review?as=annotator#{kind}={token}"


def announce() -> None:
    """Tells the person who starts the server how to sign in. A configured token is not printed."""
    if settings.booth():
        return
    host = st.get_option("server.address")
    host = "127.0.0.1" if host in {None, "0.0.0.0", "::"} else f"[{host}]" if ":" in host else host
    root = settings.public_url() or f"http://{host}:{st.get_option('server.port')}{base_path()}"
    if reason := location.why_off():
        say(reason)
    elif not _configured():
        say(f"To make review sets, sign in at {root}/review#owner={_GENERATED}")
    else:
        say(f"To make review sets, sign in at {root}/review with DEMN_OWNER_TOKEN")
        if len(_configured()) < SHORT_TOKEN:
            say(f"DEMN_OWNER_TOKEN could be guessed: use {SHORT_TOKEN} random characters or more.")
