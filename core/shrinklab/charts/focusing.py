"""Highlighting the units that a lesson's step names, and which parts of a chart a step can hide."""

import numpy as np

from shrinklab.charts.drawing.sketch import Sketch, shorten
from shrinklab.scenario import Scenario
from shrinklab.scenario.focus import Focus
from shrinklab.support.arrays import Floats, Ints

MOST_HIGHLIGHTED = 6
# The charts that can highlight units.
HIGHLIGHTING = (
    "raw_estimates",
    "shrinkage",
    "shrinkage_by_size",
    "estimates_by_size",
    "line",
    "league_table",
    "chance_highest",
    "chance_lowest",
)
# What each chart can leave out, with its words in the builder.
PARTS = {
    "shrinkage": {"b": "The column of b", "mean": "The common mean", "new": "A new unit"},
    "prior_joint": {"posterior": "The box of the posterior's chart"},
    "one_unit": {"population": "All but the likelihood", "posterior": "The posterior", "b": "The weighted sum"},
}


def highlighted(focus: Focus, units: Ints) -> list[int]:
    """Where the highlighted units stand among `units`."""
    return [int(at) for unit in focus.positions for at in np.flatnonzero(units == unit)]


def highlight_rows(sketch: Sketch, focus: Focus, units: Ints, rows: Floats | Ints, above: float = 0) -> None:
    """A band along each highlighted unit's row, which already has its label. It is centred `above` the row."""
    x = sketch.layout.x
    for at in highlighted(focus, units):
        sketch.box(float(x.at(0)), float(x.at(1)), rows[at] - above - 0.48, rows[at] - above + 0.48, "yellow", 0.2)
        sketch.anchor = sketch.anchor or (float(x.at(0.5)), float(rows[at]))


def highlight_points(sketch: Sketch, scenario: Scenario, units: Ints, x: Floats, y: Floats) -> None:
    """A disc around each highlighted unit's point, and its label."""
    for at in highlighted(scenario.focus, units):
        if np.isfinite(x[at] + y[at]):
            sketch.points(x[at], y[at], "yellow", 480, opacity=0.35)
            sketch.label(x[at], y[at], shorten(scenario.dataset.data.labels[units[at]]), "data")
            sketch.anchor = sketch.anchor or (float(x[at]), float(y[at]))
