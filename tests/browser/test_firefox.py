"""A short journey in Debian's Firefox. Playwright needs its own build of Firefox, so this speaks WebDriver BiDi."""

import json
import shutil
import time

import pytest
from websockets.sync.client import connect

import shrinklab as sl
from benchmarks.server import free_port, listening
from shrinklab.export.figure import InteractiveFigure
from shrinklab.player.view import View
from shrinklab.report.headline import answer
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset
from tests.browser.kept import HIGH, IDLE, answer_pattern, csv
from tests.scenarios import with_value

# The player's parts are in a shadow root.
_FIND = """const find = selector => [document, ...[...document.querySelectorAll("*")].map(each => each.shadowRoot)]
    .map(root => root?.querySelector(selector)).find(Boolean);"""
_SLIDER = "input[name='spread.scale']"


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.getTree")["contexts"][0]["context"]
        self.in_tab("browsingContext.setViewport", viewport={"width": 1366, "height": 768})

    def call(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        reply = json.loads(self.socket.recv(timeout=120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def in_tab(self, method, **parameters):
        return self.call(method, context=self.tab, **parameters)

    def until(self, expression):
        """The expression's value, as soon as it has one that is true."""
        code, deadline = f"{{ {_FIND} ({expression}) || null }}", time.monotonic() + 120
        while True:
            reply = self.call("script.evaluate", expression=code, target={"context": self.tab}, awaitPromise=False)
            if reply["type"] == "success" and reply["result"]["type"] != "null":
                return reply["result"]
            assert time.monotonic() < deadline, (expression, reply, self.until("document.body.innerText"))
            time.sleep(0.05)

    def drag(self, selector, pixels):
        origin = {"type": "element", "element": self.until(f"find({selector!r})")}
        start, end = ({"type": "pointerMove", "origin": origin, "x": x, "y": 0} for x in (0, pixels))
        moves = [start, {"type": "pointerDown", "button": 0}, end, {"type": "pointerUp", "button": 0}]
        self.in_tab("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])

    def answers_as(self, data, **priors):
        self.until(f"new RegExp({answer_pattern(data, **priors)!r}).test(find('h2').textContent)")
        self.until(f"({IDLE})()")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    port, profile = free_port(), tmp_path_factory.mktemp("firefox")
    command = [shutil.which("firefox-esr"), "--headless", "--profile", profile, f"--remote-debugging-port={port}"]
    with listening(command, port), connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=120) as socket:
        yield Firefox(socket)


@pytest.mark.needs("firefox-esr")
def test_an_upload_and_a_drag_outlast_a_reload(firefox, server, tmp_path):
    (table := tmp_path / "mine.csv").write_text(csv(HIGH))
    firefox.in_tab("browsingContext.navigate", url=f"{server.url}/explore?data=own", wait="complete")
    firefox.in_tab("input.setFiles", element=firefox.until("find('input[type=file]')"), files=[str(table)])
    firefox.answers_as(HIGH)
    firefox.until("find('canvas.marks')")

    firefox.drag(_SLIDER, -60)
    linked = firefox.until("new URLSearchParams(location.search).get('spread')")["value"]
    shown = firefox.until(f"find({_SLIDER!r}).ariaValueText")["value"]
    assert linked == f"HalfNormal scale {shown}"
    firefox.answers_as(HIGH, spread_prior=sl.HalfNormal(scale=float(shown)))

    # With no query, only what the browser kept can bring the table and the prior back.
    firefox.in_tab("browsingContext.navigate", url=f"{server.url}/sensitivity", wait="complete")
    firefox.answers_as(HIGH, spread_prior=sl.HalfNormal(scale=float(shown)))
    assert firefox.until(f"find({_SLIDER!r}).ariaValueText")["value"] == shown


@pytest.mark.needs("firefox-esr")
def test_an_interactive_figure_plays_from_the_disk(firefox, tmp_path):
    scenario = Scenario.default(Dataset.of(HIGH))
    figure = InteractiveFigure(View((("shrinkage",),), answer="estimate"), scenario, ["spread.scale"])
    (path := tmp_path / "figure.html").write_text(figure.html(), encoding="utf-8")
    firefox.in_tab("browsingContext.navigate", url=path.as_uri(), wait="complete")
    firefox.until("find('canvas.marks')")
    firefox.drag(_SLIDER, -400)
    moved = with_value(scenario, "spread", "scale", float(firefox.until(f"find({_SLIDER!r}).ariaValueText")["value"]))
    assert moved != scenario
    firefox.until(f"find('h2').textContent === {answer(moved)[0]!r}")
