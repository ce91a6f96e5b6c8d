"""The entry point: `streamlit run app.py`."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware
from threadpoolctl import threadpool_limits

from pages.session.run_queue import TURNS, RunQueue
from pages.session.sweeping import sweeping_every
from pages.streamlit_internals import remember_theme, share_session_locks, stay_offline
from shrinklab.classroom.route import RoomRoute, allow_many_connections
from shrinklab.player.route import FrameRoute

stay_offline()


@asynccontextmanager
async def prepared(_: st.App) -> AsyncIterator[None]:
    """Load the slow imports before the first student arrives."""
    import_module("pages.views.model_page")
    import_module("shrinklab.lessons.library").lessons()
    remember_theme()
    share_session_locks()
    allow_many_connections()
    # The matrices are small, and spare threads would only spin on cores that other students need.
    threadpool_limits(1)
    # A frame gives up Python's lock many times. Beside long work, such as an upload, it would wait 5 ms at each.
    sys.setswitchinterval(0.0005)
    with sweeping_every(60, TURNS):
        yield


middleware = [Middleware(RoomRoute), Middleware(FrameRoute, TURNS), Middleware(RunQueue, TURNS)]
# Through st.App, a fresh server opened at any page still runs the navigation script first.
app = st.App("pages/navigation.py", lifespan=prepared, middleware=middleware)
