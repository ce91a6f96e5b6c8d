"""Guesses, written answers and live figures; and that stored answers keep their meaning."""

import re
from dataclasses import replace

import orjson
import pytest

import shrinklab as sl
from pages.course.course import Course
from shrinklab import charts
from shrinklab.charts.focusing import HIGHLIGHTING, PARTS
from shrinklab.charts.tabs import opened, tabs_of, topic_showing
from shrinklab.lessons.answers import Answer, ruler_of, typed_guess, verdict
from shrinklab.lessons.hand_in import hand_in
from shrinklab.lessons.lesson import Scene
from shrinklab.lessons.library import built_in
from shrinklab.lessons.prose import Words
from shrinklab.lessons.reading import read_lesson
from shrinklab.lessons.writing import write_lesson
from shrinklab.player.frames import frame
from shrinklab.player.view import Content, Marker, View
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.focus import Focus
from shrinklab.support.paths import APP
from shrinklab.work import Work
from tests.scenarios import with_value

EXAMPLE = re.findall(r"```toml\n(.*?)```", (APP / "docs" / "lesson-files.md").read_text(encoding="utf-8"), re.DOTALL)[1]
# People have links and stored answers that name these steps by number, and their choices by letter. For each step,
# words from each choice in order, with the right one starred. Never change this to make a test pass.
RELEASED = {
    "pool-or-not": ["only AMIS|weighted average|*between", "stay|*same number|zero", "*loosely|Closely", ""],
    "extremes": [
        "*few|usual|Many",
        "Nothing|How far|*How much data",
        "*raw[7]|raw[36]",
        "Zero|*Above zero|common mean",
    ],
    "biased-but-better": ["Their own|little|*pulled", "*Shrunken|Raw", "gains|*group as a whole|spoils"],
    "hyperprior": ["No change|*high too|low", "*fall|same|rise", "*Hardly|As strongly"],
    "vague-priors": ["broad mix|*absurdly|identical", "stays put|larger|*zero", "*widens|narrows", "*Yes|No"],
    "precision-and-rate": ["*wider|narrower|same", "triples|*a little", "a third|three times|*nine times"],
    "probable-or-large": ["larger|same|*smaller", "*Hardly|Usually", "same|*Lower|Higher", ""],
    "robust": ["*less than one|ten points", "Yes|*No", "*Yes|No", "change in e|*AMIS"],
}


@pytest.mark.parametrize("key", RELEASED)
def test_released_steps_keep_their_numbers_and_their_choices_their_letters(key):
    for number, released in enumerate(RELEASED[key], 1):
        step = built_in()[key].steps[number - 1]
        for words, choice in zip(released.split("|") if released else [], step.choices, strict=True):
            assert words.lstrip("*") in choice.text and words.startswith("*") == choice.correct


def followed(monkeypatch, work=None, **query):
    monkeypatch.setattr("pages.course.course.went_through_history", lambda: False)
    course = Course(work or Work())
    course.follow({name: [text] for name, text in query.items()})
    return course


def test_a_letter_for_a_step_that_now_takes_a_guess_still_shows_that_choice(monkeypatch):
    guessed = followed(monkeypatch, lesson="pool-or-not", guesses="1_3")
    course = followed(monkeypatch, guessed.work, step="1", answers="1c")
    found = verdict(built_in()["pool-or-not"].steps[0], course.answer)
    assert (course.key, found.predicted, found.right) == ("pool-or-not", "Somewhere between those two", True)
    assert course.link(None)["answers"] == ["1c"] and course.work.checkpoints


@pytest.mark.parametrize("guess", [-0.25, 0.0, 1e-7, 2e22])
def test_a_guess_travels_in_a_link_and_a_written_answer_does_not(monkeypatch, guess):
    course = followed(monkeypatch, lesson="pool-or-not")
    course.keeper_of("guess")(guess)
    course.keeper_of("written")("Private")
    assert "guesses" not in course.link(None)
    course.reveal(None)
    link = {name: texts[0] for name, texts in course.link(None).items()}
    assert followed(monkeypatch, **link).answer == Answer(guess=guess)


def test_junk_guesses_in_a_link_are_left_out(monkeypatch):
    course = followed(monkeypatch, lesson="pool-or-not", guesses="1_1e999~2_3~77_1~x")
    assert set(course.answers.values()) == {Answer()}


@pytest.mark.parametrize("text", ["", "lots", "nan", "inf"])
def test_a_typed_guess_must_be_a_number(text):
    with pytest.raises(sl.InputError, match="number"):
        typed_guess(text)


def test_the_manuals_example_is_written_and_read_back_whole():
    lesson = read_lesson(EXAMPLE.encode())
    (step,) = lesson.steps
    assert (step.start.focus, step.revealed.focus) == (Focus((6,)), Focus((6,), ("b", "new")))
    unhighlighted = replace(lesson, steps=(replace(step, revealed=replace(step.revealed, focus=Focus())),))
    assert [read_lesson(write_lesson(each)) for each in (lesson, unhighlighted)] == [lesson, unhighlighted]
    text = hand_in(lesson, {1: Answer(guess=-1.2, written="Its own\ndata count")})
    assert "-1.2\nOutcome: not close" in text and "That ignores" in text and "> data count" in text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[6]\n", "[7]\n", "Step 1, highlight: .* from 1 to 6"),
        ("[6]\n", '["AMIS"]\n', "Step 1, highlight: this must be a list of units' numbers"),
        ('"raw_estimates"', '"mean"', "Step 1, highlight: the chart 'mean' cannot"),
        ('"new"]', '"old"]', "Step 1, reveal, hide: .* only b, mean, new"),
        ("theta[6].mean", "theta[6].interval", "Step 1, guess, answer: .* not a single number"),
        ("theta[6].mean", "theta", "Step 1, guess, answer: 'theta' cannot be worked out"),
        ("within = 0.3", "within = nan", "Step 1, guess, within: "),
        ("within = 0.3", 'by = "voice"', "Step 1, guess, by: this must be 'dragging' or 'typing'"),
        ("within = 0.3,", "", "Step 1, choice 1, near: .*within"),
        ("Why does", "{mu.meen}", "Step 1, write: "),
    ],
)
def test_a_fault_in_a_new_field_names_it(old, new, message):
    assert old in EXAMPLE
    with pytest.raises(sl.InputError, match=message):
        read_lesson(EXAMPLE.replace(old, new, 1).encode())


def test_figures_follow_the_controls_unless_they_are_fixed():
    step = built_in()["pool-or-not"].steps[3]
    prose = Words.of(step).text.runs(following=True)
    content, moved = View((), prose=prose).content, with_value(step.start.scenario, "spread", "scale", 0.01)
    figures = dict(zip(content.figures, orjson.loads(frame(content, moved).json)["figures"], strict=True))
    assert list(figures) == ["prior.spread.scale", "mu.mean", "theta[6].mean"]
    assert float(figures["mu.mean"]) == pytest.approx(moved.posterior["mu"].mean, abs=0.001)
    assert any("1.37" in run.text for runs in prose for run in runs)


def test_the_marker_glides_from_the_guess_to_the_answer_on_a_ratio_axis():
    step = built_in()["line"].steps[1]
    position = ruler_of(step.start, step.guess).position(0.3)

    def drawn(scene, marker):
        content = Content((scene.chart,), focus=scene.focus, marker=marker)
        return orjson.loads(frame(content, replace(scene.scenario, guess=position)).json)["charts"][0]

    (grip,) = drawn(step.start, Marker("y"))["grips"]
    assert (grip["text"], grip["x"], grip["y"]) == ("0.3", 19, position)
    after = drawn(step.revealed, Marker("y", step.guess.answer))
    assert after["glide"] == {"start": [19, position], "end": [19, step.revealed.scenario.posterior["theta[7]"].mean]}
    assert "grips" not in after


@pytest.mark.parametrize("chart", HIGHLIGHTING)
def test_any_unit_among_many_is_drawn_and_labelled_when_highlighted(chart):
    scenario = Scenario.default(catalogue.load("radon"))
    figure = Scene(chart, scenario, Focus((2, 3, 70))).figure
    texts = " ".join(figure.marks["texts"]["text"].to_pylist())
    assert all(scenario.dataset.data.labels[unit] in texts for unit in (1, 2, 69))


@pytest.mark.parametrize(("chart", "part"), [(chart, part) for chart in PARTS for part in PARTS[chart]])
def test_hiding_a_part_takes_its_words_off_the_chart(chart, part):
    scenario = Scenario.default(catalogue.load("aspirin"))
    whole, less = (Scene(chart, scenario, focus).figure for focus in (Focus(), Focus(hidden=(part,))))
    gone = set(whole.marks["texts"]["text"].to_pylist()) - set(less.marks["texts"]["text"].to_pylist())
    word = {"b": "b" if chart == "shrinkage" else "+  0."}.get(part, part)
    assert any(word in text.lower() for text in gone)


@pytest.mark.parametrize("key", built_in())
def test_the_full_page_shows_the_chart_that_a_lesson_ends_on(key):
    scene = built_in()[key].steps[-1].revealed
    dataset = scene.scenario.dataset
    _, topic = opened(tabs_of(charts.page_of(scene.chart, dataset), dataset), topic_showing(scene.chart, dataset))
    assert scene.chart in topic.charts
