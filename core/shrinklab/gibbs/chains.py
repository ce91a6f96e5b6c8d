"""Whole runs: one with every draw stored, or many with only their estimates of mu."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shrinklab.gibbs.sampler import Sampler, stream
from shrinklab.gibbs.settings import Settings, longest_run
from shrinklab.inference.axes import KnownAxis
from shrinklab.inference.marginals.base import Distribution
from shrinklab.inference.posterior import Posterior
from shrinklab.inference.quantities import ModelQuantity, Monotone, Sum
from shrinklab.inference.sampling.sweep import State, Sweep
from shrinklab.inference.summaries import SelfSummarising
from shrinklab.models import Data, model_for
from shrinklab.models.fitting import fit_priors
from shrinklab.priors import Fixed, Priors
from shrinklab.support.arrays import Floats
from shrinklab.support.checks import require_whole
from shrinklab.support.errors import InputError
from shrinklab.support.progress import Progress

MOST_REPEATS = 1_000
# Repeated runs store nothing, so only time limits them, and time goes with the count of random numbers.
_MOST_RANDOM_NUMBERS = 200_000_000
# Shorter runs count as this long. Otherwise so many could run side by side that one iteration would fill the memory.
_SHORTEST_COUNTED = 200


@dataclass(frozen=True, eq=False, repr=False)
class Chains:
    """Every draw of a run, as `run` returns it.

    `chains[name]` gives the draws after burn-in, of shape (chains, iterations), for any name that a posterior takes.

    Attributes:
        exact: The exact posterior of the same data and priors.
        settings: Those of the run.

    Example:
        >>> import shrinklab as sl
        >>> from shrinklab import gibbs
        >>> data = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> priors = sl.Priors(mean=sl.Normal(mean=0, sd=10), spread=sl.HalfNormal(scale=1))
        >>> chains = gibbs.run(data, priors, gibbs.Settings(centred=False))
        >>> chains["mu"].shape, chains.with_burn_in("theta[1]").shape
        ((4, 500), (4, 600))
    """

    data: Data
    priors: Priors
    settings: Settings
    # The sweep's stored variables, burn-in included. The last two axes are for chains and iterations.
    draws: State

    @property
    def log_spread(self) -> Floats:
        """Every draw of log(spread), which stays exact where the spread itself rounds to 0."""
        return self.draws["log_spread"]

    @cached_property
    def sweep(self) -> Sweep:
        return model_for(self.data, self.priors).sweep(self.priors, self.settings.centred)

    @cached_property
    def exact(self) -> Posterior:
        return fit_priors(self.data, self.priors)

    def __getitem__(self, name: str) -> Floats:
        return self.with_burn_in(name)[:, self.settings.burn_in :]

    def with_burn_in(self, name: str) -> Floats:
        """Every draw, of shape (chains, length)."""
        name, units = self.exact.model.locate(name)
        quantity = self.exact.model.quantities[name]
        if isinstance(quantity, Monotone):
            return quantity.link_for(units).apply(self._variable(quantity))
        if name in self.draws:
            return self.draws[name][int(units[0]), ...] if quantity.per == "unit" else self.draws[name]
        if name == "difference":
            return self.draws["theta"][0, ...] - self.draws["theta"][1, ...]
        derived = self.sweep.derived(name, self.draws, stream(self.settings.seed, name))
        return derived[int(units[0]), ...] if quantity.per == "unit" else derived

    def _quantity(self, name: str) -> ModelQuantity:
        return self.exact.model.quantities[self.exact.model.locate(name)[0]]

    def _variable(self, quantity: Monotone) -> Floats:
        return quantity.variable(self.log_spread, self.draws[self.sweep.second].reshape(self.log_spread.shape))

    def ordered(self, name: str) -> Floats:
        """Values in the same order as the draws after burn-in, but without ties where those round to 0 or 1."""
        if not isinstance(quantity := self._quantity(name), Monotone):
            return self[name]
        return (1 if quantity.link.rising else -1) * self._variable(quantity)[:, self.settings.burn_in :]

    def is_fixed(self, name: str) -> bool:
        """Whether the priors leave this quantity only one value."""
        quantity, pooled = self._quantity(name), self.priors.spread == Fixed(sd=0)
        if isinstance(quantity, SelfSummarising):
            return self.exact[name].sd == 0
        if not isinstance(quantity, Monotone):
            return quantity.per == "pair" and self.exact.lattice.given.coincide(self.exact.model.locate(name)[1])
        known = [isinstance(axis, KnownAxis) for axis in self.exact.density.axes]
        return (pooled or all(known)) if isinstance(quantity.of, Sum) else known[quantity.of]

    @property
    def hyperparameters(self) -> tuple[str, ...]:
        return tuple(self.sweep.hyperparameters)

    def __repr__(self) -> str:
        return f"<Chains: {self.settings.chains} of {self.settings.length:,} iterations>"


def run(data: Data, priors: Priors, settings: Settings, progress: Progress = None) -> Chains:
    """Run the model's Gibbs sampler, and keep every draw.

    Args:
        data: `Studies`, `Groups`, `Proportions` or `Counts`.
        priors: Any that give a proper posterior.
        settings: The run's length, chains, starts, form and seed.
        progress: A function that receives the share done.

    Returns:
        `Chains`, for `table`, `verdict`, `autocorrelation` and `running_means`.

    Example:
        >>> import shrinklab as sl
        >>> from shrinklab import gibbs
        >>> data = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> priors = sl.Priors(mean=sl.Normal(mean=0, sd=10), spread=sl.HalfNormal(scale=1))
        >>> chains = gibbs.run(data, priors, gibbs.Settings(centred=False))
        >>> round(float(chains["mu"].mean()), 1), round(chains.exact["mu"].mean, 1)
        (0.9, 0.9)
    """
    sampler = Sampler(data, priors, settings)
    if settings.length > (longest := longest_run(data, settings.chains)):
        raise InputError(
            f"With {len(data):,} units and {settings.chains} chains, a run can have at most {longest:,} iterations."
        )
    start, stored = sampler.start(), (*sampler.sweep.stored, sampler.sweep.second)
    draws: State = {name: np.empty((*start[name].shape, settings.length)) for name in stored}
    for block, states in sampler.iterate(start, progress):
        for name, values in draws.items():
            values[..., block] = np.moveaxis(np.array([state[name] for state in states]), 0, -1)
    for values in draws.values():
        values.flags.writeable = False
    return Chains(data, priors, settings, draws)


@dataclass(frozen=True, eq=False)
class Repeats:
    """The results of many independent runs, as `repeat_runs` returns them.

    Attributes:
        estimates: Each run's estimate of the posterior mean of mu.
        exact: The exact posterior of mu.

    Example:
        >>> import shrinklab as sl
        >>> from shrinklab import gibbs
        >>> data = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> priors = sl.Priors(mean=sl.Normal(mean=0, sd=10), spread=sl.HalfNormal(scale=1))
        >>> repeats = gibbs.repeat_runs(data, priors, gibbs.Settings(), repeats=20)
        >>> repeats.share_further_than(repeats.exact.mean + 1)
        0.0
    """

    estimates: Floats
    exact: Distribution

    @property
    def error(self) -> float:
        """The SD of the estimates: the true Monte Carlo error of one run."""
        return float(self.estimates.std(ddof=1))

    def share_further_than(self, estimate: float) -> float:
        """The share of runs that miss the exact mean by at least as much as `estimate` does, on either side."""
        return float(np.mean(np.abs(self.estimates - self.exact.mean) >= abs(estimate - self.exact.mean)))


def most_repeats(data: Data, priors: Priors, settings: Settings) -> int:
    """The largest `repeats` that `repeat_runs` accepts.

    Args:
        data: `Studies`, `Groups`, `Proportions` or `Counts`.
        priors: Any that give a proper posterior.
        settings: The run's length, chains, starts, form and seed.

    Example:
        >>> import shrinklab as sl
        >>> from shrinklab import gibbs
        >>> data = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> priors = sl.Priors(mean=sl.Normal(mean=0, sd=10), spread=sl.HalfNormal(scale=1))
        >>> gibbs.most_repeats(data, priors, gibbs.Settings())
        1000
    """
    per_iteration = sum(update.cost(settings.chains) for update in Sampler(data, priors, settings).sweep.updates)
    return min(MOST_REPEATS, _MOST_RANDOM_NUMBERS // (max(settings.length, _SHORTEST_COUNTED) * per_iteration))


def repeat_runs(data: Data, priors: Priors, settings: Settings, repeats: int, progress: Progress = None) -> Repeats:
    """Independent runs with the same settings, to show how far one run's estimate of mu can be off.

    Args:
        data: `Studies`, `Groups`, `Proportions` or `Counts`.
        priors: Any that give a proper posterior.
        settings: The run's length, chains, starts, form and seed.
        repeats: How many runs, from 2 to `most_repeats`.
        progress: A function that receives the share done.

    Example:
        >>> import shrinklab as sl
        >>> from shrinklab import gibbs
        >>> data = sl.Studies(estimate=[2.8, 2.5, -1.2], se=[1.6, 1.3, 0.9])
        >>> priors = sl.Priors(mean=sl.Normal(mean=0, sd=10), spread=sl.HalfNormal(scale=1))
        >>> gibbs.repeat_runs(data, priors, gibbs.Settings(), repeats=20).estimates.shape
        (20,)
    """
    sampler = Sampler(data, priors, settings)
    require_whole("repeats", repeats, 2, MOST_REPEATS)
    if repeats > (most := most_repeats(data, priors, settings)):
        raise InputError(f"A run of this size can be repeated at most {most:,} times. Ask for fewer, or shorten it.")
    exact = fit_priors(data, priors)["mu"]
    if not np.isfinite(exact.mean):
        raise InputError("Under these priors mu has no posterior mean to estimate. Give it a normal prior.")
    total = np.zeros(repeats * settings.chains)
    for block, states in sampler.iterate(sampler.start(repeats), progress):
        total += np.sum([state["mu"] for state in states[max(0, settings.burn_in - block.start) :]], axis=0)
    return Repeats(total.reshape(repeats, -1).mean(axis=1) / settings.kept, exact)
