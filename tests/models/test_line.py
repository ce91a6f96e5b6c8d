"""Studies and groups that shrink toward a line."""

from dataclasses import replace

import numpy as np
import pytest

import shrinklab as sl
from shrinklab import gibbs, sensitivity
from shrinklab.models import model_for
from shrinklab.models.fitting import fit_priors
from shrinklab.priors import StudentT
from shrinklab.sensitivity import Hyperparameter
from tests.cases import Case, errors, random_case, random_prior

X = np.array([3.0, 9, 4, 20, 11, 7])
STUDIES = sl.Studies([0.4, 2.1, 1.5, 4.4, 1.9, 0.2], [0.3, 0.9, 0.5, 1.4, 0.2, 0.6], covariate=X)
GROUPS = sl.Groups([3, 1, 9, 4, 20, 2], STUDIES.estimate, [1, 0, 1.4, 0.7, 1.1, 2], covariate=X)
PRIORS = sl.Priors(mean=sl.Normal(mean=1, sd=0.7), slope=sl.Normal(mean=0.1, sd=0.2), spread=sl.HalfNormal(scale=1))
BOTH = [(STUDIES, PRIORS), (GROUPS, replace(PRIORS, within=sl.HalfNormal(scale=2)))]
FLAT, NORMAL, HALF_NORMAL = ("Flat", {}), ("Normal", {"mean": 0, "sd": 5}), ("HalfNormal", {"scale": 1})


def random_line(kind, seed, units=(2, 3, 3, 4, 6)):
    case, random = random_case(kind, seed, units), np.random.default_rng(seed)
    x = random.normal(random.choice([0, 2000]), 10.0 ** random.integers(-1, 2), len(case.arrays[0]))
    slope = FLAT if random.random() < 0.35 else random_prior(random, sl.Normal, False)
    return replace(case, covariate=x.tolist(), slope=slope)


def studies(y, se, x, mean, slope, spread):
    return Case("Studies", (y, se), mean, spread, covariate=x, slope=slope)


AWKWARD = {
    "all flat, three studies": studies([0, 2, 1], [1, 1, 2], [1, 2, 4], FLAT, FLAT, FLAT),
    "all flat, four studies": studies([0, 2, 1, 5], [1, 1, 2, 1], [1, 2, 4, 5], FLAT, FLAT, FLAT),
    "a barely finite variance": studies(
        [0, 2], [1, 2], [0, 1], FLAT, FLAT, ("GammaOnPrecision", {"shape": 1.002, "rate": 1})
    ),
    "steep": studies([1e8, 2e8 + 3, 3e8, 4e8 - 2], [1, 1, 2, 1], [1, 2, 3, 4], FLAT, FLAT, HALF_NORMAL),
    "two precise studies": studies([0, 3, 1, -2], [1e-9, 1e-9, 1, 1], [1, 2, 3, 7], NORMAL, NORMAL, HALF_NORMAL),
    "no spread": studies([0, 2, 1], [1, 1, 2], [1, 2, 4], NORMAL, NORMAL, ("Fixed", {"sd": 0})),
    "one group at the mean": Case(
        "Groups", ([1, 1, 1], [0, 2, 1], [0, 0, 0]), NORMAL, HALF_NORMAL, FLAT, covariate=[2, 1, 3], slope=FLAT
    ),
}


@pytest.mark.parametrize(
    "case",
    [*AWKWARD.values(), *(random_line("Studies", seed) for seed in range(12)), random_line("Groups", 2, (3,))],
    ids=[*AWKWARD, *map(str, range(13))],
)
def test_against_the_oracle(case):
    assert {name: error for name, error in errors(case).items() if not error <= 1} == {}


def test_many_studies_match_a_plain_regression():
    random = np.random.default_rng(0)
    x, se = random.normal(50, 9, 3000), np.exp(random.normal(0, 1, 3000))
    y = random.normal(0.3 * x, se)
    priors = sl.Priors(mean=sl.Flat(), slope=sl.Flat(), spread=sl.Fixed(sd=0.4))
    found = fit_priors(sl.Studies(y, se, covariate=x), priors).summary().loc[["slope", "mu"]]
    line, covariance = np.polyfit(x - x.mean(), y, 1, w=1 / np.hypot(se, 0.4), cov="unscaled")
    assert found["mean"].to_numpy() == pytest.approx(line, rel=1e-9)
    assert found["sd"].to_numpy() == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-9)


@pytest.mark.parametrize(("data", "priors"), BOTH)
def test_a_slope_held_at_zero_gives_the_usual_model(data, priors):
    held, usual = (fit_priors(data, replace(priors, slope=each)) for each in (sl.Normal(mean=0, sd=1e-30), None))
    assert held.summary().drop("slope").to_numpy() == pytest.approx(usual.summary().to_numpy(), rel=2e-4, abs=1e-4)
    assert held.log_evidence == pytest.approx(usual.log_evidence, abs=1e-5)


@pytest.mark.parametrize("unit", [1e-40, -1, 1e40])
def test_the_covariates_units_and_the_order_change_only_the_slope(unit):
    order = np.array([4, 2, 0, 5, 1, 3])
    usual, moved = sl.fit(STUDIES), sl.fit(STUDIES.with_covariate((X + 1e6) * unit).take(order))
    assert moved["slope"].mean * unit == pytest.approx(usual["slope"].mean)
    assert moved["slope"].sd * abs(unit) == pytest.approx(usual["slope"].sd)
    assert moved["mu"].interval() == pytest.approx(usual["mu"].interval())
    assert moved.describe("theta") == pytest.approx(usual.describe("theta")[order])


@pytest.mark.parametrize("size", [1e-6, 1e6])
def test_default_priors_cover_the_truth_at_any_scale(size):
    random, hits = np.random.default_rng(2), []
    for _ in range(100):
        x, slope = random.normal(1900, 30, 10), random.choice([0, 0.03, 3]) * size
        posterior = sl.fit(sl.Studies(random.normal(slope * (x - x.mean()), size * 1.4), [size] * 10, covariate=x))
        hits.append(
            [0.025 < posterior[name].prob_above(truth) < 0.975 for name, truth in (("mu", 0), ("slope", slope))]
        )
    assert (np.mean(hits, axis=0) >= 0.89).all()


@pytest.mark.parametrize(("data", "priors"), BOTH)
def test_draws_and_both_samplers_agree_with_the_exact_answer(data, priors):
    posterior = fit_priors(data, priors)
    exact, draws = posterior.summary(), posterior.sample(40_000, seed=1)
    assert (abs(draws.mean() - exact["mean"]) < 0.025 * exact["sd"]).all()
    assert draws["theta[1]"].corr(draws["theta[4]"]) == pytest.approx(posterior.correlation(1, 4), abs=0.02)
    for centred in (True, False):
        chains = gibbs.run(data, priors, gibbs.Settings(chains=4, length=2000, centred=centred))
        for name in ("mu", "slope", "spread", "theta[4]"):
            figures, sd = [chains[name].mean(), chains[name].std()], exact.loc[name, "sd"]
            assert figures == pytest.approx([exact.loc[name, "mean"], sd], abs=0.12 * sd), name


def test_the_prior_of_two_units_matches_simulation():
    data, priors = BOTH[1]
    sets, model, units = (
        sl.simulate_prior(data, 60_000, **priors.as_arguments(), seed=1),
        model_for(data, priors),
        [3, 1],
    )
    first, second, levels = sets["theta[4]"], sets["theta[2]"], [0.1, 0.5, 0.9]
    assert model.prior_correlation(priors, units) == pytest.approx(first.corr(second), abs=0.015)
    for row, drawn in enumerate((first, second)):
        below = model.prior_pair(priors, units).below(drawn.quantile(levels).to_numpy())
        assert below[row] == pytest.approx(levels, abs=0.005)
    for standardised, gaps in ((False, first - second), (True, (first - second) / sets["sigma"])):
        contrast = model.prior_contrast(priors, units, standardised=standardised)
        assert contrast.cdf(gaps.quantile(levels).to_numpy()) == pytest.approx(levels, abs=0.01)


def test_leaving_a_unit_out_keeps_mu_at_the_same_covariate():
    priors = replace(PRIORS, mean=sl.Flat())
    rest = fit_priors(STUDIES.take(np.array([0, 1, 2, 4, 5])), priors)
    expected = rest["mu"].mean + rest["slope"].mean * (X.mean() - np.delete(X, 3).mean())
    assert sensitivity.leave_one_out(STUDIES, priors).table.loc[4, "mean"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("data", "priors"), BOTH)
@pytest.mark.parametrize("name", ["slope", "theta[4]", "difference"])
def test_a_sweep_of_the_slopes_prior_matches_single_fits(data, priors, name):
    varied, values = Hyperparameter("slope", "sd"), [0.001, 0.03, 0.1, 10]
    found = sensitivity.sweep(data, priors, varied, values, name)
    for value, *row in zip(values, found.statistic, found.low, found.high, strict=True):
        single = fit_priors(data, varied.set(priors, value))[name]
        assert row == pytest.approx([single.mean, *single.interval()], abs=0.002 * single.sd)


def test_the_covariate_survives_thinning_regrouping_and_rows():
    data = sl.Groups.from_observations(list("bbaacc"), [1, 2, 3, 4, 5, 7], covariate=[9, 9, 2, 2, 4, 4])
    assert data.thinned(0.5).covariate.tolist() == [9, 2, 4]
    assert data.regrouped(np.array([2, 0]), ("x", "y")).covariate.tolist() == [4, 9]
    assert sl.Studies.from_rows(STUDIES.rows()) == STUDIES != STUDIES.with_covariate(None)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: sl.fit(STUDIES.with_covariate([0.1] * 6)), "0.1 for every study"),
        (lambda: sl.fit(sl.Studies([1], [1], covariate=[2])), "at least two different values"),
        (lambda: sl.fit(sl.Studies.from_rows([("A", 1, 1, 5), ("B", 2, 1)])), "“B” has no covariate"),
        (lambda: sl.fit(sl.Studies([1], [1]), slope_prior=sl.Flat()), "if they have a covariate"),
        (lambda: sl.fit(STUDIES, slope_prior=sl.HalfNormal(scale=1)), "slope_prior is HalfNormal"),
        (lambda: sl.fit(STUDIES, effects=StudentT(df=4)), "No model of these Studies"),
        (lambda: sl.Studies([1, 2], [1, 1], covariate=[1]), "same length"),
        (lambda: sl.Studies([1, 2], [1, 1], covariate=[1, np.nan]), "covariate in row 2 is nan"),
        (lambda: sl.Groups.from_observations(["a", "a"], [1, 2], [3, 4]), "for “a” it is 3 in row 1 and 4 in row 2"),
        (
            lambda: sl.fit(
                sl.Groups([1] * 5, 0.1 * X[:5], [0] * 5, covariate=X[:5]), within_prior=sl.HalfNormal(scale=1)
            ),
            "improper",
        ),
    ],
)
def test_a_fault_is_named(attempt, message):
    with pytest.raises(sl.InputError, match=message):
        attempt()
