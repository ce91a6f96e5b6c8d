"""The raw league table, and how little of its order the posterior is sure of."""

import math

import numpy as np

from shrinklab.charts.drawing import axes
from shrinklab.charts.drawing.figure import Figure, Ink, Layout
from shrinklab.charts.drawing.sketch import Sketch, margin_for, shorten
from shrinklab.charts.focusing import highlight_points, highlight_rows
from shrinklab.charts.labelled_rows import labelled_rows
from shrinklab.charts.model.forest import HEIGHT, drawn_units, picked_note
from shrinklab.inference.ranks import Ranks
from shrinklab.report.ranks_and_checks import ranks_of, raw_table, write_chance
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import MOST_NAMED, Dataset
from shrinklab.support.arrays import Floats, Ints

_MOST_BARS = 13


def _current_and_pinned(scenario: Scenario) -> tuple[Ranks, Ranks | None]:
    dataset, pinned = scenario.fitted_dataset, scenario.pinned_posterior
    return ranks_of(dataset, scenario.priors), ranks_of(dataset, pinned.priors) if pinned else None


def _row_label(dataset: Dataset, unit: int) -> str:
    return f"{shorten(dataset.data.labels[unit])} ({raw_table(dataset).place(unit)})"


def _standing(dataset: Dataset, unit: int, end: str) -> str:
    joint = "joint " if raw_table(dataset).tied[unit] else ""
    return f"“{dataset.data.labels[unit]}” is {joint}{end} in the raw table"


def _rank_axis(count: int) -> axes.Axis:
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, math.inf) if count / step <= 8)
    ticks = sorted({1, *range(0, count + 1, int(min(step, 200)))} - {0})
    margin = 0.3 + count / 50
    return axes.Axis("Rank (1 is the highest)", 1 - margin, count + margin, tuple((at, str(at)) for at in ticks))


def _intervals(found: Ranks, units: Ints) -> Floats:
    return np.array([found.median_rank, found.low, found.high], dtype=float)[:, units]


def league_table(scenario: Scenario) -> Figure:
    dataset, table = scenario.fitted_dataset, raw_table(scenario.fitted_dataset)
    (found, pinned), count = _current_and_pinned(scenario), len(dataset.data)
    units = np.union1d(drawn_units(dataset), [table.from_top[0], table.from_foot[0], *scenario.focus.positions])
    units = units[np.argsort(table.places[units], kind="stable")]
    named, lines = count <= MOST_NAMED, min(count, MOST_NAMED)
    rows = np.linspace(0, lines - 1, len(units))
    # Among many units, only the first and last have room for a name.
    ends = np.arange(count) if named else np.array([0, -1])
    names = [_row_label(dataset, unit) for unit in units[ends]]
    layout = Layout(
        "How sure is the league table?",
        f"The {dataset.nouns} in order of raw estimate, each with the median and 95% interval of its true rank",
        _rank_axis(count),
        axes.rows(lines),
        HEIGHT,
        left=margin_for(names),
        key_lines=1,
    )
    sketch, labels = Sketch(layout), [dataset.data.labels[unit] for unit in units]
    sketch.margin("left", rows[ends], names)
    (median, low, high), size = _intervals(found, units), 70 if named else 16
    if named:
        highlight_rows(sketch, scenario.focus, units, rows)
    else:
        highlight_points(sketch, scenario, units, median, rows)
    sketch.rules(low, rows, high, rows, "posterior", 3 if named else 1.5, opacity=0.55 if named else 0.35)
    if pinned and named:
        sketch.intervals(_intervals(pinned, units), rows + 0.35, "pinned", 1.5, size=40, shape="diamond")
    elif pinned:
        sketch.points(pinned.median_rank[units], rows, "pinned", 22, shape="diamond", hollow=True)
    sketch.points(table.places[units], rows, "data", 2 * size if named else size, hollow=True, tip=labels)
    sketch.points(median, rows, "posterior", size, tip=labels)
    if not named:
        sketch.intervals(_intervals(found, units[ends]), rows[ends], "posterior", 3, size=70, tip=names)
    key: list[tuple[str, Ink]] = [("○ Raw rank", "data"), ("● Median true rank", "posterior"), ("◇ Pinned", "pinned")]
    sketch.key(*key[: 2 + bool(pinned)])
    top = int(units[0])
    true_rank = (
        f"is {found.low[top]} with a chance of at least 95%"
        if found.low[top] == found.high[top]
        else f"could be anywhere from {found.low[top]} to {found.high[top]} of {count:,}"
    )
    sentence = f"{_standing(dataset, top, 'highest')}, and its true rank {true_rank}. Lines are 95% intervals."
    columns = {"Label": labels, "Raw rank": table.places[units], "Median rank": median, "2.5%": low, "97.5%": high}
    chances = {"Chance of highest": found.prob_highest[units], "Chance of lowest": found.prob_lowest[units]}
    return sketch.figure(sentence + picked_note(dataset, units), columns | chances)


def chance_of_extreme(scenario: Scenario, *, lowest: bool = False) -> Figure:
    """The rows follow the raw table and not the chances, so they hold still while a slider moves."""
    dataset, table = scenario.fitted_dataset, raw_table(scenario.fitted_dataset)
    end, count = "lowest" if lowest else "highest", len(dataset.data)
    units = (table.from_foot if lowest else table.from_top)[: count if count <= _MOST_BARS else _MOST_BARS - 1]
    units = np.array([*dict.fromkeys([*units, *scenario.focus.positions])])
    labels = [_row_label(dataset, unit) for unit in units]
    labels += [f"The other {count - len(units):,}, in all"] * (len(units) < count)

    def bars(found: Ranks) -> Floats:
        chances = (found.prob_lowest if lowest else found.prob_highest)[units]
        return np.append(chances, max(1 - chances.sum(), 0))[: len(labels)]

    found, pinned = _current_and_pinned(scenario)
    sketch = labelled_rows(
        f"Which {dataset.noun} is truly the {end}?",
        f"The chance of having the {end} true value, for the {dataset.nouns} with the {end} raw estimates",
        axes.Axis(f"Chance of being the {end}", 0, 1, ((0, "0%"), (0.5, "50%"), (1, "100%"))),
        labels,
        HEIGHT,
        right=72,
        key_lines=1,
    )
    chances, rows = bars(found), np.arange(len(labels))
    highlight_rows(sketch, scenario.focus, units, rows)
    thickness = min(0.3, len(labels) / 20)
    for row, chance in enumerate(chances):
        sketch.box(0, chance, row - thickness, row + thickness, "posterior", 0.85 if row < len(units) else 0.35)
    if pinned:
        sketch.points(bars(pinned), rows, "pinned", 50, shape="diamond", hollow=True)
    sketch.margin("right", rows, [write_chance(chance) for chance in chances], ink="posterior")
    key: list[tuple[str, Ink]] = [("Raw rank in brackets", "data"), ("◇ Pinned", "pinned")]
    sketch.key(*key[: 1 + bool(pinned)])
    sentence = (
        f"{_standing(dataset, int(units[0]), end)}. The chance that its true value is the {end} is "
        f"{write_chance(chances[0])}. Picking one of the {count:,} at random is right {write_chance(1 / count)} of "
        "the time."
    )
    return sketch.figure(sentence, {"Label (raw rank)": labels, f"Chance of {end}": chances})
