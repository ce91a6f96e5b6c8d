"""Whatever is drawn beyond a chart's axes gets a triangle at the edge, so no chart can drop data unmarked.

Axes hold still while a prior moves, so any mark can leave them. Every sketch passes through here as it is finished.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shrinklab.charts.drawing.figure import Layout
from shrinklab.charts.drawing.marks import Layer, Part
from shrinklab.support.arrays import Floats, Ints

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
# The order in which layers claim a spot. A rule or a line that ends at a point needs no triangle of its own.
# An arrowhead is marked by its rule, and a heat map's cells are cut from the axes themselves.
_KINDS = ("points", "rules", "lines", "shapes", "dots")


class Pointer(NamedTuple):
    """A triangle at the edge. Its place is in shares of the axes."""

    across: float
    up: float
    side: str
    ink: float
    size: float
    fill: float
    # For a single point: the value that it has, and its tooltip.
    value: str
    tip: str


@dataclass
class Edges:
    """Collects the pointers of one chart."""

    layout: Layout
    pointers: list[Pointer]
    # The inks of the triangles at each spot.
    _spots: dict[tuple[int, int], list[float]]

    @classmethod
    def around(cls, layout: Layout, layers: dict[str, Layer]) -> list[Pointer]:
        """The pointers that `layers` need. Points and dots that pointers stand in for are taken out of their layers."""
        edges = cls(layout, [], {})
        strays = [layer for layer in layers.values() if layer.kind in _KINDS and edges._leaves(layer)]
        for layer in sorted(strays, key=lambda layer: _KINDS.index(layer.kind)):
            edges._mark(layer)
        return edges.pointers

    def _leaves(self, layer: Layer) -> bool:
        """A quick test, since most layers stay inside."""
        if not layer.count:
            return False
        lows, highs = np.fmin.reduce(layer.positions, axis=1).tolist(), np.fmax.reduce(layer.positions, axis=1).tolist()
        for low, high, axis in zip(lows, highs, (self.layout.x, self.layout.y) * 2, strict=False):
            middle, reach = (axis.low + axis.high) / 2, abs(axis.high - axis.low) * (0.5 + TOLERANCE)
            if low < middle - reach or high > middle + reach:
                return True
        return False

    def _mark(self, layer: Layer) -> None:
        x, y = self.layout.x, self.layout.y
        # A rule has two ends, so each of its rows comes twice.
        places = np.array([layer.positions[0::2].ravel(), layer.positions[1::2].ravel()])
        with np.errstate(over="ignore"):
            shares = (places - [[x.low], [y.low]]) / [[x.high - x.low], [y.high - y.low]]
        beyond = np.abs(shares - 0.5) > 0.5 + TOLERANCE
        off = (beyond[0] | beyond[1]) & ~np.isnan(shares).any(axis=0)
        chosen, at_edge = off.nonzero()[0], np.minimum(np.maximum(shares, 0), 1)
        if layer.kind == "points":
            # Of points that leave by one spot, the largest gives its value. Charts enlarge those that they quote.
            chosen = chosen[np.argsort(-layer["size"][chosen], kind="stable")]
        if len(chosen) > 1:
            step = _SAME_SPOT if layer.kind in ("points", "rules") else CURVE_STEP
            chosen = chosen[_one_for_each_step(at_edge[:, chosen] / step, layer["ink"][chosen % layer.count])]
        for at, (across, up) in zip(chosen.tolist(), at_edge[:, chosen].T.tolist(), strict=True):
            side = ("left", "right")[int(across)] if beyond[0, at] else ("down", "up")[int(up)]
            value = ""
            if layer.kind == "points":
                pairs = zip((x, y), places[:, at].tolist(), beyond[:, at], strict=True)
                value = ", ".join(filter(None, (axis.write(place) for axis, place, left in pairs if left)))
            self._add(layer, at % layer.count, across, up, side, value)
        if layer.kind in ("points", "dots"):
            layer.keep(~off)
        else:
            layer.rein_in(x, y)

    def _add(self, layer: Layer, row: int, across: float, up: float, side: str, value: str) -> None:
        style = layer.style_of(row)
        ink, spot = style["ink"], (round(across / _SAME_SPOT), round(up / _SAME_SPOT))
        inks = self._spots.setdefault(spot, [])
        if ink in inks or (inks and layer.kind != "points"):
            return
        size, fill, tip, inward = _CURVE_SIZE, 1.0, "", len(inks) * STACK_STEP
        inks.append(ink)
        if layer.kind == "points":
            size, fill = 2 * size + style["size"] / 5, style["fill"]
            tip = ": ".join(filter(None, (style["tip"], value)))
        elif layer.kind == "rules":
            size = min(max(22 * style["width"], size), _LARGEST_SIZE)
        across, up = (abs(across - inward), up) if side in ("left", "right") else (across, abs(up - inward))
        self.pointers.append(Pointer(across, up, side, ink, size, fill, value, tip))


def _one_for_each_step(steps: Floats, inks: Floats) -> Ints:
    """Which of these spots to keep, so that each ink has one in each step along the edges."""
    across, up = np.rint(steps)
    first: Ints = np.unique((inks * 1000 + across) * 1000 + up, return_index=True)[1]
    return first


def as_points(pointers: list[Pointer], layout: Layout) -> Part:
    across, up, sides, inks, sizes, fills, _, tips = zip(*pointers, strict=True)
    columns = {"x": layout.x.position(across), "y": layout.y.position(up), "ink": inks, "size": sizes, "fill": fills}
    shapes = [f"triangle-{side}" for side in sides]
    return len(pointers), columns | {"opacity": 1, "shape": shapes, "tip": tips}
