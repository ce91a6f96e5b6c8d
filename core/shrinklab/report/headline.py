"""The answer: a few figures, and a sentence."""

from dataclasses import dataclass

import numpy as np

from shrinklab.data import Studies
from shrinklab.dataset import Dataset, remembered
from shrinklab.priors import Fixed, Priors
from shrinklab.report.estimates import estimate, null_value
from shrinklab.scenario import Scenario
from shrinklab.text import number, percent, sentence_case


@dataclass(frozen=True)
class Headline:
    label: str
    value: float
    text: str
    detail: str
    is_share: bool = False

    def change_from(self, pinned: "Headline") -> str:
        change = self.value - pinned.value if self.value != pinned.value else 0.0
        size = f"{100 * abs(change):.1f} points" if self.is_share else number(abs(change), 2)
        return f"{'−' if change < 0 else '+'}{size} from {pinned.text}" if self.text != pinned.text else "no change"


@remembered(48)
def shrinkage(dataset: Dataset, priors: Priors) -> np.typing.NDArray[np.floating]:
    return dataset.fit(priors).shrinkage


def _of_row(dataset: Dataset, priors: Priors, name: str, label: str) -> Headline:
    found = estimate(dataset, priors, name)
    detail = "fixed by the prior" if found.low == found.high else f"95%: {found.interval}"
    return Headline(label, float(np.exp(min(found.centre, 700))) if found.ratio else found.centre, str(found), detail)


@remembered(48)
def headlines(dataset: Dataset, priors: Priors) -> tuple[Headline, ...]:
    median = "" if isinstance(priors.spread, Fixed) else " (median)"
    spread = _of_row(dataset, priors, "spread", sentence_case(dataset.spread_name) + median)
    b = shrinkage(dataset, priors)
    pull = Headline("Average shrinkage", b.mean(), f"{b.mean():.0%}", f"from {b.min():.0%} to {b.max():.0%}", True)
    name, label = ("difference", "Difference") if dataset.compares_two else ("mu", "Common mean")
    main = _of_row(dataset, priors, name, label)
    if dataset.compares_two or isinstance(dataset.data, Studies):
        chance = estimate(dataset, priors, name).prob_positive
        second = Headline(f"Chance it is above {null_value(dataset)}", chance, percent(chance), "given the data", True)
    else:
        second = _of_row(dataset, priors, "new", f"A new {dataset.noun}")
    return main, second, spread, pull


def answer(scenario: Scenario) -> str:
    dataset, priors = scenario.shown, scenario.priors
    units = f" {dataset.units}" if dataset.units else ""
    if dataset.compares_two:
        gap, (first, second) = estimate(dataset, priors, "difference"), dataset.data.labels
        return (
            f"The true mean for “{first}” minus that for “{second}” is about {gap}{units} (95% interval "
            f"{gap.interval}). The chance that “{first}” has the higher mean is {percent(gap.prob_positive)}."
        )
    mu, new = estimate(dataset, priors, "mu"), estimate(dataset, priors, "new")
    words = f"The {dataset.nouns}' common mean, mu, is about {mu}{units} (95% interval {mu.interval})"
    if isinstance(dataset.data, Studies):
        words += f", and the chance that it is above {null_value(dataset)} is {percent(mu.prob_positive)}"
    return f"{words}. For a new {dataset.noun}'s true value, the 95% interval is {new.interval}."
