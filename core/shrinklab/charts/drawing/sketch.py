"""The vocabulary that charts are drawn in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from shrinklab.charts.drawing import edges, marks
from shrinklab.charts.drawing.figure import INKS, Figure, Grip, Ink, Layout
from shrinklab.support.arrays import Floats, Real

Align: TypeAlias = Literal["left", "center", "right"]
FigureColumns: TypeAlias = Mapping[str, Any]
Backdrop: TypeAlias = Callable[[], "Sketch"]

LETTER_WIDTH = 6.6
LONGEST_LABEL = 22
# How much of a label lies left of its spot.
_SHARE_BEFORE = {"left": 0, "center": 0.5, "right": 1}


def shorten(label: str) -> str:
    """A long label loses its middle, since a year or a number at its end is often what tells it from the next."""
    label = " ".join(label.split())
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 7]}…{label[-6:]}"


def margin_for(labels: Sequence[str]) -> int:
    return int(18 + 1.08 * LETTER_WIDTH * max(len(label) for label in labels))


def spread_apart(heights: Floats, gap: float, low: float, high: float) -> Floats:
    """The nearest heights between `low` and `high` that keep labels `gap` apart."""
    order, steps = np.argsort(heights), gap * np.arange(len(heights))
    slack = heights[order] - steps
    even = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    placed = np.empty_like(heights)
    placed[order] = np.clip(even, low, max(low, high - steps[-1])) + steps
    return placed


@dataclass
class Sketch:
    """Collects marks, given in the axes' own values."""

    layout: Layout
    # These two are passed on to the figure.
    grips: list[Grip] = field(default_factory=list)
    anchor: tuple[float, float] | None = None
    _parts: dict[str, list[marks.Part]] = field(default_factory=dict)
    # The marks of the backdrop that it was begun from.
    _under: Mapping[str, marks.Layer] = field(default_factory=dict)
    _series: int = 0
    _taken: list[tuple[float, float, float]] = field(default_factory=list)

    def _add(self, layer: str, ink: Ink, ends: Sequence[Any], **style: Any) -> None:
        if self.layout.x.log or self.layout.y.log:
            ends = [axis.place(end) for axis, end in zip(cycle((self.layout.x, self.layout.y)), ends)]
        count = 1
        for end in ends:
            if not isinstance(end, (float, int)) and getattr(end, "ndim", 1) > 0:
                count = len(end)
        style["ink"] = INKS.index(ink)
        self._parts.setdefault(layer, []).append((count, ends, style))

    def _layers(self) -> dict[str, marks.Layer]:
        names = {**self._under, **self._parts}
        return {name: marks.Layer(name, self._parts.get(name, ()), self._under.get(name)) for name in names}

    def _layout_with(self, layers: Iterable[str]) -> Layout:
        """The usual layers stay even when empty: losing one would make the browser rebuild the chart."""
        extra = sorted(set(layers).difference(self.layout.layers))
        return replace(self.layout, layers=(*self.layout.layers, *extra)) if extra else self.layout

    def backdrop(self, *to_come: str) -> Backdrop:
        """A maker of sketches that start with these marks. Keep it, and what no prior moves is drawn only once.

        `to_come` names any layers beyond the usual ones that those sketches will use.
        """
        layers = self._layers()
        layout = self._layout_with([*layers, *to_come])
        return lambda: Sketch(layout, [], self.anchor, {}, layers, self._series, self._taken.copy())

    def _next_series(self) -> int:
        self._series += 1
        return self._series

    def shape(self, x: ArrayLike, y: ArrayLike, ink: Ink, opacity: float = 0.2) -> None:
        self._add("shapes", ink, (x, y), opacity=opacity, series=self._next_series())

    def between(self, x: ArrayLike, lower: ArrayLike, upper: ArrayLike, ink: Ink, opacity: float = 0.2) -> None:
        xs, lows, highs = np.broadcast_arrays(x, lower, upper)
        known = ~np.isnan(lows + 0 * np.sign(highs))
        outline = np.concatenate([xs[known], xs[known][::-1]]), np.concatenate([highs[known], lows[known][::-1]])
        self.shape(*outline, ink, opacity)

    def box(self, x: float, x2: float, y: float, y2: float, ink: Ink, opacity: float = 0.2) -> None:
        self.shape([x, x2, x2, x], [y, y, y2, y2], ink, opacity)

    def line(
        self, x: ArrayLike, y: ArrayLike, ink: Ink, width: float = 2.2, opacity: float = 1, dash: bool = False
    ) -> None:
        dash = dash or ink == "pinned"
        self._add("lines", ink, (x, y), series=self._next_series(), width=width, opacity=opacity, dash=dash)

    def rules(
        self,
        x: ArrayLike,
        y: ArrayLike,
        x2: ArrayLike,
        y2: ArrayLike,
        ink: Ink,
        width: float = 1.5,
        opacity: float = 1,
        dash: bool = False,
    ) -> None:
        self._add("rules", ink, (x, y, x2, y2), width=width, opacity=opacity, dash=dash)

    def upright(self, x: float, ink: Ink = "data", width: float = 1, opacity: float = 1, dash: bool = True) -> None:
        """A line from bottom to top. Off the chart it is a single point, so that its triangle gives its value."""
        if abs(self.layout.x.share(x) - 0.5) > 0.5 + edges.TOLERANCE:
            self.points(x, self.layout.y.at(0.985), ink, 50)
        else:
            self.rules(x, self.layout.y.at(0), x, self.layout.y.at(1), ink, width, opacity, dash)

    def level(self, y: float, ink: Ink = "data", width: float = 1, opacity: float = 1, dash: bool = True) -> None:
        """As `upright`, from side to side."""
        if abs(self.layout.y.share(y) - 0.5) > 0.5 + edges.TOLERANCE:
            self.points(self.layout.x.at(0.06), y, ink, 50)
        else:
            self.rules(self.layout.x.at(0), y, self.layout.x.at(1), y, ink, width, opacity, dash)

    def arrows(self, x: ArrayLike, y: ArrayLike, x2: ArrayLike, y2: ArrayLike, ink: Ink) -> None:
        self.rules(x, y, x2, y2, ink, width=1.3, opacity=0.8)
        self._add("heads", ink, (x2, y2, x, y))

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        ink: Ink,
        size: ArrayLike = 80,
        *,
        shape: str = "circle",
        hollow: bool = False,
        opacity: float = 1,
        tip: str | Sequence[str] = "",
    ) -> None:
        self._add("points", ink, (x, y), size=size, shape=shape, fill=not hollow, opacity=opacity, tip=tip)

    def dots(self, x: ArrayLike, y: ArrayLike, ink: Ink) -> None:
        """A cloud. With no style of their own, hundreds of these are quick to send."""
        self._add("dots", ink, (x, y))

    def intervals(self, estimates: ArrayLike, y: ArrayLike, ink: Ink, width: float = 2.5, **style: Any) -> None:
        """`estimates` holds centres, lower ends and upper ends."""
        centre, low, high = np.asarray(estimates, dtype=float)
        self.rules(low, y, high, y, ink, width, dash=ink == "pinned")
        style.setdefault("hollow", ink in ("data", "pinned"))
        self.points(centre, y, ink, **style)

    def text(
        self,
        x: ArrayLike,
        y: ArrayLike,
        text: str | Sequence[str],
        ink: Ink = "data",
        align: Align = "center",
        *,
        dx: float = 0,
        dy: float = 0,
        bold: bool = False,
    ) -> None:
        self._add("texts", ink, (x, y), text=text, align=align, dx=dx, dy=dy, bold=bold)

    def margin(self, side: Literal["left", "right"], y: ArrayLike, text: str | Sequence[str], **style: Any) -> None:
        if side == "left":
            self.text(self.layout.x.at(0), y, text, align="right", dx=-8, **style)
        else:
            self.text(self.layout.x.at(1), y, text, align="left", dx=8, **style)

    def label(self, x: Real, y: Real, text: str, ink: Ink) -> None:
        """Just above a spot, but kept inside the chart and clear of earlier labels, even on a phone."""
        spot = float(self.layout.x.share(x)), float(self.layout.y.share(y))
        across, up = (min(max(share, 0.0), 1.0) for share in spot)
        lines = text.split("\n")
        width = max(map(len, lines)) * LETTER_WIDTH / (350 - self.layout.left - self.layout.right)
        line = 16 / (self.layout.height - 75)
        align: Align = "left" if across < width / 2 else "right" if across > 1 - width / 2 else "center"
        start = across - width * _SHARE_BEFORE[align]
        depth = (len(lines) - 1) * line
        if (across, up) != spot:
            # The line nearest the edge is left for the value that is written beside the spot's triangle.
            up = min(max(up + 0.4 * line, 1.3 * line), 1 - 2.7 * line - depth)
        tries = (min(up + 0.7 * line + depth, 1 - line / 2) + step * line for step in (0, 1, 2, 3, 4, -1, -2, -3, -4))
        free = (
            height
            for height in tries
            if depth < height < 1
            and not any(
                start < end and begin < start + width and -0.95 * line < height - at < 0.95 * line + depth
                for begin, end, at in self._taken
            )
        )
        up = next(free, up)
        self._taken += [(start, start + width, up - below * line) for below in range(len(lines))]
        self.text(self.layout.x.at(across), self.layout.y.at(up), text, ink, align, bold=True)

    def key(self, *entries: tuple[str, Ink], line: int = 1) -> None:
        """A line of coloured words above the chart. The layout must have room, in `key_lines`."""
        offset = 2.0 - self.layout.left
        for words, ink in entries:
            self.text(
                self.layout.x.at(0), self.layout.y.at(1), words, ink, "left", dx=offset, dy=5 - 18 * line, bold=True
            )
            offset += len(words) * LETTER_WIDTH + 12

    def unit_key(self, pinned: bool) -> None:
        entries: list[tuple[str, Ink]] = [
            ("○ Raw estimate", "data"),
            ("● Shrunken", "posterior"),
            ("◇ Pinned", "pinned"),
        ]
        self.key(*entries[: 2 + pinned])

    def cells(self, x_edges: ArrayLike, y_edges: ArrayLike, values: ArrayLike, tips: Sequence[str]) -> None:
        """`values` has a row for each cell of y."""
        xs, ys = np.meshgrid(np.asarray(x_edges), np.asarray(y_edges))
        corners = [corner.ravel() for corner in (xs[:-1, :-1], ys[:-1, :-1], xs[1:, 1:], ys[1:, 1:])]
        self._add("cells", "data", corners, value=np.ravel(values), tip=tips)

    def _write_values(self, pointers: list[edges.Pointer]) -> None:
        """Beside the triangles of single points, the largest first, for as many as there is room."""
        line, letter = 15 / (self.layout.height - 75), LETTER_WIDTH / (350 - self.layout.left - self.layout.right)
        for across, up, side, ink, _, _, value, _ in sorted(pointers, key=lambda pointer: -pointer.size):
            align: Align = "left" if across < 0.1 else "right" if across > 0.9 else "center"
            dx, dy = {"left": (10, 0), "right": (-10, 0), "up": (0, 14), "down": (0, -13)}[side]
            width, height = (len(value) + 1) * letter, up - dy / 15 * line
            start = across - width * _SHARE_BEFORE[align]
            if not any(
                start < end and begin < start + width and abs(height - at) < line for begin, end, at in self._taken
            ):
                self._taken.append((start, start + width, height))
                x, y = self.layout.x.at(across), self.layout.y.at(up)
                self.text(x, y, value, INKS[ink], align, dx=dx, dy=dy, bold=True)

    def figure(self, sentence: str, table: FigureColumns | Callable[[], FigureColumns]) -> Figure:
        """The finished chart, in which everything beyond the axes is marked at the edge."""
        layers, self._parts = self._layers(), {}
        layout = self._layout_with(layers)
        if pointers := edges.Edges.around(layout, layers):
            self._parts["points"] = [edges.as_points(pointers, layout)]
            self._write_values([pointer for pointer in pointers if pointer.value])
            for name, parts in self._parts.items():
                layers[name] = marks.Layer(name, parts, layers.get(name))
            sentence = f"{sentence} {edges.NOTE}"
        layers = {name: layers.get(name) or marks.empty(name) for name in layout.layers}
        return Figure(layout, layers, sentence, table, tuple(self.grips), anchor=self.anchor)

    def over(self, under: Figure) -> Figure:
        """A finished chart of the same layout, with these marks on top."""
        top = self.figure("", {})
        layers = {name: marks.Layer(name, layer.parts, under.layers.get(name)) for name, layer in top.layers.items()}
        return replace(under, layout=top.layout, layers=layers)
