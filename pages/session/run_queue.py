"""Streamlit's runs wait in line, behind the frames that students are waiting to see.

Streamlit starts a thread for each run at once. Python shares its time among threads evenly, so in a large class a
frame would get only a small part of it.
"""

import asyncio
import time
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.streamlit_internals import ends_run, starts_run
from shrinklab.player.turns import LONGEST_TURN, Turns

# The server's one queue of frames.
TURNS = Turns()
# More than one, because Streamlit can take 10 ms to say that a run is over.
_AT_ONCE = 3
# In seconds. Without a limit, an endless stream of frames would freeze every page.
_LONGEST_WAIT = 0.5
# Seconds between starts, about as long as a release takes. A frame then meets one run at a time, and not three.
_APART = 0.003


class RunQueue:
    """ASGI middleware. It only delays a browser's messages, and never drops or reorders them."""

    def __init__(self, app: ASGIApp, turns: Turns) -> None:
        self._app, self._turns, self._places = app, turns, asyncio.Semaphore(_AT_ONCE)
        self._door = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            await self._app(scope, receive, send)
            return
        # While this browser has a place, the timer that takes it away from a long run.
        timer: asyncio.TimerHandle | None = None

        def leave() -> None:
            nonlocal timer
            if timer:
                timer.cancel()
                timer = None
                self._places.release()

        async def receive_in_turn() -> Message:
            nonlocal timer
            message = await receive()
            if not timer and starts_run(message.get("bytes") or b""):
                await self._take_place()
                timer = asyncio.get_running_loop().call_later(LONGEST_TURN, leave)
            return message

        async def send_and_watch(message: Message) -> None:
            if timer and ends_run(message.get("bytes") or b""):
                leave()
            # A browser may leave while its run waits. If Starlette learnt that here, Streamlit's next read would fail
            # with a traceback. This way that read finds the browser's goodbye, as usual.
            with suppress(OSError):
                await send(message)

        await self._app(scope, receive_in_turn, send_and_watch)

    async def _take_place(self) -> None:
        if must_queue := self._places.locked():
            self._turns.reserve()
        joined = time.monotonic()
        await self._places.acquire()
        # The server is busy for as long as its queue moves, even if no more runs join it.
        if must_queue:
            self._turns.reserve(swamped=time.monotonic() - joined > _LONGEST_WAIT)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT):
                    await self._go_through_door()
        except asyncio.CancelledError:
            self._places.release()
            raise

    async def _go_through_door(self) -> None:
        await self._door.acquire()
        try:
            await self._turns.no_thumb_waiting.wait()
        finally:
            asyncio.get_running_loop().call_later(_APART, self._door.release)
