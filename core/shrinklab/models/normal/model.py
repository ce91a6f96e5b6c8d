"""The normal hierarchy: y[i] ~ Normal(theta[i], sigma * noise[i]) and theta[i] ~ Normal(mu, spread).

For groups, y is a group's mean and noise is 1 / sqrt(n). Studies are the same model with sigma known to be 1.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
from scipy import special

from shrinklab.inference.axes import Axis, Focus, LogSdAxis, sd_axis
from shrinklab.inference.density import FIRST_TWO, Density
from shrinklab.inference.marginals.base import Distribution
from shrinklab.inference.posterior import Posterior
from shrinklab.inference.quantities import Effect, sd_power
from shrinklab.inference.tails import Tails
from shrinklab.models.forms import Line
from shrinklab.models.interface import DIFFERENCE, NEW, SPREAD, THETA, Levels, Model
from shrinklab.models.normal import prior_differences
from shrinklab.models.normal.distant_variance import mean_variance
from shrinklab.models.normal.likelihood import Evidence, NormalConditional
from shrinklab.models.normal.pair import NormalPair
from shrinklab.priors import Fixed, HalfNormal, Normal, Prior, Priors, Role, SpreadPrior
from shrinklab.priors.scale import Scale, round_up
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints, Real, exp_or_inf

NORMAL_QUANTITIES = (
    Effect(name="mu", meaning="common mean"),
    SPREAD,
    replace(SPREAD, name="true_sd"),
    sd_power("variance", "between-{noun} variance", 0, 2),
    NEW,
    THETA,
    DIFFERENCE,
)
NORMAL_EFFECTS = Line("{theta}[i] ~ Normal({mu}, SD {spread})", "The {nouns}' true values vary around a common mean.")
_KNOWN_SIGMA = Fixed(sd=1)
# In SDs of log(sigma). Beyond this the grid needs no nodes.
_SIGMA_REACH = 9
# If the two SDs' joint tail falls more slowly than this power, the grid misses some of a theta's variance.
_BARELY_FINITE = 3.5
# So few units leave the spread's posterior wide. These steps then usually serve a grid on which sigma is pinned.
_FEW_UNITS, _SPREAD_STEP, _SIGMA_STEP = 8, 0.2, 0.15


def scale_of_values(values: Floats, noise: float) -> Scale:
    middle = float(np.median(values))
    size = round_up(max(float(values.std()), noise) or abs(middle) or 1)
    # Zero is the natural centre for an effect, unless the data lie far from it.
    return Scale(centre=0.0 if abs(middle) < 2 * size else float(f"{round(middle / size) * size:.15g}"), size=size)


def squared_score(prior: Prior | None, value: Real) -> float:
    """How badly a value fits a normal prior, or the worst of a batch. Any value fits a flat one."""
    score = float(np.abs((value - prior.mean) / prior.sd).max()) if isinstance(prior, Normal) else 0.0
    return score * score


def _scaled(log_size: Floats, z: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.copysign(exp_or_inf(log_size + np.log(np.abs(z))), z)


@dataclass(frozen=True, eq=False)
class NormalModel(Model):
    axis_roles: ClassVar[tuple[Role, Role]] = ("spread", "within")
    book_names = MappingProxyType({"spread": "tau", "variance": "tau²", "se": "sigma"})

    @property
    @abstractmethod
    def noise_variance(self) -> Floats:
        """The variance of each unit's estimate when sigma is 1."""

    @property
    @abstractmethod
    def evidence(self) -> Evidence: ...

    @cached_property
    def log_noise(self) -> Floats:
        return np.log(self.noise_variance) / 2

    def default_priors(self) -> Priors:
        centre, size = self.scale.centre, self.scale.size
        return Priors(mean=Normal(mean=centre, sd=round_up(10 * size)), spread=HalfNormal(scale=size))

    def given(self, priors: Priors, log_spread: Floats, second: Floats) -> NormalConditional:
        return NormalConditional(self.evidence, priors.mean, log_spread, second)

    # With mu integrated out the units are not independent at the nodes, but they are jointly normal.
    def pair(self, posterior: Posterior, units: Ints) -> NormalPair:
        return NormalPair.posterior(posterior, units)

    def prior_rises(self, priors: Priors, units: Ints) -> prior_differences.Rises:
        return prior_differences.LEVEL

    def prior_pair(self, priors: Priors, units: Ints = FIRST_TWO) -> NormalPair:
        return NormalPair.prior(priors, self.scale.size, self.prior_rises(priors, units))

    def prior_contrast(self, priors: Priors, units: Ints = FIRST_TWO, *, standardised: bool = False) -> Distribution:
        rises = self.prior_rises(priors, units)
        return prior_differences.prior_contrast(priors, self.scale.size, rises, standardised=standardised)

    def prior_correlation(self, priors: Priors, units: Ints = FIRST_TWO) -> float:
        return prior_differences.prior_correlation(priors, self.prior_rises(priors, units))

    def tails(self, priors: Priors) -> Tails:
        evidence, spread, within = self.evidence, priors.spread, priors.within or _KNOWN_SIGMA
        # A flat prior on mu, or on a slope, uses up one unit.
        coefficients = [prior for prior in (priors.mean, priors.slope) if prior]
        units = len(self.data) - sum(not prior.proper for prior in coefficients)
        large_sigma = within.high_tail + units + evidence.within_df
        small_sigma: Real = math.inf
        both_small: Real = math.inf
        if evidence.within_squares == 0:
            small_sigma = within.low_tail - evidence.within_df
            # If the groups' means are identical too, or lie on a line, the data are one sample with no scatter at all.
            as_one = small_sigma - (len(self.data) - len(coefficients)) if evidence.widest_offset == 0 else math.inf
            both_small = as_one + spread.low_tail
            if isinstance(spread, Fixed) and not np.any(spread.sd):
                small_sigma = as_one
        return Tails(spread.high_tail + units, large_sigma, spread.high_tail + large_sigma, small_sigma, both_small)

    def axes(self, priors: Priors, tails: Tails) -> tuple[Axis, Axis]:
        within = priors.within or _KNOWN_SIGMA
        landmarks, (spread_focus, sigma_focus) = self._landmarks(priors, within), self._foci(within)
        spread = sd_axis(priors.spread, landmarks, tails.large_spread, focus=spread_focus)
        sigma = sd_axis(within, landmarks, tails.large_sigma, tails.small_sigma, sigma_focus)
        if spread_focus or not isinstance(sigma, LogSdAxis) or not (likely := self._likely_sigmas(priors, sigma)):
            return spread, sigma
        if len(self.data) > _FEW_UNITS or not isinstance(spread, LogSdAxis):
            return spread, replace(sigma, likely=likely)
        return replace(spread, first_step=_SPREAD_STEP), replace(sigma, likely=likely, first_step=_SIGMA_STEP)

    def _likely_sigmas(self, priors: Priors, axis: LogSdAxis) -> tuple[float, float] | None:
        """The positions between which the scatter within groups holds sigma, at any spread. None if it may not."""
        if not axis.focus:
            return None
        evidence, df = self.evidence, self.evidence.within_df
        variance, margin = evidence.within_squares / df, _SIGMA_REACH / math.sqrt(2 * df)
        # At most, the groups' means add their number to the degrees of freedom, or their misfit to the squares.
        misfit = evidence.misfit / variance + self._conflict(priors)
        below, above = math.log1p(len(self.data) / df) / 2 + margin, math.log1p(misfit / df) / 2 + margin
        likely = axis.focus.position(-below), axis.focus.position(min(above, 1))
        ends = axis.value(np.array(likely))
        (low, high), (first, last) = ends.T - math.log(variance) / 2, axis.log_prior(ends).T
        # The prior must neither bend the axis away from those values, nor pull sigma by much of its SD.
        covered = (low < margin / 8 - below) & (high > above - margin / 8)
        return likely if covered.all() and np.abs(last - first).max() < 2 * _SIGMA_REACH else None

    def _conflict(self, priors: Priors) -> float:
        """The squared normal score, under the priors, of the values from which `evidence.misfit` is measured."""
        return squared_score(priors.mean, self.evidence.origin)

    def _foci(self, within: SpreadPrior) -> tuple[Focus | None, Focus | None]:
        """Where the grid must close in on a narrow peak.

        Many observations within groups fix sigma closely. Many groups of one fix only spread² + sigma², which makes a
        narrow ridge across both axes.
        """
        evidence, units, df = self.evidence, len(self.data), self.evidence.within_df
        if isinstance(within, Fixed) or max(units, df) < 50:
            return None, None
        if 8 * df < units and evidence.widest_offset > 0:
            log_sd, slope = math.log(evidence.estimates.std()), math.sqrt(8 / units)
            return Focus(log_sd, slope), Focus(log_sd - math.log(evidence.largest_noise) / 2, slope)
        if df >= 50 and evidence.within_squares > 0:
            return None, Focus(math.log(evidence.within_squares / df) / 2, math.sqrt(8 / df))
        return None, None

    def _landmarks(self, priors: Priors, within: SpreadPrior) -> list[Real]:
        """Values of log(SD) around which the likelihood or a prior bends."""
        evidence, sigmas = self.evidence, [*within.landmarks]
        if isinstance(within, Fixed):
            sigmas.append(np.log(within.sd))
        elif evidence.within_squares > 0:
            # A power below 1 can take the degrees of freedom to zero or below.
            sigmas.append(math.log(evidence.within_squares / max(evidence.within_df, 1)) / 2)
        noises = (math.log(evidence.smallest_noise) / 2, math.log(evidence.largest_noise) / 2)
        marks: list[Real] = [sigma + noise for sigma in sigmas for noise in noises]
        if evidence.widest_offset > 0 or not marks:
            marks.append(math.log(evidence.offset_unit))
        if isinstance(mean := priors.mean, Normal):
            marks.append(np.log(mean.sd + np.abs(mean.mean - evidence.origin) + evidence.widest_offset))
        return [*marks, *priors.spread.landmarks]

    def finite_moments(self, name: str, units: Ints, priors: Priors, tails: Tails) -> Any:
        flat = not priors.mean.proper
        match name:
            case "mu" | "new" if flat:
                return np.minimum(tails.finite_moments(1, 0), tails.finite_moments(0, 1))
            case "new":
                return tails.finite_moments(1, 0)
            case "theta" if flat:
                return tails.finite_moments(0, 1)
            case "theta" | "difference":
                # These vary as much as the smaller of the two SDs.
                return 1 * (tails.both_large > 1) + (tails.both_large > 2)
        return super().finite_moments(name, units, priors, tails)

    def distant_variance(self, density: Density, log_total: float, name: str, units: Ints) -> Floats | None:
        priors = density.priors
        if not 2 < density.tails.both_large < _BARELY_FINITE or (priors.slope and not priors.slope.proper):
            return None
        # Under a flat prior a theta varies as much as sigma alone, which the grid follows.
        follows_both = name == "difference" or (name == "theta" and priors.mean.proper)
        return mean_variance(density, log_total, name, units) if follows_both else None

    def replicate(self, given: NormalConditional, random: np.random.Generator) -> Floats:
        scores = random.standard_normal((len(self.data) + 2, len(given.second)))
        thetas = given.independent(np.arange(len(self.data)), scores[:2])
        noise = self.noise_variance[:, None] * np.exp(2 * np.minimum(given.second, LOG_HUGE))
        replicated: Floats = thetas.mean + np.sqrt(thetas.variance + noise) * scores[2:]
        return replicated

    def simulate(
        self, priors: Priors, mu: Floats, log_spread: Floats, levels: Levels, random: np.random.Generator
    ) -> dict[str, Floats]:
        (drawn, target), log_noise = self._simulated_line(priors, mu, random), self.log_noise[:, None]
        if priors.within:
            log_sigma = priors.within.log_quantile(levels.within)
            drawn, log_noise = drawn | {"sigma": exp_or_inf(log_sigma), "log_sigma": log_sigma}, log_noise + log_sigma
        # Summed relative to the larger SD, so that two overflows never meet as infinity minus infinity.
        largest, z = np.maximum(log_spread, log_noise), special.ndtri(levels.effects)
        total = np.exp(log_spread - largest) * z + np.exp(log_noise - largest) * special.ndtri(levels.errors)
        return drawn | {"theta": target + _scaled(log_spread, z), "y": target + _scaled(largest, total)}

    def _simulated_line(
        self, priors: Priors, mu: Floats, random: np.random.Generator
    ) -> tuple[dict[str, Floats], Floats]:
        """Draws of any slope, and what the true values vary around."""
        return {}, mu
