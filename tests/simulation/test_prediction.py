from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import shrinklab as sl
from shrinklab.simulation import predict_later

DATA = Path(__file__).parents[2] / "data"
PRIORS = sl.Priors(mean=sl.Beta(a=1, b=1), spread=sl.HalfNormal(scale=0.2))


def test_the_1970_batters():
    batters = pd.read_csv(DATA / "baseball.csv")
    result = predict_later(sl.Proportions(batters.hits, batters.at_bats, batters.player), batters.later_average, PRIORS)
    assert result.squared_error[["No pooling", "Chosen prior"]].tolist() == pytest.approx([0.0753, 0.0213], abs=5e-5)
    assert result.units.loc["Roberto Clemente", ["later", "No pooling"]].tolist() == [0.346, 0.4]
    assert result.units["Complete pooling"].tolist() == pytest.approx([batters.hits.sum() / 810] * 18)


@pytest.mark.parametrize("seed", range(4))
def test_empirical_bayes_maximises_the_beta_binomial_likelihood(seed):
    random = np.random.default_rng(seed)
    trials = random.integers(5, 30 * 10**seed, 25)
    successes = random.binomial(trials, random.beta(2, 8, 25))

    def deviance(logs):
        return -stats.betabinom.logpmf(successes, trials, *np.exp(logs)).sum()

    a, b = np.exp(optimize.minimize(deviance, [1, 2], method="Nelder-Mead", options={"xatol": 1e-6}).x)
    result = predict_later(sl.Proportions(successes, trials), np.zeros(25), PRIORS)
    assert result.units["Empirical Bayes"].tolist() == pytest.approx((a + successes) / (a + b + trials), abs=1e-4)


@pytest.mark.parametrize(
    ("successes", "expected"), [([3, 3, 3], [0.3] * 3), ([0, 0, 0], [0] * 3), ([0, 10, 0], [0, 1, 0])]
)
def test_empirical_bayes_at_the_edges(successes, expected):
    result = predict_later(sl.Proportions(successes, [10] * 3), [0.5] * 3, PRIORS)
    assert result.units["Empirical Bayes"].tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("later", [[0.1], [0.1, 1.2], [0.1, np.nan], ["a", "b"], None])
def test_bad_outcomes_are_refused(later):
    with pytest.raises(sl.InputError, match="later"):
        predict_later(sl.Proportions([1, 2], [5, 5]), later, PRIORS)
