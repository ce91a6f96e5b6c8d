"""The normal hierarchy at given values of the spread and sigma, where mu and every theta are jointly normal."""

import math
from functools import cached_property

import numpy as np

from shrinklab.inference.condensing import condense
from shrinklab.inference.conditional import Conditional, Factors
from shrinklab.inference.normals import Normals
from shrinklab.priors import MeanPrior, Normal
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints, Real, blocks, exp_or_inf, log_sum_exp

LOG_2PI = math.log(2 * math.pi)


def capped_square(log_sd: Floats) -> Floats:
    square: Floats = np.exp(2 * np.minimum(np.maximum(log_sd, -LOG_HUGE), LOG_HUGE))
    return square


def times_exp(values: Real, log_factor: Floats) -> Floats:
    """A term of the deviance, kept between 0 and what a float can hold."""
    with np.errstate(divide="ignore"):
        return np.exp(np.minimum(np.log(np.maximum(values, 0)) + log_factor, 2 * LOG_HUGE))


class Evidence:
    """The data as the likelihood uses them. Units with equal noise enter only by their count, sum and sum of squares.

    `estimates` has a row for each unit, and may hold a batch of worlds with shape (units, worlds, 1, 1). The scatter
    within groups is a sum of squares with its degrees of freedom.
    """

    def __init__(
        self,
        estimates: Floats,
        noise_variance: Floats,
        within_df: float = 0,
        within_squares: float = 0,
        log_constant: float = 0,
    ) -> None:
        self.estimates, self.noise_variance, self.log_constant = estimates, noise_variance, log_constant
        self.within_df, self.within_squares = within_df, within_squares
        # Measured from the most precise unit, sums of squares lose no digits that matter.
        self.origin: Floats = estimates[noise_variance.argmin()]
        offsets = (estimates - self.origin).reshape(len(estimates), -1)
        self.widest_offset = float(np.abs(offsets).max())
        self.offset_unit = self.widest_offset or 1.0
        offsets = offsets / self.offset_unit
        self.smallest_noise, self.largest_noise = float(noise_variance.min()), float(noise_variance.max())
        self.relative_noise: Floats = noise_variance / self.largest_noise
        columns = np.concatenate([np.ones((len(offsets), 1)), offsets, offsets**2], axis=1)
        self.distinct_noise, sums = condense(self.relative_noise, columns)
        self.counts: Floats = sums.T[:1]
        # For each world, a row of sums and a row of sums of squares.
        self.sums: Floats = sums.T[1:].reshape(2, *self.origin.shape[:1], -1).swapaxes(0, -2)

    @cached_property
    def misfit(self) -> float:
        """The sum of the estimates' squared distances from the origin, in units of their noise when sigma is 1."""
        return float(self.sums[1] @ (1 / self.distinct_noise)) * self.offset_unit**2 / self.largest_noise


class NormalConditional(Conditional):
    def __init__(self, evidence: Evidence, prior: MeanPrior, log_spread: Floats, log_sigma: Floats) -> None:
        self._evidence, self._flat, self.log_spread, self.second = evidence, not prior.proper, log_spread, log_sigma
        # Variances are taken relative to each node's largest, so none overflows.
        self._log_within = log_sigma + math.log(evidence.largest_noise) / 2
        self._log_scale = np.maximum(log_spread, self._log_within)
        self._between = np.exp(2 * (log_spread - self._log_scale))
        self._within = np.exp(2 * (self._log_within - self._log_scale))
        self._pool()
        if isinstance(prior, Normal):
            log_prior_variance = 2 * np.log(prior.sd)
            self._gap = (prior.mean - evidence.origin) - self._pooled
            self._log_gap_variance = np.logaddexp(self._log_pooled_variance, log_prior_variance)
            log_pull = self._log_pooled_variance - self._log_gap_variance
            self.mu_mean: Floats = evidence.origin + (self._pooled + np.exp(log_pull) * self._gap)
            self._log_mu_sd = (log_pull + log_prior_variance) / 2
        else:
            self.mu_mean = evidence.origin + self._pooled
            self._log_mu_sd = self._log_pooled_variance / 2
        self.ndim = self.mu_mean.ndim

    @cached_property
    def mu_variance(self) -> Floats:
        excess = np.maximum(self._log_scale - LOG_HUGE, 0) if self._flat else 0.0
        return capped_square(self._log_mu_sd - excess)

    def _log_excess(self, name: str, units: Ints) -> Real:
        """`component` caps SDs at the largest that a float can square. This is the log of the factor that it drops."""
        flat = self._flat
        match name:
            case "mu" if not flat:
                return 0.0
            case "mu" | "new":
                log_size = self._log_scale if flat else self.log_spread
            case "theta" if flat:
                log_size = self._log_within
            case "effect_size":
                log_size = -self.second
            case _:
                log_size = np.minimum(self.log_spread, self._log_within)
        excess: Floats = np.maximum(log_size - LOG_HUGE, 0)
        return excess

    def _pool(self) -> None:
        """The precision-weighted mean, measured from the origin."""
        total, *moments = self._sums_over_units(np.reciprocal, self._evidence.counts, self._evidence.sums)
        self._total, self._moments, centre = total, moments, moments[0] / total
        self._pooled: Floats = self._evidence.offset_unit * centre
        self._log_pooled_variance: Floats = 2 * self._log_scale - np.log(total)
        self._scaled_misfit = moments[1] - moments[0] * centre

    def _sums_over_units(self, term: np.ufunc, *weights: Floats) -> list[Floats]:
        """For each row of weights, the weighted sum of a function of the units' relative variances, at each node."""
        noise, shape = self._evidence.distinct_noise, self._log_scale.shape
        flat = (*shape[:-2], 1, -1)
        between, within = self._between.reshape(flat), self._within.reshape(flat)
        totals: list[Floats] = []
        for part in blocks(len(noise), between.size):
            variances = noise[part, None] * within
            variances += between
            term(variances, out=variances)
            sums = [each[..., part] @ variances for each in weights]
            totals = list(map(np.add, totals, sums)) if totals else sums
        rows = [total[..., row, :] for total in totals for row in range(total.shape[-2])]
        return [row.reshape(row.shape[:-1] + shape[-2:]) for row in rows]

    def log_likelihood(self) -> Floats:
        evidence, units = self._evidence, len(self._evidence.estimates)
        (log_determinant,) = self._sums_over_units(np.log, evidence.counts)
        deviance = times_exp(self._scaled_misfit, 2 * (math.log(evidence.offset_unit) - self._log_scale)) + (
            2 * units * self._log_scale + log_determinant - self._log_pooled_variance
        )
        if not self._flat:
            deviance = deviance + times_exp(self._gap**2, -self._log_gap_variance) + self._log_gap_variance
        if evidence.within_df or evidence.within_squares:
            deviance = deviance + (
                times_exp(evidence.within_squares, -2 * self.second) + 2 * evidence.within_df * self.second
            )
        log_likelihood: Floats = (evidence.log_constant - (units - self._flat) * LOG_2PI / 2) - deviance / 2
        return log_likelihood

    def _estimates(self, units: Ints) -> Floats:
        return self.per_unit(self._evidence.estimates[units])

    def _rise(self, units: Ints) -> Real:
        """How far each unit's target is expected to lie above mu."""
        return 0.0

    def target(self, units: Ints) -> Floats:
        return self.mu_mean[None] + self._rise(units)

    def given_mu(self, units: Ints, log_unit: Real = 0.0) -> tuple[Floats, Floats, Floats]:
        """Each unit's estimate, the weight 1 - b that it keeps, and theta's variance when mu is known."""
        noise = self.per_unit(self._evidence.relative_noise[units])
        total = noise * self._within
        total += self._between
        smaller = capped_square(np.minimum(self.log_spread, self._log_within) - log_unit)
        return self._estimates(units), self._between / total, smaller * (noise / total)

    def component(self, name: str, units: Ints) -> Normals:
        if name in ("mu", "new"):
            variance = self.mu_variance + capped_square(self.log_spread) if name == "new" else self.mu_variance
            return Normals(self.mu_mean[None], variance[None])
        standardised = name == "effect_size"
        estimate, kept, variance = self.given_mu(units, self.second if standardised else 0.0)
        target = self.target(units)
        if name == "theta":
            return Normals(target + kept * (estimate - target), variance + (1 - kept) ** 2 * self.mu_variance)
        mean, mu_variance = self._mean_difference(units, kept, target[-1])[None], self.mu_variance
        if standardised:
            mean, mu_variance = (
                mean * np.sqrt(capped_square(-self.second)),
                capped_square(self._log_mu_sd - self.second),
            )
        return Normals(mean, variance[:1] + variance[1:] + (kept[:1] - kept[1:]) ** 2 * mu_variance)

    def _mean_difference(self, units: Ints, kept: Floats, second_target: Floats) -> Floats:
        """Each term vanishes exactly when it should, so the sign is right however much or little the units shrink."""
        first, second = self._estimates(units)
        difference: Floats = kept[0] * (first - second) + (kept[0] - kept[1]) * (second - second_target)
        return difference

    def distances(self, units: Ints) -> tuple[Floats, Floats]:
        estimate, kept, variance = self.given_mu(units)
        return kept * (estimate - self.target(units)), variance + kept**2 * self.mu_variance

    def factors(self, units: Ints) -> Factors:
        estimate, kept, variance = self.given_mu(units)
        noise = self.per_unit(self._evidence.relative_noise[units]) * capped_square(self._log_within)
        target = self.target(units)
        population = Normals(target, np.broadcast_to(capped_square(self.log_spread), target.shape))
        posterior = Normals(target + kept * (estimate - target), variance)
        return Factors(Normals(estimate, noise), population, posterior)

    def variance_gap(self, units: Ints) -> Floats:
        """One theta's variance less another's. Subtracting them would leave only rounding error at a tiny spread."""
        _, kept, own = self.given_mu(units)
        gap: Floats = own[0] - own[1] + (kept[1] - kept[0]) * (2 - kept.sum(axis=0)) * self.mu_variance
        return gap

    def independent(self, units: Ints, shared: Floats) -> Normals:
        estimate, kept, variance = self.given_mu(units)
        target = self.target(units) + np.sqrt(self.mu_variance) * shared[0]
        return Normals(kept * estimate + (1 - kept) * target, variance)

    @cached_property
    def _is_capped(self) -> bool:
        return bool(max(self._log_scale.max(), np.abs(self.second).max()) > LOG_HUGE / 2)

    def uncapped_moments(
        self, name: str, units: Ints, log_weights: Floats, mean: Floats, sd: Floats
    ) -> tuple[Floats, Floats]:
        """A barely finite moment comes largely from nodes whose SDs were capped. Extra weight makes up for the cap."""
        if not self._is_capped:
            return mean, sd
        component, excess = self.component(name, units), self._log_excess(name, units)
        sds = np.sqrt(np.maximum(component.variance, math.exp(-2 * LOG_HUGE)))
        if name == "effect_size":
            if not np.abs(component.mean).max() > sds.max():
                return mean, sd
            mean = component.mean @ np.exp(np.minimum(log_weights + excess, LOG_HUGE / 2))
        log_sizes = np.log(np.hypot(component.mean - mean[:, None], sds)) + excess
        return mean, exp_or_inf(log_sum_exp(log_weights + 2 * log_sizes, 1)[:, 0] / 2)

    def draw(self, random: np.random.Generator) -> dict[str, Floats]:
        units = np.arange(len(self._evidence.estimates))
        noise = random.standard_normal((len(units) + 2, len(self.mu_mean)))
        mu = self.mu_mean + np.sqrt(self.mu_variance) * noise[0]
        estimate, kept, variance = self.given_mu(units)
        theta, target = noise[2:], mu[None] + self._rise(units)
        theta *= 0 if self.log_spread[0] == -np.inf else np.sqrt(variance, out=variance)
        drawn = {"mu": mu, "new": mu + np.exp(np.minimum(self.log_spread, LOG_HUGE)) * noise[1]}
        if len(units) > 1:
            drawn["difference"] = theta[0] - theta[1] + self._mean_difference(units[:2], kept[:2], target[:2][-1])
            drawn["effect_size"] = drawn["difference"] * np.exp(-np.clip(self.second, -LOG_HUGE, LOG_HUGE))
        # A weighted average, since under a huge spread mu can be so large that `estimate - mu` forgets the estimate.
        theta += kept * estimate
        theta += (1 - kept) * target
        return drawn | {"theta": theta}
