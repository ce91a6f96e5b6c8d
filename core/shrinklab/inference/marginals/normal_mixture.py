"""Finite mixtures of normals."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from shrinklab.inference import bell
from shrinklab.inference.marginals.base import Marginals
from shrinklab.support.arrays import LOG_HUGE, Floats, blocks

# How far a quantile's normal score may miss. One more Newton step is taken after that, which squares the error.
_CLOSE_ENOUGH = 5e-4
# Newton steps with no bracket, which are enough for most mixtures.
_BOLD_STEPS = 4
_NEWTON_STEPS = 12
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

    def quantile(self, probabilities: Floats) -> Floats:
        """Newton's method on the normal score of the CDF, which is nearly straight. Few cases need a bracket."""
        # An upper quantile is a lower one of the mirror image, where small probabilities keep their digits.
        side = np.where(probabilities > 0.5, -1.0, 1.0)
        target = special.ndtri(np.minimum(probabilities, 1 - probabilities))
        means, sds = self.means[:, None] * side[:, None], self.sds[:, None]
        with np.errstate(all="ignore"):
            value: Floats = self.mean[:, None] * side + self.sd[:, None] * target
            for _ in range(_BOLD_STEPS):
                value, miss = _newton(value, target, self._weights, means, sds)
                if np.abs(miss).max(initial=0) < _CLOSE_ENOUGH and np.abs(value).max(initial=0) < _LARGEST:
                    return value * side
            found = (np.abs(miss) < _CLOSE_ENOUGH) & (np.abs(value) < _LARGEST)
            rows, columns = np.nonzero(~found)
            weights = self._weights[rows % len(self._weights), 0]
            value[rows, columns] = _bracketed(target[columns], weights, means[rows, columns], self.sds[rows])
        # Components were capped at this size, so the true quantile is beyond what a float can hold.
        return np.where(np.abs(value) > _LARGEST, np.copysign(np.inf, value), value) * side


def _newton(value: Floats, target: Floats, weights: Floats, means: Floats, sds: Floats) -> tuple[Floats, Floats]:
    """The next value, and how far the normal score of the CDF missed the target at this one."""
    below, bells = bell.cdf_and_height((value[..., None] - means) / sds)
    score = special.ndtri(np.minimum(np.vecdot(below, weights), 1))
    slope = np.vecdot(bells, weights / sds) * np.exp(0.5 * score * score)
    miss = score - target
    return value - miss / slope, miss


def _bracketed(target: Floats, weights: Floats, means: Floats, sds: Floats) -> Floats:
    """One quantile for each row, for mixtures with spikes, gaps or very heavy tails."""
    each = means + sds * target[:, None]
    low, high = each.min(axis=1), each.max(axis=1)
    value = _midpoint(low, high, means, sds)
    found, waiting = np.empty(len(target)), np.arange(len(target))
    for step in range(_MOST_STEPS):
        newton, miss = _newton(value, target, weights, means, sds)
        low, high = np.where(miss < 0, value, low), np.where(miss < 0, high, value)
        usable = (newton >= low) & (newton <= high)
        found[waiting] = value = np.where(usable, newton, value)
        going = (np.abs(miss) > 1e-6) & (high - low > 1e-15 * np.abs(value))
        if not going.any():
            break
        # If Newton's method has not finished by now it is making slow progress, so every other step is a bisection.
        value = np.where(usable & (step < _NEWTON_STEPS or step % 2 == 1), value, _midpoint(low, high, means, sds))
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
    middle: Floats = centre + width * np.sinh(np.arcsinh((np.array([low, high]) - centre) / width).mean(axis=0))
    return np.where((middle > low) & (middle < high), middle, (low + high) / 2)
