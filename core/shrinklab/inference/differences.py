"""The difference between two units that are independent at each node."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import interpolate, special
from scipy.optimize import elementwise

from shrinklab.inference import bell
from shrinklab.inference.conditional import Component
from shrinklab.inference.marginals.base import Marginals
from shrinklab.inference.node_tables import NodeTables, Tabulable
from shrinklab.inference.normals import Normals
from shrinklab.support.arrays import Floats, Ints, blocks

_TABLE_STEP = 0.06
# The integral runs over normal scores within this reach of 0. Its first step is half that, and is then halved.
_REACH = 4.2
_MOST_HALVINGS = 6
# Halving stops at a node once it changes the node's probability by less than this, divided by the node's importance.
_SETTLED = 5e-4
_LIGHT = 5e-5
# Of many evenly spaced values, one in so many is integrated at first. More follow until a spline predicts them so well.
_FIRST_STRIDE, _PREDICTED = 8, 5e-5
# In SDs: how closely quantiles are located inside a spike.
_RESOLUTION = 1e-7
# In SDs, elsewhere.
_CLOSE_ENOUGH = 1e-3
# Per SD. A normal has a density of 0.058 at the ends of its 95% interval.
_LOW_DENSITY, _MORE_CARE = 0.04, 16
# The light nodes that are usually left out can hold a few percent of a tail this small.
_FAR_TAIL = 5e-3


@dataclass(frozen=True, eq=False)
class Difference(Component):
    """One component minus another that is independent of it."""

    first: Tabulable
    second: Tabulable

    @classmethod
    def between(cls, thetas: Tabulable) -> Self:
        """The first row of `thetas` minus the second."""
        return cls(thetas.at(slice(0, 1)), thetas.at(slice(1, 2)))

    @classmethod
    def combined(cls, combine: Callable[..., Floats], parts: Sequence[Self]) -> Self:
        firsts, seconds = [part.first for part in parts], [part.second for part in parts]
        return cls(firsts[0].combined(combine, firsts), seconds[0].combined(combine, seconds))

    @cached_property
    def mean(self) -> Floats:
        return self.first.mean_above(self.second)

    @cached_property
    def variance(self) -> Floats:
        return self.first.variance + self.second.variance

    def above(self, values: Floats) -> Floats:
        shape = np.broadcast_shapes(self.mean.shape, values.shape)
        flat = self.combined(lambda parameter: np.broadcast_to(parameter, shape).ravel(), [self])
        values, above = np.broadcast_to(values, shape).ravel(), np.empty(flat.mean.shape)
        for part in blocks(len(values), 100):
            above[part] = _Convolution(flat.at(part), np.ones_like(values[part])).above(values[part, None])[:, 0]
        return above.reshape(shape)

    def mixed(self, weights: Floats, mean: Floats, sd: Floats) -> Marginals:
        nodes = self.at(0)
        return _DifferenceMixture(nodes._merged(weights.ravel()), nodes, mean, sd)

    @property
    def skewed(self) -> NDArray[np.bool_]:
        return ~(self.first.nearly_normal & self.second.nearly_normal)

    def within_floats(self) -> list[Tabulable]:
        return [self.first.within_floats(self.second), self.second.within_floats(self.first)]

    def _merged(self, weights: Floats) -> Floats:
        """Under a vague prior, thousands of extreme nodes would get the same tables. One takes all their weight."""
        mantissas, exponents = np.frexp([each for part in self.within_floats() for each in astuple(part)])
        keys = np.vstack([mantissas.round(9), exponents, np.where(self.skewed, -1, np.arange(len(weights)))])
        _, first, twins = np.unique(keys, axis=1, return_index=True, return_inverse=True)
        return np.bincount(first[twins], weights, len(weights)).astype(float)

    def overlapping(self, weights: Floats) -> tuple[Floats, Self]:
        """The common mean cancels out of a difference, so finer steps are enough and nothing needs widening."""
        return weights, self


def _fewer_nodes(weights: Floats, lightest: float) -> tuple[Ints, Floats]:
    """Most nodes are very light. One of each run of them stands for the whole run, and takes its weight."""
    light = weights < lightest
    runs_so_far = np.round(np.cumsum(weights * light) / lightest)
    weights = np.where(light, lightest * np.diff(runs_so_far, prepend=0), weights)
    nodes = np.flatnonzero(weights)
    return nodes, weights[nodes] / weights.sum()


class _Convolution:
    """P(first - second > value) at each of a flat list of nodes. Nodes of less `importance` get less care.

    It is the average, over the narrower of the two, of the wider one's CDF, which changes slowly there.
    """

    def __init__(self, difference: Difference, importance: Floats, step: float = _TABLE_STEP) -> None:
        self._normals = Normals(difference.mean[:, None], difference.variance[:, None])
        self._skewed = np.flatnonzero(difference.skewed)
        skewed = difference.at(self._skewed)
        pair, self._importance = skewed.within_floats(), importance[self._skewed]
        self._swapped = skewed.first.variance > skewed.second.variance
        self._narrow, self._wide = (
            NodeTables(skewed.first.combined(self._unless_swapped, order), step) for order in (pair, pair[::-1])
        )
        self._link, self._support = skewed.first.link, skewed.first.support
        self.bounds = self._support - self._support[::-1]

    def above(self, values: Floats) -> Floats:
        """`values` broadcasts to shape (nodes, values)."""
        above, swapped = self._normals.above(values), self._swapped[:, None]
        shifts = np.broadcast_to(values, above.shape)[self._skewed] * np.where(swapped, -1, 1)
        nodes = np.arange(len(shifts)).repeat(shifts.shape[1])
        exceeds = self._narrow_exceeds(nodes, shifts.ravel()).reshape(shifts.shape)
        above[self._skewed] = np.where(swapped, 1 - exceeds, exceeds)
        return above

    def _unless_swapped(self, usual: Floats, other: Floats) -> Floats:
        return np.where(self._swapped, other, usual)

    def _variable(self, values: Floats) -> Floats:
        return self._link.invert(values.ravel()).reshape(values.shape)

    def _narrow_exceeds(self, nodes: Ints, shifts: Floats) -> Floats:
        """P(narrow - wide > shift), for each node and its shift."""
        # The wide one's CDF may have a corner or a jump at each end of its support, so the integral stops there.
        ends = self._variable(self._support[:, None] + shifts)
        start, stop = special.ndtr(self._narrow.score(nodes, ends))
        length = stop - start

        def wide_below(which: Ints, scores: Floats) -> Floats:
            at, shift = nodes[which, None], shifts[which, None]
            levels = start[which, None] + length[which, None] * special.ndtr(scores)
            narrow = self._narrow.variable(at, special.ndtri(levels))
            # With no shift, two values can be compared even if both round to an end of the support.
            wide = np.where(shift == 0, narrow, self._variable(self._link.apply(narrow) - shift))
            return bell.cdf(self._wide.score(at, wide))

        exceeds: Floats = 1 - stop + length * _normal_averages(wide_below, length * self._importance[nodes])
        return exceeds


def _normal_averages(function: Callable[[Ints, Floats], Floats], importance: Floats) -> Floats:
    """The averages of many rising functions of a standard normal, by the trapezoid rule with ever shorter steps.

    `function(which, scores)` has a row for each of the functions that have not settled yet.
    """
    averages, total_weight = np.zeros(len(importance)), 0.0
    which = np.flatnonzero(importance > 1e-9)
    for halvings in range(_MOST_HALVINGS + 1):
        if not len(which):
            break
        scores = np.linspace(-_REACH, _REACH, 4 * 2**halvings + 1)
        scores = scores[1::2] if halvings else scores[1:-1]
        weights, before = np.exp(-(scores**2) / 2), averages[which]
        heights = function(which, scores)
        averages[which] = (before * total_weight + heights @ weights) / (total_weight + weights.sum())
        total_weight += weights.sum()
        # Two coarse rules can agree by chance, so a function that rises far stays in doubt for longer.
        rise = heights[:, -1] - heights[:, 0]
        doubt = np.abs(averages[which] - before) * (halvings > 0) + (rise + 0.02) * 0.1 ** (halvings + 1)
        which = which[doubt * importance[which] > _SETTLED]
    return averages


class _DifferenceMixture(Marginals):
    """One difference, averaged over the nodes. It keeps no table of its CDF, which a spike at 0 would defeat."""

    def __init__(self, weights: Floats, difference: Difference, mean: Floats, sd: Floats, care: float = 1) -> None:
        """`care` divides the error of each probability, and costs time."""
        self._all_nodes, self.mean, self.sd, self._care = (weights, difference), mean, sd, care
        # A heavy tail can make the SD infinite. Two positive values seldom differ by much more than their means' sum.
        unbounded = difference.first.support[1] == np.inf
        self._total = float((difference.first.mean + difference.second.mean) @ weights) if unbounded else np.inf
        self._width = min(float(sd[0]), self._total)
        nodes, self._weights = _fewer_nodes(weights, _LIGHT / care)
        importance = care * np.minimum(self._weights * len(nodes) / 4, 1)
        self._convolution = _Convolution(difference.at(nodes), importance, _TABLE_STEP / care**0.25)

    def above(self, values: Floats) -> Floats:
        values = values.clip(-1e150, 1e150)
        steps = np.diff(values)
        is_curve = len(steps) >= 6 * _FIRST_STRIDE and np.ptp(steps) < 1e-6 * steps[0]
        above = self._along_curve(values) if is_curve else self._integrated(values)
        if not is_curve and self._care == 1 and (far := np.minimum(above, 1 - above) < _FAR_TAIL).any():
            above[far] = self._careful._integrated(values[far])
        return above.clip(0, 1)[None]

    @cached_property
    def _careful(self) -> "_DifferenceMixture":
        return _DifferenceMixture(*self._all_nodes, self.mean, self.sd, _MORE_CARE)

    def _integrated(self, values: Floats) -> Floats:
        above = np.empty(len(values))
        for part in blocks(len(values), 16 * len(self._weights)):
            above[part] = self._weights @ self._convolution.above(values[part])
        return above

    def _along_curve(self, values: Floats) -> Floats:
        """For evenly spaced values. Each gap between known ones is halved until a spline predicts its middle."""
        above, places = np.empty(len(values)), np.arange(len(values))
        known = np.union1d(places[::_FIRST_STRIDE], places[-1:])
        above[known] = self._integrated(values[known])
        left, right = known[:-1], known[1:]
        while (wide := right - left > 1).any():
            left, middle, right = left[wide], (left + right)[wide] // 2, right[wide]
            above[middle] = self._integrated(values[middle])
            missed = np.abs(interpolate.CubicSpline(known, above[known])(middle) - above[middle]) > _PREDICTED
            known = np.union1d(known, middle)
            left, right = np.append(left[missed], middle[missed]), np.append(middle[missed], right[missed])
        # A spline rings beside a spike, so it is held between the known values on each side.
        before, after = known[np.searchsorted(known, places, "right") - 1], known[np.searchsorted(known, places)]
        curve: Floats = np.clip(interpolate.CubicSpline(known, above[known])(places), above[after], above[before])
        return np.minimum.accumulate(curve)

    def below(self, values: Floats) -> Floats:
        return 1 - self.above(values)

    def density(self, values: Floats) -> Floats:
        # Any spike is at 0, so the step shrinks towards it.
        step = 0.02 * np.clip(np.abs(values), 0.05 * self._width, self._width)
        density: Floats = np.maximum(self.above(values - step) - self.above(values + step), 0) / (2 * step)
        return density

    def _score(self, values: Floats) -> Floats:
        below = 1 - self._integrated(values.ravel()).reshape(values.shape)
        scores: Floats = special.ndtri(below.clip(1e-15, 1 - 1e-15))
        return scores

    def quantile(self, probabilities: Floats) -> Floats:
        quantiles = self._search(probabilities)
        densities = self.density(quantiles)[0]
        # Where the density is low, a small error in a probability moves a quantile far.
        if len(flat := np.flatnonzero(densities * self._width < _LOW_DENSITY)):
            careful, far = self._careful, np.minimum(probabilities, 1 - probabilities)[flat] < _FAR_TAIL
            misses = careful.below(quantiles[flat])[0] - probabilities[flat]
            # Under a heavy tail, the 95% interval can be far narrower than that width.
            widths = np.minimum(self._width, np.maximum(np.abs(quantiles[flat]) / 4, self._width / 100))
            wrong = flat[far | (np.abs(misses) >= _CLOSE_ENOUGH * widths * densities[flat])]
            if len(wrong):
                quantiles[wrong] = careful._search(probabilities[wrong], _MORE_CARE)
        return quantiles[None]

    def _search(self, probabilities: Floats, care: float = 1) -> Floats:
        def miss(values: Floats, /, *targets: Floats) -> Floats:
            return self._score(values) - targets[0]

        # By Cantelli's and Markov's inequalities no quantile is further out than `reach`. Spikes can sit at 0 and at
        # the two bounds, so each gets a bracket of its own, which is already narrow enough.
        levels, resolution = probabilities.clip(1e-9, 1 - 1e-9), _RESOLUTION * self._width
        tail = np.minimum(levels, 1 - levels).min(initial=0.5)
        reach = 1.1 * np.minimum(self.sd / np.sqrt(tail), self._total * (1 + 1 / tail))
        low, high = np.clip([self.mean - reach, self.mean + reach], *self._convolution.bounds)[:, 0]
        marks = np.unique(np.clip(np.add.outer([low, 0, high], [-resolution, resolution]), low, high))
        targets, scores = special.ndtri(levels), np.maximum.accumulate(self._score(marks[1:-1]))
        bracket = np.searchsorted(scores, targets)
        left, right = marks[bracket], marks[bracket + 1]
        quantiles, wide = (left + right) / 2, right - left > 3 * resolution
        if wide.any():
            quantiles[wide] = elementwise.find_root(
                miss,
                (left[wide], right[wide]),
                args=(targets[wide],),
                tolerances={"xatol": resolution, "fatol": 2e-4 / care},
            ).x
        return np.asarray(quantiles)
