import numpy as np
import pytest

import shrinklab as sl
from shrinklab import charts, gibbs
from shrinklab.charts.drawing.sketch import shorten
from shrinklab.report.answers import ANSWERS
from shrinklab.scenario import Scenario, cached_runs, catalogue, links
from tests.scenarios import with_value

ASPIRIN = Scenario.default(catalogue.load("aspirin"))


@pytest.mark.parametrize("key", catalogue.ENTRIES)
def test_every_data_set_has_a_healthy_run_to_open_on(key):
    scenario = cached_runs.with_healthy_run(Scenario.default(catalogue.load(key)))
    assert gibbs.verdict(cached_runs.chains_of(scenario)).level == "healthy"


def test_a_run_that_the_user_set_up_is_left_alone():
    assert cached_runs.with_healthy_run(short := ASPIRIN.with_settings(length=20)) == short


def test_at_rate_20_the_shape_runs_from_barely_pooled_to_merged():
    start = ASPIRIN.with_priors(ASPIRIN.dataset.presets["Barely pooled (rate 20)"])
    assert (
        start.posterior.shrinkage.mean()
        < 0.2
        < 0.9
        < with_value(start, "spread", "shape", 100).posterior.shrinkage.mean()
    )


def test_pins_are_named_by_what_differs_and_all_are_listed():
    scenario = with_value(with_value(ASPIRIN.pinned(), "mean", "sd", 2).pinned(), "mean", "mean", 1).pinned()
    scenario = scenario.reset().with_prior("spread", sl.HalfNormal(scale=3)).pinned()
    names = ["Textbook vague gamma", "Mean's SD 2", "Mean's centre 1, SD 2", "Spread Half-normal (scale 3)"]
    assert [pin.name for pin in scenario.pins] == names
    assert all(f"“{name}”" in ANSWERS["estimate"](scenario).pinned for name in names)
    assert Scenario.default(catalogue.load("bcg")).with_model("line").pinned().pins[0].name == "Line"


@pytest.mark.parametrize("key", catalogue.ENTRIES)
def test_no_built_in_label_repeats_or_is_cut_off(key):
    labels = catalogue.load(key).data.labels
    assert len(set(labels)) == len(labels) and list(map(shorten, labels)) == list(labels)


def test_long_labels_that_differ_at_the_end_stay_different():
    assert len({shorten(f"Montgomery-Featherstone and others {year}") for year in (1960, 1961)}) == 2


def test_a_stored_edit_of_a_trial_whose_label_repeated_still_opens():
    rows = '[[1,2],["Rosenthal et al",-1,0.5],[4,13]]'
    data = links.from_fields(
        catalogue.load("bcg"), {"rows": [rows]}, lambda _, error: pytest.fail(str(error))
    ).dataset.data
    assert (len(data), data.labels[2], data.estimate[2]) == (13, "Rosenthal et al", -1)


def test_fit_still_names_the_argument_that_makes_the_posterior_improper():
    with pytest.raises(sl.InputError, match=r"flat prior on the spread.*spread_prior"):
        sl.fit(sl.Studies([1, 2], [1, 1]), mean_prior=sl.Flat(), spread_prior=sl.Flat())


def test_the_opening_runs_from_the_raw_estimates_to_one_and_moves_noisy_trials_furthest():
    def at(share):
        return charts.figure("borrowing", ASPIRIN.with_settings(borrow=share)).table.to_pandas()

    assert at(0)["Now"].equals(at(0)["On its own"]) and np.ptp(at(100)["Now"]) < 1e-9
    data, half = ASPIRIN.dataset.data, at(50)
    noise = np.sort(data.se)[::-1]
    weights = 1 / (noise**2 + charts.model.dial.typical_noise(ASPIRIN.dataset) ** 2)
    average = weights @ half["On its own"] / (weights.sum() + 0.001)
    gone = (half["On its own"] - half["Now"]) / (half["On its own"] - average)
    np.testing.assert_allclose(gone, noise**2 * weights, rtol=1e-6)
    assert gone.is_monotonic_decreasing


def test_another_model_keeps_the_preset_and_a_preset_keeps_the_model():
    usual = Scenario.default(catalogue.load("bcg"))
    line = usual.with_model("line")
    assert line.preset == usual.preset and all(priors.slope for priors in line.presets.values())
    assert [each.pinned().pins[0].name for each in (usual, line)] == [usual.preset, "Line"]
