"""Navigation, and which pages exist."""

import streamlit as st

from demn import settings
from demn.engine import engine
from demn.inference import visitors
from webapp import sessions, warmup
from webapp.views.component import STATIC

warmup.visited.set()
engine.start()
st.set_page_config(page_title="DEMN", page_icon=settings.ASSETS / "icon.svg", layout="wide")
st.logo(settings.ASSETS / "logo.svg", size="medium")
st.html(STATIC / "page.css")

pages = [st.Page("screens/explore.py", title="Explore", default=True)]
if not settings.booth():
    pages.append(st.Page("screens/evaluate.py", title="Evaluate"))
    pages.append(st.Page("screens/review.py", title="Review"))
    pages.append(st.Page("screens/lecture.py", title="Lecture"))
pages.append(st.Page("screens/about.py", title="About"))
with visitors.serving(sessions.visitor_of_this_run()):
    st.navigation(pages, position="top").run()
