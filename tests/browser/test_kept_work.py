"""Ordinary actions that must never lose work, or leave another table's answer on screen."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

import shrinklab as sl
from shrinklab.lessons.library import built_in
from shrinklab.lessons.reading import read_lesson
from shrinklab.scenario import catalogue, links
from shrinklab.scenario.dataset import DEFAULT_PRESET
from shrinklab.sensitivity import solve_prior
from tests.browser import kept
from tests.browser.kept import HIGH, LOW, answers_as, click, csv, give, go, idle, open_tab, query, reload, stored
from tests.browser.steps import address_has, download, headline, my_answers, sees, shows, slider

ASPIRIN = catalogue.load("aspirin")
ASPIRIN_MEAN = ASPIRIN.default_priors.mean


@pytest.fixture
def arrive(visit, server):
    return lambda address: kept.arrive(visit, f"{server.url}/{address}")


def pins(*scales):
    return "".join(f"&pin=spread+HalfNormal+scale+{scale};+name+Scale+{scale}" for scale in scales)


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def add_step(page, title, steps):
    idle(page)
    if page.get_by_role("button", name="Add another step").count():
        click(page, "Add another step")
    elif not field(page, "Title").count():
        click(page, "Add to a walkthrough")
    field(page, "Title").fill(title)
    click(page, "Add this step")
    sees(page, f"Your walkthrough has {steps} step")


def test_a_move_that_never_reached_the_server_outlasts_a_reload_but_changes_no_other_link(arrive):
    page = arrive("aspirin?spread=GammaOnPrecision+shape+0.1+rate+0.01")
    shows(page, "shape", "0.1")

    def move_unheard(key):
        idle(page)
        page.evaluate("void (window.socket.send = () => {})")
        slider(page, "shape").press(key)

    move_unheard("End")
    page.reload()
    address_has(page, "shape+100+rate")
    answers_as(page, ASPIRIN.data, mean_prior=ASPIRIN_MEAN, spread_prior=sl.GammaOnPrecision(shape=100, rate=0.01))

    move_unheard("Home")
    page.goto(page.url.replace("shape+100", "shape+2"))
    shows(page, "shape", "2")
    page.wait_for_function("!('shrinklab/1/unheard' in sessionStorage)")
    reload(page)
    shows(page, "shape", "2")


def test_a_drag_an_upload_and_a_draft_outlast_an_expired_session(arrive):
    page = arrive("aspirin?spread=GammaOnPrecision+shape+0.1+rate+0.01")
    shows(page, "shape", "0.1")
    kept.cut(page)
    slider(page, "shape").press("End")
    kept.mend(page)
    address_has(page, "shape+100+rate")
    shows(page, "shape", "100")
    answers_as(page, ASPIRIN.data, mean_prior=ASPIRIN_MEAN, spread_prior=sl.GammaOnPrecision(shape=100, rate=0.01))

    go(page, "Explore")
    kept.choose(page, "Data", "Your own data")
    give(page, csv(HIGH))
    answers_as(page, HIGH)
    add_step(page, "Mine", 1)
    click(page, "Add another step")
    field(page, "Caption").fill("Half a thought")
    page.wait_for_function("JSON.stringify(sessionStorage).includes('Half a thought')")
    page.keyboard.press("Escape")
    kept.cut(page)
    kept.mend(page)
    click(page, "Pin")
    kept.has_pin(page, DEFAULT_PRESET)
    answers_as(page, HIGH)
    click(page, "Add to a walkthrough")
    sees(page, "Your walkthrough has 1 step")
    expect(field(page, "Caption")).to_have_value("Half a thought")


def test_priors_follow_a_new_table_unless_they_were_chosen(arrive):
    page = arrive("explore?data=own")
    give(page, csv(LOW))
    answers_as(page, LOW)
    open_tab(page, "Results")
    reload(page)
    answers_as(page, LOW)
    open_tab(page, "Your table")
    sees(page, "Read 4 studies")
    give(page, csv(HIGH))
    answers_as(page, HIGH)
    while query(page).get("tab") != ["mean"]:
        idle(page)
        page.go_back()
    expect(page.get_by_role("tab", name="Results")).to_have_attribute("aria-selected", "true")
    answers_as(page, HIGH)

    kept.type_value(page, "0.5")
    address_has(page, "HalfNormal+scale+0.5")
    open_tab(page, "Your table")
    sees(page, "Read 4 studies")
    give(page, csv(LOW))
    answers_as(page, LOW, spread_prior=sl.HalfNormal(scale=0.5))
    click(page, "Use another file")
    sees(page, "Removed your table")
    click(page, "Undo")
    answers_as(page, LOW, spread_prior=sl.HalfNormal(scale=0.5))


def test_a_paste_or_a_cell_counts_when_a_tab_is_clicked_next_and_a_correction_keeps_priors_and_pins(arrive):
    page = arrive("explore?data=own&spread=HalfNormal+scale+2" + pins(1))
    chosen = {"spread_prior": sl.HalfNormal(scale=2)}
    page.get_by_text("Paste", exact=True).click()
    page.locator("textarea").fill(csv(HIGH))
    page.get_by_role("heading", level=1).click()
    answers_as(page, HIGH, **chosen)
    idle(page)
    mistyped = sl.Studies([-0.1, 0.35, 0.3, 420], LOW.se, LOW.labels)
    page.locator("textarea").fill(csv(mistyped))
    click(page, "Model", "tab")
    answers_as(page, mistyped, **chosen)
    open_tab(page, "Your table")

    kept.type_in_last_column(page, 4, "0.42")
    click(page, "Results", "tab")
    answers_as(page, LOW, **chosen)
    kept.has_pin(page, "Scale 1")
    idle(page)
    click(page, "Download")
    assert "420" not in (script := download(page, "JAGS").read_text()) and "0.42" in script
    page.keyboard.press("Escape")
    open_tab(page, "Your table")
    kept.has_cell(page, "0.42")


def test_each_data_set_keeps_its_own_cells_and_a_cell_is_read_or_refused_in_words(arrive):
    page = arrive("aspirin?tab=data")
    errors = ASPIRIN.data.se.copy()
    for row, text, value in ((5, "1,5", 1.5), (0, "1e-3", 0.001)):
        kept.type_in_last_column(page, row, text)
        page.keyboard.press("Enter")
        errors[row] = value
        edited = sl.Studies(ASPIRIN.data.estimate, errors.copy())
        answers_as(page, edited, mean_prior=ASPIRIN_MEAN, spread_prior=ASPIRIN.default_priors.spread)
    kept.type_in_last_column(page, 2, "abc")
    page.keyboard.press("Enter")
    sees(page, "Row 3 has “abc”, which is not a number")
    go(page, "Birthweight")
    open_tab(page, "Data")
    kept.has_cell(page, "873")
    go(page, "Aspirin")
    kept.has_cell(page, "abc")
    click(page, "Restore the original data")
    expect(headline(page)).to_contain_text("about 1.37 ")
    click(page, "Undo")
    sees(page, "Row 3 has “abc”")


def test_a_reload_keeps_what_is_being_typed(arrive):
    def press_to_reload(keys):
        with page.expect_event("load"):
            page.keyboard.press(keys)
        idle(page)

    page = arrive("explore?data=own")
    page.get_by_text("Paste", exact=True).click()
    mistyped = sl.Studies([-0.1, 0.35, 0.3, 420], LOW.se, LOW.labels)
    page.locator("textarea").fill(csv(mistyped))
    press_to_reload("F5")
    answers_as(page, mistyped)
    kept.type_in_last_column(page, 4, "0.42")
    press_to_reload("Control+r")
    answers_as(page, LOW)
    page.get_by_role("textbox", name="Scale in the spread prior").fill("0.013")
    press_to_reload("F5")
    answers_as(page, LOW, spread_prior=sl.HalfNormal(scale=0.013))
    # On its way to the browser's own button, the pointer leaves the page at the top.
    page.get_by_role("textbox", name="Scale in the spread prior").fill("0.017")
    page.mouse.move(100, 100)
    page.mouse.move(100, -5)
    expect(page).to_have_url(re.compile(r"0\.017"))
    page.get_by_role("textbox", name="Scale in the spread prior").fill("0.019")
    page.once("dialog", lambda asked: asked.dismiss())
    page.evaluate("setTimeout(() => location.reload())")
    answers_as(page, LOW, spread_prior=sl.HalfNormal(scale=0.019))
    page.goto(page.url.replace("explore", "sensitivity").partition("?")[0] + "?data=aspirin&tab=map")
    page.get_by_role("spinbutton", name="Threshold").fill("0.8")
    press_to_reload("F5")
    expect(page.get_by_role("spinbutton", name="Threshold")).to_have_value(re.compile(r"0\.80*$"))


def test_what_was_typed_counts_whatever_is_clicked_next(arrive):
    page = arrive("sensitivity?tab=four_ways")
    click(page, "State a prior in words")
    page.get_by_role("spinbutton", name="is below").fill("7")
    click(page, "Use this prior")
    expect(page).to_have_url(re.compile("HalfNormal"))
    assert links.read_prior(query(page)["spread"][0]) == solve_prior(sl.HalfNormal, 0.95, 7)
    page.keyboard.press("Escape")

    click(page, "Add to a walkthrough")
    field(page, "Title").fill("Four ways")
    field(page, "Caption").fill("Look closely")
    page.get_by_role("combobox", name="Chart").click()
    page.get_by_role("option").last.click()
    idle(page)
    field(page, "Caption").fill("Look more closely")
    page.get_by_role("heading", level=1).click()
    expect(field(page, "Caption")).to_have_count(0)
    idle(page)
    click(page, "Add to a walkthrough")
    expect(field(page, "Caption")).to_have_value("Look more closely")
    click(page, "Add this step")
    page.get_by_role("link", name="arrange or save it").click()
    sees(page, "1. Four ways")
    field(page, "Title").fill("Week 3")
    saved = read_lesson(download(page, "Download it").read_bytes())
    assert (saved.title, saved.steps[0].text, saved.steps[0].start.chart) == (
        "Week 3",
        "Look more closely",
        "as_shrinkage",
    )


def test_answers_settings_and_places_in_every_lesson_outlast_a_reload(arrive):
    lessons = built_in()
    first, other = lessons["one-unit"], lessons["hyperprior"]
    page = arrive("lessons?lesson=hyperprior&step=2&answers=1a2a")
    slider(page).press("End")
    address_has(page, "mean=")
    moved = links.read_prior(query(page)["mean"][0])
    click(page, "Next")
    sees(page, "Step 3 of")
    kept.choose(page, "Lesson", first.name)
    sees(page, first.steps[0].title)
    page.get_by_text("A.", exact=True).click()
    click(page, "Reveal")
    sees(page, "You predicted")
    reload(page)
    kept.choose(page, "Lesson", other.name)
    sees(page, "Step 3 of")
    for leave in (lambda: None, lambda: (click(page, "Build or open"), address_has(page, "build=1"))):
        leave()
        idle(page)
        kept.choose(page, "Lesson", other.name)
        idle(page)
        sees(page, "Step 3 of")
    page.get_by_text("A.", exact=True).click()
    click(page, "Reveal")
    answers = my_answers(page)
    assert "No prediction" not in answers and f"mean: {moved}" in answers
    kept.choose(page, "Lesson", first.name)
    sees(page, "You predicted")


def test_a_walkthroughs_own_data_leave_other_steps_and_the_users_table_alone(arrive):
    file = """format = 1
        title = "Two tables"
        step = [
            {title = "Trials", chart = "shrinkage", controls = ["spread.shape"], scenario = {data = "aspirin"}},
            {title = "Shops", chart = "shrinkage", scenario = {data = "shops", spread = "HalfNormal scale 9"}},
        ]
        tables.shops = {kind = "studies", rows = [["A", 121, 5], ["B", 135, 4], ["C", 130, 6], ["D", 146, 5]]}"""
    page = arrive("explore?data=own")
    give(page, csv(LOW))
    answers_as(page, LOW)
    go(page, "Lessons")
    click(page, "Build or open")
    address_has(page, "build=1")
    give(page, file, "two.toml")
    sees(page, "Step 1 of 2")
    click(page, "Next")
    click(page, "Open this on the full page")
    answers_as(page, HIGH, spread_prior=sl.HalfNormal(scale=9))
    reload(page)
    answers_as(page, HIGH, spread_prior=sl.HalfNormal(scale=9))
    while query(page).get("step") != ["1"]:
        page.go_back()
        idle(page)
    shows(page, "shape", "0.01")
    assert "spread" not in query(page)
    go(page, "Explore")
    kept.choose(page, "Data", "Your own data")
    answers_as(page, LOW)


def test_examples_a_seventh_pin_and_double_clicks_delete_nothing_unasked(arrive):
    page = arrive("sensitivity?data=eight_schools&tab=compare&rows=[[1,7]]&spread=HalfNormal+scale+9" + pins(*"123456"))
    click(page, "Pin")
    sees(page, "There is room for 6 pins")
    idle(page)
    mine = query(page)
    remove = page.get_by_role("button", name="Remove")
    remove.first.click()
    expect(remove).to_have_count(5)
    # The second half of a slow double click finds the next row's button under the pointer.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    click(page, "Undo")
    expect(remove).to_have_count(6)
    idle(page)
    assert query(page) == mine and not page.get_by_role("button", name="Undo").count()

    go(page, "Sampler")
    open_tab(page, "The funnel")
    page.get_by_text("Getting stuck").click()
    click(page, "Centred sticks")
    sees(page, "is stuck")
    kept.choose(page, "Data", re.compile("^Eight schools$"))
    address_has(page, "rows=")
    assert [query(page)[name] for name in ("rows", "spread", "pin")] == [mine["rows"], mine["spread"], mine["pin"]]

    go(page, "Lessons")
    click(page, "Build or open")
    page.get_by_role("button", name="Copy in the steps").click()
    delete = page.get_by_role("button", name="Delete", exact=True)
    expect(delete).to_have_count(5)
    delete.first.dblclick(delay=40)
    sees(page, "Deleted the step")
    idle(page)
    expect(delete).to_have_count(4)


def test_choosing_own_data_without_a_table_keeps_the_selector_and_blames_no_link(arrive):
    page = arrive("sensitivity")
    kept.choose(page, "Data", "Your own data")
    sees(page, "You have no table yet")
    reload(page)
    sees(page, "You have no table yet")
    kept.choose(page, "Data", "Aspirin")
    expect(headline(page)).to_contain_text("about 1.37 ")


def test_tabs_share_a_draft_but_never_a_table_and_forgetting_clears_both(arrive, server):
    page = arrive("explore?data=own")
    give(page, csv(HIGH).replace("A,", "Secret,"))
    add_step(page, "Private", 1)
    other = kept.another_tab(page, f"{server.url}/aspirin?spread=HalfNormal+scale+3")
    add_step(other, "Public", 1)
    page.bring_to_front()
    sees(page, "Your walkthrough has 2 steps")
    assert not re.search(
        "Secret|Private|/own|/table", str(stored(other, "localStorage") | stored(other, "sessionStorage"))
    )

    page.keyboard.press("Escape")
    click(page, "Forget my work")
    with other.expect_event("load"), page.expect_event("load"):
        click(page, "Forget everything")
    address_has(page, "data=eight_schools")
    other.bring_to_front()
    expect(headline(other)).to_contain_text("about 1.37 ")
    for tab in (page, other):
        assert {key for key in stored(tab, "localStorage") | stored(tab, "sessionStorage") if "shrinklab/" in key} <= {
            "shrinklab/1/place"
        }


def test_a_link_over_stored_work_can_be_undone_and_damaged_or_newer_work_does_no_harm(arrive, server):
    page = arrive("aspirin?spread=HalfNormal+scale+0.25" + pins(1))
    newer = {"shrinklab/2/view/aspirin": "from a later release"}
    damaged = {"shrinklab/1/walkthrough": '{"file": 7}', "shrinklab/1/step/robust/1": "{"}
    page.evaluate("texts => Object.assign(localStorage, texts)", damaged)
    page = kept.another_tab(page, f"{server.url}/aspirin")
    sees(page, "was damaged")
    kept.has_pin(page, "Scale 1")
    page.evaluate("texts => Object.assign(localStorage, texts)", newer)
    page.goto(f"{server.url}/aspirin?spread=HalfNormal+scale+3")
    shows(page, "scale", "3")
    sees(page, "replaced your earlier work")
    sees(page, "newer shrinklab")
    click(page, "Undo")
    shows(page, "scale", "0.25")
    kept.has_pin(page, "Scale 1")
    idle(page)
    left = stored(page, "localStorage")
    assert newer.items() <= left.items() and not damaged.keys() & left.keys()
    assert json.loads(left["shrinklab/1/view/aspirin"]) == {"spread": ["HalfNormal scale 0.25"]}


def test_a_table_too_large_for_the_browser_keeps_its_results_and_a_full_storage_is_reported(arrive):
    chance = random.Random(1)
    rows = [("abc"[row % 3], 5 + row % 3 + round(chance.gauss(0, 1), 3)) for row in range(3_000)]
    # Notes that cannot be compressed make the file large, and leave it quick to read.
    lines = (f"{group},{weight},x{chance.randbytes(800).hex()}\n" for group, weight in rows)
    groups = sl.Groups.from_observations(*zip(*rows, strict=True))
    page = arrive("explore?data=own")
    give(page, "group,weight,notes\n" + "".join(lines))
    sees(page, "too large for the browser to keep")
    reload(page)
    sees(page, "The data that were read from it are kept")
    answers_as(page, groups)

    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') } }")
    click(page, "Pin")
    sees(page, "no room to keep all your work")
    kept.cut(page)
    kept.mend(page)
    open_tab(page, "Results")
    kept.has_pin(page, DEFAULT_PRESET)
