"""The distribution of a sum of two terms, one in each hyperparameter of a settled grid, such as the log of true_sd.

P(sum < knot) is read from each line's CDF along one axis, and added up over the other. A cubic joins the knots.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy import special

from shrinklab.inference.interpolation import cubic_between, finer_logs, rising_cubic
from shrinklab.inference.marginals.tabulated import CdfTable
from shrinklab.inference.quantities import Sum
from shrinklab.support.arrays import Floats, Ints, blocks, log_sum_exp

# Tables of the hyperparameters have so many points for each step of the grid.
FINER = 16
# There are about two knots for each node of either axis, up to a limit, and so many points between two knots.
_MOST_KNOTS, _BETWEEN_KNOTS = 3_000, 8
_TO_THE_CORNER = np.arange(1, 17) / 16
# Distances of knots from a spike. The mass within one grows only as its square root.
_BELOW_A_SPIKE = np.geomspace(1e-13, 1, 200)
# A line's own CDF is read by cubics, which need few points.
_LINE_FINER = 3
_LIGHTEST_LINE = 1e-10
# Between the odd and the even lines. The error of their sum is at most about half of it, and usually far less.
_MOST_DISAGREEMENT = 2e-4
_SIGNS = np.array([[1.0, 1.0], [1.0, -1.0]])


class SumOnGrid:
    """`log_share` is each node's share of the mass, and `values` each axis's hyperparameter, `FINER` times finer."""

    def __init__(self, terms: Sum, log_share: Floats, values: tuple[Floats, Floats]) -> None:
        self._terms, self._log_share, self._values = terms, log_share, values
        self.firsts, self.seconds = terms.spread_term(values[0]), terms.second_term(values[1])

    def table(self, second: CdfTable | None) -> CdfTable | None:
        """None if the sum has only one value. `second` is that hyperparameter's table, if the spread is known."""
        if self.firsts[-1] == -np.inf or len(knots := self._knots()) == 1:
            return None
        if second:
            low, high = self._terms.second_above(knots - self.firsts)
            below: Floats = second.cdf(low) + (1 - second.cdf(high))
        else:
            for attempt, gap in self._attempts(knots):
                below = attempt
                if np.abs(gap).max() < _MOST_DISAGREEMENT:
                    break
        return CdfTable(*rising_cubic(knots, CdfTable.of(knots, below).probits, _BETWEEN_KNOTS))

    def _knots(self) -> Floats:
        """The sums along the two lines through the likeliest node, and on to the least and the largest."""
        firsts, seconds, log_share = self.firsts, self.seconds, self._log_share
        row, column = (FINER * each for each in divmod(int(log_share.argmax()), log_share.shape[1]))
        stride = FINER // 4 * (1 + 2 * sum(log_share.shape) // _MOST_KNOTS)
        # Knots crowd where the first term levels off. On a line itself, they would see only that line's slope.
        sums = [firsts[::stride] + seconds[max(column - 1, 0)], firsts[row] + seconds[::stride]]
        top = seconds.argmax()
        least, most = firsts[0] + seconds.min(), firsts[-1] + seconds[top]
        if 0 < top < len(seconds) - 1 and log_share[:, top // FINER].max() > -15:
            # Where the second term peaks it stands still, so the sum's density has a spike.
            ridge = firsts + self._terms.highest_second
            most, blur = ridge[-1], ridge[row] - ridge[max(row - 1, 0)]
            sums += [ridge[::stride], ridge[row] - _BELOW_A_SPIKE[blur < _BELOW_A_SPIKE]]
        inner = np.sort(np.concatenate(sums))[::2]
        low, high = (end + (corner - end) * _TO_THE_CORNER for end, corner in ((inner[0], least), (inner[-1], most)))
        knots = np.concatenate([low[::-1], inner, high])
        # Between knots that all but coincide, a slope would be rounding error.
        return np.concatenate([knots[:-1][knots[1:] - knots[:-1] > 1e-11 * min(most - least, 1)], knots[-1:]])

    def _attempts(self, knots: Floats) -> Iterator[tuple[Floats, Floats]]:
        """P(sum < knot) in ever costlier ways, each with the gap between its even and its odd lines."""
        # The spread is usually the less certain of the two, and it is then enough to read along that.
        below, gap = self._along_spread(self._log_share, self.seconds[::FINER], knots, _LINE_FINER)
        yield below, gap
        # Add the lines halfway between. Their masses are scaled to the same total, so that the CDF still ends at 1.
        halfway = finer_logs(self._log_share, 2)[:, 1::2]
        halfway -= log_sum_exp(halfway, (0, 1))
        between = self._along_spread(halfway, self.seconds[FINER // 2 :: FINER], knots, _LINE_FINER)[0]
        yield (below + between) / 2, (below - between) / 2
        for finer in (2, 4, 8):
            below, gap = self._along_both(knots, finer)
            yield below, gap

    def _along_spread(self, log_share: Floats, seconds: Floats, knots: Floats, finer: int) -> Floats:
        """Two rows: the mass below each knot, and that of the even lines less that of the odd ones."""
        sums = np.zeros((2, len(knots)))
        for lines in _Lines.of(log_share.T, self._values[0], seconds, finer, len(knots)):
            sums += lines.signs @ lines.below(self._terms.log_spread_at(knots - lines.others))
        return sums

    def _along_both(self, knots: Floats, finer: int) -> Floats:
        """The same on a finer grid. Adding up is accurate only along an axis where the sum changes slowly.

        So each node's mass is split between the two ways, mostly to the one that reads CDFs along the other axis.
        """
        log_share = finer_logs(finer_logs(self._log_share.T, finer).T, finer)
        log_share -= log_sum_exp(log_share, (0, 1))
        firsts, seconds = self.firsts[:: FINER // finer], self.seconds[:: FINER // finer]
        log_odds = 4 * (_log_steps(firsts)[:, None] - _log_steps(seconds))
        by_spread = log_share + special.log_expit(log_odds)
        sums = self._along_spread(by_spread, seconds, knots, 8 // finer)
        for lines in _Lines.of(by_spread - log_odds, self._values[1], firsts, 8 // finer, len(knots)):
            low, high = self._terms.second_above(knots - lines.others)
            sums += lines.signs @ (lines.masses - lines.below(high) + lines.below(low))
        return sums


def _log_steps(terms: Floats) -> Floats:
    """The log of how much a term changes around each node."""
    steps = np.abs(terms[1:] - terms[:-1])
    around: Floats = np.concatenate([2 * steps[:1], steps[:-1] + steps[1:], 2 * steps[-1:]])
    return np.log(np.maximum(around, 1e-13))


class _Lines:
    """Lines of nodes, each with its mass, its CDF along one axis, and the other axis's term on it in `others`.

    `values` holds the first axis's hyperparameter at even positions from one end of a line to the other. The two rows
    of `signs` add up the lines, and subtract the odd ones from the even ones.
    """

    @classmethod
    def of(cls, log_share: Floats, values: Floats, others: Floats, finer: int, cuts: int) -> Iterator[Self]:
        """The lines that matter, in blocks that stay in the processor's cache when each is read at so many cuts."""
        masses = np.exp(log_share).sum(axis=1)
        (heavy,) = np.nonzero(masses > _LIGHTEST_LINE)
        for part in blocks(len(heavy), 12 * cuts):
            lines = heavy[part]
            yield cls(finer_logs(log_share[lines], finer), masses[lines, None], values, others[lines, None], lines)

    def __init__(self, logs: Floats, masses: Floats, values: Floats, others: Floats, numbers: Ints) -> None:
        self.masses, self.others, self._values, self.signs = masses, others, values, _SIGNS[:, numbers % 2]
        self._slopes = np.exp(logs)
        self._slopes *= masses / self._slopes.sum(axis=1, keepdims=True)
        # The trapezoid rule, corrected for the density's slope.
        self._totals = self._slopes.cumsum(axis=1) - self._slopes / 2
        self._totals[:, 1:-1] -= (self._slopes[:, 2:] - self._slopes[:, :-2]) / 24
        self._totals[:, 0], self._totals[:, -1:] = 0, masses

    def below(self, cuts: Floats) -> Floats:
        """Each line's mass below its own row of cuts, or below one cut for all."""
        lines, count = self._totals.shape
        places = np.interp(cuts, self._values, np.arange(len(self._values)) * ((count - 1) / (len(self._values) - 1)))
        cells = np.minimum(places.astype(int), count - 2)
        at, totals, slopes = cells + count * np.arange(lines)[:, None], self._totals.ravel(), self._slopes.ravel()
        return cubic_between(totals[at], totals[1:][at], slopes[at], slopes[1:][at], places - cells)
