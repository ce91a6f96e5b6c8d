"""Everything that differs between models. Other code asks a model, and never tests the kind of data."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from shrinklab.inference.density import FIRST_TWO, Density, Hierarchy
from shrinklab.inference.marginals.base import Distribution
from shrinklab.inference.pairs import IndependentPair, Pair
from shrinklab.inference.posterior import Posterior
from shrinklab.inference.quantities import Effect, ModelQuantity, sd_power
from shrinklab.inference.sampling.sweep import Sweep
from shrinklab.models.classical import Estimates, RawColumns, Sizes
from shrinklab.models.columns import Data
from shrinklab.models.forms import Coordinates, Line, ScriptForms
from shrinklab.priors import FAMILIES, Prior, Priors, Role, Sigmas, SpreadPrior, argument_for
from shrinklab.priors.scale import Scale
from shrinklab.support.arrays import Floats, Ints
from shrinklab.support.errors import InputError, PriorError

# Quantities that most models have.
SPREAD = sd_power("spread", "between-{noun} SD", 0, 1)
THETA = Effect(name="theta", meaning="{labels}: true value", per="unit")
NEW = Effect(name="new", meaning="a new {noun}'s true value")
DIFFERENCE = Effect(name="difference", meaning="{labels}", per="pair")


class Levels(NamedTuple):
    """Uniform random numbers for prior simulation, with a column for each data set and a row for each unit."""

    within: Floats
    effects: Floats
    errors: Floats


@dataclass(frozen=True, eq=False)
class Model(Hierarchy):
    """One way to fit some data. `Hierarchy` lists what the engine asks of it; this class adds the rest."""

    data: Data
    # The likelihood is raised to this power, for power-scaling.
    power: float = 1

    data_type: ClassVar[type[Data]]
    raw_columns: ClassVar[RawColumns]
    # Its name in links, and what it assumes, in the words of the switch that chooses among the models of one table.
    key: ClassVar[str] = "usual"
    assumption: ClassVar[str] = "Usual model"
    sigmas: ClassVar[Sigmas] = "shared"
    # The priors that it takes, and the families that each may come from.
    roles: ClassVar[Mapping[Role, tuple[type[Prior], ...]]]
    # Where the units' true values can lie.
    support: ClassVar[tuple[float, float]] = (-math.inf, math.inf)
    # Whether zero means "no effect", so that it is natural to ask if a value is above it.
    is_effect: ClassVar[bool] = False
    # Whether the spread is the SD of the units' true values.
    spread_is_sd: ClassVar[bool] = True
    # The quantity by which pages show how much the units differ, and what kind of figure that is.
    shown_spread: ClassVar[str] = "true_sd"
    spread_word: ClassVar[str] = "SD"
    # For a beginner: what the spread's prior is about, what units shrink toward, and how the pooled estimate is made.
    spread_help: ClassVar[str] = "A precision is 1 / SD², so a high precision means that they are alike."
    target_name: ClassVar[str] = "the common mean"
    pooling_method: ClassVar[str] = "All the data as one sample"
    # What `reference_mean` is, for a model whose spread is not an SD.
    reference_name: ClassVar[str] = "the pooled rate"
    # For someone whose arguments to `fit` match no model of these data.
    variants_help: ClassVar[str] = "They take mean_prior and spread_prior."
    # The axes on which Bayesian Data Analysis draws the hyperparameters, where they are not mu and the spread.
    book_coordinates: ClassVar[Coordinates | None] = None
    # That book's names, where they differ from those in `quantities` and `statement`.
    book_names: ClassVar[Mapping[str, str]] = MappingProxyType({})

    @property
    @abstractmethod
    def declared(self) -> tuple[ModelQuantity, ...]:
        """Its quantities. Those about a pair of units are dropped when there is only one unit."""

    @property
    @abstractmethod
    def headline(self) -> tuple[str, ...]:
        """The quantities that conclusions usually rest on."""

    @property
    @abstractmethod
    def raw(self) -> Estimates:
        """Each unit on its own."""

    @property
    @abstractmethod
    def pooled(self) -> Estimates:
        """One value for all the units."""

    @property
    @abstractmethod
    def sizes(self) -> Sizes: ...

    @property
    @abstractmethod
    def statement(self) -> list[Line]:
        """The model in symbols and words, without its priors: the likelihood first, and the shrinkage last."""

    @property
    @abstractmethod
    def script_forms(self) -> ScriptForms: ...

    @abstractmethod
    def default_priors(self) -> Priors:
        """Weak on the data's scale."""

    @abstractmethod
    def simulate(
        self, priors: Priors, mu: Floats, log_spread: Floats, levels: Levels, random: np.random.Generator
    ) -> dict[str, Floats]:
        """Given draws of mu and the spread: any other hyperparameters, the true values `theta` and the data `y`."""

    @abstractmethod
    def sweep(self, priors: Priors, centred: bool) -> Sweep:
        """Its sampler, in the centred form or the other."""

    @cached_property
    def quantities(self) -> Mapping[str, ModelQuantity]:
        return {each.name: each for each in self.declared if each.per != "pair" or len(self.data) > 1}

    @property
    def book_statement(self) -> list[Line]:
        """For a model that Bayesian Data Analysis writes with other parameters, and not only with other names."""
        return self.statement

    @property
    def widest_scale(self) -> Scale:
        """A scale that takes in every unit, whatever its weight. No prior on this scale is absurd."""
        return self.scale

    @property
    def compares_two(self) -> bool:
        """Whether the question is how two units differ, and not what their common mean is."""
        return len(self.data) == 2 and "difference" in self.headline

    def script_forms_under(self, priors: Priors) -> ScriptForms:
        """For a model whose own lines hold a number from the priors."""
        return self.script_forms

    def scale_for(self, role: Role, scale: Scale) -> Scale:
        """The scale of what one prior is about, given that of the units' values."""
        return scale

    def restricted(self, units: Ints) -> Self:
        """The same model, with the same meaning for mu, of only these units."""
        return replace(self, data=self.data.take(units))

    def targets(self, posterior: Posterior) -> Floats:
        """What each unit shrinks toward: the posterior median of mu, plus the median slope's rise if there is one."""
        return np.full(len(self.data), posterior["mu"].quantile(0.5))

    @property
    def reference_mean(self) -> float:
        """A value of mu from the data alone. A rate is kept half an event from its bounds."""
        return float(self.pooled.estimate[0])

    def true_sd(self, spread: Floats) -> Floats:
        """The SD of the units' true values that a spread stands for, when mu is `reference_mean`."""
        return spread

    def spread_for(self, true_sd: Floats) -> Floats:
        """The inverse of `true_sd`. Infinite for an SD that no spread can give."""
        return true_sd

    def pair(self, posterior: Posterior, units: Ints) -> Pair:
        """Two units' joint posterior.

        This and the three methods below serve any model whose units are independent given the two hyperparameters.
        """
        return IndependentPair(posterior, units)

    def prior_pair(self, priors: Priors, units: Ints = FIRST_TWO) -> Pair:
        """Two units' joint prior, which must be proper. Only a covariate makes it matter which two."""
        return self.pair(self._without_data.fit(priors), FIRST_TWO)

    def prior_contrast(self, priors: Priors, units: Ints = FIRST_TWO, *, standardised: bool = False) -> Distribution:
        """The prior of the difference between two units' true values; `standardised` divides it by sigma."""
        return self._without_data.fit(priors).contrast(1, 2, standardised=standardised)

    def prior_correlation(self, priors: Priors, units: Ints = FIRST_TWO) -> float:
        """Between two units' true values, under proper priors. NaN if their variances are infinite."""
        return self._without_data.fit(priors).correlation()

    @cached_property
    def _without_data(self) -> "Model":
        """Two units whose likelihood is raised to the power 0, so that their posterior is the prior."""
        return replace(self, data=self.data.take(np.zeros(2, dtype=int)), power=0)

    def distinct(self, units: Ints) -> tuple[Ints, Ints]:
        ranks, examples = self._row_ranks[units], np.full(len(self.data), -1)
        examples[ranks] = units
        present = examples >= 0
        return examples[present], present.cumsum()[ranks] - 1

    @cached_property
    def _row_ranks(self) -> Ints:
        """Each unit's place among the different rows of data, in sorted order."""
        return np.unique(np.column_stack(list(self.data.columns().values())), axis=0, return_inverse=True)[1]

    @classmethod
    def can_fit(cls, data: Data) -> bool:
        return isinstance(data, cls.data_type)

    def takes(self, priors: Priors) -> bool:
        return self.roles.keys() == priors.by_role().keys() and self.sigmas == priors.sigmas

    def adapted(self, priors: Priors) -> Priors:
        """Another model's priors made this model's: those that both take stay, and the rest are its defaults."""
        shared: dict[str, Any] = {role: prior for role, prior in priors.by_role().items() if role in self.roles}
        return replace(self.default_priors(), **shared)

    def families(self, role: Role) -> list[type[Prior]]:
        return [family for family in FAMILIES.values() if issubclass(family, self.roles[role])]

    def check(self, priors: Priors) -> None:
        """Raises `InputError` unless these are the priors that the model takes."""
        given, kind = priors.by_role(), type(self.data).__name__
        unwanted = [argument_for(role) for role in given if role not in self.roles]
        if unwanted := unwanted + [f"sigmas={priors.sigmas!r}"] * (priors.sigmas != self.sigmas):
            raise InputError(f"No model of these {kind} takes {' together with '.join(unwanted)}. {self.variants_help}")
        for role, families in self.roles.items():
            if not isinstance(given.get(role), families):
                wanted = " or ".join(f"{family.__name__}({'...' * family.proper})" for family in families)
                wanted = "a prior on an SD, such as HalfNormal" if SpreadPrior in families else wanted
                raise InputError(f"{argument_for(role)} is {given.get(role)!r}, but for {kind} it must be {wanted}.")

    def density(self, priors: Priors) -> Density:
        self.check(priors)
        return Density.of(self, priors)

    def proper_density(self, priors: Priors) -> Density:
        """Raises `InputError`, naming the prior to change, if the posterior's total is infinite."""
        density = self.density(priors)
        if np.asarray(density.tails.converges()).all():
            return density
        if np.any(density.tails.small_sigma <= 0) or np.any(density.tails.both_small <= 0):
            argument = "within_prior"
            cause = (
                "no group's values vary, so nothing keeps sigma from 0. "
                "Choose a prior on sigma that does, such as a gamma on the precision"
            )
        else:
            argument = "spread_prior" if not priors.spread.proper else "within_prior"
            flat = "the spread" if not priors.spread.proper else "sigma, the SD within a group"
            cause = f"these data are too few to rule out a huge SD under a flat prior on {flat}. Choose a proper prior"
        raise PriorError(f"The posterior is improper (its total is infinite): {cause}.", argument)

    def fit(self, priors: Priors) -> Posterior:
        density = self.proper_density(priors)
        return Posterior(density, density.integrate(density.summary_moments()))
