"""A thumb without a browser: it asks the frame route for what the player would, by the rules of feed.js."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import orjson

from benchmarks.server import Server

Values = dict[str, float]
_DRAG_SECONDS = 0.5
_SCREEN_FRAMES = 30
# As in feed.js and player.js, in seconds.
_WHEN_BUSY, _CURVES_AFTER, _CURVES_RETRY, _LONGEST_BUSY = 0.6, 0.12, 1.5, 10
_SOON, _HEAD_START, _LEADING_SLIDERS = 3, 10, 2
_MOST_KEPT = 1_000
_SECONDS_TO_ANSWER = 60


@dataclass
class Thumb:
    """`message` is the latest that Python sent to the player."""

    http: aiohttp.ClientSession
    message: dict[str, Any] = field(default_factory=dict)
    # Let go, and not yet part of that message.
    released: Values = field(default_factory=dict)
    # How many frames have been shown on the way to where the thumb stops.
    redraws: int = 0
    _have: dict[object, None] = field(default_factory=dict)
    _layouts: list[str] = field(default_factory=list)
    _busy_until: float = 0
    _no_passing_until: float = 0
    _wait: float = _WHEN_BUSY
    _ahead: asyncio.Task[Any] | None = None
    _passing: asyncio.Task[bool] | None = None

    @property
    def sliders(self) -> list[dict[str, Any]]:
        groups = self.message["view"]["groups"] if self.message else []
        return [control for group in groups for control in group["controls"] if "values" in control]

    @property
    def values(self) -> Values:
        values: Values = self.message["view"]["values"] | self.released
        return values

    @property
    def busy(self) -> bool:
        return time.perf_counter() < self._busy_until

    def _key(self, values: Values) -> object:
        return self.message["view"]["family"], *values.values()

    async def fetch(self, values: Values, need: str, changes: list[Values], tracks: tuple[str, ...] = ()) -> bool:
        """Whether the server gave all that was asked for."""
        order = {"values": values, "need": need, "changes": changes, "tracks": tracks, "known": self._layouts[-100:]}
        async with self.http.post("/_player/frames", data=orjson.dumps(self.message["subject"] | order)) as reply:
            reply.raise_for_status()
            unfinished = b""
            async for part in reply.content.iter_any():
                *lines, unfinished = (unfinished + part).split(b"\n")
                for line in lines:
                    # The marks are not read, so that this process can keep up with a whole class.
                    start, has_frame, _ = line.partition(b',"frame":')
                    delivery = orjson.loads(start + b"}" * bool(has_frame))
                    assert "fault" not in delivery, delivery
                    if "dropped" in delivery:
                        self._busy_until = time.perf_counter() + self._wait
                        self._wait = min(2 * self._wait, _LONGEST_BUSY)
                        if need != "ahead":
                            self._no_passing_until = time.perf_counter() + _WHEN_BUSY
                        return False
                    if has_frame:
                        self._layouts += delivery["layouts"]
                        self._have[self._key(values | changes[delivery["at"]])] = None
        while len(self._have) > _MOST_KEPT:
            del self._have[next(iter(self._have))]
        if need == "ahead":
            self._wait = _WHEN_BUSY
        return True

    def _work_ahead(self, work: Any) -> None:
        self.rest()
        self._ahead = asyncio.create_task(work)

    def rest(self) -> None:
        """Stop any work ahead."""
        if self._ahead and not self._ahead.cancel() and not self._ahead.cancelled():
            self._ahead.result()

    async def _curves(self, values: Values, tracks: tuple[str, ...], earlier: asyncio.Task[Any] | None) -> None:
        if earlier:
            await earlier
        await asyncio.sleep(_CURVES_AFTER)
        while self.busy or not await self.fetch(values, "ahead", [], tracks):
            await asyncio.sleep(_CURVES_RETRY)

    def _step_of(self, slider: dict[str, Any]) -> int:
        value, steps = self.values[slider["fields"][0]], slider["values"]
        return min(range(len(steps)), key=lambda at: abs(steps[at] - value))

    def _outward(self, slider: dict[str, Any]) -> list[int]:
        here = self._step_of(slider)
        return sorted(range(len(slider["values"])), key=lambda step: abs(step - here))

    def fetch_head_start(self) -> None:
        """As the player does when a view has opened."""
        near = [
            dict.fromkeys(slider["fields"], slider["values"][step])
            for slider in self.sliders[:_LEADING_SLIDERS]
            for step in self._outward(slider)[1 : 2 * _HEAD_START + 1]
        ]
        self._work_ahead(self.fetch(self.values, "ahead", near))

    async def drag(self, slider: dict[str, Any], end: int) -> Values:
        """Slide to a step, at an even speed. Returns the values there, whose frame may be yet to come."""
        values, steps = self.values, slider["values"]
        changes = [dict.fromkeys(slider["fields"], step) for step in steps]
        start = self._step_of(slider)
        keys, way = [self._key(values | change) for change in changes], 1 if end >= start else -1
        # The steps that the thumb has been on since it left the frame on show, and those being fetched ahead.
        trail, due, began, was, looked = list[int](), list[int](), time.perf_counter(), start, False
        self._passing = None

        def look_ahead(order: Iterable[int]) -> bool:
            due[:] = [] if self.busy else [step for step in order if keys[step] not in self._have]
            if due:
                self._work_ahead(self.fetch(values, "ahead", [changes[step] for step in due]))
            return bool(due)

        look_ahead(self._outward(slider))
        for tick in range(1, _SCREEN_FRAMES + 1):
            await asyncio.sleep(began + _DRAG_SECONDS * tick / _SCREEN_FRAMES - time.perf_counter())
            if not self._ahead or self._ahead.done():
                due[:], looked = [], False
            if (at := round(start + (end - start) * tick / _SCREEN_FRAMES)) != was:
                trail, was = [*trail, at], at
                looked = looked or look_ahead(range(at, len(steps) if way > 0 else -1, way))
            if arrived := [place for place, step in enumerate(trail) if keys[step] in self._have]:
                self.redraws, trail = self.redraws + 1, trail[arrived[-1] + 1 :]
            if trail and tick < _SCREEN_FRAMES and (not self._passing or self._passing.done()):
                comes_soon = at in [step for step in due if keys[step] not in self._have][:_SOON]
                if not comes_soon and time.perf_counter() > self._no_passing_until:
                    self._passing = asyncio.create_task(self.fetch(values | changes[at], "passing", [{}]))
        stopped: Values = values | changes[end]
        return stopped

    async def catch_up(self, slider: dict[str, Any], values: Values) -> None:
        """Wait for the frame where the thumb has stopped, and then refresh the other sliders' curves."""
        if self._passing and self._key(values) not in self._have:
            await self._passing
        while self._key(values) not in self._have and not await self.fetch(values, "stop", [{}]):
            await asyncio.sleep(_WHEN_BUSY)
        if tracks := tuple(each["key"] for each in self.sliders if each["hasTrack"] and each["key"] != slider["key"]):
            self._ahead = asyncio.create_task(self._curves(values, tracks, self._ahead))


@asynccontextmanager
async def thumb(server: Server) -> AsyncIterator[Thumb]:
    # The server closes a connection that idles for 5 seconds. A browser would retry on another, and aiohttp does not.
    connector = aiohttp.TCPConnector(keepalive_timeout=3)
    headers, limit = {"content-type": "application/json"}, aiohttp.ClientTimeout(_SECONDS_TO_ANSWER)
    async with aiohttp.ClientSession(server.url, connector=connector, headers=headers, timeout=limit) as http:
        made = Thumb(http)
        try:
            yield made
        finally:
            made.rest()
