"""The least that a Streamlit app can be."""

import streamlit as st

st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Predict")
st.write(f"Clicks: {st.session_state.clicks}")
