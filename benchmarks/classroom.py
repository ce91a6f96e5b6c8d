"""A bounded load test on loopback: a class of students, each moving a slider every 2 to 3 seconds."""

import argparse
import asyncio
import random
import statistics
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import numpy as np

from benchmarks import inputs
from benchmarks.printing import show
from benchmarks.server import NAIVE_APP, Server, running
from benchmarks.student import student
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
_MOST_STUDENTS = 400
_SECONDS = 30


@dataclass
class Record:
    joins: list[float] = field(default_factory=list)
    moves: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def percentile(self, level: float) -> float:
        return 1e3 * float(np.percentile(self.moves, level))

    def row(self) -> dict[str, object]:
        waits = {"median ms": self.percentile(50), "p95 ms": self.percentile(95), "worst ms": self.percentile(100)}
        return {"moves": len(self.moves), **waits, "last to join, s": max(self.joins), "errors": len(self.errors)}


async def hold_class(server: Server, size: int, lesson: Callable[[], Awaitable[object]], seed: int = 0) -> Record:
    """All join at once, then move sliders until `lesson` is over."""
    record, everyone, over = Record(), asyncio.Barrier(size + 1), asyncio.Event()

    async def attend(number: int) -> None:
        chance, start = random.Random(f"{seed} {size} {number}"), time.perf_counter()
        async with student(server, _ADDRESSES[number % len(_ADDRESSES)]) as me:
            await me.rerun()
            record.joins.append(time.perf_counter() - start)
            await everyone.wait()
            await asyncio.sleep(chance.uniform(0, 2.5))
            while not over.is_set():
                record.moves.append(await me.move(chance))
                await asyncio.sleep(max(0, chance.uniform(2, 3) - record.moves[-1]))
            record.errors += me.errors if me.charts_drawn else [f"/{me.page} drew no chart"]

    async with asyncio.TaskGroup() as group:
        for number in range(size):
            group.create_task(attend(number))
        await everyone.wait()
        await lesson()
        over.set()
    for error in record.errors[:3]:
        print(error)
    return record


async def naive_median() -> float:
    with running(NAIVE_APP) as server:
        async with student(server) as alone:
            await alone.rerun()
            chance = random.Random(0)
            return 1e3 * statistics.median([await alone.move(chance) for _ in range(25)])


async def class_sizes(server: Server, goal: float) -> None:
    rows = []
    for size in range(100, _MOST_STUDENTS + 1, 15):
        record = await hold_class(server, size, lambda: asyncio.sleep(_SECONDS))
        rows.append({"students": size, **record.row()})
        if record.percentile(95) >= goal or record.errors:
            break
    show(f"Round trips. The goal for p95 is {goal:.0f} ms, the naive app's median for one student alone", rows)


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


async def soak(server: Server, minutes: int) -> None:
    memory: list[dict[str, object]] = []

    async def watch() -> None:
        for minute in range(1, minutes + 1):
            await asyncio.sleep(60)
            memory.append({"minute": minute, "MB": server.megabytes()})

    record = await hold_class(server, 100, watch)
    show("The server's memory with 100 students", memory)
    show("Round trips over the soak", [record.row()])


async def _run(soak_minutes: int | None) -> None:
    with running() as server:
        if soak_minutes:
            await soak(server, soak_minutes)
        else:
            await class_sizes(server, await naive_median())
            await heavy_neighbours(server)


def main(soak_minutes: int | None = None) -> None:
    asyncio.run(_run(soak_minutes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=int, choices=range(1, 61), metavar="MINUTES", help="watch memory instead")
    main(parser.parse_args().soak)
