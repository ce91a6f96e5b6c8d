"""Maps from evenly spaced grid positions to hyperparameters. Each is even in the middle and stretches the tails."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from shrinklab.arrays import LOG_HUGE, Floats, Real
from shrinklab.priors import Beta, Fixed, SpreadPrior
from shrinklab.quadrature import Span

# Shrinkage and tail probabilities turn over within about one unit of log(SD), whatever the posterior does.
_LARGEST_LOG_SD_STEP = 0.5
# A power tail keeps an even grid until it has lost this many e-folds, so that its quantiles stay exact.
_EVEN_E_FOLDS = 7


class Axis(Protocol):
    def place(self, position: Floats) -> tuple[Floats, Floats]:
        """The hyperparameter at each position, and the log prior density of the position."""

    def span(self, step: float) -> Span:
        """Where to look first."""


def _extremes(values: Iterable[Real]) -> list[float]:
    return [end for value in values for end in ((value,) if isinstance(value, float) else (value.min(), value.max()))]


@dataclass(frozen=True)
class LogSdAxis:
    prior: SpreadPrior
    low: float
    high: float

    @classmethod
    def covering(
        cls, prior: SpreadPrior, landmarks: Iterable[Real], high_tail: Real, low_tail: Real = math.inf
    ) -> "LogSdAxis":
        """Even over the landmarks of the data and the prior, and along posterior tails of the given powers."""
        marks = _extremes([*landmarks, *prior.landmarks])
        below, above = (
            _EVEN_E_FOLDS / max(min(_extremes([tail])), _EVEN_E_FOLDS / LOG_HUGE) for tail in (low_tail, high_tail)
        )
        return cls(prior, min(marks) - 3 - below, max(marks) + 1.5 + above)

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        left, right = np.exp(self.low - position), np.exp(position - self.high)
        log_sd, log_prior = self.prior.place(position - left + right)
        return log_sd, log_prior + np.log1p(left + right)

    def span(self, step: float) -> Span:
        return Span(self.low - 4, self.high + 3, step, _LARGEST_LOG_SD_STEP)


@dataclass(frozen=True)
class KnownAxis:
    prior: Fixed

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        return self.prior.place(position)

    def span(self, step: float) -> Span:
        return Span()


def sd_axis(prior: SpreadPrior, landmarks: Iterable[Real], high_tail: Real, low_tail: Real = math.inf) -> Axis:
    return KnownAxis(prior) if isinstance(prior, Fixed) else LogSdAxis.covering(prior, landmarks, high_tail, low_tail)


@dataclass(frozen=True)
class LogitAxis:
    """Finest at the completely pooled proportion, where a small spread makes the posterior narrowest."""

    prior: Beta
    centre: float
    width: float

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        logit = self.centre + self.width * np.sinh(position)
        return logit, self.prior.log_density(logit) + np.log(self.width * np.cosh(position))

    def span(self, step: float) -> Span:
        reach = math.asinh((abs(self.centre) + 10) / self.width) + 1
        return Span(-reach, reach, step / 2, largest_step=0.3)
