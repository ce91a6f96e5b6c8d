"""When the server looks through all its objects for garbage, which stops every student for that long."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from shrinklab.player.turns import Turns

_NEVER = 2**30
# By Python's own count, a run's objects would be looked through several times, and then kept until the next sweep.
_YOUNG = 20_000
# A sweep waits for a lull, but at most this many times its usual interval.
_MOST_INTERVALS, _GLANCES = 5, 60


@contextmanager
def sweeping_every(seconds: float, turns: Turns) -> Iterator[None]:
    """Make full collections by the clock. Use it in the event loop, once the app has been loaded.

    By Python's own rule, a large class would be stopped for a seventh of a second several times a minute, while a
    quiet server could keep an ended session's table for hours. Young garbage is still collected as it comes.
    """
    usual = gc.get_threshold()

    async def sweep() -> None:
        while True:
            await asyncio.sleep(seconds)
            for _ in range((_MOST_INTERVALS - 1) * _GLANCES):
                if turns.free_for > seconds / _GLANCES:
                    break
                await asyncio.sleep(seconds / _GLANCES)
            gc.collect()

    # What is loaded now need never be looked through again.
    gc.freeze()
    gc.set_threshold(_YOUNG, usual[1], _NEVER)
    sweeper = asyncio.create_task(sweep())
    try:
        yield
    finally:
        sweeper.cancel()
        gc.set_threshold(*usual)
        gc.unfreeze()
