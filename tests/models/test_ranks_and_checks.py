"""Ranks and replicated data, for every model."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

import shrinklab as sl
from shrinklab.analysis.predictive_checks import check_fit
from shrinklab.analysis.prior_simulation import draw_sets
from shrinklab.inference import steady_draws
from shrinklab.models import MODELS, model_for

CHANCES = ["prob_highest", "prob_lowest"]
ENDS = ["median_rank", "low", "high"]
TABLES = [
    sl.Studies([2.8, 2.5, 1.8, 2.6, -1.2, 6], [1.6, 1.3, 2.3, 0.2, 0.9, 4]),
    sl.Groups([3, 40, 8, 2, 15], [5.1, 4.2, 3.0, 6.5, 4.4], [1.1, 0.9, 1.4, 0.6, 1.0]),
    sl.Proportions([0, 18, 8, 46, 2], [12, 148, 119, 210, 9]),
    sl.Studies([2.8, 2.5, 1.8, 2.6, -1.2, 6], [1.6, 1.3, 2.3, 0.2, 0.9, 4], covariate=[1, 5, 2, 2, 4, 9]),
    sl.Groups([3, 40, 8, 2, 15], [5.1, 4.2, 3.0, 6.5, 4.4], [1.1, 0.9, 1.4, 0.6, 1.0], covariate=[3, 1, 2, 2, 7]),
    sl.Counts([5, 1, 14, 0, 22], [94.3, 15.7, 126, 1.05, 10.5]),
]
OF_SEVERAL_UNITS = [model for model in MODELS if any(map(model.can_fit, TABLES))]
every_model = pytest.mark.parametrize("model_type", OF_SEVERAL_UNITS, ids=lambda model: model.__name__)


def example(model_type):
    return model_type(next(data for data in TABLES if model_type.can_fit(data)))


def fitted(model, **priors):
    return model.fit(replace(model.default_priors(), **priors))


def thetas(posterior, draws):
    return posterior.sample(draws, seed=1).filter(like="theta[").to_numpy()


def shares_of_extremes(draws):
    return np.transpose([np.bincount(at, minlength=draws.shape[1]) for at in (draws.argmax(1), draws.argmin(1))]) / len(
        draws
    )


@every_model
def test_ranks_agree_with_independent_draws(model_type):
    posterior = fitted(example(model_type))
    found, draws = posterior.ranks(), thetas(posterior, 150_000)
    assert list(found.index) == list(posterior.data.labels) and list(found.columns) == CHANCES + ENDS
    np.testing.assert_allclose(found[CHANCES], shares_of_extremes(draws), atol=0.005)
    places = (-draws).argsort().argsort() + 1
    for column, level in zip(ENDS, (0.5, 0.025, 0.975), strict=True):
        assert ((places <= found[column].to_numpy()).mean(axis=0) > level - 0.01).all()
        assert ((places < found[column].to_numpy()).mean(axis=0) < level + 0.01).all()


@every_model
def test_ranks_are_repeatable_and_ignore_the_order_of_rows(model_type):
    model = example(model_type)
    backwards = model_type(model.data.take(np.arange(len(model.data))[::-1]))
    assert fitted(model).ranks().equals(fitted(model).ranks())
    np.testing.assert_allclose(fitted(model).ranks(), backwards.fit(model.default_priors()).ranks()[::-1], atol=1e-5)


@every_model
def test_identical_units_get_identical_ranks(model_type):
    model = example(model_type)
    found = model_type(model.data.take(np.array([0, 1, 2, 0]))).fit(model.default_priors()).ranks().to_numpy()
    assert found[0].tolist() == found[3].tolist()


@every_model
def test_complete_pooling_is_the_limit_of_a_small_spread(model_type):
    model = example(model_type)
    pooled = fitted(model, spread=sl.Fixed(sd=0)).ranks()[CHANCES]
    for sd in (1e-6, 1e-40):
        np.testing.assert_allclose(fitted(model, spread=sl.Fixed(sd=sd)).ranks()[CHANCES], pooled, atol=0.005)
    if "slope" not in model.roles:
        np.testing.assert_allclose(pooled, 1 / len(model.data))


@every_model
def test_ranks_and_checks_move_smoothly_with_the_prior(model_type):
    model = example(model_type)
    posteriors = [fitted(model, spread=sl.HalfNormal(scale=model.scale.size * (1 + step / 200))) for step in range(3)]
    chances = [posterior.ranks()[CHANCES].to_numpy() for posterior in posteriors]
    assert np.abs(np.diff(chances, 2, axis=0)).max() < 2e-4
    before, after = (posterior.predictive(500, seed=1).to_numpy() for posterior in posteriors[:2])
    assert (np.abs(after - before) < 0.05 * before.std(axis=0)).mean() > 0.97


@pytest.mark.parametrize("data", TABLES[:3], ids=repr)
def test_one_unit_and_two_that_are_the_same(data):
    assert sl.fit(data.take(np.array([1]))).ranks().to_numpy().tolist() == [[1, 1, 1, 1, 1]]
    assert sl.fit(data.take(np.array([1, 1]))).ranks().to_numpy().tolist() == [[0.5, 0.5, 1, 1, 2]] * 2


@pytest.mark.parametrize(("others", "estimate"), [(2, 0.5), (40, 2.1), (600, 3)])
def test_one_precise_unit_among_vague_ones(others, estimate):
    data = sl.Studies([estimate, *[0] * others], [1e-6, *[1] * others])
    found = sl.fit(data, spread_prior=sl.Fixed(sd=1e5)).ranks()
    assert found["prob_highest"].iloc[0] == pytest.approx(special.ndtr(estimate) ** others, abs=0.005)


def test_chances_against_a_direct_integral_for_skewed_rates():
    successes, trials = np.array([0, 0, 1, 5, 0]), np.array([3, 500, 9, 5, 0])
    # With mu held at a half, a spread of 1 makes the thetas' prior Beta(0.5, 0.5).
    priors = {"mean_prior": sl.Beta(a=1e7, b=1e7), "spread_prior": sl.Fixed(sd=1)}
    found = sl.fit(sl.Proportions(successes, trials), **priors).ranks()
    betas, levels = stats.beta(0.5 + successes, 0.5 + trials - successes), (np.arange(2000) + 0.5) / 2000
    below = betas.cdf(betas.ppf(levels[:, None])[..., None])
    exact = [np.where(np.eye(5), 1, side).prod(axis=2).mean(axis=0) for side in (below, 1 - below)]
    np.testing.assert_allclose(found[CHANCES].T, exact, atol=0.002)


@pytest.mark.parametrize("spread", [sl.GammaOnPrecision(shape=0.001, rate=0.001), sl.HalfCauchy(scale=1e6)], ids=repr)
@pytest.mark.parametrize("data", [sl.Studies([1e9, 1e9 + 2], [1, 3]), sl.Proportions([0, 4], [2, 4])], ids=repr)
def test_two_units_ranks_agree_with_their_difference(data, spread):
    posterior = sl.fit(data, mean_prior=sl.Flat(), spread_prior=spread)
    assert posterior.ranks().iloc[0, 0] == pytest.approx(posterior.contrast(1, 2).prob_above(0), abs=0.002)


def test_a_line_decides_the_order_when_the_spread_is_usually_tiny():
    random = np.random.default_rng(3)
    data = sl.Studies(random.normal(size=32), np.ones(32), covariate=random.normal(size=32))
    posterior = sl.fit(data, spread_prior=sl.HalfCauchy(scale=0.01), slope_prior=sl.Flat())
    np.testing.assert_allclose(posterior.ranks()[CHANCES], shares_of_extremes(thetas(posterior, 200_000)), atol=0.005)


def test_too_many_units_are_refused():
    with pytest.raises(sl.InputError, match="up to 10,000 units"):
        sl.fit(sl.Studies(np.arange(10_001), np.ones(10_001))).ranks()


@every_model
def test_replicated_data_are_the_posterior_thetas_plus_noise(model_type):
    model = example(model_type)
    posterior, count = fitted(model), len(model.data)
    sets, draws = posterior.predictive(20_000, seed=2), thetas(posterior, 20_000)
    assert list(sets.columns) == [f"y[{unit + 1}]" for unit in range(count)]
    assert sets.equals(posterior.predictive(20_000, seed=2))
    assert (np.abs(sets.mean() - draws.mean(axis=0)) < 0.04 * sets.std()).all()
    assert (sets.std() > draws.std(axis=0)).all()
    # Noise is independent between units, so it adds nothing to their covariances.
    excess = (sets.cov() - np.cov(draws.T)) / np.outer(sets.std(), sets.std())
    assert np.abs(excess.to_numpy()[~np.eye(count, dtype=bool)]).max() < 0.05


def test_the_size_of_the_noise():
    studies, groups, rates = (sl.fit(data) for data in TABLES[:3])
    sigma, theta = groups["sigma"], rates.describe("theta")
    noises = [
        studies.data.se**2,
        (sigma.mean**2 + sigma.sd**2) / groups.data.n,
        (theta[:, 0] * (1 - theta[:, 0]) - theta[:, 1] ** 2) / rates.data.trials,
    ]
    for posterior, noise in zip((studies, groups, rates), noises, strict=True):
        expected = posterior.describe("theta")[:, 1] ** 2 + noise
        np.testing.assert_allclose(posterior.predictive(50_000, seed=1).var(), expected, rtol=0.03)


@every_model
def test_a_check_fails_when_units_that_differ_are_pooled(model_type):
    usual = example(model_type)
    # The two that are furthest apart, and a third so that no line can pass through them all.
    kinds = np.array([usual.raw.low.argmax(), usual.raw.high.argmin(), 1])
    model = model_type(usual.data.take(np.tile(kinds, 20)))
    raw = model.raw.estimate
    assert not check_fit(fitted(model), raw).by_name["sd"].fails
    # Separate sigmas can put the differences down to noise, so there the check is not expected to fail.
    assert (
        model.sigmas == "separate"
        or check_fit(fitted(model, spread=sl.Fixed(sd=0)), raw).by_name["sd"].prob_above < 0.01
    )


def test_a_check_finds_an_outlier_that_the_default_model_cannot_explain():
    data = sl.Studies([7, *special.ndtri((np.arange(99) + 0.5) / 99)], np.ones(100))
    checks = check_fit(sl.fit(data), data.estimate).by_name
    assert [name for name, check in checks.items() if check.fails] == ["largest"]


@pytest.mark.parametrize("spread", [sl.Fixed(sd=0), sl.HalfNormal(scale=0.5)], ids=repr)
def test_checks_seldom_fault_data_from_the_model_itself(spread):
    random, faults = np.random.default_rng(0), []
    studies, rates = sl.Studies(np.zeros(30), np.linspace(0.3, 2, 30)), sl.Proportions(np.zeros(30), np.arange(5, 35))
    for design, mean, rebuilt in (
        (studies, sl.Normal(mean=0, sd=1), lambda y: sl.Studies(y, studies.se)),
        (rates, sl.Beta(a=2, b=8), lambda y: sl.Proportions(np.round(y * rates.trials), rates.trials)),
    ):
        for y in draw_sets(model_for(design), sl.Priors(mean=mean, spread=spread), random.random(20), random)["y"].T:
            checks = check_fit(sl.fit(rebuilt(y), mean_prior=mean, spread_prior=spread), y)
            faults.append(any(check.fails for check in checks.by_name.values()))
    assert np.mean(faults) <= 0.1


@pytest.mark.parametrize(
    ("trials", "chance"), [(1, 0.5), (20, 0.3), (82, 0.5), (4100, 0.01), (10**9, 1e-8), (900, 0.3)]
)
def test_steady_counts_are_binomial(trials, chance):
    found = steady_draws.counts(np.array(trials * chance), special.ndtri((np.arange(20_000) + 0.5) / 20_000), chance)
    values = np.unique(found)
    below = np.searchsorted(found, values, "right") / len(found)
    np.testing.assert_allclose(below, stats.binom.cdf(values, trials, chance), atol=1e-4)


@pytest.mark.parametrize("shape", [0.02, 1, 30, 1e18])
def test_steady_gammas_are_gamma(shape):
    logs = steady_draws.log_gammas(np.full(20_000, shape), np.random.default_rng(1))
    assert stats.kstest(np.exp(logs), stats.gamma(shape).cdf).pvalue > 0.01
