"""Studies whose true values have heavy tails: (theta[i] - mu) / spread has Student's t distribution.

A t is a normal whose SD is stretched at random: theta[i] ~ Normal(mu, spread * stretch[i]), where 1 / stretch[i]**2 is
Gamma(df / 2, rate df / 2). That stretch is each study's local scale.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy import special

from shrinklab.inference.axes import Axis, LogSdAxis
from shrinklab.inference.conditional import Conditional, Mixture
from shrinklab.inference.cuts import Cuts
from shrinklab.inference.density import FIRST_TWO
from shrinklab.inference.lattice import Lattice
from shrinklab.inference.local_scales.rules import FEWEST_POINTS, LocalScales, Rule, depth_for, step_for
from shrinklab.inference.local_scales.sheet import local
from shrinklab.inference.marginals.base import Distribution, Known, Marginals
from shrinklab.inference.marginals.tabulated import CdfTable, Power, Tabulated
from shrinklab.inference.normals import Normals
from shrinklab.inference.quantities import ModelQuantity, sd_power
from shrinklab.inference.sampling.conditionals import GammaPrecision, Gaussian, LogSdConditional
from shrinklab.inference.sampling.sweep import Site, State, Update, sd_from
from shrinklab.inference.summaries import SelfSummarising, marginals
from shrinklab.inference.tails import Tails
from shrinklab.models.forms import Line, ScriptForms
from shrinklab.models.interface import SPREAD, Levels
from shrinklab.models.local_scales import LOCAL_QUANTITIES, LOCAL_SHRINKAGE_MEANING, LocalScalesModel, single
from shrinklab.models.normal.pair import NormalPair
from shrinklab.models.normal.prior_differences import LogSdBins
from shrinklab.models.normal.sampler import CentredMean, CentredSpread, Effects, NormalSweep, Observed
from shrinklab.models.studies import Studies, StudiesModel
from shrinklab.priors import Fixed, Flat, GammaOnPrecision, Normal, Priors, SpreadPrior, StudentT
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints, Real, exp_or_inf

# Past this, no data could tell the t from a normal.
_MOST_DF = 1e9
# No rule follows a stretch for more e-folds than this beyond what the data ask for.
_FURTHEST = 60.0
# For pictures of the prior: the cells of log(SD) into which normals merge, and how many normals make a pair.
_CELL, _PAIR_NORMALS = 0.04, 400


def _df(priors: Priors) -> Floats:
    assert priors.effects
    return np.asarray(np.minimum(priors.effects.df, _MOST_DF))


def _stretch_prior(df: float) -> GammaOnPrecision:
    return GammaOnPrecision(shape=df / 2, rate=df / 2)


def _variance_of_t(df: float) -> float:
    return df / (df - 2) if df > 2 else math.inf


def _true_sd(spread: Floats, variance_of_t: float) -> Floats:
    true_sd: Floats = np.multiply(spread, math.sqrt(variance_of_t), out=np.zeros_like(spread), where=spread > 0)
    return true_sd


def _largest_stretch(df: float, depth: Real) -> Floats:
    """A log(stretch) at which the prior has fallen by at least `depth`, in logs."""
    largest: Floats = depth / df + np.minimum(0.5, np.sqrt(depth / df))
    return largest


class _Stretches(LocalScales):
    """One even grid of log(stretch) for all the studies. It runs further for those that may be outliers."""

    def __init__(self, estimate: Floats, se: Floats, df: float, mean_sd: float, pull: tuple[float, float]) -> None:
        self.estimate, units = estimate, len(estimate)
        self._log_se, self._log_reach = np.log(se), np.log(self.reach(pull) + se)
        self._df, self._prior, self._depth = df, _stretch_prior(df), depth_for(units)
        self.population_variance = _variance_of_t(df)
        self._low = -math.log1p(2 * math.sqrt(self._depth / df) + 2 * self._depth / df) / 2
        self._step = min(
            float(step_for((df + 1) / 2, units)), (float(_largest_stretch(df, self._depth)) - self._low) / FEWEST_POINTS
        )
        # With very few studies, mu's own tails and variance come from stretching all of them at once.
        self._mean_tail = units * (df + 1) - 1
        self._log_mean_sd = math.log(mean_sd)

    def counts(self, units: Ints, log_spread: Floats) -> Ints:
        log_se, log_reach = self._log_se[units], self._log_reach[units]
        smallest = np.maximum(log_spread.min(), log_se - _FURTHEST)
        # A stretch is worth at most what it saves the normal, and gains nothing once it spans the study's distance.
        saved = np.exp(np.minimum(2 * log_reach - np.logaddexp(2 * log_se, 2 * smallest), 100)) / 2
        spanning = np.maximum(np.maximum(log_reach, log_se) - smallest, 0) + _largest_stretch(self._df + 1, self._depth)
        high = np.minimum(_largest_stretch(self._df, self._depth + saved), spanning)
        if self._mean_tail < 4:
            high = np.maximum(high, np.minimum(self._log_mean_sd - smallest + 3, _FURTHEST))
        high = np.maximum(high, _largest_stretch(max(self._mean_tail - 2, 2), self._depth))
        counts: Ints = np.ceil((high - self._low) / self._step).astype(int) + 1
        return counts

    def count_for_b(self, unit: Ints, log_spread: Floats) -> int:
        # (1 - b)² grows as the fourth power of the stretch, until the stretched spread reaches the standard error.
        spanning = np.clip(self._log_se[unit[0]] - log_spread.min(), 0, _FURTHEST)
        high = _largest_stretch(self._df, self._depth + 4 * spanning)
        high = np.minimum(high, spanning + _largest_stretch(self._df, self._depth))
        return max(super().count_for_b(unit, log_spread), math.ceil((high - self._low) / self._step) + 1)

    def positions(self, units: Ints, count: int, finer: int = 1) -> Floats:
        return self._low + self._step / finer * np.arange((count - 1) * finer + 1)[None]

    def at(self, units: Ints, positions: Floats) -> Rule:
        return Rule(positions, self._prior.log_density(positions), self._log_se[units, None], positions)

    def axis(self, unit: int) -> Axis:
        return LogSdAxis(self._prior, -math.inf, math.inf)

    def population(self) -> tuple[Floats, Floats]:
        log_stretch = np.arange(self._low, min(float(_largest_stretch(self._df, 18)), 600) + self._step, self._step)
        return special.softmax(self._prior.log_density(log_stretch)), log_stretch

    def population_quantile(self, levels: Floats) -> Floats:
        return self._prior.log_quantile(levels)


@dataclass(frozen=True, eq=False, kw_only=True)
class _TrueSd(SelfSummarising):
    """The spread times sqrt(df / (df - 2)), and infinite at 2 degrees of freedom or fewer."""

    costly: bool = True

    def mean_at(self, given: Conditional, units: Ints) -> Floats:
        return _true_sd(exp_or_inf(given.log_spread)[None], local(given).scales.population_variance)

    def exceedance(self, units: Ints, threshold: float, given: Conditional, cuts: Cuts) -> list[Floats]:
        return SPREAD.exceedance(units, threshold / math.sqrt(local(given).scales.population_variance), given, cuts)

    def marginals(self, lattice: Lattice, units: Ints) -> Marginals:
        factor, table = math.sqrt(local(lattice.given).scales.population_variance), lattice.tables.of(0)
        if table is None or math.isinf(factor):
            return Known(self.mean_at(lattice.given, units).max(axis=1))
        spread, shifted = (
            marginals(lattice, {"spread": units}),
            CdfTable(table.values + math.log(factor), table.probits),
        )
        return Tabulated([shifted], Power(1), factor * spread.mean, factor * spread.sd)


@dataclass(frozen=True, eq=False)
class HeavyTailsModel(LocalScalesModel, StudiesModel):
    data: Studies

    key, assumption = "heavy_tails", "Heavy tails (Student's t)"
    roles = MappingProxyType({"spread": (SpreadPrior,), "mean": (Normal, Flat), "effects": (StudentT,)})
    summarised = ("mu", "spread", "new", "theta")
    shown_spread, spread_word = "spread", "scale"
    spread_help = "With heavy tails the spread is the scale of a t distribution. The SD is larger, or infinite."
    _direction = 1

    @property
    def declared(self) -> tuple[ModelQuantity, ...]:
        return (
            *LOCAL_QUANTITIES,
            replace(SPREAD, meaning="between-{noun} scale"),
            sd_power("variance", "between-{noun} squared scale", 0, 2),
            _TrueSd(name="true_sd", meaning="between-{noun} SD", skewed=True, growth=SPREAD.growth),
            self.shrinkage,
        )

    def default_priors(self) -> Priors:
        return replace(super().default_priors(), effects=StudentT(df=4))

    @property
    def estimate(self) -> Floats:
        return self.data.estimate

    def local_scales(self, priors: Priors) -> LocalScales:
        mean_sd = float(np.max(priors.mean.sd)) if isinstance(priors.mean, Normal) else math.inf
        stretches: LocalScales = self._scales(single(_df(priors)), mean_sd, self.pull(priors))
        return stretches

    def _lay_out(self, *settings: Any) -> LocalScales:
        return _Stretches(self.estimate, self.data.se / math.sqrt(self.power), *settings)

    def own_tail(self, priors: Priors) -> Floats:
        # With no spread there is nothing to stretch.
        pooled = isinstance(priors.spread, Fixed) and not np.any(priors.spread.sd)
        own: Floats = _df(priors)[..., None] + np.full(len(self.data), np.inf if pooled else 0)
        return own

    def rough_noise(self, priors: Priors) -> Floats:
        return self.data.se / math.sqrt(self.power)

    def rough_df(self, priors: Priors, shrinkage: Floats) -> Real:
        return float(np.median(_df(priors)))

    def tail_of(self, name: str, units: Ints, priors: Priors, tails: Tails) -> Real:
        tail = super().tail_of(name, units, priors, tails)
        return np.minimum(tail, _df(priors)) if name == "new" else tail

    def simulate(
        self, priors: Priors, mu: Floats, log_spread: Floats, levels: Levels, random: np.random.Generator
    ) -> dict[str, Floats]:
        log_stretch = _stretch_prior(single(_df(priors))).log_quantile(random.random(levels.effects.shape))
        return super().simulate(priors, mu, log_spread + log_stretch, levels, random)

    def prior_pair(self, priors: Priors, units: Ints = FIRST_TWO) -> NormalPair:
        mean = priors.mean
        assert isinstance(mean, Normal)
        # Evenly spread levels for the spread and the two stretches.
        levels = (np.outer([1, 119, 173], np.arange(_PAIR_NORMALS)) % _PAIR_NORMALS + 0.5) / _PAIR_NORMALS
        log_sds = priors.spread.log_quantile(levels[0]) + _stretch_prior(single(_df(priors))).log_quantile(levels[1:])
        first, second = np.exp(log_sds.clip(-100, 100))
        gap_sd, none = np.hypot(first, second), np.zeros(_PAIR_NORMALS)
        lean, middle_sd = (first**2 - second**2) / (2 * gap_sd), np.hypot(mean.sd, first * second / gap_sd)
        return NormalPair(none + 1 / _PAIR_NORMALS, none, gap_sd, none + mean.mean, lean, middle_sd)

    def prior_contrast(self, priors: Priors, units: Ints = FIRST_TWO, *, standardised: bool = False) -> Distribution:
        if priors.spread == Fixed(sd=0):
            return Distribution(Known(np.zeros(1)))
        shares, log_stretch = self.local_scales(priors).population()
        both = _in_cells(np.logaddexp.outer(2 * log_stretch, 2 * log_stretch) / 2, np.outer(shares, shares))
        log_spread, weights = LogSdBins.of(priors.spread, self.scale.size, 2 * _CELL).nodes()
        log_sd, weights = _in_cells(np.add.outer(log_spread, both[0]), np.outer(weights, both[1]))
        return Distribution(Mixture(weights, Normals(np.zeros((1, len(log_sd))), np.exp(2 * log_sd)[None])).marginals())

    def prior_correlation(self, priors: Priors, units: Ints = FIRST_TWO) -> float:
        if_normal, factor = super().prior_correlation(priors, units), self.local_scales(priors).population_variance
        if priors.spread == Fixed(sd=0):
            return if_normal
        return if_normal / (if_normal + factor * (1 - if_normal)) if math.isfinite(factor) else math.nan

    def sweep(self, priors: Priors, centred: bool) -> NormalSweep:
        return _StretchedSweep(Observed(self.data.estimate, self.data.se), self.scale.size, priors, centred)

    @property
    def statement(self) -> list[Line]:
        return [
            super().statement[0],
            Line(
                "{theta}[i] ~ Normal({mu}, SD {spread} × w[i])",
                "The true values vary around a common mean. Each {noun} has its own stretch w, so one can lie far out.",
            ),
            Line(
                "1 / w[i]² ~ Gamma(shape df / 2, rate df / 2)",
                "This makes the true values follow Student's t with df degrees of freedom. The spread is its scale, "
                "not its SD, which is infinite if df is 2 or less.",
            ),
            Line("b[i] = se[i]² / (se[i]² + {variance} × w[i]²)", LOCAL_SHRINKAGE_MEANING),
        ]

    def script_forms_under(self, priors: Priors) -> ScriptForms:
        df = repr(single(_df(priors)))
        note = "A t is a normal whose variance is divided by a gamma, whose shape and rate are both df / 2."
        return ScriptForms(
            statement=(
                "estimate[i] ~ Normal(mean theta[i], SD se[i])",
                f"theta[i] ~ Student's t(df {df}, centre mu, scale spread)",
            ),
            notes=("spread is not the SD of the true values, which is spread * sqrt(df / (df - 2)) if df is above 2.",),
            jags=f"""
# {note}
df <- {df}
for (i in 1:units) {{
    divisor[i] ~ dgamma(df / 2, df / 2)
    between[i] <- spread^2 / divisor[i]
    estimate[i] ~ dnorm(mu, 1 / (se[i]^2 + between[i]))  # mean and precision
    # theta given the rest. The weight on the unit's own data is 0 under complete pooling.
    weight[i] <- between[i] / (se[i]^2 + between[i])
    z[i] ~ dnorm(0, 1)
    theta[i] <- mu + weight[i] * (estimate[i] - mu) + sqrt(weight[i]) * se[i] * z[i]
}}""",
            stan={
                "transformed data": f"real df = {df};",
                "parameters": f"// {note}\nvector<lower=0>[units] divisor;",
                "model": """
divisor ~ gamma(df / 2, df / 2);
estimate ~ normal(mu, sqrt(square(se) + square(spread) ./ divisor));  // mean and SD""",
                "generated quantities": """
// theta given the rest. The weight on the unit's own data is 0 under complete pooling.
vector[units] theta;
for (i in 1:units) {
    real weight = square(spread) / (square(se[i]) * divisor[i] + square(spread));
    theta[i] = mu + weight * (estimate[i] - mu) + sqrt(weight) * se[i] * std_normal_rng();
}""",
            },
            pymc_likelihood=f"""
# {note}
df = {df}
divisor = pm.Gamma("divisor", alpha=df / 2, beta=df / 2, shape=len(labels))
pm.Normal("estimate", mu=mu, sigma=pt.sqrt(se**2 + spread**2 / divisor), observed=estimate)""",
            pymc_theta="""
between = spread**2 / trace.posterior["divisor"].to_numpy().reshape(-1, len(labels))
weight = between / (se**2 + between)  # on the unit's own data: 0 under complete pooling
theta = rng.normal(mu + weight * (estimate - mu), np.sqrt(weight) * se)""",
        )


def _in_cells(log_sds: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Values of log(SD) that are close are replaced by their mean, with their total weight."""
    log_sds, weights = log_sds.clip(-LOG_HUGE, LOG_HUGE).ravel(), weights.ravel()
    cells = ((log_sds + LOG_HUGE) / _CELL).astype(int)
    totals = np.bincount(cells, weights)
    kept = totals > 1e-9
    return np.bincount(cells, weights * log_sds)[kept] / totals[kept], totals[kept] / totals[kept].sum()


# In the sampler, z is still (theta - mu) / spread, so the non-centred updates are those of the normal model.
# Its SD is now the study's stretch, so the centred ones weight each study by 1 / stretch**2.


class _Effects(Effects):
    def pulls(self, state: State) -> tuple[Floats, Floats, Floats]:
        return super().pulls(state | {"log_spread": state["log_spread"] + state["log_stretch"]})

    def conditional(self, state: State) -> tuple[Gaussian, Gaussian]:
        (theta, z), stretch = super().conditional(state), sd_from(state["log_stretch"])
        return theta, Gaussian(stretch * z.mean, stretch * z.sd)


class _Stretch(Update):
    name, per_unit = "stretch", True

    def __init__(self, df: float, units: int) -> None:
        self.df, self.units = df, units

    def noise(self, random: np.random.Generator, iterations: int, chains: int) -> Floats:
        return np.log(random.standard_gamma((self.df + 1) / 2, (iterations, self.units, chains)))

    def conditional(self, z: Floats) -> GammaPrecision:
        return GammaPrecision((self.df + 1) / 2, 2 * np.log(np.hypot(self.df**0.5, z)) - math.log(2))

    def __call__(self, state: State, noise: Floats) -> State:
        return state | {"log_stretch": self.conditional(state["z"]).draw(noise)}

    def sites(self, before: State, after: State, noise: Floats) -> Iterator[Site]:
        for unit, (old, new, z) in enumerate(
            zip(before["log_stretch"], after["log_stretch"], before["z"], strict=True), 1
        ):
            given = f"Given how far theta[{unit}] lies from mu, its stretch w[{unit}]"
            yield Site(f"w[{unit}]", old, new, self.conditional(z), given)


class _CentredMean(CentredMean):
    given = "Given the thetas, their stretches and the spread, mu"

    def evidence(self, state: State) -> tuple[Floats, Floats]:
        weights = np.exp(-2 * state["log_stretch"])
        root_total = np.sqrt(weights.sum(axis=0))
        return sd_from(state["log_spread"]) / root_total, (weights * state["z"]).sum(axis=0) / root_total

    def __call__(self, state: State, noise: Floats) -> State:
        se, conditional = self.conditional(state)
        move = conditional.draw(noise)
        z = state["z"] - move / np.sqrt(np.exp(-2 * state["log_stretch"]).sum(axis=0))
        return state | {"z": z, "mu": state["mu"] + se * move}


class _CentredSpread(CentredSpread):
    given = "Given how far the thetas lie from mu, and their stretches, the spread"

    def conditional(self, state: State) -> LogSdConditional:
        return super().conditional(state | {"z": state["z"] * np.exp(-state["log_stretch"])})


class _StretchedSweep(NormalSweep):
    second = "mu"
    stored = (*NormalSweep.stored, "log_stretch")

    def __init__(self, observed: Observed, size: float, priors: Priors, centred: bool) -> None:
        super().__init__(observed, size, priors, centred)
        self.df = single(_df(priors))
        if self.centred:
            self.updates[1] = _CentredMean(observed, priors.mean)
            self.updates[2:] = [_CentredSpread(observed, priors.spread) for _ in self.updates[2:]]
        self.updates[:1] = [_Effects(observed, self.centred), _Stretch(self.df, observed.units)]

    def start(self, mean: float, log_spread: Floats, scatter: Floats) -> State:
        state = super().start(mean, log_spread, scatter)
        return state | {"log_stretch": np.zeros_like(state["z"])}

    def derived(self, name: str, draws: State, random: np.random.Generator) -> Floats:
        spread = sd_from(draws["log_spread"])
        if name == "b":
            return special.expit(
                2 * (np.log(self.observed.noise[..., None]) - draws["log_spread"] - draws["log_stretch"])
            )
        if name == "true_sd":
            return _true_sd(spread, _variance_of_t(self.df))
        return draws["mu"] + spread * random.standard_t(self.df, spread.T.shape).T
