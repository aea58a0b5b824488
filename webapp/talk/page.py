"""The Talk page is one component. The talk lives in the browser, and its room in the database."""

import streamlit as st

from demn.review.constants import MAX_NAME
from demn.storage import location
from webapp.shared import access, component
from webapp.talk import reach, styles, talk_file

root = access.link_root()
host, port = st.get_option("server.address") or "", st.get_option("server.port")
props = {
    "isOwner": access.is_owner(),
    "roomsOff": location.why_off(),
    "reach": {"root": root, "problem": reach.problem(root, host, port)},
    "limits": {
        "slides": talk_file.MAX_SLIDES,
        "bytes": talk_file.MAX_BYTES,
        "text": talk_file.MAX_TEXT,
        "title": MAX_NAME,
    },
}
component.show("talk", props, css=styles.borrowed())
