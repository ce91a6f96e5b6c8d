"""Every figure of a posterior against an independent brute-force oracle, on random and on awkward models."""

import numpy as np
import pytest

from tests.cases import KINDS, Case, errors, quantity_errors, random_case
from tests.oracle import log_prior

FLAT, WIDE, EVEN = ("Flat", {}), ("Normal", {"mean": 0, "sd": 10}), ("Beta", {"a": 1, "b": 1})
HALF_NORMAL, HALF_CAUCHY = ("HalfNormal", {"scale": 1}), ("HalfCauchy", {"scale": 1})
VAGUE = ("GammaOnPrecision", {"shape": 0.001, "rate": 0.001})
SMALL_SIGMA = ("GammaOnPrecision", {"shape": 8.3, "rate": 0.001})
ONE_EVENT = ("Gamma", {"shape": 1, "rate": 0.5})
RANDOM = np.random.default_rng(5)
SIZES = RANDOM.permutation(45) + 60

AWKWARD = {
    "a barely finite SD": Case("Studies", ([-1.3, 0.2, -0.1], [1, 1, 1]), FLAT, VAGUE),
    "moments far apart": Case("Studies", ([0.4], [1]), WIDE, ("LogNormal", {"log_mean": 5, "log_sd": 5})),
    "two modes": Case("Studies", ([9.0, 9.4, 8.7], [0.3] * 3), ("Normal", {"mean": 0, "sd": 1.6}), HALF_CAUCHY),
    "a needle of a prior": Case("Studies", ([1, 3], [1, 2]), WIDE, ("GammaOnSD", {"shape": 1e7, "rate": 1e7})),
    "an outlier against a firm prior": Case(
        "Studies", ([0, 0.3, 30], [0.1, 0.1, 1]), WIDE, ("LogNormal", {"log_mean": -4, "log_sd": 0.15})
    ),
    "errors of all sizes": Case("Studies", ([0, 1, 5e7], [1e-5, 1, 1e8]), FLAT, HALF_CAUCHY, scale=1e-30),
    "thousands of studies": Case(
        "Studies", (RANDOM.normal(0, 1.5, 2000), RANDOM.lognormal(0, 0.5, 2000)), WIDE, VAGUE, shift=1e6
    ),
    "a huge effect size": Case("Groups", ([10, 12], [0, 60], [1, 1.1]), FLAT, ("Fixed", {"sd": 50}), HALF_CAUCHY),
    "no variation within": Case("Groups", ([2, 2], [0, 1], [0, 0]), WIDE, ("Fixed", {"sd": 1}), VAGUE),
    "groups of one": Case("Groups", ([1, 1, 1], [0.8, 0.1, -0.4], [0, 0, 0]), WIDE, HALF_NORMAL, HALF_NORMAL),
    "a b that is nearly always 0": Case(
        "Groups", ([1], [-3.9], [0]), ("Normal", {"mean": 8.3, "sd": 1.8}), ("Uniform", {"upper": 100}), SMALL_SIGMA
    ),
    "a b that is nearly always 1": Case(
        "Studies", ([0.5, -1], [1, 3]), WIDE, ("LogNormal", {"log_mean": -12, "log_sd": 2})
    ),
    "a kink in sigma's density": Case(
        "Groups",
        ([1] * 6, [-0.8, -5.8, 6.7, 6.1, 9.1, 2.8], [0] * 6),
        FLAT,
        ("HalfCauchy", {"scale": 0.01}),
        ("Uniform", {"upper": 15.3}),
    ),
    "a pinned sigma against its bound": Case(
        "Groups", ([900, 130], [0, 0.3], [1, 1.1]), WIDE, HALF_NORMAL, ("Uniform", {"upper": 0.97})
    ),
    "a pinned sigma with two modes": Case(
        "Groups", ([500, 500], [0, 1.2], [1, 1]), WIDE, ("LogNormal", {"log_mean": -6, "log_sd": 0.235}), HALF_NORMAL
    ),
    "many distinct sizes": Case(
        "Groups", (SIZES, RANDOM.normal(0, 0.4, 45), np.ones(45)), WIDE, HALF_NORMAL, HALF_NORMAL, scale=1e30
    ),
    "no successes": Case("Proportions", ([0, 0, 0], [13, 5, 0]), EVEN, HALF_NORMAL),
    "a tiny spread": Case("Proportions", ([3, 9, 40], [20, 30, 90]), EVEN, ("Fixed", {"sd": 1e-3})),
    "a huge spread": Case("Proportions", ([0, 9, 7], [20, 30, 7]), EVEN, ("Fixed", {"sd": 100})),
    "thetas of 0 or 1": Case("Proportions", ([0, 0], [13, 5]), ("Beta", {"a": 1, "b": 60}), ("Fixed", {"sd": 1e5})),
    "one steep edge": Case("Proportions", ([215], [215]), ("Beta", {"a": 1000, "b": 0.1}), ("Fixed", {"sd": 0.02})),
    "huge trials": Case("Proportions", ([3e7, 2e7, 1], [1e8, 1e8, 9]), FLAT, ("Fixed", {"sd": 0.1})),
    "nearly always": Case("Proportions", ([2e6 - 3, 1e6], [2e6, 1e6]), EVEN, ("Fixed", {"sd": 0.01})),
    "billions": Case("Proportions", ([2e9, 2e9 + 5e4], [8e9, 8e9]), EVEN, ("Fixed", {"sd": 1e-5})),
    "two J shapes": Case("Proportions", ([0, 0], [0, 900]), ("Beta", {"a": 2, "b": 9}), ("Fixed", {"sd": 3e3})),
    "many distinct counts": Case(
        "Proportions", (RANDOM.binomial(SIZES, RANDOM.beta(3, 6, 45)), SIZES), EVEN, HALF_NORMAL
    ),
    "no events": Case("Counts", ([0, 0, 0], [3, 0.5, 0]), ONE_EVENT, HALF_CAUCHY),
    "a barely finite new rate": Case("Counts", ([0, 4], [2, 3]), ONE_EVENT, VAGUE),
    "a rate that is nearly always 0": Case(
        "Counts", ([0], [0.07]), ("Gamma", {"shape": 900, "rate": 1000}), ("HalfCauchy", {"scale": 100})
    ),
    "a vague mean": Case("Counts", ([3, 9, 1], [2e3, 3e3, 4e3]), ("Gamma", {"shape": 0.001, "rate": 0.001}), FLAT),
    "rates nearly alike": Case("Counts", ([3, 9, 40], [20, 30, 90]), ONE_EVENT, ("Fixed", {"sd": 1e-3})),
    "rates far apart": Case("Counts", ([0, 9e5, 7], [1e4, 3, 0.01]), ONE_EVENT, ("Fixed", {"sd": 30})),
    "a billion events": Case("Counts", ([1e9, 1e9 - 5e4], [8e9, 8e9]), ONE_EVENT, ("Fixed", {"sd": 1e-5})),
}


def assert_within(case, share_of_tolerance):
    assert {figure: error for figure, error in errors(case).items() if not error <= share_of_tolerance} == {}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_models(name):
    assert_within(AWKWARD[name], 0.25)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [(kind, seed) for kind, count in zip(KINDS, (150, 14, 8, 2), strict=True) for seed in range(count)],
)
def test_random_models(kind, seed):
    assert_within(random_case(kind, seed), 1)


@pytest.mark.parametrize(
    ("kind", "seed", "name"),
    [("Groups", 20050, "effect_size"), ("Proportions", 365, "new"), ("Counts", 437, "difference")],
    ids=["a very faint infinite tail", "a median between spikes at 0 and 1", "the far end of a heavy tail"],
)
def test_one_awkward_quantity(kind, seed, name):
    case = random_case(kind, seed)
    posterior = case.fit()
    distribution = posterior[name] if name == "new" else posterior.contrast(2, 1, standardised=name == "effect_size")
    assert max(quantity_errors(case, case.oracle(), distribution, name, (1, 0)).values()) <= 0.25


@pytest.mark.parametrize("shape", [0.001, 0.1])
def test_a_variance_that_is_only_just_finite(shape):
    """The oracle's panels miss the ridge that it comes from. Far along that, each step takes off a constant share."""
    within = ("GammaOnPrecision", {"shape": shape, "rate": 1})
    log_sigma = np.arange(-4, 40, 0.2)
    log_spread = log_sigma + np.arange(-55, 25, 0.2)[:, None]
    before, noise = 100 + np.exp(2 * log_spread), np.exp(2 * log_sigma)
    weights = np.exp(log_prior(HALF_CAUCHY, log_spread) + log_prior(within, log_sigma)) / np.sqrt(before + noise)
    terms = (weights * before * noise / (before + noise)).sum(axis=0) / weights.sum()
    variance = terms.sum() + terms[-1] ** 2 / (terms[-2] - terms[-1])
    theta = Case("Groups", ([1], [0], [0]), WIDE, HALF_CAUCHY, within).fit()["theta[1]"]
    assert theta.sd == pytest.approx(variance**0.5, rel=1e-4)


def test_the_comparison_notices_a_slightly_different_prior():
    case = Case("Studies", ([1, 3, -1], [1, 2, 1]), WIDE, HALF_NORMAL)
    case.oracle = Case("Studies", case.columns, WIDE, ("HalfNormal", {"scale": 1.01})).oracle
    found = errors(case)
    assert min(found["spread mean"], found["spread q0.975"], found["theta[3] sd"]) > 0.25
    assert max(found.values()) > 1
