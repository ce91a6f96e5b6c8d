"""A step's controls as a page with no server can offer them, and what it says of those that it cannot."""

from dataclasses import dataclass, field, replace

import numpy as np

from shrinklab.charts import guess
from shrinklab.lessons.lesson import Scene, controls_for
from shrinklab.lessons.stage import Stage
from shrinklab.player import positions
from shrinklab.priors.scale import round_up
from shrinklab.report.watched_conclusion import Watch, quantities
from shrinklab.scenario import Scenario, dragged_rows
from shrinklab.scenario.menus import Menu, menu
from shrinklab.scenario.settings import CONTROLS
from shrinklab.scenario.sliders import Slider, sliders
from shrinklab.support.errors import InputError
from shrinklab.support.text import setting

# Of a step's positions at their fewest: every option of its menus, and three steps of each slider.
MOST_COMBINATIONS = 300
_USUAL_CHANCES = (0.5, 0.8, 0.9, 0.95, 0.99)
_OWN_PRIORS = "This step's priors"


@dataclass
class Offer:
    """What `Recording` is to save of a stage, and a sentence for each control that falls short of the app's."""

    controls: list[str | Slider | Menu] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def _presets(scenario: Scenario) -> Menu:
    presets, chosen = scenario.presets, scenario.preset or _OWN_PRIORS
    options = {name: name for name in (*presets, chosen)}
    return Menu("preset", "Preset", options, chosen, lambda now, name: now.with_priors(presets[name]))


def _quantities(scenario: Scenario) -> Menu:
    def choose(now: Scenario, key: str) -> Scenario:
        # Each quantity has a threshold of its own, so the old one must go.
        return now.with_settings(quantity=key, threshold=None)

    options = quantities(scenario.fitted_dataset)
    return Menu("quantity", CONTROLS["quantity"].label, options, Watch.of(scenario).key, choose)


def _thresholds(scenario: Scenario) -> Menu:
    """The app has a box that takes any number. This is a menu of a few around the step's own."""
    watch = Watch.of(scenario)
    if watch.is_share:
        near = list(_USUAL_CHANCES)
    elif watch.is_ratio or watch.key == "spread":
        near = [watch.threshold * times for times in (0.5, 0.8, 1.25, 2)]
    else:
        gap = 0.1 if watch.key == "effect_size" else round_up((watch.resolution or scenario.dataset.scale.size) / 4)
        near = [watch.threshold + gap * steps for steps in (-2, -1, 1, 2)]
    chosen = f"{watch.threshold:.12g}"
    options = {key: setting(float(key)) for key in sorted({chosen, *(f"{each:.12g}" for each in near)}, key=float)}
    return Menu("threshold", "Threshold", options, chosen, lambda now, key: now.with_settings(threshold=float(key)))


def _raw_estimate(scene: Scene) -> Slider:
    """Every combination of dragged marks would be far too many, so only the first highlighted estimate can move."""
    dataset, axis = scene.scenario.dataset, scene.figure.layout.x
    name = f"row{next(iter(scene.focus.units), 0)}_estimate"
    if not (spot := dragged_rows.spots(dataset).get(name)):
        raise InputError("only a highlighted estimate can be moved here, and the step has none")
    step = round_up((axis.high - axis.low) / 16)
    steps = np.arange(np.ceil(axis.low / step), np.floor(axis.high / step) + 1)
    words = f"Raw estimate of “{dataset.data.labels[spot.unit][:30]}”"
    # With the key of the step's control, the page shows a slider as well as the mark to drag. Ratios and rates get no
    # slider, since its number would be a log, or a rate that no whole count gives.
    key = name if dataset.ratio or dataset.model.raw_columns.per else dragged_rows.CONTROL
    return Slider(key, words, words, tuple(float(f"{each * step:.12g}") for each in steps), (name,))


def _saveable(key: str, stage: Stage) -> Slider | Menu:
    """Raises `InputError`, with the reason, if the control cannot be saved."""
    scenario = stage.scene.scenario
    if key == dragged_rows.CONTROL:
        return _raw_estimate(stage.scene)
    if key == "threshold" and "quantity" in stage.controls:
        raise InputError("its values depend on the conclusion that is watched")
    own = {"preset": _presets, "quantity": _quantities, "threshold": _thresholds}.get(key)
    if not (found := own(scenario) if own else sliders(scenario).get(key) or menu(scenario, key)):
        raise InputError("it has no fixed steps")
    if isinstance(found, Menu) and len(found.options) > positions.MOST_OPTIONS:
        raise InputError(f"it has over {positions.MOST_OPTIONS} options")
    return found


def offer(stage: Stage) -> Offer:
    """The step's controls, in its order for as long as there is room, and whatever its chart lets the user drag.

    >>> from shrinklab.lessons.library import built_in
    >>> slider, threshold = offer(Stage(built_in()["robust"].steps[2], revealed=True)).controls
    >>> slider, list(threshold.options)
    ('mean.sd', ['0.5', '0.8', '0.9', '0.95', '0.99'])
    """
    scenario, found, taken, combinations = stage.scene.scenario, Offer(), set[str](), 1
    # What is dragged on the chart itself comes first, since the chart would still invite a drag if it were left out.
    on_chart = positions.movable(replace(stage.view(), groups=()), scenario)
    for key in dict.fromkeys((*on_chart, *stage.controls)):
        if key == guess.FIELD:
            found.controls.append(key)
            continue
        try:
            control = _saveable(key, stage)
            fields = set(control.fields if isinstance(control, Slider) else ())
            fewest = positions.FEWEST_STEPS if isinstance(control, Slider) else len(control.options)
            if fields & taken:
                raise InputError("another control sets the same number")
            if combinations * fewest > MOST_COMBINATIONS:
                raise InputError("the step has too many controls")
        except InputError as error:
            name = controls_for(scenario)[key]
            found.remarks.append(f"“{name}” is only in the shrinklab app. It could not be saved, because {error}.")
            continue
        taken, combinations = taken | fields, combinations * fewest
        # By its key, a slider gets the steps of whichever prior a menu has chosen.
        found.controls.append(key if key in sliders(scenario) else control)
        if key == dragged_rows.CONTROL:
            label = scenario.dataset.data.labels[stage.scene.focus.units[0] - 1][:30]
            found.remarks.append(
                f"Here only the ○ of “{label}” can be moved. Dragging the rest needs the shrinklab app."
            )
    return found
