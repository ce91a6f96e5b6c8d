"""Effects that are a blend of a few normals at each node: one normal for each point of the unit's rule."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from shrinklab.inference.conditional import Component
from shrinklab.inference.marginals.normal_mixture import NormalMixture
from shrinklab.inference.marginals.tabulated import Identity
from shrinklab.inference.node_tables import Extent, Scores, Tabulable
from shrinklab.inference.normals import Normals
from shrinklab.support.arrays import Floats, Ints

# Near the border between two points, a pick blends both. This sets how near.
_GLIDE = 0.3


@dataclass(frozen=True, eq=False)
class Blends(Tabulable):
    """The arrays have one more axis after the nodes, for the points."""

    shares: Floats
    means: Floats
    variances: Floats

    link = Identity()

    @cached_property
    def mean(self) -> Floats:
        # Measured from the first point, equal means stay exactly equal.
        mean: Floats = self.means[..., 0] + np.vecdot(self.shares, self.means - self.means[..., :1])
        return mean

    @cached_property
    def variance(self) -> Floats:
        variance: Floats = np.vecdot(self.shares, self.variances + (self.means - self.mean[..., None]) ** 2)
        return variance

    def above(self, values: Floats) -> Floats:
        above: Floats = np.vecdot(self.shares, Normals(self.means, self.variances).above(values[..., None]))
        return above

    def mixed(self, weights: Floats, mean: Floats, sd: Floats) -> NormalMixture:
        parts = np.broadcast_arrays(weights[..., None] * self.shares, self.means, self.variances)
        shares, means, variances = (part.reshape(len(part), -1) for part in parts)
        return NormalMixture(shares, means, variances, mean, sd)

    def overlapping(self, weights: Floats) -> tuple[Floats, Self]:
        """A whole posterior is smoothed by `lines.mix`, so nothing is widened here."""
        return weights, self

    @cached_property
    def _sds(self) -> Floats:
        """No narrower than floats can resolve."""
        sds: Floats = np.maximum(np.sqrt(self.variances), 1e-13 * np.abs(self.means) + 1e-150)
        return sds

    def log_kernel(self, variable: Floats) -> Floats:
        peaks = self.shares / self._sds
        points = (self.means, 0.5**0.5 / self._sds, peaks / peaks.max(axis=-1, keepdims=True))
        # Point by point and in place, since an array with all the points would not fit in the processor's cache.
        total, term = np.zeros((2, *np.broadcast_shapes(variable.shape, self.means.shape[:-1])))
        for mean, rate, height in zip(*(np.moveaxis(each, -1, 0) for each in points), strict=True):
            np.multiply(np.subtract(variable, mean, out=term), rate, out=term).clip(-14, 14, out=term)
            np.exp(np.negative(np.square(term, out=term), out=term), out=term)
            total += np.multiply(term, height, out=term)
        log_kernel: Floats = np.log(total)
        return log_kernel

    @property
    def extent(self) -> Extent:
        narrowest = np.where(self.shares > 1e-3 * self.shares.max(-1, keepdims=True), self._sds, np.inf).argmin(-1)
        centre, sd = (np.take_along_axis(each, narrowest[..., None], -1)[..., 0] for each in (self.means, self._sds))
        reach = np.where(self.shares > 1e-7, 5.5 * self._sds, -np.inf)
        return Extent(centre, 2 * sd, (self.means - reach).min(axis=-1), (self.means + reach).max(axis=-1))

    @property
    def nearly_normal(self) -> NDArray[np.bool_]:
        return np.asarray(self.shares.max(axis=-1) > 0.9999)

    def pictured(self, beside: Self, levels: Floats) -> Scores:
        """At each node, the normal that its level picks. It glides into the next one, so that no dot jumps."""
        level = levels[:, None]
        passed = ((self.shares.cumsum(axis=-1) - level) / (_GLIDE * level * (1 - level)) + 0.5).clip(0, 1)
        picks = np.diff(passed, prepend=0)
        return _NormalScores(np.vecdot(picks, self.means), np.exp(np.vecdot(picks, np.log(self._sds))))


class _NormalScores(NamedTuple):
    means: Floats
    sds: Floats

    def score(self, nodes: Ints, variable: Floats) -> Floats:
        return (variable - self.means[nodes]) / self.sds[nodes]

    def variable(self, nodes: Ints, scores: Floats) -> Floats:
        return self.means[nodes] + self.sds[nodes] * scores


@dataclass(frozen=True, eq=False)
class BlendDifference(Component):
    """One blend minus another that is independent of it."""

    first: Blends
    second: Blends

    @classmethod
    def combined(cls, combine: Callable[..., Floats], parts: Sequence[Self]) -> Self:
        firsts, seconds = [part.first for part in parts], [part.second for part in parts]
        return cls(Blends.combined(combine, firsts), Blends.combined(combine, seconds))

    @property
    def mean(self) -> Floats:
        return self.first.mean - self.second.mean

    @property
    def variance(self) -> Floats:
        return self.first.variance + self.second.variance

    def _by_point(self) -> Iterator[Blends]:
        """The difference at each of the first blend's points, weighted by that point's share."""
        first, second = self.first, self.second
        for point in np.flatnonzero(first.shares.reshape(-1, first.shares.shape[-1]).max(axis=0) > 1e-7):
            one = first.at((..., [point]))
            yield Blends(one.shares * second.shares, one.means - second.means, one.variances + second.variances)

    def above(self, values: Floats) -> Floats:
        return sum((each.above(values) for each in self._by_point()), np.zeros(()))

    def mixed(self, weights: Floats, mean: Floats, sd: Floats) -> NormalMixture:
        pairs = Blends.combined(lambda *arrays: np.concatenate(arrays, axis=-1), list(self._by_point()))
        return pairs.mixed(weights, mean, sd)

    def overlapping(self, weights: Floats) -> tuple[Floats, Self]:
        return weights, self
