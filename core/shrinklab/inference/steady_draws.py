"""Gamma, binomial and Poisson draws that move only a little when their parameters do.

NumPy's own take a varying count of random numbers, so the smallest change of one parameter reshuffles all later draws.
"""

import numpy as np
from scipy import special

from shrinklab.support.arrays import Floats, Real, blocks

# Above this mean, an expansion around the normal gives a count's CDF to about 0.0001.
_MOST_SUMMED = 40
# Counts that have been found are set aside after each so many probabilities.
_TERMS = 12
_RUNNING_TOTALS = np.tri(_TERMS)


def log_gammas(shapes: Floats, random: np.random.Generator) -> Floats:
    """The logs of gamma draws with rate 1, by the method of Marsaglia and Tsang (2000).

    A draw that the method rejects comes from the slower inverse CDF, so that it does not disturb the others.
    """
    score, (power, allowance, level) = random.standard_normal(shapes.shape), random.random((3, *shapes.shape))
    # The method needs a shape of at least 1. So it draws at shape + 1, and a power of a uniform takes that back.
    centre = shapes + 2 / 3
    log_ratio = 3 * np.log1p(np.maximum(score / np.sqrt(9 * centre), -1 + 1e-15))
    rejected = centre * (np.expm1(log_ratio) - log_ratio) - score**2 / 2 > -np.log1p(-allowance)
    logs: Floats = np.log(centre) + log_ratio
    logs[rejected] = np.log(special.gammainccinv(shapes[rejected] + 1, level[rejected]))
    logs += np.log1p(-power) / shapes
    return logs


def counts(mean: Floats, scores: Floats, chance: Real = 0.0) -> Floats:
    """The quantiles at these normal scores of binomials whose `chance` is at most a half. With 0, of Poissons."""
    mean, scores, chance = np.broadcast_arrays(mean, scores, chance)
    sd, skew, both = np.sqrt(np.maximum(mean, 1) * (1 - chance)), 1 - 2 * chance, chance * (1 - chance)
    # The Cornish-Fisher expansion, with the terms that allow for whole numbers.
    bend = scores * (2 - 14 * both + scores**2 * (1 + 2 * both)) / 72
    found: Floats = np.maximum(np.round(mean + sd * scores + skew * (scores**2 - 1) / 6 - bend / sd), 0)
    small = mean <= _MOST_SUMMED
    mean, levels, chance = mean[small], special.ndtr(scores[small]), chance[small]
    if mean.size:
        parts = blocks(mean.size, 4 * _TERMS)
        found[small] = np.concatenate([_summed(mean[part], levels[part], chance[part]) for part in parts])
    return found


def _summed(mean: Floats, levels: Floats, chance: Floats) -> Floats:
    """Adds up the probabilities of 0, 1, 2... until each level is reached."""
    chance = np.maximum(chance, 1e-30)
    mass, odds = np.exp(mean * (np.log1p(-chance) / chance)), np.array([mean, chance]) / (1 - chance)
    found, waiting, left = np.zeros(len(mean)), np.arange(len(mean)), levels - 1e-12 - mass
    counts = np.arange(1.0, _TERMS + 1)
    while (more := (left > 0).nonzero()[0]).size:
        waiting, odds, mass = waiting[more], odds.take(more, axis=1), mass[more]
        # Each probability is the one before times (mean - (count - 1) chance) / (count (1 - chance)).
        masses = np.array([1 / counts, 1 / counts - 1]).T @ odds
        for ratio in masses:
            mass = np.multiply(ratio, mass, out=ratio)
        short = left[more] - _RUNNING_TOTALS @ masses
        found[waiting] = counts[0] + (short > 0).sum(axis=0)
        left, counts = short[-1], counts + _TERMS
    return found
