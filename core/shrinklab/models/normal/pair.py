"""The joint distribution of two units' true values in the normal models, before and after the data."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import special

from shrinklab.inference.conditional import Mixture
from shrinklab.inference.marginals.base import Marginals
from shrinklab.inference.normals import Normals
from shrinklab.inference.pairs import DRAWS, TO_VALUES, Pair
from shrinklab.inference.posterior import Posterior
from shrinklab.models.normal.likelihood import NormalConditional
from shrinklab.models.normal.prior_differences import LogSdBins, Rises
from shrinklab.priors import Normal, Priors
from shrinklab.support import contours
from shrinklab.support.arrays import Floats, Ints

_LIGHTEST = 1e-4
# If the SD of log(sigma) is below this, the picture needs only one value of sigma.
_SHARP_SIGMA = 0.04
# In widths of the window. Mass that lies further out is spread too thinly to be inside a visible contour.
_FURTHEST = 1e6


@cache
def _random_numbers() -> tuple[Floats, Floats]:
    """A level that picks each dot's node, and its two normal scores."""
    random = np.random.default_rng(0)
    return random.permutation(np.arange(DRAWS) + 0.5) / DRAWS, random.standard_normal((2, DRAWS))


@dataclass(frozen=True)
class NormalPair(Pair):
    """A mixture of bivariate normals, held as the gap between the two values and, given that, their midpoint.

    A small spread makes a thin ridge along the line of equality, which runs straight in these coordinates.
    """

    weights: Floats
    gap_mean: Floats
    gap_sd: Floats
    middle_mean: Floats
    # How far the midpoint moves for each SD of the gap, and the SD that is left.
    lean: Floats
    middle_sd: Floats

    @classmethod
    def prior(cls, priors: Priors, scale: float, rises: Rises) -> "NormalPair":
        mean = priors.mean
        assert isinstance(mean, Normal)
        log_spread, weights = LogSdBins.of(priors.spread, scale, step=0.25).nodes()
        kept = weights > _LIGHTEST / 4
        spread = np.exp(np.clip(log_spread[kept], -200, 200))
        none = np.zeros_like(spread)
        gap_sd = np.hypot(np.sqrt(2) * spread, rises.gap_swing)
        # The slope moves the midpoint as well as the gap. The gap reveals part of that move, and the rest stays open.
        lean, hidden = rises.swing.mean() * np.array([rises.gap_swing + none, np.sqrt(2) * spread]) / gap_sd
        middle_sd = np.hypot(np.hypot(mean.sd, spread / 2**0.5), hidden)
        return cls(weights[kept], rises.gap + none, gap_sd, mean.mean + rises.mean.mean() + none, lean, middle_sd)

    @classmethod
    def posterior(cls, posterior: Posterior, units: Ints) -> "NormalPair":
        weights, log_spread, log_sigma = _fewer_nodes(posterior)
        given = posterior.density.given(log_spread, log_sigma)
        assert isinstance(given, NormalConditional)
        thetas, difference = given.component("theta", units), given.component("difference", units)
        means, variances, (gap,), (gap_variance,) = thetas.mean, thetas.variance, difference.mean, difference.variance
        gap_sd = np.sqrt(np.maximum(gap_variance, 1e-300))
        lean = given.variance_gap(units) / (2 * gap_sd)
        middle_variance = variances.mean(axis=0) - gap_variance / 4
        middle_sd = np.sqrt(np.maximum(middle_variance - lean**2, 1e-12 * middle_variance))
        return cls(weights / weights.sum(), gap, gap_sd, means.mean(axis=0), lean, middle_sd)

    def marginals(self) -> Marginals:
        sign = np.array([[0.5], [-0.5]])
        variances = (self.lean + sign * self.gap_sd) ** 2 + self.middle_sd**2
        return Mixture(self.weights, Normals(self.middle_mean + sign * self.gap_mean, variances)).marginals()

    @cached_property
    def _gaps_and_middles(self) -> tuple[Floats, Floats]:
        uniforms, z = _random_numbers()
        at = np.searchsorted(np.cumsum(self.weights), uniforms * self.weights.sum())
        middle = self.middle_mean[at] + self.lean[at] * z[0] + self.middle_sd[at] * z[1]
        return self.gap_mean[at] + self.gap_sd[at] * z[0], middle

    def draws(self) -> Floats:
        gap, middle = self._gaps_and_middles
        return np.array([middle + gap / 2, middle - gap / 2])

    def contours(self, low: float, high: float) -> dict[float, list[Floats]]:
        width = high - low
        gaps, middles = self._gaps_and_middles
        gap_edges, middle_edges = _edges(gaps, 0, 2 * width), _edges(middles, (low + high) / 2, width)
        gap, middle = ((edges[1:] + edges[:-1]) / 2 for edges in (gap_edges, middle_edges))
        gap_mass = np.diff(special.ndtr((gap_edges[:, None] - self.gap_mean) / self.gap_sd), axis=0) * self.weights
        # In units of the window. No component may be so narrow that it slips between the points.
        sds = np.clip(self.middle_sd, np.diff(middle_edges)[:, None] / 3, _FURTHEST**2 * width) / width
        scores = ((middle[:, None] - self.middle_mean) / (width * sds)).astype(np.float32)
        if self.lean.any():
            leaning = self.lean / width * np.clip((gap[:, None] - self.gap_mean) / self.gap_sd, -5, 5)
            # Single precision halves the cost of the largest array on a slider's path.
            scores = scores - leaning.astype(np.float32)[:, None] / sds.astype(np.float32)
        bells = np.exp(np.minimum(np.abs(scores), 9) ** 2 / -2) / sds.astype(np.float32)
        heights = (bells @ gap_mass.astype(np.float32)[..., None])[..., 0] / (width * np.sqrt(2 * np.pi))
        regions = contours.densest_regions(
            middle, gap, heights / np.diff(gap_edges)[:, None], heights * np.diff(middle_edges)
        )
        return {share: [line @ TO_VALUES for line in lines] for share, lines in regions.items()}


def _fewer_nodes(posterior: Posterior) -> tuple[Floats, Floats, Floats]:
    """Weights, log(spread) and log(sigma). The grid is so fine that every other line still draws a true picture."""
    grid, (spread_axis, sigma_axis) = posterior.grid, posterior.density.axes
    log_spread, log_sigma = spread_axis.value(grid.first[::2]), sigma_axis.value(grid.second)
    share = np.exp(grid.log_mass[::2] - grid.log_mass[::2].max())
    of_sigma = share.sum(axis=0) / share.sum()
    if of_sigma @ (log_sigma - of_sigma @ log_sigma) ** 2 < _SHARP_SIGMA**2:
        share, log_sigma = share.sum(axis=1, keepdims=True), (of_sigma @ log_sigma)[None]
    else:
        share, log_sigma = share[:, ::2], log_sigma[::2]
    rows, columns = np.nonzero(share > _LIGHTEST * share.sum())
    return share[rows, columns], log_spread[rows], log_sigma[columns]


def _edges(draws: Floats, centre: float, width: float) -> Floats:
    """Even steps near the draws' median, growing steadily until they cover both the draws and their tails."""
    low, lower, median, upper, high = np.sort(np.clip(draws - centre, -_FURTHEST * width, _FURTHEST * width))[
        (np.array([0, 0.25, 0.5, 0.75, 1]) * (len(draws) - 1)).astype(int)
    ]
    core = max(min(upper - lower, width / 4), 1e-6 * width) / 2
    ends = np.arcsinh((np.array([low, high]) - median) * 1.5 / core) + np.array([-0.3, 0.3])
    edges: Floats = (
        centre + median + core * np.sinh(np.linspace(ends[0], ends[1], max(44, int(3 * (ends[1] - ends[0])))))
    )
    return edges
