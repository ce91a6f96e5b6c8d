"""No data set, and no position of any slider, gives a crash, a NaN in words, an empty chart or a lost mark."""

import itertools
import random
import re

import numpy as np
import pytest

import shrinklab as sl
from shrinklab import charts
from shrinklab.priors import SPREAD_FAMILIES
from shrinklab.report.comparison import comparison_table
from shrinklab.report.headline import answer, changes_since_pin
from shrinklab.report.statement import model_table
from shrinklab.report.tables import classical, written_summary
from shrinklab.report.watched_conclusion import quantities
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.cached_runs import REPEATS
from shrinklab.scenario.dataset import Dataset
from shrinklab.scenario.settings import CONTROLS
from shrinklab.scenario.slider_ranges import slider_values, starting_prior
from tests.charts.inspection import NOT_A_NUMBER, inspect
from tests.scenarios import with_value

MODEL_PAGES = ("aspirin", "birthweight", "explore")
AWKWARD = {
    "one study": sl.Studies([2.5], [1]),
    "identical": sl.Studies([3, 3, 3], [1, 1, 1]),
    "tiny": sl.Studies([1e-9, 3e-9, -2e-9], [1e-9, 2e-9, 1e-9]),
    "far from zero": sl.Studies([1e9 + 1, 1e9 + 5, 1e9], [1, 2, 1]),
    "many": sl.Studies(np.random.default_rng(0).normal(size=300), np.linspace(0.3, 3, 300)),
    "single observations": sl.Groups([1, 1, 1], [1, 2, 4], [0, 0, 0]),
    "one group": sl.Groups([5], [10], [2]),
    "no successes": sl.Proportions([0, 0, 0], [5, 10, 0]),
    "no trials": sl.Proportions([0, 0], [0, 0]),
    "weightless": sl.Studies([2.8, 2.5, -1.1, -17], [1.6, 1.3, 0.9, 2400]),
    "nearly always": sl.Proportions([2e6 - 3, 3e6 - 9, 1e6 - 1], [2e6, 3e6, 1e6]),
    "rare": sl.Proportions([3, 9, 1], [2e6, 3e6, 1e6]),
    "no events": sl.Counts([0, 0, 0], [5, 10, 0]),
    "huge rates": sl.Counts([300, 9, 1], [2e-6, 3e-6, 1e-6]),
}
# The only reasons for which a chart may be refused.
REFUSALS = re.compile(
    "only summaries|Only the birthweight|Only groups|flat prior|only one|at least two units"
    "|never moves it|fixes the spread|no finite mean|cannot be fitted together|no raw estimates"
    "|no such sum|no covariate"
)


def names_on(scenario, *pages):
    return [name for name in charts.CHARTS if charts.page_of(name, scenario.dataset) in pages and name != "repeats"]


def check(scenario, *pages):
    """Returns the names of the charts that were drawn."""
    drawn = []
    for name in names_on(scenario, *pages):
        try:
            inspect(name, scenario)
        except sl.InputError as error:
            if not REFUSALS.search(str(error)):
                raise
        else:
            drawn.append(name)
    return drawn


def check_words(scenario):
    shown, priors = scenario.fitted_dataset, scenario.priors
    words = [*answer(scenario), changes_since_pin(scenario)]
    assert not NOT_A_NUMBER.search(" ".join(words)), (priors, words)
    for table in (written_summary(scenario), model_table(scenario), classical(shown)):
        assert not re.search(r"\b(nan|inf)\b", table.to_csv())


def at_slider_ends(dataset, role, family, chance=None):
    prior = starting_prior(dataset, role, family) if family is not sl.Flat else sl.Flat()
    ends = [
        [(name, values[at]) for at in (0, -1)]
        for name in prior.parameters()
        for values in [slider_values(dataset, role, family, name)]
    ]
    corners = [prior.with_values(**dict(corner)) for corner in itertools.product(*ends)]
    return [chance.choice(corners)] if chance else corners


@pytest.mark.parametrize("family", SPREAD_FAMILIES)
@pytest.mark.parametrize("key", ["aspirin", "birthweight", "baseball", "bcg"])
def test_the_ends_of_the_spreads_sliders(key, family):
    start = Scenario.default(catalogue.load(key)).pinned()
    for prior in at_slider_ends(start.dataset, "spread", family):
        scenario = start.with_prior("spread", prior)
        assert {"shrinkage", "spread", "dial", "posterior_joint"} <= set(check(scenario, *MODEL_PAGES))
        check_words(scenario)


@pytest.mark.parametrize("seed", range(28))
def test_every_slider_at_an_end_at_once(seed):
    chance = random.Random(seed)
    dataset = catalogue.load(list(catalogue.ENTRIES)[seed % 7])
    scenario = Scenario.default(dataset).with_settings(
        keep=chance.choice([1, 100]), length=50, updates=chance.randint(1, 60)
    )
    scenario = scenario.with_settings(
        quantity=chance.choice(list(quantities(dataset))), node=chance.choice(["mu", "spread"])
    )
    for role, prior in scenario.priors.by_role().items():
        family = type(prior) if role == "mean" else chance.choice([each for each in SPREAD_FAMILIES if each.proper])
        scenario = scenario.with_prior(role, *at_slider_ends(dataset, role, family, chance))
    slow = ("radon", "rat_tumours", "baseball", "birthweight")
    pages = (*MODEL_PAGES, "sampler", *(["sensitivity"] if dataset.key not in slow or seed < 7 else []))
    assert "shrinkage" in check(scenario, *pages)
    check_words(scenario)


@pytest.mark.parametrize("key", ["bcg", "radon"])
def test_with_the_line_switched_on(key):
    usual = Scenario.default(catalogue.load(key)).with_settings(length=20, quantity="slope", node="slope", updates=16)
    start = usual.pinned().with_model("line").with_settings(across="slope.sd", up="slope.mean")
    pages = (*MODEL_PAGES, "sampler", *["sensitivity"] * (key == "bcg"))
    assert set(check(start, *pages)) >= {"line", "shrinkage", "dial", "one_unit", "prior_joint", "centred_funnel"}
    for name in ("line", "shrinkage", "shrinkage_by_size", "dial", "mean", "prediction"):
        assert "common mean" not in charts.figure(name, start).sentence
    assert "common mean" not in " ".join(answer(start)) + model_table(start).to_csv()
    assert len(comparison_table(start)) == 2
    ends = [start.with_prior("slope", prior) for prior in at_slider_ends(start.dataset, "slope", sl.Normal)[::3]]
    others = [start.with_prior("slope", sl.Flat()), start.with_prior("spread", sl.Fixed(sd=0))]
    for scenario in (*ends, *others, start.pinned().with_model("usual")) if key == "bcg" else ():
        assert "line" in check(scenario, *MODEL_PAGES)
        check_words(scenario)


@pytest.mark.parametrize(("key", "model"), [("aspirin", "heavy_tails"), ("birthweight", "separate_sigmas")])
def test_with_heavy_tails_or_separate_sigmas(key, model):
    usual = Scenario.default(catalogue.load(key)).with_settings(length=20, quantity="mu", updates=9)
    start, wanted = usual.pinned().with_model(model), {"shrinkage", "dial", "one_unit", "posterior_joint"}
    assert set(check(start, *MODEL_PAGES, "sampler", "sensitivity")) >= wanted | {"map", "centred_funnel"}
    assert start.pinned().pins[-1].name.lower().startswith(model.replace("_", " "))
    assert comparison_table(start)["Assumptions"].nunique() == 2
    role = "effects" if start.priors.effects else "within"
    prior = start.priors.by_role()[role]
    extreme = start.with_prior(role, at_slider_ends(start.dataset, role, type(prior))[0])
    for scenario in (extreme, extreme.pinned().with_model("usual")):
        check_words(scenario)
        for name in ("spread", "difference", "effect_size", "prior_sets"):
            if name != "effect_size" or name in scenario.model.quantities:
                inspect(name, scenario)


def test_the_scale_of_a_t_is_never_called_an_sd():
    scenario = with_value(Scenario.default(catalogue.load("aspirin")).with_model("heavy_tails"), "effects", "df", 2)
    figures = (charts.figure(name, scenario) for name in ("spread", "dial", "prior_sets", "as_sd", "as_variance"))
    for words in (*answer(scenario), *map(repr, figures)):
        assert not re.search(r"\bSD\b|[vV]ariance", words)
    assert written_summary(scenario).set_index("Meaning").loc["between-trial SD", "Median"] == "∞"


def ends_of(*names):
    return [{name: CONTROLS[name].options[end]} for name in names for end in (0, -1)]


def each_prior_slider_at_each_end(start):
    for role, prior in start.priors.by_role().items():
        for name in prior.parameters():
            values = slider_values(start.dataset, role, type(prior), name)
            yield from (with_value(start, role, name, values[end]) for end in (0, -1))


@pytest.mark.parametrize("key", ["aspirin", "birthweight", "baseball"])
def test_each_prior_slider_at_each_end(key):
    start = Scenario.default(catalogue.load(key)).with_settings(length=20, quantity="mu")
    for scenario in each_prior_slider_at_each_end(start):
        assert {"shrinkage", "dial", "sweep", "map"} <= set(check(scenario, *MODEL_PAGES, "sensitivity", "sampler"))


def test_counts_at_the_ends_of_their_sliders():
    start = Scenario.default(catalogue.load("pumps")).with_settings(length=20)
    corners = [("mean", prior) for prior in at_slider_ends(start.dataset, "mean", sl.Gamma)[1:3]]
    for role, prior in [*corners, ("spread", sl.GammaOnPrecision(shape=0.001, rate=0.001))]:
        scenario = start.with_prior(role, prior)
        assert {"shrinkage", "spread", "dial", "traces"} <= set(check(scenario, *MODEL_PAGES, "sampler"))
        check_words(scenario)


@pytest.mark.parametrize("key", ["aspirin", "birthweight"])
def test_a_confident_prior_far_from_the_data(key):
    start = Scenario.default(catalogue.load(key)).with_settings(length=20, quantity="mu")
    for prior in at_slider_ends(start.dataset, "mean", sl.Normal)[::2]:
        assert {"dial", "mean"} <= set(check(start.with_prior("mean", prior), *MODEL_PAGES, "sensitivity", "sampler"))


@pytest.mark.parametrize("key", ["bcg", "birthweight"])
def test_each_of_the_samplers_controls_at_each_end(key):
    start = Scenario.default(catalogue.load(key)).with_settings(length=20, burn_in=0, updates=9)
    means = slider_values(start.dataset, "mean", sl.Normal, "mean")
    spreads = slider_values(start.dataset, "spread", sl.HalfNormal, "scale")
    starts = [{"start_mean": means[end], "start_spread": spreads[other]} for end in (0, -1) for other in (0, -1)]
    runs = [*ends_of("form", "chains", "burn_in", "seed", "updates", "keep"), {"length": 2000}]
    for settings in starts + [each | {"node": "spread"} for each in starts] + runs:
        scenario = start.with_settings(**settings)
        assert check(scenario, "sampler") == names_on(scenario, "sampler")


def test_each_of_the_simulations_controls_at_each_end():
    start = Scenario.default(catalogue.load(catalogue.SIMULATED)).with_settings(worlds=100, units=5)
    settings = ends_of("units", "true_spread", "noise", "imbalance", "shape", "batter_scale")
    for scenario in (*(start.with_settings(**each) for each in settings), *each_prior_slider_at_each_end(start)):
        assert check(scenario, "simulation") == names_on(scenario, "simulation")


def test_the_repeats_of_the_aspirin_texts_run():
    assert len(inspect("repeats", Scenario.default(catalogue.load("aspirin"))).marks["points"]) == REPEATS


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data(name):
    scenario = Scenario.default(Dataset.of(AWKWARD[name])).with_settings(length=50)
    assert {"shrinkage", "spread", "dial", "sweep"} <= set(check(scenario, *MODEL_PAGES, "sensitivity", "sampler"))
    check_words(scenario)
    assert len(comparison_table(scenario)) == 7


@pytest.mark.parametrize("seed", range(12))
def test_the_simulation_at_its_controls_ends(seed):
    chance, dataset = random.Random(seed), catalogue.load(catalogue.SIMULATED)
    ends = {
        name: chance.choice(CONTROLS[name].options[:: len(CONTROLS[name].options) - 1])
        for name in ("units", "true_spread", "noise", "imbalance", "batter_scale")
    }
    scenario = Scenario.default(dataset).with_settings(
        **ends, worlds=5000 if seed == 0 else 100, shape=CONTROLS["shape"].options[seed % 4]
    )
    assert check(scenario, "simulation") == names_on(scenario, "simulation")
