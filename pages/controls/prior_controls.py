"""The controls that set priors, pins and the data set."""

from collections.abc import Callable

import streamlit as st

from pages.controls import widgets
from pages.session import state
from shrinklab.player.view import Group
from shrinklab.priors import GammaOnPrecision, Prior, Role
from shrinklab.report.watched_conclusion import prior_name
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import OWN, Dataset
from shrinklab.support.text import setting
from shrinklab.work.views import ASIDE

_SHORT_NAMES = {"spread": "Spread", "mean": "Mean", "within": "Within", "slope": "Slope", "effects": "Tails"}
_DATASETS = {key: entry["title"] for key, entry in catalogue.ENTRIES.items()} | {OWN: "Your own data…"}


def dataset_select(choose: Callable[[str], None] = state.choose_dataset) -> None:
    user = state.session()
    aside = user.dataset(ASIDE) if user.active == ASIDE else None
    title = "Walkthrough or vote" if aside and aside.key == OWN else f"{aside.title}: an example" if aside else ""
    options = _DATASETS | ({ASIDE: title} if aside else {})
    widgets.select("Data", "dataset", options, user.active, choose, label_visibility="collapsed", width=215)


def _heading(scenario: Scenario, role: Role, prior: Prior) -> str:
    dataset, notation = scenario.fitted_dataset, scenario.notation
    if role == "effects":
        return "Tails of the true values"
    precision = notation.names.get("spread_precision" if role == "spread" else "precision")
    if isinstance(prior, GammaOnPrecision) and precision and notation.is_symbolic:
        where = f"between {dataset.nouns}" if role == "spread" else f"within a {dataset.noun}"
        return f"Prior for {precision}, the precision {where}"
    symbol = notation.aside("mu" if role == "mean" else role).removeprefix(", ") if role in ("mean", "spread") else ""
    return f"Prior for {symbol}{', ' * bool(symbol)}the {prior_name(dataset, role)}"


def _help(dataset: Dataset, role: Role) -> str:
    if role == "mean":
        scale = " For ratios it is a prior on the log." if dataset.ratio else ""
        return f"What you believe about the {dataset.meaning('mu')} before seeing the data.{scale}"
    if role == "effects":
        return f"How far out a single {dataset.noun} may lie. Few degrees of freedom allow outliers."
    if role == "slope":
        subject = "the log of the ratio" if dataset.ratio else "the true value"
        return f"What you believe about how much {subject} changes for each unit of {dataset.covariate}."
    if role == "within":
        return f"What you believe about how much single observations vary inside one {dataset.noun}."
    meaning = dataset.model.spread_help
    return f"What you believe about how much the {dataset.nouns} truly differ, before seeing the data. {meaning}"


def prior_groups(scenario: Scenario) -> tuple[Group, ...]:
    """For the player: each prior's family and sliders."""
    dataset = scenario.fitted_dataset
    return tuple(
        Group(
            _SHORT_NAMES[role],
            (role, *(f"{role}.{name}" for name in prior.parameters())),
            _heading(scenario, role, prior),
            f"{_help(dataset, role)} {scenario.notation.caution * (role in ('spread', 'within'))}".strip(),
        )
        for role, prior in scenario.priors.by_role().items()
    )


def model_groups(scenario: Scenario) -> tuple[Group, ...]:
    """The choice of model and the thinning, where the data allow them, and the priors."""
    thinning = (Group("Sample", ("keep",)),) * scenario.dataset.can_thin
    return (Group("Model", ("model",)), *prior_groups(scenario), *thinning)


def preset_select(scenario: Scenario, **options: object) -> None:
    widgets.select(
        "Preset",
        "preset",
        {name: name for name in scenario.dataset.presets},
        scenario.preset,
        lambda name: state.change(lambda now: now.with_priors(now.presets[name])),
        placeholder="Your own priors",
        **options,
    )


def pin_controls(scenario: Scenario) -> None:
    """For a page's row of tools."""
    with st.container(width=230):
        widgets.preset_part(lambda: preset_select(state.on_screen(), label_visibility="collapsed"))
    widgets.scenario_button("Pin", Scenario.pinned, help="Keep this result on the charts while you try other priors.")
    widgets.scenario_button("Reset", Scenario.reset)
    if scenario.pins:
        kept, key = len(scenario.pins) - 1, f"once_unpin_{len(scenario.pins)}"
        widgets.scenario_button("Unpin", lambda now: now.with_pins(*now.pins[:kept]), key=key)


def data_note(scenario: Scenario) -> str:
    """What the reader should know about the data, whatever the sliders say."""
    dataset = scenario.dataset
    # The table's own tab already shows its remarks.
    remarks = dataset.remarks if scenario.settings.tab not in ("", "table") else ()
    return " ".join((*["These data have been edited."] * bool(dataset.origin), *remarks))


def scale_note(dataset: Dataset) -> str:
    if dataset.key in catalogue.TEXTBOOKS or not dataset.model.spread_is_sd:
        return ""
    return f"Default priors and slider ranges follow the data's scale, about {setting(dataset.scale.size)}."
