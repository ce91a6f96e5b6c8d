"""Prior against posterior, one quantity at a time."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import cycle

import numpy as np

from shrinklab.analysis.prior_simulation import require_proper
from shrinklab.charts.drawing import axes, spread_axis, true_sd
from shrinklab.charts.drawing.curves import EDGES, Curve, curves_sketch, draw_summary
from shrinklab.charts.drawing.figure import Figure, Ink
from shrinklab.charts.drawing.sketch import FigureColumns, Sketch
from shrinklab.inference.marginals.base import Distribution
from shrinklab.inference.posterior import Posterior
from shrinklab.models import Studies
from shrinklab.priors import Fixed, Flat, Priors
from shrinklab.priors.scale import round_up
from shrinklab.report.estimates import Estimate, estimate, null_value
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset
from shrinklab.support.arrays import Floats
from shrinklab.support.errors import InputError
from shrinklab.support.text import number, percent, rough_percent, sentence_case, setting

HEIGHT = 360
# Longer names lose their middles, since it is their ends that tell pins apart.
_LONGEST_PIN = 34
# The latest pin keeps its usual colour. Earlier ones need others, or no label could say which curve is its own.
_PIN_INKS: tuple[Ink, ...] = ("pinned", "green", "red", "yellow", "data")


def _curves(
    scenario: Scenario, prior: Callable[[Floats], Floats] | None, pick: Callable[[Posterior], Distribution]
) -> list[Curve]:
    curves = [Curve("Posterior", "posterior", pick(scenario.posterior).cdf)]
    if prior:
        curves.append(Curve("Prior", "prior", prior))
    if ghost := scenario.pinned_posterior:
        curves.append(Curve("Pinned", "pinned", pick(ghost).cdf))
    return curves


def table_of(**estimates: Estimate) -> FigureColumns:
    return {
        "Distribution": [sentence_case(name.replace("_", " ")) for name in estimates],
        "Centre": [f"{found} ({found.statistic})" for found in estimates.values()],
        "95% interval": [found.interval for found in estimates.values()],
    }


def in_words(found: Estimate) -> str:
    """A centre, which kind of centre it is, and the interval."""
    return f"{found} (posterior {found.statistic}; 95% interval {found.interval})"


def _from_zero(cdf: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    """A linear axis starts at an SD of 0, which has no log and nothing below it."""
    return lambda sds: np.where(sds > 0, cdf(np.maximum(sds, 1e-300)), 0)


def _pinned_spreads(scenario: Scenario) -> dict[str, Priors]:
    """Every pin that these data allow, by name."""
    allowed = {}
    for pin in scenario.pins:
        with suppress(InputError):
            scenario.fitted_dataset.fit(pin.priors)
            allowed[pin.name] = pin.priors
    return allowed


def _magnified(prior: Curve, posterior: Curve, x: axes.Axis) -> Curve:
    """A prior too low to be seen, drawn taller by a round factor that its label gives."""
    own, other = (float(np.diff(curve.cdf(x.at(EDGES))).max()) for curve in (prior, posterior))
    if not 0 < own < other / 4:
        return prior
    factor = round_up(other / own / 4)
    return replace(prior, label=f"Prior, {setting(factor)} times as tall", taller=factor)


def _mark_cliff(sketch: Sketch, prior: Curve) -> None:
    """Where a prior that is nearly level falls to half its height, on its way to nothing at small spreads."""
    x = sketch.layout.x
    masses = np.diff(prior.cdf(x.at(EDGES)))
    if masses[0] < masses.max() / 10 and masses[-1] > masses.max() / 2:
        at = float(x.at(EDGES[np.argmax(masses > masses.max() / 2)]))
        sketch.rules(at, 0, at, 0.62, "prior", 1, dash=True)
        sketch.label(at, 0.62, "The cliff", "prior")


def spread(scenario: Scenario, height: int = HEIGHT, *, magnify: bool = False) -> Figure:
    dataset, prior = scenario.fitted_dataset, scenario.priors.spread
    found, name = estimate(dataset, scenario.priors, dataset.model.shown_spread), dataset.shown_spread_name
    x, pins = spread_axis.chosen(scenario), _pinned_spreads(scenario)
    prior_cdf = _from_zero(partial(true_sd.prior_below, dataset, prior)) if prior.proper else None
    curves = [Curve("Posterior", "posterior", _from_zero(scenario.posterior[dataset.model.shown_spread].cdf))]
    if prior_cdf:
        curves.append(Curve("Prior", "prior", prior_cdf))
        if magnify:
            curves[1] = _magnified(curves[1], curves[0], x)
    for (pin, priors), ink in zip(reversed(pins.items()), cycle(_PIN_INKS)):
        label = "Pinned" if len(pins) == 1 else pin if len(pin) <= _LONGEST_PIN else f"{pin[:12]}…{pin[-21:]}"
        curves.append(Curve(label, ink, _from_zero(dataset.fit(priors)[dataset.model.shown_spread].cdf)))
    title = f"How much do the {dataset.nouns} differ?"
    sketch = curves_sketch(title, f"Prior and posterior of the {name}", x, curves, height)
    draw_summary(sketch, found.ends, "posterior")
    if magnify and prior_cdf and x.log:
        _mark_cliff(sketch, curves[1])
    after = f"the posterior's median is {found} (95% interval {found.interval})"
    if isinstance(prior, Fixed):
        sentence = f"The prior fixes the {dataset.spread_name} at {setting(prior.sd)}, so the data cannot move it."
        if not dataset.model.spread_is_sd:
            sentence += f" The {name} also depends on their mean: {after}."
    elif prior_cdf is None:
        sentence = f"A flat prior has no curve. For the {name}, {after}."
    else:
        low, high = ends = x.at([0, 1])
        below, within = prior_cdf(ends).tolist()
        above = 1 - within
        if max(below, above) > 0.2:
            side, edge = ("below", low) if below > above else ("above", high)
            expected = f"gives {rough_percent(max(below, above))} to values {side} {axes.plain(edge)}"
        else:
            median = true_sd.of_spread(dataset, math.exp(prior.log_quantile(np.array(0.5))))
            draw_summary(sketch, [median, math.nan, math.nan], "prior", 1)
            expected = f"has a median of {number(median)}"
        sentence = f"For the {name}, the prior{true_sd.at_pooled_rate(dataset)} {expected}; {after}."
    return sketch.figure(sentence, partial(table_of, posterior=found))


def mean(scenario: Scenario, height: int = HEIGHT) -> Figure:
    dataset, prior = scenario.fitted_dataset, scenario.priors.mean
    found = estimate(dataset, scenario.priors, "mu")
    x = axes.effects(dataset, 0.6 if dataset.compares_two else 0)
    curves = _curves(scenario, None if isinstance(prior, Flat) else prior.cdf, lambda fit: fit["mu"])
    title = f"Where is the {dataset.meaning('mu')}{scenario.notation.aside('mu')}?"
    sketch = curves_sketch(title, f"Prior and posterior of the {dataset.meaning('mu')}", x, curves, height)
    draw_summary(sketch, found.ends, "posterior")
    sentence = f"The {dataset.meaning('mu')} is about {in_words(found)}."
    if isinstance(dataset.data, Studies):
        sketch.upright(0)
        sentence += f" {sentence_case(percent(found.prob_positive))} of the posterior lies above {null_value(dataset)}."
    return sketch.figure(sentence, table_of(posterior=found))


def mean_prior(scenario: Scenario) -> Figure:
    """The prior alone, for talking about what is known before the data."""
    dataset, prior = scenario.fitted_dataset, require_proper(scenario.priors)
    x = axes.on_data_scale(dataset, dataset.measure, *axes.prior_window(dataset))
    title = f"The prior for the {dataset.meaning('mu')}{scenario.notation.aside('mu')}"
    sketch = curves_sketch(title, "The prior of the common mean", x, [Curve("Prior", "prior", prior.cdf)], HEIGHT)
    median, low, high = prior.quantile(np.array([0.5, 0.025, 0.975])).tolist()
    found = Estimate(median, low, high, ratio=dataset.ratio, is_median=True)
    draw_summary(sketch, found.ends, "prior")
    return sketch.figure(
        f"Before any data, the {dataset.meaning('mu')} is 95% likely to be from {found.interval}.",
        table_of(prior=found),
    )


def prediction(scenario: Scenario) -> Figure:
    dataset, posterior = scenario.fitted_dataset, scenario.posterior
    mu, new = (estimate(dataset, scenario.priors, name) for name in ("mu", "new"))
    curves = [
        Curve("The line" if scenario.priors.slope else "Common mean", "posterior", posterior["mu"].cdf),
        Curve(f"A new {dataset.noun}", "green", posterior["new"].cdf),
    ]
    if ghost := scenario.pinned_posterior:
        curves.append(Curve(f"Pinned: a new {dataset.noun}", "pinned", ghost["new"].cdf))
    x = axes.effects(dataset, 0 if dataset.model.support[0] == 0 else 0.6 if dataset.compares_two else 0.15)
    alt = f"The posterior of the common mean, and of a new {dataset.noun}'s true value"
    sketch = curves_sketch(f"What would a new {dataset.noun} be like?", alt, x, curves, HEIGHT)
    draw_summary(sketch, mu.ends, "posterior")
    draw_summary(sketch, new.ends, "green", 1)
    subject = f"At the average {dataset.covariate}, the mean's" if scenario.priors.slope else "The common mean's"
    sentence = (
        f"{subject} 95% interval is {mu.interval}. A new {dataset.noun} also differs from that mean, "
        f"so the interval for its true value is {new.interval}."
    )
    if isinstance(dataset.data, Studies):
        sketch.upright(0)
        sentence += f" The chance that it is above {null_value(dataset)} is {percent(new.prob_positive)}."
    return sketch.figure(sentence, table_of(common_mean=mu, new=new))


def estimate_of(distribution: Distribution, ratio: bool = False) -> Estimate:
    low, median, high = distribution.quantile([0.025, 0.5, 0.975]).tolist()
    has_mean = math.isfinite(distribution.mean)
    centre = distribution.mean if has_mean else median
    return Estimate(centre, low, high, distribution.prob_above(0.0), ratio, is_median=not has_mean)


def gap_axis(dataset: Dataset, pair: tuple[int, int], standardised: bool = False) -> axes.Axis:
    low, high = dataset.extent
    reach = (high - low) * (1 if dataset.compares_two else 0.7)
    if standardised:
        reach /= dataset.unedited.model.scale.size * 0.8
        return axes.Axis("Effect size (difference ÷ SD within a group)", -reach, reach)
    first, second = (dataset.data.labels[unit - 1][:18] for unit in pair)
    title = f"{first} ÷ {second}" if dataset.ratio else f"{first} minus {second}"
    return axes.on_data_scale(dataset, f"{title} ({dataset.units})" if dataset.units else title, -reach, reach)


def difference(scenario: Scenario, standardised: bool = False) -> Figure:
    dataset, priors, pair = scenario.fitted_dataset, scenario.priors, scenario.pair

    @cache
    def pick(posterior: Posterior) -> Distribution:
        return posterior.contrast(*pair, standardised=standardised)

    found = estimate_of(pick(scenario.posterior), dataset.ratio)
    known = all(each.proper for each in (priors.spread, priors.slope, priors.within if standardised else None) if each)
    prior = dataset.model.prior_contrast(priors, np.array(pair) - 1, standardised=standardised) if known else None
    name = "effect size" if standardised else "ratio" if dataset.ratio else "difference"
    title = "Is it large next to natural variation?" if standardised else "How far apart are the two?"
    ghost = scenario.pinned_posterior
    # A pin with separate sigmas has no effect size.
    comparable = not (standardised and ghost and "effect_size" not in ghost.model.quantities)
    curves = _curves(scenario if comparable else scenario.with_pins(), prior.cdf if prior else None, pick)
    x = gap_axis(dataset, pair, standardised)
    sketch = curves_sketch(title, f"Prior and posterior of the {name}", x, curves, HEIGHT)
    sketch.upright(0)
    sentence = (
        f"The {name} is about {in_words(found)}; the chance that it is above {null_value(dataset)} is "
        f"{percent(found.prob_positive)}."
    )
    draw_summary(sketch, found.ends, "posterior")
    if prior is None:
        return sketch.figure(f"{sentence} A flat prior has no curve.", table_of(posterior=found))
    end = prior.quantile(0.975)
    if end > 1e6 * x.high:
        sentence += " The prior's 95% interval is over a million times as wide as this chart."
        return sketch.figure(sentence, table_of(posterior=found))
    before = replace(found, centre=0, low=-end, high=end, is_median=True)
    draw_summary(sketch, before.ends, "prior", 1)
    sentence += f" Before the data, the interval was {before.interval} and the chance {prior.prob_above(0.0):.0%}."
    return sketch.figure(sentence, table_of(posterior=found, prior=before))
