"""Frames take turns, and a busy server drops those that nobody is waiting for.

Python runs one thread at a time. When many interleave, all finish late, so quick work goes one piece at a time. Long
work loses its turn and carries on beside the queue.
"""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from shrinklab.player.requests import Need
from shrinklab.support import progress

_Result = TypeVar("_Result")

# Work that has had its turn for this many seconds is long, and nobody waits for it any more.
LONGEST_TURN = 0.05
_THREADS = 8
# Work is refused once this many pieces are waiting or running. One user alone has at most two.
_MOST_IN_HAND: dict[Need, int] = {"stop": 256, "passing": 3, "ahead": 3}
# Seconds for which each need is refused once the server has been busy. What time is left over thus goes to frames that
# are sure to be shown, before those that only may be.
_REFUSED_FOR: dict[Need, float] = {"stop": 0, "passing": 0.04, "ahead": 0.25}
# Seconds for which not even a frame that is ready is sent, unless a thumb has stopped there.
_SWAMPED_FOR = 0.25
# In seconds: the longest that other work pauses for those thumbs at a time, and how often it looks.
_LONGEST_PAUSE, _GLANCE = 0.02, 0.002


class DroppedError(Exception):
    """The server is too busy for this work, or its user has moved on."""


class Turns:
    """The queue of one server. Apart from `step_aside`, use it from the event loop only."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._threads = ThreadPoolExecutor(_THREADS, "frames")
        self._in_hand = 0
        self._busy_at = self._swamped_at = -math.inf
        self._thumbs_waiting = 0
        # Set while no frame for a thumb that has stopped is waiting for its turn, or having it.
        self.no_thumb_waiting = asyncio.Event()
        self.no_thumb_waiting.set()

    def reserve(self, *, swamped: bool = False) -> None:
        """The server is busy, so for a while compute only the frames where thumbs have stopped.

        If it is `swamped`, it sends no others either. Each costs little, but a whole class's add up.
        """
        self._busy_at = time.monotonic()
        if swamped:
            self._swamped_at = self._busy_at

    @property
    def is_swamped(self) -> bool:
        return time.monotonic() < self._swamped_at + _SWAMPED_FOR

    @property
    def free_for(self) -> float:
        """Seconds since the server was last busy."""
        return time.monotonic() - self._busy_at

    @contextmanager
    def _admitted(self, need: Need) -> Iterator[None]:
        if self._in_hand >= _MOST_IN_HAND[need]:
            self.reserve()
            raise DroppedError
        if self.free_for < _REFUSED_FOR[need]:
            raise DroppedError
        self._in_hand += 1
        try:
            yield
        finally:
            self._in_hand -= 1

    @contextmanager
    def _thumb_waiting(self) -> Iterator[None]:
        self._thumbs_waiting += 1
        self.no_thumb_waiting.clear()
        try:
            yield
        finally:
            self._thumbs_waiting -= 1
            if not self._thumbs_waiting:
                self.no_thumb_waiting.set()

    def step_aside(self, _share_done: float = 0) -> None:
        """For long work in any thread, as it reports its progress: pause while a stopped thumb waits for its frame."""
        deadline = time.monotonic() + _LONGEST_PAUSE
        while self._thumbs_waiting and time.monotonic() < deadline:
            time.sleep(_GLANCE)

    async def give_way(self) -> None:
        """Call this between ready frames that are sent ahead. They need no turn, but a whole class's add up.

        Raises:
            DroppedError: If the server is busy.
        """
        with self._admitted("passing"):
            await asyncio.sleep(0)

    async def run(self, work: Callable[[], _Result], need: Need, unwanted: Callable[[float], bool]) -> _Result:
        """Do `work` in its turn, in a thread.

        Args:
            work: It may report its progress, and can be stopped only when it does.
            need: How much it matters.
            unwanted: Given the processor seconds that the work has had, whether to stop it.

        Raises:
            DroppedError: If it was refused or stopped.
        """

        def stoppable() -> _Result:
            start = time.thread_time()

            def check(_: float) -> None:
                if unwanted(seconds := time.thread_time() - start):
                    raise DroppedError
                if seconds > LONGEST_TURN:
                    self.step_aside()

            check(0)
            with progress.listening(check):
                return work()

        with self._admitted(need):
            with self._thumb_waiting() if need == "stop" else nullcontext():
                async with self._turn:
                    running = asyncio.get_running_loop().run_in_executor(self._threads, stoppable)
                    await asyncio.wait([running], timeout=LONGEST_TURN)
            return await running
