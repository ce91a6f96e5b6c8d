"""Quantiles that lie in a nearly empty stretch, such as the median of a rate that is nearly always 0 or 1."""

from collections.abc import Callable

import numpy as np

from shrinklab.inference.conditional import Mixture
from shrinklab.inference.marginals.base import INTERVAL, Marginals
from shrinklab.support.arrays import Floats

# A table's probabilities err by less than this share of the nearer tail.
_DOUBT = 0.01
# A quantile is corrected if that would move it by more than this share of the SD or of the 95% interval.
_FAR = 0.01
_CORRECTIONS = 2


class Corrected(Marginals):
    """Tables of a mixture. Where their small errors move a quantile far, the mixture's own slow CDF corrects it."""

    def __init__(self, tables: Marginals, exact: Callable[[int], Mixture]) -> None:
        """`exact` gives the mixture of one row."""
        self._tables, self._exact, self.mean, self.sd = tables, exact, tables.mean, tables.sd

    def quantile(self, probabilities: Floats) -> Floats:
        tables, tails = self._tables, np.minimum(probabilities, 1 - probabilities)
        quantiles, width = tables.quantile(probabilities), np.minimum(self.sd, np.ptp(tables.quantile(INTERVAL), 1))
        moves = tables.quantile(probabilities + _DOUBT * np.minimum(tails, INTERVAL[0])) - quantiles
        for row, column in np.argwhere((moves > _FAR * width[:, None]) & (tails > 1e-3)):
            exact, level = self._exact(row), probabilities[[column]]
            # The table's error hardly changes along such a stretch, so it is enough to ask it for another level.
            for _ in range(_CORRECTIONS):
                level = level + probabilities[column] - (1 - exact.above(quantiles[row, [column]]))
                quantiles[row, column] = tables.quantile(level)[row, 0]
        return quantiles

    def below(self, values: Floats) -> Floats:
        return self._tables.below(values)

    def above(self, values: Floats) -> Floats:
        return self._tables.above(values)

    def density(self, values: Floats) -> Floats:
        return self._tables.density(values)

    def _prob_positive(self) -> float:
        return 1.0
