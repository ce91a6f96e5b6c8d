"""An effect's whole posterior, from normals whose means are straight lines in mu.

There is a line for each spread and each point of a rule, with a normal at each of its values of mu: far too many to
search for quantiles. But one normal can stand for most lines, and many of the others are nearly the same, and merge.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from shrinklab.inference.axes import Axis
from shrinklab.inference.interpolation import finer_logs, finer_positions
from shrinklab.inference.lattice import OVERLAP, overlapping
from shrinklab.inference.marginals.base import Interleaved, Marginals
from shrinklab.inference.marginals.normal_mixture import NormalMixture
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints

LIGHTEST = 1e-9
# Lines merge if their means agree to this many widths, and their widths as `_width_cells` says.
_MEAN_CELL = 0.22
_WIDTH_CELL, _NARROWEST_CELL, _WIDEST_CELL = 0.15, 0.005, 0.12
# Equal keys have an equal sum with these weights, and others seldom do. If they do, fewer lines merge, and no more.
_SORTING = np.sqrt([2.0, 3.0, 5.0, 7.0])
_FINER = 3
# Ignoring this much skewness, or twice as much excess kurtosis, changes no probability by more than 0.0001.
_SKEWNESS = 1.5e-3
# Up to this many normals in a row cost less to search than to merge.
_FEW_NORMALS = 300
# A table of this many normals stays in the processor's cache while it is searched.
_TABLE_CELLS = 15_000
# A line needs finer steps if more weight than this lies where its normals do not overlap.
_NEGLIGIBLE = 2e-6


class Along:
    """Mu's axis, at these positions on the grid, which have these probabilities."""

    def __init__(self, axis: Axis, positions: Floats, weights: Floats) -> None:
        fine = axis.value(finer_positions(positions, _FINER))
        mu = fine[::_FINER]
        self.centre = float(mu[np.searchsorted(weights.cumsum(), 0.5)])
        # x is mu less its central value, in units of its breadth.
        self.breadth = float(2 * weights @ np.abs(mu - self.centre))
        self.fine_x = (fine - self.centre) / self.breadth
        self.x = self.fine_x[::_FINER]
        self.gaps = np.gradient(self.x)
        # On a settled grid, no feature of the density has a smaller SD than this.
        self.narrowest = 1.4 * self.gaps[weights > _NEGLIGIBLE].min()
        self._powers = np.vander(self.x, 5, increasing=True).T

    def lines(self, row: Ints, intercept: Floats, slope: Floats, variance: Floats, weights: Floats) -> "Lines":
        """From arrays of one shape. `weights` has one more axis, for the values of mu."""
        moments = self._powers @ weights.reshape(-1, len(self.x)).T
        return Lines(row.ravel(), intercept.ravel(), slope.ravel(), variance.ravel(), moments)


class Lines(NamedTuple):
    """On each line, the effect is Normal(intercept + slope * x, variance)."""

    # Which of the result's rows it belongs to.
    row: Ints
    intercept: Floats
    slope: Floats
    variance: Floats
    # Shape (5, lines): the weighted sums of x to the powers 0 to 4.
    moments: Floats

    def take(self, chosen: Ints) -> "Lines":
        arrays: list[Any] = [each.take(chosen, axis=-1) for each in self]
        return Lines(*arrays)


class LineMixture:
    """Gathers lines a batch at a time, and keeps only as much of them as their mixture needs."""

    def __init__(self, along: Along) -> None:
        self._along = along
        # Tables whose columns are normals, as (row, weight, mean, variance).
        self._normals: list[Floats] = []
        self._merged: list[tuple[Lines, Floats]] = []

    def add(self, lines: Lines, weights: Floats) -> None:
        """`weights` are those from which `Along.lines` made them."""
        chosen = np.flatnonzero(lines.moments[0] > LIGHTEST)
        lines = lines.take(chosen)
        if 0 < len(chosen) < _FEW_NORMALS * (np.ptp(lines.row) + 1):
            others = self._take_normals(lines)
            lines, chosen = lines.take(others), chosen[others]
        if len(chosen):
            self._merged.append(_merged(lines, weights.reshape(-1, weights.shape[-1]), chosen, self._along))

    def _take_normals(self, lines: Lines) -> Ints:
        """One normal stands for each line to whose width mu adds little. Gives the places of the other lines."""
        mass = lines.moments[0]
        centre, second, third, fourth = lines.moments[1:] / mass
        square = centre * centre
        fourth = fourth - centre * (4 * third - centre * (6 * second - 3 * square))
        third, second = third - centre * (3 * second - 2 * square), np.maximum(second - square, 0)
        variance = lines.variance + lines.slope**2 * second
        unit = np.minimum(lines.slope**2 / (variance + 1e-300), 1e120)
        skewness, kurtosis = np.abs(third) * np.sqrt(unit), np.abs(fourth - 3 * second**2) * unit
        misfit = (skewness + kurtosis / 2) * unit
        # A light line may err more, since it adds less to any probability.
        allowed = _SKEWNESS * np.maximum(np.cbrt(mass.mean() / mass), 1)
        is_normal = (fourth * unit**2 < 0.3) & (misfit < allowed)
        normals = np.array([lines.row, mass, lines.intercept + lines.slope * centre, variance])
        self._normals.append(normals.compress(is_normal, axis=1))
        return np.flatnonzero(~is_normal)

    def mixture(self, mean: Floats, sd: Floats) -> Marginals:
        """The mixture of all the lines' normals, made smooth. Each row's mean and SD are already known."""
        if self._merged:
            batches, weights = zip(*self._merged, strict=True)
            lines = Lines(*map(np.hstack, zip(*batches, strict=True)))
            if len(others := self._take_normals(lines)):
                self._spread_out(lines.take(others), np.vstack(weights)[others])
        normals = np.hstack(self._normals)
        row = normals[0].astype(np.int16)
        normals, counts = normals[1:].take(np.argsort(row, kind="stable"), axis=1), np.bincount(row)
        return _side_by_side(normals, counts.cumsum() - counts, counts, mean, sd)

    def _spread_out(self, lines: Lines, weights: Floats) -> None:
        """A normal for each value of mu, or for finer steps where those would not overlap."""
        along, (row, intercept, slope, variance, (mass, *_)) = self._along, lines
        sds = np.sqrt(variance)[:, None]
        apart = np.vecdot(weights, sds < OVERLAP * np.abs(slope[:, None]) * along.gaps) > _NEGLIGIBLE
        fine_weights = np.exp(finer_logs(np.log(weights[apart] + 1e-300), _FINER))
        gaps = slope[apart, None] * np.diff(along.fine_x)
        smooth, widened = overlapping(fine_weights, gaps, sds[apart], np.exp(LOG_HUGE))
        for chosen, at, masses, widths in (
            (~apart, along.x, weights[~apart], sds[~apart].repeat(len(along.x), axis=1)),
            (apart, along.fine_x, smooth * mass[apart, None], widened),
        ):
            line, node = np.nonzero(heavy := masses > 10 * LIGHTEST)
            means = intercept[chosen][line] + slope[chosen][line] * at[node]
            self._normals.append(np.array([row[chosen][line], masses[heavy], means, widths[heavy] ** 2]))


def _merged(lines: Lines, weights: Floats, places: Ints, along: Along) -> tuple[Lines, Floats]:
    """Fewer lines, and their weights. Each is fitted by least squares to those it replaces, and keeps their variance.

    `places` says which row of `weights` belongs to each line.
    """
    log_width = np.log(lines.variance + (lines.slope * along.narrowest) ** 2 + 1e-300) / 2
    width_cell = _width_cells(lines.row, lines.moments[0], log_width)
    width = np.rint(log_width / width_cell) * width_cell
    cell = _MEAN_CELL * np.exp(width)
    keys = np.array([np.rint(lines.slope / cell), np.rint(lines.intercept / cell), width, lines.row])
    order = np.argsort(_SORTING @ keys)
    keys = keys.take(order, axis=1)
    is_first = np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0))
    starts, group = np.flatnonzero(is_first), is_first.cumsum() - 1
    row, intercept, slope, variance, (mass, first, second, *_) = lines.take(order)
    # Measured from the first line of each group, the sums of squares lose no digits.
    shift, tilt = intercept - intercept[starts][group], slope - slope[starts][group]
    moved, crossed = shift * mass + tilt * first, shift * first + tilt * second
    sums = np.add.reduceat([moved, crossed, shift * moved + tilt * crossed + variance * mass], starts, axis=1)
    members = (np.ones(len(order)), places[order], np.append(starts, len(order)))
    weights = sparse.csr_array(members, (len(starts), len(weights))) @ weights
    firsts = along.lines(row[starts], intercept[starts], slope[starts], variance[starts], weights)
    moments = firsts.moments
    (mean_x, mean_square_x), (mean_y, mean_xy, mean_square_y) = moments[1:3] / moments[0], sums / moments[0]
    covariance = mean_xy - mean_x * mean_y
    fitted = covariance / np.maximum(mean_square_x - mean_x**2, (along.narrowest / 14) ** 2)
    left = np.maximum(mean_square_y - mean_y**2 - fitted * covariance, 0)
    through = firsts.intercept + (mean_y - fitted * mean_x)
    return Lines(firsts.row, through, firsts.slope + fitted, left, moments), weights


def _width_cells(row: Ints, mass: Floats, log_width: Floats) -> Floats:
    """For each line: how closely, in logs, the widths of others must agree with its own.

    Where widths rise or fall with means, merging loses skewness: about the cell squared, over how much widths vary.
    The loss counts in proportion to a line's weight, so heavy lines get smaller cells, and light ones larger.
    """
    total = np.bincount(row, mass) + 1e-300
    distances = np.abs(log_width - (np.bincount(row, mass * log_width) / total)[row])
    usual = (_WIDTH_CELL * np.sqrt(np.bincount(row, mass * distances) / total)).clip(_NARROWEST_CELL, _WIDEST_CELL)
    doublings = np.rint(np.log2(mass.mean() / mass) / 3).clip(-1, 3)
    cells: Floats = np.minimum(usual[row] * np.exp2(doublings), _WIDEST_CELL)
    return cells


def _side_by_side(normals: Floats, starts: Ints, counts: Ints, mean: Floats, sd: Floats) -> Marginals:
    """From a list of (weight, mean, variance), in which each row has a run, to tables.

    Short rows are filled up with weightless copies. So in a large table, the long rows are set apart.
    """
    is_long = counts > counts.mean()
    if len(counts) * counts.max() > _TABLE_CELLS and is_long.any():
        parts = (_side_by_side(normals, starts[at], counts[at], mean[at], sd[at]) for at in (is_long, ~is_long))
        return Interleaved(is_long, *parts)
    places = np.arange(counts.max())
    weights, means, variances = normals.take(starts[:, None] + np.minimum(places, counts[:, None] - 1), axis=1)
    weights *= places < counts[:, None]
    return NormalMixture(weights / weights.sum(axis=1, keepdims=True), means, variances, mean, sd)
