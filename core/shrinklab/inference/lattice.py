"""The nodes over which a posterior sums, and how to keep a mixture over them smooth."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from shrinklab.inference.axes import LogSdAxis
from shrinklab.inference.condensing import three_points
from shrinklab.inference.density import Density
from shrinklab.inference.hyperparameter_tables import HyperparameterTables
from shrinklab.inference.interpolation import finer_logs, finer_positions
from shrinklab.inference.marginals.base import Marginals
from shrinklab.inference.quadrature import Grid, roughness
from shrinklab.inference.quantities import Shrinkage
from shrinklab.support.arrays import Floats, Ints

# Neighbouring components blend into a smooth density when their SD is at least this share of the gap between them.
OVERLAP = 0.7
_FINER = 4
_LIGHTEST = 1e-10
_NEGLIGIBLE = 1e-6
_FEW_NODES = 2_000
# On each axis. With longer steps, shrinkage itself would change too much between the nodes that are left.
_LARGEST_THINNED_STEP = (0.2, 0.2)
# The share by which dropping every second node may change the total. The mean of a rare rate is far more sensitive.
_MOST_THINNING_ERROR = (2e-5, 2e-6)
# If the grid spans less of log(sigma) than this, three points serve each spread.
_PINNED = 0.75


class Lattice:
    """The nodes of a grid that carry weight, as a flat list with the model at each.

    Where the grid is finer than a sum needs, every second node is dropped. Where sigma is pinned down, three
    points stand for each line along it. The tables of CDFs still use every node.
    """

    def __init__(self, density: Density, grid: Grid) -> None:
        self.density, axes = density, density.axes
        peak = grid.log_mass.max()
        share = np.exp(np.maximum(grid.log_mass - peak, -100))
        total = share.sum()
        self.log_total: float = float(peak + math.log(total))
        log_share = grid.log_mass - self.log_total
        self._axes, self.positions, self.log_share = axes, (grid.first, grid.second), log_share
        self.live = grid.live
        # Costly distributions, by whatever key their quantity chooses.
        self.kept: dict[object, Marginals] = {}
        self.tables = HyperparameterTables(axes, self.positions, log_share)
        self._on_axes = log_spreads, seconds = axes[0].value(grid.first), axes[1].value(grid.second)
        self._pinned = isinstance(axes[1], LogSdAxis) and 1 not in share.shape and seconds[-1] - seconds[0] < _PINNED
        self.strides = (self._stride(0, share.T, total), 1 if self._pinned else self._stride(1, share, total))
        down, across = (slice(None, None, stride) for stride in self.strides)
        live = grid.live[down, across]
        self._live = live.any(axis=1, keepdims=True).repeat(3, axis=1) if self._pinned else live
        rows, columns = self._indices = self._live.nonzero()
        if self._pinned:
            second, log_weights = (each[self._live] for each in three_points(seconds, log_share[down]))
        else:
            second, log_weights = seconds[across][columns], log_share[down, across][live]
        self.given = density.given(log_spreads[down][rows], second)
        weights = np.exp(log_weights)
        self.weights: Floats = weights / (total := weights.sum())
        self.log_weights: Floats = log_weights - math.log(total)

    @property
    def bulk(self) -> "Lattice":
        """For probabilities and quantiles. They may need fewer nodes than moments that lie far out in a tail."""
        return self if len(self.weights) < _FEW_NODES else self._without_moments

    @cached_property
    def _without_moments(self) -> "Lattice":
        return Lattice(self.density, self.density.integrate())

    @cached_property
    def for_rare_shrinkage(self) -> "Lattice":
        """Where b is nearly always 0 or 1, its variance comes from spreads that may be too rare for the usual grid."""
        b = self.density.model.quantities["b"]
        assert isinstance(b, Shrinkage)
        return Lattice(self.density, self.density.integrate(log_factors=b.log_squares))

    def _stride(self, axis: int, lines: Floats, total: float) -> int:
        positions = self.positions[axis]
        if 1 in lines.shape or positions[1] - positions[0] > _LARGEST_THINNED_STEP[axis]:
            return 1
        return 2 if roughness(lines, cycles=0.5) < _MOST_THINNING_ERROR[axis] * total else 1

    @cached_property
    def _neighbours(self) -> dict[int, tuple[Ints | slice, Ints | slice]]:
        """For each axis that varies, the pairs of nodes that lie next to each other."""
        if self._pinned:
            return {1: (slice(0, None, 3), slice(2, None, 3)), 0: (slice(-3), slice(3, None))}
        if 1 in self._live.shape:
            return {int(self._live.shape[0] == 1): (slice(-1), slice(1, None))}
        number = np.cumsum(self._live).reshape(self._live.shape) - 1
        pairs: dict[int, tuple[Ints | slice, Ints | slice]] = {}
        for axis, live, nodes in ((1, self._live, number), (0, self._live.T, number.T)):
            both = live[:, :-1] & live[:, 1:]
            pairs[axis] = (nodes[:, :-1][both], nodes[:, 1:][both])
        return pairs

    def finer_lines(self, means: Floats, sds: Floats) -> tuple[Floats, Floats, Floats] | None:
        """More nodes for a mixture whose components are too narrow to overlap, or None if they do overlap.

        Such a mixture would be bumpy where the true posterior is smooth. The result is the weights, log(spread) and
        the second hyperparameter along whole lines of the grid, one line after another. Lines that would have gaps even
        on the whole grid get finer steps.
        """
        for axis, (this, following) in self._neighbours.items():
            these = means[:, this]
            # A gap that is only rounding error does not count.
            gaps = (np.abs(these - means[:, following]) - 4e-16 * np.abs(these)) * (2 * OVERLAP)
            widths = sds[:, this] + sds[:, following]
            # Thinned nodes must overlap with room to spare. The outer two of three points are over four steps apart.
            spare, steps = (1.5, 4) if self._pinned and axis else (self.strides[axis],) * 2
            if self.weights[this] @ (gaps * spare > widths).any(axis=0) > _NEGLIGIBLE:
                lines, apart = self._indices[1 - axis][this], (gaps > widths * steps).any(axis=0)
                weight = np.bincount(lines, self.weights[this] * apart, self._live.shape[1 - axis])
                refined = weight > _NEGLIGIBLE / len(weight)
                if self._pinned and not axis:
                    return self._three_lines(_FINER if refined.any() else 1)
                return self._lines(axis, refined)
        return None

    def _three_lines(self, finer: int) -> tuple[Floats, Floats, Floats]:
        """A line along the spread through each of the three points."""
        sigmas, logs = three_points(self._on_axes[1], finer_logs(self.log_share.T, finer).T)
        shares = np.exp(logs.T) / finer
        line, node = np.nonzero(shares > _LIGHTEST)
        log_spreads, weights = self._axes[0].value(finer_positions(self.positions[0], finer)), shares[line, node]
        return weights / weights.sum(), log_spreads[node], sigmas[node, line]

    def _lines(self, axis: int, refined: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
        across = slice(None, None, self.strides[1 - axis])
        log_share, others = self.log_share.swapaxes(axis, 1)[across], self._on_axes[1 - axis][across]
        fine_values = self._axes[axis].value(finer_positions(self.positions[axis], _FINER))
        parts = []
        for share, other, values in (
            (np.exp(log_share[~refined]), others[~refined], self._on_axes[axis]),
            (np.exp(finer_logs(log_share[refined], _FINER)) / _FINER, others[refined], fine_values),
        ):
            line, node = np.nonzero(share > _LIGHTEST)
            parts.append([share[line, node], other[line], values[node]])
        weights, other, along = np.hstack(parts)
        return (weights / weights.sum(), other, along) if axis else (weights / weights.sum(), along, other)


def overlapping(weights: Floats, gaps: Floats, sds: Floats, widest: Floats | float = np.inf) -> tuple[Floats, Floats]:
    """Weights and SDs that make a mixture along lines of nodes smooth, without changing its mean or variance.

    A component that is too narrow to reach its neighbours is widened. That adds variance, which is taken back by
    moving some weight from the neighbours onto it.

    `gaps` holds the distances between successive means. The gap from the end of one line to the start of the next is
    meaningless, but does no harm, because the nodes at a line's ends have almost no weight.
    """
    gaps = np.maximum(np.abs(np.hstack([gaps[:, :1], gaps, gaps[:, -1:]])), 1e-300)
    before, after = gaps[:, :-1], gaps[:, 1:]
    between = np.sqrt(before) * np.sqrt(after)
    wanted = np.minimum(OVERLAP * between, widest)
    # Taking weight from both neighbours in this ratio keeps the mean and removes just the added variance.
    taken = weights * ((wanted / between) ** 2 - (np.minimum(sds, wanted) / between) ** 2)
    from_before = taken * (after / (before + after))
    sharpened = weights + taken
    sharpened[:, :-1] -= from_before[:, 1:]
    sharpened[:, 1:] -= (taken - from_before)[:, :-1]
    sharpened = np.maximum(sharpened, 0)
    return sharpened / sharpened.sum(axis=1, keepdims=True), np.maximum(sds, wanted)
