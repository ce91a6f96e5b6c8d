"""Priors on an SD, other than the gammas."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from shrinklab.priors.base import LOG_2, LOG_SQRT_2PI, LOG_TINY, ImproperPrior, SpreadPrior, hyperparameter
from shrinklab.support.arrays import LOG_HUGE, Floats, Real


@dataclass(frozen=True, kw_only=True)
class HalfNormal(SpreadPrior):
    """A prior under which the SD is the size of a normal draw around 0. Its tail is light.

    Density: proportional to exp(-SD**2 / (2 * scale**2)).

    Support: SD >= 0.

    Args:
        scale: That normal's standard deviation, above 0. 95% of the prior lies below 1.96 times it.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, spread_prior=sl.HalfNormal(scale=1))
        >>> round(posterior["spread"].quantile(0.5), 2)
        1.11
    """

    title = "Half-normal"
    scale: float = hyperparameter("Scale", 0.01, 100, power=1)

    def log_density(self, log_sd: Floats) -> Floats:
        log_ratio: Floats = np.minimum(log_sd - np.log(self.scale), LOG_HUGE)
        return LOG_2 - LOG_SQRT_2PI + log_ratio - np.exp(2 * log_ratio) / 2

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        below: Floats = special.erf(np.exp(np.minimum(log_sd - math.log(self.scale), LOG_HUGE)) / math.sqrt(2))
        return below

    def log_quantile(self, probability: Floats) -> Floats:
        return math.log(self.scale) + np.log(math.sqrt(2) * special.erfinv(probability))

    @property
    def log_mean_square(self) -> float:
        return 2 * math.log(self.scale)

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log(self.scale),)


class _FoldedT(SpreadPrior):
    """The size of a scaled Student t draw. `HalfT` leaves `df` free, and `HalfCauchy` sets it to 1."""

    df: float
    scale: float

    def _log_odds(self, log_sd: Floats) -> Floats:
        """log(t**2 / df). With x = df / (df + t**2), P(|T| > t) is the Beta(df / 2, 1 / 2) probability below x."""
        log_odds: Floats = 2 * (log_sd - np.log(self.scale)) - np.log(self.df)
        return log_odds

    @property
    def _log_tail_factor(self) -> float:
        return math.log(self.df / 2) + float(special.betaln(self.df / 2, 0.5))

    def log_density(self, log_sd: Floats) -> Floats:
        log_odds = self._log_odds(log_sd)
        kernel: Floats = log_odds / 2 - (self.df + 1) / 2 * np.logaddexp(0, log_odds)
        return kernel + LOG_2 - special.betaln(self.df / 2, 0.5)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        log_odds = self._log_odds(log_sd)
        far_out = np.exp(-self.df / 2 * np.maximum(log_odds, -LOG_TINY) - self._log_tail_factor)
        above = np.where(log_odds > -LOG_TINY, far_out, special.betainc(self.df / 2, 0.5, special.expit(-log_odds)))
        return np.where(log_odds < 0, special.betainc(0.5, self.df / 2, special.expit(log_odds)), 1 - above)

    def log_quantile(self, probability: Floats) -> Floats:
        far_out = (np.log1p(-probability) + self._log_tail_factor) * 2 / self.df
        with np.errstate(divide="ignore"):
            log_x = np.log(special.betaincinv(self.df / 2, 0.5, 1 - probability))
            log_rest = np.log(special.betaincinv(0.5, self.df / 2, probability))
        log_odds = log_rest - np.where(far_out < LOG_TINY, far_out, log_x)
        log_sd: Floats = math.log(self.scale) + (log_odds + math.log(self.df)) / 2
        return log_sd

    @property
    def high_tail(self) -> Real:
        return self.df

    @property
    def log_mean_square(self) -> float:
        return 2 * math.log(self.scale) + math.log(self.df / (self.df - 2)) if self.df > 2 else math.inf

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log(self.scale), np.log(self.scale * np.sqrt(np.minimum(self.df, 1))))


@dataclass(frozen=True, kw_only=True)
class HalfCauchy(_FoldedT):
    """A prior on an SD with a tail so heavy that it has no mean. It is `HalfT` with df = 1.

    Density: proportional to 1 / (1 + (SD / scale)**2).

    Support: SD >= 0.

    Args:
        scale: The prior's median, above 0.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, spread_prior=sl.HalfCauchy(scale=1))
        >>> round(posterior["spread"].quantile(0.5), 2)
        1.48
    """

    title = "Half-Cauchy"
    df = 1.0
    scale: float = hyperparameter("Scale", 0.01, 100, power=1)


@dataclass(frozen=True, kw_only=True)
class HalfT(_FoldedT):
    """A prior under which the SD is `scale` times the size of a Student t draw.

    Density: proportional to (1 + (SD / scale)**2 / df)**(-(df + 1) / 2).

    Support: SD >= 0.

    Args:
        df: Degrees of freedom, above 0. With 1 it is `HalfCauchy`, and with many it nears `HalfNormal`.
        scale: Above 0, in the SD's units.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, spread_prior=sl.HalfT(df=4, scale=1))
        >>> round(posterior["spread"].quantile(0.5), 2)
        1.24
    """

    title = "Half-t"
    df: float = hyperparameter("Degrees of freedom", 1, 100, typical=4)
    scale: float = hyperparameter("Scale", 0.01, 100, power=1)


@dataclass(frozen=True, kw_only=True)
class LogNormal(SpreadPrior):
    """A prior under which the natural log of the SD is normal.

    Density: proportional to exp(-(log(SD) - log_mean)**2 / (2 * log_sd**2)) / SD.

    Support: SD > 0.

    Args:
        log_mean: The mean of log(SD). The SD's median is exp(log_mean).
        log_sd: The standard deviation of log(SD), above 0.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, spread_prior=sl.LogNormal(log_mean=0, log_sd=1))
        >>> round(posterior["spread"].quantile(0.5), 2)
        1.47
    """

    title = "Log-normal"
    low_tail = math.inf
    log_mean: float = hyperparameter("Mean of log SD", -5, 5, power=1, kind="log")
    log_sd: float = hyperparameter("SD of log SD", 0.05, 5)

    def log_density(self, log_sd: Floats) -> Floats:
        density: Floats = -(((log_sd - self.log_mean) / self.log_sd) ** 2) / 2 - np.log(self.log_sd) - LOG_SQRT_2PI
        return density

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        return special.ndtr((log_sd - self.log_mean) / self.log_sd)

    def log_quantile(self, probability: Floats) -> Floats:
        return self.log_mean + self.log_sd * special.ndtri(probability)

    @property
    def log_mean_square(self) -> float:
        return 2 * (self.log_mean + self.log_sd * self.log_sd)

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (self.log_mean, self.log_mean + np.minimum(4 * self.log_sd, 25))


@dataclass(frozen=True, kw_only=True)
class Uniform(SpreadPrior):
    """A prior under which every SD up to a limit is equally likely.

    Density: 1 / upper.

    Support: 0 <= SD <= upper.

    Args:
        upper: The largest possible SD, above 0. No data can take the posterior past it.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, spread_prior=sl.Uniform(upper=5))
        >>> round(posterior["spread"].quantile(0.5), 2)
        2.51
    """

    title = "Uniform"
    upper: float = hyperparameter("Upper limit", 0.01, 100, power=1, typical=5)

    def log_density(self, log_sd: Floats) -> Floats:
        log_share = log_sd - np.log(self.upper)
        return np.where(log_share <= 0, log_share, -np.inf)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        below: Floats = np.exp(np.minimum(log_sd - math.log(self.upper), 0))
        return below

    def log_quantile(self, probability: Floats) -> Floats:
        return math.log(self.upper) + np.log(probability)

    @property
    def log_mean_square(self) -> float:
        return 2 * math.log(self.upper) - math.log(3)

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log(self.upper), np.log(self.upper) + 3)

    def log_sd_at(self, position: Floats) -> Floats:
        # On the logit of SD / upper the bound is infinitely far away, so the density has no edge.
        log_sd: Floats = np.log(self.upper) + special.log_expit(position - np.log(self.upper))
        return log_sd

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        logit = position - np.log(self.upper)
        return self.log_sd_at(position), special.log_expit(logit) + special.log_expit(-logit)


@dataclass(frozen=True, kw_only=True)
class Flat(ImproperPrior):
    """An improper prior on a mean or on an SD, with no parameters.

    Its total is infinite, so it cannot be simulated and gives no evidence. On the spread it needs enough units:
    with too few, `fit` raises `InputError`.

    Density: constant.

    Support: any mean, or SD >= 0.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, mean_prior=sl.Flat())
        >>> round(posterior["mu"].quantile(0.5), 2)
        0.99
    """

    title = "Flat"
    high_tail = -1.0

    def log_density(self, log_sd: Floats) -> Floats:
        return log_sd


@dataclass(frozen=True, kw_only=True)
class Fixed(SpreadPrior):
    """An SD that is known, so that the data cannot change it.

    Density: none, since all the probability is at SD = sd.

    Support: that one value.

    Args:
        sd: The SD, 0 or more. A spread of 0 is complete pooling.

    Example:
        >>> import shrinklab as sl
        >>> trials = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> posterior = sl.fit(trials, spread_prior=sl.Fixed(sd=2))
        >>> round(posterior["spread"].quantile(0.5), 2)
        2.0
    """

    title = "Fixed"
    low_tail = math.inf
    sd: float = hyperparameter("SD", 0.01, 100, power=1, kind="zero or more")

    @property
    def log_value(self) -> Floats:
        # Every fit of studies fixes sigma, and `np.errstate` is slow enough to show in so short a fit.
        if isinstance(self.sd, float) and self.sd > 0:
            return np.array(math.log(self.sd))
        with np.errstate(divide="ignore"):
            log_value: Floats = np.log(self.sd + np.zeros(()))
        return log_value

    @property
    def log_mean_square(self) -> float:
        return 2 * float(self.log_value)

    def log_density(self, log_sd: Floats) -> Floats:
        return np.where(log_sd == self.log_value, 0.0, -np.inf)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        return np.where(log_sd >= self.log_value, 1.0, 0.0)

    def log_quantile(self, probability: Floats) -> Floats:
        return np.full_like(probability, self.log_value)

    def log_sd_at(self, position: Floats) -> Floats:
        return self.log_value + np.zeros(position.shape)

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        return self.log_sd_at(position), np.zeros(position.shape)
