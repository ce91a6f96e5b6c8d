"""Every unit's raw estimate, and where the model moves it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shrinklab.charts.drawing import axes
from shrinklab.charts.drawing.figure import Figure, Ink, Layout
from shrinklab.charts.drawing.sketch import Backdrop, FigureColumns, Sketch, margin_for, shorten, spread_apart
from shrinklab.charts.focusing import highlight_rows, highlighted
from shrinklab.charts.labelled_rows import labelled_rows
from shrinklab.priors import Priors
from shrinklab.report.estimates import estimate, shown_values, targets_at, unit_intervals, write_value
from shrinklab.report.headline import shrinkage
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import MOST_NAMED, Dataset, remembered
from shrinklab.scenario.focus import Focus
from shrinklab.support.arrays import Floats, Ints
from shrinklab.support.errors import InputError

HEIGHT = 410
MOST_DRAWN = 200
# How far above its row a raw estimate is drawn.
RAW_ABOVE = 0.24
_MOST_WITH_INTERVALS = 100
# It does not say that a unit moves b of the way to the common mean, which is true only if the spread is known.
WHAT_B_IS = "Shrinkage b is the weight on {}, averaged over the spread."


@remembered(8)
def drawn_units(dataset: Dataset, most: int = MOST_DRAWN, including: tuple[int, ...] = ()) -> Ints:
    """Which units to draw, in order from the top.

    A few keep the order of the data. More are sorted by raw estimate, highest first. If there are over `most`, that
    many are picked at even steps along the sorted order. Each unit in `including` takes the place of the nearest.
    """
    if len(dataset.data) <= min(most, MOST_NAMED):
        return np.arange(len(dataset.data))
    estimates = dataset.raw.estimate
    typical = np.nanmedian(estimates) if np.isfinite(estimates).any() else 0.0
    order: Ints = np.argsort(-np.where(np.isnan(estimates), typical, estimates), kind="stable")
    # The three at each end get labels, so they must be the true extremes.
    between = np.linspace(2, len(order) - 3, most - 4).round().astype(int)
    picked = {0, 1, *between.tolist(), len(order) - 2, len(order) - 1}
    kept = {0, 1, 2, *range(len(order) - 3, len(order)), *np.flatnonzero(np.isin(order, including)).tolist()}
    for place in sorted(kept - picked):
        picked ^= {place, min(picked - kept, key=lambda other: abs(other - place))}
    return order.take(sorted(picked))


def require_raw_estimates(dataset: Dataset) -> None:
    if np.isnan(dataset.raw.estimate).all():
        raise InputError(f"No {dataset.noun} has any trials, so there are no raw estimates to draw.")


def picked_note(dataset: Dataset, units: Ints) -> str:
    if len(units) == len(dataset.data):
        return ""
    return f" {len(units)} of the {len(dataset.data):,} {dataset.nouns} are drawn, evenly from highest to lowest."


def _raw(dataset: Dataset, units: Ints) -> Floats:
    """Shape (3, units): the raw estimates, and the lower and upper ends of their intervals."""
    return np.array([dataset.raw.estimate, dataset.raw.low, dataset.raw.high])[:, units]


@remembered(8)
def _drawn(dataset: Dataset, including: tuple[int, ...]) -> tuple[Ints, list[str], Floats]:
    """The units that are drawn, with their labels and raw estimates."""
    units = drawn_units(dataset, MOST_DRAWN, including)
    return units, [dataset.data.labels[unit] for unit in units.tolist()], _raw(dataset, units)


@remembered(16)
def shrunken(dataset: Dataset, priors: Priors, including: tuple[int, ...] = ()) -> Floats:
    """Shape (3, drawn units): centres, lower ends and upper ends. The ends are NaN if there are too many to draw."""
    posterior, units = dataset.fit(priors), drawn_units(dataset, MOST_DRAWN, including)
    if len(units) <= _MOST_WITH_INTERVALS:
        return unit_intervals(dataset, priors, units)
    means = posterior.unit_means("theta", units)
    return np.array([means, *np.full((2, len(means)), np.nan)])


@dataclass(frozen=True)
class Units:
    """What the charts of single units share."""

    dataset: Dataset
    positions: Ints
    labels: list[str]
    raw: Floats
    fitted: Floats
    b: Floats

    @classmethod
    def of(cls, scenario: Scenario) -> "Units":
        dataset = scenario.fitted_dataset
        at, labels, raw = _drawn(dataset, scenario.focus.positions)
        fitted = shrunken(dataset, scenario.priors, scenario.focus.positions)
        return cls(dataset, at, labels, raw, fitted, shrinkage(dataset, scenario.priors)[at])

    @cached_property
    def furthest(self) -> int:
        """The position, among the drawn units, of the one that shrinkage moves furthest."""
        return int(np.fmax(np.abs(self.raw[0] - self.fitted[0]), -1).argmax())

    @property
    def statistic(self) -> str:
        """What the shrunken estimates are."""
        return "posterior geometric mean" if self.dataset.ratio else "posterior mean"

    def move(self, unit: int) -> str:
        start, end = (write_value(self.dataset, values[0, unit]) for values in (self.raw, self.fitted))
        return f"from {start} to {end}"

    def table(self) -> FigureColumns:
        raw, fitted = shown_values(self.dataset, self.raw), shown_values(self.dataset, self.fitted)
        names = ("Raw estimate", "Raw 2.5%", "Raw 97.5%", "Shrunken estimate", "Shrunken 2.5%", "Shrunken 97.5%")
        return {"Label": self.labels, **dict(zip(names, (*raw, *fitted), strict=True)), "Shrinkage b": self.b}


def _sentence(units: Units, scenario: Scenario) -> str:
    dataset, most = units.dataset, units.furthest
    if np.isnan(units.raw[0, most]):
        return f"No {dataset.noun} has any trials, so each lands on the common mean."
    chosen = [at for at in sorted(highlighted(scenario.focus, units.positions)) if not np.isnan(units.raw[0, at])]
    moves = "; ".join(f"“{units.labels[at]}” moves {units.move(at)}" for at in chosen)
    sentence = (moves or f"“{units.labels[most]}” moves furthest, {units.move(most)}") + f" ({units.statistic})."
    if len(units.b) <= MOST_NAMED and scenario.focus.shows("b"):
        sentence += f" {WHAT_B_IS.format(dataset.model.target_name)}"
    if len(units.b) <= _MOST_WITH_INTERVALS:
        sentence += " Lines are 95% intervals."
    return sentence + picked_note(dataset, units.positions)


def _rows(count: int) -> Floats:
    """Where so many units stand, from the top."""
    return np.arange(count) * min((MOST_NAMED - 1) / max(count - 1, 1), 1.0)


def _name_each(sketch: Sketch, dataset: Dataset, focus: Focus) -> None:
    units, labels, raw = _drawn(dataset, focus.positions)
    rows = _rows(len(units))
    highlight_rows(sketch, focus, units, rows + 0.2, above=0.2)
    sketch.rules(raw[1], rows - RAW_ABOVE, raw[2], rows - RAW_ABOVE, "data", 1.2)
    sketch.margin("left", rows, [shorten(label) for label in labels])
    if focus.shows("b"):
        sketch.margin("right", -0.6, "b", ink="posterior", bold=True, dy=-4)


def _name_a_few(sketch: Sketch, dataset: Dataset, focus: Focus) -> None:
    """The highlighted units, or else the extremes."""
    units, labels, raw = _drawn(dataset, focus.positions)
    rows, chosen = _rows(len(units)), highlighted(focus, units)
    highlight_rows(sketch, focus, units, rows)
    named = chosen or [0, 1, 2, -3, -2, -1]
    heights = spread_apart(rows[chosen], 1, 0, MOST_NAMED - 1) if chosen else np.mod(named, MOST_NAMED)
    sketch.margin("left", heights, [shorten(labels[at]) for at in named])
    sketch.rules(sketch.layout.x.low, heights, raw[0, named], rows[named], "data", 0.6, opacity=0.5, dash=True)


class _Footer(NamedTuple):
    """A row under the units' rows."""

    quantity: str
    ink: Ink
    height: float
    pinned_height: float


@remembered(8)
def _backdrop(dataset: Dataset, focus: Focus, has_slope: bool, is_pinned: bool) -> tuple[Backdrop, list[_Footer]]:
    units, labels, _ = _drawn(dataset, focus.positions)
    named, count = len(units) <= MOST_NAMED, min(len(units), MOST_NAMED)
    mean, there = (shorten(f"At mean {dataset.covariate}"), " there") if has_slope else ("Common mean", "")
    below: dict[str, tuple[str, Ink]] = {"mu": (mean, "posterior"), "new": (f"New {dataset.noun}{there}", "green")}
    below = {name: below[name] for name, part in (("mu", "mean"), ("new", "new")) if focus.shows(part)}
    gap = max(0.7, count / 16)
    labels = (labels if named else labels[:3] + labels[-3:]) + [labels[at] for at in highlighted(focus, units)]
    layout = Layout(
        f"How far is each {dataset.noun} pulled?",
        f"Each {dataset.noun}'s raw estimate, with an arrow to its shrunken estimate, and {dataset.model.target_name}",
        axes.effects(dataset),
        axes.rows(count + len(below) * gap),
        HEIGHT,
        left=margin_for([*(label for label, _ in below.values()), *map(shorten, labels)]),
        right=40 if named and focus.shows("b") else 14,
        key_lines=1,
    )
    sketch, footers = Sketch(layout), []
    if dataset.model.is_effect and focus.shows("zero"):
        sketch.upright(0)
    (_name_each if named else _name_a_few)(sketch, dataset, focus)
    for step, (name, (label, ink)) in enumerate(below.items(), 1):
        row = count - 0.8 + step * gap
        sketch.margin("left", row, label, ink=ink, bold=True)
        footers.append(_Footer(name, ink, row, row + 0.3 * gap))
    sketch.unit_key(is_pinned)
    return sketch.backdrop("heads"), footers


def _named_rows(sketch: Sketch, focus: Focus, units: Units, pinned: Floats | None) -> None:
    rows, usual = _rows(len(units.b)), 90.0 if len(units.b) <= 10 else 42.0
    size, raw_rows, fitted_rows = np.full(len(rows), usual), rows - RAW_ABOVE, rows + 0.2
    size[units.furthest] *= 1.2
    sketch.points(units.raw[0], raw_rows, "data", size * 0.7, hollow=True, tip=units.labels)
    if pinned is not None:
        sketch.intervals(pinned, rows + 0.4, "pinned", 1.5, size=size * 0.7, shape="diamond")
    sketch.intervals(units.fitted, fitted_rows, "posterior", 3 if usual > 50 else 2.2, size=size, tip=units.labels)
    sketch.arrows(units.raw[0], raw_rows, units.fitted[0], fitted_rows, "data")
    if focus.shows("b"):
        sketch.margin("right", rows, [f"{b:.2f}" for b in units.b.tolist()], ink="posterior")


def _sorted_rows(sketch: Sketch, focus: Focus, units: Units, pinned: Floats | None) -> None:
    rows, most, chosen = _rows(len(units.b)), units.furthest, highlighted(focus, units.positions)
    raw, (fitted, low, high) = units.raw[0], units.fitted
    sketch.rules(low, rows, high, rows, "posterior", 1.5, opacity=0.3)
    sketch.rules(raw, rows, fitted, rows, "data", 1, opacity=0.4)
    sizes = np.full(len(rows), 24)
    sizes[chosen or most] = 110 if chosen else 60
    sketch.points(raw, rows, "data", sizes - 4, hollow=True, tip=units.labels)
    if pinned is not None:
        sketch.points(pinned[0], rows, "pinned", 26, shape="diamond", hollow=True)
    sketch.points(fitted, rows, "posterior", sizes, tip=units.labels)
    for at in chosen or [most]:
        sketch.arrows(raw[at], rows[at], fitted[at], rows[at], "data")


def _draw_targets(sketch: Sketch, units: Units, priors: Priors) -> str:
    """Draws what the units shrink toward, and returns any sentence that explains it."""
    dataset, layout = units.dataset, sketch.layout
    if priors.slope and dataset.data.covariate is not None:
        targets = targets_at(dataset, priors, dataset.data.covariate[units.positions])
        rows = _rows(len(targets))
        reach = 0.45 if len(rows) <= MOST_NAMED else 0.16
        sketch.rules(targets, rows - reach, targets, rows + reach, "posterior", 2)
        return f" An upright bar marks each {dataset.noun}'s own place on the line, which it shrinks toward."
    mu = estimate(dataset, priors, "mu")
    # The band is only a backdrop. The common mean has a row of its own, which shows what is off the chart.
    band = [min(max(end, layout.x.low), layout.x.high) for end in (mu.low, mu.high)]
    sketch.box(band[0], band[1], layout.y.low, layout.y.high, "posterior", 0.09)
    if band[0] <= mu.centre <= band[1]:
        sketch.upright(mu.centre, "posterior", dash=False, opacity=0.6)
    return ""


def forest(scenario: Scenario) -> Figure:
    dataset, priors, focus, units = scenario.fitted_dataset, scenario.priors, scenario.focus, Units.of(scenario)
    pinned = ghost.priors if (ghost := scenario.pinned_posterior) else None
    backdrop, footers = _backdrop(dataset, focus, priors.slope is not None, pinned is not None)
    sketch = backdrop()
    note = _draw_targets(sketch, units, priors) if focus.shows("mean") else ""
    ghosts = shrunken(dataset, pinned, focus.positions) if pinned else None
    (_named_rows if len(units.b) <= MOST_NAMED else _sorted_rows)(sketch, focus, units, ghosts)
    for name, ink, height, pinned_height in footers:
        sketch.intervals(estimate(dataset, priors, name).ends, height, ink, 3, size=150, shape="diamond")
        if pinned:
            sketch.intervals(
                estimate(dataset, pinned, name).ends, pinned_height, "pinned", 1.5, size=50, shape="diamond"
            )
    return sketch.figure(_sentence(units, scenario) + note, units.table)


def raw_estimates(scenario: Scenario) -> Figure:
    """The data alone, for asking what the model will do before showing it."""
    dataset = scenario.fitted_dataset
    units = drawn_units(dataset, MOST_NAMED, scenario.focus.positions)
    raw = _raw(dataset, units)
    require_raw_estimates(dataset)
    labels, rows = [shorten(dataset.data.labels[unit]) for unit in units], np.arange(len(units))
    alt = f"Each {dataset.noun}'s raw estimate with its 95% interval"
    sketch = labelled_rows(f"Each {dataset.noun} on its own", alt, axes.effects(dataset), labels, HEIGHT)
    highlight_rows(sketch, scenario.focus, units, rows)
    sketch.intervals(raw, rows, "data", 2, tip=labels)
    if dataset.model.is_effect and scenario.focus.shows("zero"):
        sketch.upright(0)
    sentence = "Circles are raw estimates. Lines are 95% intervals: the longer the line, the less sure the estimate."
    table = dict(zip(("Raw estimate", "2.5%", "97.5%"), shown_values(dataset, raw), strict=True))
    return sketch.figure(sentence + picked_note(dataset, units), {"Label": labels, **table})
