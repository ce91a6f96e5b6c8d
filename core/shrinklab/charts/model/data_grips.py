"""Grips on the shrinkage chart's raw estimates, by which the user edits the data."""

import math
from collections.abc import Collection
from dataclasses import replace

from shrinklab.charts.drawing.axes import Axis
from shrinklab.charts.drawing.figure import Figure, Grip
from shrinklab.charts.drawing.sketch import shorten
from shrinklab.charts.guess import Ruler
from shrinklab.charts.model.forest import RAW_ABOVE
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.scenario.dragged_rows import SHORTEST_ARM, Spot, spots

CHART = "shrinkage"
_NAMES = {"estimate": "raw estimate", "low": "lower end of its interval", "high": "upper end of its interval"}


def _grip(dataset: Dataset, field: str, spot: Spot, ruler: Ruler) -> Grip:
    step, columns = ruler.step, dataset.model.raw_columns
    text = ruler.axis.write(spot.value)
    if columns.per:
        count, size = (float(dataset.data.columns()[name][spot.unit]) for name in (columns.value, columns.per))
        step = math.ceil(step * size) / size
        text += f" ({dataset.data.headings[columns.value]}: {count:,.0f})"
    name, level = f"{dataset.data.labels[spot.unit]}: {_NAMES[spot.part]}", spot.unit - RAW_ABOVE
    return Grip(field, name, text, "x", spot.value, level, step, shape="halo" if spot.part == "estimate" else "cap")


def _hint(dataset: Dataset, movable: list[Spot]) -> str:
    if len(movable) == 1:
        return f"Drag the ○ of “{shorten(dataset.data.labels[movable[0].unit])}” to edit the data."
    return f"Drag a ○{' or its line’s ends' * bool(dataset.model.raw_columns.se)} to edit the data."


@remembered(4)
def _grips(dataset: Dataset, axis: Axis, only: frozenset[str] | None) -> tuple[tuple[Grip, ...], str]:
    """With the sentence that says so. No prior moves them."""

    def in_reach(spot: Spot) -> bool:
        # The ends of a very short bar would be caught in place of its estimate.
        arm = abs(spot.value - float(dataset.raw.estimate[spot.unit])) / (axis.high - axis.low)
        return abs(float(axis.share(spot.value)) - 0.5) < 0.505 and (
            spot.part == "estimate" or arm > 0.9 * SHORTEST_ARM
        )

    ruler = Ruler(axis)
    movable = {
        field: spot for field, spot in spots(dataset).items() if (only is None or field in only) and in_reach(spot)
    }
    grips = tuple(_grip(dataset, field, spot, ruler) for field, spot in movable.items())
    return grips, _hint(dataset, list(movable.values()))


def with_grips(figure: Figure, dataset: Dataset, only: Collection[str] | None = None) -> Figure:
    """The shrinkage chart of these data, with a grip on each mark that can be dragged and a sentence that says so.

    A thinned sample has none, since its numbers are not the table's. A page with no server can move `only`
    the fields whose positions it has saved.

    >>> from shrinklab import charts
    >>> from shrinklab.scenario import Scenario, catalogue
    >>> pumps = catalogue.load("pumps")
    >>> len(with_grips(charts.figure(CHART, Scenario.default(pumps)), pumps).grips)
    10
    """
    grips, hint = _grips(dataset, figure.layout.x, None if only is None else frozenset(only))
    if dataset.is_thinned or not grips:
        return figure
    return replace(figure, grips=grips, sentence=f"{figure.sentence} {hint}")
