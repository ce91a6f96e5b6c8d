"""Prior families. Arguments are keywords only, so that a rate is never taken for a scale, nor a precision for an SD.

A prior on an SD works with log(SD) throughout, because vague priors reach far beyond what a float can hold.
"""

import copy
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from numbers import Real as RealNumber
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from scipy import special

from shrinklab.arrays import LOG_HUGE, Floats, Real
from shrinklab.errors import InputError

_LOG_2 = math.log(2)
_LOG_SQRT_2PI = 0.5 * math.log(2 * math.pi)
# Below this, a power law's leading term is exact to rounding, and the special functions soon underflow.
_LOG_TINY = -100.0


@dataclass(frozen=True)
class Parameter:
    """What one argument of a prior means, and the range worth exploring when the data's scale is 1."""

    label: str
    low: float
    high: float
    # Multiplying the data by c multiplies this parameter by c ** power.
    power: int = 0
    kind: Literal["positive", "zero or more", "location", "log"] = "positive"


def _parameter(label: str, low: float, high: float, **rest: Any) -> Any:
    return field(metadata={"parameter": Parameter(label, low, high, **rest)})


@dataclass(frozen=True, kw_only=True)
class Prior:
    title: ClassVar[str]
    proper: ClassVar[bool] = True

    def __post_init__(self) -> None:
        for name, parameter in self.parameters().items():
            value = getattr(self, name)
            if not isinstance(value, RealNumber) or not abs(number := float(value)) <= 1e250:
                rule = "a finite number"
            elif parameter.kind == "positive" and number < 1e-250:
                rule = "above zero"
            elif parameter.kind == "zero or more" and number < 0:
                rule = "zero or more"
            else:
                object.__setattr__(self, name, number)
                continue
            raise InputError(f"{type(self).__name__}'s {name} is {value!r}, but it must be {rule}.")

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {entry.name: entry.metadata["parameter"] for entry in fields(cls)}

    def values(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.parameters()}

    def with_values(self, **values: float) -> Self:
        return replace(self, **values)

    def spanning(self, **values: Floats) -> Self:
        """Many priors at once: the parameters become arrays, and densities broadcast over them."""
        many = copy.copy(self)
        for name, array in values.items():
            for extreme in (array.min(), array.max()):
                self.with_values(**{name: float(extreme)})
            object.__setattr__(many, name, array)
        return many

    def __str__(self) -> str:
        arguments = ", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in self.values().items())
        return f"{self.title} ({arguments})" if arguments else self.title


@dataclass(frozen=True, kw_only=True)
class Normal(Prior):
    """A normal prior on the common mean. `sd` is a standard deviation; BUGS and JAGS take 1 / sd**2."""

    title = "Normal"
    mean: float = _parameter("Mean", -10, 10, power=1, kind="location")
    sd: float = _parameter("SD", 0.01, 100, power=1)

    def cdf(self, value: Real) -> Floats:
        below: Floats = special.ndtr((np.asarray(value) - self.mean) / self.sd)
        return below

    def quantile(self, probability: Real) -> Floats:
        quantiles: Floats = self.mean + self.sd * special.ndtri(np.asarray(probability))
        return quantiles


@dataclass(frozen=True, kw_only=True)
class Beta(Prior):
    """A prior on the common proportion p, with density proportional to p**(a - 1) * (1 - p)**(b - 1)."""

    title = "Beta"
    a: float = _parameter("Prior successes (a)", 0.1, 1000)
    b: float = _parameter("Prior failures (b)", 0.1, 1000)

    def log_density(self, logit: Floats) -> Floats:
        """The density of logit(p)."""
        kernel: Floats = self.a * special.log_expit(logit) + self.b * special.log_expit(-logit)
        return kernel - special.betaln(self.a, self.b)

    def cdf(self, value: Real) -> Floats:
        below: Floats = special.betainc(self.a, self.b, np.clip(np.asarray(value), 0, 1))
        return below

    def quantile(self, probability: Real) -> Floats:
        return special.betaincinv(self.a, self.b, np.asarray(probability))


@dataclass(frozen=True, kw_only=True)
class SpreadPrior(Prior, ABC):
    """A prior on a standard deviation."""

    # The family's textbook density is that of SD ** stated_power.
    stated_power: ClassVar[int] = 1

    @classmethod
    @abstractmethod
    def typical(cls, scale: float) -> Self:
        """A common choice from this family, for an SD of roughly `scale`."""

    @abstractmethod
    def log_density(self, log_sd: Floats) -> Floats:
        """The log of the density of log(SD)."""

    @abstractmethod
    def cdf_at_log(self, log_sd: Floats) -> Floats:
        """The probability that log(SD) is at most `log_sd`."""

    @abstractmethod
    def log_quantile(self, probability: Floats) -> Floats:
        """Quantiles of log(SD)."""

    @property
    def low_tail(self) -> Real:
        """Near zero, P(SD < s) falls like s ** low_tail; infinity stands for faster than any power."""
        return 1.0

    @property
    def high_tail(self) -> Real:
        """Far out, P(SD > s) falls like s ** -high_tail."""
        return math.inf

    @property
    @abstractmethod
    def landmarks(self) -> tuple[Real, ...]:
        """Values of log(SD) between which the density bends. Beyond them it is only tail."""

    def log_sd_at(self, position: Floats) -> Floats:
        """The first result of `place`, without the cost of the second."""
        return position

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        """Map the whole real line onto log(SD)'s support: the values, and the log prior density of `position`."""
        return position, self.log_density(position)


def _log_gamma_density(shape: Real, log_x: Floats) -> Floats:
    """The density of log(x) for a gamma x of rate 1, measured from its mode so that a huge shape loses no digits."""
    log_shape = np.log(shape)
    distance = np.minimum(log_x - log_shape, LOG_HUGE)
    stirling = 0.5 * log_shape - _LOG_SQRT_2PI - 1 / (12 * shape)
    peak = np.where(shape > 1e4, stirling, shape * (log_shape - 1) - special.gammaln(shape))
    density: Floats = peak + shape * (distance - np.expm1(distance))
    return density


def _gamma_cdf_at_log(shape: float, log_x: Floats) -> Floats:
    near_zero = np.exp(shape * np.minimum(log_x, _LOG_TINY) - special.gammaln(shape + 1))
    return np.where(log_x < _LOG_TINY, near_zero, special.gammainc(shape, np.exp(np.minimum(log_x, LOG_HUGE))))


def log_gamma_quantile(shape: Real, probability: Floats) -> Floats:
    """Quantiles of log(x) for a gamma x of rate 1, also where x itself underflows."""
    with np.errstate(divide="ignore"):
        near_zero = (np.log(probability) + special.gammaln(shape + 1)) / shape
        return np.where(near_zero < _LOG_TINY, near_zero, np.log(special.gammaincinv(shape, probability)))


@dataclass(frozen=True, kw_only=True)
class GammaOnPrecision(SpreadPrior):
    """The precision x = 1 / SD**2 has density proportional to x**(shape - 1) * exp(-rate * x)."""

    title = "Gamma on the precision"
    stated_power = -2
    shape: float = _parameter("Shape", 0.001, 100)
    rate: float = _parameter("Rate", 0.001, 100, power=2)

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls(shape=1, rate=scale**2)

    def log_density(self, log_sd: Floats) -> Floats:
        return _LOG_2 + _log_gamma_density(self.shape, np.log(self.rate) - 2 * log_sd)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        return 1 - _gamma_cdf_at_log(self.shape, math.log(self.rate) - 2 * log_sd)

    def log_quantile(self, probability: Floats) -> Floats:
        return (math.log(self.rate) - log_gamma_quantile(self.shape, 1 - probability)) / 2

    @property
    def low_tail(self) -> Real:
        return math.inf

    @property
    def high_tail(self) -> Real:
        return 2 * self.shape

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log(self.rate / (1 + self.shape)) / 2,)


@dataclass(frozen=True, kw_only=True)
class GammaOnSD(SpreadPrior):
    """The SD has density proportional to SD**(shape - 1) * exp(-rate * SD)."""

    title = "Gamma on the SD"
    shape: float = _parameter("Shape", 0.01, 100)
    rate: float = _parameter("Rate", 0.01, 100, power=-1)

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls(shape=2, rate=2 / scale)

    def log_density(self, log_sd: Floats) -> Floats:
        return _log_gamma_density(self.shape, np.log(self.rate) + log_sd)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        return _gamma_cdf_at_log(self.shape, math.log(self.rate) + log_sd)

    def log_quantile(self, probability: Floats) -> Floats:
        return log_gamma_quantile(self.shape, probability) - math.log(self.rate)

    @property
    def low_tail(self) -> Real:
        return self.shape

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log((1 + self.shape) / self.rate),)


@dataclass(frozen=True, kw_only=True)
class HalfNormal(SpreadPrior):
    """The SD is the size of a Normal(0, scale) draw."""

    title = "Half-normal"
    scale: float = _parameter("Scale", 0.01, 100, power=1)

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls(scale=scale)

    def log_density(self, log_sd: Floats) -> Floats:
        log_ratio: Floats = np.minimum(log_sd - np.log(self.scale), LOG_HUGE)
        return _LOG_2 - _LOG_SQRT_2PI + log_ratio - np.exp(2 * log_ratio) / 2

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        below: Floats = special.erf(np.exp(np.minimum(log_sd - math.log(self.scale), LOG_HUGE)) / math.sqrt(2))
        return below

    def log_quantile(self, probability: Floats) -> Floats:
        return math.log(self.scale) + np.log(math.sqrt(2) * special.erfinv(probability))

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log(self.scale),)


class _FoldedT(SpreadPrior):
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
        return kernel + _LOG_2 - special.betaln(self.df / 2, 0.5)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        log_odds = self._log_odds(log_sd)
        far_out = np.exp(-self.df / 2 * np.maximum(log_odds, -_LOG_TINY) - self._log_tail_factor)
        above = np.where(log_odds > -_LOG_TINY, far_out, special.betainc(self.df / 2, 0.5, special.expit(-log_odds)))
        return np.where(log_odds < 0, special.betainc(0.5, self.df / 2, special.expit(log_odds)), 1 - above)

    def log_quantile(self, probability: Floats) -> Floats:
        far_out = (np.log1p(-probability) + self._log_tail_factor) * 2 / self.df
        with np.errstate(divide="ignore"):
            log_x = np.log(special.betaincinv(self.df / 2, 0.5, 1 - probability))
            log_rest = np.log(special.betaincinv(0.5, self.df / 2, probability))
        log_odds = log_rest - np.where(far_out < _LOG_TINY, far_out, log_x)
        log_sd: Floats = math.log(self.scale) + (log_odds + math.log(self.df)) / 2
        return log_sd

    @property
    def high_tail(self) -> Real:
        return self.df

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (np.log(self.scale), np.log(self.scale * np.sqrt(np.minimum(self.df, 1))))


@dataclass(frozen=True, kw_only=True)
class HalfCauchy(_FoldedT):
    """The SD has density proportional to 1 / (1 + (SD / scale)**2). Its median is `scale`."""

    title = "Half-Cauchy"
    df = 1.0
    scale: float = _parameter("Scale", 0.01, 100, power=1)

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls(scale=scale)


@dataclass(frozen=True, kw_only=True)
class HalfT(_FoldedT):
    """The SD is `scale` times the size of a Student t draw with `df` degrees of freedom."""

    title = "Half-t"
    df: float = _parameter("Degrees of freedom", 1, 100)
    scale: float = _parameter("Scale", 0.01, 100, power=1)

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls(df=4, scale=scale)


@dataclass(frozen=True, kw_only=True)
class LogNormal(SpreadPrior):
    """The natural log of the SD is Normal(log_mean, log_sd)."""

    title = "Log-normal"
    log_mean: float = _parameter("Mean of log SD", -5, 5, power=1, kind="log")
    log_sd: float = _parameter("SD of log SD", 0.05, 5)

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls(log_mean=round(math.log(scale), 1), log_sd=1)

    def log_density(self, log_sd: Floats) -> Floats:
        density: Floats = -(((log_sd - self.log_mean) / self.log_sd) ** 2) / 2 - np.log(self.log_sd) - _LOG_SQRT_2PI
        return density

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        return special.ndtr((log_sd - self.log_mean) / self.log_sd)

    def log_quantile(self, probability: Floats) -> Floats:
        return self.log_mean + self.log_sd * special.ndtri(probability)

    @property
    def low_tail(self) -> Real:
        return math.inf

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return (self.log_mean, self.log_mean + np.minimum(4 * self.log_sd, 25))


@dataclass(frozen=True, kw_only=True)
class Uniform(SpreadPrior):
    """Every SD from 0 to `upper` is equally likely."""

    title = "Uniform"
    upper: float = _parameter("Upper limit", 0.01, 100, power=1)

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls(upper=5 * scale)

    def log_density(self, log_sd: Floats) -> Floats:
        log_share = log_sd - np.log(self.upper)
        return np.where(log_share <= 0, log_share, -np.inf)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        below: Floats = np.exp(np.minimum(log_sd - math.log(self.upper), 0))
        return below

    def log_quantile(self, probability: Floats) -> Floats:
        return math.log(self.upper) + np.log(probability)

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
class Flat(SpreadPrior):
    """Constant density on a mean or on an SD. It is improper, so it cannot be simulated and has no evidence."""

    title = "Flat"
    proper = False

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls()

    def log_density(self, log_sd: Floats) -> Floats:
        return log_sd

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        raise InputError("A flat prior has infinite total weight, so it gives no probabilities and no simulations.")

    def log_quantile(self, probability: Floats) -> Floats:
        return self.cdf_at_log(probability)

    @property
    def high_tail(self) -> Real:
        return -1.0

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return ()


@dataclass(frozen=True, kw_only=True)
class Fixed(SpreadPrior):
    """The SD is known. A spread of 0 is complete pooling."""

    title = "Fixed"
    sd: float = _parameter("SD", 0.01, 100, power=1, kind="zero or more")

    @classmethod
    def typical(cls, scale: float) -> Self:
        return cls(sd=scale)

    @property
    def log_value(self) -> Floats:
        if isinstance(self.sd, float) and self.sd > 0:
            return np.array(math.log(self.sd))
        with np.errstate(divide="ignore"):
            log_value: Floats = np.log(self.sd + np.zeros(()))
        return log_value

    def log_density(self, log_sd: Floats) -> Floats:
        return np.where(log_sd == self.log_value, 0.0, -np.inf)

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        return np.where(log_sd >= self.log_value, 1.0, 0.0)

    def log_quantile(self, probability: Floats) -> Floats:
        return np.full_like(probability, self.log_value)

    @property
    def low_tail(self) -> Real:
        return math.inf

    @property
    def landmarks(self) -> tuple[Real, ...]:
        return ()

    def log_sd_at(self, position: Floats) -> Floats:
        return self.log_value + np.zeros(position.shape)

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        return self.log_sd_at(position), np.zeros(position.shape)


MeanPrior: TypeAlias = Normal | Beta | Flat
Role: TypeAlias = Literal["mean", "spread", "within"]

SPREAD_FAMILIES: tuple[type[SpreadPrior], ...] = (
    GammaOnPrecision,
    GammaOnSD,
    HalfNormal,
    HalfCauchy,
    HalfT,
    LogNormal,
    Uniform,
    Flat,
    Fixed,
)
FAMILIES: dict[str, type[Prior]] = {family.__name__: family for family in (Normal, Beta, *SPREAD_FAMILIES)}


@dataclass(frozen=True, kw_only=True)
class Priors:
    """All the priors of one model. Only groups have a `within` prior."""

    mean: MeanPrior
    spread: SpreadPrior
    within: SpreadPrior | None = None

    def by_role(self) -> dict[Role, Prior]:
        roles: dict[Role, Prior] = {"spread": self.spread, "mean": self.mean}
        if self.within is not None:
            roles["within"] = self.within
        return roles

    def with_prior(self, role: Role, prior: Prior) -> "Priors":
        change: dict[str, Any] = {role: prior}
        return replace(self, **change)

    def as_arguments(self) -> dict[str, Any]:
        """Keyword arguments for `fit`."""
        return {f"{role}_prior": prior for role, prior in self.by_role().items()}

    @property
    def proper(self) -> bool:
        return all(prior.proper for prior in self.by_role().values())
