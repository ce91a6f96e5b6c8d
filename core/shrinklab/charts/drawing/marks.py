"""Marks, one layer for each kind. This is on the path of every slider move, so it avoids pandas."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from shrinklab.charts.drawing.axes import Axis
from shrinklab.support.arrays import Floats

# A number of rows, and for each column one value or that many.
Part: TypeAlias = tuple[int, dict[str, Any]]

_ENDS = ("x", "y", "x2", "y2")
_WITH_TWO_ENDS = ("rules", "heads", "cells")
_STYLES = {
    "shapes": ("ink", "opacity", "series"),
    "lines": ("ink", "opacity", "series", "width", "dash"),
    "rules": ("ink", "opacity", "width", "dash"),
    "heads": ("ink",),
    "dots": ("ink",),
    "points": ("ink", "opacity", "size", "fill"),
    "texts": ("ink", "dx", "dy", "bold"),
    "cells": ("value",),
}
_WORDS = {"points": ("shape", "tip"), "texts": ("text", "align"), "cells": ("tip",)}
# A canvas silently drops shapes with absurd coordinates, so marks stop this many axis lengths off the chart.
_OVERHANG = 20
# Positions are sent to this many digits of their axis, which is far finer than a pixel.
_DIGITS = 4


class Layer:
    """All the marks of one kind. `layer["ink"]` is a column of numbers.

    Their styles stay in the parts that they were given in. A curve's colour is then held, and sent, only once.
    """

    def __init__(self, name: str, parts: list[Part]) -> None:
        self.kind = name.rpartition("_")[2]
        self._ends = _ENDS[: 4 if self.kind in _WITH_TWO_ENDS else 2]
        # A row for each of x and y, and for marks with two ends x2 and y2.
        self.positions: Floats = np.empty((len(self._ends), sum(count for count, _ in parts)))
        self._styles: list[Part] = []
        start = 0
        for count, part in parts:
            style, rows = part.copy(), slice(start, start := start + count)
            for at, end in enumerate(self._ends):
                self.positions[at, rows] = style.pop(end)
            if count:
                self._styles.append((count, style))

    def _spans(self) -> Iterator[tuple[slice, dict[str, Any]]]:
        start = 0
        for count, style in self._styles:
            yield slice(start, start := start + count), style

    def __getitem__(self, name: str) -> Floats:
        if name in self._ends:
            column: Floats = self.positions[self._ends.index(name)]
            return column
        column = np.empty(self.count)
        for rows, style in self._spans():
            column[rows] = style[name]
        return column

    @property
    def count(self) -> int:
        return int(self.positions.shape[1])

    @property
    def words(self) -> dict[str, list[str]]:
        return {
            name: [
                text
                for count, style in self._styles
                for text in ([style[name]] * count if isinstance(style[name], str) else style[name])
            ]
            for name in _WORDS.get(self.kind, ())
        }

    @property
    def parts(self) -> list[Part]:
        """To make another layer from."""
        return [
            (rows.stop - rows.start, style | dict(zip(self._ends, self.positions[:, rows], strict=True)))
            for rows, style in self._spans()
        ]

    def style_of(self, row: int) -> dict[str, Any]:
        rows, style = next(span for span in self._spans() if row < span[0].stop)
        return {name: value[row - rows.start] if _varies(value) else value for name, value in style.items()}

    def keep(self, kept: NDArray[np.bool_]) -> None:
        self.positions, styles = self.positions.compress(kept, axis=1), []
        for rows, style in self._spans():
            if count := int(np.count_nonzero(kept[rows])):
                varying = {name: list(compress(value, kept[rows])) for name, value in style.items() if _varies(value)}
                styles.append((count, style | varying))
        self._styles = styles

    def rein_in(self, x: Axis, y: Axis) -> None:
        for first, axis in enumerate((x, y)):
            positions, reach = self.positions[first::2], _OVERHANG * abs(axis.high - axis.low)
            np.minimum(np.maximum(positions, axis.low - reach), axis.low + reach, out=positions)

    def columns(self) -> dict[str, Any]:
        """By name, as arrays of numbers and lists of words."""
        return {name: self[name] for name in (*self._ends, *_STYLES[self.kind])} | self.words

    def sent(self, x: Axis, y: Axis) -> dict[str, Any]:
        """For the browser: columns of positions that are short to write, and each part's count and style."""
        if not self._styles:
            return {"parts": ()}
        scales = _scales(x.high - x.low, y.high - y.low, len(self._ends))
        return dict(zip(self._ends, np.rint(self.positions * scales) / scales, strict=True), parts=self._styles)

    def table(self) -> pa.RecordBatch:
        words = {name: pa.array(texts, pa.string()) for name, texts in self.words.items()}
        return pa.RecordBatch.from_pydict(self.columns() | words)


def _varies(style: Any) -> bool:
    """Whether there is a value for each mark of a part, and not one for them all."""
    return isinstance(style, list | tuple) or getattr(style, "ndim", 0) > 0


@cache
def empty(layer: str) -> Layer:
    """Most charts leave some of their layers empty. This one is shared, so add nothing to it."""
    return Layer(layer, [])


@lru_cache(maxsize=256)
def _scales(width: float, height: float, ends: int) -> Floats:
    """For x, y, x2 and y2, the power of ten that makes the last digit worth sending a whole number."""
    digits = [[min(_DIGITS - math.floor(math.log10(abs(length))), 300)] for length in (width, height)]
    scales: Floats = 10.0 ** np.array(digits * (ends // 2))
    return scales
