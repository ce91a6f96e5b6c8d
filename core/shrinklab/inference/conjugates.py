"""What betas and gammas share: each is a rate's distribution at the nodes of a grid over the spread and mu."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import special

from shrinklab.inference.conditional import Component, Conditional, Factors, Mixture
from shrinklab.inference.cuts import Cuts
from shrinklab.inference.differences import Difference
from shrinklab.inference.marginals.density_mixture import ExponentialFamily, tabulate
from shrinklab.inference.marginals.tabulated import CdfTable, Tabulated
from shrinklab.support.arrays import Floats, Ints, blocks
from shrinklab.support.errors import InputError

# The concentration is 1 / spread**2. Above this, a rate's SD is below the rounding error of its mean.
LOG_MOST_CONCENTRATION = 80.0
# Below this, rising factorials are plain powers of the concentration.
LOG_LEAST_CONCENTRATION = -50.0
# Beyond this, rounding error swamps a log density.
LARGEST_SHAPE = 1e14
# Smaller shapes only move mass around below 1e-1000.
SMALLEST_SHAPE = 1e-6
# A table ends where the density has fallen by about this much, in logs.
TABLE_DEPTH = 16.0
SCORES, _SCORE_WEIGHTS = special.roots_hermitenorm(9)
_LIGHTEST = 1e-10
# From a rate's mean, in its log or logit: fine steps nearby, and out to where floats end.
_FAR_OFFSETS = 3 * np.sinh(np.linspace(-6, 6, 401))
# If a probability's normal score changes by more than this between two nodes, the grid is too coarse to follow it.
_STEEP = 1.2


@dataclass(frozen=True, eq=False)
class Rates(ExponentialFamily):
    """A conjugate family: a unit's data only add to the parameters of its prior."""

    @property
    @abstractmethod
    def least_shape(self) -> Floats:
        """The larger it is, the closer the distribution is to a normal."""

    @abstractmethod
    def _exactly_above(self, values: Floats) -> Floats: ...

    @abstractmethod
    def _seconds_at_scores(self, threshold: float, seconds: Floats) -> Floats:
        """For each line of nodes at `seconds`: where on it P(above `threshold`) has each of the normal `SCORES`."""

    @abstractmethod
    def draw(self, random: np.random.Generator) -> Floats: ...

    @abstractmethod
    def draw_logs(self, random: np.random.Generator) -> Floats:
        """Along a new first axis: log(theta), then any other log that the density needs. Tiny values stay exact."""

    @abstractmethod
    def mean_log_density(self, log_mean: Floats, unevenness: Floats) -> Floats:
        """Of many values, from two summaries of each of their logs: see `ConjugateEffects`."""

    @property
    def nearly_normal(self) -> NDArray[np.bool_]:
        return self.least_shape > 2e6

    def _scores(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return (self.mean - values) / np.sqrt(np.maximum(self.variance, 1e-300))

    def above(self, values: Floats) -> Floats:
        # Incomplete betas and gammas are slow, so a normal stands in wherever the two cannot be told apart.
        scores, shape = self._scores(values), self.least_shape
        above, skewed = special.ndtr(scores), (shape < 1e8) & ((np.abs(scores) < 12) | (shape < 50))

        def where_skewed(array: Floats) -> Floats:
            return np.broadcast_to(array, skewed.shape)[skewed]

        above[skewed] = self.combined(where_skewed, [self])._exactly_above(where_skewed(values))
        return above

    def mixed(self, weights: Floats, mean: Floats, sd: Floats) -> Tabulated:
        heavy = np.atleast_2d(weights).max(axis=0) > _LIGHTEST
        parts = self.at((..., heavy))
        weights, parts = weights[..., heavy], parts.within_floats(parts)
        try:
            tables = tabulate(weights, parts)
        except InputError:
            rows = np.broadcast_to(weights, parts.mean.shape)
            tables = [self._summed_table(Mixture(row, parts.at(at))) for at, row in enumerate(rows)]
        return Tabulated(tables, self.link, mean, sd)

    def _summed_table(self, mixture: Mixture) -> CdfTable:
        """Slower than integrating the density, but it serves a rate that is spread over hundreds of powers of ten."""
        variable = self.link.invert(mixture.mean[None])[0] + _FAR_OFFSETS
        values = self.link.apply(variable[None])[0]
        parts = blocks(len(values), len(mixture.weights))
        return CdfTable.of(variable, 1 - np.concatenate([mixture.above(values[part]) for part in parts]))

    def exceedance(self, threshold: float, cuts: Cuts) -> list[Floats]:
        """Where the spread is small, theta follows mu, and the probability is a blurred step along mu's axis."""
        if not 0 < threshold < self.support[1]:
            return [np.full((1, 1, 1, 1), float(threshold <= 0))]
        above, scores = self.above(np.array(threshold))[0], self._scores(np.array(threshold))[0]
        steep = np.diff(special.ndtr(np.clip(scores, -3, 3))).max(axis=-1) > 2 * special.ndtr(_STEEP / 2) - 1
        steep &= np.diff(above).max(axis=-1) > special.ndtr(_STEEP) - 0.5
        if steep.any():
            lines = self.combined(lambda parameter: np.broadcast_to(parameter[0], above.shape)[steep], [self])
            seconds = lines._seconds_at_scores(threshold, cuts.values(1).ravel())
            above[steep] = _SCORE_WEIGHTS @ cuts.above(1, seconds[None, :, :, None])[0] / _SCORE_WEIGHTS.sum()
        return [above]


class RatesConditional(Conditional):
    """Given the spread and mu, the units' true rates are independent, and all of one conjugate family."""

    # How the sampler draws a theta: the end of a sentence, with the family's parameters in braces.
    draw_words: ClassVar[str]

    def __init__(self, units: int, log_spread: Floats, second: Floats) -> None:
        self._units, self.log_spread, self.second = units, log_spread, second
        self.ndim = max(log_spread.ndim, second.ndim)

    @property
    @abstractmethod
    def population(self) -> Rates:
        """Any unit's distribution before its own data are seen."""

    @abstractmethod
    def thetas(self, units: Ints) -> Rates:
        """Each unit's distribution after them."""

    @abstractmethod
    def likelihoods(self, units: Ints) -> Rates:
        """Each unit's likelihood, scaled to a total of 1."""

    @abstractmethod
    def evidence(self, units: Ints, origin: float) -> Floats:
        """Shape (2, units): what each unit's data add to the first two of the population's `exponents`."""

    def component(self, name: str, units: Ints) -> Component:
        if name == "new":
            return self.population.at(None)
        return Difference.between(self.thetas(units)) if name == "difference" else self.thetas(units)

    def factors(self, units: Ints) -> Factors:
        return Factors(self.likelihoods(units), self.population.at(None), self.thetas(units))

    def draw(self, random: np.random.Generator) -> dict[str, Floats]:
        return {"theta": self.thetas(np.arange(self._units)).draw(random)}


def log_gamma_draws(shapes: Floats, random: np.random.Generator) -> Floats:
    """Logs of gammas of rate 1. With a small shape, the gamma itself would often round to 0."""
    return np.log(random.standard_gamma(shapes + 1)) - random.standard_exponential(shapes.shape) / shapes
