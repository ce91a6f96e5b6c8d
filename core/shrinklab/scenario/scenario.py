"""The one frozen value that says what a page shows. It travels between pages, goes into links and keys the caches."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from shrinklab.inference.posterior import Posterior
from shrinklab.models import Model
from shrinklab.priors import Prior, Priors, Role
from shrinklab.scenario.dataset import Dataset
from shrinklab.scenario.focus import NO_FOCUS, Focus
from shrinklab.scenario.notation import Notation
from shrinklab.scenario.pin_names import pin_name
from shrinklab.scenario.settings import Settings
from shrinklab.support.errors import InputError
from shrinklab.support.text import clean_text

MOST_PINS = 6
LONGEST_PIN_NAME = 60


class Pin(NamedTuple):
    name: str
    priors: Priors


@dataclass(frozen=True)
class Scenario:
    dataset: Dataset
    priors: Priors
    pins: tuple[Pin, ...] = ()
    settings: Settings = field(default_factory=Settings)
    # Set only while a slider is held. It is never stored.
    before_drag: "Scenario | None" = field(default=None, repr=False)
    # Set only by a lesson's step, and never part of a link. The guess is its marker's position on the chart's axis.
    focus: Focus = field(default=NO_FOCUS, repr=False)
    guess: float = field(default=0.0, repr=False)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Kept, because each frame looks its scenario up many times."""
        return hash((self.dataset, self.priors, self.pins, self.settings, self.before_drag, self.focus, self.guess))

    @classmethod
    def default(cls, dataset: Dataset) -> Self:
        return cls(dataset, dataset.default_priors)

    @property
    def at_rest(self) -> "Scenario":
        """Axes that cannot follow from the data alone are fitted to this, so that they hold still in a drag."""
        return self.before_drag or self

    @cached_property
    def fitted_dataset(self) -> Dataset:
        """The data that are fitted, which may be only a share of the sample, in the words of the fitted model."""
        return self.dataset.thinned(self.settings.keep).described_under(self.priors)

    @property
    def model(self) -> Model:
        """One table can be fitted by several models. Which priors there are says which model is meant."""
        return self.fitted_dataset.model

    @property
    def notation(self) -> Notation:
        return Notation.of(self.settings.notation, self.dataset, self.model)

    @property
    def posterior(self) -> Posterior:
        return self.fitted_dataset.fit(self.priors)

    @property
    def pinned_posterior(self) -> Posterior | None:
        """The posterior under the latest pin, if there is one and these data allow it."""
        try:
            return self.fitted_dataset.fit(self.pins[-1].priors) if self.pins else None
        except InputError:
            return None

    @property
    def presets(self) -> dict[str, Priors]:
        """The data's ready-made priors, for the model that is being fitted."""
        model = self.dataset.model_taking(self.priors)
        return {name: each if model.takes(each) else model.adapted(each) for name, each in self.dataset.presets.items()}

    @property
    def preset(self) -> str | None:
        return next((name for name, priors in self.presets.items() if priors == self.priors), None)

    @property
    def pair(self) -> tuple[int, int]:
        """Two different units, counted from 1."""
        first, second, units = self.settings.first, self.settings.second, range(1, len(self.dataset.data) + 1)
        if len(units) < 2:
            raise InputError(f"There is only one {self.dataset.noun}, so there are no two to compare.")
        first = first if first in units else 1
        return first, second if second in units and second != first else 1 + (first == 1)

    @property
    def is_untouched(self) -> bool:
        return self.priors == self.dataset.default_priors and not self.pins and self.fitted_dataset.origin is None

    def with_priors(self, priors: Priors) -> Self:
        return replace(self, priors=priors)

    def with_model(self, key: str) -> Self:
        return self.with_priors(self.dataset.model_named(key).adapted(self.priors))

    def with_prior(self, role: Role, prior: Prior) -> Self:
        return self.with_priors(self.priors.with_prior(role, prior))

    def with_settings(self, **values: Any) -> Self:
        return replace(self, settings=self.settings.with_values(**values))

    def with_dataset(self, dataset: Dataset) -> Self:
        return replace(self, dataset=dataset)

    def with_pins(self, *pins: Pin) -> Self:
        """Names are made distinct, since tables and charts tell pins apart by them."""
        if len(pins) > MOST_PINS:
            raise InputError(
                f"There is room for {MOST_PINS} pins. Unpin the latest, or remove any under Compare priors on the "
                "Sensitivity page."
            )
        kept: dict[str, Pin] = {}
        for pin in pins:
            base = " ".join(clean_text(pin.name).split())[:LONGEST_PIN_NAME].strip() or "Pinned"
            names = (base, *(f"{base[: LONGEST_PIN_NAME - 4]} ({copy})" for copy in range(2, MOST_PINS + 1)))
            name = next(name for name in names if name not in kept)
            kept[name] = Pin(name, pin.priors)
        return replace(self, pins=tuple(kept.values()))

    def pinned(self) -> Self:
        """With the current priors as the latest pin."""
        same = [pin for pin in self.pins if pin.priors == self.priors]
        others = [pin for pin in self.pins if pin.priors != self.priors]
        # Under another model, a preset's name would not say which.
        named = (name for name, priors in self.dataset.presets.items() if priors == self.priors)
        name = next(named, "") or pin_name(self.dataset, self.priors)
        return self.with_pins(*others, *same[:1] or [Pin(name, self.priors)])

    def reset(self) -> Self:
        """The default priors and the whole sample. Pins and edits stay."""
        return self.with_priors(self.dataset.default_priors).with_settings(keep=100)
