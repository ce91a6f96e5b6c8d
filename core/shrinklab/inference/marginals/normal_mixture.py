"""Finite mixtures of normals."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import special

from shrinklab.inference import bell
from shrinklab.inference.marginals.base import Marginals
from shrinklab.support.arrays import LOG_HUGE, Floats, blocks

# How far a quantile's normal score may miss. One more step is taken after that, which squares the error.
_CLOSE_ENOUGH = 5e-4
# A step is also the last if it is below this share of the components' widths, over which Taylor's series holds.
_SHORT_STEP = 0.1
# Steps with no bracket, which are enough for most mixtures.
_BOLD_STEPS = 4
_STEPS_BEFORE_BISECTING = 12
_MOST_STEPS = 100
_LARGEST = math.exp(LOG_HUGE - 10)
_SQRT_2PI = math.sqrt(2 * math.pi)


class NormalMixture(Marginals):
    """`means` and `variances` have shape (rows, components). The rows share one set of weights, or have one each."""

    def __init__(self, weights: Floats, means: Floats, variances: Floats, mean: Floats, sd: Floats) -> None:
        self._weights, self.mean, self.sd = weights.reshape(-1, 1, means.shape[1]), mean, sd
        self.means, self.sds = means, np.sqrt(np.maximum(variances, math.exp(-2 * LOG_HUGE)))

    def _total(self, term: Callable[[Floats], Floats], values: Floats, weights: Floats) -> Floats:
        """The weighted sum of a function of each component's normal score."""
        total = np.empty((len(self.means), len(values)))
        with np.errstate(over="ignore"):
            for part in blocks(len(values), 8 * self.means.size):
                scores = (values[part, None] - self.means[:, None]) / self.sds[:, None]
                total[:, part] = np.vecdot(term(scores), weights)
        return total

    def below(self, values: Floats) -> Floats:
        return np.minimum(self._total(bell.cdf, values, self._weights), 1)

    def above(self, values: Floats) -> Floats:
        return np.minimum(self._total(lambda scores: bell.cdf(-scores), values, self._weights), 1)

    def density(self, values: Floats) -> Floats:
        heights = self._weights / (_SQRT_2PI * self.sds[:, None])
        return self._total(lambda scores: np.exp(-0.5 * scores * scores), values, heights)

    @cached_property
    def _widths(self) -> Floats:
        """A column of typical SDs. The CDF's third derivative is at most about the mean of 1 / SD³, which sets them."""
        sharpness = self.sd[:, None, None] / self.sds[:, None]
        widths: Floats = self.sd[:, None] * np.vecdot(sharpness * sharpness * sharpness, self._weights) ** (-1 / 3)
        return widths

    def quantile(self, probabilities: Floats) -> Floats:
        """Halley's method on the normal score of the CDF, which is nearly straight. Few cases need a bracket."""
        # An upper quantile is a lower one of the mirror image, where small probabilities keep their digits.
        side = np.where(probabilities > 0.5, -1.0, 1.0)
        target = special.ndtri(np.minimum(probabilities, 1 - probabilities))
        means, sds = self.means[:, None] * side[:, None], self.sds[:, None]
        with np.errstate(all="ignore"):
            value: Floats = self.mean[:, None] * side + self.sd[:, None] * target
            for _ in range(_BOLD_STEPS):
                step, miss = _halley(value, target, self._weights, means, sds)
                value += step
                if not (found := np.abs(miss) < _CLOSE_ENOUGH).all():
                    found |= np.abs(step) < _SHORT_STEP * self._widths
                found &= np.abs(value) < _LARGEST
                if found.all():
                    return value * side
            rows, columns = np.nonzero(~found)
            weights = self._weights[rows % len(self._weights), 0]
            value[rows, columns] = _bracketed(target[columns], weights, means[rows, columns], self.sds[rows])
        # Components were capped at this size, so the true quantile is beyond what a float can hold.
        return np.where(np.abs(value) > _LARGEST, np.copysign(np.inf, value), value) * side


def _halley(value: Floats, target: Floats, weights: Floats, means: Floats, sds: Floats) -> tuple[Floats, Floats]:
    """The step to take from this value, and how far the normal score of the CDF misses the target there."""
    scores, heights = value[..., None] - means, weights / sds
    scores /= sds
    below, bells = bell.cdf_and_height(scores)
    score, density = special.ndtri(np.minimum(np.vecdot(below, weights), 1)), np.vecdot(bells, heights)
    slope, miss = density * np.exp(0.5 * score * score), score - target
    if np.abs(miss).max(initial=0) < _CLOSE_ENOUGH:
        # So near the root, Newton's step is as good.
        return -miss / slope, miss
    bend = score * slope - np.vecdot(bells * scores, heights / sds) / density
    # Far from the root the bend misleads, so it may at most halve or double Newton's step.
    return miss / -np.fmin(np.fmax(slope - 0.5 * miss * bend, 0.5 * slope), 2 * slope), miss


def _bracketed(target: Floats, weights: Floats, means: Floats, sds: Floats) -> Floats:
    """One quantile for each row, for mixtures with spikes, gaps or very heavy tails."""
    each = means + sds * target[:, None]
    low, high = each.min(axis=1), each.max(axis=1)
    value = _midpoint(low, high, means, sds)
    found, waiting = np.empty(len(target)), np.arange(len(target))
    for count in range(_MOST_STEPS):
        step, miss = _halley(value, target, weights, means, sds)
        low, high = np.where(miss < 0, value, low), np.where(miss < 0, high, value)
        value = value + step
        usable = (value >= low) & (value <= high)
        found[waiting] = np.where(usable, value, np.where(miss < 0, low, high))
        going = (np.abs(miss) > 1e-6) & (high - low > 1e-15 * np.abs(found[waiting]))
        if not going.any():
            break
        # A search that has not finished by now is making slow progress, so every other step is a bisection.
        usable &= count < _STEPS_BEFORE_BISECTING or count % 2 == 1
        if not usable.all():
            value = np.where(usable, value, _midpoint(low, high, means, sds))
        waiting = waiting[going]
        value, low, high, target, weights, means, sds = (
            array[going] for array in (value, low, high, target, weights, means, sds)
        )
    return found


def _midpoint(low: Floats, high: Floats, means: Floats, sds: Floats) -> Floats:
    """Bisect in orders of magnitude from the narrowest component, since widths can differ by hundreds of them."""
    narrowest = (np.arange(len(sds)), sds.argmin(axis=1))
    centre = means[narrowest]
    width = np.maximum(sds[narrowest], 1e-16 * np.abs(centre))
    middle = centre + width * np.sinh((np.arcsinh((low - centre) / width) + np.arcsinh((high - centre) / width)) / 2)
    return np.where((middle > low) & (middle < high), middle, (low + high) / 2)
