"""A true value's variance when it is barely finite, as with one or two values under very vague priors.

It then comes from where the spread and sigma are both huge, and about equal. That thin ridge crosses the usual grid's
stretched axes, so it gets a grid that runs along it.
"""

import numpy as np

from shrinklab.inference.axes import LogSdAxis
from shrinklab.inference.density import Density
from shrinklab.inference.quadrature import Span, settle
from shrinklab.support.arrays import Floats, Ints

# In log(SD), past the end of the even part of sigma's axis. From here on the data's own scale no longer matters.
_SCALE_FREE = 60


def mean_variance(density: Density, log_total: float, name: str, units: Ints) -> Floats:
    """The posterior mean of an effect's variance given the spread and sigma. `log_total` is the density's integral."""
    spread, sigma = density.axes
    assert isinstance(spread, LogSdAxis) and isinstance(sigma, LogSdAxis)

    def log_terms(log_ratio: Floats, position: Floats) -> Floats:
        log_sigma, log_prior = sigma.place(position)
        log_spread = log_sigma + log_ratio
        log_density = log_prior + spread.log_prior(log_spread) + density.given(log_spread, log_sigma).log_likelihood()
        # The variance would overflow. It grows as the square of both SDs, so it is found at smaller ones.
        excess = np.maximum(log_sigma - sigma.high - _SCALE_FREE, 0)
        variance = density.given(log_spread - excess, log_sigma - excess).component(name, units).variance
        terms: Floats = log_density + np.log(variance + 1e-300) + 2 * excess
        return terms

    ratios = Span(spread.low - sigma.high, spread.high - sigma.low, step=0.4, largest_step=0.4)
    log_mass = settle(log_terms, ratios, sigma.span(0.4)).log_mass
    mean: Floats = np.exp(log_mass - log_total).sum(axis=(1, 2))
    return mean
