"""Mixtures of betas or gammas, tabulated from their density: a sum of exponentials costs far less than their CDFs."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from shrinklab.inference.interpolation import cumulative_probits, finer_logs, finer_positions
from shrinklab.inference.marginals.tabulated import CdfTable
from shrinklab.inference.node_tables import Tabulable
from shrinklab.inference.quadrature import DEPTH, Span, settle
from shrinklab.support.arrays import Floats, Real, blocks

_FINER = 10
_MOST_POSITIONS = 1_000


@dataclass(frozen=True, eq=False)
class ExponentialFamily(Tabulable):
    """The variable's log density is a sum of a few functions of it, each times a parameter, and a constant."""

    @property
    @abstractmethod
    def bend(self) -> tuple[Floats, Floats]:
        """Where the log density bends, and the square of how wide the bend is. Both are finite for a J shape too."""

    @abstractmethod
    def exponents(self, origin: Floats) -> list[Floats]:
        """The parameters and then the constant, for the variable's distance from `origin`."""

    @staticmethod
    @abstractmethod
    def statistics(origin: Floats, distance: Floats) -> list[Floats]:
        """The functions."""


def tabulate(weights: Floats, components: ExponentialFamily) -> list[CdfTable]:
    """A table of the variable for each row. The weights and the parameters broadcast to (rows, components).

    Raises `InputError` if the density has spikes too far apart for one grid.
    """
    bends, variances = components.bend
    sharpness = weights / variances
    total = sharpness.sum(axis=1, keepdims=True)
    centre = (sharpness * bends).sum(axis=1, keepdims=True) / total
    width = 2 * np.sqrt((1 + (sharpness * (bends - centre) ** 2).sum(axis=1, keepdims=True)) / total)
    # A long tail widens the mixture, but its other edge can still be steep.
    width = np.minimum(width, 1.0)
    *parameters, constant = components.exponents(centre)
    exponents = np.stack([*parameters, np.log(weights + 1e-300) + constant], axis=1)

    def log_density(position: Floats, _: Floats) -> Floats:
        distance = width * np.sinh(position.T)
        terms = np.stack([*components.statistics(centre, distance), np.ones_like(distance)], axis=2)
        heights = np.empty_like(distance)
        for rows in blocks(len(bends), 3 * bends.shape[1] * len(position)):
            logs = terms[rows] @ exponents[rows]
            peak = logs.max(axis=2, keepdims=True)
            logs -= peak
            # Measured from the peak, single precision is ample, and its exponential is several times faster.
            terms32 = np.maximum(logs, -60, out=logs).astype(np.float32)
            heights[rows] = peak[..., 0] + np.log(np.exp(terms32, out=terms32).sum(axis=2))
        density: Floats = heights[..., None] + np.log(np.cosh(position))
        return density

    grid = settle(log_density, Span(-5.1, 5.1, step=0.17, largest_step=0.17), most_nodes=_MOST_POSITIONS)
    return cdf_tables(grid.first, centre, width, grid.log_mass[..., 0])


def cdf_tables(positions: Floats, centre: Real, width: Real, log_mass: Floats) -> list[CdfTable]:
    """From each row's masses at even positions, where the variable is centre + width * sinh(position)."""
    values = centre + width * np.sinh(finer_positions(positions, _FINER))
    # Past its last component a mixture drops off a cliff, which would disturb the interpolation further in.
    log_mass = np.maximum(log_mass, log_mass.max(axis=1, keepdims=True) - DEPTH - 3)
    probits = cumulative_probits(finer_logs(log_mass, _FINER))
    return [CdfTable(*row) for row in zip(np.broadcast_to(values, probits.shape), probits, strict=True)]
