"""What to vary, and what to watch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real as RealNumber
from typing import Literal, TypeAlias

import numpy as np

from shrinklab.inference.marginals.base import Distribution
from shrinklab.models import Data, model_for
from shrinklab.priors import Parameter, Prior, Priors, Role
from shrinklab.support.arrays import Floats
from shrinklab.support.errors import InputError

Values: TypeAlias = Floats | Sequence[float]


def finite_number(name: str, value: float) -> float:
    if not isinstance(value, RealNumber) or not math.isfinite(value):
        raise InputError(f"{name} is {value!r}, but it must be a finite number.")
    return float(value)


def number_list(name: str, values: Values) -> Floats:
    problem = InputError(f"{name} must be a list of one or more numbers.")
    try:
        numbers = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise problem from None
    if numbers.ndim != 1 or not numbers.size or np.isnan(numbers).any():
        raise problem
    return numbers


@dataclass(frozen=True)
class Quantity:
    """One figure to read from a posterior.

    Args:
        name: A row of `Posterior.summary()`, such as "mu" or "theta[2]".
        statistic: Its "mean", its "median", or the "probability" that it exceeds `threshold`.
        threshold: Used only for a probability.

    Example:
        >>> import shrinklab as sl
        >>> from shrinklab.sensitivity import Quantity
        >>> posterior = sl.fit(sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9]))
        >>> round(Quantity("mu", "probability", threshold=1).read(posterior["mu"]), 2)
        0.49
    """

    name: str
    statistic: Literal["mean", "median", "probability"] = "mean"
    threshold: float = 0.0

    def __post_init__(self) -> None:
        if self.statistic not in ("mean", "median", "probability"):
            raise InputError(f"statistic is {self.statistic!r}, but it must be 'mean', 'median' or 'probability'.")
        object.__setattr__(self, "threshold", finite_number("threshold", self.threshold))

    @classmethod
    def of(cls, choice: "Quantity | str") -> "Quantity":
        return choice if isinstance(choice, Quantity) else cls(choice)

    def read(self, distribution: Distribution) -> float:
        """This statistic of `posterior[name]`."""
        if self.statistic == "mean":
            return distribution.mean
        return distribution.quantile(0.5) if self.statistic == "median" else distribution.prob_above(self.threshold)


@dataclass(frozen=True)
class Hyperparameter:
    """One parameter of one of the priors, for a sweep or a map to vary.

    Args:
        role: Which prior: "mean", "spread", "within" or "slope".
        name: Which of that prior's arguments, such as "scale" or "shape".

    Example:
        >>> import shrinklab as sl
        >>> from shrinklab.sensitivity import Hyperparameter
        >>> priors = sl.Priors(mean=sl.Normal(mean=0, sd=10), spread=sl.HalfNormal(scale=1))
        >>> Hyperparameter("spread", "scale").set(priors, 5).spread
        HalfNormal(scale=5.0)
    """

    role: Role
    name: str

    @classmethod
    def all_of(cls, priors: Priors) -> tuple["Hyperparameter", ...]:
        """Every parameter of these priors, the spread's first."""
        return tuple(cls(role, name) for role, prior in priors.by_role().items() for name in prior.parameters())

    def prior(self, priors: Priors) -> Prior:
        """The prior that it belongs to. Raises `InputError` if these priors have no such parameter."""
        prior = priors.by_role().get(self.role)
        if prior is None or self.name not in prior.parameters():
            names = ", ".join(f"{choice.role} {choice.name}" for choice in self.all_of(priors)) or "none"
            raise InputError(f"These priors have no hyperparameter {self.role} {self.name}. They have {names}.")
        return prior

    def parameter(self, priors: Priors) -> Parameter:
        """Its label and its usual range."""
        return self.prior(priors).parameters()[self.name]

    def value(self, priors: Priors) -> float:
        """Its value in these priors."""
        return self.prior(priors).values()[self.name]

    def set(self, priors: Priors, value: float) -> Priors:
        """A copy of the priors in which it has this value."""
        return priors.with_prior(self.role, self.prior(priors).with_values(**{self.name: value}))

    def values(self, data: Data, priors: Priors, count: int = 50) -> Floats:
        """The parameter's usual range on the data's scale; evenly spaced in logs where it must be positive."""
        parameter, model = self.parameter(priors), model_for(data, priors)
        span = parameter.span(model.scale_for(self.role, model.scale))
        return (np.geomspace if parameter.in_logs else np.linspace)(*span, count)
