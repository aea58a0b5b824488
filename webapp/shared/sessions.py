"""A Streamlit session as a visitor of the models' queues."""

import streamlit as st

from demn.inference.visitors import Visitor
from webapp import compat


def visitor() -> Visitor:
    """Present, to any thread that asks, while the browser of this run is connected."""
    return Visitor(st.context.ip_address or "127.0.0.1", *compat.session())


def visitor_of_this_run() -> Visitor:
    """The same, but gone once a later run has taken this one's place."""
    guest, runs = visitor(), st.session_state.setdefault("runs", [0])
    mine = runs[0] = runs[0] + 1
    return Visitor(guest.address, guest.name, lambda: runs[0] == mine and guest.is_present())
