"""Why some units shrink more than others: how much data each has."""

import numpy as np

from shrinklab.charts.drawing import axes
from shrinklab.charts.drawing.figure import Figure, Layout
from shrinklab.charts.drawing.sketch import Sketch, shorten
from shrinklab.charts.focusing import highlight_points, highlighted
from shrinklab.charts.model.forest import WHAT_B_IS, Units, picked_note, shrunken
from shrinklab.report.estimates import estimate
from shrinklab.report.headline import shrinkage
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset
from shrinklab.support.arrays import Floats
from shrinklab.support.text import number, setting

HEIGHT = 380


def _size_axis(dataset: Dataset) -> axes.Axis:
    sizes = _drawn_sizes(dataset)[~dataset.weightless]
    name = dataset.model.sizes.name.capitalize()
    return axes.logarithmic(f"{name} (log axis)", sizes.min() / 1.3, sizes.max() * 1.3)


def _drawn_sizes(dataset: Dataset) -> Floats:
    """A log axis has no zero, so a unit with no trials is drawn just below one."""
    return np.where(dataset.sizes > 0, dataset.sizes, 0.7)


def by_size(scenario: Scenario) -> Figure:
    dataset, units = scenario.fitted_dataset, Units.of(scenario)
    alt = f"Each {dataset.noun}'s shrinkage against how much data it has"
    y = axes.shares("Shrinkage b", -0.03, 1.05)
    sketch = Sketch(Layout("Less data, more shrinkage", alt, _size_axis(dataset), y, HEIGHT, left=62))
    sizes = _drawn_sizes(dataset)[units.positions]
    if pin := scenario.pinned_posterior:
        pinned = shrinkage(dataset, pin.priors)[units.positions]
        sketch.points(sizes, pinned, "pinned", 60, shape="diamond", hollow=True, tip=units.labels)
    highlight_points(sketch, scenario, units.positions, sizes, units.b)
    sketch.points(sizes, units.b, "posterior", 70, opacity=0.8, tip=units.labels)
    # The sentence quotes the two furthest apart, among the highlighted units if there are two.
    among = np.flatnonzero(np.isin(units.positions, scenario.focus.positions) | (len(scenario.focus.units) < 2))
    most, least = int(among[units.b[among].argmax()]), int(among[units.b[among].argmin()])
    for unit in {most, least} - set(highlighted(scenario.focus, units.positions)):
        sketch.label(sizes[unit], units.b[unit] + 0.01, shorten(units.labels[unit]), "posterior")
    actual = dataset.sizes[units.positions]
    if actual[most] == actual[least]:
        who = "All" if len(among) == len(actual) else "Those highlighted"
        sentence = f"{who} have the same amount of data, so all have the same b, {units.b[most]:.0%}."
    else:
        name, write = dataset.model.sizes.name, setting if dataset.model.sizes.more_is_more else number
        sentence = (
            f"“{units.labels[most]}” ({name} {write(actual[most])}) has b = {units.b[most]:.0%}; "
            f"“{units.labels[least]}” ({name} {write(actual[least])}) has {units.b[least]:.0%}."
        )
    table = {"Label": units.labels, "Size or standard error": actual, "Shrinkage b": units.b}
    return sketch.figure(
        f"{WHAT_B_IS.format(dataset.model.target_name)} {sentence}{picked_note(dataset, units.positions)}", table
    )


def funnel(scenario: Scenario) -> Figure:
    dataset, units = scenario.fitted_dataset, Units.of(scenario)
    alt = "Raw and shrunken estimates against how much data each has"
    y = axes.effects(dataset)
    layout = Layout("Where do the extremes come from?", alt, _size_axis(dataset), y, HEIGHT, left=62, key_lines=1)
    sketch, sizes, raw = Sketch(layout), _drawn_sizes(dataset)[units.positions], units.raw[0]
    # A nudge sideways keeps units of equal size from hiding each other. The sine is a scatter that never changes.
    nudges = np.sin(2.4 * units.positions) * ~dataset.weightless[units.positions]
    sizes = sizes * 10 ** ((layout.x.high - layout.x.low) * 0.012 * nudges)
    # On a line each unit has a target of its own, which one level would misstate.
    if not scenario.priors.slope:
        sketch.level(estimate(dataset, scenario.priors, "mu").centre, "posterior")
    sketch.rules(sizes, raw, sizes, units.fitted[0], "data", 1, opacity=0.45)
    # The highest and the lowest, which the sentence quotes, are drawn a little larger.
    areas = np.where((raw == np.fmin.reduce(raw)) | (raw == np.fmax.reduce(raw)), 75, 40)
    sketch.points(sizes, raw, "data", areas - 4, hollow=True, tip=units.labels)
    if pin := scenario.pinned_posterior:
        sketch.points(
            sizes,
            shrunken(dataset, pin.priors, scenario.focus.positions)[0],
            "pinned",
            36,
            shape="diamond",
            hollow=True,
        )
    sketch.points(sizes, units.fitted[0], "posterior", areas, tip=units.labels)
    sketch.unit_key(pin is not None)
    if np.isnan(raw).all():
        return sketch.figure(f"No {dataset.noun} has a raw estimate.", units.table())
    highest, lowest = int(np.nanargmax(raw)), int(np.nanargmin(raw))
    highlight_points(sketch, scenario, units.positions, sizes, raw)
    for unit in {highest, lowest} - set(highlighted(scenario.focus, units.positions)):
        sketch.label(sizes[unit], raw[unit], shorten(units.labels[unit]), "data")
    sentence = (
        f"The highest raw estimate is “{units.labels[highest]}”, which moves {units.move(highest)}; "
        f"the lowest is “{units.labels[lowest]}”, which moves {units.move(lowest)} ({units.statistic}s)."
    )
    return sketch.figure(sentence + picked_note(dataset, units.positions), units.table())
