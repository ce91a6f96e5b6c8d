import asyncio
import gc
import gzip
import json
import math
import threading
from types import SimpleNamespace

import pytest

import shrinklab as sl
from shrinklab import charts
from shrinklab.player import requests, shelves
from shrinklab.player.description import describe
from shrinklab.player.frames import frame, to_json
from shrinklab.player.route import FrameRoute
from shrinklab.player.turns import DroppedError, Turns
from shrinklab.player.view import Content, Group, View
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import Dataset
from shrinklab.scenario.sliders import sliders
from shrinklab.support import progress
from tests.charts.inspection import rows_sent
from tests.scenarios import with_value

ASPIRIN = Scenario.default(catalogue.load("aspirin"))
FIRST_VIEW = Content(("shrinkage", "spread"), "estimate")
CONTENT = {"charts": [], "answer": "", "zoom": 1, "focus": {"units": [], "hidden": []}, "marker": None, "figures": []}


def post(body, kind=b"application/json", turns=None):
    async def exchange():
        sent, messages = [], asyncio.Queue()
        messages.put_nowait({"type": "http.request", "body": body})
        scope = {"type": "http", "method": "POST", "path": "/a/_player/frames", "headers": [(b"content-type", kind)]}

        async def send(message):
            sent.append(message)

        await FrameRoute(None, turns or Turns())(scope, messages.get, send)
        return sent[0]["status"], b"".join(message["body"] for message in sent[1:])

    status, content = asyncio.run(exchange())
    return status, [json.loads(line) for line in gzip.decompress(content).splitlines()] if status == 200 else content


def request(scenario=ASPIRIN, content=FIRST_VIEW, shelf=None, /, **order):
    subject = requests.subject(shelf or shelves.shelf_for(scenario.dataset), content, scenario)
    return to_json(subject | {"values": {}, "need": "stop", "changes": [{}], "tracks": [], "known": []} | order)


@pytest.mark.parametrize("key", catalogue.ENTRIES)
def test_the_route_gives_the_frame_of_the_moved_scenario(key):
    start = Scenario.default(catalogue.load(key)).pinned().with_settings(keep=50)
    slider = next(iter(sliders(start).values()))
    _, (line,) = post(request(start, values={slider.key: slider.values[9]}))
    assert line["frame"] == json.loads(frame(FIRST_VIEW, slider.moved(start, slider.values[9])).json)
    assert line["frame"] != json.loads(frame(FIRST_VIEW, start).json)
    assert {chart["layout"] for chart in line["frame"]["charts"]} == set(line["layouts"])


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_frames_dots_are_where_a_direct_fit_puts_them(unit):
    data = sl.Studies([1000 * unit, 1003 * unit, 998.5 * unit], [unit, 2 * unit, unit])
    scenario = Scenario.default(Dataset.of(data))
    points = json.loads(frame(Content(("shrinkage",)), scenario).json)["charts"][0]["marks"]["points"]
    drawn = [row["x"] for row in rows_sent(points) if row["ink"] == 2 and row["tip"]]
    exact = sl.fit(data).summary()["mean"][["theta[1]", "theta[2]", "theta[3]"]]
    assert drawn == pytest.approx(exact.tolist(), abs=2e-3 * unit)


def test_work_ahead_comes_in_order_with_each_layout_once():
    _, lines = post(request(need="ahead", changes=[{"spread.shape": shape} for shape in (1, 2, 3)]))
    assert [(line["at"], len(line["layouts"])) for line in lines] == [(0, 2), (1, 0), (2, 0)]
    assert not post(request(known=list(lines[0]["layouts"])))[1][0]["layouts"]


def test_a_tracks_curve_is_the_average_shrinkage_at_its_steps():
    _, (line,) = post(request(need="ahead", changes=[], tracks=["spread.shape"], values={"spread.rate": 20}))
    steps = sliders(ASPIRIN)["spread.shape"].values
    assert (line["curve"][0][0], line["curve"][-1][0]) == (0, len(steps) - 1)
    for step, height in line["curve"][::4]:
        spread = sl.GammaOnPrecision(shape=steps[step], rate=20)
        fitted = sl.fit(ASPIRIN.dataset.data, mean_prior=ASPIRIN.priors.mean, spread_prior=spread)
        assert height == pytest.approx(fitted.shrinkage.mean(), abs=6e-4)


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b'{"data": ["aspirin"]}',
        b" " * requests.MOST_BYTES + request(),
        request(values={"spread.shape": -1}),
        request(values={"spread.shape": 1e200}),
        request(values={"spread.shape": "1"}),
        request(values={"spread.scale": 1}),
        request(values={"length": 10**9}),
        request(values={"units": 2.5}),
        request(link={"spread": ["HalfNormal scale 1e99"]}),
        request(link={"rows": ["[[1,2]]"]}),
        request(link={"spread": "Flat"}),
        request(content=CONTENT | {"charts": ["pie"]}),
        request(content=CONTENT | {"charts": ["spread"] * 7}),
        request(content=CONTENT | {"zoom": 99}),
        request(content=CONTENT | {"focus": {"units": ["A"], "hidden": []}}),
        request(content=CONTENT | {"marker": {"axis": "z"}}),
        request(content=CONTENT | {"figures": [1]}),
        request(changes=[{}, {}]),
        request(need="ahead", changes=[{}] * (requests.MOST_FRAMES + 1)),
        request(need="ahead", tracks=["seed"]),
        request(need="now"),
    ],
    ids=lambda body: "",
)
def test_what_a_player_would_not_send_is_refused_with_a_reason(body):
    status, reason = post(body)
    assert status == 400 and reason.endswith(b".")


def test_a_bad_change_ends_the_answer_with_its_reason():
    _, lines = post(request(need="ahead", changes=[{"mean.sd": 1}, {"mean.sd": -1}, {"mean.sd": 2}]))
    assert len(lines) == 2 and "above zero" in lines[1]["fault"]


def test_a_form_on_another_site_is_refused():
    assert post(request(), b"text/plain")[0] == 400


def test_a_users_table_is_reached_only_by_its_secret_and_only_while_its_session_lasts():
    mine = Scenario.default(Dataset.of(sl.Studies([1, 3, 0], [1, 2, 1], ["Secret", "B", "C"])))
    shelf = shelves.shelf_for(mine.dataset)
    body = request(mine, FIRST_VIEW, shelf)
    assert b"Secret" not in body and "Secret" in str(post(body))
    assert len(shelf.name) >= 32 and shelves.shelf_for(mine.dataset).name != shelf.name
    assert post(request(mine, FIRST_VIEW, shelf, data="own"))[0] == 410
    del shelf
    gc.collect()
    assert post(body)[0] == 410


def test_edited_built_in_data_never_go_on_the_class_shelf():
    edited = ASPIRIN.dataset.edited(ASPIRIN.dataset.data.take([0, 1]))
    assert shelves.shelf_for(edited).name not in catalogue.KEYS


@pytest.mark.parametrize(
    ("chart", "data", "moves"),
    [
        *((chart, "aspirin", {"spread.shape": 50, "mean.mean": 3}) for chart in ("shrinkage", "spread", "dial")),
        *(
            (chart, "aspirin", {"spread.rate": 50, "seed": 2})
            for chart in ("traces", "histogram", "running_means", "funnel", "path", "conditional")
        ),
        ("traces", "birthweight", {"keep": 5}),
        ("leave_one_out", "radon", {"mean.sd": 0.01}),
        *(
            (chart, "simulated", {"true_spread": 5, "noise": 0.3})
            for chart in ("one_world", "errors", "errors_by_size")
        ),
    ],
)
def test_axes_hold_still_during_a_drag(chart, data, moves):
    start = Scenario.default(catalogue.load(data)).with_settings(length=50, worlds=100)
    still, moved = (post(request(start, Content((chart,)), values=values))[1][0] for values in ({}, moves))
    assert still["layouts"] and still["layouts"] == moved["layouts"] and still["frame"] != moved["frame"]


def test_the_browser_keeps_its_frames_only_while_they_stay_right():
    def family(scenario, chart="shrinkage"):
        return describe(View(((chart,),), (Group("Prior", ("spread.shape",)),)), scenario, "aspirin")["family"]

    moved = with_value(ASPIRIN, "spread", "shape", 1)
    assert family(moved) == family(ASPIRIN) == family(ASPIRIN.with_settings(tab="data"))
    others = [
        ASPIRIN.pinned(),
        ASPIRIN.with_settings(keep=5),
        ASPIRIN.with_prior("spread", sl.GammaOnSD(shape=1, rate=1)),
    ]
    assert len({*map(family, others), family(ASPIRIN), family(ASPIRIN, "traces"), family(moved, "traces")}) == 6


def test_a_busy_server_drops_all_but_stopped_thumbs_and_nobody_waits_for_long_work():
    async def lesson():
        turns, finish = Turns(), threading.Event()
        long = [asyncio.create_task(turns.run(finish.wait, "stop", lambda _: False)) for _ in range(3)]
        await asyncio.sleep(0)
        try:
            for need in ("passing", "ahead"):
                with pytest.raises(DroppedError):
                    await turns.run(int, need, lambda _: False)
            assert await turns.run(lambda: "drawn", "stop", lambda _: False) == "drawn"
        finally:
            finish.set()
        await asyncio.gather(*long)

    asyncio.run(lesson())


def test_a_server_that_has_been_busy_takes_passing_frames_again_before_work_ahead(monkeypatch):
    async def refused(need, seconds_later):
        turns, now = Turns(), [0.0]
        monkeypatch.setattr("shrinklab.player.turns.time", SimpleNamespace(monotonic=lambda: now[0], thread_time=float))
        turns.reserve()
        now[0] = seconds_later
        (outcome,) = await asyncio.gather(turns.run(int, need, lambda _: False), return_exceptions=True)
        return isinstance(outcome, DroppedError)

    found = [[asyncio.run(refused(need, later)) for need in ("stop", "passing", "ahead")] for later in (0, 0.1, 1)]
    assert found == [[False, True, True], [False, False, True], [False, False, False]]


def test_a_shelf_holds_more_than_its_size_in_frames_and_gives_them_back_whole():
    scenarios = [with_value(ASPIRIN, "spread", "shape", shape) for shape in range(1, 7)]
    frames = [frame(FIRST_VIEW, scenario) for scenario in scenarios]
    shelf = shelves.Shelf("small", ASPIRIN.dataset, shelves.room(sum(len(each.json) for each in frames) * 2 // 3))
    for scenario in scenarios:
        shelf.frame(FIRST_VIEW, scenario)
    assert [shelf.ready(FIRST_VIEW, scenario) for scenario in scenarios] == frames


def test_a_busy_server_still_sends_ready_frames_and_a_swamped_one_only_those_of_stopped_thumbs(monkeypatch):
    monkeypatch.setattr("shrinklab.player.turns._SWAMPED_FOR", 60)
    turns, (_, ready) = Turns(), post(request())
    for swamped, passing in ((False, ready), (True, [{"dropped": True}])):
        turns.reserve(swamped=swamped)
        assert [post(request(need=need), turns=turns)[1] for need in ("stop", "passing")] == [ready, passing]


def test_work_stops_at_its_next_report_once_its_user_has_gone():
    reports = []

    def work():
        for share in range(10):
            reports.append(share)
            progress.report(share / 10)

    with pytest.raises(DroppedError):
        asyncio.run(Turns().run(work, "stop", lambda _: len(reports) == 3))
    assert len(reports) == 3


def test_ready_frames_are_sent_ahead_to_only_a_few_users_at_once():
    async def main():
        turns = Turns()
        return await asyncio.gather(*(turns.give_way() for _ in range(5)), return_exceptions=True)

    assert [isinstance(each, DroppedError) for each in asyncio.run(main())] == [False] * 3 + [True] * 2


def test_other_work_pauses_only_while_a_stopped_thumb_waits(monkeypatch):
    turns, pauses = Turns(), []
    monkeypatch.setattr("shrinklab.player.turns.time.sleep", pauses.append)
    monkeypatch.setattr("shrinklab.player.turns.LONGEST_TURN", 60)
    asyncio.run(turns.run(turns.step_aside, "ahead", lambda _: False))
    assert not pauses
    monkeypatch.setattr("shrinklab.player.turns._LONGEST_PAUSE", 0.1)
    asyncio.run(turns.run(turns.step_aside, "stop", lambda _: False))
    assert pauses


@pytest.mark.parametrize("key", ["aspirin", "birthweight", "rat_tumours"])
def test_the_marks_that_are_sent_are_those_that_are_saved_in_pictures(key):
    start = Scenario.default(catalogue.load(key)).pinned()
    slider = next(iter(sliders(start).values()))
    # At a slider's end many marks leave their charts, and are taken out of their parts.
    scenario, names = slider.moved(start, slider.values[0]), ("prior_sets", "prior_joint", "spread", "shrinkage")
    for name, chart in zip(names, json.loads(frame(Content(names), scenario).json)["charts"], strict=True):
        figure = charts.figure(name, scenario)
        pixel = min(abs(axis.high - axis.low) for axis in (figure.layout.x, figure.layout.y)) / 500
        for layer, table in figure.marks.items():
            for sent, saved in zip(rows_sent(chart["marks"][layer]), table.to_pylist(), strict=True):
                # JSON has no NaN, and the table has no booleans.
                read = {key: {None: math.nan, True: 1, False: 0}.get(sent[key], sent[key]) for key in saved}
                assert read == pytest.approx(saved, abs=pixel, nan_ok=True)
