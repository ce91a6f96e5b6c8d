"""The normal hierarchy: y[i] ~ Normal(theta[i], sigma * noise[i]) and theta[i] ~ Normal(mu, spread).

For groups, y is a group's mean and noise is 1 / sqrt(n). Studies are the same model with sigma known.
"""

import math
from typing import Any

import numpy as np

from shrinklab.arrays import LOG_HUGE, Floats, Ints, Real, blocks
from shrinklab.data import Groups, Studies
from shrinklab.models.axes import sd_axis
from shrinklab.models.base import Conditional, Model
from shrinklab.models.tails import Tails
from shrinklab.priors import Fixed, Normal, Priors, SpreadPrior

_LOG_2PI = math.log(2 * math.pi)


def _square(log_sd: Floats) -> Floats:
    return np.exp(2 * np.minimum(np.maximum(log_sd, -LOG_HUGE), LOG_HUGE))


def _log(values: Real) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(np.asarray(values), 0))


class NormalModel(Model["NormalConditional"]):
    """`worlds`, of shape (units, worlds), replaces the estimates with many sets. `power` tempers the likelihood."""

    def __init__(self, data: Studies | Groups, priors: Priors, worlds: Floats | None = None, power: float = 1) -> None:
        self.priors = priors
        within: SpreadPrior
        if isinstance(data, Studies):
            within, estimates, noise = Fixed(sd=1), data.estimate, data.se**2
            self.within_df, self.within_squares, self.log_constant = 0.0, 0.0, 0.0
        else:
            assert priors.within is not None
            within, estimates, noise = priors.within, data.mean, 1 / data.n
            self.within_df, self.within_squares = power * float(data.n.sum()) - len(data), power * data.within_squares
            self.log_constant = -(self.within_df * _LOG_2PI + float(np.log(data.n).sum())) / 2
        self.estimates: Floats = estimates if worlds is None else worlds
        self.noise_variance: Floats = noise / power
        self.log_noise = np.log(self.noise_variance) / 2
        self._merge_equal_noise()
        self.tails = self._tails(within)
        landmarks = self._landmarks(within)
        self.axes = (
            sd_axis(priors.spread, landmarks, self.tails.large_spread),
            sd_axis(within, landmarks, self.tails.large_sigma, self.tails.small_sigma),
        )

    def _merge_equal_noise(self) -> None:
        """Units with equal noise enter the likelihood only through their count, sum and sum of squares."""
        order = np.argsort(self.noise_variance)
        noise = self.noise_variance[order]
        starts = np.flatnonzero(np.concatenate([[True], noise[1:] != noise[:-1]]))
        # Measured from the most precise unit, sums of squares lose no digits that matter.
        self.origin: Floats = self.estimates[order[0]]
        offsets = self.estimates[order] - self.origin
        self.widest_offset = float(np.abs(offsets).max())
        self.offset_unit = self.widest_offset or 1.0
        offsets = offsets.reshape(len(order), -1) / self.offset_unit
        self.distinct_noise = noise[starts]
        self.sums = np.add.reduceat(np.hstack([np.ones((len(order), 1)), offsets, offsets**2]), starts).T

    def _tails(self, within: SpreadPrior) -> Tails:
        spread = self.priors.spread
        # A flat prior on mu uses up one unit.
        units = len(self.noise_variance) - (not self.priors.mean.proper)
        large_sigma = within.high_tail + units + self.within_df
        small_sigma: Real = math.inf
        both_small: Real = math.inf
        if self.within_squares == 0:
            small_sigma = within.low_tail - self.within_df
            as_one = small_sigma - (len(self.noise_variance) - 1) if self.widest_offset == 0 else math.inf
            both_small = as_one + spread.low_tail
            if isinstance(spread, Fixed) and not np.any(spread.sd):
                small_sigma = as_one
        return Tails(spread.high_tail + units, large_sigma, spread.high_tail + large_sigma, small_sigma, both_small)

    def _landmarks(self, within: SpreadPrior) -> list[Real]:
        sigmas = [*within.landmarks]
        if isinstance(within, Fixed):
            sigmas.append(within.log_value)
        elif self.within_squares > 0:
            sigmas.append(math.log(self.within_squares / self.within_df) / 2)
        noises = (self.log_noise.min(), self.log_noise.max())
        marks: list[Real] = [sigma + noise for sigma in sigmas for noise in noises]
        if self.widest_offset > 0 or not marks:
            marks.append(math.log(self.offset_unit))
        if isinstance(mean := self.priors.mean, Normal):
            marks.append(np.log(mean.sd + np.abs(mean.mean - self.origin) + self.widest_offset))
        return [*marks, *self.priors.spread.landmarks]

    def given(self, log_spread: Floats, second: Floats) -> "NormalConditional":
        return NormalConditional(self, log_spread, second)

    def finite_moments(self, name: str) -> Any:
        tails = self.tails
        as_smaller_sd = 1 * (tails.both_large > 1) + (tails.both_large > 2)
        as_spread, as_sigma = tails.finite_moments(1, 0), tails.finite_moments(0, 1)
        as_mu = 2 if self.priors.mean.proper else np.minimum(as_spread, as_sigma)
        match name:
            case "mu":
                return as_mu
            case "new":
                return np.minimum(as_mu, as_spread)
            case "theta":
                return as_smaller_sd if self.priors.mean.proper else as_sigma
            case "difference":
                return as_smaller_sd
            case "effect_size":
                return tails.finite_moments(0, -1)
        return super().finite_moments(name)


class NormalConditional(Conditional):
    """Given the spread and sigma, mu and every theta are jointly normal."""

    def __init__(self, model: NormalModel, log_spread: Floats, log_sigma: Floats) -> None:
        self._model, self.log_spread, self.second, self.log_noise = model, log_spread, log_sigma, model.log_noise
        self.log_relative_spread = log_spread - log_sigma
        self._pool()
        self.mu_mean, log_mu_variance = self._pooled, self._log_pooled_variance
        if isinstance(prior := model.priors.mean, Normal):
            log_prior_variance = 2 * np.log(prior.sd)
            self._log_gap_variance = np.logaddexp(log_mu_variance, log_prior_variance)
            log_pull = log_mu_variance - self._log_gap_variance
            self.mu_mean = self._pooled + np.exp(log_pull) * (prior.mean - self._pooled)
            log_mu_variance = log_pull + log_prior_variance
        self.mu_variance = _square(log_mu_variance / 2)
        self.ndim = self.mu_mean.ndim

    def _pool(self) -> None:
        """The precision-weighted mean. Variances are taken relative to each node's largest, so none overflows."""
        model = self._model
        log_sigma = self.second + math.log(model.distinct_noise[-1]) / 2
        log_scale = np.maximum(self.log_spread, log_sigma)
        between, within = (np.exp(2 * (log_sd - log_scale)).ravel() for log_sd in (self.log_spread, log_sigma))
        noise = model.distinct_noise / model.distinct_noise[-1]
        weighted, log_determinant = np.zeros((len(model.sums), len(between))), np.zeros(len(between))
        for part in blocks(len(noise), len(between)):
            variances = between + noise[part, None] * within
            weighted += model.sums[:, part] @ (1 / variances)
            log_determinant += model.sums[0, part] @ np.log(variances)
        total = weighted[0].reshape(log_scale.shape)
        first, second = weighted[1:].reshape(2, *model.origin.shape, *log_scale.shape)
        centre = first / total
        origin = np.reshape(model.origin, model.origin.shape + (1,) * log_scale.ndim)
        self._pooled: Floats = origin + model.offset_unit * centre
        self._log_pooled_variance: Floats = 2 * log_scale - np.log(total)
        self._scaled_misfit = second - first * centre
        self._log_scale, self._log_determinant = log_scale, log_determinant.reshape(log_scale.shape)

    def log_likelihood(self) -> Floats:
        model, units = self._model, len(self.log_noise)
        misfit = np.exp(
            np.minimum(_log(self._scaled_misfit) + 2 * (math.log(model.offset_unit) - self._log_scale), 2 * LOG_HUGE)
        )
        deviance = misfit + (
            (units - 1) * _LOG_2PI + 2 * units * self._log_scale + self._log_determinant - self._log_pooled_variance
        )
        if isinstance(prior := model.priors.mean, Normal):
            gap = _square(_log(np.abs(self._pooled - prior.mean)) - self._log_gap_variance / 2)
            deviance = deviance + gap + self._log_gap_variance + _LOG_2PI
        if model.within_df:
            within = _square(_log(model.within_squares) / 2 - self.second)
            deviance = deviance + (within + 2 * model.within_df * self.second)
        log_likelihood: Floats = model.log_constant - deviance / 2
        return log_likelihood

    def given_mu(self, units: Ints) -> tuple[Floats, Floats, Floats]:
        """Each unit's estimate, the weight 1 - b that it keeps, and theta's variance when mu is known."""
        between = _square(self.log_spread)
        within = _square(self.second) * self.per_unit(self._model.noise_variance[units])
        kept = between / (between + within)
        return self.per_unit(self._model.estimates[units]), kept, kept * within

    def effect(self, name: str, units: Ints) -> tuple[Floats, Floats]:
        if name in ("mu", "new"):
            variance = self.mu_variance + _square(self.log_spread) if name == "new" else self.mu_variance
            return self.mu_mean[None], variance[None]
        estimate, kept, variance = self.given_mu(units)
        departure = kept * (estimate - self.mu_mean)
        if name == "theta":
            return self.mu_mean + departure, variance + (1 - kept) ** 2 * self.mu_variance
        # Differences of departures keep their sign even when the spread is far below rounding error in theta.
        mean = departure[:1] - departure[1:]
        variance = variance[:1] + variance[1:] + (kept[:1] - kept[1:]) ** 2 * self.mu_variance
        if name == "difference":
            return mean, variance
        precision = _square(-self.second)
        return mean * np.sqrt(precision), np.minimum(variance, 1e300 / np.maximum(precision, 1)) * precision
