"""Power-scaling against importance reweighting of exact draws, with densities from SciPy."""

import functools
import math

import numpy as np
import pytest
from scipy import stats

import shrinklab as sl
from shrinklab.sensitivity import power_scaling
from tests.sensitivity.examples import ASPIRIN, ASPIRIN_PRIORS, FEW_COUNTS, SMALL_GROUPS, fit

DRAWS = 300_000
NAMES = ["mu", "spread", "theta[1]"]
PRIORS = {
    ASPIRIN: sl.Priors(mean=sl.Normal(mean=0, sd=1), spread=sl.GammaOnPrecision(shape=2, rate=1)),
    SMALL_GROUPS: sl.Priors(
        mean=sl.Normal(mean=8, sd=2), spread=sl.HalfNormal(scale=1), within=sl.GammaOnSD(shape=3, rate=2)
    ),
    FEW_COUNTS: sl.Priors(mean=sl.Beta(a=2, b=8), spread=sl.LogNormal(log_mean=-1, log_sd=0.5)),
}


@functools.cache
def draws_and_logs(data):
    draws = fit(data, PRIORS[data]).sample(DRAWS, seed=3)
    mu, spread, theta = draws.mu.to_numpy(), draws.spread.to_numpy(), draws.filter(like="theta").to_numpy()
    if data is ASPIRIN:
        prior = stats.norm.logpdf(mu) + stats.gamma.logpdf(spread**-2, 2)
        likelihood = stats.norm.logpdf(data.estimate, theta, data.se)
    elif data is SMALL_GROUPS:
        sigma = draws.sigma.to_numpy()[:, None]
        prior = stats.norm.logpdf(mu, 8, 2) + stats.halfnorm.logpdf(spread) + stats.gamma.logpdf(sigma[:, 0], 3, 0, 0.5)
        squares = (data.n - 1) * data.sd**2 + data.n * (data.mean - theta) ** 2
        likelihood = -data.n * np.log(sigma) - squares / (2 * sigma**2)
    else:
        prior = stats.beta.logpdf(mu, 2, 8) + stats.lognorm.logpdf(spread, 0.5, scale=math.exp(-1))
        likelihood = stats.binom.logpmf(data.successes, data.trials, theta)
    return draws, {"prior": prior, "likelihood": likelihood.sum(axis=1)}


def weights(logs, power):
    raised = np.exp((power - 1) * (logs - logs.mean()))
    return raised / raised.sum()


def distance(values, weight):
    """From sorted draws, over the range that 4,000 of them would span."""
    inner = slice(DRAWS // 4000, -DRAWS // 4000)
    p, q, widths = (np.arange(1, DRAWS + 1) / DRAWS)[inner], weight.cumsum()[inner], np.diff(values, append=0)[inner]
    return math.sqrt(widths @ (p * np.log2(2 * p / (p + q)) + q * np.log2(2 * q / (p + q))) / (widths @ (p + q)))


@pytest.mark.parametrize("data", PRIORS, ids=lambda data: type(data).__name__)
def test_agrees_with_reweighted_draws(data):
    names = NAMES + ["b[6]"] * (data is ASPIRIN)
    found, (draws, components) = power_scaling(data, PRIORS[data], names), draws_and_logs(data)
    curves = found.curves.set_index(["quantity", "component", "power"])
    for name in names:
        order = draws[name].to_numpy().argsort()
        values = draws[name].to_numpy()[order]
        for component, logs in components.items():
            nudged = [weights(logs[order], power) for power in (1 / 1.01, 1.01)]
            expected = np.mean([max(distance(values, w), distance(-values[::-1], w[::-1])) for w in nudged])
            # The allowance is for the draws' Monte Carlo error.
            assert found.table.loc[name, component] == pytest.approx(expected / math.log2(1.01), rel=0.04, abs=0.002)
            for power in (0.8, 1, 1.25):
                weight, row = weights(logs[order], power), curves.loc[name, component, power]
                assert row["mean"] == pytest.approx(values @ weight, abs=0.015 * values.std())
                covered = np.interp([row["q2.5"], row["q97.5"]], values, weight.cumsum())
                assert covered == pytest.approx([0.025, 0.975], abs=0.003)


@pytest.mark.parametrize(
    ("mean", "verdict"),
    [
        (sl.Normal(mean=0, sd=100), "data"),
        (sl.Normal(mean=1, sd=0.02), "prior"),
        (sl.Normal(mean=-3, sd=0.5), "conflict"),
    ],
)
def test_verdicts(mean, verdict):
    found = power_scaling(ASPIRIN, sl.Priors(mean=mean, spread=sl.Fixed(sd=0.1))).table
    assert found.loc["mu", "verdict"] == verdict
    assert found.loc["spread", ["prior", "likelihood", "verdict"]].tolist() == [0, 0, "neither"]


def test_roles_choose_the_priors_to_scale():
    mean_only, both = (power_scaling(ASPIRIN, ASPIRIN_PRIORS, roles=roles).table for roles in (["mean"], None))
    assert mean_only.loc["spread", "prior"] < 0.01 < 0.05 < both.loc["spread", "prior"]


def test_a_power_that_makes_the_posterior_improper_gives_nan():
    priors = ASPIRIN_PRIORS.with_prior("spread", sl.GammaOnSD(shape=0.1, rate=1))
    curves = power_scaling(ASPIRIN, priors, ["mu"]).curves
    assert curves[curves["mean"].isna()][["component", "power"]].to_numpy().tolist() == [["prior", 1.25]]


def test_a_unit_without_trials_is_always_fully_shrunk():
    found = power_scaling(sl.Proportions([0, 3, 5], [0, 9, 9]), PRIORS[FEW_COUNTS], ["b[1]"])
    assert found.table.loc["b[1]", "verdict"] == "neither"


def test_groups_that_are_mostly_single_observations_can_be_tempered():
    groups = sl.Groups([1] * 9 + [2], range(10), [1] * 10)
    found = power_scaling(groups, sl.fit(groups).priors)
    assert np.isfinite(found.curves[["mean", "q2.5", "q97.5"]].to_numpy()).all()
