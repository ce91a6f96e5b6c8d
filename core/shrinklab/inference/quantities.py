"""The kinds of quantity that a model can declare. Every summary of a quantity follows from its declaration."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from shrinklab.inference.conditional import Conditional
from shrinklab.inference.cuts import Cuts
from shrinklab.inference.marginals.tabulated import Link, Logistic, Power
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints

# Powers of the spread and of sigma.
Powers: TypeAlias = tuple[int, int]
_FALLING_SHARE = Logistic(steepness=-2)


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelQuantity(ABC):
    name: str
    # In words. {noun} stands for what a unit is called, and {labels} for the units that it is about.
    meaning: str
    per: Literal["model", "unit", "pair"] = "model"
    # In the data's own units, and so shown as a ratio where the data are logs of ratios.
    on_data_scale: bool = False
    # Its mean is often infinite, and always pulled far up by the tail, so its median is quoted instead.
    skewed: bool = False
    # It grows like this product of the SDs, so its moments may be infinite, or lie far out in the tails.
    growth: Powers | None = None
    # Its distribution takes milliseconds to tabulate. Identical units then share one, and priors are not batched.
    costly: bool = False

    @abstractmethod
    def mean_at(self, given: Conditional, units: Ints) -> Floats:
        """Its conditional mean at each node, with a row for each unit."""

    @abstractmethod
    def exceedance(self, units: Ints, threshold: float, given: Conditional, cuts: Cuts) -> list[Floats]:
        """A function whose average over a grid is P(above `threshold`), then checks that must average to near 0."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Effect(ModelQuantity):
    """Still uncertain when the hyperparameters are known. `Conditional.component` gives its distribution there."""

    on_data_scale: bool = True

    def mean_at(self, given: Conditional, units: Ints) -> Floats:
        return given.component(self.name, units).mean

    def exceedance(self, units: Ints, threshold: float, given: Conditional, cuts: Cuts) -> list[Floats]:
        if self.per == "pair" and given.coincide(units):
            return [np.full((1, 1, 1, 1), float(threshold < 0))]
        return given.component(self.name, units).exceedance(threshold, cuts)


@dataclass(frozen=True)
class Sum:
    """A term in log(spread) plus a term in the second hyperparameter: by default, log(spread / sigma).

    A subclass may bend the terms, as long as the first keeps rising and the second has at most one peak.
    """

    slope: float = -1.0
    # The height of that peak.
    highest_second: ClassVar[float] = math.inf

    def spread_term(self, log_spread: Floats) -> Floats:
        return log_spread

    def log_spread_at(self, term: Floats) -> Floats:
        return term

    def second_term(self, second: Floats) -> Floats:
        return self.slope * second

    def second_above(self, term: Floats) -> tuple[Floats, Floats]:
        """The ends of the stretch of the second hyperparameter in which its term is larger than this."""
        end, far = term / self.slope, np.array(np.inf)
        return (end, far) if self.slope > 0 else (-far, end)


@dataclass(frozen=True, eq=False, kw_only=True)
class Monotone(ModelQuantity):
    """Known once the hyperparameters are: `link` applied to the one on axis 0 or 1, or to a sum of both."""

    of: Literal[0, 1] | Sum
    link: Link

    def link_for(self, units: Ints) -> Link:
        return self.link

    def variable(self, log_spread: Floats, second: Floats) -> Floats:
        """What the link is applied to."""
        if isinstance(self.of, Sum):
            return self.of.spread_term(log_spread) + self.of.second_term(second)
        return (log_spread, second)[self.of]

    def mean_at(self, given: Conditional, units: Ints) -> Floats:
        return self.link.apply(self.variable(given.log_spread, given.second)[None])

    def exceedance(self, units: Ints, threshold: float, given: Conditional, cuts: Cuts) -> list[Floats]:
        link = self.link_for(units)
        lowest, highest = np.sort(link.apply(np.array([-np.inf, np.inf])), axis=None)
        if not lowest <= threshold < highest:
            return [np.full((1, 1, 1, 1), float(threshold < lowest))]
        cut = link.invert(np.array([threshold]))
        known = cuts.positions[0].size == 1 and (self.of == 0 or given.log_spread.max() == -np.inf)
        if known or (self.of == 1 and cuts.positions[1].size == 1):
            return [1.0 * (self.mean_at(given, units)[0] > threshold)]
        # For a sum, the threshold is a slanted line through the grid. It is placed exactly along the axis with the
        # longer steps. What is left is a plain sum along the other axis, whose accuracy is then checked.
        checked = int(cuts.step(0) >= cuts.step(1))
        if not isinstance(self.of, Sum):
            above = cuts.above(self.of, cut)
        elif checked:
            above = cuts.above(0, self.of.log_spread_at(cut - self.of.second_term(given.second)))
        else:
            low, high = self.of.second_above(cut - self.of.spread_term(given.log_spread))
            above = cuts.above(1, low) - cuts.above(1, high)
        return cuts.with_checks(above if link.rising else 1 - above, (checked,) if isinstance(self.of, Sum) else ())


@dataclass(frozen=True, eq=False, kw_only=True)
class Shrinkage(Monotone):
    """b, the weight on the common mean: 1 / (1 + (spread / noise)**2), with each unit's log(noise) in `log_noise`."""

    name: str = "b"
    meaning: str = "{labels}: shrinkage"
    per: Literal["unit"] = "unit"
    link: Link = _FALLING_SHARE
    log_noise: Floats

    def link_for(self, units: Ints) -> Link:
        # A unit with no data has infinite noise.
        return Logistic(np.minimum(self.log_noise[units], 1e300), -2)

    def mean_at(self, given: Conditional, units: Ints) -> Floats:
        # The link's own formula would take an exponential for every unit at every node.
        relative = np.exp(2 * np.minimum(self.variable(given.log_spread, given.second), LOG_HUGE))
        with np.errstate(over="ignore"):
            odds: Floats = relative * given.per_unit(np.exp(-2 * self.log_noise[units]))
        return 1 / (1 + odds)

    def log_squares(self, given: Conditional) -> list[Floats]:
        """Of b and of 1 - b, for the least and the most noisy of the units that have data."""
        variable, noise = self.variable(given.log_spread, given.second), self.log_noise[self.log_noise < np.inf]
        return [-2 * np.logaddexp(0, side * (variable - at)) for at in (noise.min(), noise.max()) for side in (2, -2)]


def sd_power(name: str, meaning: str, axis: Literal[0, 1], power: int) -> Monotone:
    """A power of the spread (axis 0) or of sigma (axis 1)."""
    growth = (0, power) if axis else (power, 0)
    return Monotone(name=name, meaning=meaning, of=axis, link=Power(power), growth=growth, skewed=axis == 0)
