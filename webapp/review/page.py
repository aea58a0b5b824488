"""Review: the owner's sets, or an annotator's stories."""

import streamlit as st

from demn.storage import location
from webapp.review import component
from webapp.shared import access

if reason := location.why_off():
    st.warning(reason)
elif access.is_owner() and st.query_params.get("as") != "annotator":
    from webapp.review import dashboard  # with SQLAlchemy, which a visitor never needs

    dashboard.show()
else:
    component.show(owner=False)
