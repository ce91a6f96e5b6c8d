import gc
import json
import weakref

import numpy as np
import pytest

import shrinklab as sl
from shrinklab.charts.tabs import tabs_of
from shrinklab.player import requests, shelves
from shrinklab.player.description import describe
from shrinklab.player.frames import frame
from shrinklab.player.releases import released
from shrinklab.player.view import Content, Group, View
from shrinklab.scenario import Scenario, catalogue, links
from shrinklab.scenario.dataset import Dataset
from shrinklab.work import views
from tests.charts.inspection import rows_sent
from tests.player.test_route import post, request

EDITABLE = Content(("shrinkage",), "estimate", editable=True)


def start(key):
    return Scenario.default(catalogue.load(key))


def chart_of(scenario, content=EDITABLE):
    return json.loads(frame(content, scenario).json)["charts"][0]


def grips(scenario, content=EDITABLE):
    return {grip["field"]: grip for grip in chart_of(scenario, content).get("grips", [])}


@pytest.mark.parametrize(
    ("data", "moves", "row"),
    [
        (sl.Studies([1, 2], [1, 3], covariate=[7, 8]), {"row2_estimate": 9.5}, (9.5, 3, 8)),
        (sl.Studies([1, 2], [1, 3]), {"row2_high": 5.92}, (2, 2)),
        (sl.Studies([1, 2], [1, 3]), {"row2_low": -1.92}, (2, 2)),
        (sl.Groups([5, 6], [1, 2], [1, 3], covariate=[7, 8]), {"row2_estimate": -4}, (6, -4, 3, 8)),
        (sl.Proportions([1, 2], [10, 45]), {"row2_estimate": 0.51}, (23, 45)),
        (sl.Counts([1, 2], [10, 2.5]), {"row2_estimate": 2.9}, (7, 2.5)),
    ],
)
def test_a_drag_changes_one_number_of_one_row(data, moves, row):
    before = Scenario.default(Dataset.of(data)).pinned()
    after, faults = released(before, moves)
    assert after.dataset.data.rows() == [data.rows()[0], (data.labels[1], *row)]
    assert (after.priors, after.pins, faults) == (before.priors, before.pins, {})
    assert views.loss(before, after, by_slider=True)


def test_a_release_goes_into_the_link():
    after, _ = released(start("bcg").with_model("line").pinned(), {"row3_estimate": 0.5, "row4_high": 0})
    assert after.dataset.origin
    assert links.from_fields(catalogue.load("bcg"), links.to_query(after), pytest.fail) == after


def test_an_end_dragged_past_its_estimate_leaves_a_short_bar_that_can_be_dragged_back():
    after, _ = released(start("eight_schools"), {"row1_high": -10})
    assert 0 < after.dataset.data.se[0] < 2
    assert "row1_high" in grips(after)


@pytest.mark.parametrize(
    "scenario",
    [
        *map(start, ["aspirin", "birthweight", "baseball", "surgical", "pumps"]),
        start("bcg").with_model("line"),
        start("eight_schools").with_model("heavy_tails").with_settings(spread_axis="linear"),
    ],
    ids=lambda scenario: scenario.dataset.key,
)
def test_grips_lie_on_the_raw_estimates_and_a_drag_moves_no_axis(scenario):
    points, offered = chart_of(scenario)["marks"]["points"], grips(scenario)
    raw = [(row["x"], row["y"]) for row in rows_sent(points) if row["tip"] and not row["ink"]]
    held = [(grip["x"], grip["y"]) for grip in offered.values() if grip["shape"] == "halo"]
    assert np.array(held) == pytest.approx(np.array(raw), abs=5e-3)
    topics = [topic for tab in tabs_of("explore", scenario.dataset).values() for topic in tab]
    for topic in (topic for topic in topics if "shrinkage" in topic.charts):
        # A group whose mean has been changed has no single observations to draw.
        view = View((tuple(set(topic.charts) - {"observations"}),), (Group("", ("data",)),))
        values = describe(view, scenario, "")["values"]
        assert set(offered) <= set(values)
        for end in scenario.dataset.extent:
            _, (line,) = post(request(scenario, view.content, values=values | {"row2_estimate": end}))
            resting = frame(view.content, scenario)
            assert set(line["layouts"]) == set(resting.layouts)
            assert line["frame"] != json.loads(resting.json)


def test_only_what_has_a_plain_meaning_is_offered():
    assert not grips(start("aspirin"), Content(("shrinkage",)))
    assert not grips(start("radon"))
    assert list(grips(start("birthweight"))) == ["row1_estimate", "row2_estimate"]
    assert list(grips(Scenario.default(Dataset.of(sl.Proportions([0, 2, 3], [0, 9, 9]))))) == [
        "row2_estimate",
        "row3_estimate",
    ]
    thinned = start("birthweight").with_settings(keep=50)
    assert not grips(thinned)
    assert released(thinned, {"row1_estimate": 7})[0] == thinned


@pytest.mark.parametrize("side", [0, 1])
def test_a_few_drags_take_even_a_precise_unit_far_out(side):
    scenario = Scenario.default(Dataset.of(sl.Studies([0, 0.5, 1], [0.001] * 3)))
    for _ in range(5):
        scenario, _ = released(scenario, {"row2_estimate": scenario.dataset.extent[side]})
    assert abs(scenario.dataset.data.estimate[1] - 0.5) > 1.8


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("aspirin", {"row7_estimate": 1}),
        ("aspirin", {"row1_estimate": 1e300}),
        ("aspirin", {"row1_high": 1e308}),
        ("aspirin", {"row1_estimate": "1"}),
        ("baseball", {"row1_estimate": 1.2}),
        ("baseball", {"row1_high": 0.5}),
        ("pumps", {"row1_estimate": -1}),
        ("pumps", {"row1_estimate": 1e308}),
        ("radon", {"row1_estimate": 1}),
    ],
)
def test_the_route_refuses_what_is_not_a_row(key, values):
    assert post(request(start(key), EDITABLE, values=values))[0] == 400
    status, lines = post(request(start(key), EDITABLE, changes=[values]))
    assert status == 400 or "fault" in lines[0]


def test_frames_of_dragged_data_are_not_kept():
    asked = requests.Request.read(request(start("aspirin"), EDITABLE))
    scenario = asked.scenario_with({"row1_estimate": 5})
    assert asked.shelf is shelves.shelf_named("aspirin")
    asked.shelf.frame(EDITABLE, scenario)
    assert not asked.shelf.ready(EDITABLE, scenario)
    data = weakref.ref(scenario.dataset.data)
    del scenario
    gc.collect()
    assert data() is None
