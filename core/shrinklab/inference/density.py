"""What the engine needs of a model, and the posterior density that a model and its priors make together."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from shrinklab.inference.axes import Axis, KnownAxis
from shrinklab.inference.conditional import Conditional
from shrinklab.inference.quadrature import MOST_NODES, Grid, settle
from shrinklab.inference.quantities import ModelQuantity, Monotone, Powers
from shrinklab.inference.tails import Tails
from shrinklab.priors import Fixed, LogNormal, Priors, Role
from shrinklab.priors.scale import Scale
from shrinklab.support.arrays import Floats, Ints
from shrinklab.support.errors import InputError

FIRST_TWO = np.array([0, 1])
_NAME = re.compile(r"(\w+)(?:\[(\d{1,9})\])?")


class Hierarchy(ABC):
    """A model of some data, in closed form once the spread and one other hyperparameter are known."""

    # The priors on those two hyperparameters.
    axis_roles: ClassVar[tuple[Role, Role]]
    # The engine reads only its length and its labels.
    data: Any

    @property
    @abstractmethod
    def quantities(self) -> Mapping[str, ModelQuantity]:
        """All that `posterior[name]` can give."""

    @property
    @abstractmethod
    def summarised(self) -> tuple[str, ...]:
        """The quantities in `summary()`, in order."""

    @property
    @abstractmethod
    def log_noise(self) -> Floats:
        """For each unit, the log of the spread at which it shrinks halfway; for groups, in units of sigma."""

    @property
    @abstractmethod
    def scale(self) -> Scale:
        """Where the data lie and how widely, for default priors and axes. Very noisy units are left out of it."""

    @property
    def most_nodes(self) -> float:
        """A posterior that needs a larger grid than this is refused."""
        return MOST_NODES

    def batches(self, role: Role) -> bool:
        """Whether `given` takes priors whose parameters in this role span a batch."""
        return True

    @abstractmethod
    def tails(self, priors: Priors) -> Tails:
        """How fast the posterior falls away under these priors, which decides what is finite."""

    @abstractmethod
    def axes(self, priors: Priors, tails: Tails) -> tuple[Axis, Axis]:
        """How grid positions map to log(spread) and to the second hyperparameter."""

    @abstractmethod
    def given(self, priors: Priors, log_spread: Floats, second: Floats) -> Conditional:
        """The model at these values of the two hyperparameters."""

    @abstractmethod
    def replicate(self, given: Any, random: np.random.Generator) -> Floats:
        """New raw estimates for the same units, shape (units, nodes): a draw of the thetas, then of data from those.

        `given` is this model's own `Conditional`. The random numbers that are used must not depend on the prior.
        """

    @abstractmethod
    def distinct(self, units: Ints) -> tuple[Ints, Ints]:
        """One unit for each different row of data, and for each of `units`, which of those has its data.

        Units with the same data have the same posterior, so costly work is done only once for them.
        """

    def finite_moments(self, name: str, units: Ints, priors: Priors, tails: Tails) -> Any:
        """How many of a quantity's first two moments are finite. It may be a count for each unit."""
        growth = self.quantities[name].growth
        return tails.finite_moments(*growth) if growth else 2

    def distant_variance(self, density: "Density", log_total: float, name: str, units: Ints) -> Floats | None:
        """The posterior mean of an effect's variance at the nodes, if much of it lies where the grid cannot follow."""
        return None

    def divergent_mean(self, name: str, units: Ints) -> float:
        """What stands for a mean that is not finite. With two heavy tails there is no mean at all."""
        return math.inf if isinstance(self.quantities[name], Monotone) else math.nan

    def locate(self, name: str) -> tuple[str, Ints]:
        """Split a name such as `theta[3]` into the quantity and its units, counted from 0."""
        match = _NAME.fullmatch(str(name))
        if not match or match[1] not in self.quantities or (self.quantities[match[1]].per == "unit") != bool(match[2]):
            names = ", ".join(each.name + "[i]" * (each.per == "unit") for each in self.quantities.values())
            raise InputError(f"There is no quantity {name!r}. These data have {names}.")
        return match[1], self.positions(int(match[2])) if match[2] else FIRST_TWO

    def positions(self, *units: int | str) -> Ints:
        """Positions counted from 0, of units given by label or by number from 1."""
        labels = self.data.labels
        for unit in units:
            if isinstance(unit, str) and labels.count(unit) != 1:
                raise InputError(f"{labels.count(unit)} units have the label {unit!r}; give a number.")
            if not isinstance(unit, str) and unit not in range(1, len(labels) + 1):
                raise InputError(f"There is no unit {unit}: units are numbered from 1 to {len(labels)}.")
        return np.array([labels.index(unit) if isinstance(unit, str) else int(unit) - 1 for unit in units])


def log_power(given: Conditional, powers: Powers) -> Floats:
    """The log of a product of powers of the spread and of the second hyperparameter, at each node."""
    if all(powers):
        return powers[0] * given.log_spread + powers[1] * given.second
    return powers[0] * given.log_spread if powers[0] else powers[1] * given.second


@cache
def _moments_by_direction(growths: frozenset[Powers]) -> list[list[Powers]]:
    """The powers behind these quantities' means and SDs, for each direction in which they reach, furthest first."""
    moments = sorted({(order * spread, order * sigma) for spread, sigma in growths for order in (1, 2)})
    directions = []
    for across, up in ((1, 0), (0, 1), (0, -1), (1, 1)):
        reach = {each: each[0] * across + each[1] * up for each in moments}
        directions.append(sorted((each for each in moments if reach[each] > 0), key=reach.__getitem__, reverse=True))
    return directions


@dataclass(frozen=True, eq=False)
class Density:
    """The posterior density of the two hyperparameters, up to its total. The priors may be a whole batch."""

    model: Hierarchy
    priors: Priors
    tails: Tails
    axes: tuple[Axis, Axis]

    @classmethod
    def of(cls, model: Hierarchy, priors: Priors) -> Self:
        tails = model.tails(priors)
        return cls(model, priors, tails, model.axes(priors, tails))

    def under(self, priors: Priors) -> Self:
        """Other priors on the same grid positions. `of` would lay out the axes afresh."""
        old, new = self.priors.by_role(), priors.by_role()
        first, second = (
            axis if new.get(role) is old.get(role) else axis.under(new[role])
            for axis, role in zip(self.axes, self.model.axis_roles, strict=True)
        )
        return replace(self, priors=priors, axes=(first, second))

    def given(self, log_spread: Floats, second: Floats) -> Conditional:
        return self.model.given(self.priors, log_spread, second)

    def values_at(self, positions: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        """From grid positions to log(spread) and the second hyperparameter."""
        return self.axes[0].value(positions[0]), self.axes[1].value(positions[1])

    def at(self, first: Floats, second: Floats) -> tuple[Conditional, Floats]:
        """At grid positions: the conditional model, and the log density."""
        log_spread, log_spread_prior = self.axes[0].place(first)
        second_value, log_second_prior = self.axes[1].place(second)
        given = self.given(log_spread, second_value)
        return given, log_spread_prior + (given.log_likelihood() + log_second_prior)

    def finite_moments(self, name: str, units: Ints = FIRST_TWO) -> Any:
        return self.model.finite_moments(name, units, self.priors, self.tails)

    def varies(self, powers: Powers) -> bool:
        """Whether the priors leave this power of the spread or of sigma unknown."""
        if powers[0] and isinstance(spread := self.priors.spread, Fixed) and not np.any(spread.sd):
            return False
        return any(power and not isinstance(axis, KnownAxis) for power, axis in zip(powers, self.axes, strict=True))

    def finite_powers(self, powers: Iterable[Powers]) -> list[Powers]:
        """Those of these powers that are unknown and have a finite mean."""
        return list(filter(self._has_finite_mean, powers))

    def _has_finite_mean(self, powers: Powers) -> bool:
        return bool(self.varies(powers) and self.tails.converges(*powers))

    def summary_moments(self) -> list[Powers]:
        """The powers of the SDs whose means a grid must get right to serve every quantity's mean and SD."""
        growths = frozenset(each.growth for each in self.model.quantities.values() if each.growth)
        directions = _moments_by_direction(growths)
        # The mean of SD ** k is an integral whose peak moves further out as k grows. Under a log-normal prior those
        # peaks can be far apart, so the grid is checked for each. Under the other families, a grid that serves the
        # highest power in each direction also serves the lower ones.
        if any(isinstance(prior, LogNormal) for prior in self.priors.by_role().values()):
            return self.finite_powers(sorted({powers for direction in directions for powers in direction}))
        furthest = (next(filter(self._has_finite_mean, direction), None) for direction in directions)
        return sorted(set(filter(None, furthest)))

    def integrate(
        self,
        moments: Sequence[Powers] = (),
        most_nodes: float = MOST_NODES,
        log_factors: Callable[[Conditional], list[Floats]] = lambda _: [],
    ) -> Grid:
        """A grid for the density. It also serves the means of `moments`, whose mass may lie much further out.

        The same goes for any other functions, whose logs `log_factors` gives.
        """

        def log_densities(first: Floats, second: Floats) -> Floats:
            given, log_density = self.at(first, second)
            logs = [*(log_power(given, powers) for powers in moments), *log_factors(given)]
            return np.array([log_density, *(log_density + each for each in logs)])

        # With one SD known the grid is a single line. Small steps then cost little, and usually save a second pass.
        step = 0.2 if KnownAxis in map(type, self.axes) else 0.5
        most_nodes = min(most_nodes, self.model.most_nodes)
        grid = settle(log_densities, self.axes[0].span(step), self.axes[1].span(step), most_nodes)
        return Grid(grid.first, grid.second, grid.log_mass[0], grid.live)
