"""The SD of the true rates, against a dense sum with SciPy's densities."""

import numpy as np
import pytest
from scipy import special, stats

import shrinklab as sl
from shrinklab.models import model_for
from shrinklab.scenario import catalogue

CASES = {
    "rats": (catalogue.load("rat_tumours").data, 0.12),
    "batters": (catalogue.load("baseball").data, 0.2),
    "around a half, far apart": (sl.Proportions([1, 19, 2, 17, 20, 0], [20] * 6), 3),
    "rare": (sl.Proportions([3, 5, 2], [10_000] * 3), 0.02),
    "nearly certain": (sl.Proportions([99_997, 99_980, 99_998], [100_000] * 3), 0.01),
}


def dense(data, scale, known=False):
    """Values of the SD in order, and their weights. The grid is sheared, so that no two nodes share a value."""
    rate = (data.successes.sum() + 1) / (data.trials.sum() + 2)
    across, up = np.meshgrid(np.linspace(0, 1, 1 if known else 500), np.linspace(-1, 1, 100_000 if known else 500))
    spread = scale + 0 * across if known else 6 * scale * (across + (up + 1.001) / 1000) ** 2
    logit = special.logit(rate) + 2 * np.sinh(2 * up)
    mu, c = special.expit(logit), np.minimum(spread**-2, 1e11)
    logs = np.log(mu * (1 - mu) * np.cosh(2 * up) * np.sqrt(spread)) + stats.halfnorm.logpdf(spread, scale=scale)
    for (successes, trials), count in zip(
        *np.unique(np.c_[data.successes, data.trials], axis=0, return_counts=True), strict=True
    ):
        logs += count * (
            special.betaln(mu * c + successes, (1 - mu) * c + trials - successes) - special.betaln(mu * c, (1 - mu) * c)
        )
    values, weights = np.sqrt(mu * (1 - mu) / (1 + spread**-2)).ravel(), np.exp(logs - logs.max()).ravel()
    order = values.argsort()
    return values[order], weights[order] / weights.sum()


@pytest.mark.parametrize(
    ("name", "known"), [*((name, False) for name in CASES), ("around a half, far apart", True), ("rare", True)]
)
def test_agrees_with_a_dense_sum(name, known):
    data, scale = CASES[name]
    found = sl.fit(data, spread_prior=sl.Fixed(sd=scale) if known else sl.HalfNormal(scale=scale))["true_sd"]
    values, weights = dense(data, scale, known)
    mean, levels = values @ weights, [0.025, 0.5, 0.975]
    sd = np.sqrt((values - mean) ** 2 @ weights)
    expected = [mean, sd, *np.interp(levels, weights.cumsum() - weights / 2, values)]
    assert [found.mean, found.sd, *found.quantile(levels)] == pytest.approx(expected, abs=0.005 * sd)


@pytest.mark.parametrize(
    "prior", [sl.GammaOnSD(shape=100, rate=0.01), sl.GammaOnSD(shape=3, rate=0.03), sl.Fixed(sd=0.5)], ids=str
)
def test_probabilities_next_to_its_bound(prior):
    # With no data, mu is uniform, and given the spread the SD is below a value if mu is far enough from a half.
    found = sl.fit(sl.Proportions([0], [0]), spread_prior=prior)["true_sd"]
    levels = np.array([0.5, 0.9, 0.97, 0.99, 0.998])
    spreads = np.exp(prior.log_quantile((np.arange(20_000) + 0.5) / 20_000))
    shares = 4 * found.quantile(levels)[:, None] ** 2 * (1 + spreads**-2)
    assert 1 - np.sqrt(np.maximum(1 - shares, 0)).mean(axis=1) == pytest.approx(levels, abs=0.0002)


def test_the_rats_spread_is_not_their_sd():
    rats = catalogue.load("rat_tumours")
    posterior = rats.fit(rats.default_priors)
    assert posterior["spread"].mean == pytest.approx(0.254, abs=0.001)
    assert posterior["true_sd"].mean == pytest.approx(0.086, abs=0.001)


def test_in_the_normal_models_it_is_the_spread():
    posterior = sl.fit(sl.Studies([1, 4, -2], [1, 2, 1]))
    assert posterior["true_sd"].interval() == posterior["spread"].interval()


def test_a_spread_and_its_sd_convert_both_ways():
    model, spreads = model_for(sl.Proportions([20, 30], [100, 100])), np.array([0, 0.01, 1, 50])
    assert model.true_sd(spreads[2:3]) == pytest.approx(stats.beta.std(0.25, 0.75))
    assert model.spread_for(model.true_sd(spreads)) == pytest.approx(spreads)
    assert model.spread_for(np.array([0.5])) == np.inf
