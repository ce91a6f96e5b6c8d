"""Shorter sums with the same result: over thousands of units, and over a sigma that the data pin down."""

import numpy as np
from numpy.polynomial import chebyshev

from shrinklab.support.arrays import Floats

# The summands are analytic within pi of the real line in log(value). Over a band two wide, a polynomial through
# this many points then matches them to rounding error.
_POINTS = chebyshev.chebpts1(18)
_TO_LAGRANGE = np.linalg.inv(chebyshev.chebvander(_POINTS, len(_POINTS) - 1))


def condense(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Fewer values, with weights that keep `f(values) @ weights` for any f that is smooth in log(value).

    `weights` has a row for each value. Equal values merge. The rest are split into bands of log(value), and a band
    with many values is replaced by 18 Chebyshev points, weighted as if f were interpolated between them.
    """
    if len(values) <= 8:
        return values, weights
    order = np.argsort(values)
    values, starts = np.unique(values[order], return_index=True)
    weights = np.add.reduceat(weights[order], starts)
    if len(values) <= 2 * len(_POINTS):
        return values, weights
    bands = np.flatnonzero(np.diff(np.log(values) // 2)) + 1
    parts = [_condense_band(*band) for band in zip(np.split(values, bands), np.split(weights, bands), strict=True)]
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def three_points(values: Floats, log_weights: Floats) -> tuple[Floats, Floats]:
    """For each row of weights, three values and their log weights, which keep its total and its first four moments.

    >>> points, logs = three_points(np.arange(5.0), np.log([[1, 4, 6, 4, 1]]))
    >>> points.round(2).tolist(), np.exp(logs).round(2).tolist()
    ([[0.42, 2.0, 3.58]], [[3.2, 9.6, 3.2]])
    """
    peaks = log_weights.max(axis=1)
    # The floor gives every row a variance, and more than two values that count.
    weights = np.exp(np.maximum(log_weights - peaks[:, None], -28))
    totals = weights.sum(axis=1)
    means = weights @ values / totals
    offsets = values - means[:, None]
    squares = offsets * offsets
    variance = np.vecdot(weights, squares) / totals
    weights *= squares
    third, fourth = (np.vecdot(weights, power) / (totals * variance) for power in (offsets, squares))
    # The middle point is the mean. These are the distances to the other two.
    half = np.sqrt(fourth - 0.75 * third * third)
    down, up = half - third / 2, half + third / 2
    shares = np.array([variance / (2 * half * down), 1 - variance / (down * up), variance / (2 * half * up)])
    return np.array([means - down, means, means + up]).T, (np.log(shares * totals) + peaks).T


def _condense_band(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    if len(values) <= len(_POINTS):
        return values, weights
    logs = np.log(values / values[0])
    basis = chebyshev.chebvander(2 * logs / logs[-1] - 1, len(_POINTS) - 1) @ _TO_LAGRANGE
    return values[0] * np.exp((_POINTS + 1) * logs[-1] / 2), basis.T @ weights
