"""The Explore page is one component, which keeps its own state."""

import streamlit as st

from demn import settings
from demn.checkpoint import metadata
from demn.engine import engine
from webapp.shared import component, links

props = {
    "models": {name: metadata.title(name) for name in engine.offered},
    "publicUrl": settings.public_url(),
    "booth": settings.booth(),
    "opened": st.session_state.pop(links.OPENED, None),
}
component.show("explore", props)
