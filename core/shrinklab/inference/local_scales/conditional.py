"""A model with local scales at given values of log(spread) and mu.

Work is done along lines of nodes that share one spread, because the variances are the same all along such a line.
Arrays have the axes (units, points of the rule, lines, values of mu), or the first three of those.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from shrinklab.inference.conditional import Conditional, Factors
from shrinklab.inference.local_scales.blends import BlendDifference, Blends
from shrinklab.inference.local_scales.rules import LocalScales
from shrinklab.priors.base import LOG_SQRT_2PI
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints, Real, blocks, exp_or_inf, log_sum_exp

_CELLS_AT_ONCE = 150_000
# Negligible even when multiplied by the largest variance, and short of where exp slows down to underflow.
_FLOOR = -2 * LOG_HUGE - 100
# Single precision takes half the time. Down to this depth, it gives a log likelihood to 3e-5 or better.
_SINGLE_DEPTH, _SINGLE_FLOOR, _SINGLE_LARGEST = 300, -70, 1e15
# Heights that start no lower than this, in logs, stay well clear of either floor.
_UNSHIFTED_DEPTH = 50


class Centring(NamedTuple):
    """Where the data lie, and how widely."""

    centre: float
    size: float
    # Under a flat prior mu roams as far as the spread is large, which can be further than any grid could follow.
    # Past this log(spread), mu's distance from `centre` is stretched along with the spread, so the grid need not.
    log_cap: float = math.inf

    def log_excess(self, log_spread: Floats) -> Floats:
        excess: Floats = np.maximum(log_spread - self.log_cap, 0)
        return excess


class Points:
    """Some units at every point of their rules, along some of the lines of `given`."""

    def __init__(self, given: "LocalConditional", units: Ints, count: int, finer: int, lines: slice) -> None:
        scales, centring, log_spread = given.scales, given.centring, given.spreads[lines]
        mu, self.estimate = given.mus[lines] if len(given.mus) > 1 else given.mus, scales.estimate[units, None, None]
        self.positions, self.rule = scales.rule(units, count, finer)
        self._log_within = 2 * self.rule.log_noise[..., None]
        self._log_between = 2 * (log_spread + self.rule.log_stretch[..., None])
        self._log_total = _log_add(self._log_within, self._log_between)
        # Each unit's constant factor is kept apart, so that what varies stays near 1.
        highest = self.rule.log_density.max(axis=1, keepdims=True)
        self._log_factor = highest + np.log(_steps(self.positions) / centring.size) - LOG_SQRT_2PI
        log_precision = 2 * (centring.log_excess(log_spread) + math.log(centring.size)) - self._log_total
        self._log_peak = (self.rule.log_density - highest)[..., None] + log_precision / 2
        self._precision = np.exp(log_precision.clip(_FLOOR, LOG_HUGE))
        self._misfit = ((self.estimate - mu) / centring.size) ** 2 / -2

    @cached_property
    def shrinkage(self) -> Floats:
        return np.exp(self._log_within - self._log_total)

    @cached_property
    def kept(self) -> Floats:
        """1 - b, with its own digits."""
        return np.exp(self._log_between - self._log_total)

    @cached_property
    def variance(self) -> Floats:
        """Of theta, given mu."""
        return np.exp(np.minimum(self._log_within + self._log_between - self._log_total, 2 * LOG_HUGE))

    def log_joint(self, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        """Of each point and the unit's data, up to a constant for each unit."""
        if self._misfit.shape[1] > 1:
            logs: Floats = self._log_peak[..., None] + self._precision[..., None] * self._misfit[:, None]
            return logs
        # As a matrix product, this takes a third of the time.
        factors = np.stack([self._log_peak, self._precision], axis=1, dtype=dtype).reshape(len(self._misfit), 2, -1)
        terms = np.concatenate([np.ones_like(self._misfit), self._misfit], axis=1, dtype=dtype)
        return np.reshape(factors.swapaxes(1, 2) @ terms, (*self._precision.shape, -1))

    def _heights(self, *, single: bool) -> tuple[Floats, Floats, Real]:
        """`log_joint` as heights, their total at each node, and the log of what they were divided by to fit a float.

        `single` allows single precision, where that is ample.
        """
        misfit = self._misfit.min(axis=2)[:, None]
        # In logs, each node's highest point is within this distance of 0.
        depth = max(-(self._log_peak + self._precision * misfit).max(axis=1).min(), self._log_peak.max())
        if single := single and depth < _SINGLE_DEPTH:
            single = max(self._precision.max(), -misfit.min(), -self._log_peak.min()) < _SINGLE_LARGEST
        logs = self.log_joint(np.float32 if single else np.float64)
        peak: Real = 0.0
        if depth > _UNSHIFTED_DEPTH:
            logs -= (peak := logs.max(axis=1, keepdims=True))
        np.exp(logs.clip(_SINGLE_FLOOR if single else _FLOOR, np.inf, out=logs), out=logs)
        totals = np.ones(logs.shape[1], logs.dtype) @ logs.reshape(*logs.shape[:2], -1)
        return logs, totals.reshape(len(logs), 1, *logs.shape[2:]), peak

    def log_likelihood(self) -> Floats:
        """Of all these units, at each node."""
        _, totals, peak = self._heights(single=True)
        total: Floats = (np.log(totals) + peak).sum(axis=(0, 1), dtype=float)
        return total + len(totals) * float(self._log_factor.mean())

    def shares(self, weights: Real = 1.0) -> Floats:
        """Each point's probability given its node, times the node's weight."""
        heights, totals, _ = self._heights(single=False)
        shares: Floats = np.multiply(heights, weights / totals, out=heights)
        return shares

    def masses(self, weights: Floats) -> Floats:
        """`shares`, summed along each line. The lightest are not exact."""
        heights, totals, _ = self._heights(single=True)
        factors = (weights.astype(totals.dtype) / totals).swapaxes(1, 2)
        masses: Floats = (factors @ heights.transpose(0, 2, 3, 1))[:, :, 0].swapaxes(1, 2)
        return masses


class LocalConditional(Conditional):
    def __init__(self, scales: LocalScales, centring: Centring, log_spread: Floats, mu: Floats) -> None:
        self.scales, self.centring, self.log_spread, self.second = scales, centring, log_spread, mu
        self._shape = np.broadcast_shapes(log_spread.shape, mu.shape)
        self.ndim = len(self._shape)
        # Nodes come as a grid, with one row of `mus` for all the lines, or else each is a line of its own.
        if log_spread.shape[-1] == 1 and mu.size == mu.shape[-1]:
            self.spreads, self.mus = log_spread.ravel(), mu.reshape(1, -1)
        else:
            self.spreads = np.broadcast_to(log_spread, self._shape).ravel()
            self.mus = np.broadcast_to(mu, self._shape).reshape(-1, 1)

    def points(self, units: Ints, finer: int = 1) -> Points:
        count = int(self.scales.counts(units, self.spreads).max())
        return Points(self, units, count, finer, slice(None))

    def batches(self, units: Ints, whole_lines: bool = True, finer: int = 1) -> Iterator[tuple[Ints, slice, Points]]:
        """Places in `units`, some lines and their points, in pieces that stay in the processor's cache."""
        counts, (lines, length) = (
            self.scales.counts(units, self.spreads),
            (len(self.spreads), finer * self.mus.shape[1]),
        )
        # The number of nodes is rounded, so that similar grids get the same batches, whose rules are kept.
        order, start, nodes = np.argsort(counts, kind="stable"), 0, 2 ** int(math.log2(lines * length) + 0.2)
        while start < len(units):
            # All of a batch get as many points as its last unit needs, so that must not be far more than the first.
            following = counts[order[start : start + 1 + _CELLS_AT_ONCE // nodes]]
            padded = following * np.arange(1, len(following) + 1) * nodes
            size = max(1, int(np.sum((padded < _CELLS_AT_ONCE) & (following < 2 * following[0]))))
            places, start = order[start : start + size], start + size
            count = int(counts[places[-1]])
            cells = len(places) * count * length
            for part in [slice(None)] if whole_lines else blocks(lines, cells):
                yield places, part, Points(self, units[places], count, finer, part)

    def log_likelihood(self) -> Floats:
        units = np.arange(len(self.scales.estimate))
        total = np.zeros((len(self.spreads), self.mus.shape[1]))
        for _, lines, points in self.batches(units, whole_lines=False):
            total[lines] += points.log_likelihood()
        # Each unit's density was stretched along with mu, but mu's own stretch counts only once.
        total -= (len(units) - 1) * self.centring.log_excess(self.spreads)[:, None]
        return total.reshape(self._shape)

    def _at_nodes(self, values: Floats) -> Floats:
        """From the order of axes used here to that of `Blends`."""
        values = np.broadcast_to(values, (*values.shape[:3], self.mus.shape[1]))
        return np.moveaxis(values, 1, 3).reshape(len(values), *self._shape, -1)

    def average(self, points: Points, values: Floats) -> Floats:
        """At each node, the mean of something that has a value at each point."""
        averages: Floats = np.einsum("upl,uplm->ulm", values, points.shares())
        return averages.reshape(-1, *self._shape)

    def component(self, name: str, units: Ints) -> Blends | BlendDifference:
        mu = np.broadcast_to(self.second, self._shape)[None, ..., None]
        if name == "new":
            shares, log_stretch = self.scales.population()
            variances = np.exp(2 * np.minimum(self.log_spread[..., None] + log_stretch, LOG_HUGE))
            return Blends(*np.broadcast_arrays(shares, mu, variances))
        points = self.points(units)
        departures = points.kept[..., None] * (points.estimate - self.mus)[:, None]
        shares, means, variances = map(self._at_nodes, (points.shares(), departures, points.variance[..., None]))
        if name == "theta":
            return Blends(shares, mu + means, variances)
        both = Blends(shares, means, variances)
        return BlendDifference(both.at(slice(0, 1)), both.at(slice(1, 2)))

    def target(self, units: Ints) -> Floats:
        return np.broadcast_to(self.second, self._shape)[None]

    def factors(self, units: Ints) -> Factors:
        points, theta, new = self.points(units), self.component("theta", units), self.component("new", units)
        # Only a local scale that acts on the noise has any part in the likelihood.
        log_density, log_noise = points.rule.log_density, points.rule.log_noise
        shares = special.softmax(log_density, axis=1) if log_noise.shape[1] > 1 else np.ones(1)
        parts = np.broadcast_arrays(shares, points.estimate[:, 0], np.exp(2 * np.minimum(log_noise, LOG_HUGE)))
        return Factors(Blends(*(np.expand_dims(part, tuple(range(1, 1 + self.ndim))) for part in parts)), new, theta)

    def uncapped_moments(
        self, name: str, units: Ints, log_weights: Floats, mean: Floats, sd: Floats
    ) -> tuple[Floats, Floats]:
        """A barely finite variance of mu comes largely from nodes at which mu was stretched."""
        if name != "mu" or not (excess := self.centring.log_excess(self.log_spread)).any():
            return mean, sd
        log_sizes = np.log(np.abs(self.second - mean[0]) + 1e-300) + excess
        return mean, exp_or_inf(log_sum_exp(log_weights + 2 * log_sizes, 0) / 2).repeat(len(sd))

    def draw(self, random: np.random.Generator) -> dict[str, Floats]:
        units, centre, log_spread = np.arange(len(self.scales.estimate)), self.centring.centre, self.log_spread
        excess = np.expm1(np.minimum(self.centring.log_excess(log_spread), LOG_HUGE))
        mu = self.second + (self.second - centre) * excess
        levels, scores = random.random((2 * len(units) + 1, len(mu))), random.standard_normal((len(units) + 1, len(mu)))
        distances = self.scales.estimate[:, None] - mu
        chosen = map(self._drawn_positions, units[:, None], distances, levels[1::2], levels[2::2])
        rule = self.scales.at(units, np.array(list(chosen)))
        log_between = log_spread + rule.log_stretch
        log_total = np.logaddexp(2 * rule.log_noise, 2 * log_between)
        sd = np.exp(np.minimum(rule.log_noise + log_between - log_total / 2, LOG_HUGE))
        kept, b = np.exp(2 * log_between - log_total), np.exp(2 * rule.log_noise - log_total)
        # Adding the departure to a huge mu would round the estimate away.
        theta = kept * self.scales.estimate[:, None] + b * mu + sd * scores[1:]
        departure = kept * distances + sd * scores[1:]
        new = mu + np.exp(np.minimum(log_spread + self.scales.population_quantile(levels[0]), LOG_HUGE)) * scores[0]
        drawn = {"mu": mu, "new": new, "theta": theta, "sigma": exp_or_inf(rule.log_scale)}
        drawn["noise"] = np.exp(np.minimum(rule.log_noise, LOG_HUGE))
        return drawn | ({"difference": departure[0] - departure[1]} if len(units) > 1 else {})

    def _drawn_positions(self, unit: Ints, distances: Floats, shifts: Floats, levels: Floats) -> Floats:
        """One of the unit's points at each node, picked by its probability.

        The points are first shifted by a random share of a step. Their total stays the same wherever they lie, so the
        draw has exactly the continuous density.
        """
        even = self.scales.positions(unit, int(self.scales.counts(unit, self.log_spread)[0]))
        drawn = np.empty(len(levels))
        for part in blocks(len(levels), 10 * even.size):
            positions = even.T + _steps(even) * (shifts[part] - 0.5)
            rule = self.scales.at(unit, positions)
            log_total = _log_add(2 * rule.log_noise, 2 * (self.log_spread[part] + rule.log_stretch))
            misfit = np.exp(np.minimum(2 * np.log(np.abs(distances[part]) + 1e-300) - log_total, LOG_HUGE))
            logs = rule.log_density - (log_total + misfit) / 2
            totals = np.exp(np.maximum(logs - logs.max(axis=0), _FLOOR)).cumsum(axis=0)
            drawn[part] = np.take_along_axis(positions, (totals < levels[part] * totals[-1]).sum(axis=0)[None], 0)[0]
        return drawn


def _steps(positions: Floats) -> Floats:
    """A known scale has one point, which counts in full."""
    return positions[:, 1:2] - positions[:, :1] if positions.shape[1] > 1 else np.ones((1, 1))


def _log_add(first: Floats, second: Floats) -> Floats:
    """`np.logaddexp`, in a form that is several times faster on large arrays."""
    if max(-first.min(), first.max(), second.max()) < 2 * LOG_HUGE:
        return np.asarray(np.log(np.exp(first) + np.exp(second)))
    total: Floats = np.maximum(first, second) + np.log(1 + np.exp(-np.abs(first - second).clip(0, 50)))
    return total
