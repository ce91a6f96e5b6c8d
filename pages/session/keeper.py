"""Passes the user's work between their session and their browser, where keeper.js stores it."""

import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from pages.session import state
from pages.streamlit_internals import DRAFT_FIELDS, ONCE_BUTTONS, OPEN_CELL, RUNNING, TIMER_FOR_RECONNECTING
from shrinklab.player.assets import joined
from shrinklab.work.records import KINDS, VERSION

FULL = "This browser has no room to keep all your work, so a reload would lose some. Download what you need."
_KEY = "kept_work"
_SECONDS_TO_ANSWER = 30
_SHARED = [f"{VERSION}/{name}" for name, kind in KINDS.items() if kind.homes == ("browser",)]
_component = st.components.v2.component("keeper", js=joined(Path(__file__).with_suffix(".js")), isolate_styles=False)


@dataclass
class _Exchange:
    """How far this session and the browser have got with each other. keeper.js describes the messages."""

    session: str = field(default_factory=secrets.token_hex)
    times_asked: int = 0
    restored: bool = False
    sent: int = 0
    heard: int = 0
    told_full: bool = False
    file: dict[str, str] | None = None
    forget: bool = False


def _exchange() -> _Exchange:
    found: _Exchange = st.session_state.setdefault("exchange", _Exchange())
    return found


def _take_message() -> None:
    exchange, work = _exchange(), state.session().work
    match message := st.session_state[_KEY].get("message"):
        case {"session": exchange.session, "number": int(number), "revision": int(stored), "records": dict(records)}:
            # All the work is taken first, and only once: a second copy would overwrite what has been done since.
            if message.get("all") is exchange.restored:
                return
            work.receive(records)
            if full := bool(message.get("full")) and not exchange.told_full:
                work.tell(FULL)
            exchange.restored, exchange.heard, exchange.sent = True, number, stored
            exchange.told_full |= full
            if records or full:
                st.rerun()


def _mount(**orders: Any) -> None:
    orders |= {"session": _exchange().session, "shared": _SHARED, "once": ONCE_BUTTONS, "drafts": DRAFT_FIELDS}
    orders |= {"cell": OPEN_CELL, "running": RUNNING}
    _component(key=_KEY, data=orders, on_message_change=_take_message)


def fetch_work() -> None:
    """In a new session, end this run and have the browser start another with its work. Call it before any page."""
    exchange = _exchange()
    if exchange.forget:
        _mount(forget=True)
        st.stop()
    # A client that is no browser, such as a test or a benchmark, has no time zone and keeps nothing.
    if exchange.restored or st.context.timezone is None:
        return
    exchange.times_asked += 1
    _mount(asking=exchange.times_asked)
    # A run that finished would clear the page that a reconnecting user still has before them. The answer cuts this
    # one short at its next look at the session.
    deadline = time.monotonic() + _SECONDS_TO_ANSWER
    while time.monotonic() < deadline and not _exchange().restored:
        time.sleep(0.05)
    st.stop()


def unsent_changes() -> dict[str, Any] | None:
    """The changes that the browser has yet to be sent. The caller must see that they reach keeper.js."""
    exchange, work = _exchange(), state.session().work
    if not exchange.restored:
        return None
    since, exchange.sent = exchange.sent, work.revision
    changes = {str(home): texts for home, texts in work.changes(since).items()}
    return {"session": exchange.session, "since": since, "upto": exchange.sent, **changes}


@st.fragment(key=state.KEEPER, run_every=TIMER_FOR_RECONNECTING)
def keep_work() -> None:
    """Send the browser what has changed. Call it after the page."""
    if changes := unsent_changes():
        _mount(heard=_exchange().heard, file=_exchange().file, **changes)


def save_file(name: str, text: str) -> None:
    """For a button's callback. Unlike a download button's file, this one is made after what was typed has counted."""
    _exchange().file = {"id": secrets.token_hex(), "name": name, "text": text}


def forget_work() -> None:
    """Clear the work from this browser, in all its tabs, and start a new session."""
    _exchange().forget = True
    st.session_state["session"] = state.Session()
