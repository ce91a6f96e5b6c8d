"""A bounded load test on loopback: a class of students, each making a half-second drag every 2 to 3 seconds."""

import argparse
import asyncio
import random
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import numpy as np
import uvloop
from aiohttp import ClientError
from websockets import ConnectionClosed

from benchmarks import inputs
from benchmarks.printing import show
from benchmarks.server import NAIVE_APP, Server, running
from benchmarks.student import student
from shrinklab.classroom.route import allow_many_connections
from shrinklab.tables.limits import MAX_ROWS, MAX_UNITS

_ADDRESSES = (
    "aspirin",
    "birthweight",
    "explore",
    "lessons?lesson=pool-or-not&step=4",
    "aspirin",
    "birthweight",
    "explore",
    "lessons?lesson=hyperprior&step=2&answers=2a",
)
_GOAL_STUDENTS, _MOST_STUDENTS = 200, 600
_RUNS, _SECONDS, _SECONDS_IN_A_SEARCH = 3, 30, 10
_BETWEEN_DRAGS = 2.0, 3.0
# A class that drags at less than this share of its pace, as when this process cannot keep up, has proved nothing.
_LEAST_PACE = 0.95
_MOST_SECONDS_TO_JOIN, _MOST_SECONDS_TO_LEAVE = 90, 30
# Memory is flat if the last run ends with at most this many times that of the run before. The first fills the caches.
_MOST_GROWTH = 1.1


@dataclass
class Record:
    """Times are in seconds, from the moment that a thumb stops."""

    joins: list[float] = field(default_factory=list)
    frames: list[float] = field(default_factory=list)
    links: list[float] = field(default_factory=list)
    redraws: int = 0
    # From the start of each drag to that of the next: as the students meant it, and as it was.
    meant: float = 0
    taken: float = 0
    # The share of one core that the server had.
    busy: float = 0
    errors: list[str] = field(default_factory=list)

    def percentile(self, level: float) -> float:
        return 1e3 * float(np.percentile(self.frames, level))

    def row(self) -> dict[str, object]:
        waits = {"median ms": self.percentile(50), "p95 ms": self.percentile(95), "worst ms": self.percentile(100)}
        rest = {"link p95 ms": 1e3 * float(np.percentile(self.links, 95)), "last to join, s": max(self.joins)}
        drags = {"drags": len(self.frames), "redraws a drag": self.redraws / len(self.frames)}
        drags["pace %"] = 100 * self.meant / self.taken
        return drags | waits | rest | {"server CPU %": 100 * self.busy, "errors": len(self.errors)}


async def hold_class(server: Server, size: int, lesson: Callable[[], Awaitable[object]], seed: int = 0) -> Record:
    """All join at once, then drag sliders until `lesson` is over. Raises `TimeoutError` if the class hangs."""
    record, everyone, over = Record(), asyncio.Barrier(size + 1), asyncio.Event()

    async def attend(number: int) -> None:
        chance, start = random.Random(f"{seed} {size} {number}"), time.perf_counter()
        async with student(server, _ADDRESSES[number % len(_ADDRESSES)]) as me:
            await me.rerun()
            record.joins.append(time.perf_counter() - start)
            me.thumb.fetch_head_start()
            await everyone.wait()
            await asyncio.sleep(chance.uniform(0, 2.5))
            async with me.listening():
                while not over.is_set():
                    began, gap = time.perf_counter(), chance.uniform(*_BETWEEN_DRAGS)
                    record.frames.append(await me.drag(chance))
                    await asyncio.sleep(began + gap - time.perf_counter())
                    record.meant, record.taken = record.meant + gap, record.taken + time.perf_counter() - began
            record.links += me.links
            record.redraws += me.thumb.redraws
            record.errors += me.errors if me.charts_drawn else [f"/{me.page} drew no chart"]

    async with asyncio.timeout(_MOST_SECONDS_TO_JOIN) as limit, asyncio.TaskGroup() as group:
        for number in range(size):
            group.create_task(attend(number))
        await everyone.wait()
        cpu, start = server.cpu_seconds(), time.perf_counter()
        limit.reschedule(None)
        await lesson()
        record.busy = (server.cpu_seconds() - cpu) / (time.perf_counter() - start)
        over.set()
        limit.reschedule(asyncio.get_running_loop().time() + _MOST_SECONDS_TO_LEAVE)
    for error in record.errors[:3]:
        print(error)
    return record


async def naive_median() -> float:
    """The naive app's round trip for one student alone, in ms."""
    with running(NAIVE_APP) as server:
        async with student(server) as alone:
            await alone.rerun()
            chance = random.Random(0)
            return 1e3 * statistics.median([await alone.move(chance) for _ in range(25)])


async def holds(server: Server, size: int, goal: float, seconds: float, *, give_up: bool = False) -> bool:
    """Whether a class of this size meets the goal in every run, with flat memory. It may `give_up` at a miss."""
    rows, met, memory = list[dict[str, object]](), True, []
    for run in range(_RUNS):
        try:
            record = await hold_class(server, size, lambda: asyncio.sleep(seconds), seed=run)
            met &= record.percentile(95) < goal and record.meant >= _LEAST_PACE * record.taken and not record.errors
            memory.append(server.megabytes())
            rows.append(record.row() | {"server MB": memory[-1]})
        except* (TimeoutError, ClientError, ConnectionClosed) as faults:
            print(f"A class of {size} could not join or finish: {faults.exceptions[0]!r}")
            met, give_up = False, True
        if give_up and not met:
            break
    met = met and memory[-1] <= _MOST_GROWTH * memory[-2]
    if rows:
        title = f"{size} students: the frame where the thumb stops"
        show(f"{title}. The goal for p95 is {goal:.0f} ms, the naive app's median", rows)
    print("The goal is met." if met else "The goal is missed.")
    return met


async def largest_class(goal: float, seconds: float) -> None:
    low, high = 0, _MOST_STUDENTS + 25
    while high - low > 25:
        size = (low + high) // 50 * 25
        with running() as server:
            low, high = (size, high) if await holds(server, size, goal, seconds, give_up=True) else (low, size)
    print(f"\nThe largest class that holds, to the nearest 25, is {low}.")


async def heavy_neighbours(server: Server) -> None:
    largest = inputs.csv("groups", MAX_UNITS, rows=MAX_ROWS - 1)
    jobs = {
        "the largest upload": "explore?data=own",
        "the longest simulation": "simulation?tab=spreads&units=100&worlds=5000",
        "the longest sampler run": "sampler?data=birthweight&length=20000&burn_in=2000",
    }
    rows: list[dict[str, object]] = []
    for name, address in jobs.items():
        took: list[float] = []

        async def job(address: str = address, took: list[float] = took) -> None:
            await asyncio.sleep(2.5)
            async with student(server, address) as heavy:
                took.append(await heavy.rerun() + (await heavy.upload(largest) if "own" in address else 0))
                assert heavy.charts_drawn and not heavy.errors, heavy.errors

        record = await hold_class(server, 30, job, seed=len(rows))
        rows.append({"one student runs": name, "which takes, s": took[0], **record.row()})
    show("30 other students meanwhile", rows)


async def soak(server: Server, size: int, minutes: int) -> None:
    memory: list[dict[str, object]] = []

    async def watch() -> None:
        for minute in range(1, minutes + 1):
            await asyncio.sleep(60)
            memory.append({"minute": minute, "MB": server.megabytes()})

    record = await hold_class(server, size, watch)
    show(f"The server's memory with {size} students", memory)
    show("The frame where the thumb stops, over the soak", [record.row()])


async def _run(options: argparse.Namespace) -> bool:
    if options.largest:
        await largest_class(await naive_median(), options.seconds or _SECONDS_IN_A_SEARCH)
        return True
    goal = 0 if options.soak or options.neighbours else await naive_median()
    with running() as server:
        if options.soak:
            await soak(server, options.students, options.soak)
        elif options.neighbours:
            await heavy_neighbours(server)
        else:
            return await holds(server, options.students, goal, options.seconds or _SECONDS)
    return True


def main(*arguments: str) -> bool:
    """Whether the goal was met."""
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = range(1, _MOST_STUDENTS + 1)
    parser.add_argument("--students", type=int, choices=sizes, default=_GOAL_STUDENTS, metavar="N")
    parser.add_argument("--seconds", type=int, choices=range(5, 301), metavar="S", help="of each run")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--largest", action="store_true", help="search for the largest class that holds")
    instead.add_argument("--neighbours", action="store_true", help="one student does something heavy")
    instead.add_argument("--soak", type=int, choices=range(1, 61), metavar="MINUTES", help="watch memory")
    allow_many_connections()
    return uvloop.run(_run(parser.parse_args(arguments)))


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
