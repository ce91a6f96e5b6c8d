"""Two units' true values together, as a picture needs them."""

from abc import ABC, abstractmethod
from functools import cache

import numpy as np
from scipy import ndimage, special

from shrinklab.inference import bell
from shrinklab.inference.interpolation import draw_positions
from shrinklab.inference.node_tables import Tabulable
from shrinklab.inference.normals import Normals
from shrinklab.inference.posterior import Posterior
from shrinklab.support import contours
from shrinklab.support.arrays import Floats, Ints

DRAWS = 500
# From (midpoint, gap) to the two values.
TO_VALUES = np.array([[1, 1], [0.5, -0.5]])
_FROM_VALUES = np.linalg.inv(TO_VALUES.T)
_NODES = np.arange(DRAWS)[:, None]
_DRAWS_PER_NODE = 16
_EDGE_LEVELS = np.concatenate([[0], special.ndtr(np.linspace(-3.3, 3.3, 63)), [1]])
# As a share of the grid's width. Narrower cells could not be seen.
_NARROWEST_CELL = 1e-3
_FINER = 2
# The gap's SD as a share of the midpoint's.
_THIN_RIDGE = 0.25


class Pair(ABC):
    """The joint distribution of two units' true values. `Model.pair` and `Model.prior_pair` give one."""

    @abstractmethod
    def below(self, values: Floats) -> Floats:
        """The probability of being at most each of these values, with a row for each of the two."""

    @abstractmethod
    def draws(self) -> Floats:
        """Shape (2, DRAWS). The random numbers are always the same, so the dots move only when the prior does."""

    @abstractmethod
    def contours(self, low: float, high: float) -> dict[float, list[Floats]]:
        """The outlines of the densest regions that hold each share, to be seen between `low` and `high`.

        A share is left out if no outline can hold it.
        """


@cache
def _random_numbers() -> tuple[Floats, Floats]:
    """Evenly spread levels for the two hyperparameters and the two units, and normal scores for the units."""
    middles, random = np.arange(DRAWS) + 0.5, np.random.default_rng(0)
    levels = np.array([middles * (5**0.5 - 1) / 2 % 1, middles / DRAWS, middles * 2**0.5 % 1, middles * 3**0.5 % 1])
    # At each node, each unit gets one score from each of some equally likely bands.
    bands = random.permuted(np.tile(np.arange(_DRAWS_PER_NODE), (2, DRAWS, 1)), axis=2)
    return levels, special.ndtri((bands + random.random(bands.shape)) / _DRAWS_PER_NODE)


class IndependentPair(Pair):
    """Two units that are independent given the hyperparameters, mixed over evenly spread draws of those."""

    def __init__(self, posterior: Posterior, units: Ints) -> None:
        levels, scores = _random_numbers()
        positions = zip(posterior.density.axes, draw_positions(posterior.grid, levels[:2], most_finer=3), strict=True)
        given = posterior.density.given(*(axis.value(at) for axis, at in positions))
        thetas = given.component("theta", units)
        assert isinstance(thetas, Tabulable)
        self._thetas, self._posterior, self._units = thetas, posterior, units
        self._tables = [thetas.at(row).pictured(thetas.at(1 - row), levels[2 + row]) for row in (0, 1)]
        variables = [table.variable(_NODES, own) for table, own in zip(self._tables, scores, strict=True)]
        self._draws = np.array([thetas.link.apply(variable) for variable in variables])

    def below(self, values: Floats) -> Floats:
        return self._posterior.marginals("theta", self._units).below(values)

    def draws(self) -> Floats:
        return self._draws[..., 0]

    def contours(self, low: float, high: float) -> dict[float, list[Floats]]:
        draws = self._draws.reshape(2, -1)
        middle, gap = turned = _FROM_VALUES @ draws
        if gap.std() > _THIN_RIDGE * middle.std():
            edges = [_cell_edges(row, _narrowest_cell(row, high - low)) for row in draws]
            variables = map(self._thetas.link.invert, edges)
            below = [bell.cdf(table.score(_NODES, at)) for table, at in zip(self._tables, variables, strict=True)]
            return _densest_regions(edges, below, draws, blur=(0.7, 0.7))
        # A thin ridge along the line of equality needs a grid that runs along it. The spread is small there, so each
        # node is close to normal. The ridge passes through few nodes in each cell, so it needs more blur lengthways.
        means = _FROM_VALUES @ self._thetas.mean
        normals = Normals(means[..., None], np.outer([0.25, 1], self._thetas.variance.sum(axis=0))[..., None])
        edges = [_cell_edges(row, _narrowest_cell(middle, high - low)) for row in turned]
        below = [1 - normals.at(row).above(edges[row]) for row in (0, 1)]
        regions = _densest_regions(edges, below, turned, blur=(0.7, 3))
        support = self._thetas.support
        return {share: [_within(line @ TO_VALUES, support) for line in lines] for share, lines in regions.items()}


def _densest_regions(
    edges: list[Floats], below: list[Floats], draws: Floats, blur: tuple[float, float]
) -> dict[float, list[Floats]]:
    """Outlines from each node's CDF at the cells' edges, on both axes. `blur` is in cells, up and then across."""
    # Whatever lies on or beyond an end belongs in the end cell.
    for cdf in below:
        cdf[:, 0], cdf[:, -1] = 0, 1
    across, up = (np.diff(cdf).clip(0, 1) / np.diff(at) for cdf, at in zip(below, edges, strict=True))
    # The blur hides the separate nodes.
    logs = np.log(_blur(up.shape[1], blur[0]) @ (up.T @ across) @ _blur(across.shape[1], blur[1]).T + 1e-300)
    logs = np.maximum(logs, np.median(logs.max(axis=0)) - 25)
    # Cubic interpolation keeps a ridge that crosses the cells from breaking into beads.
    x, y = map(_finer_points, edges)
    inner = _zoom(len(logs)) @ logs @ _zoom(logs.shape[1]).T
    # A border with no density closes the outlines that reach an edge.
    logs = np.full((len(y), len(x)), -1000.0)
    logs[1:-1, 1:-1] = inner
    places = [np.interp(values, at, np.arange(len(at))) for values, at in ((draws[1], y), (draws[0], x))]
    return contours.around_draws(x, y, logs, places)


@cache
def _blur(cells: int, width: float) -> Floats:
    """As a matrix, which is applied many times faster than SciPy's filter. So is `_zoom`."""
    return ndimage.gaussian_filter1d(np.eye(cells), width, axis=0, mode="nearest")


@cache
def _zoom(cells: int) -> Floats:
    return ndimage.zoom(np.eye(cells), ((_FINER * (cells - 1) + 1) / cells, 1), mode="nearest")


def _within(outline: Floats, support: Floats) -> Floats:
    """Pushes an outline back inside the support. It first gets a point at each crossing, so that no corner is cut."""
    # Just beyond the ends, so that rounding cannot leave a crossing inside.
    places, ends = np.arange(len(outline)), support + np.array([-1e-12, 1e-12]) * np.abs(outline).max()
    with np.errstate(divide="ignore", invalid="ignore"):
        fractions = (ends[:, None, None] - outline[:-1]) / np.diff(outline, axis=0)
    crossings = (places[:-1, None] + fractions)[(fractions > 0) & (fractions < 1)]
    along = np.union1d(places, crossings)
    points = np.column_stack([np.interp(along, places, values) for values in outline.T])
    return points.clip(support[0], np.nextafter(support[1], np.inf))


def _narrowest_cell(draws: Floats, window: float) -> float:
    return _NARROWEST_CELL * float(np.clip(np.ptp(draws), 1e-6 * window, window))


def _cell_edges(draws: Floats, narrowest: float) -> Floats:
    """Quantiles of the draws, merged where they crowd together, as they do against an end of the support."""
    first, *quantiles, last = np.sort(draws)[(_EDGE_LEVELS * (len(draws) - 1)).round().astype(int)]
    margin = max(narrowest - (last - first), 0) / 2
    first, last = first - margin, last + margin
    edges = [first]
    for quantile in quantiles:
        if edges[-1] + narrowest < quantile < last - narrowest:
            edges.append(quantile)
    return np.array([*edges, last] if len(edges) > 1 else [first, (first + last) / 2, last])


def _finer_points(edges: Floats) -> Floats:
    """Points from the first edge to the last, on and between the cells' middles, and one just beyond each end."""
    middles, border = (edges[1:] + edges[:-1]) / 2, np.diff(edges).min()
    middles[[0, -1]] = edges[[0, -1]]
    finer = np.interp(np.arange(_FINER * (len(middles) - 1) + 1) / _FINER, np.arange(len(middles)), middles)
    return np.concatenate([[edges[0] - border], finer, [edges[-1] + border]])
