"""Cumulative probabilities between the nodes of a settled grid, as weighted sums over the nodes.

A grid is settled when `quadrature.settle` has found it fine enough. The density then has no wiggle shorter than two
steps, so it is a sum of sinc functions, one on each node (the sampling theorem).
The integral of a sinc is the sine integral (Stenger 1993, Numerical Methods Based on Sinc and Analytic Functions).
"""

import numpy as np
from scipy import special

from shrinklab.support.arrays import Floats

_REACH = 40
_FRACTIONS = np.linspace(-1, 1, 65)


def step(distance: Floats) -> Floats:
    """The share of a node's mass that lies above a cut `distance` nodes below it."""
    # The sine integral ripples for ever on both sides of its step. It is faded out, since the grid does not go on.
    fade = np.exp(-((np.minimum(np.abs(distance), 2 * _REACH) / (0.7 * _REACH)) ** 8))
    sharp = (np.sign(distance) + 1) / 2
    ripple: Floats = 0.5 + special.sici(np.pi * distance)[0] / np.pi - sharp
    share: Floats = sharp + fade * ripple
    return share


_WINDOW = np.arange(2 * _REACH + 1)
# For each node of a window: its share below each fraction past the middle node, less what a running total counts.
_BELOW = step(_FRACTIONS - (_WINDOW - _REACH)[:, None]) - (_WINDOW <= _REACH)[:, None]


def quantiles(weights: Floats, levels: Floats) -> Floats:
    """Where each row of weights, which sums to 1, reaches each level: node numbers with fractions, (rows, levels)."""
    rows, count = np.arange(len(weights))[:, None], weights.shape[1]
    padded = np.zeros((len(weights), count + 2 * _REACH))
    padded[:, _REACH:-_REACH] = weights
    cumulative = weights.cumsum(axis=1)
    node = (cumulative[:, None] >= levels[:, None]).argmax(axis=2)
    windows = padded.take((padded.shape[1] * rows + node).reshape(-1, 1) + _WINDOW)
    # The mass below each fraction, less the level.
    excess = windows @ _BELOW + (cumulative[rows, node] - levels).reshape(-1, 1)
    each, after = np.arange(len(excess)), np.maximum((excess >= 0).argmax(axis=1), 1)
    low, high = excess[each, after - 1], excess[each, after]
    fraction = _FRACTIONS[after - 1] - low / np.maximum(high - low, 1e-300) * (_FRACTIONS[1] - _FRACTIONS[0])
    found: Floats = node + fraction.reshape(node.shape)
    return found
