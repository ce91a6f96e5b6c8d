"""Distributions drawn as curves. Heights come from exact probabilities of cells, so even a spike has its true area."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from shrinklab.charts.drawing import axes
from shrinklab.charts.drawing.axes import Axis
from shrinklab.charts.drawing.figure import Ink, Layout
from shrinklab.charts.drawing.sketch import Sketch
from shrinklab.support.arrays import Floats
from shrinklab.support.text import rough_percent

EDGES = np.linspace(0, 1, 101)
# Below this share, what lies off the chart is not worth a label.
_WORTH_SAYING = 0.02
# Labels keep above this height, which leaves the foot of the chart to the centres and intervals.
_FOOT = 0.13
_TALLEST = 0.86
_MOST_SQUASHED = 3
_ZERO = np.zeros(1)


@dataclass(frozen=True)
class Curve:
    label: str
    ink: Ink
    cdf: Callable[[Floats], Floats]
    # Drawn this many times too tall, which its label must say.
    taller: float = 1


def _off_chart(label: str, below: float, above: float) -> str:
    left, right = (f"{rough_percent(share)}" if share >= _WORTH_SAYING else "" for share in (below, above))
    if left and right:
        return f"{label}: {rough_percent(below + above)}\noff the chart"
    return f"{label}: {left}\n← off the chart" if left else f"{label}: {right}\noff the chart →" if right else label


def _outline(axis: Axis, cells: int) -> Floats:
    """The middles of so many cells, with each end of the axis twice."""
    return axis.at(np.minimum(np.maximum(np.arange(-1.5, cells + 2) / cells, 0), 1))


def draw_masses(
    sketch: Sketch, curves: Sequence[tuple[str, Ink, Floats]], tallest: float = _TALLEST, taller: Sequence[float] = ()
) -> None:
    """Each curve is its CDF at even edges across the chart. All share one scale, so that areas are comparable."""
    masses = [np.maximum(below[1:] - below[:-1], 0) for _, _, below in curves]
    for mass, factor in zip(masses, taller, strict=False):
        mass *= factor
    peaks = [mass.item(mass.argmax()) for mass in masses]
    # A spike in a later curve runs off the top, rather than flatten the first.
    scale = tallest / max(1e-3, min(max(peaks), max(_MOST_SQUASHED * peaks[0], 0.02)))
    for (label, ink, below), mass, top in zip(curves, masses, peaks, strict=True):
        # The filled shape starts and ends on the axis. The line leaves out those two points.
        across, up = (
            _outline(sketch.layout.x, len(mass)),
            np.concatenate([_ZERO, mass[:1], mass, mass[-1:], _ZERO]) * scale,
        )
        x, y = across[1:-1], up[1:-1]
        if ink != "pinned":
            sketch.shape(across, up, ink, 0.18)
        sketch.line(x, y, ink)
        peak, before, after = int(y.argmax()), float(below[0]), 1 - float(below[-1])
        if max(before, after) > 0.5 and min(before, after) < _WORTH_SAYING:
            peak = 0 if before > after else -1
        elif min(before, after) >= _WORTH_SAYING and y[peak] < 0.3:
            peak = 0
        words = _off_chart(label + " ↑" * (top * scale > 1), before, after)
        sketch.label(x[peak], max(y[peak], _FOOT), words, ink)


def draw_summary(sketch: Sketch, ends: Sequence[float], ink: Ink, row: int = 0) -> None:
    """Along the foot of the curves, a centre and a 95% interval that the sentence quotes."""
    sketch.intervals(ends, 0.03 + 0.06 * row, ink, 2, size=55)


def curves_sketch(title: str, alt: str, x: Axis, curves: Sequence[Curve], height: int) -> Sketch:
    sketch = Sketch(Layout(title, alt, x, axes.hidden(), height))
    edges = x.at(EDGES)
    draw_masses(
        sketch,
        [(curve.label, curve.ink, curve.cdf(edges)) for curve in curves],
        taller=[curve.taller for curve in curves],
    )
    return sketch
