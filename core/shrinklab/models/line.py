"""Studies or groups with a covariate: theta[i] ~ Normal(mu + slope * x[i], spread).

x is the covariate less its unweighted mean, so mu is the line's height at a unit whose covariate is average.
"""

# A mixin's super() is a whole model, which mypy cannot know.
# mypy: disable-error-code="safe-super"

from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from shrinklab.inference.posterior import Posterior
from shrinklab.inference.quantities import Effect, ModelQuantity
from shrinklab.inference.tails import Tails
from shrinklab.models.columns import LARGEST, Data
from shrinklab.models.forms import SHRINKAGE_MEANING, Line
from shrinklab.models.groups import GroupsModel
from shrinklab.models.normal.line_likelihood import LineConditional, LineEvidence
from shrinklab.models.normal.model import NORMAL_EFFECTS, NormalModel, squared_score
from shrinklab.models.normal.prior_differences import Rises
from shrinklab.models.normal.sampler import NormalSweep
from shrinklab.models.studies import StudiesModel
from shrinklab.priors import Flat, Normal, Priors, Role, SpreadPrior
from shrinklab.priors.scale import Scale, round_up
from shrinklab.support.arrays import Floats, Ints, Real
from shrinklab.support.errors import InputError

_SLOPE = Effect(name="slope", meaning="slope of the line", on_data_scale=False)
_MEANINGS = {
    "mu": "mean at the average {covariate}",
    "spread": "between-{noun} SD around the line",
    "true_sd": "between-{noun} SD around the line",
    "variance": "between-{noun} variance around the line",
    "new": "a new {noun}'s true value at the average {covariate}",
}
_EFFECTS = Line(
    "{theta}[i] ~ Normal({mu} + slope × x[i], SD {spread})",
    "The {nouns}' true values vary around a line. x[i] is how far a {noun}'s {covariate} lies above the average.",
)


def _with_slope(names: tuple[str, ...]) -> tuple[str, ...]:
    return (names[0], "slope", *names[1:])


@dataclass(frozen=True, eq=False)
class LineModel(NormalModel):
    """What a line changes in a normal model. It goes before that model in a class's bases."""

    # The covariate at which mu is defined, if it is not the mean of these data's own.
    centre: float | None = None

    key = "line"
    assumption = "A line through {covariate}"
    target_name = "the line"

    @classmethod
    def can_fit(cls, data: Data) -> bool:
        return super().can_fit(data) and data.covariate is not None

    @property
    def _covariate(self) -> Floats:
        assert self.data.covariate is not None
        return self.data.covariate

    @cached_property
    def mu_at(self) -> float:
        """The covariate at which mu is defined."""
        return float(np.nanmean(self._covariate)) if self.centre is None else self.centre

    @cached_property
    def x(self) -> Floats:
        if (missing := np.isnan(self._covariate)).any():
            label = self.data.labels[missing.argmax()]
            raise InputError(f"“{label}” has no covariate, so it has no place on the line. Give it one, or drop it.")
        return self._covariate - self.mu_at

    @cached_property
    def evidence(self) -> LineEvidence:
        if np.ptp(self.x) < 1 / LARGEST:
            raise InputError(
                f"The covariate is {self._covariate[0]:g} for every {self.data.noun}, so the data say nothing about a "
                "slope. A line needs at least two different values: fit these data without it."
            )
        return LineEvidence(super().evidence, self.x)

    def _conflict(self, priors: Priors) -> float:
        return super()._conflict(priors) + squared_score(
            priors.slope, self.evidence.removed_slope / self.evidence.x_unit
        )

    def restricted(self, units: Ints) -> Self:
        return replace(self, data=self.data.take(units), centre=self.mu_at)

    @property
    def declared(self) -> tuple[ModelQuantity, ...]:
        return (*(replace(each, meaning=_MEANINGS.get(each.name, each.meaning)) for each in super().declared), _SLOPE)

    @property
    def summarised(self) -> tuple[str, ...]:
        return _with_slope(super().summarised)

    @property
    def headline(self) -> tuple[str, ...]:
        return _with_slope(super().headline)

    @property
    def statement(self) -> list[Line]:
        *lines, shrinkage = (_EFFECTS if line == NORMAL_EFFECTS else line for line in super().statement)
        return [*lines, shrinkage._replace(meaning=SHRINKAGE_MEANING.replace("the common mean", "the line"))]

    def scale_for(self, role: Role, scale: Scale) -> Scale:
        if role != "slope":
            return scale
        # A covariate that never varies cannot be fitted, but its sliders must still be drawn.
        varies = np.nanmax(self._covariate) - np.nanmin(self._covariate) >= 1 / LARGEST
        return Scale(centre=0.0, size=round_up(scale.size / (float(np.nanstd(self._covariate)) if varies else 1)))

    def default_priors(self) -> Priors:
        slope = Normal(mean=0, sd=round_up(10 * self.scale_for("slope", self.scale).size))
        return replace(super().default_priors(), slope=slope)

    def given(self, priors: Priors, log_spread: Floats, second: Floats) -> LineConditional:
        assert priors.slope is not None
        return LineConditional(self.evidence, priors.mean, priors.slope, log_spread, second)

    def targets(self, posterior: Posterior) -> Floats:
        return posterior["mu"].quantile(0.5) + posterior["slope"].quantile(0.5) * self.x

    def _landmarks(self, priors: Priors, within: SpreadPrior) -> list[Real]:
        marks, evidence = super()._landmarks(priors, within), self.evidence
        if isinstance(slope := priors.slope, Normal):
            miss = np.abs(slope.mean * evidence.x_unit - evidence.removed_slope)
            marks.append(np.log(slope.sd * evidence.x_unit + miss + evidence.widest_offset))
        return marks

    def finite_moments(self, name: str, units: Ints, priors: Priors, tails: Tails) -> Any:
        usual = super().finite_moments(name, units, priors, tails)
        if not isinstance(priors.slope, Flat):
            return usual
        if name == "slope":
            return np.minimum(tails.finite_moments(1, 0), tails.finite_moments(0, 1))
        if name not in ("theta", "difference"):
            return usual
        # A huge sigma leaves a flat slope as vague as itself, and with it whatever the slope moves.
        x = self.x[units]
        return np.where((x if name == "theta" else x[0] - x[1]) == 0, usual, tails.finite_moments(0, 1))

    def prior_rises(self, priors: Priors, units: Ints) -> Rises:
        assert isinstance(priors.slope, Normal)
        return Rises(priors.slope.mean * self.x[units], priors.slope.sd * self.x[units])

    def _simulated_line(
        self, priors: Priors, mu: Floats, random: np.random.Generator
    ) -> tuple[dict[str, Floats], Floats]:
        assert isinstance(priors.slope, Normal)
        slope = priors.slope.quantile(random.random(len(mu)))
        return {"slope": slope}, mu + slope * self.x[:, None]

    def sweep(self, priors: Priors, centred: bool) -> NormalSweep:
        sweep = super().sweep(priors, centred)
        assert isinstance(sweep, NormalSweep)
        sweep.add_line(self.x)
        return sweep


@dataclass(frozen=True, eq=False)
class StudiesOnLine(LineModel, StudiesModel):
    roles = MappingProxyType({**StudiesModel.roles, "slope": (Normal, Flat)})


@dataclass(frozen=True, eq=False)
class GroupsOnLine(LineModel, GroupsModel):
    roles = MappingProxyType({**GroupsModel.roles, "slope": (Normal, Flat)})
