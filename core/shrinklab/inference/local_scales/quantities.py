"""The quantities that depend on a unit's local scale. Their summaries sum over the grid and the unit's rule at once."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import interpolate

from shrinklab.inference.conditional import Conditional
from shrinklab.inference.cuts import Cuts
from shrinklab.inference.hyperparameter_tables import HyperparameterTables
from shrinklab.inference.interpolation import cumulative_probits, finer_positions
from shrinklab.inference.lattice import Lattice
from shrinklab.inference.local_scales.conditional import LocalConditional
from shrinklab.inference.local_scales.lines import LIGHTEST, LineMixture
from shrinklab.inference.local_scales.points import Points
from shrinklab.inference.local_scales.sheet import Sheet, local, sheet_for
from shrinklab.inference.marginals.base import Known, Marginals
from shrinklab.inference.marginals.tabulated import CdfTable, Power, Tabulated
from shrinklab.inference.quantities import Effect, Shrinkage
from shrinklab.inference.summaries import SelfSummarising, effect_on_grid, with_infinite_moments
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints, blocks, exp_or_inf, log_sum_exp

_FINER, _MOST_KEPT = 6, 5
# A smaller SD of b may come from rare local scales, or among this few units from rare values of mu and the spread.
_SMALL_SD, _FEW_UNITS = 0.05, 10


@dataclass(frozen=True, eq=False, kw_only=True)
class LocalEffect(Effect, SelfSummarising):
    """A unit's theta, the difference between two, or a new unit's theta."""

    costly: bool = True

    def marginals(self, lattice: Lattice, units: Ints) -> Marginals:
        # One view of two units asks for the same few distributions several times over.
        if len(units) > 2 or len(lattice.kept) > _MOST_KEPT:
            return self._marginals(lattice, units)
        if (key := (self.name, *units.tolist())) not in lattice.kept:
            lattice.kept[key] = self._marginals(lattice, units)
        return lattice.kept[key]

    def _marginals(self, lattice: Lattice, units: Ints) -> Marginals:
        if lattice.given.log_spread[0] == -np.inf:
            rows = len(units) if self.per == "unit" else 1
            return Known(np.zeros(1)) if self.per == "pair" else effect_on_grid(lattice, "mu", rows)
        sheet = sheet_for(lattice, difference=self.per == "pair")
        lines = LineMixture(sheet.along)
        if self.per == "model":
            mean, sd = _new(sheet, lattice, lines)
        else:
            mean, sd = (_thetas if self.per == "unit" else _difference)(sheet, units, lines)
        return lines.mixture(*with_infinite_moments(lattice.density, self.name, units, mean, sd))

    def means(self, lattice: Lattice, units: Ints) -> Floats:
        return _thetas(sheet_for(lattice), units)[0]


def _thetas(sheet: Sheet, units: Ints, lines: LineMixture | None = None) -> tuple[Floats, Floats]:
    """Their means and SDs. Like `_difference` and `_new`, it also adds to `lines`."""
    (mean, variance), along = np.empty((2, len(units))), sheet.along
    for places, _, points in sheet.given.batches(units):
        weights, slope = points.shares(sheet.weights), points.shrinkage * along.breadth
        departure, row = points.kept * (points.estimate - along.centre), places.repeat(slope[0].size)
        found = along.lines(row, along.centre + departure, slope, points.variance, weights)
        mass, first, second = found.moments[:3].reshape(3, *slope.shape)
        mean[places] = (departure * mass + slope * first).sum(axis=(1, 2))
        gap = departure - mean[places, None, None]
        variance[places] = ((gap**2 + points.variance) * mass + slope * (2 * gap * first + slope * second)).sum((1, 2))
        if lines:
            lines.add(found, weights)
    return along.centre + mean, np.sqrt(variance)


def _difference(sheet: Sheet, units: Ints, lines: LineMixture) -> tuple[Floats, Floats]:
    first, second = _Side.of(sheet, units[0]), _Side.of(sheet, units[1])
    # Given a node the two are independent, so their means and variances there simply combine.
    means, variances = zip(first.moments(sheet), second.moments(sheet), strict=True)
    mean = np.sum(sheet.weights * (gap := means[0] - means[1]))
    sd = np.sqrt(np.sum(sheet.weights * (sum(variances) + (gap - mean) ** 2)))
    _add_pairs(sheet, first, second, lines)
    return np.array([mean]), np.array([sd])


class _Side(NamedTuple):
    """One of two units. The arrays have the axes (lines, points), and `shares` then has the values of mu."""

    distance: float
    shares: Floats
    kept: Floats
    variance: Floats

    @classmethod
    def of(cls, sheet: Sheet, unit: int) -> Self:
        points = sheet.given.points(np.array([unit]))
        arrays = (each[0].swapaxes(0, 1) for each in (points.shares(), points.kept, points.variance))
        return cls(points.estimate.item() - sheet.along.centre, *arrays)

    def moments(self, sheet: Sheet) -> tuple[Floats, Floats]:
        """The mean and variance of theta - mu at each node."""
        distance, kept = self.distance - sheet.along.x * sheet.along.breadth, self.kept[:, None] @ self.shares
        scatter = np.einsum("lpm,lpm->lm", self.shares, (self.kept[..., None] - kept) ** 2) * distance**2
        return kept[:, 0] * distance, (self.variance[:, None] @ self.shares)[:, 0] + scatter


def _add_pairs(sheet: Sheet, first: _Side, second: _Side, lines: LineMixture) -> None:
    """A line for each pair of points that matters. They are merged as they come, since there can be millions."""
    one, other, along = first.shares * sheet.weights[:, None], second.shares, sheet.along
    # Far-out points may serve the moments, but weigh nothing here.
    ends = [np.flatnonzero(each.sum(axis=(0, 2)) > LIGHTEST)[-1] + 1 for each in (one, other * sheet.weights[:, None])]
    one, other = one[: np.flatnonzero(sheet.weights.sum(axis=1) > LIGHTEST)[-1] + 1, : ends[0]], other[:, : ends[1]]
    other = other[: len(one)]
    for block in blocks(len(one), one.shape[1] * other.shape[1]):
        heavy = np.argwhere(one[block] @ other[block].swapaxes(1, 2) > LIGHTEST) + np.array([block.start, 0, 0])
        for line, this, that in (heavy[part].T for part in blocks(len(heavy), len(along.x) // 4)):
            these, those = first.kept[line, this], second.kept[line, that]
            intercept = these * first.distance - those * second.distance
            variance = first.variance[line, this] + second.variance[line, that]
            weights, slope = one[line, this] * other[line, that], (those - these) * along.breadth
            lines.add(along.lines(np.zeros_like(line), intercept, slope, variance, weights), weights)


def _new(sheet: Sheet, lattice: Lattice, lines: LineMixture) -> tuple[Floats, Floats]:
    scales, along, mu = sheet.given.scales, sheet.along, effect_on_grid(lattice, "mu")
    shares, log_stretch = scales.population()
    line, point = np.nonzero(np.outer(sheet.weights.sum(axis=1), shares) > LIGHTEST)
    variance = np.exp(2 * np.minimum(sheet.log_spread[line] + log_stretch[point], LOG_HUGE))
    ones, weights = np.ones(len(line)), sheet.weights[line] * shares[point, None]
    lines.add(along.lines(np.zeros_like(line), along.centre * ones, along.breadth * ones, variance, weights), weights)
    log_square = log_sum_exp(lattice.log_weights + 2 * lattice.given.log_spread, 0)
    return mu.mean.copy(), np.hypot(mu.sd, exp_or_inf((log_square + math.log(scales.population_variance)) / 2))


@dataclass(frozen=True, eq=False, kw_only=True)
class _OfLocalScale(SelfSummarising):
    """Known once the spread and the unit's local scale are."""

    costly: bool = True

    def exceedance(self, units: Ints, threshold: float, given: Conditional, cuts: Cuts) -> list[Floats]:
        """A rule's points are too few to place a threshold among, so the check fails and each prior is fitted alone."""
        return [np.full((1, 1, 1, 1), np.nan)] * 2


@dataclass(frozen=True, eq=False, kw_only=True)
class LocalShrinkage(_OfLocalScale):
    """b. `known` says how it follows from log(spread) and the log of the local scale."""

    known: Shrinkage

    def mean_at(self, given: Conditional, units: Ints) -> Floats:
        points = local(given).points(units)
        return local(given).average(points, points.shrinkage)

    def means(self, lattice: Lattice, units: Ints) -> Floats:
        # A plain mean needs only every second value of mu.
        sheet, means = sheet_for(lattice), np.empty(len(units))
        given, weights = sheet.given, sheet.weights[:, ::2]
        halved = LocalConditional(given.scales, given.centring, given.log_spread, given.second[:, ::2])
        for places, _, points in halved.batches(units):
            means[places] = (points.masses(weights / weights.sum()) * points.shrinkage).sum(axis=(1, 2))
        return means

    def marginals(self, lattice: Lattice, units: Ints) -> Marginals:
        sheet, tables, (mean, sd) = Sheet(lattice), [], np.empty((2, len(units)))
        for place, unit in enumerate(units):
            points = sheet.given.points(units[[place]], finer=2)
            weights, b = points.shares(sheet.weights)[0].sum(axis=2).T, points.shrinkage[0].T
            mean[place], sd[place] = _moments(weights, b)
            if 0 < sd[place] < _SMALL_SD:
                mean[place], sd[place] = _rare_moments(lattice, units[[place]], mean[place], sd[place])
            axes = (lattice.density.axes[0], sheet.given.scales.axis(unit))
            positions = (lattice.positions[0], points.positions[0])
            tables.append(HyperparameterTables(axes, positions, np.log(weights + 1e-300)).of(self.known.of))
        if None in tables:
            return Known(mean)
        return Tabulated([table for table in tables if table], self.known.link_for(units), mean, sd)


def _moments(weights: Floats, values: Floats) -> tuple[float, float]:
    mean = float(np.sum(weights * values))
    return mean, math.sqrt(np.sum(weights * (values - mean) ** 2))


def _rare_moments(lattice: Lattice, unit: Ints, mean: float, sd: float) -> tuple[float, float]:
    """From a rough mean and SD of b, the right ones, on a rule and a grid that reach as far as its variance does."""

    def points_of(given: LocalConditional) -> Points:
        return given.points(unit, finer=2, count=given.scales.count_for_b(unit, given.log_spread))

    def log_square(given: Conditional) -> list[Floats]:
        points = points_of(local(given))
        return [np.log(sd**2 + local(given).average(points, (points.shrinkage - mean) ** 2)[0] + 1e-300)]

    if len(lattice.density.model.data) <= _FEW_UNITS:
        lattice = Lattice(lattice.density, lattice.density.integrate(log_factors=log_square))
    sheet = Sheet(lattice)
    points = points_of(sheet.given)
    return _moments(points.shares(sheet.weights).sum(axis=3), points.shrinkage)


@dataclass(frozen=True, eq=False, kw_only=True)
class LocalScale(_OfLocalScale):
    """The local scale itself, such as a group's own sigma."""

    def mean_at(self, given: Conditional, units: Ints) -> Floats:
        points = local(given).points(units)
        return local(given).average(points, np.exp(np.minimum(points.rule.log_scale, LOG_HUGE))[..., None])

    def marginals(self, lattice: Lattice, units: Ints) -> Marginals:
        sheet, (mean, sd) = sheet_for(lattice), np.empty((2, len(units)))
        scales, tables = sheet.given.scales, dict[int, CdfTable]()
        for places, _, points in sheet.given.batches(units, finer=2):
            log_scale = points.rule.log_scale
            if log_scale.shape[1] == 1:
                return Known(np.full(len(units), np.exp(log_scale[0, 0])))
            # In logs throughout: far out, a huge value times a tiny weight can still matter.
            logs = points.log_joint()
            logs += sheet.log_weights - _log_total(logs.copy(), 1)
            log_weights = _log_total(logs, (2, 3))[..., 0, 0]
            log_mean = log_sum_exp(log_weights + log_scale, 1)
            distance = log_scale - log_mean
            log_gap = np.maximum(distance, 0) + np.log(1e-300 - np.expm1(-np.abs(distance)))
            log_sd = log_mean + log_sum_exp(log_weights + 2 * log_gap, 1) / 2
            mean[places], sd[places] = exp_or_inf(log_mean[:, 0]), exp_or_inf(log_sd[:, 0])
            first, last = points.positions[:, :1], points.positions[:, -1:]
            fine = first + (last - first) * finer_positions(np.linspace(0, 1, log_scale.shape[1]), _FINER)
            # The rule's own density can fall off a cliff, so it is worked out afresh. Only the rest is interpolated.
            rule, rest = scales.at(units[places], fine), log_weights - points.rule.log_density
            probits = cumulative_probits(rule.log_density + _finer_to_the_ends(rest))
            tables.update(zip(places, map(CdfTable, rule.log_scale, probits), strict=True))
        moments = with_infinite_moments(lattice.density, self.name, units, mean, sd)
        return Tabulated([tables[place] for place in range(len(units))], Power(1), *moments)


def _finer_to_the_ends(logs: Floats) -> Floats:
    """A cubic spline, since `finer_logs` expects more nodes beyond the ends, and floors what is far below the peak."""
    places = np.arange(logs.shape[1], dtype=float)
    finer = interpolate.CubicSpline(places, logs, axis=1)(finer_positions(places, _FINER))
    # Beside a cliff the spline rings, and could rise far above its nodes.
    ceiling = np.maximum(logs[:, 1:], logs[:, :-1]).repeat(_FINER, axis=1) + 1
    np.minimum(finer[:, 1:], ceiling, out=finer[:, 1:])
    return finer


def _log_total(logs: Floats, axis: int | tuple[int, int]) -> Floats:
    """`log_sum_exp` for large arrays, which it overwrites."""
    peak = logs.max(axis=axis, keepdims=True)
    logs -= peak
    total: Floats = peak + np.log(np.exp(np.maximum(logs, -200, out=logs), out=logs).sum(axis=axis, keepdims=True))
    return total
