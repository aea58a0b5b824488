"""The server: start-up and routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit import net_util

from demn.engine import engine
from webapp import api, component_routes, warmup
from webapp.lecture import routes as lecture_routes
from webapp.review import access
from webapp.review.routes import routes as review_routes

# Streamlit would ask outside hosts for these whenever a socket comes from another origin.
net_util.get_external_ip = net_util.get_internal_ip = cache(lambda: None)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    engine.start(warmup.page_first)  # in the background, so that the port answers at once
    access.announce()
    yield


app = st.App(
    Path(__file__).resolve().with_name("main.py"),
    lifespan=lifespan,
    routes=[*api.ROUTES, *component_routes.ROUTES, *lecture_routes.ROUTES, *review_routes()],
)
