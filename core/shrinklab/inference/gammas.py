"""Effects that have a gamma distribution at each node of a grid over log(spread) and log(mu)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from shrinklab.inference.conjugates import LARGEST_SHAPE, SCORES, SMALLEST_SHAPE, TABLE_DEPTH, Rates, log_gamma_draws
from shrinklab.inference.lattice import overlapping
from shrinklab.inference.marginals.tabulated import Power
from shrinklab.inference.node_tables import Extent
from shrinklab.priors.gammas import log_gamma_density
from shrinklab.support.arrays import LOG_HUGE, Floats


@dataclass(frozen=True, eq=False)
class Gammas(Rates):
    shape: Floats
    rate: Floats

    link = Power(1)

    @cached_property
    def mean(self) -> Floats:
        return self.shape / self.rate

    @cached_property
    def variance(self) -> Floats:
        return self.mean / self.rate

    @property
    def least_shape(self) -> Floats:
        return self.shape

    def _with_shape(self, shape: Floats) -> "Gammas":
        """The same means."""
        return Gammas(shape, shape / np.maximum(self.mean, 1e-280))

    def within_floats(self, beside: "Gammas") -> "Gammas":
        return self._with_shape(np.clip(self.shape, SMALLEST_SHAPE, LARGEST_SHAPE))

    def log_kernel(self, variable: Floats) -> Floats:
        distance = np.minimum(variable - np.log(self.mean), LOG_HUGE)
        log_kernel: Floats = self.shape * (distance - np.expm1(distance))
        return log_kernel

    @property
    def bend(self) -> tuple[Floats, Floats]:
        return np.log((self.shape + 1) / self.rate), 1 / (self.shape + 1)

    @property
    def extent(self) -> Extent:
        # Below the bend, the log's tail falls at the rate `shape`. Above it, the tail drops off a cliff.
        centre, sd = self.bend[0], (self.shape + 1) ** -0.5
        below = np.hypot(6 * sd, TABLE_DEPTH / self.shape + sd * 2)
        return Extent(centre, np.minimum(3 * sd, 1.2), centre - below, centre + np.log1p(6 * sd + 12 * sd**2))

    def exponents(self, origin: Floats) -> list[Floats]:
        # Measured from the origin, the terms stay small, so that a huge shape loses no digits. But for a gamma far
        # below the origin they would be huge and cancel, so it takes the plain exponential instead.
        log_shape, log_rate = np.log(self.shape), np.minimum(np.log(self.rate) + origin, LOG_HUGE)
        depth, rate = log_rate - log_shape, np.exp(log_rate)
        plain = rate * (far := depth > 5)
        constant = log_gamma_density(self.shape, log_shape) + self.shape * (depth - np.where(far, -1, np.expm1(depth)))
        return [self.shape, plain - rate, -plain, constant]

    @staticmethod
    def statistics(origin: Floats, distance: Floats) -> list[Floats]:
        capped = np.minimum(distance, LOG_HUGE)
        return [distance, np.expm1(capped), np.exp(capped)]

    def _exactly_above(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            # For a small shape, SciPy's own complement takes several times as long.
            return 1 - special.gammainc(self.shape, self.rate * np.maximum(values, 0))

    def overlapping(self, weights: Floats) -> tuple[Floats, "Gammas"]:
        sds = np.sqrt(self.variance)
        weights, widened = overlapping(weights, np.diff(self.mean), sds, 3 * self.mean)
        return weights, self._with_shape(np.where(widened > sds, (self.mean / widened) ** 2, self.shape))

    def _seconds_at_scores(self, threshold: float, seconds: Floats) -> Floats:
        # Along a line the shape is constant, and the rate is a straight line in 1 / mu.
        shape, (before, last) = self.shape[:, :1], np.exp(-seconds[-2:])
        slope = (self.rate[:, -2:-1] - self.rate[:, -1:]) / (before - last)
        rates = special.gammainccinv(shape, special.ndtr(SCORES)) / threshold
        log_mu: Floats = -np.log(np.maximum(last + (rates - self.rate[:, -1:]) / slope, 1e-300))
        return log_mu

    def draw(self, random: np.random.Generator) -> Floats:
        return random.standard_gamma(self.shape) / self.rate

    def draw_logs(self, random: np.random.Generator) -> Floats:
        return (log_gamma_draws(self.shape, random) - np.log(self.rate))[None]

    def mean_log_density(self, log_mean: Floats, unevenness: Floats) -> Floats:
        density: Floats = log_gamma_density(self.shape, np.log(self.rate) + log_mean[0]) - self.shape * unevenness[0]
        return density
