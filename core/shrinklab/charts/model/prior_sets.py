"""Whole data sets that the prior expects, beside the real one."""

import math

import numpy as np

from shrinklab.analysis.prior_simulation import draw_sets
from shrinklab.charts.drawing import axes, true_sd
from shrinklab.charts.drawing.figure import Figure, Layout
from shrinklab.charts.drawing.sketch import Backdrop, FigureColumns, Sketch
from shrinklab.charts.model.forest import drawn_units, picked_note, require_raw_estimates
from shrinklab.models.interface import Model
from shrinklab.priors.scale import Scale
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.support.arrays import Floats
from shrinklab.support.text import number, power_of_ten, rough_percent, sentence_case, setting

HEIGHT = 410
_SETS = 16
_ROWS = np.arange(_SETS) + 1.6
# Evenly spaced quantiles of the spread make a few rows a fair sample of the whole prior.
_SPREAD_LEVELS = (np.arange(_SETS) + 0.5) / _SETS
_SEED = np.random.SeedSequence(3)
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


def _say_impossible(dataset: Dataset, simulated: Floats) -> str:
    """How many of the simulated values could never be measured."""
    if dataset.possible is None or not (share := _share_outside(simulated, *dataset.possible)):
        return ""
    limits = f"{' to '.join(map(setting, dataset.possible))} {dataset.units}"
    return (
        f" Only {limits} is possible, yet {'all' if share == 1 else rough_percent(share)} of these values lie outside."
    )


def _write_sd(log_sd: float) -> str:
    return (
        number(math.exp(log_sd), 2)
        if abs(log_sd) < 9 or log_sd == -math.inf
        else power_of_ten(round(log_sd / math.log(10)))
    )


@remembered(1)
def _drawn_model(dataset: Dataset) -> Model:
    return dataset.model.restricted(drawn_units(dataset, _MOST_UNITS))


def _heading(dataset: Dataset) -> str:
    return "True SD" if dataset.model.spread_word == "SD" else dataset.model.spread_word.capitalize()


@remembered(1)
def _backdrop(dataset: Dataset) -> Backdrop:
    """The real data, and a shade over the values that could never be measured."""
    require_raw_estimates(dataset)
    units, x, y = drawn_units(dataset, _MOST_UNITS), _axis(dataset), axes.rows(_SETS + 1.6)
    title = f"What {dataset.nouns} does this prior expect?"
    alt = f"The real {dataset.nouns}, and sets of {dataset.nouns} simulated from the prior, one set to a row"
    sketch = Sketch(Layout(title, alt, x, y, HEIGHT, left=70, right=58))
    real = _squeeze(dataset, dataset.raw.estimate[units])
    if np.isfinite(real).any():
        sketch.box(np.fmin.reduce(real), np.fmax.reduce(real), y.low, y.high, "data", 0.13)
    if dataset.possible:
        for start, end in zip(_squeeze(dataset, np.array(dataset.possible)).tolist(), (x.low, x.high), strict=True):
            sketch.box(start, end, y.low, y.high, "red", 0.07)
            sketch.text((start + end) / 2, 0, "Impossible", "red", bold=True)
    sketch.points(real, 0, "data", 60, hollow=True, tip=[dataset.data.labels[unit] for unit in units])
    sketch.margin("left", 0, "Real data", bold=True)
    sketch.margin("left", _ROWS[0], "Made up", ink="prior", bold=True)
    sketch.margin("right", 0.4, _heading(dataset), ink="prior", bold=True)
    return sketch.backdrop(*["dots"] * (len(units) > _MOST_WITH_LARGE_POINTS))


@remembered(1)
def _large_spread(dataset: Dataset) -> tuple[Floats, str]:
    """The log of the spread at the end of its axis, and that spread in words."""
    large = float(axes.spreads(dataset).at(1))
    return np.log(large), axes.plain(float(f"{true_sd.of_spread(dataset, large):.2g}")) + true_sd.at_pooled_rate(
        dataset
    )


def _sentence(scenario: Scenario, x: axes.Axis, simulated: Floats, placed: Floats) -> str:
    dataset = scenario.fitted_dataset
    (log_large, limit), impossible = _large_spread(dataset), _say_impossible(dataset, simulated)
    chance = 1 - float(scenario.priors.spread.cdf_at_log(log_large))
    sentence = f"Each orange row is a set of {dataset.nouns} made up from the prior alone."
    if x.squeezed:
        sentence += " The axis is squeezed ever harder away from the real data (grey band)."
    sentence += impossible
    if chance > 0.005:
        sentence += f" The prior gives {rough_percent(chance)} to the {dataset.shown_spread_name} being above {limit}."
    if not impossible and (off_chart := _share_outside(placed, x.low, x.high)):
        sentence += f" {rough_percent(off_chart).capitalize()} of these values are off the chart."
    elif chance <= 0.005 and not impossible:
        sentence += " Could the real row pass for one of them?"
    return sentence + picked_note(dataset, drawn_units(dataset, _MOST_UNITS))


def prior_sets(scenario: Scenario) -> Figure:
    dataset = scenario.fitted_dataset
    sketch = _backdrop(dataset)()
    drawn = draw_sets(_drawn_model(dataset), scenario.priors, _SPREAD_LEVELS, np.random.default_rng(_SEED))
    sets = _squeeze(dataset, drawn["y"])
    sketch.rules(np.fmin.reduce(sets), _ROWS, np.fmax.reduce(sets), _ROWS, "prior", 1, opacity=0.5)
    spots = sets.ravel("F"), _ROWS.repeat(len(sets))
    if len(sets) > _MOST_WITH_LARGE_POINTS:
        sketch.dots(*spots, "prior")
    else:
        sketch.points(*spots, "prior", 55, opacity=0.7)
    if dataset.model.spread_is_sd:
        sds = [_write_sd(log_sd) for log_sd in drawn["log_spread"].tolist()]
    else:
        # The SD that a spread gives depends on the mean rate, which differs from set to set. So it is measured.
        sds = [_write_sd(math.log(sd) if sd else -math.inf) for sd in drawn["theta"].std(axis=0).tolist()]
    sketch.margin("right", _ROWS, sds, ink="prior")

    def table() -> FigureColumns:
        ends = {"Lowest": np.fmin.reduce(drawn["y"]), "Highest": np.fmax.reduce(drawn["y"])}
        return {sentence_case(dataset.meaning("mu")): drawn["mu"], _heading(dataset): sds, **ends}

    return sketch.figure(_sentence(scenario, sketch.layout.x, drawn["y"], sets), table)
