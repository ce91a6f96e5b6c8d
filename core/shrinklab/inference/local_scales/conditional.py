"""A model with local scales at given values of log(spread) and mu."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from shrinklab.inference.conditional import Conditional, Factors
from shrinklab.inference.local_scales.blends import BlendDifference, Blends
from shrinklab.inference.local_scales.points import FLOOR, Centring, Points, log_add, steps
from shrinklab.inference.local_scales.rules import LocalScales
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints, blocks, exp_or_inf, log_sum_exp

_CELLS_AT_ONCE = 300_000


class LocalConditional(Conditional):
    def __init__(self, scales: LocalScales, centring: Centring, log_spread: Floats, mu: Floats) -> None:
        self.scales, self.centring, self.log_spread, self.second = scales, centring, log_spread, mu
        self._shape = np.broadcast_shapes(log_spread.shape, mu.shape)
        self.ndim = len(self._shape)
        # Nodes come as a grid, with one row of mu for all the lines, or else each is a line of its own.
        if log_spread.shape[-1] == 1 and mu.size == mu.shape[-1]:
            self._spreads, self._mus = log_spread.ravel(), mu.reshape(1, -1)
        else:
            self._spreads = np.broadcast_to(log_spread, self._shape).ravel()
            self._mus = np.broadcast_to(mu, self._shape).reshape(-1, 1)

    def points(self, units: Ints, finer: int = 1, count: int = 0, lines: slice = slice(None)) -> Points:
        """With `count` points, or as many as the units need, and then each step cut into `finer` parts."""
        rule = self.scales.rule(units, count or int(self.scales.counts(units, self._spreads).max()), finer)
        mu = self._mus[lines] if len(self._mus) > 1 else self._mus
        return Points(self.scales.estimate[units], rule, self.centring, self._spreads[lines], mu)

    def batches(self, units: Ints, whole_lines: bool = True, finer: int = 1) -> Iterator[tuple[Ints, slice, Points]]:
        """Places in `units`, some lines and their points, in pieces that stay in the processor's cache."""
        counts, lines, length = self.scales.counts(units, self._spreads), len(self._spreads), finer * self._mus.shape[1]
        # The number of nodes is rounded, so that similar grids get the same batches, whose rules are kept.
        order, start, nodes = np.argsort(counts, kind="stable"), 0, 2 ** int(math.log2(lines * length) + 0.2)
        while start < len(units):
            # All of a batch get as many points as its last unit needs, so that must not be far more than the first.
            following = counts[order[start : start + 1 + _CELLS_AT_ONCE // nodes]]
            padded = following * np.arange(1, len(following) + 1) * nodes
            size = max(1, int(np.sum((padded < _CELLS_AT_ONCE) & (following < 2 * following[0]))))
            places, count, start = order[start : start + size], int(following[size - 1]), start + size
            for part in [slice(None)] if whole_lines else blocks(lines, size * count * length):
                yield places, part, self.points(units[places], finer, count, part)

    def log_likelihood(self) -> Floats:
        units = np.arange(len(self.scales.estimate))
        total = np.zeros((len(self._spreads), self._mus.shape[1]))
        for _, lines, points in self.batches(units, whole_lines=False):
            total[lines] += points.log_likelihood()
        # Each unit's density was stretched along with mu, but mu's own stretch counts only once.
        total -= (len(units) - 1) * self.centring.log_excess(self._spreads)[:, None]
        return total.reshape(self._shape)

    def _at_nodes(self, values: Floats) -> Floats:
        """From the order of axes in `Points` to that of `Blends`."""
        values = np.broadcast_to(values, (*values.shape[:3], self._mus.shape[1]))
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
        departures = points.kept[..., None] * (points.estimate - self._mus)[:, None]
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
        if name == "mu" and len(self.scales.estimate) == 1 and self.centring.log_cap < math.inf:
            # Under a flat prior, mu lies as far from a lone study as that does from mu. No grid need follow it.
            log_noise = self.scales.at(np.zeros(1, dtype=int), np.zeros((1, 1))).log_noise[0]
            log_square = log_sum_exp(log_weights + 2 * np.maximum(self.log_spread, -LOG_HUGE), 0)
            log_between = log_square + min(math.log(self.scales.population_variance), LOG_HUGE)
            return mean, exp_or_inf(np.logaddexp(2 * log_noise, log_between) / 2).repeat(len(sd))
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
            positions = even.T + steps(even) * (shifts[part] - 0.5)
            rule = self.scales.at(unit, positions)
            log_total = log_add(2 * rule.log_noise, 2 * (self.log_spread[part] + rule.log_stretch))
            misfit = np.exp(np.minimum(2 * np.log(np.abs(distances[part]) + 1e-300) - log_total, LOG_HUGE))
            logs = rule.log_density - (log_total + misfit) / 2
            totals = np.exp(np.maximum(logs - logs.max(axis=0), FLOOR)).cumsum(axis=0)
            drawn[part] = np.take_along_axis(positions, (totals < levels[part] * totals[-1]).sum(axis=0)[None], 0)[0]
        return drawn
