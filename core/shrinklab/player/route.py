"""The frame route: a pure function from a scenario to frames, over HTTP. It also serves the player's own code.

`POST …/_player/frames` takes a `Request` as JSON. It answers with a line of JSON for each frame as that is ready, so
the nearest ones can be shown while the others are computed. A last line says so if the rest were dropped.
"""

import asyncio
import gzip
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial

from isal import isal_zlib
from orjson import Fragment
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from shrinklab.player import assets, requests, tracks
from shrinklab.player.frames import name_of, to_json
from shrinklab.player.requests import Request, UnknownDataError
from shrinklab.player.turns import DroppedError, Turns
from shrinklab.support.errors import InputError

FOLDER = "/_player/"
# Limits on work ahead of the thumb: processor seconds for one piece, then seconds and bytes for one request.
_SLOWEST_AHEAD = 0.15
_LONGEST_AHEAD = 5.0
_MOST_BYTES_AHEAD = 4 * 2**20
_GZIP = 31


def _packed_scripts() -> dict[str, tuple[str, bytes]]:
    sources = {"vega.js": assets.vega(), "player.js": assets.script("streamlit.js")}
    return {name: (name_of(text.encode()), gzip.compress(text.encode(), 6)) for name, text in sources.items()}


class FrameRoute:
    """ASGI middleware. It answers before the app's own middleware runs, and under whatever path the app has."""

    def __init__(self, app: ASGIApp, turns: Turns) -> None:
        self._app, self._turns = app, turns

    @cached_property
    def _scripts(self) -> Future[dict[str, tuple[str, bytes]]]:
        return ThreadPoolExecutor(1).submit(_packed_scripts)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        _, ours, name = scope.get("path", "").rpartition(FOLDER)
        if scope["type"] == "lifespan":
            # Begun as the server starts, so that the first student need not wait for them.
            self._scripts  # noqa: B018
        if scope["type"] != "http" or not ours:
            await self._app(scope, receive, send)
        elif name == "frames" and scope["method"] == "POST":
            await self._frames(scope, receive, send)
        else:
            await (await self._script(name, Headers(scope=scope)))(scope, receive, send)

    async def _script(self, name: str, given: Headers) -> Response:
        scripts = await asyncio.shield(asyncio.wrap_future(self._scripts))
        if name not in scripts:
            return PlainTextResponse("There is no such file.", 404)
        version, content = scripts[name]
        headers = {"etag": f'"{version}"', "cache-control": "no-cache"}
        if given.get("if-none-match") == headers["etag"]:
            return Response(status_code=304, headers=headers)
        return Response(content, headers=headers | {"content-encoding": "gzip"}, media_type="text/javascript")

    async def _frames(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            request = Request.read(await _body(Headers(scope=scope), receive))
        except InputError as error:
            status = 410 if isinstance(error, UnknownDataError) else 400
            await PlainTextResponse(str(error), status)(scope, receive, send)
            return
        headers = [(b"content-type", b"application/x-ndjson"), (b"content-encoding", b"gzip")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        # With the body read, the only message left to come is that the browser has gone.
        gone, packer = asyncio.ensure_future(receive()), isal_zlib.compressobj(1, wbits=_GZIP)
        last = b""
        try:
            async for line in self._lines(request, gone.done):
                if request.need == "ahead":
                    packed = packer.compress(line) + packer.flush(isal_zlib.Z_SYNC_FLUSH)
                    await send({"type": "http.response.body", "body": packed, "more_body": True})
                else:
                    last = line
        except DroppedError:
            last = b'{"dropped":true}\n'
        except InputError as error:
            last = to_json({"fault": str(error)}) + b"\n"
        finally:
            gone.cancel()
        await send({"type": "http.response.body", "body": packer.compress(last) + packer.flush()})

    async def _lines(self, request: Request, gone: Callable[[], bool]) -> AsyncIterator[bytes]:
        ahead, deadline, sent = request.need == "ahead", time.monotonic() + _LONGEST_AHEAD, 0
        known, too_slow = set(request.known), False

        def unwanted(seconds: float) -> bool:
            nonlocal too_slow
            too_slow = ahead and (seconds > _SLOWEST_AHEAD or time.monotonic() > deadline)
            return too_slow or gone()

        if request.need != "stop" and self._turns.is_swamped:
            raise DroppedError
        try:
            for slider in request.tracks:
                curve = []
                for steps in tracks.batches(request.scenario, slider):
                    work = partial(tracks.heights, request.scenario, slider, steps)
                    curve += await self._turns.run(work, request.need, unwanted)
                yield to_json({"track": slider.key, "curve": curve}) + b"\n"
            for at, change in enumerate(request.changes):
                wanted = request.content, request.scenario_with(change)
                frame = request.shelf.ready(*wanted) or await self._turns.run(
                    partial(request.shelf.frame, *wanted), request.need, unwanted
                )
                layouts = {name: Fragment(layout) for name, layout in frame.layouts.items() if name not in known}
                known.update(layouts)
                yield to_json({"at": at, "layouts": layouts, "frame": Fragment(frame.json)}) + b"\n"
                if (sent := sent + len(frame.json)) > _MOST_BYTES_AHEAD or gone():
                    return
                if ahead and at + 1 < len(request.changes):
                    await self._turns.give_way()
        except DroppedError:
            # Work that is too slow to do ahead is not worth asking for again, so it does not count as dropped.
            if not too_slow:
                raise


async def _body(headers: Headers, receive: Receive) -> bytes:
    # Another site's page cannot send this type without the server's leave, which is never given.
    if headers.get("content-type") != "application/json":
        raise InputError("The request must be JSON.")
    body, more = b"", True
    while more:
        message = await receive()
        body, more = body + message.get("body", b""), message.get("more_body", False)
        if len(body) > requests.MOST_BYTES:
            raise InputError(f"A request may have at most {requests.MOST_BYTES:,} bytes.")
    return body
