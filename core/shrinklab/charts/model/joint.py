"""Two units' true values together, before and after the data."""

import math
from dataclasses import dataclass
from itertools import chain

import numpy as np

from shrinklab.analysis.prior_simulation import require_proper
from shrinklab.charts.drawing import axes
from shrinklab.charts.drawing.curves import EDGES
from shrinklab.charts.drawing.figure import Figure, Ink, Layout
from shrinklab.charts.drawing.sketch import Backdrop, Sketch, shorten
from shrinklab.inference.pairs import Pair
from shrinklab.priors import Priors
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.support import contours
from shrinklab.support.arrays import Floats
from shrinklab.support.text import rough_percent

HEIGHT = 400
# The share of the chart that each marginal's curve may take.
_MARGINAL = 0.13
_EDGES = EDGES[::2]
# That curve starts and ends on the axis, and passes through the middle of each cell.
_OUTLINE = np.concatenate([[0], EDGES[1::2], [1]])


@remembered(6)
def _backdrop(
    dataset: Dataset, numbers: tuple[int, int], theta: str, title: str, alt: str, window: tuple[float, float]
) -> Backdrop:
    units_note = f" ({dataset.units})" if dataset.units else ""
    names = (f"{theta}{number}: {shorten(dataset.data.labels[number - 1])}{units_note}" for number in numbers)
    x, y = (axes.on_data_scale(dataset, name, *window) for name in names)
    sketch = Sketch(Layout(title, alt, x, y, HEIGHT, left=58, key_lines=1))
    sketch.line(window, window, "data", 1, dash=True)
    sketch.text(x.at(0.86), y.at(0.95), "Equal means", align="right")
    first, second = dataset.raw.estimate[np.array(numbers) - 1]
    sketch.points(first, second, "data", 190, shape="cross", tip="The raw estimates")
    return sketch.backdrop()


def pair_sketch(scenario: Scenario, title: str, alt: str, window: tuple[float, float]) -> Sketch:
    """With the line of equality and the raw estimates."""
    theta = scenario.notation.name("theta") + " " * (not scenario.notation.is_symbolic)
    return _backdrop(scenario.fitted_dataset, scenario.pair, theta, title, alt, window)()


@dataclass(frozen=True)
class Cloud:
    pair: Pair
    outlines: dict[float, list[Floats]]

    def draw_contours(self, sketch: Sketch, ink: Ink, width: float = 1.6) -> None:
        for line in chain(*self.outlines.values()):
            sketch.line(line[:, 0], line[:, 1], ink, width)

    def in_view(self, sketch: Sketch) -> "Cloud":
        """Without the contours that lie wholly off the chart. Its dots already point there."""
        window = sketch.layout.x.at([0, 1])
        return Cloud(self.pair, contours.in_view(self.outlines, window, window))


@remembered(8)
def _cloud(dataset: Dataset, priors: Priors, numbers: tuple[int, int], is_prior: bool) -> Cloud:
    model, units = dataset.model_taking(priors), np.array(numbers) - 1
    if is_prior:
        pair, window = model.prior_pair(priors, units), axes.prior_window(dataset)
    else:
        pair, window = model.pair(dataset.fit(priors), units), dataset.extent
    return Cloud(pair, pair.contours(*window))


def prior_cloud(scenario: Scenario, priors: Priors) -> Cloud:
    return _cloud(scenario.fitted_dataset, priors, scenario.pair, True)


def posterior_cloud(scenario: Scenario, priors: Priors) -> Cloud:
    return _cloud(scenario.fitted_dataset, priors, scenario.pair, False)


def _draw_marginals(sketch: Sketch, pair: Pair, ink: Ink) -> None:
    axis = sketch.layout.x
    below = pair.below(axis.at(_EDGES))
    masses, along, shares = below[:, 1:] - below[:, :-1], axis.at(_OUTLINE), np.zeros((2, len(_OUTLINE)))
    shares[:, 1:-1] = masses / max(masses.max(), 0.01) * _MARGINAL
    heights = axis.at(shares)
    sketch.shape(along, heights[0], ink, 0.3)
    sketch.shape(heights[1], along, ink, 0.3)


def _finish(sketch: Sketch, cloud: Cloud, ink: Ink, when: str, correlation: float) -> Figure:
    dots = cloud.pair.draws()
    inside = (np.abs(sketch.layout.x.share(dots) - 0.5) <= 0.5).all(axis=0)
    sketch.dots(dots[0], dots[1], ink)
    if math.isnan(correlation):
        sentence = f"{when}, the two have no correlation to report, because their variances are infinite."
    else:
        sentence = f"{when}, the correlation of the two is {correlation:z.3f}.".replace("-", "−")
    sentence = f"{sentence} {contours.caption(cloud.outlines)}".rstrip()
    if (off := 1 - np.count_nonzero(inside) / len(inside)) > 0.01:
        sentence += f" {rough_percent(off).capitalize()} of the dots are off the chart."
    if off > 0.9:
        sketch.label(sketch.layout.x.at(0.5), sketch.layout.y.at(0.7), "Nearly all is off the chart", ink)
    return sketch.figure(sentence, {"Correlation": [correlation], "Share of dots off the chart": [off]})


def prior_joint(scenario: Scenario) -> Figure:
    dataset, priors = scenario.fitted_dataset, scenario.priors
    require_proper(priors)
    alt = "Draws of the two true values from the prior, with contours and the line of equality"
    sketch = pair_sketch(scenario, "Before the data: the prior", alt, axes.prior_window(dataset))
    low, high = dataset.extent
    keys: list[tuple[str, Ink]] = [("● Prior", "prior"), ("✚ Raw estimates", "data")]
    if scenario.focus.shows("posterior"):
        sketch.line([low, high, high, low, low], [low, low, high, high, low], "posterior", 1.5)
        keys.append(("□ Posterior chart", "posterior"))
    sketch.key(*keys)
    joint = prior_cloud(scenario, priors).in_view(sketch)
    _draw_marginals(sketch, joint.pair, "prior")
    joint.draw_contours(sketch, "prior")
    if scenario.pinned_posterior and scenario.pinned_posterior.priors.proper:
        prior_cloud(scenario, scenario.pinned_posterior.priors).draw_contours(sketch, "pinned", 1.2)
    correlation = dataset.model.prior_correlation(priors, np.array(scenario.pair) - 1)
    return _finish(sketch, joint, "prior", "Before the data", correlation)


def posterior_joint(scenario: Scenario) -> Figure:
    dataset, posterior = scenario.fitted_dataset, scenario.posterior
    alt = "Draws of the two true values from the posterior, with contours and the line of equality"
    sketch = pair_sketch(scenario, "After the data: the posterior", alt, dataset.extent)
    keys: list[tuple[str, Ink]] = [("● Posterior", "posterior"), ("✚ Raw estimates", "data")]
    joint = posterior_cloud(scenario, scenario.priors).in_view(sketch)
    _draw_marginals(sketch, joint.pair, "posterior")
    joint.draw_contours(sketch, "posterior")
    if scenario.pinned_posterior:
        posterior_cloud(scenario, scenario.pinned_posterior.priors).draw_contours(sketch, "pinned", 1.2)
        keys.append(("-- Pinned", "pinned"))
    sketch.key(*keys)
    correlation = posterior.correlation(*scenario.pair)
    return _finish(sketch, joint, "posterior", "After the data", correlation)
