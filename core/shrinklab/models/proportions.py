"""The beta-binomial hierarchy: successes[i] ~ Binomial(trials[i], theta[i]) and theta[i] ~ Beta(mu * c, (1 - mu) * c).

The concentration c is 1 / spread ** 2. The second hyperparameter on the grid is logit(mu).
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import MappingProxyType

import numpy as np
from scipy import special

from shrinklab.inference import steady_draws
from shrinklab.inference.axes import Axis, MeanAxis, sd_axis
from shrinklab.inference.betas import Betas
from shrinklab.inference.conjugates import LOG_LEAST_CONCENTRATION, LOG_MOST_CONCENTRATION, RatesConditional
from shrinklab.inference.marginals.tabulated import Logistic
from shrinklab.inference.quantities import ModelQuantity, Monotone, Shrinkage, Sum
from shrinklab.inference.rising_factorials import CondensedCounts
from shrinklab.inference.sampling.conjugate import ConjugateSweep
from shrinklab.inference.tails import Tails
from shrinklab.models.classical import Z_95, Estimates, RawColumns, Sizes
from shrinklab.models.columns import Column, Data, counts, refuse
from shrinklab.models.forms import SHRINKAGE_MEANING, Coordinates, Line, ScriptForms
from shrinklab.models.interface import Levels
from shrinklab.models.rates import NEW_RATE, RATE_QUANTITIES, TRUE_SD, RatesModel, typical_rate
from shrinklab.priors import Beta, Flat, HalfNormal, MeanPrior, Priors, SpreadPrior
from shrinklab.priors.scale import Scale, round_up
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints


class Proportions(Data):
    """Successes out of trials.

    Args:
        successes: Each unit's count of successes, or of events of any kind.
        trials: How many trials each unit had.
        labels: The units' names.

    Example:
        >>> Proportions(successes=[18, 12, 7], trials=[45, 45, 45])
        <Proportions: 3 units>
    """

    kind, noun, nouns = "proportions", "unit", "units"
    headings = MappingProxyType({"successes": "Successes", "trials": "Trials"})
    counted = ("successes", "trials")

    def __init__(self, successes: Column, trials: Column, labels: Column | None = None) -> None:
        self.successes = counts("successes", successes)
        self.trials = counts("trials", trials)
        super().__init__(labels)
        refuse(self.successes > self.trials, "successes", self.successes, "no more than that row's trials")
        refuse(self.trials > 1e10, "trials", self.trials, "no more than 10,000,000,000")


class _LogTrueSd(Sum):
    """The true rates' SD is sqrt(spread² / (1 + spread²)) times sqrt(mu (1 - mu)), so its log is a sum."""

    highest_second = -math.log(2)

    def spread_term(self, log_spread: Floats) -> Floats:
        return special.log_expit(2 * log_spread) / 2

    def log_spread_at(self, term: Floats) -> Floats:
        term = np.minimum(term, 0)
        with np.errstate(divide="ignore"):
            log_spread: Floats = term - np.log(-np.expm1(2 * term)) / 2
        return log_spread

    def second_term(self, second: Floats) -> Floats:
        return -np.logaddexp(second / 2, -second / 2)

    def second_above(self, term: Floats) -> tuple[Floats, Floats]:
        reach = 2 * np.arccosh(np.maximum(np.exp(np.minimum(-term, LOG_HUGE)) / 2, 1))
        return -reach, reach


_QUANTITIES = (
    Monotone(name="mu", meaning="common mean", of=1, link=Logistic(), on_data_scale=True),
    *RATE_QUANTITIES,
    NEW_RATE,
    replace(TRUE_SD, of=_LogTrueSd()),
)


@dataclass(frozen=True, eq=False)
class ProportionsModel(RatesModel):
    data: Proportions

    data_type = Proportions
    raw_columns = RawColumns("successes", per="trials")
    roles = MappingProxyType({"spread": (SpreadPrior,), "mean": (Beta, Flat)})
    support = (0, 1)
    spread_help = "The spread is 1 / √(α + β) of the beta distribution that the true proportions come from."
    book_names = MappingProxyType({"successes": "y", "trials": "n", "population": "alpha, beta"})
    book_coordinates = Coordinates("log(α / β)", Logistic(), "log(α + β)", -2)
    widest_scale = Scale(centre=0.5, size=0.5)

    @property
    def declared(self) -> tuple[ModelQuantity, ...]:
        return (*_QUANTITIES, Shrinkage(of=0, log_noise=self.log_noise))

    @cached_property
    def log_noise(self) -> Floats:
        with np.errstate(divide="ignore"):
            return -np.log(self.data.trials) / 2

    @cached_property
    def raw(self) -> Estimates:
        return wilson_estimates(self.data.successes, self.data.trials)

    @property
    def pooled(self) -> Estimates:
        return wilson_estimates(self.data.successes.sum(keepdims=True), self.data.trials.sum(keepdims=True))

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.data.trials)

    @cached_property
    def scale(self) -> Scale:
        """A spread of sqrt(p (1 - p)) lets true rates near p differ by about as much as p differs from 0 or 1."""
        rate = typical_rate(self.data.successes, self.data.trials, lambda p: p * (1 - p), 0.5, self._bounds)
        rarer = float(f"{min(rate, 1 - rate):.1g}")
        return Scale(centre=rarer if rate < 0.5 else 1 - rarer, size=round_up(math.sqrt(rate * (1 - rate))))

    def default_priors(self) -> Priors:
        return Priors(mean=Beta(a=1, b=1), spread=HalfNormal(scale=self.scale.size))

    @property
    def _bounds(self) -> tuple[float, float]:
        least = 0.5 / (float(self.data.trials.sum()) + 1)
        return least, 1 - least

    @cached_property
    def reference_mean(self) -> float:
        return float(np.clip(self.data.successes.sum() / max(self.data.trials.sum(), 1), *self._bounds))

    @property
    def _largest_sd(self) -> float:
        """The SD if every true rate were 0 or 1."""
        return math.sqrt(self.reference_mean * (1 - self.reference_mean))

    def true_sd(self, spread: Floats) -> Floats:
        true_sd: Floats = self._largest_sd * np.sin(np.arctan(spread))
        return true_sd

    def spread_for(self, true_sd: Floats) -> Floats:
        share = np.minimum(true_sd / self._largest_sd, 1)
        with np.errstate(divide="ignore"):
            spread: Floats = share / np.sqrt(1 - share**2)
        return spread

    @cached_property
    def _outcomes(self) -> "_Outcomes":
        return _Outcomes(self.power * self.data.successes, self.power * self.data.trials)

    def tails(self, priors: Priors) -> Tails:
        return Tails(priors.spread.high_tail + 2 * self._outcomes.mixed_units)

    def axes(self, priors: Priors, tails: Tails) -> tuple[Axis, Axis]:
        mean, (successes, failures, _) = _as_beta(priors.mean), self._outcomes.condensed
        a, b = 1 + float(np.mean(mean.a)) + successes.total, 1 + float(np.mean(mean.b)) + failures.total
        return (
            sd_axis(priors.spread, [0.0, -math.log(a + b) / 2 + 1], tails.large_spread),
            MeanAxis.around(mean, math.log(a / b), 1 / a + 1 / b),
        )

    def given(self, priors: Priors, log_spread: Floats, second: Floats) -> "_BinomialConditional":
        return _BinomialConditional(self._outcomes, log_spread, second)

    def simulate(
        self, priors: Priors, mu: Floats, log_spread: Floats, levels: Levels, random: np.random.Generator
    ) -> dict[str, Floats]:
        concentration = np.exp(np.minimum(np.maximum(-2 * log_spread, -40), 25))
        shapes = np.maximum(concentration * np.array([[mu], [1 - mu]]), 1e-300).repeat(len(self.data), axis=1)
        first, second = steady_draws.log_gammas(shapes, random)
        # Past that concentration, theta is mu to five decimal places.
        logits = np.where(-2 * log_spread >= 25, special.logit(mu), first - second)
        return {"theta": special.expit(logits), "y": self._observed(logits, random)}

    def replicate(self, given: "_BinomialConditional", random: np.random.Generator) -> Floats:
        thetas = given.thetas(np.arange(len(self.data)))
        first, second = steady_draws.log_gammas(np.array([thetas.a, thetas.b]), random)
        return self._observed(first - second, random)

    def _observed(self, logits: Floats, random: np.random.Generator) -> Floats:
        """Raw proportions from true ones, with a row for each unit. The rarer outcome is the one that is counted."""
        chance, flipped, trials = special.expit(-np.abs(logits)), logits > 0, self.data.trials[:, None]
        scores = random.standard_normal(chance.shape)
        rarer = steady_draws.counts(trials * chance, np.where(flipped, -scores, scores), chance)
        observed: Floats = np.where(flipped, trials - rarer, rarer) / np.where(trials > 0, trials, np.nan)
        return observed

    def sweep(self, priors: Priors, centred: bool) -> ConjugateSweep:
        prior, successes, failures = _as_beta(priors.mean), self._outcomes.successes, self._outcomes.failures
        a, b = prior.a + successes.sum(), prior.b + failures.sum()
        variance = a / (a + b) * b / (a + b)
        own = variance * (successes + failures)
        return ConjugateSweep(partial(self.given, priors), priors, prior, centred, own, variance)

    @property
    def statement(self) -> list[Line]:
        return [
            Line("successes[i] ~ Binomial(trials[i], {theta}[i])", "Each {noun} has its own true proportion."),
            Line("{theta}[i] ~ Beta({mu} × c, (1 − {mu}) × c)", "The true proportions vary around a common mean."),
            Line("c = 1 / {spread}²", "The larger the spread, the more the {nouns} differ. It is not an SD."),
            Line("true_sd = √({mu} × (1 − {mu}) / (c + 1))", "The SD of the true rates."),
            Line("b[i] = c / (c + trials[i])", SHRINKAGE_MEANING),
        ]

    @property
    def book_statement(self) -> list[Line]:
        return [
            self.statement[0],
            Line("{theta}[i] ~ Beta(alpha, beta)", "The true proportions vary around a common mean."),
            Line("{mu} = alpha / (alpha + beta)", "That common mean."),
            Line("{spread} = 1 / √(alpha + beta)", "The larger it is, the more the {nouns} differ. It is not an SD."),
            Line("b[i] = (alpha + beta) / (alpha + beta + trials[i])", SHRINKAGE_MEANING),
        ]

    @property
    def script_forms(self) -> ScriptForms:
        limit, note = self.script_limit(self.data.trials)
        return ScriptForms(
            statement=(
                "successes[i] ~ Binomial(trials[i], theta[i])",
                "theta[i] ~ Beta(mu * k, (1 - mu) * k), where k = 1 / spread^2",
            ),
            notes=("spread is not the SD of the true rates, which is spread * sqrt(mu * (1 - mu) / (1 + spread^2)).",),
            jags_preparation='load.module("mix", quiet = TRUE)  # for dbetabin, the beta-binomial',
            jags=f"""
# {note}
k <- 1 / max(spread^2, 1 / {limit})
for (i in 1:units) {{
    successes[i] ~ dbetabin(mu * k, (1 - mu) * k, trials[i])
    theta[i] ~ dbeta(mu * k + successes[i], (1 - mu) * k + (trials[i] - successes[i]))  # given the rest
}}""",
            stan={
                "transformed data": "vector[units] failures = trials - successes;",
                "transformed parameters": f"// {note}\nreal k = 1 / fmax(square(spread), 1 / {limit});",
                "model": """
// The beta-binomial log likelihood, written out because beta_binomial takes only 32-bit counts.
target += sum(lbeta(mu * k + successes, (1 - mu) * k + failures)) - units * lbeta(mu * k, (1 - mu) * k);""",
                "generated quantities": """
array[units] real theta = beta_rng(mu * k + successes, (1 - mu) * k + failures);  // given the rest""",
            },
            pymc_likelihood=f"""
# {note}
k = 1 / pt.maximum(spread**2, 1 / {limit})
# The beta-binomial log likelihood, written out because pm.BetaBinomial fails on counts in the billions.
a, b = mu * k, (1 - mu) * k
pm.Potential("counts", pt.special.betaln(a + successes, b + (trials - successes)) - pt.special.betaln(a, b))""",
            pymc_theta=f"""
k = 1 / np.maximum(spread**2, 1 / {limit})
theta = rng.beta(mu * k + successes, (1 - mu) * k + (trials - successes))""",
        )


def wilson_estimates(successes: Floats, trials: Floats) -> Estimates:
    """With Wilson's interval, which stays sensible with no successes or no failures."""
    trials = np.where(trials > 0, trials, np.nan)
    share, extra = successes / trials, Z_95**2 / trials
    se = np.sqrt(share * (1 - share) / trials)
    centre, reach = (share + extra / 2) / (1 + extra), np.sqrt((Z_95 * se) ** 2 + extra**2 / 4) / (1 + extra)
    return Estimates(share, se, np.maximum(centre - reach, 0), np.minimum(centre + reach, 1))


def _as_beta(prior: MeanPrior) -> Beta:
    return prior if isinstance(prior, Beta) else Beta(a=1, b=1)


class _Outcomes:
    """The counts as the likelihood uses them."""

    def __init__(self, successes: Floats, trials: Floats) -> None:
        self.successes, self.failures = successes, trials - successes
        self.condensed = tuple(map(CondensedCounts, (successes, self.failures, trials)))
        self.log_constant = -float((np.log1p(trials) + special.betaln(successes + 1, self.failures + 1)).sum())
        # Only a unit with both outcomes rules out a world where every theta is 0 or 1.
        self.mixed_units = int(((successes > 0) & (self.failures > 0)).sum())


class _BinomialConditional(RatesConditional):
    """Given the spread and mu, each theta has its own beta distribution."""

    draw_words = "is drawn from a beta with shapes {a} and {b}: those of its prior, plus its successes and failures."

    def __init__(self, outcomes: _Outcomes, log_spread: Floats, logit_mu: Floats) -> None:
        super().__init__(len(outcomes.successes), log_spread, logit_mu)
        self._outcomes = outcomes

    def log_likelihood(self) -> Floats:
        successes, failures, trials = self._outcomes.condensed
        unbounded = -2 * np.maximum(self.log_spread, -LOG_HUGE)
        log_concentration = np.maximum(unbounded, LOG_LEAST_CONCENTRATION)
        beyond = self._outcomes.mixed_units * (unbounded - log_concentration)
        total: Floats = self._outcomes.log_constant + beyond - trials.log_rising_excess(log_concentration)
        for outcome, logit in ((successes, self.second), (failures, -self.second)):
            log_share = special.log_expit(logit)
            total = total + outcome.total * log_share + outcome.log_rising_excess(log_concentration + log_share)
        return total

    @cached_property
    def population(self) -> Betas:
        concentration = np.exp(np.minimum(np.maximum(-2 * self.log_spread, -LOG_HUGE), LOG_MOST_CONCENTRATION))
        # The floor keeps the logs of draws within floats.
        return Betas(*(np.maximum(concentration * special.expit(side * self.second), 1e-250) for side in (1, -1)))

    def thetas(self, units: Ints) -> Betas:
        return self._updated(self.population, units)

    def likelihoods(self, units: Ints) -> Betas:
        return self._updated(Betas(np.ones(1), np.ones(1)), units)

    def evidence(self, units: Ints, origin: float) -> Floats:
        return np.array([self._outcomes.successes[units], self._outcomes.failures[units]])

    def _updated(self, prior: Betas, units: Ints) -> Betas:
        outcomes = self._outcomes
        return Betas(
            prior.a + self.per_unit(outcomes.successes[units]), prior.b + self.per_unit(outcomes.failures[units])
        )
