import asyncio
import threading
from unittest.mock import Mock

from starlette.routing import websocket_session
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.web.server.starlette.starlette_websocket import create_websocket_handler

from pages.session import run_queue
from pages.session.run_queue import RunQueue
from shrinklab.player import turns
from shrinklab.player.turns import Turns

RUN = BackMsg(rerun_script={"query_string": "v=1"}).SerializeToString()
DONE = ForwardMsg(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY).SerializeToString()


def connect(queue, content=RUN):
    async def receive():
        return {"type": "websocket.receive", "bytes": content}

    return asyncio.create_task(queue({"type": "websocket"}, receive, lambda message: asyncio.sleep(0)))


def recording_app(senders):
    async def app(scope, receive, send):
        await receive()
        senders.append(send)

    return app


def test_a_run_waits_for_the_frame_of_a_stopped_thumb_and_other_messages_do_not(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60)
    monkeypatch.setattr(run_queue, "_LONGEST_WAIT", 60)

    async def main():
        frames, finish, started = Turns(), threading.Event(), []
        queue = RunQueue(recording_app(started), frames)
        frame = asyncio.create_task(frames.run(lambda: finish.wait(10), "stop", lambda _: False))
        run = connect(queue)
        await connect(queue, BackMsg(app_heartbeat=True).SerializeToString())
        await connect(queue, b"\xff")
        assert len(started) == 2 and not run.done()
        finish.set()
        await asyncio.wait_for(asyncio.gather(frame, run), 10)

    asyncio.run(main())


def test_a_place_is_given_up_when_its_run_ends(monkeypatch):
    monkeypatch.setattr(run_queue, "LONGEST_TURN", 60)

    async def main():
        started = []
        queue = RunQueue(recording_app(started), Turns())
        *first, last = (connect(queue) for _ in range(4))
        await asyncio.gather(*first)
        assert not last.done()
        await started[0]({"type": "websocket.send", "bytes": DONE})
        await asyncio.wait_for(last, 10)

    asyncio.run(main())


def test_runs_that_never_end_hold_nobody_up_for_long():
    async def main():
        queue = RunQueue(recording_app([]), Turns())
        await asyncio.wait_for(asyncio.gather(*(connect(queue) for _ in range(7))), 10)

    asyncio.run(main())


def test_a_browser_that_leaves_while_its_run_waits_ends_its_session_quietly():
    runtime, frames = Mock(), Turns()
    arriving = [{"type": "websocket.connect"}, {"type": "websocket.receive", "bytes": RUN}]
    arriving.append({"type": "websocket.disconnect", "code": 1001})

    async def receive():
        if arriving[0].get("bytes"):
            # An earlier run ends meanwhile, and the news is sent.
            runtime.connect_session.call_args.kwargs["client"].write_forward_msg(ForwardMsg.FromString(DONE))
            frames.no_thumb_waiting.clear()
        return arriving.pop(0)

    async def send(message):
        if message["type"] != "websocket.accept":
            frames.no_thumb_waiting.set()
            raise OSError("The browser has left.")

    scope = {"type": "websocket", "headers": [(b"host", b"localhost")], "path": "/", "query_string": b""}
    asyncio.run(RunQueue(websocket_session(create_websocket_handler(runtime)), frames)(scope, receive, send))
    assert not arriving and runtime.disconnect_session.called
