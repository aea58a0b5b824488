"""A Streamlit session as a visitor of the models' queues."""

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from demn.inference.visitors import Visitor


def visitor() -> Visitor:
    """Present, to any thread that asks, while the browser of this run is connected."""
    context = get_script_run_ctx()
    assert context
    session, server = context.session_id, runtime.get_instance()
    address = st.context.ip_address or "127.0.0.1"
    return Visitor(address, session, lambda: server.is_active_session(session))


def visitor_of_this_run() -> Visitor:
    """The same, but gone once a later run has taken this one's place."""
    guest, runs = visitor(), st.session_state.setdefault("runs", [0])
    mine = runs[0] = runs[0] + 1
    return Visitor(guest.address, guest.name, lambda: runs[0] == mine and guest.is_present())
