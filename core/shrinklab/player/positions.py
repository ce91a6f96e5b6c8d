"""Every position that a view's controls can take in a page with no server."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from shrinklab import charts
from shrinklab.charts import guess
from shrinklab.player.description import controls_of
from shrinklab.player.view import View
from shrinklab.scenario import Scenario
from shrinklab.scenario.menus import Menu, menu
from shrinklab.scenario.sliders import Slider, field_values, sliders
from shrinklab.support.errors import InputError

MOST_OPTIONS = 12
# A slider's ends, and where it stands.
FEWEST_STEPS = 3

Values = dict[str, float]
Controls = Sequence[str | Slider | Menu]


@dataclass(frozen=True)
class Grid:
    """The positions of some sliders, under one choice from each menu.

    Attributes:
        scenario: Where the controls stand at first.
        sliders: With only the steps that are saved, among which is the one where each stands.
        menus: Each with this grid's choice.
    """

    scenario: Scenario
    sliders: tuple[Slider, ...]
    menus: tuple[Menu, ...]

    @property
    def start(self) -> Values:
        """The fields that can move, as they stand."""
        values = field_values(self.scenario)
        return {field: values[field] for slider in self.sliders for field in slider.fields}

    def positions(self, still: Collection[str] = ()) -> Iterator[Values]:
        """Every combination of steps. The sliders that show the fields in `still` stay at their start."""
        start = self.start

        def steps(slider: Slider) -> list[Values]:
            # A slider that sets two fields may start with them unequal, which is none of its steps.
            own = {field: start[field] for field in slider.fields}
            moved = (
                [] if slider.fields[0] in still else [dict.fromkeys(slider.fields, value) for value in slider.values]
            )
            return moved + [own] * (own not in moved)

        for changes in product(*map(steps, self.sliders)):
            yield {field: value for change in changes for field, value in change.items()}

    def __len__(self) -> int:
        return math.prod(len(slider.values) for slider in self.sliders)

    def within(self, most: int) -> "Grid":
        """With steps taken from the finest slider until there are at most this many positions, or none can be spared.

        A guess keeps all its steps, since its marker stops at each.
        """
        counts = {slider.key: len(slider.values) for slider in self.sliders}
        while math.prod(counts.values()) > most and (
            spare := [key for key, count in counts.items() if count > FEWEST_STEPS and key != guess.FIELD]
        ):
            counts[max(spare, key=counts.__getitem__)] -= 1
        start = self.start
        thinned = (_thinned(slider, counts[slider.key], start[slider.fields[0]]) for slider in self.sliders)
        return replace(self, sliders=tuple(thinned))


def _thinned(slider: Slider, count: int, kept: float) -> Slider:
    """Nearly even steps on either side of the one that is kept, out to both ends."""
    at, last = slider.values.index(kept), len(slider.values) - 1
    if count > last:
        return slider
    below = min(max(round((count - 1) * at / last), at > 0), count - 1 - (at < last))
    steps = np.r_[np.linspace(at, 0, below + 1), np.linspace(at, last, count - below)]
    return replace(slider, values=tuple(slider.values[step] for step in np.unique(steps.round().astype(int))))


def _guesses(view: View, scenario: Scenario) -> Slider:
    """The positions at which browser/drag.js lets a marker stop."""
    if not view.marker:
        raise InputError("This view has no guess to drag.")
    layout = charts.figure(view.content.charts[0], replace(scenario, guess=0.0, focus=view.focus)).layout
    ruler = guess.Ruler(getattr(layout, view.marker.axis))
    low, high = sorted((ruler.axis.low / ruler.step, ruler.axis.high / ruler.step))
    values = tuple(float(f"{steps * ruler.step:.14g}") for steps in range(math.ceil(low), math.floor(high) + 1))
    return Slider(guess.FIELD, "", "", values, (guess.FIELD,))


def _grid(view: View, scenario: Scenario, keys: Sequence[str], own: Sequence[Slider], menus: tuple[Menu, ...]) -> Grid:
    offered, values = dict(sliders(scenario)), field_values(scenario)
    if guess.FIELD in keys:
        offered[guess.FIELD] = _guesses(view, scenario)
    chosen = [offered[key] for key in keys if key in offered] + list(own)
    fields = [field for slider in chosen for field in slider.fields]
    if len(set(fields)) < len(fields):
        raise InputError("Two of these sliders set the same number. Choose one of them.")
    # A typed value may lie between a slider's steps.
    full = (replace(each, values=tuple(sorted({*each.values, values[each.fields[0]]}))) for each in chosen)
    return Grid(scenario, tuple(full), menus)


def handled(view: View, scenario: Scenario) -> list[str]:
    """The keys of the sliders that pointing at the view's charts moves.

    >>> from shrinklab.scenario import catalogue
    >>> handled(View((("map",),)), Scenario.default(catalogue.load("aspirin")))
    ['spread.shape', 'spread.rate']
    """
    keys = []
    for name in view.content.charts:
        with suppress(InputError):
            keys += [handle.field for handle in charts.figure(name, scenario).layout.handles]
    return keys


def movable(view: View, scenario: Scenario) -> list[str]:
    """The keys of all that a view lets its user change: its controls, its charts' handles, and a guess."""
    guessed = [guess.FIELD] * bool(view.marker and not view.marker.answer)
    return list(dict.fromkeys([*controls_of(view, scenario), *handled(view, scenario), *guessed]))


def grids(view: View, scenario: Scenario, controls: Controls) -> list[Grid]:
    """A grid for each combination of the menus' options, with the scenario's own first. See `saved.Recording`."""
    keys = list(dict.fromkeys(each for each in controls if isinstance(each, str)))
    menus = [each for each in controls if isinstance(each, Menu)]
    menus += filter(None, (menu(scenario, key) for key in keys))
    for each in menus:
        if len(each.options) > MOST_OPTIONS:
            raise InputError(f"The menu “{each.label}” has over {MOST_OPTIONS} options, too many to save.")
    found = []
    for choices in product(*(dict.fromkeys((each.chosen, *each.options)) for each in menus)):
        chosen = scenario
        for each, choice in zip(menus, choices, strict=True):
            chosen = chosen if choice == each.chosen else each.choose(chosen, choice)
        set_to = tuple(replace(each, chosen=choice) for each, choice in zip(menus, choices, strict=True))
        found.append(_grid(view, chosen, keys, [each for each in controls if isinstance(each, Slider)], set_to))
    known = {each.key for grid in found for each in grid.sliders} | {each.key for each in menus}
    if unknown := [key for key in keys if key not in known]:
        priors = ", ".join(key for key, slider in sliders(scenario).items() if slider.sets_prior)
        raise InputError(f"There is no control called {unknown[0]!r}. These priors have {priors or 'no sliders'}.")
    return found
