"""The gamma-Poisson hierarchy: events[i] ~ Poisson(theta[i] * exposure[i]) and theta[i] ~ Gamma(k, k / mu).

The shape k is 1 / spread ** 2, so the spread is the thetas' coefficient of variation. The second hyperparameter on the
grid is log(mu).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy import special

from shrinklab.inference import steady_draws
from shrinklab.inference.axes import Axis, MeanAxis, sd_axis
from shrinklab.inference.condensing import condense
from shrinklab.inference.conjugates import LOG_LEAST_CONCENTRATION, LOG_MOST_CONCENTRATION, RatesConditional
from shrinklab.inference.gammas import Gammas
from shrinklab.inference.marginals.base import INTERVAL
from shrinklab.inference.marginals.tabulated import Power
from shrinklab.inference.panels import REACH, Panels
from shrinklab.inference.quantities import ModelQuantity, Monotone, Shrinkage, Sum
from shrinklab.inference.rising_factorials import CondensedCounts
from shrinklab.inference.sampling.conjugate import ConjugateSweep
from shrinklab.inference.tails import Tails
from shrinklab.models.classical import Estimates, RawColumns, Sizes
from shrinklab.models.columns import Column, Data, counts, numbers, refuse
from shrinklab.models.forms import SHRINKAGE_MEANING, Line, ScriptForms
from shrinklab.models.interface import Levels
from shrinklab.models.rates import NEW_RATE, RATE_QUANTITIES, TRUE_SD, RatesModel, typical_rate
from shrinklab.priors import Gamma, HalfNormal, Priors, SpreadPrior
from shrinklab.priors.scale import Scale, round_up
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints, exp_or_inf, log_sum_exp

MOST_EVENTS = 1e9
EXPOSURES = (1e-30, 1e30)
# The gammas hold log(k) and log(mu) within this of 0, so that their variances fit in a float.
_LOG_LIMIT = 200.0


class Counts(Data):
    """Counts of events, each over its own exposure, such as person-years or hours of running.

    Args:
        events: Each unit's count.
        exposure: How much of a chance each unit had. Rates come out as events per 1 of this.
        labels: The units' names.

    Example:
        >>> Counts(events=[12, 3, 30], exposure=[1500.5, 420.0, 2810.2])
        <Counts: 3 units>
    """

    kind, noun, nouns = "counts", "unit", "units"
    headings = MappingProxyType({"events": "Events", "exposure": "Exposure"})
    counted = ("events",)

    def __init__(self, events: Column, exposure: Column, labels: Column | None = None) -> None:
        self.events = counts("events", events)
        self.exposure = exposure = numbers("exposure", exposure)
        super().__init__(labels)
        least, most = EXPOSURES
        refuse(self.events > MOST_EVENTS, "events", self.events, f"no more than {MOST_EVENTS:,.0f}")
        refuse(exposure < 0, "exposure", exposure, "zero or more")
        refuse((exposure == 0) & (self.events > 0), "exposure", exposure, "above zero, since that row has events")
        extreme = (exposure > most) | ((exposure < least) & (exposure > 0))
        refuse(extreme, "exposure", exposure, f"between {least:g} and {most:g}")


_QUANTITIES = (
    Monotone(name="mu", meaning="common mean", of=1, link=Power(1), growth=(0, 1), on_data_scale=True),
    *RATE_QUANTITIES,
    replace(NEW_RATE, growth=(0, 1)),
    replace(TRUE_SD, of=Sum(1), growth=(1, 1)),
)


@dataclass(frozen=True, eq=False)
class CountsModel(RatesModel):
    data: Counts

    data_type = Counts
    raw_columns = RawColumns("events", per="exposure")
    # A flat prior on mu is not offered: under most priors on the spread, no data could make the posterior proper.
    roles = MappingProxyType({"spread": (SpreadPrior,), "mean": (Gamma,)})
    support = (0, math.inf)
    spread_help = "The spread is the SD of the true rates divided by their mean: their coefficient of variation."
    reference_name = "a typical rate"
    book_names = MappingProxyType({"events": "y", "exposure": "x"})
    pooling_method = "All the events over all the exposure"

    @property
    def declared(self) -> tuple[ModelQuantity, ...]:
        # b is 1 / (1 + spread² * mu * exposure).
        with np.errstate(divide="ignore"):
            return (*_QUANTITIES, Shrinkage(of=Sum(0.5), log_noise=-np.log(self.data.exposure) / 2))

    @cached_property
    def log_noise(self) -> Floats:
        with np.errstate(divide="ignore"):
            log_noise: Floats = -np.log(self.reference_mean * self.data.exposure) / 2
        return log_noise

    @cached_property
    def raw(self) -> Estimates:
        return _exact_estimates(self.data.events, self.data.exposure)

    @property
    def pooled(self) -> Estimates:
        return _exact_estimates(self.data.events.sum(keepdims=True), self.data.exposure.sum(keepdims=True))

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.data.exposure, "exposure")

    @cached_property
    def reference_mean(self) -> float:
        # Exposures often differ so much that the pooled rate is only that of the largest units, and far from mu.
        least = 0.5 / (float(self.data.exposure.sum()) or 0.5)
        highest = max(float(np.nan_to_num(self.raw.estimate).max()), least)
        return typical_rate(self.data.events, self.data.exposure, float, highest, (least, math.inf))

    @cached_property
    def scale(self) -> Scale:
        """A spread of 1 lets true rates differ by as much as their mean. It grows only if the rates plainly do."""
        rate, exposure = self.reference_mean, self.data.exposure
        # Rates that span many powers of ten need a shape of about 1 / (the SD of their logs).
        logs = np.log(np.clip(rate, self.raw.low, self.raw.high)[exposure > 0] / rate)
        size = math.sqrt(np.abs(logs).mean()) if logs.size else 1
        return Scale(centre=float(f"{rate:.1g}"), size=round_up(max(size, 1)))

    def default_priors(self) -> Priors:
        mean = Gamma(shape=1, rate=round_up(0.05 / self.scale.centre))
        return Priors(mean=mean, spread=HalfNormal(scale=self.scale.size))

    def true_sd(self, spread: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return spread * self.reference_mean

    def spread_for(self, true_sd: Floats) -> Floats:
        return true_sd / self.reference_mean

    @cached_property
    def _outcomes(self) -> "_Outcomes":
        return _Outcomes(self.power * self.data.events, self.power * self.data.exposure)

    def tails(self, priors: Priors) -> Tails:
        return Tails(priors.spread.high_tail + 2 * self._outcomes.with_events)

    def finite_moments(self, name: str, units: Ints, priors: Priors, tails: Tails) -> Any:
        # A true rate with no data of its own has the mean of mu, which is finite, and an SD that grows with the spread.
        # `uncapped_moments` tells such units from the others.
        unobserved = name == "new" or (name == "difference" and not self._outcomes.exposure[units].all())
        return 1 + tails.converges(2) if unobserved else super().finite_moments(name, units, priors, tails)

    def axes(self, priors: Priors, tails: Tails) -> tuple[Axis, Axis]:
        mean, outcomes = priors.mean, self._outcomes
        assert isinstance(mean, Gamma)
        shape = 1 + float(np.mean(mean.shape)) + outcomes.condensed.total
        rate = float(np.mean(mean.rate)) + float(outcomes.exposure.sum())
        return (
            sd_axis(priors.spread, [0.0, -math.log(shape) / 2 + 1], tails.large_spread),
            MeanAxis.around(mean, math.log(shape / rate) + self._lean, 1 / shape + (self._lean / 4) ** 2),
        )

    @cached_property
    def _lean(self) -> float:
        """If the data rule out pooling, how far mu's axis moves from the pooled rate toward the typical one, in logs.

        A firm prior can still force pooling, so the axis keeps within 12 SDs of the pooled rate.
        """
        events, exposure = self._outcomes.events, self._outcomes.exposure
        if not (total := float(events.sum())):
            return 0.0
        pooled, reach = total / float(exposure.sum()), 12 / math.sqrt(1 + total)
        deviance = 2 * special.kl_div(events, pooled * exposure).sum()
        return min(max(math.log(self.reference_mean / pooled), -reach), reach) if deviance > 100 + len(events) else 0.0

    def given(self, priors: Priors, log_spread: Floats, second: Floats) -> "_PoissonConditional":
        return _PoissonConditional(self._outcomes, log_spread, second, partial(self.tails, priors))

    def simulate(
        self, priors: Priors, mu: Floats, log_spread: Floats, levels: Levels, random: np.random.Generator
    ) -> dict[str, Floats]:
        log_shape = np.minimum(np.maximum(-2 * log_spread, -40), 25)
        logs = steady_draws.log_gammas(np.exp(log_shape)[None].repeat(len(self.data), axis=0), random)
        # Past that shape, theta is mu to five figures.
        theta = mu * np.exp((logs - log_shape) * (log_shape < 25))
        return {"theta": theta, "y": self._observed(theta, random)}

    def replicate(self, given: "_PoissonConditional", random: np.random.Generator) -> Floats:
        thetas = given.thetas(np.arange(len(self.data)))
        return self._observed(np.exp(steady_draws.log_gammas(thetas.shape, random)) / thetas.rate, random)

    def _observed(self, theta: Floats, random: np.random.Generator) -> Floats:
        """Raw rates from true ones, with a row for each unit."""
        exposure = self.data.exposure[:, None]
        events = steady_draws.counts(theta * exposure, random.standard_normal(theta.shape))
        return events / np.where(exposure > 0, exposure, np.nan)

    def sweep(self, priors: Priors, centred: bool) -> ConjugateSweep:
        assert isinstance(priors.mean, Gamma)
        events, exposure = self._outcomes.events, self._outcomes.exposure
        rate = (priors.mean.shape + events.sum()) / (priors.mean.rate + exposure.sum())
        return ConjugateSweep(partial(self.given, priors), priors, priors.mean, centred, rate * exposure, 1)

    @property
    def statement(self) -> list[Line]:
        return [
            Line("events[i] ~ Poisson({theta}[i] × exposure[i])", "Each {noun} has its own true rate."),
            Line("{theta}[i] ~ Gamma(shape k, rate k / {mu})", "The true rates vary around a common mean."),
            Line("k = 1 / {spread}²", "The spread is the true rates' SD as a share of their mean."),
            Line("true_sd = {spread} × {mu}", "The SD of the true rates."),
            Line("b[i] = k / (k + {mu} × exposure[i])", SHRINKAGE_MEANING),
        ]

    @property
    def script_forms(self) -> ScriptForms:
        limit, note = self.script_limit(self.data.events)
        return ScriptForms(
            statement=(
                "events[i] ~ Poisson(theta[i] * exposure[i])",
                "theta[i] ~ Gamma(shape k, rate k / mu), where k = 1 / spread^2",
            ),
            notes=("spread is not the SD of the true rates, which is spread * mu.",),
            jags=f"""
# {note}
k <- 1 / max(spread^2, 1 / {limit})
for (i in 1:units) {{
    events[i] ~ dnegbin(k / (k + mu * exposure[i]), k)
    theta[i] ~ dgamma(k + events[i], k / mu + exposure[i])  # given the rest
}}""",
            stan={
                "transformed parameters": f"// {note}\nreal k = 1 / fmax(square(spread), 1 / {limit});",
                "model": """
// The negative binomial log likelihood, written out because neg_binomial_2 refuses an exposure of 0.
target += sum(lgamma(k + events) - lgamma(k) + events * log(mu / k) - (k + events) .* log1p(mu * exposure / k));""",
                "generated quantities": """
array[units] real theta = gamma_rng(k + events, k / mu + exposure);  // given the rest""",
            },
            pymc_likelihood=f"""
# {note}
k = 1 / pt.maximum(spread**2, 1 / {limit})
# The negative binomial log likelihood, written out because pm.NegativeBinomial refuses an exposure of 0.
rising = pt.gammaln(k + events) - pt.gammaln(k)
pm.Potential("counts", rising + events * pt.log(mu / k) - (k + events) * pt.log1p(mu * exposure / k))""",
            pymc_theta=f"""
k = 1 / np.maximum(spread**2, 1 / {limit})
theta = rng.gamma(k + events) / (k / mu + exposure)""",
        )


def _exact_estimates(events: Floats, exposure: Floats) -> Estimates:
    """With Garwood's exact interval, as R's poisson.test gives it."""
    exposure = np.where(exposure > 0, exposure, np.nan)
    low = np.where(events > 0, special.gammaincinv(np.maximum(events, 1), INTERVAL[0]), 0)
    high = special.gammaincinv(events + 1, INTERVAL[1])
    return Estimates(events / exposure, np.sqrt(events) / exposure, low / exposure, high / exposure)


class _Outcomes:
    """The counts as the likelihood uses them."""

    def __init__(self, events: Floats, exposure: Floats) -> None:
        self.events, self.exposure, self.condensed = events, exposure, CondensedCounts(events)
        self.log_constant = -float(special.gammaln(events + 1).sum())
        # Only a unit with events rules out a world where nearly every theta is 0.
        self.with_events, self.observed = int((events > 0).sum()), int((exposure > 0).sum())
        sizes, weights = condense(exposure[exposure > 0], np.column_stack([np.ones_like(events), events])[exposure > 0])

        def sums(log_scale: Floats) -> Floats:
            odds = np.outer(sizes, np.exp(log_scale))
            return np.array([weights[:, 0] @ np.log1p(odds), weights[:, 1] @ np.log1p(1 / odds)])

        # At log(mu / k): the sums over units of -log(b) and of -events * log(1 - b).
        marks = -np.log(sizes) if sizes.size else np.zeros(1)
        self.sums = Panels(sums, marks.min() - REACH, marks.max() + REACH)


class _PoissonConditional(RatesConditional):
    """Given the spread and mu, each theta has its own gamma distribution."""

    draw_words = (
        "is drawn from a gamma with shape {shape} and rate {rate}: those of its prior, plus its events and exposure."
    )

    def __init__(self, outcomes: _Outcomes, log_spread: Floats, log_mu: Floats, tails: Callable[[], Tails]) -> None:
        super().__init__(len(outcomes.events), log_spread, log_mu)
        self._outcomes, self._tails = outcomes, tails

    def log_likelihood(self) -> Floats:
        outcomes, events = self._outcomes, self._outcomes.condensed
        log_shape = np.minimum(-2 * self.log_spread, LOG_MOST_CONCENTRATION)
        bounded = np.maximum(log_shape, LOG_LEAST_CONCENTRATION)
        rising = events.log_rising_excess(bounded) + events.total * bounded
        rising += outcomes.with_events * (log_shape - bounded)
        sums, beyond = outcomes.sums(self.second - log_shape)
        below, above = np.minimum(beyond, 0), np.maximum(beyond, 0)
        none = np.exp(log_shape + below) * (sums[..., 0] + outcomes.observed * above)
        total: Floats = (outcomes.log_constant + rising) - none - sums[..., 1] + events.total * below
        return total

    @cached_property
    def population(self) -> Gammas:
        shape = np.exp(np.minimum(np.maximum(-2 * self.log_spread, -_LOG_LIMIT), LOG_MOST_CONCENTRATION))
        rate = shape * np.exp(np.minimum(np.maximum(-self.second, -_LOG_LIMIT), _LOG_LIMIT))
        return Gammas(np.broadcast_to(shape, rate.shape), rate)

    def thetas(self, units: Ints) -> Gammas:
        events, exposure = (self.per_unit(each[units]) for each in (self._outcomes.events, self._outcomes.exposure))
        return Gammas(self.population.shape + events, self.population.rate + exposure)

    def likelihoods(self, units: Ints) -> Gammas:
        events, exposure = (self.per_unit(each[units]) for each in (self._outcomes.events, self._outcomes.exposure))
        return Gammas(events + 1, np.where(exposure > 0, exposure, math.exp(-LOG_HUGE)))

    def evidence(self, units: Ints, origin: float) -> Floats:
        return np.array([self._outcomes.events[units], -math.exp(origin) * self._outcomes.exposure[units]])

    def uncapped_moments(
        self, name: str, units: Ints, log_weights: Floats, mean: Floats, sd: Floats
    ) -> tuple[Floats, Floats]:
        """A true rate with no data has the variance (spread * mu)**2 at each node, which the gammas had to cap."""
        unobserved = np.ones(1) if name == "new" else 1.0 * (self._outcomes.exposure[units] == 0)
        if not unobserved.any():
            return mean, sd
        missed: Floats = np.zeros(1)
        if not self._tails().converges(2):
            missed += np.inf
        elif (capped := self.log_spread > _LOG_LIMIT / 2).any():
            log_square = 2 * self.log_spread[capped]
            log_excess = log_square + np.log(-np.expm1(_LOG_LIMIT - log_square))
            missed = exp_or_inf(log_sum_exp((log_weights + 2 * self.second)[capped] + log_excess, 0) / 2)
        copies = unobserved.sum(keepdims=True) if name == "difference" else unobserved
        return mean, np.hypot(sd, np.sqrt(copies) * np.where(copies > 0, missed, 0))
