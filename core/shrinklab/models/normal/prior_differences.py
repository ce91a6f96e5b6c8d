"""How two units differ before any data, in the normal models."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from shrinklab.inference.conditional import Mixture
from shrinklab.inference.marginals.base import Distribution, Known
from shrinklab.inference.normals import Normals
from shrinklab.priors import Fixed, Normal, Priors, SpreadPrior
from shrinklab.support.arrays import LOG_HUGE, Floats

# Cells of log(SD) are narrow from this far below the data's scale to this far above it.
_FINE_BELOW, _FINE_ABOVE = 9.0, 16.0
_COARSER = 4
_LIGHTEST_CELL = 1e-7


@dataclass(frozen=True)
class LogSdBins:
    """A distribution of log(SD), cut into cells."""

    edges: Floats
    below: Floats

    @classmethod
    def of(cls, prior: SpreadPrior, scale: float, step: float) -> "LogSdBins":
        """Cells are at most `step` wide near `scale`, and none holds much probability."""
        if isinstance(prior, Fixed):
            return cls(np.full(2, max(float(prior.log_value), -LOG_HUGE)), np.array([0.0, 1.0]))
        quantiles = prior.log_quantile(special.ndtr(np.arange(-4.8, 4.9, 2 * step)))
        fine = math.log(scale) + np.arange(-_FINE_BELOW, _FINE_ABOVE, step)
        edges = np.sort(np.concatenate([quantiles, fine[(fine > quantiles[0]) & (fine < quantiles[-1])]]))
        return cls(edges, prior.cdf_at_log(edges))

    def nodes(self) -> tuple[Floats, Floats]:
        """Each cell's middle and probability."""
        weights = self.below[1:] - self.below[:-1]
        kept = weights > _LIGHTEST_CELL
        return (self.edges[1:] + self.edges[:-1])[kept] / 2, weights[kept] / weights[kept].sum()

    def every(self, count: int) -> "LogSdBins":
        """With this many neighbouring cells made one."""
        kept = np.append(np.arange(0, len(self.edges) - 1, count), -1)
        return LogSdBins(self.edges[kept], self.below[kept])

    def divided_by(self, other: "LogSdBins", step: float) -> "LogSdBins":
        """The distribution of one SD over another."""
        values, weights = other.nodes()
        if len(values) == 1:
            return LogSdBins(self.edges - values[0], self.below)
        if len(self.edges) == 2:
            return LogSdBins(self.edges[0] - other.edges[::-1], 1 - other.below[::-1])
        middles = [np.interp(0.5, cells.below, cells.edges) for cells in (self, other)]
        ends = [self.edges[0] - other.edges[-1], self.edges[-1] - other.edges[0]]
        fine = np.arange(-_FINE_BELOW, _FINE_ABOVE, step)
        edges = np.unique(np.concatenate([ends, fine, self.edges - middles[1], middles[0] - other.edges]))
        return LogSdBins(edges, np.interp(edges[:, None] + values, self.edges, self.below) @ weights)


class Rises(NamedTuple):
    """How far two units' targets lie above mu before the data: on average, and for each SD of the slope."""

    mean: Floats
    swing: Floats

    @property
    def gap(self) -> float:
        return float(self.mean[0] - self.mean[1])

    @property
    def gap_swing(self) -> float:
        return float(self.swing[0] - self.swing[1])


LEVEL = Rises(np.zeros(2), np.zeros(2))


def prior_contrast(priors: Priors, scale: float, rises: Rises = LEVEL, *, standardised: bool = False) -> Distribution:
    """The prior of the difference between two units' true values; `standardised` divides it by sigma.

    Quantiles are good to three digits from a thousandth of `scale` to a million times it. Only the shape is of
    use: the mean and SD are not exact.
    """
    step = 0.05
    if priors.spread == Fixed(sd=0) and not rises.gap_swing:
        return Distribution(Known(np.zeros(1)))
    cells, means = LogSdBins.of(priors.spread, scale, step), np.array([rises.gap])
    if rises.gap_swing:
        # The slope's variance adds to the spread's.
        cells = LogSdBins(np.logaddexp(2 * cells.edges, 2 * math.log(abs(rises.gap_swing) / 2**0.5)) / 2, cells.below)
    if standardised:
        assert priors.within is not None
        sigmas = LogSdBins.of(priors.within, scale, step)
        if rises.gap:
            # Sigma divides the mean too, so each pair of a spread and a sigma makes a normal of its own.
            (log_sd, shares), (log_sigma, weights) = cells.every(_COARSER).nodes(), sigmas.nodes()
            means = np.tile(rises.gap * np.exp(-np.clip(log_sigma, -LOG_HUGE / 2, LOG_HUGE)), len(shares))
            return _normals(np.outer(shares, weights).ravel(), means, np.subtract.outer(log_sd, log_sigma).ravel())
        cells = cells.divided_by(sigmas, step)
    log_sd, weights = cells.nodes()
    return _normals(weights, means, log_sd)


def _normals(weights: Floats, means: Floats, log_sd: Floats) -> Distribution:
    """A mixture of differences between two values that each have this SD."""
    variances = 2 * np.exp(2 * np.clip(log_sd, -LOG_HUGE, LOG_HUGE))
    return Distribution(Mixture(weights, Normals((means + 0 * weights)[None], variances[None])).marginals())


def prior_correlation(priors: Priors, rises: Rises = LEVEL) -> float:
    """Between two units' true values: the share of a unit's prior variance that comes from the mean and any slope.

    NaN where the spread's prior has no finite variance to share.
    """
    mean_prior, spread = priors.mean, priors.spread
    assert isinstance(mean_prior, Normal)
    if spread.log_mean_square == math.inf:
        return math.nan
    shared = np.hypot(mean_prior.sd, rises.swing)
    between_targets = math.prod(mean_prior.sd / shared) + math.prod(rises.swing / shared)
    return float(between_targets * math.sqrt(math.prod(special.expit(2 * np.log(shared) - spread.log_mean_square))))
