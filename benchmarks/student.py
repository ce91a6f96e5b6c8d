"""A student without a browser: it speaks Streamlit's websocket protocol as the browser does."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import orjson
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.server import Server
from benchmarks.thumb import Thumb, Values, thumb
from pages.streamlit_internals import trigger_of

_SECONDS_TO_ANSWER = 90
# As in streamlit.js, in seconds.
_RESEND_AFTER, _LONGEST_WAIT = 1.5, 6


@dataclass
class Student:
    server: Server
    socket: ClientConnection
    thumb: Thumb
    page: str
    query: str
    # By id, in page order: each widget's kind, its message and its fragment.
    _widgets: dict[str, tuple[str, Any, str]] = field(default_factory=dict)
    charts_drawn: int = 0
    errors: list[str] = field(default_factory=list)
    _page_hash: str = ""
    # Its id, and its fragment's.
    _player: tuple[str, str] = ("", "")
    _states: dict[str, WidgetState] = field(default_factory=dict)
    # The answer to a new session that has asked for the browser's work: there is none.
    _stored_work: WidgetState | None = None
    # Releases that Python has yet to take in, each with when it was made, and how long the others took.
    _unheard: list[tuple[dict[str, Any], float]] = field(default_factory=list)
    links: list[float] = field(default_factory=list)
    _reporting: asyncio.Task[None] | None = None

    async def rerun(self, fragment: str = "", *triggers: WidgetState) -> float:
        """The round trip, in seconds."""
        before, self._widgets, start = self._widgets, {}, time.perf_counter()
        await self._ask_for_run(fragment, *triggers)
        async with asyncio.timeout(_SECONDS_TO_ANSWER):
            while not self._take(reply := await self._receive()):
                if self._stored_work:
                    answer, self._stored_work = self._stored_work, None
                    await self._ask_for_run("", answer)
        seconds = time.perf_counter() - start
        if reply.script_finished == ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY:
            self._widgets = {key: widget for key, widget in before.items() if not widget[2]} | self._widgets
        self._states = {key: state for key, state in self._states.items() if key in self._widgets}
        return seconds

    async def _ask_for_run(self, fragment: str, *triggers: WidgetState) -> None:
        message = BackMsg()
        request = message.rerun_script
        request.query_string, request.page_name, request.page_script_hash = self.query, self.page, self._page_hash
        # With a time zone, it is taken for a browser, and is sent its work to store.
        request.fragment_id, request.context_info.timezone = fragment, "UTC"
        request.widget_states.widgets.extend([*self._states.values(), *triggers])
        await self.socket.send(message.SerializeToString())

    def widgets(self, kind: str) -> list[tuple[Any, str]]:
        return [(widget, fragment) for each, widget, fragment in self._widgets.values() if each == kind]

    def go_to(self, page: str, query: str) -> None:
        """Within the same session. It takes effect at the next `rerun`."""
        self.page, self.query, self._page_hash, self._states, self.thumb.message = page, query, "", {}, {}

    async def _receive(self) -> ForwardMsg:
        async with asyncio.timeout(_SECONDS_TO_ANSWER):
            content = await self.socket.recv(decode=False)
        reply: ForwardMsg = ForwardMsg.FromString(content)
        return reply

    def _take(self, reply: ForwardMsg) -> bool:
        """Whether the run has finished."""
        match reply.WhichOneof("type"):
            case "navigation":
                self._page_hash = reply.navigation.page_script_hash
            case "page_info_changed":
                self.query = reply.page_info_changed.query_string
            case "script_finished":
                return reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            case "delta":
                element = reply.delta.new_element
                kind = element.WhichOneof("type")
                if kind == "exception":
                    self.errors.append(f"/{self.page}?{self.query}: {element.exception.message}")
                elif kind == "bidi_component" and element.bidi_component.component_name == "player":
                    self._player = element.bidi_component.id, reply.delta.fragment_id
                    self.thumb.message = orjson.loads(element.bidi_component.bytes)
                    self._hear(self.thumb.message["heard"])
                    if first := self.thumb.message["first"]:
                        self.charts_drawn += sum("marks" in chart for chart in first["frame"]["charts"])
                elif kind == "bidi_component" and element.bidi_component.component_name == "keeper":
                    if (orders := orjson.loads(element.bidi_component.json)).get("asking"):
                        answer = {"session": orders["session"], "number": 1, "revision": 0, "records": {}, "all": True}
                        self._stored_work = trigger_of(element.bidi_component.id, "message", answer)
                elif kind in ("slider", "file_uploader"):
                    self._widgets[getattr(element, kind).id] = (kind, getattr(element, kind), reply.delta.fragment_id)
        return False

    async def move(self, chance: random.Random) -> float:
        """Moves the naive app's slider to a random value. Returns the round trip, in seconds."""
        (slider, _), *_ = self.widgets("slider")
        state = self._states[slider.id] = WidgetState(id=slider.id)
        state.double_array_value.data.append(chance.randint(int(slider.min), int(slider.max)))
        return await self.rerun()

    def _let_go(self, moves: Values) -> None:
        self._unheard.append(({"id": str(time.perf_counter_ns()), "moves": moves}, time.perf_counter()))
        self.thumb.released |= moves

    def _report(self) -> WidgetState:
        releases = [release for release, _ in self._unheard]
        report = {"topic": self.thumb.message["topic"], "releases": releases, "hasRoute": True}
        return trigger_of(self._player[0], "report", report)

    def _hear(self, heard: str) -> None:
        ids = [release["id"] for release, _ in self._unheard]
        done = ids.index(heard) + 1 if heard in ids else 0
        self.links += [time.perf_counter() - made for _, made in self._unheard[:done]]
        del self._unheard[:done]
        if not self._unheard:
            self.thumb.released = {}

    async def _report_until_heard(self) -> None:
        wait = _LONGEST_WAIT if self.thumb.busy else _RESEND_AFTER
        while self._unheard:
            await self._ask_for_run(self._player[1], self._report())
            await asyncio.sleep(wait)
            wait = min(2 * wait, _LONGEST_WAIT)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """For `drag`. It takes in whatever Streamlit sends, and at the end waits until every release has been heard."""

        async def listen() -> None:
            while True:
                self._take(await self._receive())

        async with asyncio.TaskGroup() as group:
            listener = group.create_task(listen())
            yield
            while self._unheard:
                await asyncio.sleep(0.05)
            listener.cancel()

    async def release(self, moves: Values) -> float:
        """Tells Streamlit of a release. Returns the seconds until it is in the link."""
        self._let_go(moves)
        seconds = await self.rerun(self._player[1], self._report())
        assert not self._unheard
        return seconds

    async def jump(self, chance: random.Random) -> float:
        """Clicks on the first slider's track. Returns the seconds until the frame and the rest of the page come."""
        slider, start = self.thumb.sliders[0], time.perf_counter()
        moves = dict.fromkeys(slider["fields"], chance.choice(slider["values"]))
        await asyncio.gather(self.thumb.fetch(self.thumb.values, "stop", [moves]), self.release(moves))
        return time.perf_counter() - start

    async def drag(self, chance: random.Random) -> float:
        """Drags one of the first two sliders to a random step. Returns the seconds from then to its frame.

        As in a browser, the release goes to Streamlit meanwhile, and nothing waits for it.
        """
        slider = chance.choice(self.thumb.sliders[:2])
        values = await self.thumb.drag(slider, chance.randrange(len(slider["values"])))
        stopped = time.perf_counter()
        self._let_go({name: values[name] for name in slider["fields"]})
        if self._reporting:
            self._reporting.cancel()
        self._reporting = asyncio.create_task(self._report_until_heard())
        await self.thumb.catch_up(slider, values)
        return time.perf_counter() - stopped

    async def upload(self, content: bytes) -> float:
        start, (uploader, fragment) = time.perf_counter(), self.widgets("file_uploader")[0]
        message = BackMsg()
        message.file_urls_request.request_id = "1"
        message.file_urls_request.file_names.append("table.csv")
        await self.socket.send(message.SerializeToString())
        while not (reply := await self._receive()).HasField("file_urls_response"):
            pass
        urls = reply.file_urls_response.file_urls[0]
        await asyncio.to_thread(self._put, urls.upload_url, content)
        state = self._states[uploader.id] = WidgetState(id=uploader.id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name="table.csv", size=len(content), file_id=urls.file_id, file_urls=urls
        )
        await self.rerun(fragment)
        return time.perf_counter() - start

    def _put(self, path: str, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False
            token = (
                http.get(f"{self.server.url}/_stcore/health", timeout=_SECONDS_TO_ANSWER).cookies["_streamlit_xsrf"]
                or ""
            )
            files, headers = {"file": ("table.csv", content)}, {"X-Xsrftoken": token}
            http.put(
                self.server.url + path, files=files, headers=headers, timeout=_SECONDS_TO_ANSWER
            ).raise_for_status()


@asynccontextmanager
async def student(server: Server, address: str = "") -> AsyncIterator[Student]:
    """Connected, but yet to load the page with `rerun`."""
    page, _, query = address.partition("?")
    url = f"ws://localhost:{server.port}/_stcore/stream"
    async with (
        connect(url, max_size=None, proxy=None, open_timeout=_SECONDS_TO_ANSWER, ping_interval=None) as socket,
        thumb(server) as its_thumb,
    ):
        yield Student(server, socket, its_thumb, page, query)
