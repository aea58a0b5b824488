"""Review: the owner's sets, or an annotator's stories."""

import streamlit as st

from demn.errors import DemnError
from demn.storage import location
from webapp.review import component
from webapp.shared import access, plain

if reason := location.why_off():
    st.warning(reason)
    st.stop()
try:
    is_owner = st.query_params.get("as") != "annotator" and access.signed_in()
except DemnError as error:
    plain.style()
    plain.notice(str(error), "problem")
    component.show(owner=True)
    st.stop()
if is_owner:
    from webapp.review import dashboard  # with SQLAlchemy, which a visitor never needs

    dashboard.show()
else:
    component.show(owner=False)
