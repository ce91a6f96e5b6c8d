"""Nothing leaves a chart unmarked, and axes suit the data."""

from dataclasses import replace

import numpy as np
import pytest

import shrinklab as sl
from shrinklab import charts
from shrinklab.charts.drawing import axes, edges, marks
from shrinklab.charts.drawing.figure import INKS, Layout
from shrinklab.charts.drawing.sketch import Sketch
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import Dataset
from shrinklab.scenario.settings import CONTROLS
from tests.charts import inspection
from tests.charts.inspection import inspect, triangles
from tests.scenarios import with_value

ASPIRIN, BIRTHS, SIMULATED = (
    Scenario.default(catalogue.load(key)) for key in ("aspirin", "birthweight", catalogue.SIMULATED)
)
EVEN = axes.Axis("", 0, 10)


def blank(x=EVEN, y=EVEN):
    return Sketch(Layout("", "", x, y))


def texts(figure):
    return figure.marks["texts"]["text"].to_pylist()


def example_of(name):
    if charts.page_of(name, ASPIRIN.dataset) == "simulation":
        return SIMULATED.with_settings(worlds=100)
    if name == "line":
        return Scenario.default(catalogue.load("bcg")).with_model("line")
    needs_groups = name in ("observations", "effect_size") or name.startswith("both_models")
    return (BIRTHS if needs_groups else ASPIRIN).with_settings(length=50)


@pytest.mark.parametrize("name", charts.CHARTS)
def test_the_inspection_fails_a_chart_that_has_lost_its_marks(name):
    figure = inspect(name, example_of(name))
    bare = replace(
        figure,
        layers={layer: each if "texts" in layer else marks.empty(layer) for layer, each in figure.layers.items()},
    )
    with pytest.raises(AssertionError):
        inspection.assert_shows_its_subject(name, bare)
    # A reworded sentence must not slip past the patterns that find its figures.
    assert bool(inspection.quoted(name, figure.sentence)) == (name in inspection.QUOTES)


@pytest.mark.parametrize("seed", range(10))
def test_any_mark_that_leaves_any_chart_is_marked(seed):
    random = np.random.default_rng(seed)

    def draw():
        sketch = blank(y=axes.rows(10) if seed % 2 else EVEN)
        x, y, x2, y2 = 5 + 3 * random.standard_cauchy((4, 30))
        sketch.points(x[:10], y[:10], "red")
        sketch.dots(x[10:], y[10:], "data")
        sketch.line(x2, y, "green")
        sketch.shape(x, y2, "prior")
        sketch.rules(y, x, y2, x2, "posterior")
        return sketch.figure("Drawn.", {})

    figure, asked = inspection.sketched(draw)
    inspection.assert_loses_nothing(figure, asked)
    assert figure.sentence == f"Drawn. {edges.NOTE}"
    with pytest.raises(AssertionError):
        inspection.assert_loses_nothing(
            replace(figure, layers=figure.layers | {"points": marks.empty("points")}), asked
        )


def test_marks_on_the_edge_or_without_a_value_get_no_triangle():
    sketch = blank()
    sketch.points([0, 10, np.nan], [10, 0, 50], "data")
    figure = sketch.figure("Drawn.", {})
    assert figure.sentence == "Drawn." and not triangles(figure).size


@pytest.mark.parametrize(
    ("axis", "value", "side", "written"),
    [
        (EVEN, -17, "left", "−17.0"),
        (EVEN, np.inf, "right", "∞"),
        (axes.logarithmic("", 1, 100), 2500, "right", "2,500"),
        (axes.logarithmic("", 1, 100), 0, "left", "0"),
        (axes.Axis("", -1, 1, ratio=True), np.log(20), "right", "20.0"),
        (axes.Axis("", 0.999995, 1), 0.999991, "left", "0.9999910"),
    ],
)
def test_a_point_off_the_chart_becomes_a_triangle_with_its_value(axis, value, side, written):
    sketch = blank(axis)
    sketch.points(value, 5, "red", tip="Far")
    figure = sketch.figure("", {})
    (point,) = figure.marks["points"].to_pylist()
    assert (point["shape"], point["tip"], point["y"]) == (f"triangle-{side}", f"Far: {written}", 5)
    assert texts(figure) == [written]


def test_the_losing_line_is_drawn_in_the_red_zone():
    losing = with_value(SIMULATED.with_settings(true_spread=3.0, worlds=200), "spread", "scale", 0.1)
    for name in ("errors_by_size", "errors_by_extremity", "errors_by_spread"):
        figure = inspect(name, losing)
        points = figure.marks["points"].to_pandas()
        last = points[points["ink"] == INKS.index("posterior")].iloc[-1]
        errors = figure.table["Squared error"].to_numpy()
        heights, labels = zip(*figure.layout.y.ticks, strict=True)
        losses = [float(label) for label in labels if float(label) >= 1]
        read_off = np.exp(np.interp(last["y"], heights[-len(losses) :], np.log(losses)))
        assert read_off == pytest.approx(errors[-1] / errors[-4]) and read_off > 2.1
        label = texts(figure)[np.flatnonzero([text.endswith("×") for text in texts(figure)])[-1]]
        assert f"{label[:-1]} times" in figure.sentence and not triangles(figure, ink="posterior").size


def test_the_dial_marks_estimates_that_a_prior_pulls_away():
    figure = inspect("dial", ASPIRIN.with_prior("mean", sl.Normal(mean=30, sd=0.1)))
    assert "one estimate, 29.2;" in figure.sentence and "29.2" in texts(figure)
    pooled = inspect("dial", ASPIRIN.with_prior("mean", sl.Normal(mean=30, sd=0.1)).with_settings(dial=0))
    assert triangles(pooled, ink="posterior").size


def test_a_chain_from_a_far_start_is_drawn_whole_on_axes_that_hold_still():
    far = ASPIRIN.with_settings(start_mean=40.0, start_spread=500.0)
    first, last = (inspect("path", far.with_settings(updates=updates)) for updates in (1, 60))
    assert first.layout == last.layout and first.layout.x.high > 40
    assert not triangles(last, ink="data").size and not triangles(first, ink="red").size


@pytest.mark.parametrize("key", ["birthweight", "radon"])
def test_thinning_moves_no_axis_that_shows_certainty(key):
    whole = Scenario.default(catalogue.load(key))
    for name in ("shrinkage", "dial", "spread", "mean", "prediction", "posterior_joint", "difference", "effect_size"):
        before = charts.figure(name, whole).layout
        for keep in (1, 75):
            after = charts.figure(name, whole.with_settings(keep=keep)).layout
            assert (after.x, after.y) == (before.x, before.y), name


def test_less_data_never_fills_less_of_the_samplers_axis():
    def share_filled(keep):
        scenario = BIRTHS.with_settings(keep=keep, node="theta[2]", length=20)
        return np.ptp(charts.figure("histogram", scenario).layout.x.share(scenario.posterior["theta[2]"].interval()))

    assert min(map(share_filled, CONTROLS["keep"].options[:-1])) > share_filled(100)


def test_a_weightless_study_moves_no_axis_and_is_marked_at_the_edge():
    estimates, errors = [2.8, 2.5, 1.8, -1.1], [1.6, 1.3, 2.3, 0.9]
    without, added = (
        Dataset.of(sl.Studies(estimates, errors)),
        Dataset.of(sl.Studies([*estimates, -17], [*errors, 2400])),
    )
    assert added.extent == without.extent
    for name in ("shrinkage", "estimates_by_size"):
        figure = inspect(name, Scenario.default(added))
        assert figure.layout.x == charts.figure(name, Scenario.default(without)).layout.x
        assert any("−17.0" in text for text in texts(figure))


def test_a_noisy_study_that_disagrees_stays_on_the_chart():
    assert Dataset.of(sl.Studies([0, 0.01, 30], [0.01, 0.01, 2])).extent[1] > 30
    assert not any(catalogue.load(key).weightless.any() for key in catalogue.ENTRIES)


@pytest.mark.parametrize("trials", [1e4, 3e6])
@pytest.mark.parametrize("common", [False, True])
def test_axes_and_words_follow_rare_rates(trials, common):
    events = np.array([3, 5, 2, 0])
    sizes = np.array([trials, trials, trials, 2])
    scenario = Scenario.default(Dataset.of(sl.Proportions(sizes - events if common else events, sizes)))
    assert np.ptp(scenario.dataset.extent) < 15 / trials
    assert np.ptp(inspect("prior_joint", scenario).layout.x.at([0, 1])) < 100 / trials
    assert not triangles(inspect("prior_sets", scenario)).size
    dial = inspect("dial", scenario).layout
    labels = [label for _, label in dial.y.ticks]
    assert [float(label) for label in labels] == pytest.approx([at for at, _ in dial.y.ticks], abs=1e-12)
    assert len(set(labels)) > 2 and "e" not in "".join(labels) and dial.left > 7 * max(map(len, labels))
    for name, quote in (("estimates_by_size", 1), ("headline_path", int(common))):
        _, text, _ = inspection.quoted(name, inspect(name, scenario).sentence)[quote]
        assert inspection.read_number(text)[1] < 0.5 / trials, name


@pytest.mark.parametrize(("seed", "noise"), [(1, 1), (1, 0.8), (2, 1), (3, 1)])
def test_one_worlds_axis_only_widens_with_the_spread_and_only_when_its_marks_need_the_room(seed, noise):
    reach = 0
    for spread in CONTROLS["true_spread"].options:
        figure = charts.figure("one_world", SIMULATED.with_settings(true_spread=spread, seed=seed, noise=noise))
        furthest = np.abs([figure.table["Truth"], figure.table["Raw"]]).max()
        before, reach = reach, figure.layout.x.high
        assert 0.35 * reach < furthest < reach and (reach == before or furthest > 0.9 * before) and reach >= before
