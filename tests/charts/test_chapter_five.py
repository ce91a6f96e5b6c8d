"""The figures of Bayesian Data Analysis, chapter 5, against the book's formulas worked out here from scratch."""

import numpy as np
import pytest
from scipy import optimize, special, stats

import shrinklab as sl
from shrinklab import charts
from shrinklab.charts.drawing.figure import INKS
from shrinklab.scenario import Pin, Scenario, catalogue
from shrinklab.scenario.dataset import Dataset
from shrinklab.scenario.menus import menu
from tests.charts.inspection import inspect, triangles
from tests.scenarios import with_value

FLAT = sl.Priors(mean=sl.Flat(), spread=sl.Flat())
SCHOOLS = Scenario(catalogue.load("eight_schools"), FLAT).with_settings(unit=1, spread_axis="linear")
RATS = Scenario.default(catalogue.load("rat_tumours")).with_prior("spread", sl.Flat())
Y, SE = SCHOOLS.dataset.data.estimate, SCHOOLS.dataset.data.se
TUMOURS, TRIALS = RATS.dataset.data.successes, RATS.dataset.data.trials


def columns(name, scenario):
    return {key: np.array(values) for key, values in inspect(name, scenario).table.to_pydict().items()}


def lines(figure, ink):
    table = figure.marks["lines"].to_pandas()
    return [line[["x", "y"]].to_numpy().T for _, line in table[table["ink"] == INKS.index(ink)].groupby("series")]


def schools_given(tau):
    """For each tau: mu's mean and variance, each school's b, and the marginal likelihood."""
    total = SE**2 + np.asarray(tau)[..., None] ** 2
    variance = 1 / (1 / total).sum(-1)
    mean = variance * (Y / total).sum(-1)
    return mean, variance, SE**2 / total, variance**0.5 * stats.norm.pdf(Y, mean[..., None], total**0.5).prod(-1)


def rats_log_density(log_odds, log_total):
    """With the prior (alpha + beta) ** -2.5, and the Jacobian alpha * beta."""
    a, b = (np.exp(log_total) * special.expit(sign * log_odds) for sign in (1, -1))
    each = special.betaln(a[..., None] + TUMOURS, b[..., None] + TRIALS - TUMOURS) - special.betaln(a, b)[..., None]
    return each.sum(-1) + np.log(a * b) - 2.5 * log_total


def test_conditional_means_and_sds_of_the_schools():
    found = columns("conditional_means", SCHOOLS)
    mean, variance, b, _ = schools_given(found["Spread (SD)"])
    b = b[:, 0]
    assert found["Mean"] == pytest.approx((1 - b) * Y[0] + b * mean)
    sds = np.sqrt((1 - b) * SE[0] ** 2 + b**2 * variance)
    assert found["SD"] == pytest.approx(sds) and columns("conditional_sds", SCHOOLS)["SD"] == pytest.approx(sds)


@pytest.mark.parametrize("key", ["birthweight", "baseball"])
def test_conditional_means_are_those_of_a_fit_with_the_spread_fixed(key):
    scenario = Scenario.default(catalogue.load(key)).with_settings(unit=2)
    found = columns("conditional_means", scenario)
    for row in (0, 25, 40):
        spread = sl.Fixed(sd=float(scenario.dataset.spread_for(found["Spread (SD)"][row])))
        theta = scenario.with_prior("spread", spread).posterior["theta[2]"]
        assert (found["Mean"][row], found["SD"][row]) == pytest.approx((theta.mean, theta.sd), rel=1e-4)


def test_the_spread_on_a_linear_axis_with_every_pin():
    pins = [Pin(f"e = {e}", FLAT.with_prior("spread", sl.GammaOnPrecision(shape=e, rate=e))) for e in (1, 0.001)]
    figure = inspect("spread", SCHOOLS.with_pins(*pins))
    ((tau, height),) = lines(figure, "posterior")
    exact = schools_given(tau[1:-1])[3]
    assert height[1:-1] / height.max() == pytest.approx(exact / exact.max(), abs=1e-3)
    assert len(lines(figure, "pinned")) == len(lines(figure, "green")) == 1
    assert all(pin.name in " ".join(figure.marks["texts"]["text"].to_pylist()) for pin in pins)


def test_the_rats_contours_in_the_books_coordinates():
    figure = inspect("hyperparameters", RATS.with_settings(notation="bda"))
    assert (figure.layout.x.title, figure.layout.y.title) == ("log(α / β)", "log(α + β)")
    across, up = np.meshgrid(np.linspace(-2.5, -1.1, 90), np.linspace(1, 6, 90))
    grid = rats_log_density(across, up)
    mass = special.softmax(grid)
    for share, line in zip((0.5, 0.8, 0.95), lines(figure, "posterior"), strict=True):
        levels = rats_log_density(*line)
        assert np.ptp(levels) < 0.05 and mass[grid > levels.mean()].sum() == pytest.approx(share, abs=0.01)
    for axis, values in (("x", across), ("y", up)):
        assert figure.marks["dots"][axis].to_numpy().mean() == pytest.approx((mass * values).sum(), abs=0.015)


def test_the_rats_medians_against_their_raw_rates():
    found = columns("against_raw", RATS)
    across, up = np.meshgrid(np.linspace(-2.5, -1.1, 40), np.linspace(1, 6, 40))
    mass, a, b = special.softmax(rats_log_density(across, up)), *(np.exp(up) * special.expit([across, -across]))
    for row in (0, 35, 70):
        unit = RATS.dataset.data.labels.index(found["Label"][row])
        rate = stats.beta(a + TUMOURS[unit], b + TRIALS[unit] - TUMOURS[unit])
        below = [(mass * rate.cdf(found[name][row])).sum() for name in ("2.5%", "Median", "97.5%")]
        assert below == pytest.approx([0.025, 0.5, 0.975], abs=1e-3)


def test_the_largest_of_the_schools():
    random, taus = np.random.default_rng(0), np.linspace(0.01, 150, 5000)
    likelihood = schools_given(taus)[3]
    mean, variance, b, _ = schools_given(random.choice(taus, 40_000, p=likelihood / likelihood.sum()))
    thetas = random.normal((1 - b) * Y + b * random.normal(mean, variance**0.5)[:, None], np.sqrt(1 - b) * SE)
    centre = float(columns("largest", SCHOOLS)["Centre"][1].split()[0])
    assert centre == pytest.approx(np.median(thetas.max(axis=1)), abs=0.6)


@pytest.mark.parametrize("key", ["aspirin", "birthweight", "rat_tumours"])
def test_one_units_sum_adds_up_and_its_curves_multiply(key):
    scenario = menu(start := Scenario.default(catalogue.load(key)), "unit").choose(start, "2")
    found, figure = columns("one_unit", scenario), charts.figure("one_unit", scenario)
    assert found["Value"][0] == scenario.dataset.raw.estimate[1]
    assert found["Value"][:2] @ found["Weight"][:2] == pytest.approx(found["Value"][2])
    assert found["Weight"][1] == pytest.approx(scenario.posterior["b[2]"].quantile(0.5), abs=1e-3)
    floors = figure.marks["points"]["y"].to_numpy()
    own, population, both = (
        lines(figure, ink)[0][1][1:-1] - floor
        for ink, floor in zip(("data", "prior", "posterior"), floors, strict=True)
    )
    product = own * population
    assert product / product.sum() == pytest.approx(both / both.sum(), abs=1e-3)


def test_empirical_bayes_pools_the_schools_completely():
    found, (mean, variance, _, _) = columns("empirical_bayes", SCHOOLS), schools_given(0.0)
    assert found["Empirical"] == pytest.approx(np.full(8, mean), abs=1e-4)
    assert found["Empirical 97.5%"] == pytest.approx(np.full(8, mean + 1.959964 * variance**0.5), abs=1e-3)
    assert (found["Full 97.5%"] - found["Full 2.5%"] > found["Empirical 97.5%"] - found["Empirical 2.5%"]).all()


def test_empirical_bayes_for_the_rats_plugs_in_the_best_beta():
    best = optimize.minimize(lambda logs: -stats.betabinom.logpmf(TUMOURS, TRIALS, *np.exp(logs)).sum(), [1, 2.5])
    (a, b), found = np.exp(best.x), columns("empirical_bayes", RATS)
    units = [RATS.dataset.data.labels.index(label) for label in found["Label"]]
    exact = stats.beta(a + TUMOURS[units], b + TRIALS[units] - TUMOURS[units])
    assert found["Empirical"] == pytest.approx(exact.mean(), abs=1e-5)
    assert found["Empirical 2.5%"] == pytest.approx(exact.ppf(0.025), abs=1e-4)


def test_empirical_bayes_with_a_covariate_is_least_squares_when_the_line_explains_everything():
    x, y = np.arange(6.0), np.array([1, 2.5, 2, 5, 6, 5.5])
    scenario = Scenario.default(Dataset.of(sl.Studies(y, [1] * 6, covariate=x))).with_model("line")
    assert columns("empirical_bayes", scenario)["Empirical"] == pytest.approx(np.polyval(np.polyfit(x, y, 1), x))


def test_the_funnel_has_a_neck_only_in_its_centred_form():
    scenario = SCHOOLS.with_settings(length=20)
    centred, other = (columns(name, scenario) for name in ("centred_funnel", "non_centred_funnel"))
    mean, variance, b, _ = schools_given(centred["Spread"])
    kept = 1 - b[:, 0]
    wall = kept * (Y[0] - mean) + 2 * np.sqrt(kept * SE[0] ** 2 + kept**2 * variance)
    assert centred["Mean + 2 SD"] == pytest.approx(wall) and wall[0] < wall[-1] / 100
    assert other["Mean + 2 SD"] == pytest.approx(wall / other["Spread"])


def test_james_stein_keeps_the_published_share():
    found = columns("james_stein", Scenario.default(catalogue.load(catalogue.SIMULATED)))
    # Efron and Morris (1977) give 0.212.
    assert np.polyfit(found["Early"], found["James–Stein"], 1)[0] == pytest.approx(0.212, abs=1e-3)


def test_the_vague_priors_trials_are_all_on_the_chart_and_mostly_impossible():
    figure = inspect("prior_sets", Scenario.default(catalogue.load("aspirin")))
    assert not triangles(figure).size and "Only −100 to 100 percentage points is possible" in figure.sentence


def test_the_sweeps_axis_fits_its_curve_and_holds_still_in_a_drag():
    start = Scenario.default(catalogue.load("aspirin"))
    figure = inspect("sweep", start)
    assert np.ptp(figure.layout.y.share(figure.table["Value"].to_numpy())) > 0.3
    assert any(text.startswith("Tips at") for text in figure.marks["texts"]["text"].to_pylist())
    dragged = Scenario(start.dataset, with_value(start, "mean", "sd", 0.5).priors, before_drag=start)
    assert inspect("sweep", dragged).layout == figure.layout


@pytest.mark.parametrize(("spread", "cut"), [(5, 0), (0.2, 2)])
def test_one_units_curves_keep_their_peaks_or_say_that_they_are_cut_off(spread, cut):
    schools = Scenario.default(catalogue.load("eight_schools")).with_settings(unit=1)
    figure = charts.figure("one_unit", schools.with_prior("spread", sl.Fixed(sd=spread)))
    lines = figure.layers["lines"]
    heights = [lines["y"][lines["series"] == series] for series in np.unique(lines["series"])]
    assert sum((each == each.max()).sum() > 1 for each in heights) == cut
    assert ("too tall to draw" in figure.sentence) == bool(cut)
