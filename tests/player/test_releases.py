import pytest

import shrinklab as sl
from shrinklab.lessons.lesson import controls_for
from shrinklab.player.releases import released
from shrinklab.scenario import Scenario, catalogue, links
from shrinklab.scenario.menus import menu
from shrinklab.scenario.sliders import field_values, sliders
from tests.scenarios import with_value

ASPIRIN = Scenario.default(catalogue.load("aspirin"))


@pytest.mark.parametrize("key", catalogue.KEYS)
def test_both_ends_of_every_slider_are_taken_and_survive_a_link(key):
    start = Scenario.default(catalogue.load(key))
    for slider in sliders(start).values():
        for value in (slider.values[0], slider.values[-1]):
            moved, faults = released(start, dict.fromkeys(slider.fields, value))
            assert not faults and {field_values(moved)[field] for field in slider.fields} == {value}
            assert links.from_fields(start.dataset, links.to_fields(moved), pytest.fail) == moved


def test_every_control_that_a_lesson_may_name_exists():
    lacking = {key for key in controls_for(ASPIRIN) if key not in sliders(ASPIRIN) and not menu(ASPIRIN, key)}
    assert lacking == {"preset", "quantity", "threshold", "data"}


@pytest.mark.parametrize(("text", "value"), [(" 1e-3", 0.001), ("0,125", 0.125), ("1,5", 1.5), ("1,000", 1000)])
def test_a_typed_value_is_read_as_people_write_it(text, value):
    assert released(ASPIRIN, {"spread.rate": text}) == (with_value(ASPIRIN, "spread", "rate", value), {})


@pytest.mark.parametrize(
    ("key", "text", "reason"),
    [
        ("spread.rate", "", "not a number"),
        ("spread.rate", "nan", "finite"),
        ("spread.rate", "−1", "above zero"),
        ("spread.rate", "1e30", "takes a rate from"),
        ("keep", "12.5", "whole number"),
        ("keep", "inf", "whole number"),
        ("seed", "1000", "from 1 to 100"),
    ],
)
def test_a_refused_value_is_explained_and_the_other_moves_still_count(key, text, reason):
    moved, faults = released(ASPIRIN, {key: text, "mean.sd": 2})
    assert reason in faults[key] and moved == with_value(ASPIRIN, "mean", "sd", 2)


def test_a_move_of_a_slider_that_a_new_family_has_taken_away_is_dropped():
    moved, faults = released(ASPIRIN, {"spread": "HalfNormal", "spread.shape": 3, "mean": "Beta"})
    assert isinstance(moved.priors.spread, sl.HalfNormal) and moved.priors.mean == ASPIRIN.priors.mean and not faults
