"""What the models with local scales share: mu and the spread on the grid, and a small quadrature for each unit."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np

from shrinklab.inference.axes import Axis, Focus, LogSdAxis, UnboundedAxis, sd_axis
from shrinklab.inference.density import Density
from shrinklab.inference.local_scales.conditional import LocalConditional
from shrinklab.inference.local_scales.points import Centring
from shrinklab.inference.local_scales.quantities import LocalEffect, LocalShrinkage
from shrinklab.inference.local_scales.rules import LocalScales
from shrinklab.inference.marginals.tabulated import Identity
from shrinklab.inference.pairs import IndependentPair
from shrinklab.inference.posterior import Posterior
from shrinklab.inference.quadrature import DEPTH
from shrinklab.inference.quantities import ModelQuantity, Monotone, Shrinkage, Sum
from shrinklab.inference.tails import Tails
from shrinklab.models.interface import DIFFERENCE, NEW, THETA, Model
from shrinklab.models.normal.model import NormalModel
from shrinklab.priors import Fixed, Normal, Priors, Role
from shrinklab.support.arrays import Floats, Ints, Real
from shrinklab.support.errors import InputError

LOCAL_SHRINKAGE_MEANING = (
    "Shrinkage: the weight on the common mean, from 0 (none) to 1 (all). "
    "The b that is reported is its posterior average."
)
MOST_UNITS = 10_000
LOCAL_QUANTITIES = (
    Monotone(name="mu", meaning="common mean", of=1, link=Identity(), on_data_scale=True),
    *(LocalEffect(name=each.name, meaning=each.meaning, per=each.per) for each in (NEW, THETA, DIFFERENCE)),
)
# Under a flat prior, the grid follows mu until the spread is this many e-folds wider than the data.
_FOLLOWED = 20
# If mu's tails fall more slowly than this power, more than 0.0004 of its probability lies further out than that.
_SLOWEST_TAIL = 0.4
_REWEIGHTINGS = 8


@dataclass(frozen=True, eq=False)
class LocalScalesModel(NormalModel):
    """It goes before the usual model of the same data among the bases, and replaces how that one is fitted."""

    axis_roles: ClassVar[tuple[Role, Role]] = ("spread", "mean")
    # A local scale raises the spread that a unit feels (1) or its noise (-1).
    _direction: ClassVar[float]

    @property
    @abstractmethod
    def estimate(self) -> Floats: ...

    @abstractmethod
    def local_scales(self, priors: Priors) -> LocalScales: ...

    @abstractmethod
    def _lay_out(self, *settings: Any) -> LocalScales:
        """The local scales, from just those parts of the priors that shape them."""

    @cached_property
    def _scales(self) -> Callable[..., Any]:
        """`_lay_out` is slow, and most changes of prior leave its settings as they are."""
        return lru_cache(maxsize=8)(self._lay_out)

    @abstractmethod
    def own_tail(self, priors: Priors) -> Floats:
        """For each unit, along the last axis: the power at which its local scale's tail falls, before its estimate
        is seen. The estimate adds 1.
        """

    @abstractmethod
    def rough_noise(self, priors: Priors) -> Floats:
        """A guess at each estimate's standard error, for laying out the grid."""

    @abstractmethod
    def rough_df(self, priors: Priors, shrinkage: Floats) -> Real:
        """The degrees of freedom of a t that resembles each estimate's distribution around mu."""

    @property
    def shrinkage(self) -> ModelQuantity:
        known = Shrinkage(of=Sum(self._direction), log_noise=self.log_noise)
        return LocalShrinkage(name=known.name, meaning=known.meaning, per=known.per, known=known)

    def pair(self, posterior: Posterior, units: Ints) -> Any:
        return IndependentPair(posterior, units)

    def replicate(self, given: Any, random: np.random.Generator) -> Floats:
        drawn = given.draw(random)
        replicated: Floats = drawn["theta"] + drawn["noise"] * random.standard_normal(drawn["theta"].shape)
        return replicated

    @property
    def most_nodes(self) -> float:
        return min(250_000, 5_000 + 10_000_000 / len(self.data))

    def batches(self, role: Role) -> bool:
        return role in self.axis_roles

    def given(self, priors: Priors, log_spread: Floats, second: Floats) -> Any:
        centring = self._centring._replace(log_cap=math.inf) if priors.mean.proper else self._centring
        return LocalConditional(self.local_scales(priors), centring, log_spread, second)

    @cached_property
    def _centring(self) -> Centring:
        size = max(float(np.ptp(self.estimate)), self.widest_scale.size)
        return Centring(float(np.median(self.estimate)), size, math.log(size) + _FOLLOWED)

    def pull(self, priors: Priors) -> tuple[float, float]:
        """How low and how high mu can be pulled, by the units or by a prior that disagrees with them."""
        low, high = float(self.estimate.min()), float(self.estimate.max())
        if isinstance(mean := priors.mean, Normal):
            means, sd = np.asarray(mean.mean), np.asarray(mean.sd).min()
            lowest, highest = float(means.min()), float(means.max())
            low -= _rounded_up(low - lowest) if lowest + 3 * sd < high else 0
            high += _rounded_up(highest - high) if highest - 3 * sd > low else 0
        return low, high

    def tails(self, priors: Priors) -> Tails:
        # When the spread is huge, each estimate costs one power of it, or less if its own scale can as easily be huge.
        costs = np.minimum(self.own_tail(priors) + 1, 1).sum(axis=-1)
        large_spread = priors.spread.high_tail + costs - (not priors.mean.proper)
        return Tails(large_spread, self.scale_tails(priors, large_spread).min(axis=-1))

    def scale_tails(self, priors: Priors, large_spread: Real) -> Floats:
        """The power at which each local scale's posterior falls: alone, along with mu, or along with the spread."""
        own = self.own_tail(priors) + 1
        alone = np.minimum(own, np.asarray(self.mean_tail(priors))[..., None])
        tails: Floats = np.minimum(alone, np.asarray(large_spread)[..., None] + np.maximum(own - 1, 0))
        return tails

    def mean_tail(self, priors: Priors) -> Real:
        """The power at which mu's posterior falls when the spread stays put, and every local scale grows instead."""
        return math.inf if priors.mean.proper else (self.own_tail(priors) + 1).sum(axis=-1) - 1

    def tail_of(self, name: str, units: Ints, priors: Priors, tails: Tails) -> Real:
        """The power at which a quantity's tail falls."""
        with_spread = np.minimum(self.mean_tail(priors), tails.large_spread)
        return {"mu": math.inf if priors.mean.proper else with_spread, "new": with_spread}.get(name, math.inf)

    def finite_moments(self, name: str, units: Ints, priors: Priors, tails: Tails) -> Any:
        if self.quantities[name].growth:
            return Model.finite_moments(self, name, units, priors, tails)
        pooled = isinstance(priors.spread, Fixed) and not np.any(priors.spread.sd)
        if pooled and name in ("new", "theta", "difference"):
            return 2 if name == "difference" else self.finite_moments("mu", units, priors, tails)
        tail = self.tail_of(name, units, priors, tails)
        return 1 * (tail > 1) + (tail > 2)

    def divergent_mean(self, name: str, units: Ints) -> float:
        return math.nan if self.quantities[name].on_data_scale else math.inf

    def check(self, priors: Priors) -> None:
        super().check(priors)
        if len(self.data) > MOST_UNITS:
            raise InputError(f"This model takes at most {MOST_UNITS:,} {self.data.nouns}, not {len(self.data):,}.")

    def proper_density(self, priors: Priors) -> Density:
        density = super().proper_density(priors)
        if np.min(self.tail_of("mu", np.arange(1), priors, density.tails)) < _SLOWEST_TAIL:
            raise InputError(
                "With so few data and a flat mean_prior, mu's posterior has tails too heavy to integrate accurately. "
                "Choose a normal mean_prior."
            )
        return density

    def axes(self, priors: Priors, tails: Tails) -> tuple[Axis, Axis]:
        noise, mean, size = self.rough_noise(priors), priors.mean, self._centring.size
        marks: list[Real] = [math.log(noise.min()), math.log(noise.max()), math.log(size)]
        if isinstance(mean, Normal):
            marks.append(np.log(mean.sd + np.abs(mean.mean - self._centring.centre) + size))
        spread_axis = sd_axis(priors.spread, marks, tails.large_spread)
        positions = spread_axis.span(0.4).positions()
        positions = positions[:: 1 + len(positions) // 100]
        log_spread, log_prior = spread_axis.place(positions[:, None])
        log_spread, log_prior = (
            each.reshape(-1, each.shape[-2]) for each in np.broadcast_arrays(log_spread, log_prior)
        )
        log_spread = log_spread[len(log_spread) // 2].clip(min(marks[:3]) - 30, math.log(size) + _FOLLOWED)
        centre, sd, log_likelihood = self._rough_fits(priors, noise, log_spread)
        heights = log_prior + log_likelihood
        heights = (heights - heights.max(axis=1, keepdims=True)).max(axis=0)
        # Mu's posterior is narrowest at the smallest spread that matters, and its grid is finest there.
        # Where b is nearly always tiny, its variance comes from rare small spreads, so those matter too.
        for_b = heights - 2 * np.logaddexp(0, 2 * (log_spread - math.log(noise.min())))
        narrowest = int(((heights > -7) | ((for_b > for_b.max() - 7) & (heights > -DEPTH))).argmax())
        far = np.max(np.abs(centre - centre[narrowest]) + 7 * sd, where=heights > -20, initial=0)
        extent = max(float(far), float(np.abs(self.estimate - centre[narrowest]).max()))
        if focus := _focus(spread_axis, positions, heights):
            # The rough fit errs a little for each unit, so it is given a wide margin.
            spread_axis = sd_axis(priors.spread, marks, tails.large_spread, focus=focus)
            assert isinstance(spread_axis, LogSdAxis)
            # The spread's variance draws on mass further up.
            raised = heights + 2 * np.maximum(log_spread - log_spread[heights.argmax()], 0)
            plausible, positions = log_spread[raised > -30 - len(noise) / 10], spread_axis.span(0.4).positions()
            ends = np.interp(
                [plausible[0] - 0.4, plausible[-1] + 0.4],
                spread_axis.value(positions).ravel()[: len(positions)],
                positions,
            )
            spread_axis = replace(spread_axis, likely=(ends[0] - 0.5, ends[1] + 0.5))
        return spread_axis, UnboundedAxis(mean, float(centre[narrowest]), 2.5 * float(sd[narrowest]), extent)

    def _rough_fits(self, priors: Priors, noise: Floats, log_spread: Floats) -> tuple[Floats, Floats, Floats]:
        """At each spread, roughly: mu's mode and SD, and the log likelihood."""
        origin, size, _ = self._centring
        y, between = (self.estimate - origin) / size, np.exp(2 * (log_spread[:, None] - math.log(size)))
        variance = np.maximum((noise / size) ** 2, 1e-200) + between
        df, prior_mean, prior_precision = self.rough_df(priors, 1 - between / variance), 0.0, 0.0
        if isinstance(mean := priors.mean, Normal):
            prior_mean = (float(np.median(mean.mean)) - origin) / size
            prior_precision = max(float(np.median(mean.sd)) / size, 1e-100) ** -2
        centre = np.zeros((len(between), 1))
        for _ in range(_REWEIGHTINGS):
            weights = (df + 1) / (df * variance + (y - centre) ** 2)
            precision = weights.sum(axis=1) + prior_precision
            centre = ((weights @ y + prior_precision * prior_mean) / precision)[:, None]
        deviance = (np.log(variance) + (df + 1) * np.log1p((y - centre) ** 2 / (df * variance))).sum(axis=1)
        deviance += np.log(precision) + prior_precision * (centre[:, 0] - prior_mean) ** 2
        return origin + size * centre[:, 0], size / np.sqrt(precision), -deviance / 2


def _focus(axis: Axis, positions: Floats, heights: Floats) -> Focus | None:
    """Where the log density bends most, if many units or a cliff in the prior make it sharp. Low places count less."""
    if not isinstance(axis, LogSdAxis):
        return None
    bends = -np.diff(heights, 2) / (positions[1] - positions[0]) ** 2
    # In the tails it is the axis's own stretch that bends it.
    is_even = (positions > axis.low + 1.5) & (positions < axis.high - 1.5)
    sharpness = bends * (is_even * np.maximum(1 + heights / 16, 0))[1:-1]
    most = int(sharpness.argmax())
    return Focus(float(positions[most + 1]), math.sqrt(4 / sharpness[most])) if sharpness[most] > 6 else None


def _rounded_up(distance: float) -> float:
    """To one of a few values, so that neighbouring priors can share their local scales."""
    return 1.5 ** math.ceil(math.log(distance, 1.5)) if distance > 0 else 0.0


def single(values: Real) -> float:
    """A parameter that shapes the local scales. Priors that share a grid must agree on it."""
    return float(np.asarray(values).item())
