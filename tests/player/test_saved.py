import base64
import gzip
import json
import re
from dataclasses import replace

import numpy as np
import pytest

import shrinklab as sl
from shrinklab.export import figure
from shrinklab.export.figure import InteractiveFigure
from shrinklab.player.frames import frame
from shrinklab.player.saved import Recording
from shrinklab.player.view import Group, View
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import Dataset
from shrinklab.scenario.sliders import Slider, sliders, with_fields
from tests.scenarios import with_value

ASPIRIN = Scenario.default(catalogue.load("aspirin"))
BOTH = ("spread.shape", "spread.rate")
SPREAD = View((("spread",),), (Group("Prior", BOTH),), "estimate")


def unpacked(text):
    """The first grid's description, and by position its frames: during a drag, and after it."""
    lines = gzip.decompress(base64.b64decode(text)).split(b"\n")

    def whole(line):
        found = json.loads(lines[line])
        for columns in (columns for chart in found["charts"] for columns in chart.get("marks", {}).values()):
            columns.update({name: json.loads(lines[at]) for name, at in columns.items()})
        return found

    grid = json.loads(lines[0])["grids"][0]
    return grid["looks"][0], {tuple(at): (whole(held), whole(released)) for at, held, released in grid["lines"]}


def test_the_sliders_offer_just_the_saved_positions_and_each_frame_is_the_apps():
    typed = with_value(ASPIRIN, "spread", "rate", 0.37)
    look, frames = unpacked(Recording(SPREAD, typed, most_frames=16).pack())
    shapes, rates = (control["values"] for control in look["view"]["groups"][0]["controls"])
    assert set(frames) == {(shape, rate) for shape in shapes for rate in rates} and (0.01, 0.37) in frames
    for position, (held, released) in frames.items():
        moved = with_fields(typed, dict(zip(BOTH, position, strict=True)))
        assert held == released == json.loads(frame(SPREAD.content, moved).json)


def test_a_chart_asks_to_drag_only_what_was_saved():
    view, fifth = View((("shrinkage",),), (Group("Data", ("data",)),)), "row5_estimate"
    for controls, fields, ending in (
        ([Slider(fifth, "", "", (0.0, 4.0), (fifth,))], [fifth], "Drag the ○ of “PARIS” to edit the data."),
        (["spread.shape"], [], "Lines are 95% intervals."),
    ):
        for _, shown in unpacked(Recording(view, ASPIRIN, controls, 3).pack())[1].values():
            (chart,) = shown["charts"]
            assert [grip["field"] for grip in chart.get("grips", [])] == fields and chart["sentence"].endswith(ending)


def test_any_coarser_grid_keeps_both_ends_and_the_present_value():
    rng, whole = np.random.default_rng(1), sliders(ASPIRIN)
    for _ in range(200):
        start = {key: float(rng.choice(whole[key].values)) for key in BOTH}
        recording = Recording(SPREAD, with_fields(ASPIRIN, start), BOTH, most := int(rng.integers(9, 900)))
        assert 0.6 * most < len(recording) <= most
        for each in recording.grids[0].sliders:
            steps = whole[each.key].values
            assert {steps[0], start[each.key], steps[-1]} <= set(each.values) <= set(steps)


def test_axes_that_follow_a_slider_hold_still_in_a_drag_and_refit_after_it():
    world, view = Scenario.default(catalogue.load(catalogue.SIMULATED)), View((("one_world",),))
    _, frames = unpacked(Recording(view, world, ["true_spread"], 3).pack())
    assert len({held["charts"][0]["layout"] for held, _ in frames.values()}) == 1
    assert (
        frames[10,][1] == json.loads(frame(view.content, world.with_settings(true_spread=10.0)).json) != frames[10,][0]
    )


def test_a_position_with_no_posterior_says_why():
    pair = Scenario.default(Dataset.of(sl.Studies([1, 2], [1, 1])))
    improper = pair.with_prior("spread", sl.Flat()).with_prior("mean", sl.Flat())
    _, frames = unpacked(Recording(replace(SPREAD, groups=()), improper, ["keep"], 3).pack())
    for _, shown in frames.values():
        assert shown["answer"]["tone"] == "doubtful" and "improper" in shown["charts"][0]["sentence"]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (["spread.scale"], "no control called 'spread.scale'.*spread.shape"),
        (["spread.e", "spread.rate"], "set the same number"),
        ([*BOTH, "mean.sd"], "at most 2"),
    ],
)
def test_sliders_that_cannot_be_saved_are_refused(keys, said):
    with pytest.raises(sl.InputError, match=said):
        InteractiveFigure(SPREAD, ASPIRIN, keys)


def test_a_file_loses_steps_to_keep_to_its_size_and_stops_at_its_time(monkeypatch):
    made, shares = InteractiveFigure(SPREAD, ASPIRIN, ["spread.shape"]), []
    with pytest.raises(sl.InputError, match="needs over 0 seconds"):
        made.html(most_seconds=0)
    expected, whole = made.fit_within(60).characters, len(made.html(shares.append).encode())
    assert expected == pytest.approx(whole, rel=0.05) and shares == sorted(shares) and shares[-1] == 1
    (steps,) = made.steps.values()
    monkeypatch.setattr(figure, "MOST_BYTES", whole - 10_000)
    text = made.html()
    assert len(text.encode()) <= whole - 10_000 and "fewer steps than in the app" in text
    assert 3 < len(unpacked(re.search('id="frames">([^<]*)', text)[1])[1]) < steps


def test_a_file_says_whose_data_it_carries_and_carries_no_others():
    def summary(view, scenario):
        text = InteractiveFigure(view, scenario, []).html()
        return re.search("<summary>(.*)</summary>", text)[1]

    dragged, own = with_fields(ASPIRIN, {"row1_estimate": 5}), Scenario.default(Dataset.of(ASPIRIN.dataset.data))
    assert "Peto (1980)" in summary(SPREAD, ASPIRIN) and "carries" not in summary(SPREAD, ASPIRIN)
    assert "Peto (1980)" in summary(SPREAD, dragged) and "carries an edited copy" in summary(SPREAD, dragged)
    assert "own data" in summary(SPREAD, own)
    assert "Efron and Morris" in summary(View((("batters",),)), own)
