"""A posterior quantity's best single figure and interval, and how to write them."""

import math
from dataclasses import dataclass

import numpy as np

from shrinklab.inference.density import FIRST_TWO
from shrinklab.inference.marginals.base import INTERVAL, Marginals
from shrinklab.inference.summaries import family
from shrinklab.priors import Priors
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.support.arrays import Floats, Ints, exp_or_inf
from shrinklab.support.text import number

# For more units times nodes than this, the figures that no chart shows cost more than a separate call.
_MOST_SHARED_COMPONENTS = 5_000


def centres_and_ends(rows: Floats, *, median: bool = False) -> Floats:
    """From rows of `summary()` to shape (3, rows). The centre is the mean, or the median where there is no mean."""
    return np.array([np.where(np.isfinite(rows[:, 0]) & (not median), rows[:, 0], rows[:, 3]), rows[:, 2], rows[:, 4]])


@remembered(8)
def _effects(dataset: Dataset, priors: Priors) -> dict[str, Floats]:
    """Rows of the summary for the effects that nearly every view quotes, as far as one call can serve them all."""
    posterior, wanted = dataset.fit(priors), {"mu": FIRST_TWO, "new": FIRST_TWO}
    lattice, quantities = posterior.lattice, posterior.model.quantities
    if family(quantities["mu"]) != family(quantities["new"]):
        return {}
    if len(dataset.data) * len(lattice.weights) <= _MOST_SHARED_COMPONENTS:
        wanted["theta"] = np.arange(len(dataset.data))
    if dataset.compares_two and not lattice.given.coincide(FIRST_TWO):
        wanted["difference"] = FIRST_TWO
    return posterior.describe_together(wanted)


def unit_intervals(dataset: Dataset, priors: Priors, units: Ints) -> Floats:
    """As `centres_and_ends` of these units' thetas, without the cost of the figures that it leaves out."""
    if (rows := _effects(dataset, priors).get("theta")) is not None:
        return centres_and_ends(rows[units])

    def summarise(found: Marginals) -> Floats:
        if np.isfinite(found.mean).all():
            return np.column_stack([found.mean, found.quantile(INTERVAL)])
        return centres_and_ends(found.describe()).T

    return dataset.fit(priors).for_units("theta", units, summarise).T


@dataclass(frozen=True)
class Estimate:
    centre: float
    low: float
    high: float
    prob_positive: float = math.nan
    ratio: bool = False
    is_median: bool = False

    @property
    def statistic(self) -> str:
        """What the centre is. A mean of logs, turned back into a ratio, is a geometric mean."""
        return "median" if self.is_median else "geometric mean" if self.ratio else "mean"

    def write(self, value: float) -> str:
        """To the decimals that suit this estimate, so that related figures line up."""
        if self.ratio:
            shown = float(exp_or_inf(value))
            return number(shown, resolution=abs(shown) * (self.high - self.low) / 4)
        spread = (self.high - self.low) / 4
        size = max(abs(self.centre), spread)
        if not (1e-4 < size < 1e6 and abs(value) < 1e7 and spread > 0) or (value > 0 and 0 < self.low < size / 100):
            return number(value, resolution=spread)
        decimals = min(12, max(0, 2 - math.floor(math.log10(size)), 1 - math.floor(math.log10(spread))))
        return f"{value:z,.{decimals}f}".replace("-", "−")

    @property
    def interval(self) -> str:
        return f"{self.write(self.low)} to {self.write(self.high)}"

    def __str__(self) -> str:
        return self.write(self.centre)

    @property
    def ends(self) -> tuple[float, float, float]:
        return self.centre, self.low, self.high


@remembered(256)
def estimate(dataset: Dataset, priors: Priors, name: str) -> Estimate:
    posterior = dataset.fit(priors)
    quantity, units = posterior.model.locate(name)
    together = _effects(dataset, priors) if name in ("mu", "new", "difference") else {}
    rows = together[name] if name in together else posterior.describe(quantity, units[:1])
    mean, _, low, median, high, positive = rows[0].tolist()
    is_median = posterior.model.quantities[quantity].skewed or not math.isfinite(mean)
    return Estimate(median if is_median else mean, low, high, positive, dataset.shown_as_ratio(quantity), is_median)


def targets_at(dataset: Dataset, priors: Priors, covariate: Floats) -> Floats:
    """What units with these values of the covariate shrink toward: with no slope, the common mean."""
    heights = np.full(len(covariate), estimate(dataset, priors, "mu").centre)
    if priors.slope and dataset.data.covariate is not None:
        heights += estimate(dataset, priors, "slope").centre * (covariate - dataset.data.covariate.mean())
    return heights


def slope_in_words(dataset: Dataset, priors: Priors) -> str:
    found = estimate(dataset, priors, "slope")
    subject = "The log of the ratio" if dataset.ratio else "The line"
    return (
        f"{subject} changes by {found} for each unit of {dataset.covariate} "
        f"(posterior {found.statistic}; 95% interval {found.interval})."
    )


def write_value(dataset: Dataset, value: float) -> str:
    """A value on the data's scale, with enough digits to tell it from the others on a chart."""
    low, high = dataset.extent
    return Estimate(value, low, high, ratio=dataset.ratio).write(value)


def shown_values(dataset: Dataset, values: Floats) -> Floats:
    return exp_or_inf(values) if dataset.ratio else values


def null_value(dataset: Dataset) -> str:
    return "1" if dataset.ratio else "0"
