"""Marks, one layer for each kind. This is on the path of every slider move, so it avoids pandas."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from shrinklab.charts.drawing.axes import Axis
from shrinklab.support.arrays import Floats

# A number of marks, their positions in the order of `_ENDS`, and their style. Each is one value, or one for each mark.
Part: TypeAlias = tuple[int, Sequence[Any], dict[str, Any]]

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
# Positions are sent to this many digits of their axis, which is far finer than a pixel.
_DIGITS = 4


class Layer:
    """All the marks of one kind. `layer["ink"]` is a column of numbers.

    Their styles stay in the parts that they were given in. A curve's colour is then held, and sent, only once.
    """

    def __init__(self, name: str, parts: Sequence[Part], under: "Layer | None" = None) -> None:
        self.kind = name.rpartition("_")[2]
        self._ends = _ENDS[: 4 if self.kind in _WITH_TWO_ENDS else 2]
        start = under.count if under else 0
        # A row for each of x and y, and for marks with two ends x2 and y2.
        self.positions: Floats = np.empty((len(self._ends), sum(map(itemgetter(0), parts), start)))
        self._styles: list[tuple[int, dict[str, Any]]] = []
        if under:
            self.positions[:, :start], self._styles = under.positions, under._styles.copy()
        for count, ends, style in parts:
            if count:
                rows = slice(start, start := start + count)
                for at, end in enumerate(ends):
                    self.positions[at, rows] = end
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
        return [(rows.stop - rows.start, list(self.positions[:, rows]), style) for rows, style in self._spans()]

    def restyled(self, **style: Any) -> "Layer":
        """The same marks, with a whole column replaced for each argument."""
        return Layer(self.kind, [(self.count, list(self.positions), self._style_columns() | style)])

    def style_of(self, row: int, *names: str) -> list[Any]:
        for count, style in self._styles:
            if row < count:
                return [style[name][row] if _varies(style[name]) else style[name] for name in names]
            row -= count
        raise IndexError(row)

    def keep(self, kept: NDArray[np.bool_]) -> None:
        self.positions, styles = self.positions.compress(kept, axis=1), []
        for rows, style in self._spans():
            count = int(np.count_nonzero(kept[rows]))
            if count == rows.stop - rows.start:
                styles.append((count, style))
            elif count:
                varying = {name: list(compress(value, kept[rows])) for name, value in style.items() if _varies(value)}
                styles.append((count, style | varying))
        self._styles = styles

    def rein_in(self, least: Floats, most: Floats) -> None:
        """Keeps every position between these columns of limits."""
        np.minimum(np.maximum(self.positions, least), most, out=self.positions)

    def _style_columns(self) -> dict[str, Any]:
        return {name: self[name] for name in _STYLES[self.kind]} | self.words

    def columns(self) -> dict[str, Any]:
        """By name, as arrays of numbers and lists of words."""
        return dict(zip(self._ends, self.positions, strict=True)) | self._style_columns()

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
    return isinstance(style, (list, tuple)) or getattr(style, "ndim", 0) > 0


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
