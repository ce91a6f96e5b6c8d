"""The posterior distributions of a model's quantities, from the weighted nodes of its grid."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from shrinklab.inference.conditional import Component, Conditional, Mixture
from shrinklab.inference.conjugates import Rates, RatesConditional
from shrinklab.inference.density import FIRST_TWO, Density, log_power
from shrinklab.inference.lattice import Lattice
from shrinklab.inference.marginals.base import Interleaved, Known, Marginals
from shrinklab.inference.marginals.corrected import Corrected
from shrinklab.inference.marginals.shared_population import shared_marginals
from shrinklab.inference.marginals.tabulated import Identity, Power, Tabulated
from shrinklab.inference.quantities import ModelQuantity, Monotone, Shrinkage
from shrinklab.support.arrays import Floats, Ints, exp_or_inf, log_sum_exp

_ORDERS = np.array([[0], [1]])
# Under a larger spread, a rate is nearly always at an end of its range. Quantiles need care if this share has one.
_LOG_HUGE_SPREAD, _SHARE_OF_HUGE = 1.5, 0.2
# The grid leaves out about 1e-9 of the mass, which can matter to a smaller SD of b than this.
_TINY_SD = 7e-4


class SelfSummarising(ModelQuantity):
    """A quantity that depends on more than the two hyperparameters, and so sums over the nodes in its own way."""

    @abstractmethod
    def marginals(self, lattice: Lattice, units: Ints) -> Marginals: ...

    def means(self, lattice: Lattice, units: Ints) -> Floats:
        return self.marginals(lattice, units).mean


def family(quantity: ModelQuantity) -> Any:
    """A key that is equal for quantities that `marginals` can work out together.

    For small data, the cost of a call is mostly NumPy's overhead, so one call for several quantities saves time.
    """
    if isinstance(quantity, Monotone):
        return (quantity.of, quantity.link.rising) if quantity.growth else quantity.name
    return quantity.name if quantity.per == "pair" or isinstance(quantity, SelfSummarising) else "effects"


def marginals(lattice: Lattice, wanted: Mapping[str, Ints]) -> Marginals:
    """The distributions of quantities of one family, each for some units, as the rows of one result."""
    quantities = lattice.density.model.quantities
    first, units = next((quantities[name], units) for name, units in wanted.items())
    if isinstance(first, SelfSummarising):
        return first.marginals(lattice, units)
    if isinstance(first, Monotone):
        return _sd_powers(lattice, first, list(wanted)) if first.growth else _monotone(lattice, first, units)
    if lattice.given.coincide(units):
        # With no spread at all, two units cannot differ, and every effect is mu itself.
        if first.per == "pair":
            return Known(np.zeros(1))
        if isinstance(mu := quantities["mu"], Monotone):
            rows = sum(len(units) if quantities[name].per == "unit" else 1 for name, units in wanted.items())
            return _monotone(lattice, mu, units, copies=rows)
    if isinstance(lattice.given, RatesConditional) and list(wanted) in (["theta"], ["new"]):
        rates = _rates(lattice, first.name, units)
        if lattice.weights @ (lattice.given.log_spread > _LOG_HUGE_SPREAD) < _SHARE_OF_HUGE:
            return rates
        return Corrected(rates, lambda row: _one_mixture(lattice.bulk, first.name, units[[row]]))
    return _mixtures(lattice, wanted)


def _rates(lattice: Lattice, name: str, units: Ints) -> Marginals:
    """True rates share one grid of values where they can. Each of the rest is tabulated on a grid of its own."""
    if (shared := shared_marginals(lattice.bulk, name, units, *effect_moments(lattice, {name: units})[1:])) is None:
        return _mixtures(lattice, {name: units})
    found, served = shared
    return found if served.all() else Interleaved(served, found, _mixtures(lattice, {name: units[~served]}))


def _one_mixture(lattice: Lattice, name: str, unit: Ints) -> Mixture:
    return Mixture(*_overlapping(lattice, {name: unit}, lattice.given.component(name, unit)))


def _mixtures(lattice: Lattice, wanted: Mapping[str, Ints]) -> Marginals:
    component, mean, sd = effect_moments(lattice, wanted)
    if isinstance(component, Rates) and lattice.bulk is not lattice:
        lattice = lattice.bulk
        component = _stacked(_components(lattice.given, wanted))
    weights, smooth = _overlapping(lattice, wanted, component)
    return smooth.mixed(weights, mean, sd)


def _overlapping(lattice: Lattice, wanted: Mapping[str, Ints], component: Component) -> tuple[Floats, Component]:
    """Weights and components of a mixture with no ripples. `component` is at the lattice's own nodes."""
    if (lines := lattice.finer_lines(component.mean, np.sqrt(component.variance))) is None:
        return lattice.weights, component
    return _stacked(_components(lattice.density.given(*lines[1:]), wanted)).overlapping(lines[0])


def effect_moments(lattice: Lattice, wanted: Mapping[str, Ints]) -> tuple[Component, Floats, Floats]:
    """The effects' components as rows of one, and each row's posterior mean and SD."""
    density, parts = lattice.density, _components(lattice.given, wanted)
    mixture, start = Mixture(lattice.weights, _stacked(parts)), 0
    mean, sd = mixture.mean, mixture.sd
    for (name, units), part in zip(wanted.items(), parts, strict=True):
        rows = slice(start, start := start + len(part.mean))
        mean[rows], sd[rows] = lattice.given.uncapped_moments(name, units, lattice.log_weights, mean[rows], sd[rows])
        if (variance := density.model.distant_variance(density, lattice.log_total, name, units)) is not None:
            sd[rows] = np.sqrt(variance + (part.mean - mean[rows, None]) ** 2 @ lattice.weights)
        mean[rows], sd[rows] = with_infinite_moments(density, name, units, mean[rows], sd[rows])
    return mixture.component, mean, sd


def with_infinite_moments(density: Density, name: str, units: Ints, mean: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """A grid's sums are always finite. Those that the tails show to diverge are replaced."""
    finite = density.finite_moments(name, units)
    if np.asarray(finite).min() == 2:
        return mean, sd
    return np.where(finite < 1, density.model.divergent_mean(name, units), mean), np.where(finite < 2, np.inf, sd)


def effect_sds(lattice: Lattice, name: str, units: Ints) -> Floats:
    """Posterior SDs, as cheaply as they can be had."""
    if isinstance(quantity := lattice.density.model.quantities[name], SelfSummarising):
        return quantity.marginals(lattice, units).sd
    return effect_moments(lattice, {name: units})[2]


def effect_on_grid(lattice: Lattice, name: str, copies: int = 1) -> Marginals:
    """The distribution of an effect that is one of the hyperparameters, as so many equal rows."""
    quantity = lattice.density.model.quantities[name]
    assert isinstance(quantity, Monotone)
    return _monotone(lattice, quantity, FIRST_TWO, copies)


def _components(given: Conditional, wanted: Mapping[str, Ints]) -> list[Component]:
    return [given.component(name, units) for name, units in wanted.items()]


def _stacked(parts: Sequence[Component]) -> Component:
    return parts[0] if len(parts) == 1 else parts[0].combined(lambda *arrays: np.concatenate(arrays), parts)


def _sd_powers(lattice: Lattice, first: Monotone, names: Sequence[str]) -> Marginals:
    """Powers of one SD, such as the spread and the variance. Their means and SDs may be infinite."""
    density = lattice.density
    growths = [density.model.quantities[name].growth or (0, 0) for name in names]
    logs = np.array([log_power(lattice.given, growth) for growth in growths])
    if (table := lattice.tables.of(first.of)) is None:
        return Known(exp_or_inf(logs[:, 0]))
    # Moments are summed in logs: far out, a huge value times a tiny weight can still matter.
    log_mean = log_sum_exp(lattice.log_weights + logs, 1)
    distance = logs - log_mean
    log_gap = np.maximum(distance, 0) + np.log(1e-300 - np.expm1(-np.abs(distance)))
    log_sd = log_mean + log_sum_exp(lattice.log_weights + 2 * log_gap, 1) / 2
    finite = [density.finite_moments(name) for name in names]
    mean, sd = exp_or_inf(np.where(finite > _ORDERS, [log_mean[:, 0], log_sd[:, 0]], np.inf))
    return Tabulated([table], Power(np.array([[float(spread or second)] for spread, second in growths])), mean, sd)


def _monotone(lattice: Lattice, quantity: Monotone, units: Ints, copies: int = 1) -> Marginals:
    """A quantity that is no power of an SD, such as a shrinkage or a common mean."""
    values = quantity.mean_at(lattice.given, units).repeat(copies, axis=0)
    if (table := lattice.tables.of(quantity.of)) is None:
        return Known(values[:, 0])
    mean, sd = _moments(values, lattice)
    if isinstance(quantity, Shrinkage) and sd.min(initial=1, where=quantity.log_noise[units] < np.inf) < _TINY_SD:
        mean, sd = _moments(quantity.mean_at(lattice.for_rare_shrinkage.given, units), lattice.for_rare_shrinkage)
    if isinstance(quantity.link, Identity):
        mean, sd = lattice.given.uncapped_moments(quantity.name, units, lattice.log_weights, mean, sd)
        mean, sd = with_infinite_moments(lattice.density, quantity.name, units, mean, sd)
    return Tabulated([table] * copies, quantity.link_for(units), mean, sd)


def _moments(values: Floats, lattice: Lattice) -> tuple[Floats, Floats]:
    mean: Floats = values @ lattice.weights
    return mean, np.sqrt((values - mean[:, None]) ** 2 @ lattice.weights)
