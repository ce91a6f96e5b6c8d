"""Fine tables of the distribution of each hyperparameter on a settled grid, and of a sum of the two."""

import numpy as np

from shrinklab.inference.axes import Axis
from shrinklab.inference.interpolation import cumulative_probits, finer_logs, finer_positions
from shrinklab.inference.marginals.tabulated import CdfTable
from shrinklab.inference.quantities import Sum
from shrinklab.inference.sum_tables import FINER, SumOnGrid
from shrinklab.support.arrays import Floats, log_sum_exp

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

    def _values(self, axis: int) -> Floats:
        return self._axes[axis].value(finer_positions(self._positions[axis], FINER))

    def _of_axis(self, axis: int) -> CdfTable | None:
        if self._log_share.shape[axis] == 1:
            return None
        alone = self._log_share.shape[1 - axis] == 1
        log_marginal = (self._log_share if alone else log_sum_exp(self._log_share, 1 - axis)).ravel()
        finer = FINER
        if not alone and _has_kink(log_marginal):
            # Each line is smooth even where their sum is not, so the lines are made finer before they are summed.
            lines = finer_logs(self._log_share.swapaxes(axis, 1), _FINER_BY_LINE)
            log_marginal, finer = log_sum_exp(lines, 0)[0], FINER // _FINER_BY_LINE
        return CdfTable(self._values(axis), cumulative_probits(finer_logs(log_marginal, finer)))

    def _of_sum(self, terms: Sum) -> CdfTable | None:
        on_grid, (rows, columns) = (
            SumOnGrid(terms, self._log_share, (self._values(0), self._values(1))),
            self._log_share.shape,
        )
        if columns == 1:
            spread = self.of(0)
            return spread and CdfTable(on_grid.firsts + on_grid.seconds, spread.probits)
        return on_grid.table(self.of(1) if rows == 1 else None)
