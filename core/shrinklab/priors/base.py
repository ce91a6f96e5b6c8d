"""What every prior answers.

A prior on an SD works with log(SD) throughout, because vague priors reach far beyond what a float can hold.
"""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Real as RealNumber
from typing import Any, ClassVar, Literal, Self

from shrinklab.priors.scale import Scale
from shrinklab.support.arrays import Floats, Real
from shrinklab.support.errors import InputError

LOG_2 = math.log(2)
LOG_SQRT_2PI = 0.5 * math.log(2 * math.pi)
# Below this log(x), SciPy's CDFs soon underflow. The first term of their series is exact there, and is used instead.
LOG_TINY = -100.0


@dataclass(frozen=True)
class Parameter:
    """What one argument of a prior means, and the range worth exploring when the data's scale is 1."""

    label: str
    low: float
    high: float
    # Multiplying the data by c multiplies this parameter by c ** power.
    power: int = 0
    kind: Literal["positive", "zero or more", "location", "log"] = "positive"
    # 1 for a count of prior successes, -1 for one of failures, else 0. When successes are rare, a realistic prior
    # needs very many failures, so that count's range grows; and the other way round.
    outcome: int = 0
    # Its range follows the data's typical value, and not how much they vary.
    follows_centre: bool = False
    # A common choice when the data's scale is 1.
    typical: float = 1

    @property
    def in_logs(self) -> bool:
        """Whether its values are best spaced evenly in logs."""
        return self.kind in ("positive", "zero or more")

    def typical_for(self, size: float) -> float:
        """A common choice for an SD of roughly this size."""
        return round(math.log(size), 1) if self.kind == "log" else self.typical * size**self.power

    def span(self, scale: Scale) -> tuple[float, float]:
        """The range worth exploring for data on this scale."""
        if self.kind == "location":
            return scale.centre + scale.size * self.low, scale.centre + scale.size * self.high
        if self.kind == "log":
            return math.log(scale.size) + self.low, math.log(scale.size) + self.high
        if self.outcome:
            odds = (scale.centre / (1 - scale.centre)) ** self.outcome
            return self.low, self.high * 10.0 ** max(0, math.floor(math.log10(odds)))
        unit = (scale.centre if self.follows_centre else scale.size) ** self.power
        return self.low * unit, self.high * unit


def hyperparameter(label: str, low: float, high: float, **rest: Any) -> Any:
    """A dataclass field for one argument of a prior. The arguments are those of `Parameter`."""
    return field(metadata={"parameter": Parameter(label, low, high, **rest)})


@dataclass(frozen=True, kw_only=True)
class Prior:
    """The base of every family. A family's fields are its parameters, which are checked when a prior is made."""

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
    @cache
    def parameters(cls) -> Mapping[str, Parameter]:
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
class SpreadPrior(Prior, ABC):
    """A prior on a standard deviation."""

    # The family's textbook density is that of SD ** stated_power.
    stated_power: ClassVar[int] = 1

    @classmethod
    def typical(cls, scale: float) -> Self:
        """A common choice from this family, for an SD of roughly `scale`."""
        return cls(**{name: parameter.typical_for(scale) for name, parameter in cls.parameters().items()})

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
    @abstractmethod
    def log_mean_square(self) -> float:
        """The log of the mean of SD ** 2, which may be infinite."""

    @property
    def low_tail(self) -> Real:
        """Near zero, P(SD < s) falls like s ** low_tail; infinity stands for faster than any power."""
        return 1.0

    @property
    def high_tail(self) -> Real:
        """Far out, P(SD > s) falls like s ** -high_tail."""
        return math.inf

    @property
    def landmarks(self) -> tuple[Real, ...]:
        """Values of log(SD) between which the density bends. Outside them it only falls away smoothly."""
        return ()

    def log_sd_at(self, position: Floats) -> Floats:
        """The log(SD) at each position, as `place` gives it, but without the cost of the density."""
        return position

    def place(self, position: Floats) -> tuple[Floats, Floats]:
        """Map the whole real line onto log(SD)'s support: the values, and the log prior density of `position`."""
        return position, self.log_density(position)


class ImproperPrior(SpreadPrior):
    """A density on an SD whose total is not 1, and may be infinite. It can be fitted with, but has no CDF."""

    proper = False
    log_mean_square = math.inf

    def cdf_at_log(self, log_sd: Floats) -> Floats:
        name = self.title.lower()
        raise InputError(f"A {name} prior has infinite total weight, so it gives no probabilities and no simulations.")

    def log_quantile(self, probability: Floats) -> Floats:
        return self.cdf_at_log(probability)
