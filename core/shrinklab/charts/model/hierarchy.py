"""The birthweight text's two models, overlaid."""

from shrinklab.charts.drawing.curves import Curve, curves_sketch, draw_summary
from shrinklab.charts.drawing.figure import Figure
from shrinklab.charts.model.densities import estimate_of, gap_axis, in_words, table_of
from shrinklab.charts.model.joint import HEIGHT, pair_sketch, posterior_cloud
from shrinklab.inference.posterior import Posterior
from shrinklab.priors import Fixed
from shrinklab.scenario import Scenario
from shrinklab.scenario.catalogue import NON_HIERARCHICAL
from shrinklab.support.errors import InputError
from shrinklab.support.text import percent


def _models(scenario: Scenario) -> tuple[str, Posterior, Posterior]:
    """The name of the current model, its posterior, and the non-hierarchical one."""
    dataset = scenario.fitted_dataset
    if NON_HIERARCHICAL not in dataset.presets:
        raise InputError("Only the birthweight data have a non-hierarchical model to compare with.")
    name = "Yours (fixed SD)" if isinstance(scenario.priors.spread, Fixed) else "Hierarchical"
    return name, scenario.posterior, dataset.fit(dataset.presets[NON_HIERARCHICAL])


def overlaid_joint(scenario: Scenario) -> Figure:
    name, current, other = _models(scenario)
    alt = "Posterior contours of the two means under the hierarchical and the non-hierarchical model"
    sketch = pair_sketch(scenario, "Both posteriors", alt, scenario.fitted_dataset.extent)
    posterior_cloud(scenario, other.priors).draw_contours(sketch, "red", 1.8)
    posterior_cloud(scenario, current.priors).draw_contours(sketch, "posterior", 2.2)
    sketch.key((name, "posterior"), (NON_HIERARCHICAL, "red"), ("✚ Raw", "data"))
    ours, theirs = (posterior.correlation(*scenario.pair) for posterior in (current, other))
    sentence = (
        "The non-hierarchical model fixes how far apart the groups tend to be; the hierarchical one learns it. "
        f"Correlations: {ours:z.3f} with your priors, {theirs:z.3f} without the hierarchy."
    )
    table = {"Model": [name, NON_HIERARCHICAL], "Correlation": [ours, theirs]}
    return sketch.figure(sentence.replace(" -", " −").replace("nan", "none"), table)


def overlaid_difference(scenario: Scenario) -> Figure:
    name, *posteriors = _models(scenario)
    current, other = (posterior.contrast(*scenario.pair) for posterior in posteriors)
    curves = [Curve(name, "posterior", current.cdf), Curve(NON_HIERARCHICAL, "red", other.cdf)]
    alt = "The posterior of the difference under the hierarchical and the non-hierarchical model"
    sketch = curves_sketch("Both differences", alt, gap_axis(scenario.fitted_dataset, scenario.pair), curves, HEIGHT)
    sketch.upright(0)
    ours, theirs = estimate_of(current), estimate_of(other)
    draw_summary(sketch, ours.ends, "posterior")
    draw_summary(sketch, theirs.ends, "red", 1)
    sentence = (
        f"With your priors: {in_words(ours)}, with a chance of {percent(ours.prob_positive)} that it is "
        f"above 0. Non-hierarchical: {theirs} ({theirs.interval}) and {percent(theirs.prob_positive)}."
    )
    return sketch.figure(sentence, table_of(your_priors=ours, without_the_hierarchy=theirs))
