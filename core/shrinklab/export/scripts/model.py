"""What every language needs to know about one data set and its priors."""

import math
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

import shrinklab as sl
from shrinklab.arrays import Floats, Ints
from shrinklab.data import Data, Groups, Proportions, Studies
from shrinklab.export.scripts.literals import lines
from shrinklab.priors import Beta, Flat, Prior, Priors, Role

SEED = 1
CHAINS = 4

Name: TypeAlias = Literal["mu", "spread", "sigma"]
_NAMES: dict[Role, Name] = {"mean": "mu", "spread": "spread", "within": "sigma"}
_MOST_STORED_VALUES = 10_000_000

_NORMAL_EFFECTS = "theta[i] ~ Normal(mean mu, SD spread)"
_STATEMENTS = {
    Studies: ("estimate[i] ~ Normal(mean theta[i], SD se[i])", _NORMAL_EFFECTS),
    Groups: ("each value in group i ~ Normal(mean theta[i], SD sigma)", _NORMAL_EFFECTS),
    Proportions: (
        "successes[i] ~ Binomial(trials[i], theta[i])",
        "theta[i] ~ Beta(mu * k, (1 - mu) * k), where k = 1 / spread^2",
    ),
}
SAMPLING_NOTE = """\
# Sampling theta together with spread mixes badly when spread is small. So theta is integrated out of
# the likelihood, and then drawn given the rest (Bayesian Data Analysis, chapter 5). The posterior is the same.
# Expect Monte Carlo error of about sd / sqrt(ess). If ess is under a few hundred, take more draws.
# Where shrinklab reports an infinite or undefined mean or SD, compare the quantiles only."""


def _rounded(value: float, unit: float) -> float:
    """Only the digits that matter beside `unit`."""
    return round(value, 1 - math.floor(math.log10(unit)))


@dataclass(frozen=True)
class Unknown:
    """A quantity with a prior. Chains start at `start`, and its posterior is very roughly `width` wide."""

    name: Name
    prior: Prior
    start: float
    width: float

    @classmethod
    def near(cls, name: Name, prior: Prior, low: float, median: float, high: float) -> Self:
        is_location = name == "mu" and not isinstance(prior, Beta)
        # Rounding finer than the nearer side of the interval keeps the start inside the prior's support.
        unit = float(np.clip(min(median - low, high - median), 1e-100, 1e100))
        width = float(np.clip((high - low) / 4, 1e-100, 1e100))
        start = _rounded(median if is_location else max(median, unit), unit)
        if isinstance(prior, Beta):
            start = float(np.clip(start, 1e-12, 1 - 1e-12))
        return cls(name, prior, start, _rounded(width, width))


@dataclass(frozen=True)
class Model:
    data: Data
    priors: Priors
    unknowns: tuple[Unknown, ...]
    file_name: str

    @classmethod
    def of(cls, data: Data, priors: Priors, file_name: str) -> Self:
        """The exact posterior supplies starting points and scales, so that data in any units sample well."""
        quantiles = sl.fit(data, **priors.as_arguments()).summary()[["q2.5", "median", "q97.5"]]
        by_role = priors.by_role()
        if isinstance(data, Proportions) and isinstance(priors.mean, Flat):
            by_role["mean"] = Beta(a=1, b=1)
        unknowns = tuple(
            Unknown.near(name, by_role[role], *quantiles.loc[name].to_numpy().tolist())
            for role, name in _NAMES.items()
            if role in by_role
        )
        return cls(data, priors, unknowns, file_name)

    @property
    def names(self) -> list[Name]:
        return [unknown.name for unknown in self.unknowns]

    def heading(self, command: str, needs: str) -> str:
        priors = (f"{unknown.name}: {unknown.prior}" for unknown in self.unknowns)
        return lines(
            "# A hierarchical model, exported from shrinklab.",
            f"# Run it with `{command} {self.file_name}`. It needs {needs}.",
            "#",
            *(f"#   {statement}" for statement in (*_STATEMENTS[type(self.data)], *priors)),
        )

    def columns(self) -> dict[str, Floats | Ints]:
        """The arguments that rebuild the data."""
        data = self.data
        if isinstance(data, Studies):
            return {"estimate": data.estimate, "se": data.se}
        if isinstance(data, Groups):
            return {"n": data.n.astype(np.int64), "mean": data.mean, "sd": data.sd}
        return {"successes": data.successes.astype(np.int64), "trials": data.trials.astype(np.int64)}

    def sampler_columns(self) -> dict[str, Floats | Ints]:
        """The same, under names that no language has taken for a function."""
        renamed = {"mean": "group_mean", "sd": "group_sd"}
        return {renamed.get(name, name): column for name, column in self.columns().items()}

    def draws_per_chain(self, usual: int) -> int:
        """Fewer with thousands of units, whose draws would fill the memory."""
        return max(250, min(usual, _MOST_STORED_VALUES // (CHAINS * len(self.data))))

    @property
    def printed_digits(self) -> int:
        """Enough significant digits to show mu's uncertainty, however far it lies from zero."""
        mu = self.unknowns[0]
        return min(15, 4 + int(math.log10(max(1, abs(mu.start) / mu.width))))


def concentration_limit(data: Proportions) -> str:
    """A k so large that the data cannot tell it from infinity, yet small enough for log-gamma to keep its digits."""
    return f"1e{min(12, max(8, math.ceil(math.log10(1000 * (1 + data.trials.sum())))))}"


CONCENTRATION_NOTE = "k stops where pooling is as good as complete: beyond that, rounding spoils the likelihood."
