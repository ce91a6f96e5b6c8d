"""A posterior's nodes as whole lines, one for each spread, and no more of them than a summary needs."""

from functools import cached_property
from typing import Any

import numpy as np

from shrinklab.inference.conditional import Conditional
from shrinklab.inference.lattice import Lattice
from shrinklab.inference.local_scales.conditional import LocalConditional
from shrinklab.inference.local_scales.lines import Along
from shrinklab.inference.quadrature import roughness
from shrinklab.support.arrays import log_sum_exp

# Every second spread is enough if the grid's step is no longer than this, and their sum errs by less than this.
_THINNED_STEP, _THINNED_ERROR = 0.25, 2e-4
# In the tails a step covers ever more of log(spread). Only a small share may lie where it covers more than this.
_LONG_GAP, _SHARE_IN_LONG_GAPS = 0.35, 0.01


def local(given: Conditional) -> LocalConditional:
    assert isinstance(given, LocalConditional)
    return given


class Sheet:
    """The grid's rows that `down` picks, less the margins of mu in which no node matters."""

    def __init__(self, lattice: Lattice, down: slice = slice(None)) -> None:
        first, last = np.flatnonzero(lattice.live.any(axis=0))[[0, -1]]
        spread_axis, self._axis = lattice.density.axes
        self.log_spread = spread_axis.value(lattice.positions[0][down])
        self._positions, log_share = lattice.positions[1][first : last + 1], lattice.log_share[down, first : last + 1]
        self.log_weights = log_share - log_sum_exp(log_share, (0, 1))
        self.weights = np.exp(self.log_weights)
        self.given = local(lattice.density.given(self.log_spread[:, None], self._axis.value(self._positions)[None]))

    @cached_property
    def along(self) -> Along:
        return Along(self._axis, self._positions, self.weights.sum(axis=0))


def sheet_for(lattice: Lattice, *, difference: bool = False) -> Sheet:
    """The sheet with the fewest spreads that serve a unit's quantities, or else a difference."""
    kept: dict[object, Any] = lattice.kept
    if Sheet not in kept:
        first, last = np.flatnonzero(lattice.live.any(axis=1))[[0, -1]]
        strides = _strides(lattice)
        sheets = {stride: Sheet(lattice, slice(first, last + 1, stride)) for stride in set(strides)}
        kept[Sheet] = [sheets[stride] for stride in strides]
    sheet: Sheet = kept[Sheet][difference]
    return sheet


def _strides(lattice: Lattice) -> list[int]:
    """For a unit's quantities, and for a difference."""
    (spread_axis, mu_axis), (rows, columns) = lattice.density.axes, lattice.positions
    share = np.exp(lattice.log_share)
    if len(rows) == 1 or rows[1] - rows[0] > _THINNED_STEP or roughness(share.T, cycles=0.5) > _THINNED_ERROR:
        return [1, 1]
    log_spread, mu = spread_axis.value(rows), mu_axis.value(columns)
    in_long_gaps = share[1:].sum(axis=1) * (log_spread[1:] - log_spread[:-1] > _LONG_GAP)
    # Spreads far below mu's own uncertainty all look alike, except to a difference.
    distinct = log_spread[1:] > np.log((mu[1:] - mu[:-1]).min()) - 3
    return [2 if each < _SHARE_IN_LONG_GAPS else 1 for each in (in_long_gaps @ distinct, in_long_gaps.sum())]
