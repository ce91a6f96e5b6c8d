"""Finite mixtures of normals."""

import math

import numpy as np
from scipy import special

from shrinklab.arrays import LOG_HUGE, Floats, Ints
from shrinklab.marginals.base import Marginals

# On the normal-score scale. One more Newton step follows, which squares the error.
_CLOSE_ENOUGH = 3e-4
_NEWTON_STEPS = 12
_MOST_STEPS = 100
_SMALLEST_SD = math.exp(-LOG_HUGE)


class NormalMixture(Marginals):
    """`means` and `variances` have shape (rows, components). `finite` counts each row's finite moments, up to 2."""

    def __init__(self, weights: Floats, means: Floats, variances: Floats, finite: Ints | int = 2) -> None:
        self._weights, self._means = weights, means
        self._sds = np.maximum(np.sqrt(variances), _SMALLEST_SD)
        self._centre = means @ weights
        with np.errstate(over="ignore"):
            variance = (variances + (means - self._centre[:, None]) ** 2) @ weights
        self.mean = np.where(finite >= 1, self._centre, np.nan)
        self.sd = np.where(finite >= 2, np.sqrt(variance), np.inf)

    def _scores(self, values: Floats) -> Floats:
        return (values[:, None] - self._means[:, None]) / self._sds[:, None]

    def below(self, values: Floats) -> Floats:
        return np.minimum(special.ndtr(self._scores(values)) @ self._weights, 1)

    def above(self, values: Floats) -> Floats:
        return np.minimum(special.ndtr(-self._scores(values)) @ self._weights, 1)

    def density(self, values: Floats) -> Floats:
        heights = np.exp(-(np.minimum(np.abs(self._scores(values)), 40) ** 2) / 2) / self._sds[:, None]
        return heights @ self._weights / math.sqrt(2 * math.pi)

    def quantile(self, probabilities: Floats) -> Floats:
        """Newton's method on the normal score of the CDF, which is nearly straight, kept inside a bracket."""
        rows = np.repeat(np.arange(len(self._means)), len(probabilities))
        target = np.tile(special.ndtri(probabilities), len(self._means))
        means, sds = self._means[rows], self._sds[rows]
        each = means + sds * target[:, None]
        low, high = each.min(axis=1), each.max(axis=1)
        start = self._centre[rows] + self.sd[rows].clip(0, 1e300) * target
        value = np.where((start > low) & (start < high), start, each @ self._weights)
        found, waiting = np.empty(len(rows)), np.arange(len(rows))
        with np.errstate(all="ignore"):
            for step in range(_MOST_STEPS):
                scores = (value[:, None] - means) / sds
                score = special.ndtri(np.minimum(special.ndtr(scores) @ self._weights, 1))
                slope = (np.exp(-0.5 * scores * scores) / sds) @ self._weights * np.exp(0.5 * score * score)
                miss = score - target
                low, high = np.where(miss < 0, value, low), np.where(miss < 0, high, value)
                newton = value - miss / slope
                usable = (newton >= low) & (newton <= high)
                found[waiting] = value = np.where(usable, newton, value)
                going = (np.abs(miss) > _CLOSE_ENOUGH) & (high - low > 1e-15 * np.abs(value))
                if not going.any():
                    break
                if step >= _NEWTON_STEPS or not usable.all():
                    value = np.where(usable & (step < _NEWTON_STEPS), value, _midpoint(low, high, means, sds))
                if not going.all():
                    waiting, value, low, high, target, means, sds = (
                        array[going] for array in (waiting, value, low, high, target, means, sds)
                    )
        # Components were capped at this size, so the true quantile is beyond what a float can hold.
        found = np.where(np.abs(found) > math.exp(LOG_HUGE - 10), np.copysign(np.inf, found), found)
        return found.reshape(len(self._means), len(probabilities))


def _midpoint(low: Floats, high: Floats, means: Floats, sds: Floats) -> Floats:
    """Bisect in orders of magnitude from the narrowest component, since widths can differ by hundreds of them."""
    narrowest = (np.arange(len(sds)), sds.argmin(axis=1))
    centre = means[narrowest]
    width = np.maximum(sds[narrowest], 1e-16 * np.abs(centre))
    middle: Floats = centre + width * np.sinh(np.arcsinh((np.array([low, high]) - centre) / width).mean(axis=0))
    return middle
