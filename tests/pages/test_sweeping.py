import asyncio
import gc
import weakref
from types import SimpleNamespace

from pages.session.sweeping import sweeping_every
from shrinklab.player.turns import Turns


class Session:
    def __init__(self):
        self.itself = self


def test_old_garbage_goes_by_the_clock_and_not_because_the_server_is_busy():
    async def serve():
        with sweeping_every(0.01, Turns()):
            for _ in range(2):
                session = Session()
                gc.collect()
                ended = weakref.ref(session)
                del session
                busy = [[] for _ in range(400_000)]
                assert ended() and busy
                for _ in range(3):
                    await asyncio.sleep(0.02)
                assert not ended()

    asyncio.run(serve())


def test_a_sweep_waits_for_a_lull_but_not_for_ever():
    async def serve():
        with sweeping_every(0.05, SimpleNamespace(free_for=0)):
            session = Session()
            gc.collect()
            ended = weakref.ref(session)
            del session
            await asyncio.sleep(0.1)
            assert ended()
            async with asyncio.timeout(30):
                while ended():
                    await asyncio.sleep(0.02)

    asyncio.run(serve())
