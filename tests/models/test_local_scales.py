"""Heavy tails and separate sigmas: against brute force, in their limits, and through every tool."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import shrinklab as sl
from shrinklab import gibbs, sensitivity
from shrinklab.models import model_for
from shrinklab.models.fitting import fit_priors
from shrinklab.sensitivity import Hyperparameter, Quantity
from tests.local_oracle import LocalOracle

WEAK, HALF, FLAT, T4 = sl.Normal(mean=0, sd=10), sl.HalfNormal(scale=1.5), sl.Flat(), sl.StudentT(df=4)
VAGUE = sl.GammaOnPrecision(shape=0.001, rate=0.001)
STUDIES = sl.Studies([2.8, 2.5, 1.8, -5], [1.6, 1.3, 2.3, 0.9])
MANY = sl.Studies(np.random.default_rng(0).normal(0, 2, 300), np.linspace(0.3, 3, 300))
GROUPS = sl.Groups([2, 9, 1, 4], [0.5, 1.5, -2, 3], [0.4, 2.5, 0, 1])


def heavy(df=4, mean=WEAK, spread=HALF):
    return sl.Priors(mean=mean, spread=spread, effects=sl.StudentT(df=df))


def separate(within=sl.GammaOnPrecision(shape=2, rate=2), mean=WEAK, spread=HALF):  # noqa: B008
    return sl.Priors(mean=mean, spread=spread, within=within, sigmas="separate")


BOTH = pytest.mark.parametrize(("data", "priors"), [(STUDIES, heavy()), (GROUPS, separate())], ids=["t", "sigmas"])
AWKWARD = {
    "two modes": (sl.Studies([-4, -3.5, 3.5, 4.2], [0.5] * 4), heavy(1, spread=sl.Fixed(sd=0.4))),
    "prior in conflict": (STUDIES, heavy(2, sl.Normal(mean=9, sd=1))),
    "nearly normal": (STUDIES, heavy(100, FLAT, sl.Uniform(upper=3))),
    "no scatter": (sl.Groups([3, 2, 5], [1, 2, 0], [0, 0, 1]), separate()),
    "bounded sigmas": (GROUPS, separate(sl.Uniform(upper=3), FLAT, sl.LogNormal(log_mean=0, log_sd=0.5))),
}


def random_model(seed):
    random = np.random.default_rng(seed)
    y, noise = random.standard_t(2, 3).clip(-6, 6), random.uniform(0.3, 2, 3)
    spread = sl.GammaOnSD(shape=random.uniform(1, 3), rate=random.uniform(1, 3))
    if seed % 2:
        return sl.Studies(y, noise), heavy(random.uniform(1.5, 12), spread=spread)
    return sl.Groups(random.integers(1, 9, 3), y, noise), separate(sl.LogNormal(log_mean=0, log_sd=1), spread=spread)


@pytest.mark.parametrize("case", [*AWKWARD, *range(4)])
def test_against_brute_force(case):
    data, priors = AWKWARD.get(case) or random_model(case)
    posterior, oracle = fit_priors(data, priors), LocalOracle(data, priors)
    moments, cdf = oracle.unit(0)
    expected = {f"{name}[1]": each for name, each in moments.items() if name in posterior.model.quantities}
    for name, figures in (expected | {"mu": oracle.mu_moments()}).items():
        assert (posterior[name].mean, posterior[name].sd) == pytest.approx(figures, abs=0.002 * figures[1]), name
    for level in (0.025, 0.5, 0.975):
        assert cdf(posterior["theta[1]"].quantile(level)) == pytest.approx(level, abs=5e-4)
    if priors.proper:
        assert posterior.log_evidence == pytest.approx(oracle.log_evidence, abs=1e-3)


@pytest.mark.parametrize(
    ("data", "priors", "usual"),
    [
        (STUDIES, heavy(1e7), {"effects": None}),
        (STUDIES, heavy(1e7, FLAT, sl.GammaOnPrecision(shape=0.01, rate=0.01)), {"effects": None}),
        (MANY, heavy(1e7), {"effects": None}),
        (STUDIES, heavy(1, spread=sl.Fixed(sd=0)), {"effects": None}),
        (sl.Studies([1], [2]), heavy(1, FLAT, sl.Fixed(sd=0)), {"effects": None}),
        (GROUPS, separate(sl.Fixed(sd=1.3), spread=sl.GammaOnSD(shape=0.3, rate=1)), {"sigmas": "shared"}),
        # A prior so far from the data that mu's posterior differs sharply from one spread to the next.
        (
            sl.Groups([2, 2], [-0.09, 0.33], [0.8, 0.05]),
            separate(sl.Fixed(sd=0.01), sl.Normal(mean=-10, sd=0.117), sl.LogNormal(log_mean=-4.63, log_sd=0.05)),
            {"sigmas": "shared"},
        ),
    ],
)
def test_the_limits_in_which_it_is_the_usual_model(data, priors, usual):
    found, expected = fit_priors(data, priors), fit_priors(data, replace(priors, **usual))
    for name in ["mu", "spread", "true_sd", "new", "theta[1]", "b[1]", *["difference"] * (len(data) > 1)]:
        ours, theirs = (each.describe(*each.model.locate(name))[0] for each in (found, expected))
        assert ours[:5] == pytest.approx(theirs[:5], abs=0.003 * (theirs[4] - theirs[2]) / 4 + 1e-12), name
        assert ours[5] == pytest.approx(theirs[5], abs=5e-4), name
    assert found.log_evidence == pytest.approx(expected.log_evidence, abs=1e-3, nan_ok=True)


def test_a_lone_group_has_its_own_sigma_and_the_shared_models_figures():
    data, prior = sl.Groups([2], [1], [0.5]), sl.GammaOnPrecision(shape=0.1, rate=1)
    found, shared = (fit_priors(data, replace(separate(prior, FLAT), sigmas=each)) for each in ("separate", "shared"))
    rows = ["mu", "spread", "sigma[1]", "theta[1]"]
    assert list(found.summary().index) == list(found.sample(2)) == rows
    expected = shared.summary().rename(index={"sigma": "sigma[1]"}).loc[rows]
    np.testing.assert_allclose(found.summary(), expected, rtol=1e-4)
    left = model_for(GROUPS, found.priors).restricted(np.array([0]))
    assert type(left) is type(found.model)


def test_the_sampler_of_a_lone_group():
    chains = gibbs.run(sl.Groups([3], [1], [0.5]), separate(), gibbs.Settings(centred=False, chains=8, length=1000))
    for name in ("mu", "sigma[1]", "b[1]"):
        assert chains[name].shape == chains["theta[1]"].shape
        assert shares_below(chains[name], chains.exact, name) == pytest.approx([0.1, 0.5, 0.9], abs=0.04), name


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_units_and_order_do_not_matter(factor):
    def summary(make, columns, order, unit, **priors):
        data = make(*(np.array(column)[order] * unit**power for column, power in columns))
        return sl.fit(data, mean_prior=FLAT, spread_prior=sl.HalfCauchy(scale=unit), **priors).summary()

    for make, columns, priors in (
        (sl.Studies, [(STUDIES.estimate, 1), (STUDIES.se, 1)], lambda _: {"effects": T4}),
        (
            sl.Groups,
            [(GROUPS.n, 0), (GROUPS.mean, 1), (GROUPS.sd, 1)],
            lambda unit: {"sigmas": "separate", "within_prior": sl.GammaOnSD(shape=3, rate=2 / unit)},
        ),
    ):
        plain = summary(make, columns, [0, 1, 2, 3], 1, **priors(1)).loc[["mu", "spread", "theta[1]"]]
        other = summary(make, columns, [3, 2, 1, 0], factor, **priors(factor)).loc[["mu", "spread", "theta[4]"]]
        assert other.iloc[:, :5].to_numpy() / factor == pytest.approx(plain.iloc[:, :5].to_numpy(), abs=2e-3)


def test_a_far_outlier_is_let_go():
    def others(outlier, priors):
        return fit_priors(sl.Studies([2.8, 2.5, 1.8, 2.6, outlier], [1] * 5), priors)["mu"].mean

    alone = fit_priors(sl.Studies([2.8, 2.5, 1.8, 2.6], [1] * 4), heavy(4, spread=sl.Fixed(sd=1)))["mu"].mean
    assert others(-1e4, heavy(4, spread=sl.Fixed(sd=1))) == pytest.approx(alone, abs=1e-3)
    assert others(-100, replace(heavy(spread=sl.Fixed(sd=1)), effects=None)) < -15


def test_a_noisier_group_shrinks_more():
    quiet, noisy, _ = sl.fit(sl.Groups([20] * 3, [1, 1, 0], [0.5, 3, 1]), sigmas="separate").shrinkage
    assert noisy > 3 * quiet


@pytest.mark.parametrize("df", [2.01, 3])
def test_one_precise_study_gives_mu_the_t_itself(df):
    mu = fit_priors(sl.Studies([5], [1e-3]), heavy(df, FLAT, sl.Fixed(sd=2)))["mu"]
    assert mu.interval() == pytest.approx(stats.t.interval(0.95, df, 5, 2), abs=5e-3)
    assert mu.sd == pytest.approx(stats.t.std(df, 5, 2), rel=2e-3)


@pytest.mark.parametrize(
    ("data", "priors"),
    [
        (sl.Studies([0, 1], [1, 2]), heavy(4, FLAT, sl.Fixed(sd=0.007))),
        (sl.Studies([9, 0, 0.5], [0.5, 0.7, 1]), heavy(1.5, sl.Normal(mean=0, sd=30), sl.Uniform(upper=90))),
    ],
    ids=["from rare stretches", "from rare values of mu"],
)
def test_a_small_sd_of_b(data, priors):
    b, expected = fit_priors(data, priors)["b[1]"], LocalOracle(data, priors, (50, 70, 400)).unit(0)[0]["b"]
    assert (b.mean, b.sd) == pytest.approx(expected, abs=0.002 * expected[1])


def test_a_variance_that_is_only_just_finite():
    prior, logs = sl.GammaOnPrecision(shape=0.02, rate=1), np.arange(-4, 200, 0.25)
    # Logs of variances: of theta before the data, of the mean of two values, and of their sum.
    before, noise = np.logaddexp(2 * logs[:, None], np.log(100)), 2 * logs - np.log(2)
    total = np.logaddexp(before, noise)
    log_weights = prior.log_density(logs[:, None]) + prior.log_density(logs) - logs - 2 * np.exp(-2 * logs) - total / 2
    variance = np.exp(log_weights + before + noise - total).sum() / np.exp(log_weights).sum()
    theta = fit_priors(sl.Groups([2], [0], [2]), separate(prior, spread=prior))["theta[1]"]
    assert theta.sd == pytest.approx(variance**0.5, rel=1e-3)


def test_infinite_moments_are_named():
    cauchy, two, four = (fit_priors(STUDIES, heavy(df)) for df in (1, 2, 4))
    assert np.isnan(cauchy["new"].mean)
    assert np.isfinite([two["new"].mean, cauchy["mu"].sd, cauchy["theta[4]"].sd, four["new"].sd]).all()
    assert two["new"].sd == two["true_sd"].quantile(0.5) == np.inf
    assert four["true_sd"].interval() == pytest.approx(2**0.5 * np.array(four["spread"].interval()))
    sigmas = fit_priors(GROUPS, separate(sl.HalfCauchy(scale=1))).summary()["sd"].filter(like="sigma")
    assert np.isinf(sigmas).tolist() == [False, False, True, False]


@pytest.mark.parametrize(
    ("data", "arguments", "words"),
    [
        (sl.Groups([5, 2], [1, 2], [1, 0]), {"within_prior": HALF}, "improper.*'Group 2' do not vary"),
        (GROUPS, {"within_prior": FLAT}, "improper.*'Group 3' has too few"),
        (
            sl.Groups([1, 1], [2, 2], [0, 0]),
            {"within_prior": sl.GammaOnSD(shape=0.1, rate=1), "spread_prior": sl.GammaOnSD(shape=0.1, rate=1)},
            "improper",
        ),
        (
            sl.Groups([3, 3], [1, 2], [1, 1]),
            {"mean_prior": FLAT, "spread_prior": FLAT},
            "improper.*flat prior.*spread_prior",
        ),
        (GROUPS, {"effects": T4}, "No model"),
        (STUDIES, {}, "No model"),
        (sl.Groups([2] * 10_001, range(10_001), [1] * 10_001), {}, "at most 10,000"),
    ],
)
def test_refusals(data, arguments, words):
    with pytest.raises(sl.InputError, match=words):
        sl.fit(data, sigmas="separate", **arguments)


def test_the_default_priors_allow_a_group_that_does_not_vary():
    assert np.isfinite(sl.fit(sl.Groups([5, 2], [1, 2], [1, 0]), sigmas="separate").summary()).all(axis=None)


def shares_below(draws, posterior, name):
    return [np.mean(draws <= posterior[name].quantile(level)) for level in (0.1, 0.5, 0.9)]


@pytest.mark.parametrize(("data", "priors"), [(STUDIES, heavy()), (GROUPS, separate()), (GROUPS, separate(VAGUE))])
def test_independent_draws(data, priors):
    posterior = fit_priors(data, priors)
    draws = posterior.sample(20_000, seed=1)
    for name in draws:
        assert shares_below(draws[name], posterior, name) == pytest.approx([0.1, 0.5, 0.9], abs=0.014), name
    assert draws["theta[1]"].corr(draws["theta[2]"]) == pytest.approx(posterior.correlation(), abs=0.03)


@BOTH
@pytest.mark.parametrize("centred", [True, False])
def test_the_sampler(data, priors, centred):
    priors = replace(
        priors, spread=sl.GammaOnSD(shape=4, rate=2), within=priors.within and (priors.within, HALF)[centred]
    )
    settings = gibbs.Settings(centred=centred, chains=8, length=1500)
    chains, own = gibbs.run(data, priors, settings), "true_sd" if priors.effects else "sigma[1]"
    for name in ("mu", "spread", "new", "theta[4]", "b[4]", "difference", own):
        assert shares_below(chains[name], chains.exact, name) == pytest.approx([0.1, 0.5, 0.9], abs=0.04), name
    steps = gibbs.first_steps(data, priors, settings, count=10)
    assert {"mu", "spread", "w[4]" if priors.effects else "sigma[4]"} <= {step.name for step in steps}
    assert all(np.isfinite(step.curve).all() for step in steps)


@BOTH
def test_the_prior_of_a_difference_is_that_of_simulated_data(data, priors):
    sets, model = sl.simulate_prior(data, 20_000, seed=1, **priors.as_arguments()), model_for(data, priors)
    ends = model.prior_contrast(priors).quantile([0.025, 0.3, 0.9])
    gaps = (sets["theta[1]"] - sets["theta[2]"]).to_numpy()
    assert (gaps[:, None] < ends).mean(axis=0) == pytest.approx([0.025, 0.3, 0.9], abs=0.01)
    assert sets["theta[1]"].corr(sets["theta[2]"]) == pytest.approx(model.prior_correlation(priors), abs=0.005)


@BOTH
@pytest.mark.parametrize(
    "quantity",
    [
        Quantity("mu", "probability"),
        Quantity("spread", "median"),
        Quantity("b[1]"),
        Quantity("difference", "probability"),
    ],
    ids=str,
)
def test_a_map_equals_separate_fits(data, priors, quantity):
    first = Hyperparameter("effects", "df") if priors.effects else Hyperparameter("within", "rate")
    second, rows, columns = Hyperparameter("mean", "mean"), [1.0, 9.0], [0.0, 2.0, 60.0]
    found = sensitivity.prior_map(data, priors, (first, rows), (second, columns), quantity).statistic
    for row, column in ((0, 2), (1, 0)):
        posterior = fit_priors(data, second.set(first.set(priors, rows[row]), columns[column]))
        assert found[column, row] == pytest.approx(quantity.read(posterior[quantity.name]), abs=1e-3)


@BOTH
def test_the_other_sensitivity_tools(data, priors):
    assert np.isfinite(sensitivity.power_scaling(data, priors, ["mu"], powers=[1]).table[["prior", "likelihood"]]).all(
        axis=None
    )
    assert sensitivity.four_ways(fit_priors(data, priors)).shrinkage.posterior.sum() == pytest.approx(1)
    without_last = fit_priors(data.take(np.arange(3)), priors)["mu"].mean
    assert sensitivity.leave_one_out(data, priors).table.iloc[3, 1] == pytest.approx(without_last)
