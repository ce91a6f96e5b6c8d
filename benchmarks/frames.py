"""Server CPU for one frame through the route, and for one release, against the naive app's for a move."""

import asyncio
import random
import statistics
import sys
from collections.abc import Awaitable, Iterable

from benchmarks.printing import show
from benchmarks.server import NAIVE_APP, Server, running
from benchmarks.student import Student, student
from benchmarks.thumb import Values
from shrinklab.scenario import catalogue

FIRST_VIEWS = {key: key if key in catalogue.TEXTBOOKS else f"explore?data={key}" for key in catalogue.ENTRIES}
_OTHER_VIEWS = {"aspirin, pinned": "aspirin?pin=spread+HalfNormal+scale+0.5", "one world": "simulation"}
MODEL_VIEWS = {f"{key}, line": f"explore?data={key}&model=line" for key in ("bcg", "radon")}
MODEL_VIEWS |= {"aspirin, heavy tails": "aspirin?model=heavy_tails"}
MODEL_VIEWS |= {
    f"{key}, separate sigmas": f"explore?data={key}&model=separate_sigmas" for key in ("birthweight", "radon")
}
_OTHER_VIEWS |= MODEL_VIEWS
_RELEASES = 20
# The machine's speed drifts, so the naive app makes a move after every so many frames.
_FRAMES_A_MOVE = 10
_GOAL = 40


async def _milliseconds(server: Server, work: Iterable[Awaitable[object]]) -> float:
    start = server.cpu_seconds()
    for each in work:
        assert await each
    return 1e3 * (server.cpu_seconds() - start)


async def _measure(me: Student, naive: Student) -> dict[str, object]:
    values, sliders, chance = me.thumb.message["view"]["values"], me.thumb.sliders[:2], random.Random(0)
    moves = [{each["key"]: step} for each in sliders for step in each["values"] if step != values[each["key"]]]

    def frames(some: list[Values]) -> Awaitable[float]:
        return _milliseconds(me.server, (me.thumb.fetch(values | move, "stop", [{}]) for move in some))

    # Each step of the first two sliders is asked for once, so no cache can help.
    computing, baseline = 0.0, []
    for start in range(0, len(moves), _FRAMES_A_MOVE):
        computing += await frames(moves[start : start + _FRAMES_A_MOVE])
        baseline.append(await _milliseconds(naive.server, [naive.move(chance)]))
    frame, move = computing / len(moves), statistics.mean(baseline)
    again = await frames(moves * 5) / len(moves * 5)
    release = await _milliseconds(me.server, map(me.release, moves[:_RELEASES])) / len(moves[:_RELEASES])
    return {"naive ms": move, "frame ms": frame, "times less": move / frame, "again ms": again, "release ms": release}


async def _run(views: dict[str, str]) -> None:
    rows = []
    with running(NAIVE_APP) as baseline, running() as server:
        async with student(baseline) as naive:
            await naive.rerun()
            await naive.move(random.Random(1))
            for name, address in views.items():
                async with student(server, address) as me:
                    await me.rerun()
                    rows.append({"view": name, **await _measure(me, naive)})
    show(f"Server CPU. The goal for a frame is {_GOAL} times less than for the naive app's move", rows)


def main(*names: str) -> None:
    views = FIRST_VIEWS | _OTHER_VIEWS
    asyncio.run(_run({name: views[name] for name in names or views}))


if __name__ == "__main__":
    main(*sys.argv[1:])
