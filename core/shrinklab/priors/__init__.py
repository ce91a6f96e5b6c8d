"""Prior families. Arguments are keywords only, so a rate is never taken for a scale, nor a precision for an SD."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from shrinklab.priors.base import Parameter, Prior, SpreadPrior
from shrinklab.priors.gammas import GammaOnPrecision, GammaOnSD
from shrinklab.priors.means import Beta, Normal
from shrinklab.priors.spreads import Fixed, Flat, HalfCauchy, HalfNormal, HalfT, LogNormal, Uniform

__all__ = [
    "FAMILIES",
    "SPREAD_FAMILIES",
    "Beta",
    "Fixed",
    "Flat",
    "GammaOnPrecision",
    "GammaOnSD",
    "HalfCauchy",
    "HalfNormal",
    "HalfT",
    "LogNormal",
    "MeanPrior",
    "Normal",
    "Parameter",
    "Prior",
    "Priors",
    "Role",
    "SpreadPrior",
    "Uniform",
]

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
