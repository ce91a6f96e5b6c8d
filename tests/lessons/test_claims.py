"""Each lesson's marked answers, and the claims in its prose, are true of the computed results."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import special

import shrinklab as sl
from shrinklab import charts
from shrinklab.analysis.pooling_dial import Dial, conditional_means
from shrinklab.charts.drawing.sketch import shorten
from shrinklab.lessons.answers import Answer, result_of, ruler_of, verdict
from shrinklab.lessons.library import built_in
from shrinklab.lessons.prose import Words, glossary, terms_in
from shrinklab.models.normal.prior_differences import prior_correlation
from shrinklab.player.facts import look_up
from shrinklab.scenario import cached_runs
from shrinklab.scenario.settings import CONTROLS
from shrinklab.scenario.sliders import sliders
from tests.scenarios import with_value

LESSONS = built_in()
STEPS = {(key, number): step for key, lesson in LESSONS.items() for number, step in enumerate(lesson.steps, 1)}


class Seen:
    """A step after its reveal."""

    def __init__(self, step):
        self.step, self.scenario = step, step.revealed.scenario

    def __call__(self, name):
        return look_up(name, self.scenario, self.step.start.scenario)().value

    def under(self, name, **priors):
        scenario = self.scenario
        for role, prior in priors.items():
            scenario = scenario.with_prior(role, prior)
        return look_up(name, scenario, scenario)().value

    def with_settings(self, name, **settings):
        return look_up(name, self.scenario.with_settings(**settings), self.scenario)().value

    def at_ends(self, name, control):
        slider = sliders(self.scenario)[control]
        return [
            look_up(name, slider.moved(self.scenario, slider.values[end]), self.scenario)().value for end in (0, -1)
        ]

    def column(self, name):
        return self.step.revealed.figure.table[name].to_numpy()

    def width(self, name):
        return self(f"{name}.high") - self(f"{name}.low")


def labels_of(scene):
    return scene.figure.marks["texts"]["text"].to_pylist()


def gamma(e):
    return sl.GammaOnPrecision(shape=e, rate=e)


def at_zero_spread(s):
    return conditional_means(s.scenario.dataset.data, s.scenario.priors, Dial(1), np.zeros(1), np.arange(6))


def rows_like_schools(s, e, mean_sd):
    """The share of simulated sets that stay within twice the reach of the real results."""
    scenario = with_value(s.scenario.with_prior("spread", gamma(e)), "mean", "sd", mean_sd)
    table, reach = charts.figure("prior_sets", scenario).table, 2 * abs(scenario.dataset.raw.estimate).max()
    return np.mean((table["Lowest"].to_numpy() > -reach) & (table["Highest"].to_numpy() < reach))


def thinned(s, name):
    return np.array([s.with_settings(name, keep=keep) for keep in CONTROLS["keep"].options[:-1]])


def b_with_one_home_each(s, **priors):
    scenario = s.scenario.with_settings(keep=1)
    assert (scenario.fitted_dataset.sizes == 1).all()
    return scenario.fitted_dataset.fit(replace(scenario.priors, **priors)).shrinkage[0]


# For each step: the start of its marked answer, and what must hold for that answer and the step's prose to be true.
CLAIMS = {
    ("one-unit", 1): (
        "A gain of fifty",
        lambda s: [
            abs(s("raw[1].estimate") - 50) < abs(s("raw[1].estimate") - 0),
            s.scenario.dataset.data.labels[0] == "A" and s.scenario.settings.unit == 1,
        ],
    ),
    ("one-unit", 2): (
        "They are like draws",
        lambda s: [s.scenario.dataset.raw.estimate.argmax() == 0, s.column("Value")[1] == pytest.approx(s("mu.mean"))],
    ),
    ("one-unit", 3): (
        None,
        lambda s: [
            s.column("Value")[2] == pytest.approx(s("theta[1].mean")),
            s("mu.mean") < s("theta[1].mean") < (s("mu.mean") + s("raw[1].estimate")) / 2 - s.step.guess.within,
            s("prior.spread.sd") < s("raw[1].se"),
        ],
    ),
    ("one-unit", 4): (
        None,
        lambda s: [
            s("theta[1].mean")
            == pytest.approx((1 - s("b[1].mean")) * s("raw[1].estimate") + s("b[1].mean") * s("mu.mean")),
            s.at_ends("b[1].mean", "spread.sd") == pytest.approx([1, 0], abs=0.02),
        ],
    ),
    ("one-unit", 5): (
        "No: short courses",
        lambda s: [s("units") == 9, s("theta[9].mean") < s("raw[9].estimate") / 2],
    ),
    ("league-tables", 1): (
        None,
        lambda s: [
            s("rank[36].raw") == 1 and s.scenario.posterior.ranks()["prob_highest"].max() < 0.1,
            0 < s("rank[36].prob_highest") - s("rank[7].prob_highest") < 0.025,
        ],
    ),
    ("league-tables", 2): (
        None,
        lambda s: [
            s("rank[36].median") < s("units") / 2 < s("rank[36].high"),
            np.mean(s.column("97.5%") - s.column("2.5%") > s("units") / 2) > 0.5,
        ],
    ),
    ("league-tables", 3): (
        "H truly",
        lambda s: [
            s("raw[1].estimate") == 0 and s("rank[8].raw") == 1 and s("raw[8].size") > 4 * s("raw[1].size"),
            s("rank[1].prob_lowest") + 0.1 < s("rank[8].prob_highest") < 0.7,
            s.at_ends("rank[8].prob_highest", "spread.scale")[0] == pytest.approx(1 / s("units"), abs=0.05),
        ],
    ),
    ("line", 1): (
        None,
        lambda s: [s("spread.median") < s("before.spread.median") / 2, s("slope.high") < 0],
    ),
    ("line", 2): (
        None,
        lambda s: [
            s("theta[7].mean") - s("raw[7].estimate") > 2 * (s("before.theta[7].mean") - s("raw[7].estimate")) > 0,
            s("b[7].mean") > s("before.b[7].mean"),
            s.scenario.dataset.data.covariate[6] < 20 and s("raw[7].se") > np.median(s.scenario.dataset.raw.se),
        ],
    ),
    ("line", 3): (
        None,
        lambda s: [
            s("prior.slope.mean") == 0,
            s.at_ends("spread.median", "slope.sd")[0] == pytest.approx(s("default.spread.median"), rel=0.05),
        ],
    ),
    ("outlier", 1): (
        "It falls",
        lambda s: [
            s("raw[1].se") < s("before.raw[1].se"),
            s("raw[1].estimate") == 100 and s("raw[5].estimate") == s("before.raw[5].estimate"),
            s("b[5].mean") < 0.2 < 0.6 < s("before.b[5].mean"),
            s("spread.median") > 3 * s("before.spread.median") and s("mu.mean") > 2 * s("before.mu.mean"),
        ],
    ),
    ("outlier", 2): (
        None,
        lambda s: [
            s("before.mu.mean") == s("pinned.mu.mean") >= s.scenario.dataset.raw.estimate[1:].max(),
            abs(s("mu.mean") - STEPS["outlier", 1].start.scenario.posterior["mu"].mean) < 2.5,
            s.at_ends("mu.mean", "effects.df")[1] == pytest.approx(s("before.mu.mean"), abs=1),
        ],
    ),
    ("outlier", 3): (
        "Less far",
        lambda s: [
            s("before.theta[1].mean") < s("theta[1].mean") < s("raw[1].estimate"),
            s("mu.mean") < s("before.mu.mean") and s("b[5].mean") > 2 * s("before.b[5].mean"),
        ],
    ),
    ("pool-or-not", 1): (
        "Somewhere between",
        lambda s: [
            s("raw[6].estimate") < s("theta[6].mean") < s("pooled.estimate"),
            (s.scenario.dataset.data.estimate[:5] > 0).all() and s("raw[6].estimate") < 0,
            s.scenario.dataset.data.se.argmin() == 5 and s.scenario.dataset.data.labels[5] == "AMIS",
        ],
    ),
    ("pool-or-not", 2): (
        "They would all become the same",
        lambda s: [np.allclose(at_zero_spread(s), s("pooled.estimate"), atol=0.001)],
    ),
    ("pool-or-not", 3): ("Only loosely", lambda s: [s("spread.high") > 20 * s("spread.low")]),
    ("pool-or-not", 4): (
        None,
        lambda s: [
            s.under("b[6].mean", spread=sl.HalfNormal(scale=0.01)) > 0.99,
            s.under("b[6].mean", spread=sl.HalfNormal(scale=1000)) > 0.2,
            s("default.mu.mean") == pytest.approx(1.370, abs=0.001) != s("mu.mean"),
            s.scenario.priors.spread.cdf_at_log(np.log(2 * s("prior.spread.scale"))) > 0.95,
        ],
    ),
    ("extremes", 1): (
        "Very few",
        lambda s: [
            s.scenario.dataset.raw.estimate.argmax() == 35,
            s("raw[36].size") < np.quantile(s.scenario.dataset.data.n, 0.2),
        ],
    ),
    ("extremes", 2): (
        "How much data",
        lambda s: [
            s("raw[70].high") < s("mu.mean") < s("raw[50].estimate") - 1,
            (np.diff(s.column("Shrinkage b")[np.argsort(s.column("Size or standard error"))]) < 1e-12).all(),
            (thinned(s, "b[70].mean") > s("b[70].mean")).all(),
            np.ptp(thinned(s, "b[50].mean")) > 0.3,
            b_with_one_home_each(s) == pytest.approx(0.5, abs=0.001),
            b_with_one_home_each(s, spread=sl.HalfNormal(scale=0.05)) > 0.95,
        ],
    ),
    ("extremes", 3): (
        "Blue Earth",
        lambda s: [
            s("raw[36].estimate") > s("raw[7].estimate"),
            0 < s("theta[7].mean") - s("theta[36].mean") < s.width("theta[7]") / 4,
            s("scatter.shrunken") < s("spread.low") < s("spread.high") < s("scatter.raw"),
            [s("scatter.shrunken"), s("spread.median")] == pytest.approx([0.214, 0.313], abs=0.001),
        ],
    ),
    ("extremes", 4): (
        "Above zero",
        lambda s: [
            s("raw[1].estimate") == 0 < s("theta[1].mean") < s("mu.mean"),
            (s.scenario.dataset.data.successes > 0).mean() > 0.5,
            s("true_sd.median") == pytest.approx(0.087, abs=0.003) and s("spread.median") > 0.24,
            s.under("theta[1].mean", spread=sl.HalfNormal(scale=100)) > 0.05,
        ],
    ),
    ("biased-but-better", 1): (
        "The pulled averages",
        lambda s: [s("batters.shrunken_error") < s("batters.raw_error") / 3],
    ),
    ("biased-but-better", 2): (
        "Shrunken",
        lambda s: [
            s("worlds.error_ratio") < 0.7 < s.with_settings("worlds.error_ratio", true_spread=5),
            cached_runs.worlds_of(s.scenario).overall["bias_squared"].iloc[-1] > 0.05,
        ],
    ),
    ("biased-but-better", 3): (
        "It loses, but",
        lambda s: [s("worlds.error_ratio") < 1 < s("worlds.extreme_error_ratio"), s("worlds.extreme_coverage") < 0.8],
    ),
    ("hyperprior", 1): ("It is probably high", lambda s: [s("prior.correlation") > 0.8]),
    ("hyperprior", 2): (
        "It would fall",
        lambda s: [s("prior.correlation") < 0.05 < 0.8 < s("before.prior.correlation")],
    ),
    ("hyperprior", 3): (
        "Hardly at all",
        lambda s: [
            abs(s("correlation")) < 0.1,
            prior_correlation(s.scenario.priors) > 0.8,
            s.with_settings("correlation", keep=2) > 0.4,
        ],
    ),
    ("vague-priors", 1): (
        "Nearly all absurdly",
        lambda s: [
            s("prior.spread_above[1000]") > 0.95,
            s.step.controls == ("spread.e", "mean.sd"),
            rows_like_schools(s, 0.001, 10) < 0.1,
            rows_like_schools(s, 1, s("prior.mean.sd")) < 0.4,
            rows_like_schools(s, 1, 10) > 0.9,
        ],
    ),
    ("vague-priors", 2): (
        "It slides",
        lambda s: [
            s("before.prior.spread.shape") == 100 * s("prior.spread.shape"),
            s("pinned.spread.median") == s("before.spread.median"),
            "The cliff" in labels_of(s.step.revealed)
            and any("times as tall" in each for each in labels_of(s.step.revealed)),
            s.under("spread.median", spread=gamma(1e-5)) < s("spread.median") < s("before.spread.median") / 2,
        ],
    ),
    ("vague-priors", 3): (
        "It widens",
        lambda s: [
            s.width("theta[1]") > 1.3 * s.width("before.theta[1]"),
            abs(s.under("spread.median", spread=sl.HalfNormal(scale=200)) / s("spread.median") - 1) < 0.1,
        ],
    ),
    ("vague-priors", 4): (
        "Yes, a great deal",
        lambda s: [
            s("prior.spread.scale") == 10 * s("before.prior.spread.scale"),
            s("spread.high") > 3 * s("pinned.spread.high"),
        ],
    ),
    ("precision-and-rate", 1): (
        "A wider one",
        lambda s: [
            s("prior.mean.precision") == s("before.prior.mean.sd"),
            2.7 < s("prior.mean.sd") / s("before.prior.mean.sd") < 3,
        ],
    ),
    ("precision-and-rate", 2): (
        "Only a little",
        lambda s: [
            abs(s("difference.mean") / s("before.difference.mean") - 1) < 0.1,
            s("pinned.difference.mean") == s("before.difference.mean"),
            abs(s("mu.mean") - s("pinned.mu.mean")) > 4 * abs(s("difference.mean") - s("pinned.difference.mean")),
            *(s.under("b[2].mean", mean=sl.Normal(mean=end, sd=0.001)) < 0.01 < s("b[2].mean") for end in (2.5, 12.5)),
        ],
    ),
    ("precision-and-rate", 3): (
        "A spread nine times",
        lambda s: [
            s("prior.spread_median") / s("before.prior.spread_median") == pytest.approx(9),
            s("spread.median") > 2 * s("pinned.spread.median"),
        ],
    ),
    ("probable-or-large", 1): (
        "It is much smaller",
        lambda s: [s("difference.prob_positive") > 0.9, s("effect_size.high") < 0.4],
    ),
    ("probable-or-large", 2): ("Hardly better", lambda s: [special.ndtr(s("effect_size.high") / 2) < 0.6]),
    ("probable-or-large", 3): ("Lower", lambda s: [s("new.prob_positive") < s("mu.prob_positive") - 0.05]),
    ("probable-or-large", 4): (
        None,
        lambda s: [
            s.under("new.sd", spread=sl.HalfNormal(scale=0.01)) / s.under("mu.sd", spread=sl.HalfNormal(scale=0.01))
            < 1.01
        ],
    ),
    ("robust", 1): (
        "By less than one",
        lambda s: [np.ptp(s.column("Value")) < 0.01, s.column("Setting")[-1] == 1000 * s.column("Setting")[0]],
    ),
    ("robust", 2): ("No: it moves", lambda s: [np.ptp(s.column("Value")) > 0.1]),
    ("robust", 3): (
        "Yes, if it is narrow",
        lambda s: [
            s.column("Value")[0] < s.scenario.settings.threshold == 0.9 < s("mu.prob_positive"),
            s("mu.prob_positive") < 0.95 < s.under("mu.prob_positive", spread=gamma(1)),
        ],
    ),
    ("robust", 4): (
        "Leaving out AMIS",
        lambda s: [
            s("without[6].mean") - s("mu.mean")
            > 4 * np.ptp([s.under("mu.mean", spread=gamma(e)) for e in (0.001, 0.01, 0.1, 1)])
        ],
    ),
}


def test_every_step_of_every_lesson_has_its_claims_checked():
    assert set(CLAIMS) == set(STEPS)
    assert [lesson.name.partition(". ")[0] for lesson in LESSONS.values()] == [str(at) for at in range(1, 13)]


@pytest.mark.parametrize("place", STEPS, ids=str)
def test_claims(place):
    step, (answer, claims) = STEPS[place], CLAIMS[place]
    marked = [words.plain for words, choice in zip(Words.of(step).choices, step.choices, strict=True) if choice.correct]
    assert [text.startswith(answer) for text in marked] == [True] * bool(answer)
    assert all(claims(Seen(step))), claims(Seen(step))


@pytest.mark.parametrize("place", STEPS, ids=str)
def test_prose_is_filled_in_and_holds_no_typed_result(place):
    step = STEPS[place]
    assert len({choice.feedback for choice in step.choices} - {""}) == len(step.choices)
    for prose in Words.of(step):
        assert not re.search(r"[{}]|\[\[|undefined", prose.plain)
        # What is left are definitions, a decision threshold, and the limit that a figure is asked about.
        typed = re.findall(r"(?<![a-z])\d[\d.,]*%?", re.sub(r"\{.*?\}", "", prose.source))
        assert {figure.rstrip(".,") for figure in typed} <= {"0", "1", "95%", "90%", "0.95", "1970", "1,000"}
    assert all(scene.figure.sentence for scene in (step.start, step.revealed))


@pytest.mark.parametrize("place", STEPS, ids=str)
def test_prose_never_leaves_a_mean_or_median_as_about_or_expected(place):
    for prose in Words.of(STEPS[place]):
        assert not re.search(r"(about|near|expects)\s+\{", prose.source)
        assert "median}" not in prose.source or re.search(r"\bmedian\b(?!\})", prose.source)


@pytest.mark.parametrize("place", STEPS, ids=str)
def test_every_unit_that_a_question_names_or_a_step_highlights_is_labelled_on_its_chart(place):
    step = STEPS[place]
    named = {int(unit) for unit in re.findall(r"\{raw\[(\d+)\]\.label", step.text + step.question)}
    assert named <= set(step.start.focus.units)
    for scene in (step.start, step.revealed):
        for unit in scene.focus.positions:
            label = shorten(scene.scenario.dataset.data.labels[unit])
            assert any(text == label or text.startswith(f"{label} (") for text in labels_of(scene))


@pytest.mark.parametrize("place", [place for place, step in STEPS.items() if step.guess], ids=str)
def test_a_guess_can_be_close_and_each_usual_mistake_gets_its_own_feedback(place):
    step, guess = STEPS[place], STEPS[place].guess
    result = result_of(step, guess).shown
    assert verdict(step, Answer(guess=result + 0.9 * guess.within)).right
    assert verdict(step, Answer(guess=result - 1.1 * guess.within)).right is False
    for choice in (choice for choice in step.choices if choice.near):
        mistake = look_up(choice.near, step.revealed.scenario, step.start.scenario)().shown
        assert verdict(step, Answer(guess=mistake)).feedback.source == choice.feedback
    for scene in (step.start, step.revealed) if guess.by == "dragging" else ():
        ruler = ruler_of(scene, guess)
        assert ruler.read(ruler.position(result)) == pytest.approx(result, rel=0.005)
        assert abs(ruler.read(ruler.start) - result) > guess.within


def test_every_term_in_the_glossary_is_explained_and_most_are_used():
    used = {term for step in STEPS.values() for prose in Words.of(step) for term in terms_in(prose.source)}
    assert len(set(glossary()) - used) <= 3
