"""The standard normal's CDF from a table, for large arrays, on which SciPy's `ndtr` takes over twice as long."""

import math

import numpy as np
from scipy import special

from shrinklab.support.arrays import Floats, blocks

# Beyond this score the CDF is 1, or too small for a float.
_REACH = 39.0
_PER_UNIT = 128
_SCORES = np.arange(-_REACH * _PER_UNIT, _REACH * _PER_UNIT + 1) / _PER_UNIT
# Adding this rounds a score to the nearest entry.
_ROUNDER = 1.5 * 2.0**52 / _PER_UNIT
_FIRST_ENTRY = np.float64(_ROUNDER - _REACH).view(np.int64)
# For fewer values than this, SciPy's one call is quicker than the table's dozen.
_FEWEST = 3000
_BELOW, _HEIGHTS = special.ndtr(_SCORES), np.exp(-0.5 * _SCORES**2)
_SQRT_8PI = math.sqrt(8 * math.pi)


def cdf_and_height(scores: Floats) -> tuple[Floats, Floats]:
    """The CDF, and the density as a share of its peak, by Taylor's series from the nearest entry.

    The CDF errs by under 1e-8, and by under 1e-4 of itself down to 1e-15.

    >>> [each.round(6).tolist() for each in cdf_and_height(np.array([-1.96, 0.0]))]
    [[0.024998, 0.5], [0.14649, 1.0]]
    """
    if scores.size < _FEWEST:
        return special.ndtr(scores), np.exp(-0.5 * scores * scores)
    flat, found = scores.ravel(), np.empty((2, scores.size))
    for part in blocks(scores.size, 20):
        _look_up(flat[part], *found[:, part])
    return found[0].reshape(scores.shape), found[1].reshape(scores.shape)


def _look_up(scores: Floats, below: Floats, height: Floats) -> None:
    """Fills in the last two arguments."""
    offset = scores.clip(-_REACH, _REACH)
    nearest = offset + _ROUNDER
    # The sum's last bits count entries. For NaN they are nonsense, but its offset then spoils the result as it should.
    entry = nearest.view(np.int64) - _FIRST_ENTRY
    nearest -= _ROUNDER
    offset -= nearest
    at_entry = _HEIGHTS.take(entry, mode="clip")
    nearest *= offset
    np.multiply(at_entry, np.subtract(1, nearest, out=nearest), out=height)
    # The trapezoid from the entry to the score. Working in place keeps all these arrays in the processor's cache.
    at_entry += height
    at_entry *= offset
    at_entry *= 1 / _SQRT_8PI
    np.add(_BELOW.take(entry, mode="clip"), at_entry, out=below)


def cdf(scores: Floats) -> Floats:
    """The CDF alone."""
    return special.ndtr(scores) if scores.size < _FEWEST else cdf_and_height(scores)[0]
