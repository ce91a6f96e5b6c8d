"""The joint distribution of two units' true values in the normal models, before and after the data."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import special

from shrinklab.inference import bell
from shrinklab.inference.pairs import DRAWS, Pair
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
# The contours' grid has at least so many cells. The gap needs more, as its density can have a sharp peak at 0.
_GAP_CELLS, _MIDDLE_CELLS = 42, 28
# The cells are even across at least this share of the window. The mixture is too coarse to divide a thinner ridge.
_GAP_CORE, _MIDDLE_CORE = 1e-3, 1e-6
# Evenly spread draws set the contours' levels: so many, at these strides through each coordinate's range.
_LATTICE, _STRIDES = 1021, (1, 374, 428)
_QUARTILES = np.arange(5) * (DRAWS - 1) // 4
# Each of the two values is the midpoint plus this much of the gap.
_SIDES = np.array([[0.5], [-0.5]])


@cache
def _random_numbers() -> tuple[Floats, Floats]:
    """A level that picks each draw's node, and its two normal scores: for the dots, and then for the lattice."""
    random = np.random.default_rng(0)
    levels, scores = random.permutation(np.arange(DRAWS) + 0.5) / DRAWS, random.standard_normal((2, DRAWS))
    even = (np.outer(_STRIDES, np.arange(_LATTICE)) % _LATTICE + 0.5) / _LATTICE
    return np.append(levels, even[0]), np.hstack([scores, special.ndtri(even[1:])])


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
        # The SD of the gap between the two units' distances from their targets.
        apart = math.sqrt(2) * np.exp(np.minimum(np.maximum(log_spread[kept], -200), 200))
        gap_sd, none = np.hypot(apart, rises.gap_swing), np.zeros(len(apart))
        # The slope moves the midpoint as well as the gap. The gap reveals part of that move, and the rest stays open.
        swing = rises.swing.sum() / 2 / gap_sd
        lean, hidden = swing * rises.gap_swing, swing * apart
        middle_sd = np.hypot(np.hypot(mean.sd, apart / 2), hidden)
        return cls(weights[kept], rises.gap + none, gap_sd, mean.mean + rises.mean.sum() / 2 + none, lean, middle_sd)

    @classmethod
    def posterior(cls, posterior: Posterior, units: Ints) -> "NormalPair":
        weights, log_spread, log_sigma = _fewer_nodes(posterior)
        given = posterior.density.given(log_spread, log_sigma)
        assert isinstance(given, NormalConditional)
        thetas, difference = given.component("theta", units), given.component("difference", units)
        means, variances, (gap,), (gap_variance,) = thetas.mean, thetas.variance, difference.mean, difference.variance
        gap_sd = np.sqrt(np.maximum(gap_variance, 1e-300))
        lean = given.variance_gap(units) / (2 * gap_sd)
        middle_variance = (variances[0] + variances[1]) / 2 - gap_variance / 4
        middle_sd = np.sqrt(np.maximum(middle_variance - lean**2, 1e-12 * middle_variance))
        return cls(weights / weights.sum(), gap, gap_sd, (means[0] + means[1]) / 2, lean, middle_sd)

    def below(self, values: Floats) -> Floats:
        means = self.middle_mean + _SIDES * self.gap_mean
        sds = np.hypot(self.lean + _SIDES * self.gap_sd, self.middle_sd)
        below: Floats = bell.cdf((values[:, None] - means[:, None]) / sds[:, None]) @ self.weights
        return below

    @cached_property
    def _gaps_and_middles(self) -> tuple[Floats, Floats]:
        uniforms, z = _random_numbers()
        totals = self.weights.cumsum()
        at = totals.searchsorted(uniforms * totals[-1])
        middle = self.middle_mean[at] + self.lean[at] * z[0] + self.middle_sd[at] * z[1]
        return self.gap_mean[at] + self.gap_sd[at] * z[0], middle

    def draws(self) -> Floats:
        gap, middle = self._gaps_and_middles
        values: Floats = middle[:DRAWS] + _SIDES * gap[:DRAWS]
        return values

    def contours(self, low: float, high: float) -> dict[float, list[Floats]]:
        width = high - low
        gaps, middles = self._gaps_and_middles
        gap_edges, gap, gap_steps = _cells(gaps, 0, 2 * width, _GAP_CELLS, _GAP_CORE)
        # A slope can make a thin ridge that leans, so the grid leans with the sharpest components.
        sharpest = self.weights / self.middle_sd
        shear = float(sharpest @ (self.lean / self.gap_sd) / sharpest.sum())
        middle_mean, lean = self.middle_mean - shear * self.gap_mean, self.lean - shear * self.gap_sd
        middles = middles - shear * gaps
        _, middle, middle_steps = _cells(middles, (low + high) / 2, width, _MIDDLE_CELLS, _MIDDLE_CORE)
        below = special.ndtr((gap_edges - self.gap_mean) / self.gap_sd)
        gap_mass = ((below[1:] - below[:-1]) * self.weights).astype(np.float32)
        # No component may be so narrow that it slips between the points.
        sds = np.minimum(np.maximum(self.middle_sd, middle_steps / 3), _FURTHEST**2 * width)
        # In units of the window, single precision is enough. It halves the cost of the largest array in a frame.
        scores, sharpness = ((middle - middle_mean) / sds).astype(np.float32), (width / sds).astype(np.float32)
        if self.lean.any():
            leaning = lean / width * np.minimum(np.maximum((gap - self.gap_mean) / self.gap_sd, -5), 5)
            scores = scores - leaning.astype(np.float32)[:, None] * sharpness
        bells = scores.clip(-9, 9, out=scores)
        bells *= bells
        bells *= -0.5
        np.exp(bells, out=bells)
        bells *= sharpness
        logs = np.log((bells @ gap_mass[..., None])[..., 0] / gap_steps + 1e-300)
        first, second = middle.T + (shear + _SIDES[..., None]) * gap
        places = [
            np.interp(draws[DRAWS:], at[:, 0], np.arange(len(at)), -1, -1)
            for draws, at in ((gaps, gap), (middles, middle))
        ]
        return contours.around_draws(first, second, logs, places)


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


def _cells(draws: Floats, centre: float, width: float, fewest: int, least_core: float) -> tuple[Floats, Floats, Floats]:
    """Columns of edges, middles and widths. Cells grow from the draws' median until they cover the draws' tails.

    `centre` is the middle of a cell, so that an outline goes around a ridge there even if it is thinner than the cell.
    """
    quartiles = np.sort(draws[:DRAWS])[_QUARTILES].tolist()
    low, lower, median, upper, high = (min(max(at - centre, -_FURTHEST * width), _FURTHEST * width) for at in quartiles)
    core = max(min(upper - lower, width / 4), least_core * width) / 2
    start, end = math.asinh((low - median) * 1.5 / core) - 0.3, math.asinh((high - median) * 1.5 / core) + 0.3
    count = max(fewest, int(3 * (end - start)))
    half_step = (end - start) / (count - 1) / 2
    start -= (start + half_step + math.asinh(median / core)) % (2 * half_step)
    points = centre + median + core * np.sinh(start + half_step * np.arange(2 * count + 1.0)[:, None])
    return points[::2], points[1::2], points[2::2] - points[:-2:2]
