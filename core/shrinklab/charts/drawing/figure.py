"""A finished chart. All that changes with a prior is in its tables of marks, so the browser only swaps data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import pyarrow as pa

from shrinklab.charts.drawing.axes import Axis
from shrinklab.charts.drawing.marks import Layer

# Each keeps one colour everywhere. The last three are for things that have no colour of their own, such as chains.
Ink: TypeAlias = Literal["data", "prior", "posterior", "pinned", "green", "red", "yellow"]
INKS: tuple[Ink, ...] = ("data", "prior", "posterior", "pinned", "green", "red", "yellow")


@dataclass(frozen=True)
class Handle:
    """Pointing at the chart sets `field` to the value whose position on this axis is nearest."""

    axis: Literal["x", "y"]
    field: str
    values: tuple[float, ...]
    positions: tuple[float, ...]


@dataclass(frozen=True)
class Grip:
    """A mark that can be dragged along one axis, by mouse, finger or keys. That sets `field` to its position there.

    Attributes:
        field: One of `sliders.field_values`.
        name, text: What a screen reader calls it, and says that its value is.
        axis: The one that it moves along.
        x, y: Where it is now, as positions.
        step: It stops only at multiples of this.
        is_marker: The browser draws it, and a click anywhere on the chart brings it there. Else the chart draws it.
        shape: What the browser adds to the chart's own mark, to show that it can be dragged.
    """

    field: str
    name: str
    text: str
    axis: Literal["x", "y"]
    x: float
    y: float
    step: float
    is_marker: bool = False
    shape: Literal["", "halo", "cap"] = ""


@dataclass(frozen=True)
class Glide:
    """A marker that travels once between two spots, given as positions, when the chart appears."""

    start: tuple[float, float]
    end: tuple[float, float]


@dataclass(frozen=True)
class Legend:
    """The colour scale of a heat map."""

    title: str
    number_format: str
    log: bool = False


@dataclass(frozen=True)
class Layout:
    """All that is constant in a chart. Margins are in pixels."""

    title: str
    # What a screen reader says.
    alt: str
    x: Axis
    y: Axis
    height: int = 300
    left: int = 12
    right: int = 14
    key_lines: int = 0
    layers: tuple[str, ...] = ("shapes", "lines", "rules", "points", "texts")
    handles: tuple[Handle, ...] = ()
    legend: Legend | None = None

    def __post_init__(self) -> None:
        # Long tick labels, such as those of rare rates, would push the axis's title out of the picture.
        if self.y.title:
            object.__setattr__(self, "left", max(self.left, 28 + 7 * self.y.longest_label))


@dataclass(frozen=True)
class Figure:
    layout: Layout
    layers: Mapping[str, Layer]
    # Plain text that says what the chart shows now.
    sentence: str
    # Its figures, for people who cannot see it or want the digits. A function makes them only when they are wanted.
    figures: Mapping[str, Any] | Callable[[], Mapping[str, Any]]
    grips: tuple[Grip, ...] = ()
    glide: Glide | None = None
    # The spot that the chart is about, in the axes' own values. A student's guess is drawn level with it.
    anchor: tuple[float, float] | None = None

    @property
    def sent(self) -> dict[str, dict[str, Any]]:
        """Each layer's marks as the browser takes them."""
        return {name: layer.sent(self.layout.x, self.layout.y) for name, layer in self.layers.items()}

    @property
    def marks(self) -> dict[str, pa.RecordBatch]:
        """Each layer's marks as a table. A drag needs no tables, so they are made only when asked for."""
        return {name: layer.table() for name, layer in self.layers.items()}

    @property
    def table(self) -> pa.RecordBatch:
        """`figures` as a table."""
        return pa.RecordBatch.from_pydict(self.figures() if callable(self.figures) else self.figures)
