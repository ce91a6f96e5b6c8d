"""Groups that are not equally noisy: each value in group i ~ Normal(theta[i], sigma[i]).

Every sigma has the same prior, independently of the others. It is its group's local scale.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from shrinklab.inference.axes import Axis, KnownAxis, LogSdAxis
from shrinklab.inference.density import Density
from shrinklab.inference.local_scales.quantities import LocalScale
from shrinklab.inference.local_scales.rules import FEWEST_POINTS, LocalScales, Rule, depth_for, step_for
from shrinklab.inference.quadrature import DEPTH
from shrinklab.inference.quantities import ModelQuantity, Shrinkage, Sum, sd_power
from shrinklab.inference.sampling.conditionals import LogSdConditional
from shrinklab.inference.sampling.sd_updates import SdOfSample
from shrinklab.inference.sampling.sweep import Site, State, sd_from
from shrinklab.inference.tails import Tails
from shrinklab.models.columns import Data
from shrinklab.models.forms import Line, ScriptForms
from shrinklab.models.groups import Groups, GroupsModel
from shrinklab.models.interface import SPREAD, Levels
from shrinklab.models.local_scales import LOCAL_QUANTITIES, LOCAL_SHRINKAGE_MEANING, LocalScalesModel, single
from shrinklab.models.normal.model import NORMAL_EFFECTS, NORMAL_QUANTITIES
from shrinklab.models.normal.sampler import NonCentredMean, NonCentredSpread, NormalSweep, Observed
from shrinklab.models.normal.scripts import normal_forms
from shrinklab.priors import Fixed, GammaOnPrecision, Priors, SpreadPrior
from shrinklab.priors.base import LOG_SQRT_2PI
from shrinklab.support.arrays import LOG_HUGE, Floats, Ints, Real, bisect
from shrinklab.support.errors import InputError
from shrinklab.support.text import lines

_MOST_POINTS = 20_000
_SIGMA_MEANING = "SD within {labels}"
_SIDES = np.array([-1.0, 1.0])[:, None, None]


def _within(priors: Priors) -> SpreadPrior:
    assert priors.within
    return priors.within


class _Sigmas(LocalScales):
    """For each group, a grid of log(sigma) that covers its posterior wherever mu and the spread may be."""

    def __init__(self, data: Groups, power: float, size: float, prior: SpreadPrior, pull: tuple[float, float]) -> None:
        self.estimate, self._prior, n = data.mean, prior, power * data.n
        self._df, self._log_root_n = n - 1, np.log(n) / 2
        with np.errstate(divide="ignore"):
            self._log_half_squares = np.log(power * (data.n - 1) / 2) + 2 * np.log(data.sd)
            # The group's distance from mu may be put down to its noise, which adds to its sum of squares.
            most_squares = np.logaddexp(self._log_half_squares, np.log(n / 2) + 2 * np.log(self.reach(pull)))
        self._low, self._high, self._counts = np.zeros(len(n)), np.zeros(len(n)), np.ones(len(n), dtype=int)
        self._knees = np.outer([-np.inf, np.inf], np.ones(len(n)))
        if isinstance(prior, Fixed):
            self.rough_noise: Floats = prior.sd / np.sqrt(n)
        else:
            mode = self._lay_out(np.array([self._log_half_squares, most_squares]), math.log(size))
            self.rough_noise = np.exp(self._guess(data, size, prior.log_sd_at(mode)) - self._log_root_n)

    def _guess(self, data: Groups, size: float, mode: Floats) -> Floats:
        """At each log(sigma), for laying out the grid. `mode` is the likeliest value, given the group alone."""
        # Each group's variance, with one more observation's worth from all the groups.
        shared = data.within_squares / max(1, data.n.sum() - len(data)) or size**2
        guess = np.log(((data.n - 1) * data.sd**2 + shared) / data.n) / 2
        # The prior may rule that out. A guess that is too small does less harm, since it only makes a finer grid.
        both = np.array([guess, mode])
        guessed, highest = self._prior.log_density(both) + _log_likelihood(both, self._df, self._log_half_squares)
        return np.where(guessed > highest - np.where(guess > mode, 3, DEPTH), guess, mode)

    def _log_density(self, positions: Floats, df: Floats, log_half_squares: Floats) -> Floats:
        log_sigma, log_prior = self._prior.place(positions)
        return log_prior + _log_likelihood(log_sigma, df, log_half_squares)

    def _lay_out(self, log_half_squares: Floats, log_size: float) -> Floats:
        """Finds the ends of two posteriors for each group: the lowest that mu can make it, and the highest.

        Returns the position of the lower one's mode.
        """
        prior, units, varies = self._prior, len(self._df), np.isfinite(log_half_squares[0])
        high_tail, low_tail = single(prior.high_tail) + self._df + 1, single(prior.low_tail) - self._df
        # The higher one is multiplied by sigma or its square, where those have a mean, so that the grid serves them.
        dfs = np.array([self._df + varies, self._df + 1 - (high_tail > 1) - (high_tail > 2)])
        marks = [log_size, *map(single, prior.landmarks)]
        top = np.maximum(log_half_squares[1] / 2, max(marks))

        def height(positions: Floats) -> Floats:
            return self._log_density(positions, dfs, log_half_squares)

        def falls(positions: Floats) -> Any:
            before, after = height(positions + 1e-7 * _SIDES)
            return after < before

        mode = bisect(falls, np.full_like(dfs, min(marks) - 2_000), top + np.full_like(dfs, 40), 36)
        peak, start = height(mode), np.zeros((2, *mode.shape))
        floor = peak - depth_for(units) - 1
        reach = np.exp(bisect(lambda far: height(mode + _SIDES * np.exp(far)) < floor, start - 18, start + 12, 10))
        nudge = np.minimum(reach.min(axis=0) / 10, 0.1)
        curvature = (2 * peak - height(mode + _SIDES * nudge).sum(axis=0)) / nudge**2
        step = step_for(np.maximum(curvature.max(axis=0), 0) / 4 + 0.5, units)
        low, high = (mode - reach[0]).min(axis=0), (mode + reach[1]).max(axis=0)
        # Beyond a knee, each step covers ever more of a long tail.
        below = np.where(varies, -np.inf, np.minimum(mode[0], log_size) - 3 - 3 / np.maximum(low_tail, 1))
        above = np.maximum(mode[1], log_half_squares[1] / 2) + 3 + 3 / np.maximum(high_tail, 0.5)
        self._knees = np.array([np.where(low < below, below, -np.inf), np.where(high > above, above, np.inf)])
        self._low = np.maximum(low, below) - np.log1p(np.maximum(below - low, 0))
        self._high = np.minimum(high, above) + np.log1p(np.maximum(high - above, 0))
        self._counts = np.maximum(np.ceil((self._high - self._low) / step).astype(int) + 1, FEWEST_POINTS)
        if self._counts.max() > _MOST_POINTS:
            raise InputError("These groups are too large for separate sigmas. Give their means as Studies instead.")
        return np.asarray(mode[0])

    def counts(self, units: Ints, log_spread: Floats) -> Ints:
        return self._counts[units]

    def _axes(self, units: Ints) -> Axis:
        """One axis for all these groups, with a row for each."""
        if isinstance(self._prior, Fixed):
            return KnownAxis(self._prior)
        return LogSdAxis(self._prior, *self._knees[:, units, None])

    def axis(self, unit: int) -> Axis:
        return self._axes(np.array(unit))

    def positions(self, units: Ints, count: int, finer: int = 1) -> Floats:
        low, high, steps = self._low[units, None], self._high[units, None], (count - 1) * finer
        return low + (high - low) / max(steps, 1) * np.arange(steps + 1)

    def at(self, units: Ints, positions: Floats) -> Rule:
        log_sigma, log_prior = self._axes(units).place(positions)
        df, log_root_n = self._df[units, None], self._log_root_n[units, None]
        log_density = log_prior + _log_likelihood(log_sigma, df, self._log_half_squares[units, None])
        return Rule(log_sigma, log_density - (df * LOG_SQRT_2PI + log_root_n), log_sigma - log_root_n, np.zeros((1, 1)))


def _log_likelihood(log_sigma: Floats, df: Floats, log_half_squares: Floats) -> Floats:
    """Of the scatter within a group."""
    log_likelihood: Floats = -df * log_sigma - np.exp(np.minimum(log_half_squares - 2 * log_sigma, LOG_HUGE))
    return log_likelihood


@dataclass(frozen=True, eq=False)
class _SeparateSigmas(GroupsModel):
    """What the user sees of the model, however it is fitted."""

    key, assumption, sigmas = "separate_sigmas", "Separate within SDs", "separate"

    @property
    def summarised(self) -> tuple[str, ...]:
        return ("mu", "spread", "sigma", "theta", *self._contrasts)

    @property
    def headline(self) -> tuple[str, ...]:
        return ("mu", "spread", *self._contrasts)

    @property
    def _contrasts(self) -> tuple[str, ...]:
        return ("difference",) if len(self.data) > 1 else ()

    def default_priors(self) -> Priors:
        priors = replace(super().default_priors(), sigmas=self.sigmas)
        # Even one group whose values do not vary would pull its sigma to 0 under a half-normal.
        if self._steady.any():
            return replace(priors, within=GammaOnPrecision.typical(self.scale.size))
        return priors

    def adapted(self, priors: Priors) -> Priors:
        adapted = super().adapted(priors)
        return adapted if self.tails(adapted).converges() else replace(adapted, within=self.default_priors().within)

    @property
    def _steady(self) -> Any:
        return (self.data.sd == 0) & (self.data.n > 1)

    def restricted(self, units: Ints) -> Any:
        return (SeparateSigmasModel if len(units) > 1 else LoneSigmaModel)(self.data.take(units), self.power)

    def simulate(
        self, priors: Priors, mu: Floats, log_spread: Floats, levels: Levels, random: np.random.Generator
    ) -> dict[str, Floats]:
        return super().simulate(
            priors, mu, log_spread, levels._replace(within=random.random(levels.errors.shape)), random
        )

    def sweep(self, priors: Priors, centred: bool) -> NormalSweep:
        return _SeparateSweep(self.data, self.scale.size, priors, centred)

    @property
    def statement(self) -> list[Line]:
        return [
            Line(
                "y ~ Normal({theta}[i], SD sigma[i])",
                "Each observation varies around the true mean of its {noun}, i. Each {noun} has a sigma of its own.",
            ),
            NORMAL_EFFECTS,
            Line("b[i] = sigma[i]² / (sigma[i]² + n[i] × {variance})", LOCAL_SHRINKAGE_MEANING),
        ]

    @property
    def script_forms(self) -> ScriptForms:
        likelihood = "each value in group i ~ Normal(mean theta[i], SD sigma[i]), with the same prior for every sigma"
        variances = {"jags": "sigma[i]^2 / n[i]", "stan": "square(sigma) ./ n", "pymc": "sigma**2 / n"}
        means, scatter = normal_forms(likelihood, "group_mean", False, **variances), "The scatter within each group."
        stan = f"// {scatter}\ntarget += -(n - 1) .* (log(sigma) + square(group_sd ./ sigma) / 2);"
        return replace(
            means,
            jags_preparation="data$zero <- rep(0, data$units)",
            jags=lines(
                f"""
# {scatter} A Poisson zero has probability exp(-mean), and the 1000 keeps that mean positive.
for (i in 1:units) {{
    zero[i] ~ dpois(1 + (n[i] - 1) * (1000 + log(sigma[i]) + (group_sd[i] / sigma[i])^2 / 2))
}}""",
                means.jags,
            ),
            stan={**means.stan, "model": lines(stan, means.stan["model"])},
            pymc_likelihood=lines(
                f"# {scatter}",
                'pm.Potential("within", -(n - 1) * (pt.log(sigma) + (group_sd / sigma) ** 2 / 2))',
                means.pymc_likelihood,
            ),
        )


@dataclass(frozen=True, eq=False)
class LoneSigmaModel(_SeparateSigmas):
    """One group's own sigma is also a shared one. It goes on the grid, which follows heavy tails much further."""

    @classmethod
    def can_fit(cls, data: Data) -> bool:
        return super().can_fit(data) and len(data) == 1

    @property
    def declared(self) -> tuple[ModelQuantity, ...]:
        sigma = replace(sd_power("sigma", _SIGMA_MEANING, 1, 1), per="unit")
        return (*NORMAL_QUANTITIES, sigma, Shrinkage(of=Sum(), log_noise=self.log_noise))

    def sweep(self, priors: Priors, centred: bool) -> NormalSweep:
        sweep = super().sweep(priors, centred)
        sweep.second = "log_sigma"
        return sweep


@dataclass(frozen=True, eq=False)
class SeparateSigmasModel(LocalScalesModel, _SeparateSigmas):
    data: Groups

    _direction = -1

    @classmethod
    def can_fit(cls, data: Data) -> bool:
        return super().can_fit(data) and len(data) > 1

    @property
    def declared(self) -> tuple[ModelQuantity, ...]:
        return (
            *LOCAL_QUANTITIES,
            SPREAD,
            replace(SPREAD, name="true_sd"),
            sd_power("variance", "between-{noun} variance", 0, 2),
            LocalScale(name="sigma", meaning=_SIGMA_MEANING, per="unit"),
            self.shrinkage,
        )

    @property
    def estimate(self) -> Floats:
        return self.data.mean

    def local_scales(self, priors: Priors) -> LocalScales:
        return self._sigmas(priors, single)

    def _sigmas(self, priors: Priors, choose: Callable[[Floats], float]) -> _Sigmas:
        """`choose` picks one value of each parameter that spans a batch."""
        arrays = {name: value for name, value in vars(_within(priors)).items() if isinstance(value, np.ndarray)}
        within = _within(priors).with_values(**{name: choose(value) for name, value in arrays.items()})
        sigmas: _Sigmas = self._scales(within, self.pull(priors))
        return sigmas

    def _lay_out(self, *settings: Any) -> LocalScales:
        return _Sigmas(self.data, self.power, self.scale.size, *settings)

    def own_tail(self, priors: Priors) -> Floats:
        own: Floats = np.asarray(_within(priors).high_tail)[..., None] + (self.power * self.data.n - 1)
        return own

    def rough_noise(self, priors: Priors) -> Floats:
        return self._sigmas(priors, lambda values: float(np.median(values))).rough_noise

    def rough_df(self, priors: Priors, shrinkage: Floats) -> Real:
        df: Floats = (self.data.n + 1) / np.maximum(shrinkage, 1e-3) ** 2
        return df

    def _small_tails(self, priors: Priors) -> Floats:
        """The power at which each sigma's posterior falls toward 0."""
        low = np.asarray(_within(priors).low_tail)[..., None] - (self.power * self.data.n - 1)
        return np.where(self.data.sd == 0, low, np.inf)

    def tails(self, priors: Priors) -> Tails:
        small = self._small_tails(priors)
        # Groups with no scatter and one same mean can all be fitted exactly, if mu sits on it and the spread vanishes.
        values, which = np.unique(self.estimate[self.data.sd == 0], return_inverse=True)
        gains = np.zeros((len(values) + 1, *small.shape[:-1]))
        np.add.at(gains, which, np.moveaxis(np.minimum(small[..., self.data.sd == 0] - 1, 0), -1, 0))
        spread = priors.spread
        spread_tail = np.where(spread.sd == 0, 0, np.inf) if isinstance(spread, Fixed) else spread.low_tail
        both_small = spread_tail + 1 + gains.min(axis=0)
        return replace(super().tails(priors), small_sigma=small.min(axis=-1), both_small=both_small)

    def tail_of(self, name: str, units: Ints, priors: Priors, tails: Tails) -> Real:
        if name not in ("sigma", "theta", "difference"):
            return super().tail_of(name, units, priors, tails)
        # A theta strays far only if its sigma does, together with the spread or with mu.
        each = np.asarray(tails.large_spread)[..., None] + np.maximum(self.own_tail(priors)[..., units], 0)
        if name == "difference":
            return np.asarray(each.min(axis=-1))
        each = np.minimum(each, np.asarray(self.mean_tail(priors))[..., None])
        each = self.scale_tails(priors, tails.large_spread)[..., units] if name == "sigma" else each
        return each[..., 0] if len(units) == 1 else each

    def proper_density(self, priors: Priors) -> Density:
        self.check(priors)
        tails = self.tails(priors)
        if np.any(tails.small_sigma <= 0) or np.any(tails.both_small <= 0):
            label = self.data.labels[int(self._small_tails(priors).argmin()) % len(self.data)]
            raise InputError(
                f"The posterior is improper (its total is infinite): the values in {label!r} do not vary, so nothing "
                "keeps its sigma from 0. Choose a within_prior that does, such as a gamma on the precision."
            )
        if np.any((own := self.own_tail(priors)) <= -1):
            label = self.data.labels[int(own.argmin()) % len(self.data)]
            raise InputError(
                f"The posterior is improper (its total is infinite): {label!r} has too few values to rule out a huge "
                "sigma under a flat within_prior. Choose a proper prior."
            )
        return super().proper_density(priors)


class _EachSigma(SdOfSample):
    """The SD of each group's observations around its theta: for the groups `units`, or for one group."""

    name, per_unit = "sigma", True

    def __init__(self, prior: SpreadPrior, data: Groups, units: Any) -> None:
        super().__init__(prior, data.n[units])
        self.data, self.means = data, data.mean[units]
        # If a group does not vary, rounding can put its theta on its mean, and a sum of exactly 0 would trap sigma.
        self.half_within = (self.count - 1) * data.sd[units] ** 2 / 2 + np.spacing(self.means) ** 2 + 1e-300

    def noise(self, random: np.random.Generator, iterations: int, chains: int) -> Floats:
        if self.gamma:
            return np.log(random.standard_gamma(self.gamma[0], (iterations, len(self.data), chains)))
        return (
            super().noise(random, iterations, len(self.data) * chains).reshape(iterations, -1, len(self.data), chains)
        )

    def conditional(self, state: State) -> LogSdConditional:
        half_squares = self.half_within + self.count * (self.means - state["theta"]) ** 2 / 2
        return self.given_squares(np.log(half_squares), state["log_sigma"])

    def __call__(self, state: State, noise: Floats) -> State:
        return state | {"log_sigma": np.minimum(self.conditional(state).draw(noise), LOG_HUGE)}

    def sites(self, before: State, after: State, noise: Floats) -> Iterator[Site]:
        for unit, (old, new, theta) in enumerate(
            zip(before["log_sigma"], after["log_sigma"], before["theta"], strict=True)
        ):
            name, one = f"sigma[{unit + 1}]", _EachSigma(self.prior, self.data, unit)
            given = f"Given how far its observations lie from theta[{unit + 1}], {name}"
            yield Site(name, old, new, one.conditional({"theta": theta, "log_sigma": old}), given)


class _NonCentredMean(NonCentredMean):
    def evidence(self, state: State) -> tuple[Floats, Floats]:
        weights = (self.observed.noise * np.exp(state["log_sigma"])) ** -2
        se = weights.sum(axis=0) ** -0.5
        return se, se * (weights * (self.observed.y - state["theta"])).sum(axis=0)


class _NonCentredSpread(NonCentredSpread):
    def conditional(self, state: State) -> LogSdConditional:
        # Dividing each group's z and its distance from mu by its sigma gives the same regression with a sigma of 1.
        sigma, y = np.exp(state["log_sigma"]), self.observed.y
        divided = {"z": state["z"] / sigma, "mu": y - (y - state["mu"]) / sigma, "log_sigma": np.zeros(1)}
        return super().conditional(state | divided)


class _SeparateSweep(NormalSweep):
    """The state's log_sigma has a row for each group."""

    second = "mu"
    stored = (*NormalSweep.stored, "log_sigma")

    def __init__(self, data: Groups, size: float, priors: Priors, centred: bool) -> None:
        super().__init__(observed := Observed(data.mean, data.n**-0.5), size, priors, centred)
        if not self.centred:
            self.updates[1] = _NonCentredMean(observed, priors.mean)
            self.updates[2:] = [_NonCentredSpread(observed, priors.spread) for _ in self.updates[2:]]
        if not isinstance(priors.within, Fixed):
            self.updates.append(_EachSigma(_within(priors), data, np.arange(len(data))[:, None]))

    def start(self, mean: float, log_spread: Floats, scatter: Floats) -> State:
        state = super().start(mean, log_spread, scatter)
        return state | {"log_sigma": state["log_sigma"] + np.zeros_like(state["z"])}

    def derived(self, name: str, draws: State, random: np.random.Generator) -> Floats:
        if name == "b":
            return special.expit(
                2 * (np.log(self.observed.noise[..., None]) + draws["log_sigma"] - draws["log_spread"])
            )
        return sd_from(draws["log_sigma"]) if name == "sigma" else super().derived(name, draws, random)
