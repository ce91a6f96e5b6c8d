"""Whatever is drawn beyond a chart's axes gets a triangle at the edge, so no chart can drop data unmarked.

Axes hold still while a prior moves, so any mark can leave them. Every sketch passes through here as it is finished.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shrinklab.charts.drawing.figure import Layout
from shrinklab.charts.drawing.marks import Layer, Part
from shrinklab.support.arrays import Floats

NOTE = "Triangles point to what is off the chart."
# As a share of an axis, less than a pixel.
TOLERANCE = 1e-3
# A curve or a cloud gets one triangle for each such share of the edge that it lies beyond.
CURVE_STEP = 1 / 20
# Triangles closer than this share of an axis would cover each other.
_SAME_SPOT = 1 / 200
# Where points of several colours leave by one spot, their triangles stand in a row, this share of an axis apart.
STACK_STEP = 0.025
_CURVE_SIZE, _LARGEST_SIZE = 36.0, 90.0
# A canvas silently drops shapes with absurd coordinates, so marks stop this many axis lengths off the chart.
_OVERHANG = 20
# The order in which layers claim a spot. A rule or a line that ends at a point needs no triangle of its own.
# An arrowhead is marked by its rule, and a heat map's cells are cut from the axes themselves.
_KINDS = ("points", "rules", "lines", "shapes", "dots")


class Pointer(NamedTuple):
    """A triangle at the edge. Its place is in shares of the axes."""

    across: float
    up: float
    side: str
    ink: int
    size: float
    fill: float
    # For a single point: the value that it has, and its tooltip.
    value: str
    tip: str


class _Window(NamedTuple):
    """Two axes as columns, to go with a layer's positions."""

    low: Floats
    length: Floats
    middle: Floats
    # From the middle, to where a mark has left the chart.
    reach: Floats
    # The limits of the chart, and those of the overhang.
    inner: tuple[Floats, Floats]
    outer: tuple[Floats, Floats]


@lru_cache(maxsize=256)
def _window(x: tuple[float, float], y: tuple[float, float], ends: int) -> _Window:
    low, high = np.array([x, y] * (ends // 2)).T[..., None]
    size, inner = np.abs(high - low), (np.minimum(low, high), np.maximum(low, high))
    outer = low - _OVERHANG * size, low + _OVERHANG * size
    return _Window(low, high - low, (low + high) / 2, size * (0.5 + TOLERANCE), inner, outer)


class Edges:
    """Collects the pointers of one chart."""

    def __init__(self, layout: Layout) -> None:
        self._axes, self._pointers = (layout.x, layout.y), list[Pointer]()
        # The inks of the triangles at each spot.
        self._spots: dict[tuple[int, int], list[float]] = {}

    @classmethod
    def around(cls, layout: Layout, layers: dict[str, Layer]) -> list[Pointer]:
        """The pointers that `layers` need. Points and dots that pointers stand in for are taken out of their layers."""
        edges, ends = cls(layout), ((layout.x.low, layout.x.high), (layout.y.low, layout.y.high))
        marked = [layer for layer in layers.values() if layer.kind in _KINDS]
        for layer in sorted(marked, key=lambda layer: _KINDS.index(layer.kind)):
            window = _window(*ends, len(layer.positions))
            if np.count_nonzero(beyond := np.abs(layer.positions - window.middle) > window.reach):
                edges._mark(layer, window, beyond)
        return edges._pointers

    def _mark(self, layer: Layer, window: _Window, beyond: NDArray[np.bool_]) -> None:
        # A mark with no value is not drawn at all. A rule has two ends, so each of its rows can come twice.
        missing = np.isnan(layer.positions)
        off = (beyond[0::2] | beyond[1::2]) > (missing[0::2] | missing[1::2])
        shares = (
            np.minimum(np.maximum(layer.positions, window.inner[0]), window.inner[1]) - window.low
        ) / window.length
        rows = off.nonzero()[1]
        strays = np.array([shares[0::2][off], shares[1::2][off], beyond[0::2][off], layer["ink"][rows], rows])
        if len(rows) > 1:
            if layer.kind == "points":
                # Of points that leave by one spot, the largest gives its value. Charts enlarge those that they quote.
                strays = strays[:, np.argsort(-layer["size"][rows], kind="stable")]
            # Each ink keeps one in each step along the edges.
            steps = np.rint(strays[:2] / (_SAME_SPOT if layer.kind in ("points", "rules") else CURVE_STEP))
            strays = strays[:, np.unique((strays[3] * 1000 + steps[0]) * 1000 + steps[1], return_index=True)[1]]
        for *spot, row in strays.T.tolist():
            if layer.kind == "points":
                size, fill, tip = layer.style_of(int(row), "size", "fill", "tip")
                value = self._written(layer.positions[:, int(row)], beyond[:, int(row)])
                self._add(spot, 2 * _CURVE_SIZE + size / 5, (fill, value, ": ".join(filter(None, (tip, value)))))
            elif layer.kind == "rules":
                self._add(spot, min(max(22 * layer.style_of(int(row), "width")[0], _CURVE_SIZE), _LARGEST_SIZE))
            else:
                self._add(spot, _CURVE_SIZE)
        if layer.kind in ("points", "dots"):
            layer.keep(~off[0])
        else:
            layer.rein_in(*window.outer)

    def _written(self, position: Floats, beyond: NDArray[np.bool_]) -> str:
        """A point's value on each axis that it has left."""
        pairs = zip(self._axes, position.tolist(), beyond.tolist(), strict=True)
        return ", ".join(filter(None, (axis.write(place) for axis, place, has_left in pairs if has_left)))

    def _add(self, spot: list[float], size: float, point: tuple[float, str, str] | None = None) -> None:
        """`point` is the fill, value and tooltip of a single point. Only such a point can share a spot."""
        across, up, sideways, ink = spot
        inks = self._spots.setdefault((round(across / _SAME_SPOT), round(up / _SAME_SPOT)), [])
        if ink in inks or (inks and not point):
            return
        inward = len(inks) * STACK_STEP
        inks.append(ink)
        if sideways:
            side, across = "right" if across > 0.5 else "left", abs(across - inward)
        else:
            side, up = "up" if up > 0.5 else "down", abs(up - inward)
        self._pointers.append(Pointer(across, up, side, int(ink), size, *point or (1.0, "", "")))


def as_points(pointers: list[Pointer], layout: Layout) -> Part:
    across, up, sides, inks, sizes, fills, _, tips = zip(*pointers, strict=True)
    style = {"ink": inks, "size": sizes, "fill": fills, "opacity": 1, "tip": tips}
    style["shape"] = [f"triangle-{side}" for side in sides]
    return len(pointers), (layout.x.position(across), layout.y.position(up)), style
