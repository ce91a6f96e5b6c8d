"""What a chart draws is what the fit says."""

import numpy as np
import pytest

import shrinklab as sl
from shrinklab import charts, sensitivity
from shrinklab.charts.drawing.figure import INKS
from shrinklab.charts.sensitivity.influence import write_sensitivity
from shrinklab.report.textbook import compare_with_text
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import Dataset
from shrinklab.scenario.sliders import with_fields
from tests.scenarios import with_value

ASPIRIN = Scenario.default(catalogue.load("aspirin"))
BCG = Scenario.default(catalogue.load("bcg"))
BIRTHS = Scenario.default(catalogue.load("birthweight"))


def marks(name, scenario, layer, ink):
    table = charts.figure(name, scenario).marks[layer].to_pandas()
    return table[table["ink"] == INKS.index(ink)]


def test_the_main_chart_draws_each_trials_raw_and_shrunken_estimate():
    summary = ASPIRIN.posterior.summary().filter(like="theta", axis=0)
    assert marks("shrinkage", ASPIRIN, "points", "data")["x"].tolist() == ASPIRIN.dataset.data.estimate.tolist()
    assert marks("shrinkage", ASPIRIN, "points", "posterior")["x"][:6].tolist() == pytest.approx(
        summary["mean"].tolist()
    )
    intervals = marks("shrinkage", ASPIRIN, "rules", "posterior").query("y == y2")[:6]
    np.testing.assert_allclose(intervals[["x", "x2"]], summary[["q2.5", "q97.5"]], atol=1e-4)
    assert "0.46" in marks("shrinkage", ASPIRIN, "texts", "posterior")["text"].tolist()


def test_a_pin_stays_put_as_a_ghost_while_the_prior_moves():
    moved = with_value(ASPIRIN.pinned(), "spread", "shape", 10)
    before = marks("shrinkage", ASPIRIN, "points", "posterior")["x"][:6].tolist()
    assert marks("shrinkage", moved, "points", "pinned")["x"][:6].tolist() == before
    assert marks("shrinkage", moved, "points", "posterior")["x"][:6].tolist() != pytest.approx(before, abs=0.1)


def test_curves_share_one_scale_so_that_areas_are_probabilities():
    prior, posterior = (marks("spread", ASPIRIN, "lines", ink) for ink in ("prior", "posterior"))
    assert np.trapezoid(prior["y"], prior["x"]) / np.trapezoid(posterior["y"], posterior["x"]) == pytest.approx(
        0.124, abs=0.003
    )
    assert "88%" in charts.figure("spread", ASPIRIN).sentence


@pytest.mark.parametrize("key", ["aspirin", "birthweight", catalogue.SIMULATED])
def test_no_prior_slider_moves_an_axis(key):
    start = Scenario.default(catalogue.load(key)).with_settings(worlds=100)
    spread = start.priors.spread
    moved = start.with_prior("spread", spread.with_values(**dict.fromkeys(spread.values(), 0.1)))
    moved = moved.with_prior("mean", sl.Normal(mean=20, sd=0.1))
    # The sampler's page is left out, since its axes follow the exact posterior.
    pages = ["simulation"] if key == catalogue.SIMULATED else [key, "sensitivity"]
    names = [name for name in charts.CHARTS if charts.page_of(name, start.dataset) in pages]
    if key == "aspirin":
        names = set(names) - {"observations", "effect_size", "both_models_joint", "both_models_difference"}
    # The sweep's axis fits its curve, and holds still only until the slider is let go.
    for name in set(names) - {"sweep", "line"}:
        assert charts.figure(name, moved).layout == charts.figure(name, start).layout, name


def test_switching_the_line_on_tilts_it_between_the_same_axes():
    usual = Scenario.default(catalogue.load("bcg"))
    off, on = (charts.figure("line", each) for each in (usual, usual.with_model("line")))
    assert off.layout == on.layout
    level, tilted = (figure.marks["lines"].to_pandas()["y"] for figure in (off, on))
    assert level.nunique() == 1
    assert tilted.iloc[0] > level.iloc[0] > tilted.iloc[-1]


def test_ratios_are_labelled_as_ratios_on_a_log_axis():
    ticks = dict(charts.figure("shrinkage", Scenario.default(catalogue.load("bcg"))).layout.x.ticks)
    assert len(ticks) >= 4
    assert [float(label) for label in ticks.values()] == pytest.approx(np.exp(list(ticks)))


def test_a_clicked_cell_gives_the_value_that_it_shows():
    figure = charts.figure("map", ASPIRIN)
    cells = figure.marks["cells"].to_pandas()
    for cell in cells.iloc[[0, 777, len(cells) - 1]].itertuples():
        middle = {"x": (cell.x + cell.x2) / 2, "y": (cell.y + cell.y2) / 2}
        nearest = {
            handle.field: handle.values[np.abs(np.array(handle.positions) - middle[handle.axis]).argmin()]
            for handle in figure.layout.handles
        }
        adopted = with_fields(ASPIRIN, nearest)
        assert adopted.posterior["mu"].prob_above(0) == pytest.approx(cell.value, abs=0.0005)
        assert cell.x - 1e-9 <= np.log10(adopted.priors.spread.shape) <= cell.x2 + 1e-9
        assert cell.y - 1e-9 <= np.log10(adopted.priors.spread.rate) <= cell.y2 + 1e-9


def test_the_overview_states_the_aspirin_facts():
    assert "from 94.8% to 95.5%" in charts.figure("headline_path", ASPIRIN).sentence
    assert "from 36.9% to 52.4%" in charts.figure("shrinkage_path", ASPIRIN).sentence
    assert (
        "“AMIS” moves the common mean most: from 1.37 to 2.46 (posterior means), with a chance of 99.6%"
        in charts.figure("leave_one_out", ASPIRIN).sentence
    )


def test_the_textbook_tabs_hold_both_sets_of_figures():
    aspirin, births = (compare_with_text(key) for key in catalogue.TEXTBOOKS)
    assert aspirin.tables[0].iloc[0].tolist()[1::5] == ["1.316 → 1.370", "An unlucky run: 2.4 MC errors low"]
    assert "0.857" in aspirin.notes[2][1] and "0.072" in aspirin.notes[2][1] and "0.97" in aspirin.notes[2][1]
    assert "7.100" in births.notes[0][1] and "0.216" in births.notes[0][1] and "96.2%" in births.notes[1][1]


def test_thinning_the_sample_lets_the_prior_matter_more():
    def prior_effect(keep):
        thinned = BIRTHS.with_settings(keep=keep)
        light, heavy = (thinned.with_prior("mean", sl.Normal(mean=mean, sd=0.5)).posterior for mean in (7, 8))
        return heavy["theta[2]"].mean - light["theta[2]"].mean

    assert prior_effect(100) < prior_effect(20) < prior_effect(3)


def test_b_is_called_a_weight_and_moves_are_real_moves():
    raw, fitted = ASPIRIN.dataset.data.estimate, [ASPIRIN.posterior[f"theta[{unit}]"].mean for unit in range(1, 7)]
    names = ("shrinkage", "shrinkage_by_size", "estimates_by_size")
    sentences = {name: charts.figure(name, ASPIRIN).sentence for name in names}
    assert not any("of the way" in sentence or "shrinks by" in sentence for sentence in sentences.values())
    assert "weight on the common mean, averaged over the spread" in sentences["shrinkage"]
    assert "“GAMS” (standard error 2.34) has b = 77%" in sentences["shrinkage_by_size"]
    assert f"“UK-1”, which moves from {raw[0]:.2f} to {fitted[0]:.2f}" in sentences["estimates_by_size"]


def test_a_centre_says_whether_it_is_a_mean_or_a_median():
    assert "about 1.37 (posterior mean;" in charts.figure("mean", ASPIRIN).sentence
    assert "about 0.228 (posterior mean;" in charts.figure("difference", BIRTHS).sentence
    assert "(posterior geometric mean;" in charts.figure("mean", BCG).sentence
    assert f"the prior has a median of {np.log(2) / 3:.3f}" in charts.figure("spread", BIRTHS).sentence
    three = Dataset.of(sl.Studies([1, 2, 4], [1, 1, 1]))
    no_mean = Scenario(three, sl.priors.Priors(mean=sl.Flat(), spread=sl.Flat()))
    assert "(posterior median;" in charts.figure("mean", no_mean).sentence


def test_power_scaling_never_prints_one_figure_on_both_sides_of_its_threshold():
    for value in np.linspace(0.03, 0.07, 401):
        assert (float(write_sensitivity(value, 0.05)) >= 0.05) == (value >= 0.05)
    assert "0.050" in marks("power_scaling", ASPIRIN, "texts", "data")["text"].tolist()


@pytest.mark.parametrize("name", ["traces", "histogram", "running_means", "funnel", "path", "conditional"])
def test_the_samplers_charts_say_when_they_show_logs(name):
    figure = charts.figure(name, BCG.with_settings(length=20))
    assert "logs of the ratios" in figure.sentence and "log scale" in figure.layout.x.title + figure.layout.y.title
    assert "logs" not in charts.figure(name, ASPIRIN.with_settings(length=20)).sentence


def test_the_samplers_charts_use_the_thinned_sample():
    whole = BIRTHS.with_settings(node="theta[1]")
    thinned = whole.with_settings(keep=5)
    draws = charts.figure("traces", thinned).table["Chain 1"].to_numpy()[100:]
    assert draws.std() == pytest.approx(thinned.posterior["theta[1]"].sd, rel=0.2)
    assert draws.std() > 3 * whole.posterior["theta[1]"].sd


def test_charts_of_rates_show_the_sd_of_the_true_rates():
    rats = Scenario.default(catalogue.load("rat_tumours"))
    draws = rats.posterior.sample(20_000, seed=1)
    variances = draws["mu"] * (1 - draws["mu"]) / (1 + draws["spread"] ** -2)
    assert marks("spread", rats, "points", "posterior")["x"].item() == pytest.approx(
        np.log10(variances.median()) / 2, abs=0.003
    )
    for way, values in (("sd", variances**0.5), ("variance", variances), ("precision", 1 / variances)):
        table = charts.figure(f"as_{way}", rats).table
        below = np.searchsorted(np.sort(values), table["Up to"].to_numpy()) / len(values)
        np.testing.assert_allclose(table["Posterior probability"], below, atol=0.015)
    dial = charts.figure("dial", rats)
    spread, pooled = rats.posterior["spread"].quantile(0.5), 267 / 1739
    assert f"is {np.sqrt(pooled * (1 - pooled) / (1 + spread**-2)):.4f} at the pooled rate" in dial.sentence
    assert dial.layout.x.title.startswith("SD of the true rates")
    # No rates with a mean of 267 in 1,739 can have a larger SD.
    assert dial.layout.x.ticks[-1] == (1, "0.36") and "At SD 0.36" in dial.table.schema.names
    assert max(map(float, marks("prior_sets", rats, "texts", "prior")["text"][2:])) <= 0.5


@pytest.mark.parametrize("way", ["sd", "variance", "precision"])
def test_four_ways_draws_what_the_library_computes(way):
    table = charts.figure(f"as_{way}", ASPIRIN).table
    view = getattr(sensitivity.four_ways(ASPIRIN.posterior, edges={way: table["Up to"].to_numpy()}), way)
    np.testing.assert_allclose(np.diff(table["Prior probability"]), view.prior, atol=1e-9)
    np.testing.assert_allclose(np.diff(table["Posterior probability"]), view.posterior, atol=1e-6)


def test_a_chart_that_takes_too_long_is_stopped_with_a_reason(monkeypatch):
    monkeypatch.setattr(charts, "MOST_SECONDS", 0)
    with pytest.raises(sl.InputError, match="so it was stopped"):
        charts.figure("dial", with_value(ASPIRIN, "mean", "sd", 3.21))
