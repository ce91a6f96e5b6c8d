import re

import numpy as np
import pytest

import shrinklab as sl
from shrinklab.analysis.pooling_dial import Dial, conditional_means
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import Dataset
from shrinklab.support import contours
from tests.charts.inspection import inspect


def share_inside(outlines, points):
    """By the even-odd rule: a point is inside if a ray from it crosses the outlines an odd number of times."""
    x, y = points[:, :, None]
    crossings = 0
    for outline in outlines:
        (x0, y0), (x1, y1) = outline[:-1].T, outline[1:].T
        spans = (y0 > y) != (y1 > y)
        crossings += (spans & (x < x0 + (y - y0) * (x1 - x0) / np.where(spans, y1 - y0, 1))).sum(axis=1)
    return (crossings % 2).mean()


def cases():
    births, aspirin = catalogue.load("birthweight"), catalogue.load("aspirin")
    for priors in births.presets.values():
        yield births, priors
    yield births.thinned(1), births.default_priors
    yield births, births.default_priors.with_prior("spread", sl.GammaOnSD(shape=20, rate=2))
    yield births, births.default_priors.with_prior("spread", sl.HalfCauchy(scale=0.05))
    yield aspirin, aspirin.presets["A weak half-normal"]
    rats = catalogue.load("rat_tumours")
    yield rats, rats.default_priors
    for counts, spread in (
        (([3, 5, 2], [1e4] * 3), sl.HalfNormal(scale=0.02)),
        (([0, 0, 1], [12, 30, 9]), sl.HalfNormal(scale=0.5)),
        (([2e6 - 3, 3e6, 1e6 - 1], [2e6, 3e6, 1e6]), sl.HalfNormal(scale=0.002)),
        (([0, 2e9], [0, 8e9]), sl.HalfNormal(scale=0.3)),
        (([3, 9], [20, 30]), sl.Fixed(sd=0)),
    ):
        dataset = Dataset.of(sl.Proportions(*counts))
        yield dataset, dataset.default_priors.with_prior("spread", spread)


def ridges():
    """Thinner than a cell of the grid: along the line of equality, or leaning with a slope."""
    births, bcg = catalogue.load("birthweight"), catalogue.load("bcg")
    for spread in (sl.GammaOnSD(shape=0.01, rate=3), sl.GammaOnSD(shape=0.04, rate=0.01), sl.Fixed(sd=0)):
        yield births, births.default_priors.with_prior("spread", spread)
    yield bcg, sl.fit(bcg.data, mean_prior=sl.Normal(mean=0, sd=0.03), spread_prior=sl.HalfNormal(scale=0.01)).priors


@pytest.mark.parametrize(("dataset", "priors"), [*cases(), *ridges()])
def test_contours_hold_their_shares_of_exact_draws(dataset, priors):
    posterior, names = dataset.fit(priors), ["theta[1]", "theta[2]"]
    for pair, draws in (
        (posterior.model.pair(posterior, np.array([0, 1])), posterior.sample(8000, seed=1)),
        (
            posterior.model.prior_pair(priors),
            sl.simulate_prior(dataset.data, 8000, **priors.as_arguments(), seed=1),
        ),
    ):
        regions = pair.contours(*dataset.extent)
        assert tuple(regions) == (0.5, 0.8, 0.95)
        for share, outlines in regions.items():
            assert share_inside(outlines, draws[names].to_numpy().T) == pytest.approx(share, abs=0.025)


@pytest.mark.parametrize(
    ("chart", "role", "prior", "named"),
    [
        ("prior_joint", "spread", sl.GammaOnSD(shape=1, rate=3), ["50%", "80%", "95%"]),
        ("prior_joint", "spread", sl.Fixed(sd=3.8), ["50%"]),
        ("prior_joint", "spread", sl.GammaOnSD(shape=100, rate=3), []),
        ("hyperparameters", "mean", sl.Normal(mean=7, sd=1), ["50%", "80%", "95%"]),
        ("hyperparameters", "mean", sl.Normal(mean=100, sd=0.1), []),
    ],
)
def test_a_sentence_names_only_the_contours_on_the_chart(chart, role, prior, named):
    sentence = inspect(chart, Scenario.default(catalogue.load("birthweight")).with_prior(role, prior)).sentence
    assert re.findall(r"\d+%", "".join(re.findall(r"ontours? holds? [^.]*", sentence))) == named


def test_a_contour_that_crosses_the_chart_between_two_points_is_in_view():
    window, across, past = np.array([0, 1]), np.array([[-1, -1], [2, 2]]), np.array([[-1, 0.5], [0.5, 2]])
    assert list(contours.in_view({0.5: [across], 0.8: [past]}, window, window)) == [0.5]


@pytest.mark.parametrize(("dataset", "priors"), list(cases()))
def test_marginals_and_dots_follow_the_posterior(dataset, priors):
    posterior = dataset.fit(priors)
    pair = dataset.model.pair(posterior, np.array([1, 0]))
    for row, name in enumerate(["theta[2]", "theta[1]"]):
        cuts = posterior[name].quantile([0.1, 0.5, 0.9])
        assert pair.below(cuts)[row] == pytest.approx([0.1, 0.5, 0.9], abs=0.005)
        assert (pair.draws()[row][:, None] < cuts).mean(axis=0) == pytest.approx([0.1, 0.5, 0.9], abs=0.06)


@pytest.mark.parametrize("key", ["aspirin", "birthweight", "baseball"])
def test_the_dial_runs_from_complete_pooling_to_none(key):
    dataset = catalogue.load(key)
    priors, units = dataset.default_priors.with_prior("mean", sl.Flat()), np.arange(len(dataset.data))
    pooled, separate = conditional_means(dataset.data, priors, Dial(0.5), np.array([0.0, 1.0]), units)
    assert pooled == pytest.approx(sl.complete_pooling(dataset.data)["estimate"].item(), abs=1e-3)
    assert separate == pytest.approx(dataset.raw.estimate, abs=1e-6)
