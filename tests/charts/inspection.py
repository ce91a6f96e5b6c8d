"""What must hold of every chart: it shows its subject, loses no mark, and draws what its sentence quotes."""

import json
import math
import re
from unittest import mock

import numpy as np

from shrinklab import charts
from shrinklab.charts.drawing.figure import INKS
from shrinklab.charts.drawing.sketch import Sketch
from shrinklab.charts.drawing.spec import specification

NOT_A_NUMBER = re.compile(r"\b(nan|inf|undefined|None)\b(?! is above| of these)")

# For each chart, the layers and inks of the marks that it exists to show.
_SUBJECTS = {
    "raw_estimates": "points data",
    "observations": "dots data, rules red",
    "line": "points posterior, points data, lines posterior",
    "shrinkage": "points posterior, points green, rules green",
    "shrinkage_by_size estimates_by_size comparison leave_one_out most_influential": "points posterior",
    "borrowing": "points data",
    "dial": "lines data, points posterior, shapes posterior",
    "spread spread_magnified mean difference effect_size": "lines posterior, shapes posterior, points posterior",
    "mean_prior": "lines prior, points prior",
    "prediction": "lines posterior, lines green",
    "one_unit": "lines data, lines prior, lines posterior, points data, points prior, points posterior",
    "conditional_means conditional_sds": "lines posterior, points posterior",
    "hyperparameters": "points red",
    "against_raw": "points posterior, lines data",
    "empirical_bayes": "points red, points posterior",
    "largest": "lines posterior, lines green",
    "centred_funnel non_centred_funnel": "lines posterior, dots data",
    "james_stein": "points red, points data, points posterior, points green",
    "prior_sets": "points|dots prior",
    "league_table replicated_data": "points data, points posterior, rules posterior",
    "chance_highest chance_lowest test_quantities": "shapes posterior",
    "prior_joint": "dots prior",
    "posterior_joint": "dots posterior",
    "both_models_joint both_models_difference": "lines red",
    "headline_path shrinkage_path sweep as_sd as_variance as_precision as_shrinkage": "lines posterior",
    "map": "cells, points prior",
    "power_scaling": "rules prior, rules data",
    "traces": "lines data, shapes posterior",
    "histogram": "shapes data, lines posterior",
    "autocorrelation": "lines data",
    "running_means": "lines data, rules posterior",
    "repeats": "points data, rules posterior, rules red",
    "funnel": "dots data, rules posterior",
    "path": "lines data, points red",
    "conditional": "lines green, rules red",
    "one_world ranks batters": "points green, points data, points posterior",
    "errors": "rules data, rules red",
    "coverage": "points posterior, points red",
    "errors_by_size errors_by_extremity errors_by_spread": "lines posterior, points posterior, points red",
    "coverage_by_size coverage_by_extremity coverage_by_spread": "lines posterior, points posterior, points red",
}
SUBJECTS = {name: marks.split(", ") for names, marks in _SUBJECTS.items() for name in names.split()}

_N = r"(−?\d[\d,]*(?:\.\d+)?(?: × 10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?%?)"
_INTERVAL = rf"interval (?:is |was |for its true value is )?{_N} to {_N}"
# For each chart, the axis that its sentence quotes from, the single values quoted, and the ends of intervals quoted.
QUOTES = {
    "shrinkage": ("x", rf"from {_N} to {_N}", None),
    "shrinkage_by_size": ("y", rf"(?:b =|has|b,) {_N}", None),
    "estimates_by_size": ("y", rf"from {_N} to {_N}", None),
    "dial": ("y", rf"one estimate, {_N}", None),
    "spread": ("x", rf"median (?:is|of) {_N}", _INTERVAL),
    **dict.fromkeys(("mean", "difference", "effect_size"), ("x", rf"about {_N}", _INTERVAL)),
    "both_models_difference": ("x", rf": {_N} \(", _INTERVAL),
    "league_table": ("x", None, rf"from {_N} to {_N}"),
    "mean_prior": ("x", None, rf"from {_N} to {_N}"),
    "prediction": ("x", None, _INTERVAL),
    **dict.fromkeys(("headline_path", "shrinkage_path"), ("y", rf"from {_N} to {_N}", None)),
    "sweep": ("y", rf": {_N}, (?:above|below) the threshold of {_N}", rf"between {_N} and {_N}"),
    **dict.fromkeys(("leave_one_out", "most_influential"), ("x", rf"from {_N} to {_N}", None)),
    **{f"as_{way}": ("x", rf"below {_N}", None) for way in ("sd", "variance", "precision", "shrinkage")},
    "histogram": ("x", None, rf"is {_N}"),
    "running_means": ("y", rf"(?:give|is) {_N}", None),
    "centred_funnel": ("y", rf"below {_N}", None),
    "conditional_means": ("y", rf"from {_N} to {_N}", None),
    "conditional_sds": ("y", rf"from {_N} to {_N}", None),
    "largest": ("x", rf"about {_N}", _INTERVAL),
    "funnel": ("y", rf"below {_N}", None),
    "repeats": ("x", rf"(?:exact|published) {_N}", None),
    "coverage": ("x", rf"(?:truth|manages) {_N}", None),
    **dict.fromkeys(("coverage_by_size", "coverage_by_extremity", "coverage_by_spread"), ("y", rf" {_N}", None)),
}
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ",")
# A triangle may stand this share of an axis from the spot where its mark leaves.
_NEAR = 0.08
_PIXEL = 0.002


def read_number(text):
    """A number as the app writes it, and half a unit in its last place."""
    digits, _, power = text.translate(_SUPERSCRIPTS).removesuffix("%").partition(" × 10")
    unit = 10.0 ** int(power or 0) / (100 if text.endswith("%") else 1)
    return float(digits) * unit, 0.5 * unit / 10 ** len(digits.partition(".")[2])


def shares(layout, x, y):
    with np.errstate(over="ignore"):
        across, up = (
            (np.asarray(at) - axis.low) / (axis.high - axis.low) for at, axis in ((x, layout.x), (y, layout.y))
        )
    return np.array(np.broadcast_arrays(across, up)).reshape(2, -1)


def _spots(figure, layer, ink=None):
    """Where a layer's marks, or both ends of each, lie as shares of the axes."""
    table = figure.marks[layer]
    ends = [("x", "y"), ("x2", "y2")][: 1 + ("x2" in table.column_names)]
    rows = slice(None) if ink is None else table["ink"].to_numpy() == INKS.index(ink)
    return np.hstack([shares(figure.layout, table[x].to_numpy()[rows], table[y].to_numpy()[rows]) for x, y in ends])


def _inside(spots):
    return (np.abs(spots - 0.5) <= 0.5 + _PIXEL).all(axis=0)


def triangles(figure, layer="points", ink=None):
    """Where the triangles at the edge are."""
    table = figure.marks[layer]
    rows = np.array([shape.startswith("triangle") for shape in table["shape"].to_pylist()], dtype=bool)
    if ink:
        rows &= table["ink"].to_numpy() == INKS.index(ink)
    return _spots(figure, layer)[:, rows]


def assert_shows_its_subject(name, figure):
    for layer, *ink in map(str.split, SUBJECTS[name]):
        seen = any(each in figure.layers and _inside(_spots(figure, each, *ink)).any() for each in layer.split("|"))
        assert seen or (ink and triangles(figure, ink=ink[0]).size), f"no {ink} {layer}"


def assert_loses_nothing(figure, asked):
    """`asked` holds the layer, positions and style of each part that the chart asked to have drawn."""
    for layer, ends, style in asked:
        spots = np.hstack([shares(figure.layout, *end) for end in zip(ends[::2], ends[1::2], strict=True)])
        lost = spots[:, ~_inside(spots) & ~np.isnan(spots).any(axis=0)]
        if lost.size:
            assert not layer.endswith(("texts", "cells")), f"{layer} off the chart"
            ink = INKS[style["ink"]] if layer.endswith("points") else None
            marked = triangles(figure, "points", ink)
            distances = np.abs(np.clip(lost, 0, 1)[:, :, None] - marked[:, None]).max(axis=0)
            assert (distances.min(axis=1, initial=1) < _NEAR).all(), f"{layer} leave the chart unmarked"
    assert _inside(np.nan_to_num(_spots(figure, "points"))).all()


def _is_drawn(figure, channel, text, needs_value):
    axis, index = getattr(figure.layout, channel), "xy".index(channel)
    value, rounding = read_number(text)
    ends = np.array([value - rounding, value + rounding])
    low, high = np.sort(axis.share(np.log(np.maximum(ends, 1e-300)) if axis.ratio else ends))
    spots = np.hstack([_spots(figure, layer) for layer in ("points", "rules")])
    if high >= -_PIXEL and low <= 1 + _PIXEL and ((spots[index] > low - _PIXEL) & (spots[index] < high + _PIXEL)).any():
        return True
    if (low >= 0 and high <= 1) or not (np.abs(triangles(figure)[index] - (high > 1)) < _NEAR).any():
        return False
    # Off the chart, its value must be beside a triangle, or in that triangle's tooltip where there was no room.
    words = " ".join(figure.marks["texts"]["text"].to_pylist() + figure.marks["points"]["tip"].to_pylist())
    written = map(read_number, re.findall(_N, words))
    return not needs_value or any(math.isclose(value, each, abs_tol=rounding + slack) for each, slack in written)


def quoted(name, sentence):
    """Each figure that the sentence reads off an axis: the axis, the figure, and whether it is a single value."""
    channel, *patterns = QUOTES.get(name, ("x",))
    return [
        (channel, text, single)
        for pattern, single in zip(patterns, (True, False), strict=False)
        for match in (re.finditer(pattern, sentence) if pattern else ())
        for text in match.groups()
    ]


def sketched(draw):
    """The figure that `draw` returns, and every mark that it asked for."""
    asked, finish = [], Sketch.figure

    def record(sketch, *args):
        asked.extend((name, *part[1:]) for name, layer in sketch._layers().items() for part in layer.parts)
        return finish(sketch, *args)

    with mock.patch.object(Sketch, "figure", record):
        return draw(), asked


def inspect(name, scenario):
    """Draws a chart, checks it and returns it."""
    figure, asked = sketched(lambda: charts.CHARTS[name](scenario))
    try:
        json.dumps(specification(figure.layout), allow_nan=False)
        assert figure.layout.x.low != figure.layout.x.high and figure.layout.y.low != figure.layout.y.high
        labels = " ".join(figure.marks["texts"]["text"].to_pylist())
        assert not NOT_A_NUMBER.search(f"{figure.sentence} {labels}"), labels
        assert_shows_its_subject(name, figure)
        assert_loses_nothing(figure, asked)
        for channel, text, single in quoted(name, figure.sentence):
            assert _is_drawn(figure, channel, text, single), f"{text} is quoted but not drawn"
    except AssertionError as error:
        error.add_note(f"{name}: {scenario.dataset.key} {scenario.priors} {scenario.settings.changed()}")
        error.add_note(figure.sentence)
        raise
    return figure


def rows_sent(layer):
    """A layer of a frame as browser/painter.js reads it."""
    styles = [
        {name: value[at] if isinstance(value, list) else value for name, value in style.items()}
        for count, style in layer["parts"]
        for at in range(count)
    ]
    return [style | {end: layer[end][at] for end in layer.keys() - {"parts"}} for at, style in enumerate(styles)]
