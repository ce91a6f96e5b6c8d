"""Each prior family against SciPy's distribution of the same name."""

import math

import numpy as np
import pytest
from scipy import special, stats

import shrinklab as sl
from shrinklab.priors import SPREAD_FAMILIES

LEVELS = np.array([1e-6, 0.01, 0.3, 0.5, 0.9, 0.9999])

# The prior, and SciPy's distribution of SD ** power. A folded t is the root of an F.
SPREADS = [
    (sl.GammaOnPrecision(shape=2.5, rate=0.3), stats.invgamma(2.5, scale=0.3), 2),
    (sl.GammaOnPrecision(shape=0.05, rate=40), stats.invgamma(0.05, scale=40), 2),
    (sl.GammaOnSD(shape=0.2, rate=3), stats.gamma(0.2, scale=1 / 3), 1),
    (sl.GammaOnSD(shape=3e4, rate=7), stats.gamma(3e4, scale=1 / 7), 1),
    (sl.HalfNormal(scale=4), stats.halfnorm(scale=4), 1),
    (sl.HalfCauchy(scale=0.2), stats.halfcauchy(scale=0.2), 1),
    (sl.HalfT(df=3.5, scale=2), stats.f(1, 3.5, scale=4), 2),
    (sl.LogNormal(log_mean=-1, log_sd=0.7), stats.lognorm(0.7, scale=math.exp(-1)), 1),
    (sl.Uniform(upper=6), stats.uniform(0, 6), 1),
]


@pytest.mark.parametrize(("prior", "expected", "power"), SPREADS, ids=[str(row[0]) for row in SPREADS])
def test_spread_priors_match_scipy(prior, expected, power):
    values = expected.ppf(LEVELS)
    log_sd = np.log(values) / power
    assert prior.log_quantile(LEVELS) == pytest.approx(log_sd, abs=1e-6)
    assert prior.cdf_at_log(log_sd) == pytest.approx(LEVELS, rel=1e-6)
    assert prior.log_density(log_sd) == pytest.approx(expected.logpdf(values) + np.log(power * values), abs=1e-6)


def test_the_table_covers_every_family_with_a_density():
    assert {type(row[0]) for row in SPREADS} == set(SPREAD_FAMILIES) - {sl.Flat, sl.Fixed}


@pytest.mark.parametrize("prior", [row[0] for row in SPREADS], ids=str)
def test_stated_tail_powers_are_the_slopes_of_the_density(prior):
    for power, log_sd in ((prior.low_tail, [-61.0, -60]), (prior.high_tail, [61.0, 60])):
        outer, inner = prior.log_density(np.array(log_sd))
        if power < math.inf:
            assert inner - outer == pytest.approx(power)
        else:
            assert outer == -math.inf or inner - outer > 100


def test_mean_priors_match_scipy():
    for prior, expected in ((sl.Normal(mean=2, sd=3), stats.norm(2, 3)), (sl.Beta(a=0.5, b=4), stats.beta(0.5, 4))):
        assert prior.quantile(LEVELS) == pytest.approx(expected.ppf(LEVELS))
        assert prior.cdf(expected.ppf(LEVELS)) == pytest.approx(LEVELS)
    p = np.array([0.001, 0.4, 0.99])
    assert sl.Beta(a=0.5, b=4).log_density(special.logit(p)) == pytest.approx(
        stats.beta.logpdf(p, 1.5, 5) + math.log(2 / 24.75)
    )


@pytest.mark.parametrize("family", [sl.GammaOnPrecision, sl.GammaOnSD])
def test_very_vague_priors_neither_underflow_nor_overflow(family):
    prior, levels = family(shape=0.001, rate=0.001), LEVELS[1:]
    log_sd = prior.log_quantile(levels)
    assert np.abs(log_sd).max() > 1000
    assert prior.cdf_at_log(log_sd) == pytest.approx(levels)


@pytest.mark.parametrize(
    ("family", "arguments", "message"),
    [
        (sl.Normal, {"mean": 0, "sd": 0}, "Normal's sd is 0, but it must be above zero"),
        (sl.Normal, {"mean": math.nan, "sd": 1}, "mean is nan, but it must be a finite number"),
        (sl.GammaOnSD, {"shape": 1, "rate": -2}, "rate is -2"),
        (sl.HalfNormal, {"scale": "1"}, "scale is '1'"),
        (sl.Uniform, {"upper": math.inf}, "upper is inf"),
        (sl.Fixed, {"sd": -1}, "sd is -1, but it must be zero or more"),
    ],
)
def test_bad_arguments_are_named(family, arguments, message):
    with pytest.raises(sl.InputError, match=message):
        family(**arguments)


def test_arguments_are_keywords_only():
    with pytest.raises(TypeError):
        sl.GammaOnSD(1, 3)


@pytest.mark.parametrize(("prior", "expected", "power"), SPREADS, ids=[str(row[0]) for row in SPREADS])
def test_mean_squares_match_scipy(prior, expected, power):
    mean_square = expected.moment(2 // power) if prior.high_tail > 2 else math.inf
    assert prior.log_mean_square == pytest.approx(math.log(mean_square))
