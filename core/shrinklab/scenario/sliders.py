"""Each slider, described once for pages, lessons, charts and the frame route.

A *field* is one number in a scenario: a hyperparameter such as "spread.shape", a setting such as "keep", or a raw
estimate such as "row3_estimate". A slider sets one field, or several at once.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from shrinklab.priors import Fixed, GammaOnPrecision, HalfNormal, Prior, Priors, Role
from shrinklab.scenario import Scenario, cached_runs
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.scenario.dragged_rows import dragged, spots
from shrinklab.scenario.settings import CONTROLS
from shrinklab.scenario.slider_ranges import log_spaced, require_in_reach, slider_values, starting_means
from shrinklab.sensitivity import Hyperparameter
from shrinklab.support.errors import InputError

GAMMA_E = "spread.e"
GAMMA_E_VALUES = log_spaced(0.001, 1)
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


@dataclass(frozen=True)
class Slider:
    """A number that the user can drag.

    Attributes:
        key: Its name in lesson files.
        label: What it is called under its group's heading.
        words: What it is called when it stands alone.
        values: Its steps, rising.
        fields: What it sets. It shows the value of the first.
        in_logs: Whether the steps are even on a log axis.
        help: A sentence for those who ask.

    >>> from shrinklab.scenario import catalogue
    >>> aspirin = Scenario.default(catalogue.load("aspirin"))
    >>> sliders(aspirin)["spread.e"].moved(aspirin, 0.5).priors.spread
    GammaOnPrecision(shape=0.5, rate=0.5)
    """

    key: str
    label: str
    words: str
    values: tuple[float, ...]
    fields: tuple[str, ...]
    in_logs: bool = False
    help: str | None = None

    @property
    def sets_prior(self) -> bool:
        return "." in self.key

    @property
    def hyperparameter(self) -> Hyperparameter:
        """For a slider that sets one parameter of a prior."""
        role, name = self.key.split(".")
        return Hyperparameter(role, name)  # type: ignore[arg-type]

    def moved(self, scenario: Scenario, value: float) -> Scenario:
        return with_fields(scenario, dict.fromkeys(self.fields, value))


def _hyperparameter_slider(dataset: Dataset, role: Role, family: type[Prior], name: str) -> Slider:
    parameter, key, subject = family.parameters()[name], f"{role}.{name}", role if role != "within" else "within-SD"
    words = parameter.label if role == "effects" else f"{parameter.label} in the {subject} prior"
    words = f"Fixed {subject}" if family is Fixed else words
    return Slider(key, parameter.label, words, slider_values(dataset, role, family, name), (key,), parameter.in_logs)


def _setting_slider(name: str, values: tuple[float, ...]) -> Slider:
    control = CONTROLS[name]
    return Slider(name, control.label, control.label, values, (name,), help=control.help)


_FIXED = {
    name: _setting_slider(name, each.options)
    for name, each in CONTROLS.items()
    if each.options and each.kind is not str
}
_E_WORDS = "e in Gamma(e, e)"
_E_SLIDER = Slider(GAMMA_E, _E_WORDS, _E_WORDS, GAMMA_E_VALUES, ("spread.shape", "spread.rate"), in_logs=True)


@remembered(16)
def _sliders(dataset: Dataset, *families: tuple[Role, type[Prior]]) -> Mapping[str, Slider]:
    found = [
        *(_hyperparameter_slider(dataset, role, each, name) for role, each in families for name in each.parameters()),
        *[_E_SLIDER] * (("spread", GammaOnPrecision) in families),
        *_FIXED.values(),
        _setting_slider("start_mean", starting_means(dataset)),
        _setting_slider("start_spread", slider_values(dataset, "spread", HalfNormal, "scale")),
    ]
    return {slider.key: slider for slider in found}


def sliders(scenario: Scenario) -> Mapping[str, Slider]:
    """Every slider that this scenario can have, by key."""
    return _sliders(
        scenario.dataset.unedited, *((role, type(each)) for role, each in scenario.priors.by_role().items())
    )


def hyperparameter_sliders(dataset: Dataset, priors: Priors) -> dict[str, Slider]:
    """One for each parameter of each prior."""
    offered = sliders(Scenario(dataset, priors))
    return {key: slider for key, slider in offered.items() if slider.sets_prior and key != GAMMA_E}


def field_values(scenario: Scenario) -> dict[str, float]:
    """The value of every field that a slider or a chart's grip can set."""
    roles = scenario.priors.by_role().items()
    values = {f"{role}.{name}": value for role, prior in roles for name, value in prior.values().items()}
    values |= {name: getattr(scenario.settings, name) for name in _FIXED}
    values["start_mean"], values["start_spread"] = cached_runs.start_of(scenario)
    values |= {field: spot.value for field, spot in spots(scenario.dataset).items()}
    return values | {"guess": scenario.guess}


def with_fields(scenario: Scenario, values: Mapping[str, float]) -> Scenario:
    """The scenario with these fields set. They are checked as a link's are, and a fault raises `InputError`."""
    for field, value in values.items():
        role, _, name = field.partition(".")
        if field == "guess":
            if not abs(value) < 1e300:
                raise InputError("A guess must be a finite number.")
            scenario = replace(scenario, guess=float(value))
            continue
        if spot := spots(scenario.dataset).get(field):
            if scenario.fitted_dataset.is_thinned:
                raise InputError("A thinned sample cannot be edited. Keep 100% of it first.")
            scenario = scenario.with_dataset(dragged(scenario.dataset, spot, float(value)))
            continue
        if field in CONTROLS and CONTROLS[field].kind is not str:
            given = int(value) if float(value).is_integer() else value
            scenario = scenario.with_settings(**{field: CONTROLS[field].read(CONTROLS[field].label, given)})
            continue
        varied = Hyperparameter(role, name)  # type: ignore[arg-type]
        scenario = scenario.with_priors(varied.set(scenario.priors, value))
        require_in_reach(scenario.dataset, varied.role, varied.prior(scenario.priors))
    return scenario


def typed_number(text: str) -> float:
    """What the user typed beside a slider. Commas mark thousands where the slider's own labels would have them.

    >>> typed_number("−1,5"), typed_number("2,500"), typed_number("1e-3")
    (-1.5, 2500.0, 0.001)
    """
    plain = text.strip().replace("−", "-")
    try:
        return float(plain.replace(",", "" if THOUSANDS.fullmatch(plain) else "."))
    except ValueError:
        raise InputError(f"“{text[:30]}” is not a number.") from None
