"""A chart for an exam: its marks are there to be read, but none of its words gives a result away."""

import re
from collections.abc import Sequence
from dataclasses import replace

from shrinklab.charts.drawing.figure import Figure
from shrinklab.charts.drawing.marks import Layer
from shrinklab.charts.drawing.sketch import shorten

BLANK = "?"
_NUMBER = r"(?:under |over )?−?\d(?:[\d,.]*\d)?(?: × 10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|e[-−+]?\d+)?%?"
# Every number is taken for a result unless it is listed here, so that a new chart can give nothing away by oversight.
_GIVEN = (r"± \d SD", "95% band", r"P\(> \d\)", r"^Prior[:,][\s\S]*")
_GIVEN_IN = {
    **dict.fromkeys(("raw_estimates", "observations", "mean_prior", "prior_sets", "prior_joint"), r"[\s\S]+"),
    **dict.fromkeys(("league_table", "chance_highest", "chance_lowest"), r"\([\d,]+=?\)$"),
    "one_unit": r"^Its own data.*",
    "hyperparameters": r"^\d+%$",
    "test_quantities": rf"^{_NUMBER}$|^Real: .*|.* replicated sets$",
    "power_scaling": r".*Worth a look.*",
}
# In place of titles that state a conclusion.
_TITLES = {
    "shrinkage_by_size": "Shrinkage against the amount of data",
    "centred_funnel": "Centred",
    "non_centred_funnel": "Non-centred",
}


def unanswered(name: str, figure: Figure, labels: Sequence[str]) -> Figure:
    """The chart with no sentence, with `BLANK` for each result among its labels, and only units' names as tooltips.

    Args:
        name: The chart's name.
        figure: The chart.
        labels: The units' labels, which stay whole even if they hold numbers.

    >>> from shrinklab import charts
    >>> from shrinklab.scenario import Scenario, catalogue
    >>> figure = charts.figure("headline_path", Scenario.default(catalogue.load("aspirin")))
    >>> unanswered("headline_path", figure, []).layers["texts"].words["text"][:1]
    ['Now: ?']
    """
    names = {*labels, *map(shorten, labels)}
    written = "\n".join(figure.layers["texts"].words["text"])
    drawn = sorted((each for each in names if each and each in written), key=len, reverse=True)
    whole_names = (rf"(?<![\w.,−]){re.escape(each)}(?![\w.,%]| × 10)" for each in drawn)
    kept = "|".join([*filter(None, [_GIVEN_IN.get(name)]), *_GIVEN, *whole_names])
    pattern = re.compile(f"({kept})|{_NUMBER}")

    def blanked(layer: Layer) -> Layer:
        words = layer.words
        if "text" in words:
            words["text"] = [pattern.sub(lambda found: found[1] or BLANK, text) for text in words["text"]]
        if "tip" in words:
            words["tip"] = [tip if tip in names else "" for tip in words["tip"]]
        return layer.restyled(**words)

    layout = replace(figure.layout, title=_TITLES.get(name, figure.layout.title))
    return Figure(layout, {kind: blanked(layer) for kind, layer in figure.layers.items()}, "", {})
