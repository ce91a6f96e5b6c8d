import math

import numpy as np
import pytest
from scipy import stats

import shrinklab as sl
from shrinklab.models.normal.prior_differences import prior_contrast, prior_correlation
from shrinklab.priors import SPREAD_FAMILIES
from shrinklab.scenario import catalogue

TRIALS = catalogue.load("aspirin").data
BIRTHS = catalogue.load("birthweight")
PROPER = [family for family in SPREAD_FAMILIES if family.proper]


def test_a_very_vague_gamma_does_not_underflow():
    prior = sl.GammaOnPrecision(shape=0.001, rate=0.001)
    draws = sl.simulate_prior(TRIALS, 20_000, spread_prior=prior, seed=1)
    assert np.isfinite(draws["log_spread"]).all() and draws["log_spread"].is_unique
    assert not draws.isna().any(axis=None)
    assert (draws["spread"] > 100).mean() == pytest.approx(stats.gamma.cdf(1e-4, 0.001, scale=1000), abs=0.004)


def test_simulated_estimates_have_the_variance_of_all_three_layers():
    draws = sl.simulate_prior(
        TRIALS, 40_000, mean_prior=sl.Normal(mean=3, sd=2), spread_prior=sl.HalfNormal(scale=1.5), seed=2
    )
    assert draws["y[3]"].mean() == pytest.approx(3, abs=0.06)
    assert draws["y[3]"].var() == pytest.approx(4 + 1.5**2 + TRIALS.se[2] ** 2, rel=0.03)


def test_simulated_proportions_are_beta_binomial():
    data = sl.Proportions([1, 0], [20, 0])
    draws = sl.simulate_prior(data, 40_000, mean_prior=sl.Beta(a=3e6, b=7e6), spread_prior=sl.Fixed(sd=0.5), seed=3)
    assert draws["y[1]"].var() == pytest.approx(stats.betabinom.var(20, 0.3 * 4, 0.7 * 4) / 400, rel=0.03)
    assert draws["y[2]"].isna().all() and draws["theta[2]"].notna().all()


def test_a_seed_moves_the_same_draws_when_the_prior_changes():
    narrow, wide = (sl.simulate_prior(TRIALS, 50, spread_prior=sl.HalfNormal(scale=scale), seed=4) for scale in (1, 3))
    np.testing.assert_allclose(wide["theta[1]"] - wide["mu"], 3 * (narrow["theta[1]"] - narrow["mu"]))


@pytest.mark.parametrize("size", [30, 10_000])
@pytest.mark.parametrize(
    ("kind", "mean"), [(sl.Proportions, sl.Beta(a=3, b=7)), (sl.Counts, sl.Gamma(shape=3, rate=10))]
)
def test_a_small_change_of_prior_does_not_reshuffle_simulated_counts(kind, mean, size):
    before, after = (
        sl.simulate_prior(kind([1] * 20, [size] * 20), 200, mean_prior=mean, spread_prior=spread, seed=1).filter(
            like="y["
        )
        for spread in (sl.HalfNormal(scale=0.5), sl.HalfNormal(scale=0.501))
    )
    assert (np.abs(after - before) > max(1.5 / size, 0.002)).mean(axis=None) < 0.02


def test_a_flat_prior_cannot_be_simulated():
    with pytest.raises(sl.InputError, match="flat prior"):
        sl.simulate_prior(TRIALS, 10, mean_prior=sl.Flat())


@pytest.mark.parametrize("standardised", [False, True])
@pytest.mark.parametrize(
    "spread", [*(family.typical(0.4) for family in PROPER), sl.GammaOnPrecision(shape=0.05, rate=0.05)], ids=str
)
def test_the_prior_of_a_difference_matches_simulation(spread, standardised):
    priors = BIRTHS.default_priors.with_prior("spread", spread)
    draws = sl.simulate_prior(BIRTHS.data, 60_000, **priors.as_arguments(), seed=5)
    gaps = (draws["theta[1]"] - draws["theta[2]"]) / (draws["sigma"] if standardised else 1)
    exact = prior_contrast(priors, 0.5, standardised=standardised)
    for cut in (0.05, 0.4, 2, 30):
        assert exact.prob_above(cut) == pytest.approx((gaps.abs() > cut).mean() / 2, abs=0.004)


@pytest.mark.parametrize(
    ("spread", "mean_square"),
    [
        (sl.GammaOnSD(shape=1, rate=3), 2 / 9),
        (sl.Uniform(upper=3), 3),
        (sl.Fixed(sd=2), 4),
        (sl.GammaOnPrecision(shape=1.25, rate=2), 8),
        (sl.LogNormal(log_mean=0, log_sd=2), math.exp(8)),
        (sl.HalfCauchy(scale=1), math.nan),
    ],
    ids=str,
)
def test_the_prior_correlation_is_the_common_means_share_of_the_variance(spread, mean_square):
    found = prior_correlation(sl.Priors(mean=sl.Normal(mean=5, sd=2), spread=spread))
    assert found == pytest.approx(4 / (4 + mean_square), rel=1e-4, nan_ok=True)
