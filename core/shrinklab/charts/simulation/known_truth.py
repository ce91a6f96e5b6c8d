"""Estimates against a known truth: in one made-up world, and for the 1970 batters."""

import math

import numpy as np

from shrinklab.charts.drawing import axes
from shrinklab.charts.drawing.figure import Figure, Layout
from shrinklab.charts.drawing.sketch import Sketch, margin_for, shorten
from shrinklab.priors.scale import round_up
from shrinklab.scenario import Scenario, cached_runs
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.simulation import METHODS, Design
from shrinklab.simulation.design import make_worlds
from shrinklab.support.arrays import Floats
from shrinklab.support.text import number

HEIGHT = 420
_MOST_NAMED = 25


def _against_truth(title: str, x: axes.Axis, labels: list[str], values: Floats, truth_name: str) -> Sketch:
    """`values` holds the raw estimates, the shrunken ones and the truths."""
    raw, shrunken, truth = values
    rows, named = np.arange(len(raw)), len(raw) <= _MOST_NAMED
    alt = f"Each raw estimate with an arrow to its shrunken estimate, beside the {truth_name.lower()}"
    layout = Layout(title, alt, x, axes.rows(len(rows)), HEIGHT, margin_for(labels), 78 if named else 14, key_lines=1)
    sketch, size = Sketch(layout), 70 if named else 18
    sketch.rules(values.min(axis=0), rows, values.max(axis=0), rows, "data", 0.7, opacity=0.35)
    sketch.points(truth, rows, "green", 1.7 * size, shape="diamond", tip=labels)
    sketch.points(raw, rows, "data", size, hollow=True, tip=labels)
    sketch.points(shrunken, rows, "posterior", size, tip=labels)
    closer = np.abs(shrunken - truth) < np.abs(raw - truth)
    if named:
        far = np.abs(x.share(raw) - x.share(shrunken)) > 0.04
        sketch.arrows(raw[far], rows[far], shrunken[far], rows[far], "data")
        sketch.margin("right", rows[closer], "shrunken", ink="posterior")
        sketch.margin("right", rows[~closer], "raw")
        sketch.margin("right", layout.y.high, "Closer", dy=-12, bold=True)
    shown = rows if named else rows[[0, -1]]
    sketch.margin("left", shown, [labels[row] for row in shown])
    sketch.key((f"◆ {truth_name}", "green"), ("○ Raw", "data"), ("● Shrunken", "posterior"))
    return sketch


@remembered(8)
def _reach(_: Dataset, design: Design) -> float:
    """Half the width of the axis. It ignores the shrunken estimates, so that it holds still when the prior moves."""
    made = make_worlds(design, 1)
    # With the errors counted, this can only grow with the spread or the noise, so the axis never goes back and forth.
    furthest = float(np.abs([made.truth, made.estimate, made.estimate - made.truth]).max())
    # A wider axis draws the marks together, just as the user spreads them out. So it widens only when they need the
    # room, and then by a lot. The least width keeps it still in worlds whose few units happen to lie close.
    return round_up(max(1.05 * furthest, math.hypot(design.spread, design.se.max())))


def one_world(scenario: Scenario) -> Figure:
    world, design = cached_runs.world_of(scenario), scenario.settings.design
    units = world.units
    values = units[["raw", "shrunken", "truth"]].to_numpy().T
    reach = _reach(scenario.dataset, scenario.at_rest.settings.design)
    labels = ["Smallest", *(str(unit) for unit in range(2, design.units)), "Largest"]
    sketch = _against_truth(
        "One world, from the smallest unit to the largest", axes.Axis("Effect", -reach, reach), labels, values, "Truth"
    )
    sentence = (
        f"The shrunken estimate is closer for {units['shrunken_closer'].sum()} of the {design.units} units. The "
        f"average squared error is {number(world.raw_error)} for raw estimates and {number(world.shrunken_error)} for "
        "shrunken ones."
    )
    return sketch.figure(
        sentence, {"Unit": list(units.index), "Truth": values[2], "Raw": values[0], "Shrunken": values[1]}
    )


def ranks(scenario: Scenario) -> Figure:
    units = cached_runs.world_of(scenario).units
    table = units[["raw_rank", "truth_rank", "shrunken_rank"]].to_numpy()
    x = axes.Axis("", -0.25, 2.25, ((0.0, "Raw"), (1.0, "True"), (2.0, "Shrunken")))
    steps = sorted({1, *range(0, len(units) + 1, math.ceil(len(units) / 12))} - {0})
    y = axes.Axis("Rank (1 is highest)", len(units) + 0.5, 0.5, tuple((float(rank), str(rank)) for rank in steps))
    sketch = Sketch(
        Layout(
            "Who comes top?",
            "Each unit's rank by raw estimate, by truth and by shrunken estimate",
            x,
            y,
            HEIGHT,
            left=52,
        )
    )
    sketch.rules(0, table[:, 0], 1, table[:, 1], "data", 1.3, opacity=0.7)
    sketch.rules(1, table[:, 1], 2, table[:, 2], "posterior", 1.3, opacity=0.7)
    size, labels = 50 if len(units) <= _MOST_NAMED else 12, list(units.index)
    sketch.points(0, table[:, 0], "data", size, hollow=True, tip=labels)
    sketch.points(1, table[:, 1], "green", 1.6 * size, shape="diamond", tip=labels)
    sketch.points(2, table[:, 2], "posterior", size, tip=labels)
    raw, shrunken = (np.abs(table[:, column] - table[:, 1]).mean() for column in (0, 2))
    sentence = f"On average a raw rank is {raw:.1f} places from the true one, and a shrunken rank {shrunken:.1f}."
    if scenario.settings.true_spread == 0:
        sentence = "With no true spread every unit is tied, so any ranking is pure noise."
    return sketch.figure(
        sentence, {"Unit": labels, "Raw rank": table[:, 0], "True rank": table[:, 1], "Shrunken rank": table[:, 2]}
    )


def batters(scenario: Scenario) -> Figure:
    found = cached_runs.batters_of(scenario)
    values = found.units[[METHODS[0], METHODS[-1], "later"]].to_numpy().T
    labels = [shorten(label) for label in found.units.index]
    x = axes.fitting("Batting average", values[[0, 2]], 0.04)
    sketch = _against_truth("Predicting the rest of 1970", x, labels, values, "Rest of season")
    closer = int((np.abs(values[1] - values[2]) < np.abs(values[0] - values[2])).sum())
    raw, pooled, _, shrunken = (number(error) for error in found.squared_error)
    sentence = (
        f"Shrinking the early averages takes the summed squared error from {raw} to {shrunken}, and comes closer for "
        f"{closer} of the {len(labels)} players. Giving everyone the overall average scores {pooled}."
    )
    return sketch.figure(
        sentence, {"Player": list(found.units.index), "Early": values[0], "Shrunken": values[1], "Later": values[2]}
    )
