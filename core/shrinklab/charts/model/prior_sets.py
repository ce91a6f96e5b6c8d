"""Whole data sets that the prior expects, beside the real one."""

import math

import numpy as np

from shrinklab.analysis.prior_simulation import draw_sets
from shrinklab.charts.drawing import axes, true_sd
from shrinklab.charts.drawing.figure import Figure, Layout
from shrinklab.charts.drawing.sketch import Sketch
from shrinklab.charts.model.forest import drawn_units, picked_note, require_raw_estimates
from shrinklab.models.interface import Model
from shrinklab.priors.scale import Scale
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.support.arrays import Floats
from shrinklab.support.checks import generator
from shrinklab.support.text import number, power_of_ten, rough_percent, sentence_case, setting

HEIGHT = 410
_SETS = 16
_MOST_UNITS = 30
# Beyond this, large points would cover each other, and take most of a frame's time to draw.
_MOST_WITH_LARGE_POINTS = 15
# How far the squeezed axis reaches, in units of the data's scale.
_REACH = 1e150
# Rates this close to 0 or 1 would lie in a corner of an even axis.
_RARE = 0.05
# For rates with no upper bound, the axis ends this many times as far out as its even stretch.
_RATE_REACH = 1e3


def _are_rates(dataset: Dataset) -> bool:
    return dataset.model.support[0] == 0


@remembered(1)
def _even_stretch(dataset: Dataset) -> Scale | None:
    """The centre and half-width of the part of the axis that `_squeeze` leaves nearly linear.

    None for rates that need no squeezing, because a plain axis from 0 to 1 shows them well.
    """
    if not _are_rates(dataset):
        return dataset.scale
    low, high = dataset.extent
    if dataset.model.support[1] == math.inf:
        return Scale(centre=0, size=10.0 ** round(math.log10(high / 2)))
    if high < _RARE or low > 1 - _RARE:
        return Scale(centre=round(low), size=10.0 ** math.floor(math.log10(high - low)))
    return None


def _squeeze(dataset: Dataset, values: Floats) -> Floats:
    """Even near the data and ever tighter far from them, so that sane and absurd sets fit on one chart."""
    if (even := _even_stretch(dataset)) is None:
        return values
    reach = 1e50 * _REACH * even.size
    logs: Floats = np.arcsinh(np.minimum(np.maximum(values - even.centre, -reach), reach) / even.size)
    # A vague prior's values span a hundred powers of ten, so even their logs need squeezing.
    return logs if _are_rates(dataset) else np.arcsinh(logs)


def _rate_axis(dataset: Dataset) -> axes.Axis:
    even, ceiling = _even_stretch(dataset), dataset.model.support[1]
    top = _RATE_REACH * even.size if even and ceiling == math.inf else ceiling
    low, high = _squeeze(dataset, np.array([0.0, top]))
    low, high = low - 0.02 * (high - low), high + 0.02 * (high - low)
    if even is None:
        return axes.Axis(dataset.measure, low, high)
    powers = np.arange(round(math.log10(even.size)), round(math.log10(top)) + 1)
    rates = np.abs(even.centre - np.array([0, *10.0**powers]))
    ticks = tuple(sorted(zip(_squeeze(dataset, rates).tolist(), map(axes.plain, rates), strict=True)))
    return axes.Axis(f"{dataset.measure}, squeezed", low, high, ticks, squeezed=True)


@remembered(1)
def _axis(dataset: Dataset) -> axes.Axis:
    if _are_rates(dataset):
        return _rate_axis(dataset)
    centre, size = dataset.scale.centre, dataset.scale.size
    near = [(value, setting(value)) for value in centre + size * np.array([-5, 0, 5])]
    # Far out, the centre is lost in rounding and the ticks are plain powers of ten.
    power = math.ceil(math.log10(abs(centre) + size))
    far = [
        (sign * 10.0**exponent, "−" * (sign < 0) + power_of_ten(exponent))
        for exponent in (power + 5, max(100, power + 50))
        for sign in (-1, 1)
    ]
    ticks = tuple(sorted((float(_squeeze(dataset, np.array(value))), label) for value, label in near + far))
    title, end = "Log of the ratio" if dataset.ratio else dataset.measure, math.asinh(math.asinh(_REACH))
    return axes.Axis(title, -end, end, ticks, squeezed=True)


def _share_outside(values: Floats, low: float, high: float) -> float:
    return int(np.count_nonzero((values < low) | (values > high))) / values.size


def _mark_impossible(sketch: Sketch, dataset: Dataset, simulated: Floats) -> str:
    """Shades the values that could never be measured, and says how many of the simulated ones are among them."""
    if dataset.possible is None:
        return ""
    x, y, (low, high) = sketch.layout.x, sketch.layout.y, dataset.possible
    for start, end in zip(_squeeze(dataset, np.array([low, high])).tolist(), (x.low, x.high), strict=True):
        sketch.box(start, end, y.low, y.high, "red", 0.07)
        sketch.text((start + end) / 2, 0, "Impossible", "red", bold=True)
    share = _share_outside(simulated, low, high)
    limits = f"{setting(low)} to {setting(high)} {dataset.units}"
    outside = "all" if share == 1 else rough_percent(share)
    return f" Only {limits} is possible, yet {outside} of these values lie outside." if share else ""


def _write_sd(log_sd: float) -> str:
    return (
        number(math.exp(log_sd), 2)
        if abs(log_sd) < 9 or log_sd == -math.inf
        else power_of_ten(round(log_sd / math.log(10)))
    )


@remembered(1)
def _drawn_model(dataset: Dataset) -> Model:
    return dataset.model.restricted(drawn_units(dataset, _MOST_UNITS))


def prior_sets(scenario: Scenario) -> Figure:
    dataset, units = scenario.fitted_dataset, drawn_units(scenario.fitted_dataset, _MOST_UNITS)
    require_raw_estimates(dataset)
    # Evenly spaced quantiles of the spread make a few rows a fair sample of the whole prior.
    drawn = draw_sets(_drawn_model(dataset), scenario.priors, (np.arange(_SETS) + 0.5) / _SETS, generator(3))
    layout = Layout(
        f"What {dataset.nouns} does this prior expect?",
        f"The real {dataset.nouns}, and sets of {dataset.nouns} simulated from the prior, one set to a row",
        _axis(dataset),
        axes.rows(_SETS + 1.6),
        HEIGHT,
        left=70,
        right=58,
    )
    sketch, rows = Sketch(layout), np.arange(_SETS) + 1.6
    real, sets = _squeeze(dataset, dataset.raw.estimate[units]), _squeeze(dataset, drawn["y"])
    if np.isfinite(real).any():
        sketch.box(np.fmin.reduce(real), np.fmax.reduce(real), layout.y.low, layout.y.high, "data", 0.13)
    impossible = _mark_impossible(sketch, dataset, drawn["y"])
    sketch.points(real, 0, "data", 60, hollow=True, tip=[dataset.data.labels[unit] for unit in units])
    sketch.margin("left", 0, "Real data", bold=True)
    sketch.margin("left", rows[0], "Made up", ink="prior", bold=True)
    sketch.rules(np.fmin.reduce(sets), rows, np.fmax.reduce(sets), rows, "prior", 1, opacity=0.5)
    spots = sets.ravel("F"), rows.repeat(len(units))
    if len(units) > _MOST_WITH_LARGE_POINTS:
        sketch.dots(*spots, "prior")
    else:
        sketch.points(*spots, "prior", 55, opacity=0.7)
    if dataset.model.spread_is_sd:
        sds = [_write_sd(log_sd) for log_sd in drawn["log_spread"].tolist()]
    else:
        # The SD that a spread gives depends on the mean rate, which differs from set to set. So it is measured.
        sds = [_write_sd(math.log(sd) if sd else -math.inf) for sd in drawn["theta"].std(axis=0)]
    sketch.margin("right", rows, sds, ink="prior")
    heading = "True SD" if dataset.model.spread_word == "SD" else dataset.model.spread_word.capitalize()
    sketch.margin("right", 0.4, heading, ink="prior", bold=True)
    large = float(axes.spreads(dataset).at(1))
    chance = 1 - float(scenario.priors.spread.cdf_at_log(np.log(large)))
    off_chart = _share_outside(sets, layout.x.low, layout.x.high)
    sentence = f"Each orange row is a set of {dataset.nouns} made up from the prior alone."
    if sketch.layout.x.squeezed:
        sentence += " The axis is squeezed ever harder away from the real data (grey band)."
    sentence += impossible
    if chance > 0.005:
        limit = axes.plain(float(f"{true_sd.of_spread(dataset, large):.2g}")) + true_sd.at_pooled_rate(dataset)
        sentence += f" The prior gives {rough_percent(chance)} to the {dataset.shown_spread_name} being above {limit}."
    if off_chart and not impossible:
        sentence += f" {rough_percent(off_chart).capitalize()} of these values are off the chart."
    elif chance <= 0.005 and not impossible:
        sentence += " Could the real row pass for one of them?"
    table = {
        sentence_case(dataset.meaning("mu")): drawn["mu"],
        heading: sds,
        "Lowest": np.fmin.reduce(drawn["y"]),
        "Highest": np.fmax.reduce(drawn["y"]),
    }
    return sketch.figure(sentence + picked_note(dataset, units), table)
