"""The small quadrature that integrates out each unit's local scale. A model says where its points lie."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from shrinklab.inference.axes import Axis
from shrinklab.support.arrays import Floats, Ints, Real

FEWEST_POINTS = 9


class Rule(NamedTuple):
    """Values of the local scale, with a row for each unit or one row for all.

    At each, the unit's estimate is Normal(theta, noise) and theta is Normal(mu, spread * stretch).
    """

    log_scale: Floats
    # The prior density of the position, times the likelihood of any data besides the estimate.
    log_density: Floats
    log_noise: Floats
    log_stretch: Floats


class LocalScales(ABC):
    """The units of one data set under one set of priors."""

    estimate: Floats
    # The variance of a new unit's true value around mu, in squared spreads.
    population_variance: float = 1.0

    @abstractmethod
    def counts(self, units: Ints, log_spread: Floats) -> Ints:
        """How many points each unit needs, to serve all these spreads."""

    def count_for_b(self, unit: Ints, log_spread: Floats) -> int:
        """How many points serve the variance of one unit's b, even if it comes from very rare local scales."""
        return int(self.counts(unit, log_spread)[0])

    @abstractmethod
    def positions(self, units: Ints, count: int, finer: int = 1) -> Floats:
        """Evenly spaced, with a row for each unit or one row for all. Each step is cut into `finer` parts."""

    @abstractmethod
    def at(self, units: Ints, positions: Floats) -> Rule: ...

    @abstractmethod
    def axis(self, unit: int) -> Axis:
        """From a rule's positions to the log of the local scale."""

    def rule(self, units: Ints, count: int, finer: int) -> tuple[Floats, Rule]:
        """`positions`, and the rule at them. They are kept, since each pass over a grid asks for much the same."""
        return self._rules(tuple(units.tolist()), count, finer)

    @cached_property
    def _rules(self) -> Callable[[tuple[int, ...], int, int], tuple[Floats, Rule]]:
        return lru_cache(maxsize=64)(self._rule)

    def _rule(self, units: tuple[int, ...], count: int, finer: int) -> tuple[Floats, Rule]:
        positions = self.positions(np.array(units), count, finer)
        return positions, self.at(np.array(units), positions)

    def reach(self, pull: tuple[float, float]) -> Floats:
        """How far mu can be from each estimate, if it can be pulled to these two values."""
        reach: Floats = np.maximum(self.estimate - pull[0], pull[1] - self.estimate)
        return reach

    def population(self) -> tuple[Floats, Floats]:
        """The points' probabilities and log(stretch) for a new unit, which has no data."""
        return np.ones(1), np.zeros(1)

    def population_quantile(self, levels: Floats) -> Floats:
        """Of a new unit's log(stretch)."""
        return np.zeros_like(levels)


def depth_for(units: int) -> float:
    """A rule leaves out exp(-this) of each unit's probability. Errors add up over units, so more units need more."""
    return 13 + math.log(units)


def step_for(shape: Real, units: int) -> Real:
    """The step in log(SD) at which the trapezoid rule errs by about 1e-5, if the precision is gamma with this shape."""
    step: Real = 0.6 / np.sqrt(shape + 1.8) / (1 + 0.03 * math.log(units))
    return step
