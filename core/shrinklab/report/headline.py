"""The answer: a few figures, and a sentence."""

from dataclasses import dataclass

import numpy as np

from shrinklab.priors import Priors
from shrinklab.report.estimates import estimate, null_value, slope_in_words
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.support.arrays import Floats
from shrinklab.support.text import number, percent, rough_percent, sentence_case

_LONGEST_LABEL = 40


@dataclass(frozen=True)
class Headline:
    label: str
    value: float
    text: str
    is_share: bool = False
    # "mean", "median" or "geometric mean"; empty for a share.
    statistic: str = ""

    def text_beside(self, other: "Headline") -> str:
        """The figure, marked if it is not the same statistic as `other`: under some priors there is no mean."""
        return self.text if self.statistic == other.statistic else f"{self.text} ({self.statistic})"

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.statistic})" if self.statistic else self.label

    def change_from(self, pinned: "Headline") -> str:
        change = self.value - pinned.value if self.value != pinned.value else 0.0
        size = f"{100 * abs(change):.1f} points" if self.is_share else number(abs(change), 2)
        if self.text == pinned.text_beside(self):
            return f"still {self.text}"
        return f"{pinned.text_beside(self)} → {self.text} ({'−' if change < 0 else '+'}{size})"


@remembered(48)
def shrinkage(dataset: Dataset, priors: Priors) -> Floats:
    return dataset.fit(priors).shrinkage


def _of_row(dataset: Dataset, priors: Priors, name: str, label: str) -> Headline:
    found = estimate(dataset, priors, name)
    value = float(np.exp(min(found.centre, 700))) if found.ratio else found.centre
    return Headline(label, value, str(found), statistic=found.statistic)


@remembered(48)
def headlines(dataset: Dataset, priors: Priors) -> tuple[Headline, ...]:
    spread = _of_row(dataset, priors, dataset.model.shown_spread, sentence_case(dataset.shown_spread_name))
    b = float(shrinkage(dataset, priors).mean())
    pull = Headline("Average shrinkage b", b, rough_percent(b), True)
    name, label = ("difference", "Difference") if dataset.compares_two else ("mu", sentence_case(dataset.meaning("mu")))
    main = _of_row(dataset, priors, name, label)
    if not dataset.has_sign:
        return main, spread, pull
    chance = estimate(dataset, priors, name).prob_positive
    return main, Headline(f"Chance above {null_value(dataset)}", chance, percent(chance), True), spread, pull


def answer(scenario: Scenario) -> tuple[str, str]:
    """The finding in a line, and then how sure it is."""
    dataset, priors = scenario.fitted_dataset, scenario.priors
    main, *chance, spread, pull = headlines(dataset, priors)
    value = f"{main.text}, as a ratio" if dataset.ratio else f"{main.text} {dataset.units}".strip()
    value += f" (posterior {main.statistic})"
    sd = f"{spread.text} on the log scale" if dataset.ratio else spread.text
    likely = "".join(f" The chance that it is above {null_value(dataset)} is {each.text}." for each in chance)
    if dataset.compares_two:
        first, second = (_brief(label) for label in dataset.data.labels)
        finding = f"{dataset.quantity}: “{first}” minus “{second}” is about {value}.{likely}"
        gap = estimate(dataset, priors, "difference")
        doubt = f"The 95% interval for that difference between the true means is {gap.interval}."
    else:
        mu, new = estimate(dataset, priors, "mu"), estimate(dataset, priors, "new")
        finding = f"The {dataset.meaning('mu')} is about {value}.{likely}"
        mean = f"that mean{scenario.notation.aside('mu')},"
        doubt = f"The 95% interval is {mu.interval} for {mean} and {new.interval} for a new {dataset.noun}"
        doubt += " there." if priors.slope else "."
        if dataset.ratio:
            doubt = f"The model averages logs, then turns the result back into a ratio. {doubt}"
    pooling = (
        f"The {dataset.shown_spread_name} has a posterior median of {sd}. "
        f"Shrinkage b, the weight on {dataset.model.target_name}, averages {pull.text}."
    )
    if priors.slope:
        doubt = f"{doubt} {slope_in_words(dataset, priors)}"
    return finding, f"{doubt} {pooling} {thinning_note(scenario)}".rstrip()


def thinning_note(scenario: Scenario) -> str:
    """Empty if the whole sample is fitted."""
    if not scenario.fitted_dataset.is_thinned:
        return ""
    kept, whole = (dataset.sizes.sum() for dataset in (scenario.fitted_dataset, scenario.dataset))
    return f"The sample is thinned to {kept:,.0f} of its {whole:,.0f} observations."


def _brief(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"


def changes_since_pin(scenario: Scenario) -> str:
    """Empty if nothing is pinned."""
    if not scenario.pinned_posterior:
        return ""
    both = (scenario.priors, scenario.pinned_posterior.priors)
    pairs = zip(*(headlines(scenario.fitted_dataset.described_under(*both), priors) for priors in both), strict=True)
    return " · ".join(f"{_in_a_sentence(now.label)}: {now.change_from(pinned)}" for now, pinned in pairs)


def _in_a_sentence(label: str) -> str:
    """Without its first capital, unless that starts an abbreviation such as SD."""
    return label if label[:2].isupper() else label[0].lower() + label[1:]
