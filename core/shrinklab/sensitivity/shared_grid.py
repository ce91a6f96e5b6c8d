"""One grid of nodes for a whole table of priors, and sums over it.

The sum along the inner axis is taken once for all the cells that share it. What remains for each cell is its prior on
the outer axis and a matrix product. Arrays have shape (rows, columns, first axis, second axis), or broadcast to it.
"""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shrinklab.arrays import Floats, blocks
from shrinklab.data import Data, Proportions
from shrinklab.errors import InputError
from shrinklab.models.axes import KnownAxis
from shrinklab.models.base import Conditional, Model
from shrinklab.posterior.fitting import model_of
from shrinklab.priors import Fixed, Role, Uniform
from shrinklab.quadrature import settle
from shrinklab.sensitivity import sinc
from shrinklab.sensitivity.cells import Cells
from shrinklab.sensitivity.choices import Hyperparameter

# Functions to average over the nodes, from a block's model and its conditional at the nodes.
Integrands: TypeAlias = Callable[[Model[Any], Any], list[Floats]]
Block: TypeAlias = tuple[slice, slice]
Tilt: TypeAlias = tuple[int, int]

_MOST_PROBE_VALUES = 1_500_000
# The same measure as the grid's own, with slack for cells between those that it was settled on.
_FREQUENCY = 0.9 * math.pi
_ROUGHNESS = 1.5e-3
_MOST_AT_AN_END = 1e-8
# Far below any weight that matters, and short of where exp slows down to underflow.
_FLOOR = -200.0


@dataclass(frozen=True)
class Sums:
    """Results for each cell. They can be trusted only where `resolved` is true."""

    resolved: NDArray[np.bool_]
    # Shape (rows, columns, integrands).
    averages: Floats
    # The log of the mean of the tilt.
    log_moment: Floats
    # Shape (rows, columns, levels): quantiles of the outer axis's hyperparameter.
    quantiles: Floats


def moves_nodes(cells: Cells, hyperparameter: Hyperparameter) -> bool:
    """Whether the nodes themselves, and so the likelihood on them, change with this hyperparameter."""
    return isinstance(cells.base.by_role()[hyperparameter.role], Uniform | Fixed)


class SharedGrid:
    """Raises InputError if no grid of a useful size serves all the cells. `tilt` is a moment that it must serve too."""

    def __init__(self, data: Data, cells: Cells, tilt: Tilt | None = None) -> None:
        self.cells, self._tilt = cells, tilt
        self._roles: tuple[Role, Role] = ("spread", "mean" if isinstance(data, Proportions) else "within")
        probe = cells.probe()
        self._model = model_of(data, probe.spanning())
        # With many units, a likelihood for every cell on a wide grid costs more than several narrow grids.
        moving = any(
            moves_nodes(cells, varied) and len(values) > 1
            for varied, values in zip(cells.varied, cells.values, strict=True)
        )
        most_nodes = _MOST_PROBE_VALUES / math.prod(probe.shape) / (1 + moving * len(data) / 20)

        def log_density(first: Floats, second: Floats) -> Floats:
            if first.size * second.size > most_nodes:
                raise InputError("These priors are too far apart to share a grid.")
            given, log_spread_prior, log_rest = self._model.at(first[None, None], second[None, None])
            return self._tilted(log_spread_prior + log_rest, given)

        axes = self._model.axes
        step = 0.2 if any(isinstance(axis, KnownAxis) for axis in axes) else 0.5
        grid = settle(log_density, axes[0].span(step), axes[1].span(step))
        self.positions = (grid.first.reshape(1, 1, -1, 1), grid.second.reshape(1, 1, 1, -1))
        self.counts = (len(grid.first), len(grid.second))

    def _tilted(self, log_mass: Floats, given: Conditional) -> Floats:
        return np.array([log_mass, log_mass + given.log_power(*self._tilt)]) if self._tilt else log_mass[None]

    def _model_for(self, cells: Cells) -> Model[Any]:
        """Other priors on the same axes. A new model would lay out its axes afresh."""
        model = copy.copy(self._model)
        model.priors = cells.spanning()
        varied = {hyperparameter.role for hyperparameter in cells.varied}
        axes: list[Any] = list(model.axes)
        for index, role in enumerate(self._roles):
            if role in varied:
                axes[index] = replace(axes[index], prior=model.priors.by_role()[role])
        model.axes = (axes[0], axes[1])
        return model

    def _only_reweights(self, axis: int) -> list[bool]:
        """For rows and columns: whether they change nothing but the prior's weights along this axis."""
        found = [each.role == self._roles[axis] and not moves_nodes(self.cells, each) for each in self.cells.varied]
        return [*found, False][:2]

    def sums(
        self, integrands: Integrands | None = None, levels: Floats | None = None, outer: int | None = None
    ) -> Sums:
        if outer is None:
            outer = int(self.counts[0] == 1 or sum(self._only_reweights(1)) > sum(self._only_reweights(0)))
        shared = self._only_reweights(outer)
        levels = np.empty(0) if levels is None else levels
        results: list[Floats] = []
        own_shape = [1 if same else size for same, size in zip(shared, self.cells.shape, strict=True)]
        for own in _tiles(own_shape, 2 * math.prod(self.counts)):
            log_lines, columns = self._lines(self._model_for(self.cells.part(*own)), integrands, outer)
            rows, across = (slice(None) if same else part for same, part in zip(shared, own, strict=True))
            cells = self.cells.part(rows, across)
            for block in _tiles(cells.shape, 4 * self.counts[outer]):
                pick = (
                    slice(None),
                    *(slice(None) if n == 1 else b for n, b in zip(log_lines.shape[1:], block, strict=False)),
                )
                parts = self._finish(cells.part(*block), log_lines[pick], columns[pick], outer, levels)
                results = results or [np.empty(self.cells.shape + part.shape[2:]) for part in parts]
                for result, part in zip(results, parts, strict=True):
                    result[rows, across][block] = part
        return Sums(results[0] == 1, *results[1:])

    def _lines(self, model: Model[Any], integrands: Integrands | None, outer: int) -> tuple[Floats, Floats]:
        """For each outer node: the log mass of its line, and the averages along it of the checks and integrands."""
        placed = [axis.place(position) for axis, position in zip(model.axes, self.positions, strict=True)]
        given = model.given(placed[0][0], placed[1][0])
        log_mass = self._tilted(given.log_likelihood() + placed[1 - outer][1], given)
        functions = integrands(model, given) if integrands else []
        if outer:
            log_mass, functions = log_mass.swapaxes(-1, -2), [values.swapaxes(-1, -2) for values in functions]
        weights, peak = _weights(log_mass)
        total, cosine, sine, ends = np.moveaxis(weights @ _checks(self.counts[1 - outer]), -1, 0)
        averages = [np.einsum("...n,...n->...", weights, values) / total for values in functions]
        columns = np.broadcast_arrays(*_checks(self.counts[outer]).T, np.hypot(cosine, sine) / total, ends / total)
        return peak + np.log(total), np.stack([*columns, *averages], axis=-1)

    def _finish(self, cells: Cells, log_lines: Floats, columns: Floats, outer: int, levels: Floats) -> list[Floats]:
        axis, positions = self._model_for(cells).axes[outer], self.positions[outer].ravel()
        weights, peak = _weights(axis.place(positions.reshape(1, 1, -1, 1))[1][..., 0] + log_lines)
        sums = weights @ columns[:, :, 0] if columns.shape[2] == 1 else (weights[..., None, :] @ columns)[..., 0, :]
        total = sums[..., 0]
        sums = sums / total[..., None]
        smooth = np.maximum(np.hypot(sums[..., 1], sums[..., 2]), sums[..., 4]) < _ROUGHNESS
        resolved = (smooth & (sums[..., 3] + sums[..., 5] < _MOST_AT_AN_END)).all(axis=0)
        log_total = peak + np.log(total)
        found: Floats = np.zeros((*total.shape[1:], len(levels)))
        if len(levels):
            nodes = sinc.quantiles((weights[0] / total[0, ..., None]).reshape(-1, len(positions)), levels)
            at = np.interp(nodes, np.arange(len(positions)), positions).reshape(*found.shape, 1)
            found = axis.place(at)[0][..., 0]
        return [np.asarray(resolved, dtype=float), sums[0, ..., 6:], log_total[-1] - log_total[0], found]

    def node_weights(self) -> Iterator[tuple[Block, Any, Floats]]:
        """Blocks of cells, each with its conditional model and every cell's weights on the nodes."""
        for block in _tiles(self.cells.shape, math.prod(self.counts)):
            given, log_spread_prior, log_rest = self._model_for(self.cells.part(*block)).at(*self.positions)
            log_mass = log_spread_prior + log_rest
            weights = _weights(log_mass.reshape(*log_mass.shape[:2], -1))[0]
            yield block, given, (weights / weights.sum(axis=-1, keepdims=True)).reshape(log_mass.shape)


def _tiles(shape: tuple[int, int] | list[int], values_each: int) -> Iterator[Block]:
    return product(blocks(shape[0], shape[1] * values_each), blocks(shape[1], values_each))


def _weights(log_mass: Floats) -> tuple[Floats, Floats]:
    """Masses relative to the largest along the last axis, and the log of that. Overwrites its argument."""
    peak = log_mass.max(axis=-1)
    log_mass -= peak[..., None]
    return np.exp(np.maximum(log_mass, _FLOOR, out=log_mass), out=log_mass), peak


def _checks(count: int) -> Floats:
    """Columns that measure a line's total, its ripple near half a cycle per node, and its mass at the ends."""
    nodes = np.arange(count)
    checks = np.stack([np.ones(count), np.cos(_FREQUENCY * nodes), np.sin(_FREQUENCY * nodes), np.zeros(count)], axis=1)
    checks[[0, -1], 3] = 1
    checks[:, 1:] *= count > 1
    return checks
