"""Gamma priors, on a precision or on an SD."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from shrinklab.priors.base import LOG_2, LOG_SQRT_2PI, LOG_TINY, SpreadPrior, hyperparameter
from shrinklab.support.arrays import LOG_HUGE, Floats, Real


def log_gamma_density(shape: Real, log_x: Floats) -> Floats:
    """The density of log(x) for a gamma x of rate 1, measured from its mode so that a huge shape loses no digits."""
    log_shape = np.log(shape)
    distance = np.minimum(log_x - log_shape, LOG_HUGE)
    stirling = 0.5 * log_shape - LOG_SQRT_2PI - 1 / (12 * shape)
    peak = np.where(shape > 1e4, stirling, shape * (log_shape - 1) - special.gammaln(shape))
    density: Floats = peak + shape * (distance - np.expm1(distance))
    return density


def _gamma_cdf_at_log(shape: float, log_x: Floats) -> Floats:
    near_zero = np.exp(shape * np.minimum(log_x, LOG_TINY) - special.gammaln(shape + 1))
    return np.where(log_x < LOG_TINY, near_zero, special.gammainc(shape, np.exp(np.minimum(log_x, LOG_HUGE))))


def log_gamma_quantile(shape: Real, probability: Floats) -> Floats:
    """Quantiles of log(x) for a gamma x of rate 1, also where x itself underflows."""
    with np.errstate(divide="ignore"):
        near_zero = (np.log(probability) + special.gammaln(shape + 1)) / shape
        return np.where(near_zero < LOG_TINY, near_zero, np.log(special.gammaincinv(shape, probability)))


@dataclass(frozen=True, kw_only=True)
class GammaOnPrecision(SpreadPrior):
    """A gamma prior on the precision, x = 1 / SD**2, as `dgamma` is used in BUGS and JAGS.

    It all but rules out an SD far below sqrt(rate), so even tiny parameters are not uninformative.

    Density: proportional to x**(shape - 1) * exp(-rate * x).

    Support: SD > 0.

    Args:
        shape: Above 0. The larger it is, the narrower the prior.
        rate: Above 0, in the data's units squared. The precision's mean is shape / rate.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, spread_prior=sl.GammaOnPrecision(shape=0.01, rate=0.01))
        >>> round(posterior["spread"].quantile(0.5), 2)
        1.79
    """

    title = "Gamma on the precision"
    stated_power = -2
    low_tail = math.inf
    shape: float = hyperparameter("Shape", 0.001, 100)
    rate: float = hyperparameter("Rate", 0.001, 100, power=2)

    def log_density(self, log_sd: Floats) -> Floats:
        return LOG_2 + log_gamma_density(self.shape, np.log(self.rate) - 2 * log_sd)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        return 1 - _gamma_cdf_at_log(self.shape, math.log(self.rate) - 2 * log_sd)

    def log_quantile(self, probability: Floats) -> Floats:
        return (math.log(self.rate) - log_gamma_quantile(self.shape, 1 - probability)) / 2

    @property
    def high_tail(self) -> Real:
        return 2 * self.shape

    @property
    def log_mean_square(self) -> float:
        return math.log(self.rate) - math.log(self.shape - 1) if self.shape > 1 else math.inf

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log(self.rate / (1 + self.shape)) / 2,)


@dataclass(frozen=True, kw_only=True)
class GammaOnSD(SpreadPrior):
    """A gamma prior on the SD itself.

    Density: proportional to SD**(shape - 1) * exp(-rate * SD).

    Support: SD > 0.

    Args:
        shape: Above 0. With 1 the prior is exponential, and above 1 its density vanishes at an SD of 0.
        rate: Above 0. The SD's mean is shape / rate.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, spread_prior=sl.GammaOnSD(shape=1, rate=3))
        >>> round(posterior["spread"].quantile(0.5), 2)
        0.4
    """

    title = "Gamma on the SD"
    shape: float = hyperparameter("Shape", 0.01, 100, typical=2)
    rate: float = hyperparameter("Rate", 0.01, 100, power=-1, typical=2)

    def log_density(self, log_sd: Floats) -> Floats:
        return log_gamma_density(self.shape, np.log(self.rate) + log_sd)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        return _gamma_cdf_at_log(self.shape, math.log(self.rate) + log_sd)

    def log_quantile(self, probability: Floats) -> Floats:
        return log_gamma_quantile(self.shape, probability) - math.log(self.rate)

    @property
    def low_tail(self) -> Real:
        return self.shape

    @property
    def log_mean_square(self) -> float:
        return math.log(self.shape) + math.log1p(self.shape) - 2 * math.log(self.rate)

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log((1 + self.shape) / self.rate),)
