"""Units at every point of their rules, along lines of nodes that share one spread, and so their variances too.

Arrays have the axes (units, points of the rule, lines, values of mu), or the first three of those.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shrinklab.inference.local_scales.rules import Rule
from shrinklab.priors.base import LOG_SQRT_2PI
from shrinklab.support.arrays import LOG_HUGE, Floats, Real

# Negligible even when multiplied by the largest variance, and short of where exp slows down to underflow.
FLOOR = -2 * LOG_HUGE - 50
# Single precision takes half the time. Down to this depth, it gives a unit's log likelihood to about 3e-5.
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
    """`rule` is the units' positions and their rule there. `mu` has one row, or one for each line."""

    def __init__(
        self, estimate: Floats, rule: tuple[Floats, Rule], centring: Centring, log_spread: Floats, mu: Floats
    ) -> None:
        (self.positions, self.rule), self.estimate = rule, estimate[:, None, None]
        self._log_within = 2 * self.rule.log_noise[..., None]
        self._log_between = 2 * (log_spread + self.rule.log_stretch[..., None])
        self._log_total = log_add(self._log_within, self._log_between)
        # Each unit's constant factor is kept apart, so that what varies stays near 1.
        highest = self.rule.log_density.max(axis=1, keepdims=True)
        self._log_factor = highest + np.log(steps(self.positions) / centring.size) - LOG_SQRT_2PI
        log_precision = 2 * (centring.log_excess(log_spread) + math.log(centring.size)) - self._log_total
        self._log_peak = (self.rule.log_density - highest)[..., None] + log_precision / 2
        self._precision = np.exp(log_precision.clip(FLOOR, LOG_HUGE))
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
        np.exp(logs.clip(_SINGLE_FLOOR if single else FLOOR, np.inf, out=logs), out=logs)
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


def steps(positions: Floats) -> Floats:
    """A known scale has one point, which counts in full."""
    return positions[:, 1:2] - positions[:, :1] if positions.shape[1] > 1 else np.ones((1, 1))


def log_add(first: Floats, second: Floats) -> Floats:
    """`np.logaddexp`, in a form that is several times faster on large arrays."""
    if max(-first.min(), first.max(), second.max()) < 2 * LOG_HUGE:
        return np.asarray(np.log(np.exp(first) + np.exp(second)))
    total: Floats = np.maximum(first, second) + np.log(1 + np.exp(-np.abs(first - second).clip(0, 50)))
    return total
