"""The two hyperparameters together: exact contours, with draws scattered over them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from shrinklab import gibbs
from shrinklab.charts.drawing import axes
from shrinklab.charts.drawing.figure import Figure, Layout
from shrinklab.charts.drawing.sketch import Sketch
from shrinklab.charts.model.densities import table_of
from shrinklab.inference.marginals.base import Distribution
from shrinklab.report.estimates import estimate
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.support import contours
from shrinklab.support.arrays import Floats
from shrinklab.support.text import number, sentence_case

HEIGHT = 390
# The grid follows each hyperparameter's quantiles, so it resolves a posterior however narrow or far away that is.
_SCORES, _CELLS = np.linspace(-3.5, 3.5, 9), 56
# Always the same, so that the dots glide as a prior moves.
_DOTS = 500
_LEVELS = (np.arange(_DOTS) + 0.5) / _DOTS, np.random.default_rng(1).random(_DOTS)


@dataclass(frozen=True)
class _Plane:
    """Two axes. Positions across are a rising function of the common mean, and those up a multiple of log(spread)."""

    x: axes.Axis
    y: axes.Axis
    per_log_spread: float
    place_mean: Callable[[Floats], Floats] = np.asarray
    mean_at: Callable[[Floats], Floats] = np.asarray


@remembered(2)
def _plane(dataset: Dataset, in_book_terms: bool) -> _Plane:
    """Around the posterior under weak priors, so that the axes hold still."""
    weak, (floor, ceiling) = dataset.fit(dataset.model.default_priors()), dataset.model.support
    means, spreads = (weak[name].quantile([0.002, 0.998]) for name in ("mu", "spread"))
    log_spreads = np.log(spreads) + np.array([-0.3, 0.5])
    if in_book_terms and (book := dataset.model.book_coordinates):
        x = axes.fitting(book.mean_title, book.mean_link.invert(means[None]), 0.15)
        y = axes.fitting(book.spread_title, book.spread_power * log_spreads, 0)
        link = book.mean_link
        return _Plane(x, y, book.spread_power, lambda mu: link.invert(mu[None])[0], lambda at: link.apply(at[None])[0])
    wide = axes.fitting("", means, 0.15)
    title = sentence_case(dataset.meaning("mu")) + f" ({dataset.units})" * bool(dataset.units)
    x = axes.on_data_scale(dataset, title, max(wide.low, floor), min(wide.high, ceiling))
    y = axes.logarithmic(f"{sentence_case(dataset.meaning('spread'))} (log axis)", *np.exp(log_spreads))
    return _Plane(x, y, 1 / math.log(10))


def _edges(distribution: Distribution, place: Callable[[Floats], Floats]) -> Floats:
    with np.errstate(divide="ignore"):
        places = np.nan_to_num(place(distribution.quantile(special.ndtr(_SCORES))), posinf=200, neginf=-200)
    return np.interp(np.linspace(_SCORES[0], _SCORES[-1], _CELLS + 1), _SCORES, places)


def _scatter(masses: Floats) -> Floats:
    """Draws from the cells, across and up, counted in cells."""
    up = np.interp(_LEVELS[0], np.pad(masses.sum(axis=1).cumsum(), (1, 0)), np.arange(_CELLS + 1))
    within = np.pad(masses.cumsum(axis=1), ((0, 0), (1, 0)))[np.minimum(up, _CELLS - 1).astype(int)]
    wanted, dots = _LEVELS[1] * within[:, -1], np.arange(_DOTS)
    cell = np.clip((within < wanted[:, None]).sum(axis=1) - 1, 0, _CELLS - 1)
    before, after = within[dots, cell], within[dots, cell + 1]
    return np.array([cell + (wanted - before) / np.maximum(after - before, 1e-300), up])


def _rough(axis: axes.Axis, position: float) -> str:
    """To about the width of a cell."""
    if axis.log or axis.ratio:
        return number(10**position if axis.log else math.exp(position), 2)
    return number(position, 2, resolution=axis.high - axis.low)


def hyperparameters(scenario: Scenario) -> Figure:
    """In the notation of Bayesian Data Analysis, a model that has coordinates of its own there is drawn in them."""
    dataset, posterior = scenario.fitted_dataset, scenario.posterior
    plane = _plane(dataset, scenario.settings.notation == "bda")
    x, y = plane.x, plane.y
    across, log_spreads = _edges(posterior["mu"], plane.place_mean), _edges(posterior["spread"], np.log)
    columns, rows = ((edges[1:] + edges[:-1]) / 2 for edges in (across, log_spreads))
    # A density depends on its coordinates: these heights are for the positions across, not for the mean itself.
    widths = np.diff(plane.mean_at(across))
    heights = gibbs.joint_density(dataset.data, scenario.priors, plane.mean_at(columns), rows)
    masses = heights * widths * np.diff(log_spreads)[:, None]
    masses /= max(masses.sum(), 1e-300)
    heights *= widths / np.maximum(np.diff(across), 1e-300)

    def values(column: Floats, log_spread: Floats) -> tuple[Floats, Floats]:
        return column, np.exp(log_spread) if y.log else plane.per_log_spread * log_spread

    alt = "Contours of the joint posterior of the common mean and the spread, with draws from it"
    sketch = Sketch(Layout("The mean and the spread together", alt, x, y, HEIGHT, left=58, key_lines=1))
    dots = zip(_scatter(masses), (across, log_spreads), strict=True)
    sketch.dots(*values(*(np.interp(cells, np.arange(_CELLS + 1), edges) for cells, edges in dots)), "posterior")
    regions = contours.densest_regions(columns, rows, heights, masses)
    for share, lines in regions.items():
        for line in lines:
            sketch.line(*values(*line.T), "posterior", 1.8)
        # The dots would bury a label on an inner contour.
        if lines and share == contours.SHARES[-1]:
            outline = np.concatenate(lines)
            spot = values(*outline[outline[:, 1].argmax()])
            if 0 < x.share(spot[0]) < 1 and 0 < y.share(spot[1]) < 1:
                sketch.text(*spot, f"{share:.0%}", "posterior", bold=True)
    sketch.key(("— Exact contours", "posterior"), ("● Draws", "posterior"), ("✚ Peak", "red"))
    row, column = np.unravel_index(heights.argmax(), heights.shape)
    sketch.points(*values(columns[column], rows[row]), "red", 90, shape="cross", tip="The peak")
    named = contours.caption(contours.in_view(regions, x.at([0, 1]), y.position([0, 1]) / plane.per_log_spread))
    sentence = (
        f"{named} On these axes the peak is near "
        f"{_rough(x, float(columns[column]))} across and {_rough(y, plane.per_log_spread * float(rows[row]))} up."
    ).lstrip()
    mean, spread = (estimate(dataset, scenario.priors, name) for name in ("mu", "spread"))
    return sketch.figure(sentence, table_of(common_mean=mean, spread=spread))
