"""A table of the CDF at every node, for components whose own CDF or quantile function is slow."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from shrinklab.inference.conditional import Component
from shrinklab.inference.interpolation import cumulative_probits
from shrinklab.inference.marginals.tabulated import Link
from shrinklab.support.arrays import Floats, Ints

_LARGEST_SCORE = 8.0
_FEWEST_POINTS = 24
_PICTURE_STEP = 0.2


class Extent(NamedTuple):
    """Where a density lies. Its table is finest within `width` of `centre`, and ends at `low` and `high`."""

    centre: Floats
    width: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Tabulable(Component):
    """A component with a smooth density in an unbounded variable, such as a beta's logit or a gamma's log.

    That is all that differences and pictures of two independent units need.
    """

    # From that variable to the quantity. It must rise.
    link: ClassVar[Link]

    @property
    def support(self) -> Floats:
        """The lowest and highest values of the quantity."""
        ends: Floats = self.link.apply(np.array([[-np.inf, np.inf]]))[0]
        return ends

    @abstractmethod
    def log_kernel(self, variable: Floats) -> Floats:
        """The variable's log density, up to a constant."""

    @property
    @abstractmethod
    def extent(self) -> Extent: ...

    @property
    @abstractmethod
    def nearly_normal(self) -> NDArray[np.bool_]:
        """Where a normal distribution gives every probability to about 0.0001."""

    def within_floats(self, beside: Self) -> Self:
        """Nearly the same distribution, with no parameter too extreme for `log_kernel` and `extent`.

        Its chance of exceeding `beside` must stay the same when both are changed in this way.
        """
        return self

    def mean_above(self, other: Self) -> Floats:
        """How far its mean is above another's."""
        return self.mean - other.mean

    def pictured(self, beside: Self, levels: Floats) -> "Scores":
        """Good enough for a picture that mixes many nodes. Each node has a level, which may pick a part of it."""
        return NodeTables(self.within_floats(beside), _PICTURE_STEP)


class Scores(Protocol):
    """Converts between the variable and the normal score of its CDF, for a component with a flat list of nodes.

    `nodes` says which node each value belongs to, and broadcasts against the values.
    """

    def score(self, nodes: Ints, variable: Floats) -> Floats: ...

    def variable(self, nodes: Ints, scores: Floats) -> Floats: ...


class NodeTables:
    """`Scores` from a table at each node, even in asinh((variable - centre) / width), with steps of at most `step`."""

    def __init__(self, component: Tabulable, step: float) -> None:
        self._centre, self._width, low, high = component.extent
        self._first, last = (np.arcsinh((end - self._centre) / self._width) for end in (low, high))
        # A node with long tails needs many times the points of the others, so nodes are tabulated in groups by size.
        needed = np.maximum((last - self._first) / step / _FEWEST_POINTS, 1)
        self._counts = (_FEWEST_POINTS * 1.5 ** np.ceil(np.log(needed) / np.log(1.5))).astype(int)
        self._steps = (last - self._first) / (self._counts - 1)
        self._starts = np.cumsum(self._counts) - self._counts
        self._scores = np.empty(self._counts.sum())
        for count in np.unique(self._counts):
            nodes, points = np.flatnonzero(self._counts == count)[:, None], np.arange(count)
            stretched = np.sinh(self._first[nodes] + self._steps[nodes] * points)
            log_density = component.at(nodes).log_kernel(self._centre[nodes] + self._width[nodes] * stretched)
            scores = cumulative_probits(log_density + np.log1p(stretched**2) / 2)
            self._scores[self._starts[nodes] + points] = scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE)
        self._rises = np.diff(self._scores, append=0)
        # Lifting each table above the one before lets one search serve them all.
        self._lifts = 3 * _LARGEST_SCORE * np.arange(len(self._counts))
        self._lifted = self._scores + self._lifts.repeat(self._counts)
        self._points = np.arange(len(self._scores), dtype=float)

    def score(self, nodes: Ints, variable: Floats) -> Floats:
        position = np.arcsinh((variable - self._centre[nodes]) / self._width[nodes])
        point = np.clip((position - self._first[nodes]) / self._steps[nodes], 0, self._counts[nodes] - 1)
        whole = point.astype(int)
        at = self._starts[nodes] + whole
        scores: Floats = self._scores[at] + (point - whole) * self._rises[at]
        return scores

    def variable(self, nodes: Ints, scores: Floats) -> Floats:
        lifted = scores.clip(1 - _LARGEST_SCORE, _LARGEST_SCORE - 1) + self._lifts[nodes]
        point = np.interp(lifted, self._lifted, self._points) - self._starts[nodes]
        position = self._first[nodes] + self._steps[nodes] * point
        variable: Floats = self._centre[nodes] + self._width[nodes] * np.sinh(position)
        return variable
