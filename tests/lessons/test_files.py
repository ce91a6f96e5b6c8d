from pathlib import Path

import numpy as np
import pytest

import shrinklab as sl
from shrinklab.lessons.answers import Answer
from shrinklab.lessons.hand_in import hand_in
from shrinklab.lessons.lesson import Lesson, Scene, Step
from shrinklab.lessons.library import built_in, lessons
from shrinklab.lessons.prose import Words
from shrinklab.lessons.reading import MOST_BYTES, read_lesson
from shrinklab.lessons.writing import storable, write_lesson
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset
from shrinklab.support.paths import LESSONS_VARIABLE
from tests.scenarios import with_value

STORED = Path(__file__).with_name("version_1.toml").read_text(encoding="utf-8")


def changed(old, new):
    assert old in STORED
    return read_lesson(STORED.replace(old, new, 1).encode())


def test_a_version_1_file_opens_whole():
    first, second = read_lesson(STORED.encode()).steps
    words = Words.of(first)
    assert words.text.plain == "The mean is 2.46, a posterior figure. {Braces} and *stars* stay."
    assert (words.feedback[0].plain, words.after.plain) == ("It is 1.37.", "It was 2.46.")
    assert (first.revealed.chart, first.revealed.scenario.pins[0].name) == ("shrinkage", "Mine")
    assert first.controls == ("spread.e", "mean.sd") and [choice.correct for choice in first.choices] == [True, False]
    assert Words.of(second).text.plain == "NA has 3."
    assert second.start.scenario.dataset.measure == "Height (cm)"


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_other_systems_save_it_is_the_same(encoding, line_end):
    saved = STORED.replace("Stored", "Café").replace("\n", line_end).encode(encoding)
    assert read_lesson(saved) == changed("Stored", "Café")


@pytest.mark.parametrize("lesson", [*built_in().values(), read_lesson(STORED.encode())], ids=lambda lesson: lesson.name)
def test_writing_and_reading_changes_nothing(lesson):
    assert read_lesson(write_lesson(lesson)) == lesson


@pytest.mark.parametrize(
    "data",
    [
        sl.Studies([0.1, 1 / 3], [1, 2], ['"""', "\\ é\n"]),
        sl.Proportions([0, 3], [0, 9]),
        sl.Groups([1, 4], [1, 2], [0, 1.5]),
        sl.Groups.from_observations(np.arange(30_000) % 3, np.sin(np.arange(30_000))),
    ],
)
def test_a_walkthrough_on_own_data_carries_them_and_says_so(data):
    scenario = Scenario.default(Dataset.of(data, quantity="Mine")).with_settings(keep=50)
    scene = Scene("shrinkage", storable(scenario))
    content = write_lesson(Lesson(title="T", steps=(Step(title="S", start=scene, revealed=scene),) * 2))
    assert content.startswith(b"# This file carries") and content.count(b"[tables.") == 1 and len(content) < 5000
    again = read_lesson(content).steps[1].start.scenario
    assert again.dataset.data.labels == data.labels
    np.testing.assert_allclose(again.posterior.summary(), scenario.posterior.summary())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format: .*newer"),
        ('title = "Stored"', "title = Stored", "not valid TOML.*line 3"),
        ('title = "Second"', "", "Step 2, title: this is missing"),
        ('title = "Second"', "titel = 'x'", "Step 2, titel: there is no such field"),
        ('chart = "mean"', 'chart = "pie"', "Step 1, chart: there is no chart 'pie'"),
        ('chart = "mean"', 'chart = "errors"', "Step 1, chart: the simulation"),
        ('chart = "mean"', "chart = 3", "Step 1, chart: this must be text"),
        ('data = "mine"', 'data = "../../secret"', "Step 2, scenario, data: there are no data"),
        ("shape 0.01", "shape -1", "Step 1, scenario, spread: .*above zero"),
        ("keep = 100", "keep = 0", "Step 2, scenario, keep: "),
        ("HalfNormal scale 1", "Half", "Step 1, reveal, scenario, pin: "),
        ('"mean.sd"', '"mean.rate"', "Step 1, controls: this step has no control 'mean.rate'"),
        ('question = "And with AMIS?"', "", "Step 1, question: "),
        ("correct = true", 'correct = "yes"', "Step 1, choice 1, correct: this must be true or false"),
        (
            "It is {mu.mean}",
            "It is {theta[9].mean}",
            r"Step 1, choice 1, feedback: \{theta\[9\].mean\} cannot be filled in",
        ),
        ("raw[2].size", "worlds.coverage", "Step 2, text: .*simulated"),
        ('["NA", 7]', '["NA", "x"]', "Table 'mine', rows, value in row 4"),
        ('["NA", 7]', '["NA", [1, 2]]', "Table 'mine', rows, "),
        ('kind = "observations"', 'kind = "studies"', "Table 'mine', rows, Row 1 must hold"),
    ],
)
def test_a_fault_names_its_step_and_field(old, new, message):
    with pytest.raises(sl.InputError, match=message):
        changed(old, new)


@pytest.mark.parametrize(
    "name",
    ["0.__class__", "mu.__class__", "mu.mean.__class__", "__import__('os')", "setting.design", "prior.spread.__doc__"],
)
def test_placeholders_reach_only_the_fits_figures(name):
    with pytest.raises(sl.InputError, match="Step 1, text: "):
        changed("{mu.mean}", "{" + name + "}")


def test_prose_cannot_become_markup():
    step = changed("*stars*", "![x](//a.b/c) <b>").steps[0]
    assert r"**posterior** figure\. \{Braces\} and \!\[x\]\(\/\/a\.b\/c\) \<b\>" in Words.of(step).text.filled.markdown


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(sl.InputError, match="larger than"):
        read_lesson(b"#" * (MOST_BYTES + 1))


def test_a_folder_adds_lessons_and_one_faulty_file_spoils_no_other(tmp_path, monkeypatch):
    (tmp_path / "good.toml").write_text(STORED, encoding="utf-8")
    (tmp_path / "bad.toml").write_text("format = 1")
    monkeypatch.setenv(LESSONS_VARIABLE, str(tmp_path))
    offered = lessons()
    assert len(offered) == len(built_in()) + 2 and offered["good"].title == "Stored"
    assert "bad.toml cannot be used" in str(offered["bad"])


def test_the_hand_in_holds_predictions_and_results_but_no_unanswered_result():
    lesson = built_in()["pool-or-not"]
    tried = with_value(lesson.steps[3].revealed.scenario, "spread", "scale", 0.25)
    text = hand_in(lesson, {1: Answer(choice=0), 2: Answer(choice=1), 4: Answer(tried=tried)})
    assert text.count(": not what happened") == text.count(": right") == text.count("No prediction") == 1
    assert text.count("Result:") == 3 and "Half-normal (scale 0.25)" in text


def test_the_hand_in_names_only_the_priors_that_a_chart_used():
    lesson = built_in()["biased-but-better"]
    tried = lesson.steps[0].revealed.scenario.with_settings(batter_scale=0.05)
    text = hand_in(lesson, {1: Answer(choice=0, tried=tried)})
    assert "Half-normal (scale 0.05)" in text and "Beta" in text and "scale 2" not in text and "Normal (" not in text
    assert "My settings" not in hand_in(built_in()["probable-or-large"], {2: Answer(choice=0)}).partition("Step 3")[0]
