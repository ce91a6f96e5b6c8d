"""Fine tables of the distribution of each hyperparameter on a settled grid, and of a sum of the two."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy import special

from shrinklab.inference.axes import Axis
from shrinklab.inference.interpolation import (
    cubic_between,
    cumulative_probits,
    finer_logs,
    finer_positions,
    rising_cubic,
)
from shrinklab.inference.marginals.tabulated import CdfTable
from shrinklab.inference.quantities import Sum
from shrinklab.support.arrays import Floats, blocks, log_sum_exp

_FINER = 16
# A line's own CDF is read by cubics, which need fewer points.
_LINE_FINER = 4
# A sum's distribution is worked out at knots, about two for each node of either axis. A cubic fills in between them.
_MOST_KNOTS, _BETWEEN_KNOTS = 3_000, 8
_TOP_KNOTS = np.linspace(0, 1, 33)[1:]
_LIGHTEST_LINE = 1e-10
# Between the odd and the even lines. The error of their sum is about its square, or less.
_MOST_DISAGREEMENT = 2e-4
# A normal score errs by up to about a fortieth of the log density's mean eighth difference.
_EIGHTH_DIFFERENCE, _MOST_KINK = np.array([1.0, -8, 28, -56, 70, -56, 28, -8, 1]), 0.01
_FINER_BY_LINE = 4


def _has_kink(log_shares: Floats) -> bool:
    """Whether polynomials would overshoot between the nodes, as they do where a steep peak meets a long shelf."""
    differences = np.correlate(log_shares, _EIGHTH_DIFFERENCE)
    return len(log_shares) > 8 and bool(np.abs(differences) @ np.exp(log_shares[4:-4]) > _MOST_KINK)


class HyperparameterTables:
    """Makes each table when it is first asked for, and keeps it."""

    def __init__(self, axes: tuple[Axis, Axis], positions: tuple[Floats, Floats], log_share: Floats) -> None:
        self._axes, self._positions, self._log_share = axes, positions, log_share
        self._made: dict[int | Sum, CdfTable | None] = {}

    def of(self, variable: int | Sum) -> CdfTable | None:
        """The table of an axis's hyperparameter or of a sum. None if the priors leave it only one value."""
        if variable not in self._made:
            self._made[variable] = self._of_sum(variable) if isinstance(variable, Sum) else self._of_axis(variable)
        return self._made[variable]

    def _values(self, axis: int, finer: int, shift: float = 0) -> Floats:
        return self._axes[axis].value(finer_positions(self._positions[axis], finer) + shift)

    def _of_axis(self, axis: int) -> CdfTable | None:
        if self._log_share.shape[axis] == 1:
            return None
        alone = self._log_share.shape[1 - axis] == 1
        log_marginal = (self._log_share if alone else log_sum_exp(self._log_share, 1 - axis)).ravel()
        finer = _FINER
        if not alone and _has_kink(log_marginal):
            # Each line is smooth even where their sum is not, so the lines are made finer before they are summed.
            lines = finer_logs(self._log_share.swapaxes(axis, 1), _FINER_BY_LINE)
            log_marginal, finer = log_sum_exp(lines, 0)[0], _FINER // _FINER_BY_LINE
        return CdfTable(self._values(axis, _FINER), cumulative_probits(finer_logs(log_marginal, finer)))

    def _of_sum(self, terms: Sum) -> CdfTable | None:
        if 1 in self._log_share.shape:
            return self._of_one_term(terms)
        log_share, values = self._log_share, (self._values(0, _FINER), self._values(1, _FINER))
        firsts, seconds = terms.spread_term(values[0]), terms.second_term(values[1])
        # The sums along the two lines through the likeliest node, and on up to the largest.
        row, column = divmod(int(log_share.argmax()), log_share.shape[1])
        stride = _FINER // 4 * (1 + 2 * sum(log_share.shape) // _MOST_KNOTS)
        sums = np.concatenate([firsts[::stride] + seconds[_FINER * column], firsts[_FINER * row] + seconds[::stride]])
        sums.sort()
        knots = np.unique(np.concatenate([sums[::2], sums[-1] + (firsts[-1] + seconds.max() - sums[-1]) * _TOP_KNOTS]))
        # P(sum < knot) is read from each line's CDF along one axis, and added up over the other.
        below = self._along_spread(terms, values[0], seconds, knots)
        if below is None:
            below = self._along_both(terms, values, knots)
        return CdfTable(*rising_cubic(knots, CdfTable.of(knots, below).probits, _BETWEEN_KNOTS))

    def _of_one_term(self, terms: Sum) -> CdfTable | None:
        """Where the priors fix the other term, or both."""
        if (second := self.of(1)) is None:
            spread, shift = self.of(0), terms.second_term(self._values(1, 1))
            return spread and CdfTable(terms.spread_term(spread.values) + shift, spread.probits)
        shift, values = terms.spread_term(self._values(0, 1)), np.unique(terms.second_term(second.values))
        low, high = terms.second_above(values)
        return CdfTable.of(shift + values, second.cdf(low) + (1 - second.cdf(high))) if shift > -np.inf else None

    def _along_spread(self, terms: Sum, log_spreads: Floats, seconds: Floats, knots: Floats) -> Floats | None:
        """Usually enough, as the spread is the less certain of the two. None if the odd and even lines disagree."""

        def on_lines(log_share: Floats, others: Floats) -> Floats:
            parts = _Lines.of(log_share.T, log_spreads, others, _LINE_FINER, len(knots))
            return np.concatenate([lines.below(terms.log_spread_at(knots - lines.others)) for lines in parts])

        own = on_lines(self._log_share - log_sum_exp(self._log_share, (0, 1)), seconds[::_FINER])
        below: Floats = own.sum(axis=0)
        if np.abs(2 * own[::2].sum(axis=0) - below).max() < _MOST_DISAGREEMENT:
            return below
        # Add the lines halfway between. Their masses are scaled to the same total, so that the CDF still ends at 1.
        halfway = finer_logs(self._log_share, 2)[:, 1::2]
        between = on_lines(halfway - log_sum_exp(halfway, (0, 1)), seconds[_FINER // 2 :: _FINER]).sum(axis=0)
        return (below + between) / 2 if np.abs(below - between).max() < 2 * _MOST_DISAGREEMENT else None

    def _along_both(self, terms: Sum, values: tuple[Floats, Floats], knots: Floats) -> Floats:
        """Adding up is accurate only along an axis where the sum changes slowly.

        So each node's mass is split between the two ways, mostly to the one that reads CDFs along the other axis.
        """
        half, finer = _FINER // 2, 4
        log_share = finer_logs(finer_logs(self._log_share.T, 2).T, 2)
        log_share -= log_sum_exp(log_share, (0, 1))
        log_odds = 4 * (self._log_steps(terms, 0)[:, None] - self._log_steps(terms, 1))
        by_spread = log_share + special.log_expit(log_odds)
        by_second, below = by_spread - log_odds, np.zeros(len(knots))
        firsts, seconds = terms.spread_term(values[0][::half]), terms.second_term(values[1][::half])
        for lines in _Lines.of(by_spread.T, values[0], seconds, finer, len(knots)):
            below += lines.below(terms.log_spread_at(knots - lines.others)).sum(axis=0)
        for lines in _Lines.of(by_second, values[1], firsts, finer, len(knots)):
            low, high = terms.second_above(knots - lines.others)
            below += (lines.masses - lines.below(high) + lines.below(low)).sum(axis=0)
        return below

    def _log_steps(self, terms: Sum, axis: int) -> Floats:
        """The log of how much an axis's term changes around each node of a grid twice as fine."""
        half_step, term = float(np.diff(self._positions[axis][:2])[0]) / 2, (terms.spread_term, terms.second_term)[axis]
        around = [term(self._values(axis, 2, side * half_step)) for side in (-1, 0, 1)]
        log_steps: Floats = np.log(np.maximum(np.abs(np.diff(around, axis=0)).sum(axis=0), 1e-13))
        return log_steps


class _Lines:
    """Lines of nodes, each with its mass, its CDF along one axis, and the other axis's term on it in `others`.

    `values` holds the first axis's hyperparameter at even positions from one end of a line to the other.
    """

    @classmethod
    def of(cls, log_share: Floats, values: Floats, others: Floats, finer: int, cuts: int) -> Iterator[Self]:
        """The lines that matter, in blocks that stay in the processor's cache when each is read at so many cuts."""
        masses = np.exp(log_share).sum(axis=1, keepdims=True)
        heavy = np.flatnonzero(masses > _LIGHTEST_LINE)
        for part in blocks(len(heavy), 12 * cuts):
            lines = heavy[part]
            yield cls(finer_logs(log_share[lines], finer), masses[lines], values, others[lines, None])

    def __init__(self, logs: Floats, masses: Floats, values: Floats, others: Floats) -> None:
        self.masses, self.others, self._values = masses, others, values
        heights = np.exp(logs - logs.max(axis=1, keepdims=True))
        self._slopes = heights * (self.masses / heights.sum(axis=1, keepdims=True))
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
