"""The runs behind the two labs, made from a scenario's settings and kept for its other charts."""

from contextlib import suppress

import pandas as pd

from shrinklab import gibbs, simulation
from shrinklab.models import Proportions
from shrinklab.priors import Beta, HalfNormal, Priors
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.scenario.settings import FORMS
from shrinklab.simulation import Design
from shrinklab.simulation.many import SPREADS
from shrinklab.support import progress
from shrinklab.support.errors import InputError
from shrinklab.support.paths import DATA

REPEATS = 300
# The search for a healthy run must not hold up the page.
_HEALTHY_LENGTH, _MOST_UNITS_TRIED, _SECONDS_TO_TRY = 2000, 200, 6
_OF_THE_RUN = {"form", "chains", "length", "burn_in", "start_mean", "start_spread", "seed"}


def start_of(scenario: Scenario) -> tuple[float, float]:
    """The first chain's mean and spread. A start that the model cannot have gives way to the default."""
    scale, mean, spread = scenario.dataset.scale, scenario.settings.start_mean, scenario.settings.start_spread
    low, high = scenario.dataset.model.support
    mean = mean if mean is not None and low < mean < high else scale.centre
    return mean, scale.size / 2 if spread is None or spread <= 0 else spread


def sampler_settings(scenario: Scenario) -> gibbs.Settings:
    chosen = scenario.settings
    length = chosen.burn_in + chosen.length
    return gibbs.Settings(
        chosen.chains, length, chosen.burn_in, *start_of(scenario), True, chosen.form == FORMS[0], chosen.seed
    )


def from_preset(preset: gibbs.Preset) -> Scenario:
    run = preset.settings
    return Scenario(catalogue.load(preset.data_set), preset.priors).with_settings(
        form=FORMS[not run.centred], chains=run.chains, length=run.kept, burn_in=run.burn_in, seed=run.seed
    )


# A long run holds tens of megabytes.
@remembered(3)
def _run(dataset: Dataset, priors: Priors, settings: gibbs.Settings) -> gibbs.Chains:
    return gibbs.run(dataset.data, priors, settings, progress.report)


def chains_of(scenario: Scenario) -> gibbs.Chains:
    return _run(scenario.fitted_dataset, scenario.priors, sampler_settings(scenario))


def with_healthy_run(scenario: Scenario) -> Scenario:
    """Unless the user has set up a run, a longer one in the first form that is healthy, if either is.

    The settings' defaults cannot do this: they are part of the stored formats, and no one form suits all data.

    >>> with_healthy_run(Scenario.default(catalogue.load("eight_schools"))).settings.changed()
    {'form': 'non-centred', 'length': 2000}
    """
    if _OF_THE_RUN & scenario.settings.changed().keys() or len(scenario.dataset.data) > _MOST_UNITS_TRIED:
        return scenario
    with suppress(InputError), progress.time_limit(_SECONDS_TO_TRY):
        for form in FORMS:
            tried = scenario.with_settings(form=form, length=_HEALTHY_LENGTH)
            if gibbs.verdict(chains_of(tried)).level == "healthy":
                return tried
    return scenario


def nodes_of(dataset: Dataset) -> list[str]:
    """The quantities that the sampler's page can watch."""
    shared = [name for name in dataset.model.headline if name not in ("new", "effect_size")]
    shared += [] if dataset.model.spread_is_sd else ["true_sd"]
    return [*shared, *(f"theta[{unit + 1}]" for unit in range(min(8, len(dataset.data))))]


def node_of(scenario: Scenario) -> str:
    return scenario.settings.node if scenario.settings.node in nodes_of(scenario.fitted_dataset) else "mu"


@remembered(1)
def _repeats(dataset: Dataset) -> gibbs.Repeats:
    _, priors, settings = gibbs.ASPIRIN_TEXT
    return gibbs.repeat_runs(dataset.data, priors, settings, REPEATS, progress.report)


def aspirin_repeats() -> gibbs.Repeats:
    return _repeats(catalogue.load(gibbs.ASPIRIN_TEXT.data_set))


@remembered(8)
def _one(_: Dataset, design: Design, priors: Priors) -> simulation.World:
    return simulation.one_world(design, priors)


def world_of(scenario: Scenario) -> simulation.World:
    return _one(scenario.dataset, scenario.settings.design, scenario.priors)


@remembered(16)
def _many(_: Dataset, design: Design, priors: Priors, worlds: int) -> simulation.MethodComparison:
    return simulation.many_worlds(design, priors, worlds, progress=progress.report)


def worlds_of(scenario: Scenario) -> simulation.MethodComparison:
    design = scenario.settings.design
    worlds = min(scenario.settings.worlds // 2 * 2, simulation.most_worlds(design))
    return _many(scenario.dataset, design, scenario.priors, worlds)


@remembered(16)
def _across(_: Dataset, design: Design, priors: Priors, worlds: int) -> pd.DataFrame:
    return simulation.across_spreads(design, priors, worlds=worlds, progress=progress.report)


def spreads_of(scenario: Scenario) -> tuple[pd.DataFrame, int]:
    """Results as the true spread varies, and the number of worlds at each spread."""
    design = scenario.settings.with_values(true_spread=1).design
    worlds = min(scenario.settings.worlds // 10 * 2, simulation.most_worlds(design, len(SPREADS)))
    return _across(scenario.dataset, design, scenario.priors, worlds), worlds


def batter_priors(scenario: Scenario) -> Priors:
    """The 1970 batters are proportions, so they cannot use the simulated worlds' priors."""
    return Priors(mean=Beta(a=1, b=1), spread=HalfNormal(scale=scenario.settings.batter_scale))


@remembered(16)
def _batters(dataset: Dataset, priors: Priors) -> simulation.Predictions:
    assert isinstance(dataset.data, Proportions)
    return simulation.predict_later(dataset.data, pd.read_csv(DATA / "baseball.csv")["later_average"], priors)


def batters_of(scenario: Scenario) -> simulation.Predictions:
    return _batters(catalogue.load("baseball"), batter_priors(scenario))
