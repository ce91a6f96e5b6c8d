import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from pages.course.course import OPENED, Course
from pages.session.state import Session
from shrinklab import Flat, Groups, HalfCauchy, HalfNormal, Normal, Studies
from shrinklab.lessons.answers import Answer
from shrinklab.scenario import Scenario, catalogue, links
from shrinklab.scenario.dataset import Dataset
from shrinklab.support.errors import InputError
from shrinklab.support.paths import APP
from shrinklab.work import Work, views, walkthroughs
from shrinklab.work.records import KINDS
from shrinklab.work.store import DAMAGED, NEWER
from shrinklab.work.table_in_progress import TableInProgress
from shrinklab.work.typed_rows import from_cells, to_cells
from tests.scenarios import with_value

# Stored by the first release of the format. It must open whole in every later one, so never edit it.
VERSION_1 = json.loads(Path(__file__).with_name("version_1.json").read_text(encoding="utf-8"))
ASPIRIN = Scenario.default(catalogue.load("aspirin"))


def restored(stored):
    user = Session()
    user.work.receive(stored)
    return user


def after_a_reload(user):
    changes = user.work.changes(0)
    return restored(changes["browser"] | changes["tab"])


def give(user, *estimates):
    rows = "".join(f"S{at},{estimate},{abs(estimates[0])}\n" for at, estimate in enumerate(estimates))
    user.table.give(TableInProgress("mine.csv", f"study,estimate,se\n{rows}".encode()))
    return user.scenario_for("own")


def test_work_stored_at_version_1_opens_whole():
    user = restored(VERSION_1)
    aspirin, own, aside = map(user.scenario_for, ("aspirin", "own", "aside"))
    assert aspirin.dataset.data == Studies([2.77, 1.2], [1.65, 0.8], ["UK-1", "New"])
    assert aspirin.priors == ASPIRIN.priors.with_prior("spread", HalfNormal(scale=0.25))
    assert [(pin.name, pin.priors.spread, pin.priors.mean) for pin in aspirin.pins] == [
        ("The textbook's", ASPIRIN.priors.spread, ASPIRIN.priors.mean),
        ("Wide", HalfCauchy(scale=1), Flat()),
    ]
    assert (aspirin.settings.tab, user.place("current")) == ("data", "own")
    assert own.dataset.data == Studies([1.5, 3, 0], [1, 2, 1], list("ABC")) and own.priors.spread == HalfNormal(scale=7)
    assert (aside.dataset.key, aside.settings.form) == ("eight_schools", "non-centred")
    course = Course(user.work)
    assert (course.key, course.number) == ("hyperprior", 2)
    assert [answer.choice for answer in course.answers.values()] == [1, 0, None]
    assert course.answer.tried.priors.mean == Normal(mean=7.5, sd=2)
    assert (course.built.title, [step.title for step in course.built.steps]) == ("Week 3", ["Shops", "Trials"])
    assert course.offered()[OPENED].title == "From a colleague"
    assert user.work["typed/new_step"]["text"] == "Half a thought"
    assert not user.work.notices


def test_every_kind_of_record_has_a_stored_example_and_every_field_is_documented():
    assert {key.split("/")[1] for key in VERSION_1} == set(KINDS)
    manual = (APP / "docs" / "kept-work.md").read_text(encoding="utf-8")
    fields = {field for kind in KINDS.values() for field in kind.shape if field is not str}
    assert [name for name in (*KINDS, *fields) if f"`{name}" not in manual] == []


def spoiled(value, chance):
    """With one part, at any depth, replaced by junk."""
    if isinstance(value, dict | list) and value and chance.random() < 0.85:
        at = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[at] = spoiled(value[at], chance)
        return value
    if isinstance(value, str) and chance.random() < 0.4:
        return value[: chance.randrange(len(value) + 1)]
    return chance.choice([None, True, -1, 10**30, 1e308, float("nan"), "", "x\ud800", [], [[]], ["x"], {}, {"x": []}])


def test_damage_to_one_record_never_raises_and_spares_the_others():
    chance = random.Random(1)
    for key in [*VERSION_1] * 3:
        user = restored(VERSION_1 | {key: json.dumps(spoiled(json.loads(VERSION_1[key]), chance))})
        course = Course(user.work)
        course.link(None)
        scenarios = {slot: user.scenario_for(slot) for slot in ("aspirin", "own", "aside", user.place("current"))}
        assert "aspirin" in key or len(scenarios["aspirin"].pins) == 2
        assert "walkthrough" in key or len(course.built.steps) == 2


def test_damaged_work_is_reported_and_deleted_and_newer_work_is_left_alone():
    damaged, newer = restored({"1/view/aspirin": "{"}).work, restored({"2/view/aspirin": "{", "1/vote/x": "{}"}).work
    assert (damaged.notices, damaged.changes(0)["browser"]) == ([DAMAGED], {"1/view/aspirin": None})
    assert (newer.notices, newer.changes(0)) == ([NEWER], {"tab": {}, "browser": {}})


def test_a_field_from_a_later_release_outlives_a_change_to_its_record():
    course = Course(restored({"1/step/one-unit/1": '{"sketch": 1.5}'}).work)
    course.reveal(2)
    stored = json.loads(course.work.changes(0)["browser"]["1/step/one-unit/1"])
    assert (stored["sketch"], stored["choice"]) == (1.5, 2)


@pytest.mark.parametrize(("order", "expected"), [((0, 1, 2), 0), ((2, 1, 0), 2), ((1, 0), 1), ((1, 2), None)])
def test_a_choice_keeps_its_words_when_the_teacher_rearranges_the_lesson(monkeypatch, order, expected):
    course = Course(Work())
    course.reveal(0)
    lesson, address = course.offered()[course.key], course.link(None)
    step = replace(lesson.steps[0], choices=tuple(lesson.steps[0].choices[at] for at in order))
    monkeypatch.setattr("pages.course.course.lessons", lambda: {"one-unit": replace(lesson, steps=(step,))})
    monkeypatch.setattr("pages.course.course.went_through_history", lambda: False)
    for _ in ("a reload", "and another, at the address that the first one left"):
        course.follow(address)
        assert (course.answer.choice, course.is_revealed(step)) == (expected, expected is not None)
        assert not course.work.notices
        address = course.link(None)


@pytest.mark.parametrize("seed", range(5))
def test_answers_follow_their_steps_when_the_teacher_moves_removes_or_restores_some(monkeypatch, seed):
    course, chance = Course(Work()), random.Random(seed)
    lesson = course.offered()[course.key]
    for number, step in enumerate(lesson.steps, 1):
        course.go_to(number)
        course.keeper_of("written")(step.title)
        course.keeper_of("guess")(number)
        course.reveal(number % len(step.choices) if step.choices else None)
    given = dict(zip(lesson.steps, course.answers.values(), strict=True))
    monkeypatch.setattr("pages.course.course.went_through_history", lambda: False)
    new = replace(lesson.steps[0], title="New", text="Another question")
    for steps in ([new, *chance.sample(lesson.steps, 2)], chance.sample(lesson.steps, len(lesson.steps))):
        address, edited = course.link(None), {course.key: replace(lesson, steps=tuple(steps))}
        monkeypatch.setattr("pages.course.course.lessons", edited.copy)
        course.follow(address)
        assert list(course.answers.values()) == [given.get(step, Answer()) for step in steps]


def test_nothing_about_own_data_leaves_the_tab():
    user = restored(VERSION_1)
    scenario = give(user, -1.5, 2.125, 3).with_prior("spread", HalfNormal(scale=0.777)).pinned()
    user.keep("own", scenario, "")
    course = Course(user.work)
    course.open_file(course.built)
    course.reveal(None)
    course.rebuild(course.built.steps[::-1])
    assert set(user.work.changes(0)["browser"]) == {"1/walkthrough"}
    assert "North" not in str(user.work.changes(0)["browser"])
    assert [step.title for step in Course(after_a_reload(user).work).built.steps] == ["Trials", "Shops"]


def test_priors_and_pins_that_were_not_chosen_follow_the_table_in_the_store_and_in_links():
    user, chosen = Session(), HalfNormal(scale=0.37)
    mistyped = give(user, -0.1, 0.3, 4000).pinned().with_prior("spread", chosen).pinned()
    user.keep("own", mistyped, "")
    corrected = give(user, -0.1, 0.3, 0.4)
    usual = corrected.dataset.default_priors
    assert usual != mistyped.dataset.default_priors
    assert [corrected.priors, *(pin.priors for pin in corrected.pins)] == [
        usual.with_prior("spread", chosen),
        usual,
        usual.with_prior("spread", chosen),
    ]
    assert links.from_fields(corrected.dataset, links.to_query(mistyped), pytest.fail) == corrected
    assert after_a_reload(user).scenario_for("own") == corrected


def test_a_chosen_prior_that_a_table_cannot_use_is_named_and_returns_with_a_table_that_can():
    user, chosen = Session(), HalfNormal(scale=0.37)
    user.keep("own", give(user, -0.1, 0.3, 0.4).with_prior("spread", chosen), "")
    huge = give(user, -1e12, 3e12, 4e12)
    assert huge.priors == huge.dataset.default_priors and "Your spread prior does not suit" in user.work.notices[0]
    user.keep("own", huge.with_settings(tab="mean"), "")
    assert give(user, -0.1, 0.3, 0.5).priors.spread == chosen


def test_a_slider_move_sends_only_its_own_record_and_keeps_the_data_object():
    work, edited = Work(), ASPIRIN.dataset.edited(Studies([1, 2], [1, 1]))
    views.keep_view(work, "aspirin", ASPIRIN.with_dataset(edited).pinned())
    before, revision = views.read_view(work, "aspirin", ASPIRIN.dataset), work.revision
    views.keep_view(work, "aspirin", with_value(before, "spread", "shape", 2))
    assert list(work.changes(revision)["tab"]) == ["1/view/aspirin"]
    assert views.read_view(work, "aspirin", ASPIRIN.dataset).dataset is before.dataset


def test_undo_goes_back_through_several_losses_and_redo_returns_what_it_overwrote():
    user = Session()
    tables = [give(user, -1, 2, last).dataset.data for last in (3, 4, 5)]
    user.table.draft().edit({(4, "B"): "6"})
    edited = user.dataset("own").data
    user.work.undo()
    assert user.dataset("own").data == tables[1]
    user.work.redo()
    assert user.dataset("own").data == edited != tables[2]
    user.work.undo()
    user.work.undo()
    assert user.dataset("own").data == tables[0]


def test_only_deleting_and_replacing_count_as_losses():
    moved = with_value(ASPIRIN, "spread", "shape", 2)
    assert not views.loss(ASPIRIN, moved) and not views.loss(moved.pinned(), moved.pinned().reset())
    assert views.loss(moved, ASPIRIN) and not views.loss(moved, ASPIRIN, by_slider=True)
    assert views.loss(moved, moved.with_prior("spread", Flat()), by_slider=True)


def test_a_seventh_pin_is_refused_and_repinning_is_not():
    scenario = ASPIRIN
    for shape in range(1, 7):
        scenario = with_value(scenario, "spread", "shape", shape).pinned()
    assert len(with_value(scenario, "spread", "shape", 1).pinned().pins) == 6
    with pytest.raises(InputError, match="room for 6 pins"):
        with_value(scenario, "spread", "shape", 7).pinned()


def test_too_long_a_walkthrough_is_refused_and_left_as_it_was():
    work = restored(VERSION_1).work
    steps = walkthroughs.read_walkthrough(work).steps
    with pytest.raises(InputError, match="at most 100 steps"):
        Course(work).rebuild(steps * 51, "Grew.")
    assert walkthroughs.read_walkthrough(work).steps == steps and not work.checkpoints


@pytest.mark.parametrize("key", catalogue.ENTRIES)
def test_untouched_cells_give_back_the_exact_data(key):
    data = catalogue.load(key).data
    dataset = Dataset.of(data)
    assert dataset.edited(from_cells(to_cells(data, data), data)) is dataset


@pytest.mark.parametrize(
    ("text", "message"),
    [("abc", "not a number"), ("1,500", "could be 1500 or 1.5"), ("", "is empty"), ("inf", "not a")],
)
def test_a_cell_that_cannot_be_read_is_named(text, message):
    with pytest.raises(InputError, match=message):
        from_cells([["A", "3", text, "1"]], Groups([3], [1], [1]))
