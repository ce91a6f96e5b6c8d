"""Distributions held as a fine table of their CDF, and the quantities that are monotone functions of them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import special

from shrinklab.inference.interpolation import LARGEST_PROBIT
from shrinklab.inference.marginals.base import Marginals
from shrinklab.support.arrays import Floats, Real, exp_or_inf


@dataclass(frozen=True)
class CdfTable:
    """A CDF at rising `values`, stored as normal scores: nearly straight, so that straight lines interpolate it."""

    values: Floats
    probits: Floats

    @classmethod
    def of(cls, values: Floats, below: Floats) -> "CdfTable":
        """From the probability below each value."""
        probits = special.ndtri(below.clip(0, 1)).clip(-LARGEST_PROBIT, LARGEST_PROBIT)
        return cls(values, np.maximum.accumulate(probits))

    def probit(self, values: Floats) -> Floats:
        return np.interp(values, self.values, self.probits, left=-np.inf, right=np.inf)

    def cdf(self, values: Floats) -> Floats:
        return special.ndtr(self.probit(values))

    def at_probit(self, probits: Floats) -> Floats:
        return np.interp(probits, self.probits, self.values)

    @cached_property
    def _slopes(self) -> tuple[Floats, Floats]:
        """The slope at the middle of each gap. Next to a bound, values crowd closer than rounding error."""
        gaps = np.diff(self.values)
        wide = gaps > 1e-12 * (1 + np.abs(self.values[1:]))
        return (self.values[1:] - gaps / 2)[wide], np.maximum(np.diff(self.probits)[wide], 0) / gaps[wide]

    def density(self, values: Floats) -> Floats:
        slope = np.interp(values, *self._slopes)
        return slope * np.exp(-(self.probit(values) ** 2) / 2) / math.sqrt(2 * math.pi)


class Link(Protocol):
    """A monotone function from a tabulated variable to one or more quantities, one for each row."""

    @property
    def rising(self) -> bool: ...

    def apply(self, variable: Floats) -> Floats: ...

    def invert(self, values: Floats) -> Floats: ...

    def slope(self, values: Floats) -> Floats:
        """The size of the derivative, where the quantity equals `values`."""


@dataclass(frozen=True)
class Identity:
    """The variable is the quantity itself."""

    rising = True

    def apply(self, variable: Floats) -> Floats:
        return variable

    def invert(self, values: Floats) -> Floats:
        return values[None]

    def slope(self, values: Floats) -> Floats:
        return np.ones_like(values)


@dataclass(frozen=True)
class Power:
    """From log(SD) to SD ** exponent. A column of exponents, all of one sign, gives a row for each."""

    exponent: Real

    @property
    def rising(self) -> bool:
        return bool(np.asarray(self.exponent).flat[0] > 0)

    def apply(self, variable: Floats) -> Floats:
        return exp_or_inf(self.exponent * variable)

    def invert(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(values, 0))[None] / self.exponent

    def slope(self, values: Floats) -> Floats:
        return np.abs(self.exponent) * values


@dataclass(frozen=True)
class Logistic:
    """To a share between 0 and 1, whose log odds are `steepness * (variable - midpoint)`."""

    midpoints: Real = 0.0
    steepness: float = 1.0

    @property
    def rising(self) -> bool:
        return self.steepness > 0

    @property
    def _column(self) -> Floats:
        return np.asarray(self.midpoints).reshape(-1, 1)

    def apply(self, variable: Floats) -> Floats:
        return special.expit(self.steepness * (variable - self._column))

    def invert(self, values: Floats) -> Floats:
        return self._column + special.logit(np.clip(values, 0, 1)) / self.steepness

    def slope(self, values: Floats) -> Floats:
        return abs(self.steepness) * values * (1 - values)


class Tabulated(Marginals):
    """`link` applied to a variable with one table shared by all rows, or with one table for each."""

    def __init__(self, tables: list[CdfTable], link: Link, mean: Floats, sd: Floats) -> None:
        self._tables, self._link, self.mean, self.sd = tables, link, mean, sd
        self._direction = 1 if link.rising else -1

    def _per_row(self, values: Floats) -> list[tuple[CdfTable, Floats]]:
        variable = self._link.invert(values)
        if len(self._tables) == 1:
            return [(self._tables[0], variable)]
        return list(zip(self._tables, np.broadcast_to(variable, (len(self._tables), len(values))), strict=True))

    def _probit(self, values: Floats) -> Floats:
        return self._direction * np.vstack([table.probit(at) for table, at in self._per_row(values)])

    def quantile(self, probabilities: Floats) -> Floats:
        probits = self._direction * special.ndtri(probabilities)
        return self._link.apply(np.array([table.at_probit(probits) for table in self._tables]))

    def below(self, values: Floats) -> Floats:
        return special.ndtr(self._probit(values))

    def above(self, values: Floats) -> Floats:
        return special.ndtr(-self._probit(values))

    def _prob_positive(self) -> Real:
        return super()._prob_positive() if isinstance(self._link, Identity) else 1.0

    def density(self, values: Floats) -> Floats:
        heights = np.vstack([table.density(at) for table, at in self._per_row(values)])
        with np.errstate(over="ignore"):
            return heights / np.where(heights > 0, self._link.slope(values), 1)
