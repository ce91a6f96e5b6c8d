import numpy as np
import pytest

import shrinklab as sl
from shrinklab.report.estimates import centres_and_ends, estimate, unit_intervals
from shrinklab.scenario import catalogue


@pytest.mark.parametrize("key", ["aspirin", "birthweight", "radon", "baseball"])
def test_the_figures_of_a_frame_are_those_of_each_quantity_alone(key):
    dataset = catalogue.load(key)
    priors, units = dataset.default_priors, np.array([1, 0])
    posterior = dataset.fit(priors)
    rows = [posterior.describe("theta", units), posterior.describe("mu"), posterior.describe("new")]
    expected = centres_and_ends(np.concatenate(rows))
    assert unit_intervals(dataset, priors, units) == pytest.approx(expected[:, :2], rel=1e-5)
    for name, ends in zip(("mu", "new"), expected.T[2:], strict=True):
        assert estimate(dataset, priors, name).ends == pytest.approx(tuple(ends), rel=1e-5)


@pytest.mark.parametrize("spread", [sl.Fixed(sd=0), sl.GammaOnSD(shape=0.2, rate=3), sl.HalfCauchy(scale=1)], ids=str)
def test_a_frames_difference_is_that_of_the_summary(spread):
    dataset = catalogue.load("birthweight")
    priors = dataset.default_priors.with_prior("spread", spread)
    found, row = estimate(dataset, priors, "difference"), dataset.fit(priors).summary().loc["difference"]
    expected = row[["mean", "q2.5", "q97.5", "prob_positive"]].tolist()
    assert [*found.ends, found.prob_positive] == pytest.approx(expected, rel=1e-5)
