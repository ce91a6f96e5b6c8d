"""What must hold for any counts. test_oracle.py and test_reference.py check their figures."""

import numpy as np
import pytest
from scipy import stats

import shrinklab as sl
from shrinklab import gibbs, sensitivity
from shrinklab.inference import summaries
from shrinklab.inference.conditional import Mixture
from shrinklab.inference.conjugates import Rates
from shrinklab.report.prior_in_words import condition, prior_from_bet
from shrinklab.scenario import Scenario, catalogue, links
from shrinklab.scenario.dataset import Dataset
from shrinklab.sensitivity import Hyperparameter, Quantity

EVENTS, EXPOSURE = np.array([0, 3, 11, 4, 0, 25]), np.array([0.9, 2.5, 4, 7.5, 0, 30])
DATA = sl.Counts(EVENTS, EXPOSURE)
PRIORS = sl.Priors(mean=sl.Gamma(shape=2, rate=1.5), spread=sl.HalfNormal(scale=0.7))


def fit(data=DATA, priors=PRIORS, **changes):
    return sl.fit(data, **priors.as_arguments() | changes)


@pytest.mark.parametrize("unit", [1e-20, 1e15])
def test_the_unit_of_exposure_changes_only_the_rates(unit):
    usual = fit()
    other = fit(sl.Counts(EVENTS, EXPOSURE * unit), mean_prior=sl.Gamma(shape=2, rate=1.5 * unit))
    for name in ("mu", "new", "true_sd", "theta[1]", "theta[5]", "difference", "spread", "b[2]"):
        factor = 1 if name in ("spread", "b[2]") else unit
        found = np.array([other[name].sd, *other[name].interval()]) * factor
        assert found == pytest.approx([usual[name].sd, *usual[name].interval()], abs=0.002 * usual[name].sd), name
    assert other.log_evidence == pytest.approx(usual.log_evidence, abs=1e-6)


def test_the_order_of_the_units_does_not_matter():
    forwards, backwards = (fit(data).describe("theta") for data in (DATA, sl.Counts(EVENTS[::-1], EXPOSURE[::-1])))
    assert backwards[::-1] == pytest.approx(forwards, rel=1e-8)


@pytest.mark.parametrize("spread", [0, 1e-4])
def test_complete_pooling_is_one_gamma(spread):
    found, exact = (
        fit(spread_prior=sl.Fixed(sd=spread)),
        stats.gamma(2 + EVENTS.sum(), scale=1 / (1.5 + EXPOSURE.sum())),
    )
    for name in ("mu", "theta[3]", "new"):
        assert found[name].interval() == pytest.approx(exact.interval(0.95), abs=0.001 * exact.std())


def test_with_no_pooling_each_unit_has_its_own_gamma():
    found, exact = fit(spread_prior=sl.Fixed(sd=1e4))["theta[3]"], stats.gamma(11, scale=1 / 4)
    assert found.interval() == pytest.approx(exact.interval(0.95), abs=0.001 * exact.std())


def test_rare_successes_are_counts():
    trials = 1e7 * EXPOSURE
    counts = fit(spread_prior=sl.Fixed(sd=0.5), mean_prior=sl.Gamma(shape=1e5, rate=1e5))
    rare = sl.fit(
        sl.Proportions(EVENTS, trials), mean_prior=sl.Beta(a=1e5, b=1e12), spread_prior=sl.Fixed(sd=0.5 * 1e-7**0.5)
    )
    assert 1e7 * rare.describe("theta")[:, :5] == pytest.approx(counts.describe("theta")[:, :5], abs=0.002)


def test_a_rate_with_no_data_has_an_infinite_sd_under_a_heavy_tail():
    found = fit(sl.Counts([0, 0], [3, 0]), spread_prior=sl.HalfCauchy(scale=1))
    assert np.isfinite([found["theta[1]"].sd, found["theta[2]"].mean, *found.contrast(1, 2).interval()]).all()
    assert [found[name].sd for name in ("theta[2]", "new", "difference")] == [np.inf] * 3
    assert found["true_sd"].mean == np.inf


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sl.Counts([1, 2], [3, 0]), "exposure in row 2 is 0.*above zero"),
        (lambda: sl.Counts([1, 2], [-3, 1]), "exposure in row 1 is -3"),
        (lambda: sl.Counts([1.5], [3]), "whole number"),
        (lambda: fit(mean_prior=sl.Flat()), "must be Gamma"),
        (lambda: fit(sl.Counts([0, 0], [3, 4]), spread_prior=sl.Flat()), "improper"),
        (lambda: sl.fit(sl.Proportions([1], [3]), mean_prior=PRIORS.mean), "must be Beta"),
    ],
)
def test_refusals_name_their_cause(make, cause):
    with pytest.raises(sl.InputError, match=cause):
        make()


def test_raw_intervals_are_exact():
    raw = sl.no_pooling(sl.Counts([0, 10], [2, 2])).to_numpy()
    assert stats.poisson.cdf([0, 10], 2 * raw[:, 3]) == pytest.approx(0.025)
    assert stats.poisson.sf(9, 2 * raw[1, 2]) == pytest.approx(0.025)


def test_draws_and_simulations_have_the_right_moments():
    posterior = fit()
    draws, exact = posterior.sample(40_000, seed=1), posterior.summary()
    assert (np.abs(draws.mean() - exact["mean"]) < 0.02 * exact["sd"]).all()
    assert posterior.predictive(20_000, seed=1)["y[3]"].mean() == pytest.approx(exact["mean"]["theta[3]"], rel=0.02)
    sets = sl.simulate_prior(DATA, 20_000, mean_prior=PRIORS.mean, spread_prior=sl.Fixed(sd=0.5), seed=1)
    assert (sets["theta[1]"] / sets["mu"]).agg(["mean", "std"]).tolist() == pytest.approx([1, 0.5], abs=0.012)
    assert (sets["y[2]"] - sets["theta[2]"]).var() == pytest.approx(2 / 1.5 / 2.5, rel=0.06)


@pytest.mark.parametrize("centred", [True, False])
def test_the_sampler_finds_the_exact_posterior(centred):
    chains, posterior = gibbs.run(DATA, PRIORS, gibbs.Settings(chains=8, length=2000, centred=centred)), fit()
    for name in ("mu", "spread", "theta[1]", "theta[3]", "new"):
        for level in (0.1, 0.5, 0.9):
            shares = (chains[name] < posterior[name].quantile(level)).mean(axis=1)
            assert abs(shares.mean() - level) < min(5 * stats.sem(shares), 0.08), name


@pytest.mark.parametrize(
    "quantity",
    [
        Quantity("mu"),
        Quantity("mu", "median"),
        Quantity("true_sd"),
        Quantity("new"),
        Quantity("b[2]"),
        Quantity("theta[3]", "probability", 1.1),
    ],
    ids=str,
)
def test_a_map_agrees_with_separate_fits(quantity):
    scales, rates = (Hyperparameter("spread", "scale"), [0.003, 0.1, 3]), (Hyperparameter("mean", "rate"), [0.01, 20])
    found = sensitivity.prior_map(DATA, PRIORS, scales, rates, quantity).statistic
    for row, column in np.ndindex(3, 2):
        exact = fit(
            spread_prior=sl.HalfNormal(scale=scales[1][row]), mean_prior=sl.Gamma(shape=2, rate=rates[1][column])
        )
        tolerance = 0.0005 if quantity.statistic == "probability" else 0.005 * exact[quantity.name].sd
        assert found[column, row] == pytest.approx(quantity.read(exact[quantity.name]), abs=tolerance)


@pytest.mark.parametrize("key", ["rat_tumours", "baseball", "heart_transplants"])
@pytest.mark.parametrize("scale", [0.02, 1])
def test_a_shared_grid_agrees_with_a_grid_for_each_unit(key, scale):
    posterior, units = sl.fit(catalogue.load(key).data, spread_prior=sl.HalfNormal(scale=scale)), np.arange(10)
    shared, own = posterior.marginals("theta", units), summaries._mixtures(posterior.lattice, {"theta": units})
    assert type(shared) is not type(own)
    for levels in (np.array([0.025, 0.5, 0.975]), np.array([0.001, 0.999])):
        assert (np.abs(shared.quantile(levels) - own.quantile(levels)) < 0.003 * own.sd[:, None]).all()


@pytest.mark.parametrize(
    ("key", "mean_prior"), [("heart_transplants", sl.Gamma(shape=400, rate=50)), ("rat_tumours", sl.Beta(a=900, b=1))]
)
def test_units_far_from_mu_still_share_a_grid(key, mean_prior):
    posterior, units = sl.fit(catalogue.load(key).data, mean_prior=mean_prior), np.arange(0, 70, 7)
    found, levels = posterior.marginals("theta", units), np.array([0.025, 0.5, 0.975])
    assert type(found).__name__ == "_Masses"
    exact = Mixture(posterior.lattice.weights, posterior.lattice.given.thetas(units))
    for level, quantiles in zip(levels, found.quantile(levels).T, strict=True):
        assert 1 - exact.above(quantiles) == pytest.approx(level, abs=5e-5)


def test_a_unit_too_sharp_for_the_shared_grid_keeps_its_row():
    rows = fit(sl.Counts([3, 4e6, 9, 5], [2, 1e6, 5, 7])).describe("theta")
    assert rows[1, 2:5] == pytest.approx(stats.gamma.ppf([0.025, 0.5, 0.975], 4e6) / 1e6, abs=1e-5)
    assert (rows[:, 2] < rows[:, 0]).all() and (rows[:, 0] < rows[:, 4]).all()


@pytest.mark.parametrize("rate", [1e-6, 300])
def test_default_intervals_cover_the_true_rate(rate):
    random, intervals = np.random.default_rng(1), []
    for _ in range(120):
        units, shape = random.integers(3, 12), random.uniform(0.1, 1.2) ** -2
        exposure = random.uniform(1, 40, units) / rate
        events = random.poisson(exposure * random.gamma(shape, rate / shape, units))
        intervals.append(sl.fit(sl.Counts(events, exposure))["mu"].interval())
    low, high = np.transpose(intervals)
    assert ((low < rate) & (rate < high)).mean() >= 0.92
    assert np.median(high / low) < 5


def test_a_unit_with_next_to_no_exposure_leaves_the_default_priors_alone():
    assert sl.fit(sl.Counts([*EVENTS, 0], [*EXPOSURE, 1e-9])).priors == sl.fit(DATA).priors


def test_a_bet_is_about_the_sd_of_the_true_rates():
    dataset = Dataset.of(sl.Counts([20, 30], [100, 100]))
    assert condition(dataset) == "if the common mean is 0.250"
    assert 0.25 * 1.96 * prior_from_bet(dataset, sl.HalfNormal, 0.95, 0.1).scale == pytest.approx(0.1, rel=0.02)


def test_a_link_keeps_the_gamma_prior():
    pumps = catalogue.load("pumps")
    scenario = Scenario.default(pumps).pinned().with_prior("mean", PRIORS.mean)
    opened = links.from_fields(pumps, links.to_fields(scenario), lambda _, error: pytest.fail(str(error)))
    assert (opened.priors, opened.pins) == (scenario.priors, scenario.pins)


def test_rates_do_not_use_the_nodes_that_only_distant_moments_need(monkeypatch):
    priors = {"spread_prior": sl.LogNormal(log_mean=0, log_sd=5), "mean_prior": sl.Gamma(shape=1, rate=1)}
    posterior, levels = sl.fit(sl.Counts([0, 0, 0], [7.2, 0.6, 9.4]), **priors), np.array([0.7, 0.975])
    assert posterior.lattice.weights.min() < 1e-40 and posterior.lattice.bulk.weights.min() > 1e-11
    # The slow way, which gammas far below the rest used to force by losing their digits.
    monkeypatch.delattr(Rates, "_summed_table")
    # Under a small spread a rate follows mu, so a plain sum needs far shorter steps in mu than the grid's.
    rows, columns = posterior.lattice.bulk.positions
    nodes = np.meshgrid(rows, np.linspace(columns[0], columns[-1], 3000))
    given, logs = posterior.density.at(nodes[0].ravel(), nodes[1].ravel())
    exact = Mixture(np.exp(logs) / np.exp(logs).sum(), given.thetas(np.array([1])))
    assert 1 - exact.above(posterior["theta[2]"].quantile(levels)) == pytest.approx(levels, abs=1e-4)
