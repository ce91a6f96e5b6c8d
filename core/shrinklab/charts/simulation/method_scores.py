"""Many worlds: each method's error and coverage, overall and for different kinds of unit."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from shrinklab.charts.drawing import axes
from shrinklab.charts.drawing.figure import Figure, Ink, Layout
from shrinklab.charts.drawing.sketch import FigureColumns, Sketch
from shrinklab.charts.labelled_rows import labelled_rows
from shrinklab.priors.scale import round_up
from shrinklab.scenario import Scenario, cached_runs
from shrinklab.simulation import METHODS
from shrinklab.support.arrays import Floats
from shrinklab.support.text import number, setting

HEIGHT = 360
LEVEL = 0.95
_INKS: tuple[Ink, ...] = ("data", "red", "yellow", "posterior")
_SHAPES = ("circle", "square", "cross", "diamond")
_ROWS = np.arange(len(METHODS))
# The methods whose results no prior changes. Axes fit these, and so hold still while the prior moves.
_WITHOUT_PRIOR = slice(-1)
_WHISKERS = "Whiskers are two simulation errors each way."


def _column(table: pd.DataFrame, name: str) -> Floats:
    """Shape (methods, cases)."""
    return table[name].to_numpy(dtype=float).reshape(-1, len(METHODS)).T


def _table(table: pd.DataFrame, *labels: str) -> FigureColumns:
    names = [
        *labels,
        "method",
        "squared_error",
        "squared_error_se",
        "bias_squared",
        "variance",
        "coverage",
        "coverage_se",
    ]
    return {
        name.replace("_se", ", simulation error").replace("_", " ").capitalize(): table[name].tolist() for name in names
    }


def _times(ratio: float) -> str:
    return f"{ratio:.2f}" if 0.1 <= ratio < 10 else number(ratio, 2 + (ratio > 1))


def _squeeze(ratios: Floats, top: float) -> Floats:
    """Heights for ratios of errors. From 0 to 1 a ratio is its own height; from 1 to `top` it is on a log scale.

    A method can lose to no pooling by any factor, and on a plain scale that would flatten the gains.
    """
    return np.minimum(ratios, 1) + np.log(np.maximum(ratios, 1)) / math.log(top)


def _ratio_axis(top: float) -> axes.Axis:
    losses = axes.logarithmic("", 1, top).ticks or ()
    ticks = [(at, setting(at)) for at in (0, 0.25, 0.5, 0.75)] + [(1 + at / math.log10(top), n) for at, n in losses]
    return axes.Axis("Squared error ratio (log above 1)", 0, 2.12, tuple(ticks), squeezed=True)


def _method_rows(title: str, alt: str, x: axes.Axis) -> Sketch:
    return labelled_rows(title, alt, x, METHODS, HEIGHT, right=56, key_lines=1)


def errors(scenario: Scenario) -> Figure:
    found = cached_runs.worlds_of(scenario)
    total, error, bias = (
        _column(found.overall, name)[:, 0] for name in ("squared_error", "squared_error_se", "bias_squared")
    )
    resting = cached_runs.worlds_of(scenario.at_rest).overall
    ends = _column(resting, "squared_error") + 2 * _column(resting, "squared_error_se")
    reach = max(2 * np.mean(scenario.at_rest.settings.design.se**2), 1.1 * ends[_WITHOUT_PRIOR].max())
    x = axes.Axis("Average squared error", 0, float(f"{reach:.2g}"))
    sketch = _method_rows("How far off, on average?", "Each method's squared error, split into bias and variance", x)
    sketch.rules(0, _ROWS, total - bias, _ROWS, "data", 26, opacity=0.45)
    sketch.rules(total - bias, _ROWS, total, _ROWS, "red", 26, opacity=0.7)
    sketch.rules(total - 2 * error, _ROWS, total + 2 * error, _ROWS, "data", 2.5)
    sketch.margin("right", _ROWS, [number(value) for value in total], bold=True)
    sketch.key(("■ Variance: bad luck", "data"), ("■ Bias²: a steady pull", "red"))
    ratio = total[-1] / total[0]
    change = (
        f"{abs(ratio - 1):.0%} {'lower' if ratio < 1 else 'higher'} than" if ratio < 2 else f"{_times(ratio)} times"
    )
    sentence = f"Over {found.worlds:,} worlds, the chosen prior's squared error is {change} no pooling's. {_WHISKERS}"
    return sketch.figure(sentence, _table(found.overall))


def coverage(scenario: Scenario) -> Figure:
    found = cached_runs.worlds_of(scenario)
    share, error = (_column(found.overall, name)[:, 0] for name in ("coverage", "coverage_se"))
    x = axes.shares("Intervals that contain the truth", 0, 1.03)
    sketch = _method_rows(
        "Do 95% intervals keep their word?", "The share of each method's intervals that contain the truth", x
    )
    sketch.upright(LEVEL, "green", width=1.5)
    for row, ink in enumerate(_INKS):
        sketch.intervals(
            np.clip(share[row] + error[row] * np.array([0, -2, 2]), 0, 1),
            row,
            ink,
            shape=_SHAPES[row],
            hollow=False,
        )
    sketch.margin("right", _ROWS, [f"{value:.1%}" for value in share], bold=True)
    sketch.key((f"-- The promised {LEVEL:.0%}", "green"))
    sentence = (
        f"The chosen prior's intervals contain the truth {share[-1]:.1%} of the time. Empirical Bayes, which treats "
        f"its estimate of the spread as certain, manages {share[2]:.1%}."
    )
    return sketch.figure(sentence, _table(found.overall))


def _lines(
    title: str, x: axes.Axis, at: Floats, table: pd.DataFrame, resting: pd.DataFrame, of_coverage: bool
) -> tuple[Sketch, Floats]:
    """A line for each method across the cases in `table`. Also returns the chosen prior's values, for the sentence.

    The axis fits `resting`, which is the table as it was before any drag.
    """
    squared = _column(table, "squared_error")
    values = _column(table, "coverage") if of_coverage else squared / squared[0]
    whiskers = 2 * (_column(table, "coverage_se") if of_coverage else _column(table, "excess_se") / squared[0])
    heights = np.maximum([values, values - whiskers, values + whiskers], 0)
    if of_coverage:
        y, heights = axes.shares("Coverage of 95% intervals", 0, 1.04), np.minimum(heights, 1)
    else:
        before = _column(resting, "squared_error")
        top = round_up(max(2, float((before / before[0])[_WITHOUT_PRIOR].max())))
        y, heights = _ratio_axis(top), _squeeze(heights, top)
    sketch = Sketch(
        Layout(title, f"{y.title} of each method, by {x.title.lower()}", x, y, HEIGHT + 30, 62, 26, key_lines=2)
    )
    if of_coverage:
        sketch.level(LEVEL, "green")
    else:
        sketch.box(x.low, x.high, 1, y.high, "red", 0.06)
        sketch.text(x.low, y.high, "Worse than no pooling", "red", "left", dx=5, dy=10)
    for method, ink, shape, line, low, high in zip(METHODS, _INKS, _SHAPES, *heights, strict=True):
        sketch.line(at, line, ink, 3 if ink == "posterior" else 1.6)
        sketch.rules(at, low, at, high, ink)
        sketch.points(at, line, ink, 60, shape=shape, tip=method)
    if not of_coverage:
        for end in (0, -1):
            sketch.label(at[end], heights[0, -1, end] + 0.04, f"{_times(values[-1, end])}×", "posterior")
    # The lines cross and overlap too much to be labelled directly.
    entries = [(f"{sign} {method}", ink) for sign, method, ink in zip("●■✚◆", METHODS, _INKS, strict=True)]
    sketch.key(*entries[:2], line=2)
    sketch.key(*entries[2:])
    return sketch, values[-1]


def _banded(title: str, axis_title: str, scenario: Scenario, by: str, ends: Sequence[str], of_coverage: bool) -> Figure:
    table, resting = (getattr(cached_runs.worlds_of(each), by) for each in (scenario, scenario.at_rest))
    at = np.arange(len(table) // len(METHODS), dtype=float)
    x = axes.Axis(
        axis_title, -0.4, at[-1] + 0.4, ((0.0, ends[0].rpartition(" ")[0]), (at[-1], ends[1].rpartition(" ")[0]))
    )
    sketch, chosen = _lines(title, x, at, table, resting, of_coverage)
    first, last = (end.lower() for end in ends)
    if of_coverage:
        sentence = (
            f"The chosen prior's intervals cover {chosen[0]:.0%} of the time for the {first}, "
            f"and {chosen[-1]:.0%} for the {last}."
        )
    else:
        sentence = (
            f"The chosen prior has {_times(chosen[0])} times no pooling's error for the {first}, and "
            f"{_times(chosen[-1])} times for the {last}. {_WHISKERS}"
        )
    return sketch.figure(sentence, _table(table, "band", "units"))


def by_size(scenario: Scenario, of_coverage: bool = False) -> Figure:
    title = "Are intervals honest at every size?" if of_coverage else "Who gains most?"
    return _banded(title, "Sample size", scenario, "by_size", ("Smallest units", "Largest units"), of_coverage)


def by_extremity(scenario: Scenario, of_coverage: bool = False) -> Figure:
    title = "Are intervals honest for the extremes?" if of_coverage else "Who loses?"
    ends = ("Most typical units", "Most extreme unit")
    return _banded(title, "How unusual the truth is", scenario, "by_extremity", ends, of_coverage)


def by_spread(scenario: Scenario, of_coverage: bool = False) -> Figure:
    table, worlds = cached_runs.spreads_of(scenario)
    resting, _ = cached_runs.spreads_of(scenario.at_rest)
    at, widest = _column(table, "spread")[0], _column(resting, "spread").max()
    title = "Are intervals honest at any spread?" if of_coverage else "When does pooling pay?"
    sketch, chosen = _lines(
        title, axes.Axis("True spread", -0.04 * widest, 1.04 * widest), at, table, resting, of_coverage
    )
    if of_coverage:
        sentence = f"The chosen prior's coverage runs from {chosen.min():.0%} to {chosen.max():.0%}."
    else:
        sentence = (
            f"The chosen prior has {_times(chosen[0])} times no pooling's error when all units are truly alike, and "
            f"{_times(chosen[-1])} times when their spread is {at[-1]:g}. Each point is {worlds:,} worlds. "
            f"{_WHISKERS}"
        )
    return sketch.figure(sentence, _table(table, "spread"))
