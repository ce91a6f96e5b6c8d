"""Many units' true rates at once, from two matrix products.

At each node, a unit's density is the population's density times the unit's own likelihood, divided by their total. On
one grid of values, the first is a matrix that all the units share, and the second a matrix that all the nodes share.
So the exponentials grow with nodes + units, where tabulating each unit's own mixture takes nodes * units of them.
"""

import math
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from shrinklab.inference import sinc
from shrinklab.inference.axes import MeanAxis
from shrinklab.inference.conjugates import Rates, RatesConditional
from shrinklab.inference.interpolation import finer_logs, finer_positions
from shrinklab.inference.lattice import Lattice
from shrinklab.inference.marginals.base import Marginals
from shrinklab.inference.marginals.density_mixture import cdf_tables
from shrinklab.inference.marginals.tabulated import CdfTable, Link, Tabulated
from shrinklab.inference.quadrature import DEPTH, amplitudes, wave
from shrinklab.support.arrays import Floats, Ints

# A narrow population would fall between the grid's values, so it is replaced by masses on three neighbouring values,
# with the same mean and variance. A sudden switch would leave a ripple, so they take over between these variances,
# in squared steps of the grid.
_NARROW, _WIDE = 0.3, 0.6
# Populations blend without ripples if their variance is above this, in squared gaps between their means.
_OVERLAPPING = 0.6
# A line may lose every second node if its Fourier amplitude at that spacing is below this.
_LINE_ROUGHNESS = 4e-6
_MOST_VALUES, _MOST_CELLS = 600, 20_000_000
# The grid's longest step: in positions on mu's axis, and in SDs of any rate that it must serve.
_LONGEST_STEP, _LONGEST_IN_SDS = 0.08, 0.4
# From the axis's centre, in a rate's log or logit.
_FURTHEST = 2e7
# Logs are kept within this of 0, so that a product of two values is still an ordinary float.
_LIMIT = 300.0
# A row is trusted within these: its ripple, its mass at the grid's ends, and its moments' errors in SDs.
_ROUGHNESS, _MOST_AT_AN_END, _MOST_ERROR = 4e-4, 1e-9, 4e-4
# Further into a tail than this, a quantile needs the relative accuracy of a table in logs.
_CENTRAL = 0.01
# Only the latest fit's matrix is kept: it is large, and cached fits are many.
_LATEST: WeakKeyDictionary[Lattice, "_Populations"] = WeakKeyDictionary()


def shared_marginals(
    lattice: Lattice, name: str, units: Ints, mean: Floats, sd: Floats
) -> tuple[Marginals, NDArray[np.bool_]] | None:
    """The rows of "theta" or "new" that one grid can serve, and which those are. None if there are none.

    `mean` and `sd` are the exact moments, against which each row is checked.
    """
    if (populations := _LATEST.get(lattice)) is None:
        grid = _values_grid(lattice)
        if len(grid.positions) > min(_MOST_VALUES, _MOST_CELLS / len(lattice.weights)):
            return None
        _LATEST.clear()
        populations = _LATEST[lattice] = _Populations(lattice, grid)
    mass = populations.masses(units if name == "theta" else None)
    if not (trusted := populations.trusted(mass, mean, sd)).all():
        mass, mean, sd = mass[trusted], mean[trusted], sd[trusted]
    if not len(mass):
        return None
    return _Masses(populations.axis, populations.positions, populations.link, mass, mean, sd), trusted


class _ValuesGrid(NamedTuple):
    """Even positions on mu's axis, continued both ways past the lattice's to cover the population."""

    positions: Floats
    # Where among them the lattice's begin, and how many halves of the lattice's step make one of theirs.
    first: int
    halves: int


def _values_grid(lattice: Lattice) -> _ValuesGrid:
    given, axis, own = lattice.given, lattice.density.axes[1], lattice.positions[1]
    assert isinstance(given, RatesConditional) and isinstance(axis, MeanAxis)
    half = (own[1] - own[0]) / 2
    # A mu far from the axis's centre, as under a prior at odds with the data, needs shorter steps than any rate does.
    halves = max(int(_longest_step(lattice, axis) / half), 1) if 2 * half < _LONGEST_STEP else 1
    extent, heavy, step = given.population.extent, lattice.weights > 1e-7, halves * half
    ends = (extent.low[heavy].min() - axis.centre, extent.high[heavy].max() - axis.centre)
    low, high = (math.asinh(min(max(end, -_FURTHEST), _FURTHEST) / axis.width) for end in ends)
    before, after = (max(int(reach / step), 0) + 3 for reach in (own[0] - low, high - own[-1]))
    return _ValuesGrid(own[0] + step * np.arange(-before, (2 * len(own) - 2) // halves + 1 + after), before, halves)


def _longest_step(lattice: Lattice, axis: MeanAxis) -> float:
    """That would serve the population and every unit, at the likeliest node."""
    node = [lattice.weights.argmax()]
    given = lattice.density.given(lattice.given.log_spread[node], lattice.given.second[node])
    assert isinstance(given, RatesConditional)
    units = np.arange(len(lattice.density.model.data))
    centres, variances = np.hstack([given.population.bend, np.array(given.thetas(units).bend)[..., 0]])
    sds = np.sqrt(variances)
    in_positions = sds / np.hypot(axis.width, np.abs(centres - axis.centre) + sds)
    return min(_LONGEST_IN_SDS * float(in_positions.min()), _LONGEST_STEP)


def _nodes(lattice: Lattice, grid: _ValuesGrid, gaps: Floats) -> tuple[Floats, Rates, Ints, Floats]:
    """Nodes whose populations either overlap or are narrow. `gaps` are those between the grid's values.

    A line of wide populations keeps the lattice's nodes, or half of them. Any other has a node at each of the grid's
    values. Returns the nodes' weights, populations, nearest values, and variances in squared gaps.
    """
    (spread_axis, axis), thinned = lattice.density.axes, slice(None, None, lattice.strides[0])
    log_share = finer_logs(lattice.log_share[thinned], 2)
    variable = axis.value(finer_positions(lattice.positions[1], 2))
    given = lattice.density.given(spread_axis.value(lattice.positions[0][thinned, None]), variable[None])
    assert isinstance(given, RatesConditional)
    share, population, columns = np.exp(log_share), given.population, np.arange(len(variable))
    at = grid.first + columns // grid.halves
    cells = np.maximum(gaps[at - 1] * gaps[at], 1e-300)
    widths = np.minimum(population.variance, 1e4 * cells) / cells

    def too_long(halves: int) -> NDArray[np.bool_]:
        return np.asarray(np.vecdot(share, widths < _OVERLAPPING * (halves / grid.halves) ** 2) > 1e-7)

    thin = np.where(too_long(4) | (amplitudes(share, 1 / 4) > _LINE_ROUGHNESS), 2, 4)
    strides = np.where(too_long(max(grid.halves, 2)), grid.halves, thin)[:, None]
    chosen = (log_share > -DEPTH) & (columns % strides == 0)
    return (share * strides)[chosen], population.at(chosen), at[chosen.nonzero()[1]], widths[chosen]


class _Populations:
    """For each node: its weight, and a row in proportion to its population's mass at each of the grid's values."""

    def __init__(self, lattice: Lattice, grid: _ValuesGrid) -> None:
        given, axis, positions = lattice.given, lattice.density.axes[1], grid.positions
        assert isinstance(given, RatesConditional) and isinstance(axis, MeanAxis)
        self._given, self.axis, self.positions, self.link = given, axis, positions, given.population.link
        origin, distances = np.array(axis.centre), axis.width * np.sinh(positions)
        values = self.link.apply((origin + distances)[None])[0]
        gaps = values[1:] - values[:-1]
        weights, population, at, widths = _nodes(lattice, grid, gaps)

        narrow_weights, wide = weights * ((_WIDE - widths) / (_WIDE - _NARROW)).clip(0, 1), widths > _NARROW
        exponents = population.at(wide).exponents(origin)
        count = len(exponents[0])
        # All the narrow populations at one value act as one, with their average variance.
        totals = np.bincount(at, narrow_weights)
        (centres,) = totals.nonzero()
        width = np.bincount(at, narrow_weights * widths)[centres] / totals[centres]
        self._weights = np.concatenate([(weights - narrow_weights)[wide], totals[centres]]) / weights.sum()
        self._masses = np.zeros((len(self._weights), len(positions)))

        terms = np.array([*population.statistics(origin, distances), np.ones(len(values)), np.log(np.cosh(positions))])
        _exponentiate(np.matmul(np.array([*exponents, np.ones(count)]).T, terms, out=self._masses[:count]))
        rows, down = np.arange(count, len(self._weights)), width * gaps[centres] / (gaps[centres - 1] + gaps[centres])
        for side, mass in ((-1, down), (0, 1 - width), (1, width - down)):
            self._masses[rows, centres + side] = mass

        self._statistics, self._middle = terms[:2], values[grid.first + len(lattice.positions[1]) // grid.halves]
        offsets, ends = np.minimum(values - self._middle, 1e150), np.zeros(len(values))
        ends[0] = ends[-1] = 1
        self._checks = np.array([offsets, offsets**2, ends, *wave(len(values)).T])

    def masses(self, units: Ints | None) -> Floats:
        """A row for each unit, or one for a new unit. Each sums to 1."""
        if units is None:
            return np.atleast_2d(self._weights / self._masses.sum(axis=1) @ self._masses)
        logs = self._given.evidence(units, self.axis.centre).T @ self._statistics
        likelihoods = _exponentiate(logs - logs.max(axis=1, keepdims=True))
        totals = likelihoods @ self._masses.T
        masses: Floats = likelihoods * (np.divide(self._weights, totals, out=totals) @ self._masses)
        return masses

    def trusted(self, mass: Floats, mean: Floats, sd: Floats) -> NDArray[np.bool_]:
        """Which rows are smooth, die away within the grid, and have these exact moments."""
        offset, square, ends, cosine, sine = self._checks @ mass.T
        found_sd = np.sqrt(np.abs(square - offset**2))
        error = np.maximum(np.abs(self._middle + offset - mean), np.abs(found_sd - sd))
        smooth = np.hypot(cosine, sine) < _ROUGHNESS
        return np.asarray(smooth & (ends < _MOST_AT_AN_END) & (error < _MOST_ERROR * found_sd))


def _exponentiate(logs: Floats) -> Floats:
    """In place, since a new array of this size takes longer to allocate than to fill."""
    return np.exp(logs.clip(-_LIMIT, _LIMIT, out=logs), out=logs)


class _Masses(Tabulated):
    """A few central quantiles come straight from the masses. Fine tables cost more, and are made only when needed."""

    def __init__(self, axis: MeanAxis, positions: Floats, link: Link, mass: Floats, mean: Floats, sd: Floats) -> None:
        self._axis, self._positions, self._mass = axis, positions, mass
        self._link, self._direction, self.mean, self.sd = link, 1, mean, sd

    @cached_property
    def _tables(self) -> list[CdfTable]:  # type: ignore[override]
        return cdf_tables(self._positions, self._axis.centre, self._axis.width, np.log(self._mass + 1e-300))

    def quantile(self, probabilities: Floats) -> Floats:
        if len(probabilities) > 8 or np.abs(probabilities - 0.5).max(initial=0) > 0.5 - _CENTRAL:
            return super().quantile(probabilities)
        (first, second), nodes = self._positions[:2], sinc.quantiles(self._mass, probabilities)
        return self._link.apply(self._axis.value(first + (second - first) * nodes))
