"""Find an even grid on which the trapezoid rule integrates a smooth density of one or two variables.

For a smooth density that dies away at both ends, the rule's error is the density's Fourier transform at one cycle per
node, and it falls exponentially as the step shrinks (Trefethen and Weideman 2014, SIAM Review 56).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from shrinklab.support.arrays import Floats
from shrinklab.support.errors import InputError

# Nodes with less than exp(-DEPTH) of the mass do not matter.
DEPTH = 23.0
# The transform is measured near half a cycle per node. The error at a whole cycle is about its square or less.
_PROBE_CYCLES = 0.45
_ROUGHNESS = 5e-4
_FEWEST_NODES, _MOST_AMPLE_NODES = 24, 96
MOST_NODES = 1_500_000
_MOST_PASSES = 60

# Takes a column and a row of positions; returns densities of shape (..., rows, columns).
LogDensity: TypeAlias = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Span:
    """Evenly spaced positions from `low` to `high`. Equal ends stand for a variable that is known."""

    low: float = 0.0
    high: float = 0.0
    step: float = 1.0
    largest_step: float = 1.0

    @property
    def count(self) -> int:
        return math.ceil((self.high - self.low) / self.step - 1e-6) + 1

    def positions(self) -> Floats:
        return self.low + self.step * np.arange(self.count)


@dataclass(frozen=True)
class Grid:
    """The positions along each axis, and the density's mass at every pair of them. Each pair is a node."""

    first: Floats
    second: Floats
    # Shape (..., first, second): the log of density times cell size.
    log_mass: Floats
    # Shape (first, second): the nodes that matter to any of the densities.
    live: NDArray[np.bool_]


def settle(log_density: LogDensity, first: Span, second: Span = Span(), most_nodes: float = MOST_NODES) -> Grid:
    """Move, trim and refine the spans until one grid serves every density in the batch."""
    spans = (first, second)
    for _ in range(_MOST_PASSES):
        if spans[0].count * spans[1].count > most_nodes:
            break
        rows, columns = (span.positions() for span in spans)
        values = log_density(rows[:, None], columns[None, :])
        batch = values.reshape(-1, len(rows), len(columns))
        log_share = batch - batch.max(axis=(1, 2), keepdims=True)
        # The floor keeps exp off its slow path for results that underflow.
        share = np.exp(np.maximum(log_share, -100))
        total = share.sum(axis=(1, 2), keepdims=True)
        share /= total
        log_share -= np.log(total)
        live = log_share.max(axis=0) > -DEPTH
        extents = _extents(live)
        rough = (roughness(share.swapaxes(1, 2)), roughness(share))
        if all(map(_is_settled, spans, extents, rough)):
            keep_rows, keep_columns = (slice(max(0, start - 3), stop + 4) for start, stop in extents)
            log_mass = values[..., keep_rows, keep_columns] + math.log(spans[0].step * spans[1].step)
            return Grid(rows[keep_rows], columns[keep_columns], log_mass, live[keep_rows, keep_columns])
        possible, bends = _between_nodes(log_share)
        first, second = map(_improve, spans, _extents(possible), extents, rough, bends)
        spans = (first, second)
    raise InputError("This posterior is too extreme to integrate accurately. Try a less extreme prior.")


def _extents(live: NDArray[np.bool_]) -> tuple[tuple[int, int], tuple[int, int]]:
    """The first and last row that have a true value, and the same for columns."""
    rows, columns = np.nonzero(live.any(axis=1))[0], np.nonzero(live.any(axis=0))[0]
    return (int(rows[0]), int(rows[-1])), (int(columns[0]), int(columns[-1]))


@lru_cache(maxsize=256)
def wave(count: int, cycles: float = _PROBE_CYCLES) -> Floats:
    """Shape (count, 2): a cosine and a sine of so many cycles per node."""
    phase = 2 * math.pi * cycles * np.arange(count)
    return np.column_stack([np.cos(phase), np.sin(phase)])


def roughness(share: Floats, cycles: float = _PROBE_CYCLES) -> float:
    """The largest Fourier amplitude at so many cycles per node of the last axis, summed over each density's lines."""
    if share.shape[-1] == 1:
        return 0.0
    return float(amplitudes(share, cycles).sum(axis=-1).max())


def amplitudes(share: Floats, cycles: float = _PROBE_CYCLES) -> Floats:
    """The Fourier amplitude of each line along the last axis."""
    parts = share @ wave(share.shape[-1], cycles)
    return np.hypot(parts[..., 0], parts[..., 1])


def _is_settled(span: Span, extent: tuple[int, int], roughness: float) -> bool:
    inside = extent[0] > 0 and extent[1] < span.count - 1
    return span.count == 1 or (inside and roughness < _ROUGHNESS and span.step <= span.largest_step)


def _between_nodes(log_share: Floats) -> tuple[NDArray[np.bool_], list[float]]:
    """What parabolas through each three nodes foretell: which nodes might matter, and each axis's sharpest bend.

    A narrow peak must not be trimmed, so each local peak is raised by at least twice what its parabola could rise.
    A bend is a second difference, times how far the node's mass is above the roughness that is allowed, in logs.
    """
    highest, bends = log_share.copy(), [0.0, 0.0]
    above_allowed = np.maximum(log_share - math.log(_ROUGHNESS), 0)
    for axis in (axis for axis in (1, 2) if log_share.shape[axis] > 2):
        lines = log_share.swapaxes(axis, 0)
        steps = lines[1:] - lines[:-1]
        bend = steps[:-1] - steps[1:]
        highest.swapaxes(axis, 0)[1:-1] += bend * ((steps[:-1] >= 0) & (steps[1:] <= 0)) / 4
        bends[axis - 1] = float((bend * above_allowed.swapaxes(axis, 0)[1:-1]).max(initial=0))
    return highest.max(axis=0) > -DEPTH, bends


def _improve(span: Span, possible: tuple[int, int], live: tuple[int, int], roughness: float, bend: float) -> Span:
    """The span to try next. `live` bounds the nodes that matter, and `possible` those that might on a finer grid."""
    if span.count == 1:
        return span
    low, high = span.low + span.step * (possible[0] - 1), span.low + span.step * (possible[1] + 1)
    growth = min(4.0, max(high - low, 12 * span.step))
    low -= growth * (live[0] == 0)
    high += growth * (live[1] == span.count - 1)
    if live[0] == 0 or live[1] == span.count - 1:
        # The density runs past an end of the span, and that sudden edge counts as roughness however small the step.
        # So the span is widened first, and refined in a later pass.
        step = max(span.step, (high - low) / (2 * _FEWEST_NODES))
    elif roughness < _ROUGHNESS:
        step = span.step
    else:
        # A mild roughness foretells the step well, and a severe one says little. The bend then does: a normal curve
        # would need a factor of 2 / sqrt(bend), and a skewed one a little less. A cliff exaggerates it.
        by_roughness = (math.log(min(roughness, 0.99)) / math.log(_ROUGHNESS / 2)) ** 0.7
        by_bend = max(1.7 / math.sqrt(1 + bend), 0.8 * by_roughness)
        ample = min(by_bend, max(0.36, 0.9 * by_roughness))
        # A step to spare saves a pass. But on a large grid, another pass costs less than nodes that are not needed.
        is_small = high - low < _MOST_AMPLE_NODES * ample * span.step
        step = span.step * min(0.85, ample if is_small else max(0.3, by_roughness))
    return Span(low, high, min(step, span.largest_step, (high - low) / _FEWEST_NODES), span.largest_step)
