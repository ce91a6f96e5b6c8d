"""Maps from evenly spaced grid positions to hyperparameters. Each is even in the middle and stretches the tails."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from shrinklab.inference.quadrature import Span
from shrinklab.priors import Beta, Fixed, Gamma, Normal, Prior, SpreadPrior
from shrinklab.priors.base import LOG_SQRT_2PI
from shrinklab.support.arrays import LOG_HUGE, Floats, Real

# Shrinkage and tail probabilities turn over within about one unit of log(SD), whatever the posterior does.
_LARGEST_LOG_SD_STEP = 0.5
# In a heavy tail, steps stay even until the mass has fallen to exp(-this), so that quantiles there are exact.
_EVEN_E_FOLDS = 7


@dataclass(frozen=True)
class Axis(ABC):
    prior: Prior

    @abstractmethod
    def value(self, position: Floats) -> Floats:
        """The hyperparameter at each position."""

    @abstractmethod
    def place(self, position: Floats) -> tuple[Floats, Floats]:
        """The hyperparameter at each position, and the log prior density of the position."""

    @abstractmethod
    def span(self, step: float) -> Span:
        """Where to look first."""

    def log_prior(self, value: Floats) -> Floats:
        """The log prior density of the hyperparameter itself."""
        prior: Any = self.prior
        log_density: Floats = prior.log_density(value)
        return log_density

    def under(self, prior: Prior) -> Self:
        """The same layout for another prior of the same family."""
        return replace(self, prior=prior)


def _extremes(values: Iterable[Real]) -> list[float]:
    return [end for value in values for end in ((value,) if isinstance(value, float) else (value.min(), value.max()))]


@dataclass(frozen=True)
class Focus:
    """Near `centre`, where the data point to a narrow peak, steps shrink to the share `slope` of their usual size."""

    centre: float
    slope: float

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        """The focused positions, and the log of the map's derivative."""
        # Further out the map is a straight line to rounding error.
        near = np.minimum(np.maximum(position - self.centre, -50), 50)
        inner = self.slope * np.sinh(near)
        return position - near + np.arcsinh(inner), np.log(self.slope * np.cosh(near) / np.hypot(1, inner))

    def position(self, distance: float) -> float:
        """The position that is focused to this distance from the centre."""
        near = min(max(distance, -50), 50)
        return self.centre + distance - near + math.asinh(math.sinh(near) / self.slope)


@dataclass(frozen=True)
class LogSdAxis(Axis):
    """Positions from `low` to `high` are about log(SD) itself. Beyond those, each step covers ever more of it."""

    prior: SpreadPrior
    low: float
    high: float
    focus: Focus | None = None
    # Where each node is costly: the positions between which to look first.
    likely: tuple[float, float] = (-math.inf, math.inf)
    # Where the step that will be needed is known beforehand, starting with it saves a pass.
    first_step: float = math.inf

    def value(self, position: Floats) -> Floats:
        position = self.focus.place(position)[0] if self.focus else position
        return self.prior.log_sd_at(position - np.exp(self.low - position) + np.exp(position - self.high))

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        position, log_slope = self.focus.place(position) if self.focus else (position, 0.0)
        left, right = np.exp(self.low - position), np.exp(position - self.high)
        log_sd, log_prior = self.prior.place(position - left + right)
        return log_sd, log_prior + log_slope + np.log1p(left + right)

    def span(self, step: float) -> Span:
        extra = -math.log(self.focus.slope) if self.focus else 0.0
        low, high = max(self.low - 4 - extra, self.likely[0]), min(self.high + 3 + extra, self.likely[1])
        return Span(low, high, min(step, self.first_step), min(1.25 * step, _LARGEST_LOG_SD_STEP))


@dataclass(frozen=True)
class KnownAxis(Axis):
    """A single node, for an SD that is fixed."""

    prior: Fixed

    def value(self, position: Floats) -> Floats:
        return self.prior.log_sd_at(position)

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        return self.prior.place(position)

    def span(self, step: float) -> Span:
        return Span()


def sd_axis(
    prior: SpreadPrior,
    landmarks: Iterable[Real],
    high_tail: Real,
    low_tail: Real = math.inf,
    focus: Focus | None = None,
) -> Axis:
    """The axis of an SD. It is evenly spaced in log(SD) wherever the posterior may bend, and some way into its tails.

    Args:
        prior: The SD's prior. A `Fixed` one needs only a single node.
        landmarks: Values of log(SD) near which the likelihood bends.
        high_tail: The power at which the posterior falls away for a large SD. A heavier tail needs a longer axis.
        low_tail: The same for an SD near zero.
        focus: Where the data point to a peak so narrow that it needs finer steps.
    """
    if isinstance(prior, Fixed):
        return KnownAxis(prior)
    marks = _extremes([*landmarks, *prior.landmarks])
    below, above = (
        _EVEN_E_FOLDS / max(min(_extremes([tail])), _EVEN_E_FOLDS / LOG_HUGE) for tail in (low_tail, high_tail)
    )
    low, high = min(marks) - 3 - below, max(marks) + 1.5 + above
    if focus:
        # `LogSdAxis.value` applies the focus first and then stretches the tails, which shifts the focus. So solve, by
        # iteration, for the position that ends up at the wanted centre.
        centre = target = min(max(focus.centre, low + 1.5), high - 1.5)
        for _ in range(5):
            centre = target + math.exp(low - centre) - math.exp(centre - high)
        focus = Focus(centre, focus.slope)
    return LogSdAxis(prior, low, high, focus)


@dataclass(frozen=True)
class MeanAxis(Axis):
    """The logit or log of a common rate. It is finest at the pooled rate, where the posterior is narrowest."""

    prior: Beta | Gamma
    centre: float
    width: float

    @classmethod
    def around(cls, prior: Beta | Gamma, centre: float, variance: float) -> Self:
        """From the variable's rough mean and variance under complete pooling."""
        # With hardly any events the posterior is wide, but its one edge is still steep.
        return cls(prior, centre, min(4 * math.sqrt(variance), 1.2))

    def value(self, position: Floats) -> Floats:
        return self.centre + self.width * np.sinh(position)

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        value = self.value(position)
        return value, self.prior.log_density(value) + np.log(self.width * np.cosh(position))

    def span(self, step: float) -> Span:
        # A logit's posterior may reach back to 0, but a log's origin is only a matter of units.
        reach = math.asinh((abs(self.centre) * isinstance(self.prior, Beta) + 10) / self.width) + 1
        return Span(-reach, reach, step / 2, largest_step=min(0.3, 0.2 / self.width))


@dataclass(frozen=True)
class UnboundedAxis(Axis):
    """For a mean with a normal or flat prior. Steps are even within `width` of `centre`, and then grow."""

    centre: float
    width: float
    # The posterior is expected to lie within this distance of the centre.
    extent: float

    def value(self, position: Floats) -> Floats:
        return self.centre + self.width * np.sinh(position)

    def log_prior(self, value: Floats) -> Floats:
        if not isinstance(prior := self.prior, Normal):
            return np.zeros_like(value)
        log_density: Floats = -(((value - prior.mean) / prior.sd) ** 2) / 2 - np.log(prior.sd) - LOG_SQRT_2PI
        return log_density

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        value = self.value(position)
        return value, self.log_prior(value) + np.log(self.width * np.cosh(position))

    def span(self, step: float) -> Span:
        reach = math.asinh(self.extent / self.width) + 0.5
        return Span(-reach, reach, step / 2, largest_step=0.3)
