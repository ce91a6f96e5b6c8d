"""Between the nodes of a settled grid: finer densities, cumulative probabilities and draws."""

from functools import lru_cache

import numpy as np
from scipy import special

from shrinklab.inference.quadrature import Grid
from shrinklab.support.arrays import Floats, Ints

_STENCIL = np.arange(-3, 5)
_FLOOR = 150.0
_MOST_CELLS = 2_000_000
LARGEST_PROBIT = 38.0


@lru_cache(maxsize=32)
def _lagrange_weights(factor: int) -> Floats:
    """Shape (stencil, factor): the weights of eight nodes at even fractions of the middle gap."""
    powers = np.vander(np.arange(factor) / factor, len(_STENCIL))
    return np.linalg.solve(np.vander(_STENCIL).T, powers.T)


@lru_cache(maxsize=128)
def _windows(count: int) -> Ints:
    """For each gap between two nodes, the eight nodes around it from which it is interpolated."""
    windows: Ints = np.clip(np.arange(count - 1)[:, None] + _STENCIL, 0, count - 1)
    return windows


def finer_positions(positions: Floats, factor: int) -> Floats:
    """The same even range of positions, with each gap split into `factor` parts."""
    gaps = (len(positions) - 1) * factor
    finer: Floats = positions[0] + (positions[-1] - positions[0]) / max(1, gaps) * np.arange(gaps + 1)
    return finer


def finer_logs(log_values: Floats, factor: int) -> Floats:
    """Interpolate along the last axis. Logs are close to polynomials where the densities themselves are not."""
    count = log_values.shape[-1]
    floored = np.maximum(log_values, log_values.max(axis=-1, keepdims=True) - _FLOOR)
    between = floored.take(_windows(count), axis=-1).reshape(-1, len(_STENCIL)) @ _lagrange_weights(factor)
    # Next to a sudden drop the polynomial can shoot far above its nodes. The true density does not, so it is capped.
    ceiling = np.maximum(floored[..., :-1], floored[..., 1:]) + 1
    finer = np.minimum(between.reshape(*ceiling.shape[:-1], (count - 1) * factor), ceiling.repeat(factor, axis=-1))
    return np.concatenate([finer, floored[..., -1:]], axis=-1)


def cell_shares(log_values: Floats) -> Floats:
    """The share of the total between each two of some even positions, along the last axis."""
    density = np.exp(log_values - log_values.max(axis=-1, keepdims=True))
    cells: Floats = density[..., 1:] + density[..., :-1]
    # The cubic through four nodes corrects the trapezoid.
    cells[..., 1:-1] = np.maximum(0, (13 * cells[..., 1:-1] - density[..., :-3] - density[..., 3:]) / 12)
    cells /= cells.sum(axis=-1, keepdims=True)
    return cells


def cumulative_probits(log_values: Floats) -> Floats:
    """The normal score of the cumulative probability at each of some even positions, along the last axis."""
    cells = cell_shares(log_values)
    below, above = np.zeros((2, *log_values.shape))
    cells.cumsum(axis=-1, out=below[..., 1:])
    cells[..., ::-1].cumsum(axis=-1, out=above[..., -2::-1])
    probits: Floats = np.copysign(np.maximum(special.ndtri(np.minimum(below, above)), -LARGEST_PROBIT), below - above)
    return probits


def cubic_between(start: Floats, end: Floats, start_slope: Floats, end_slope: Floats, fraction: Floats) -> Floats:
    """Part of the way from `start` to `end`, on the cubic that has these slopes there, per whole way."""
    rise, rest = end - start, 1 - fraction
    between: Floats = start + fraction * (rise + rest * (rest * (start_slope - rise) - fraction * (end_slope - rise)))
    return between


def rising_cubic(knots: Floats, heights: Floats, factor: int) -> tuple[Floats, Floats]:
    """Each gap split into `factor` parts, and there a curve through rising heights that never falls between them.

    The slopes are Fritsch and Butland's (1984). SciPy's `pchip_interpolate` takes longer to check its arguments.
    """
    gaps = knots[1:] - knots[:-1]
    secants = (heights[1:] - heights[:-1]) / gaps
    # A weighted harmonic mean of the secants on both sides.
    share = (1 + gaps[1:] / (gaps[1:] + gaps[:-1])) / 3
    inner = secants[:-1] * secants[1:] / (share * secants[1:] + (1 - share) * secants[:-1] + 1e-300)
    slopes = np.concatenate([secants[:1], inner, secants[-1:]])
    fractions = np.arange(factor)[:, None] / factor
    between = cubic_between(heights[:-1], heights[1:], gaps * slopes[:-1], gaps * slopes[1:], fractions)
    return np.append((knots[:-1] + gaps * fractions).T, knots[-1]), np.append(between.T, heights[-1])


def draw_positions(grid: Grid, uniforms: Floats, most_finer: int = 6) -> tuple[Floats, Floats]:
    """Turn two rows of uniforms into draws: the first position by its marginal, the second given the first.

    Both steps invert a distribution function, so the draws move smoothly when the density does. Each step of a
    grid with two axes is cut into at most `most_finer` cells, within which draws are even.
    """
    factor = 16 if 1 in grid.log_mass.shape else int(np.clip(np.sqrt(_MOST_CELLS / grid.log_mass.size), 2, most_finer))
    log_mass = finer_logs(finer_logs(grid.log_mass.T, factor).T, factor)
    mass = np.exp(np.maximum(log_mass - log_mass.max(), -_FLOOR))
    row = _invert_cells(mass.sum(axis=1)[None], np.zeros(uniforms.shape[1]), uniforms[0])
    column = _invert_cells(mass, np.minimum(np.floor(row), len(mass) - 1), uniforms[1])
    return _at_cell(grid.first, row, factor), _at_cell(grid.second, column, factor)


def _invert_cells(mass: Floats, line: Floats, uniforms: Floats) -> Floats:
    """For each uniform, a cell number with a fraction, drawn from the row of `mass` that `line` names.

    The rows' CDFs are joined into one rising curve, with row i running from i to i + 1, so one search serves all.
    """
    if mass.shape[1] == 1:
        return uniforms
    edges = np.concatenate([[0.0], np.cumsum(mass / mass.sum(axis=1, keepdims=True))])
    # Sorting first is quicker than ten thousand searches in random order.
    targets, cells = line + uniforms, np.empty(len(uniforms))
    order = targets.argsort()
    cells[order] = np.interp(targets[order], edges, np.arange(len(edges)))
    result: Floats = np.clip(cells - line * mass.shape[1], 0, mass.shape[1])
    return result


def _at_cell(positions: Floats, cell: Floats, factor: int) -> Floats:
    step = (positions[-1] - positions[0]) / max(1, len(positions) - 1)
    placed: Floats = positions[0] + (cell - 0.5) * step / factor
    return placed
