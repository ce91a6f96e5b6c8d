import re
from functools import cache
from urllib.parse import parse_qs

import pytest
import streamlit as st
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from pages.session import state
from shrinklab.charts.tabs import tabs_of
from shrinklab.scenario import catalogue
from shrinklab.support.paths import APP
from tests.pages.playing import drawn, frame, move, player, value_of
from tests.test_docs import GUIDE_LINKS

PAGES = {"aspirin": "aspirin", "birthweight": "birthweight", "simulation": catalogue.SIMULATED}
PAGES |= dict.fromkeys(("sensitivity", "sampler"), "aspirin")
# Its chart takes hundreds of runs, which tests/gibbs checks.
SLOW_TABS = {"repeats"}
# Each new AppTest would search every installed package for components, which takes longer than running a page.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)


def visit(page, query="", app=None):
    app = app or AppTest.from_file(APP / "pages" / "navigation.py", default_timeout=60).run()
    app.switch_page(f"{page}.py")
    app.query_params = parse_qs(query)
    return settled(app)


def settled(widget):
    app = widget.run()
    assert not app.exception, app.exception
    return app


def words(app):
    parts = [*app.markdown, *app.caption, *app.info, *app.warning, *app.error, *app.success]
    shown = frame(app)
    played = [*(shown["answer"] or {}).values(), *(chart["sentence"] for chart in shown["charts"])]
    return " ".join([*(part.value for part in parts), *played]).replace("\\", "").replace("\u2060", "")


def figures(app):
    """The numbers in the answer's first line."""
    answer = frame(app)["answer"]
    return re.findall(r"(?:is|about) (−?[\d.]*\d%?)", answer["finding"]) if answer else []


def press(app, label):
    return settled(next(button for button in app.button if button.label == label).click())


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


def topics(page, key):
    return [topic for each in tabs_of(page, catalogue.load(key)).values() for topic in each]


@pytest.mark.parametrize(
    ("page", "topic"),
    [(page, topic) for page, key in PAGES.items() for topic in topics(page, key) if topic.name not in SLOW_TABS],
    ids=lambda each: getattr(each, "name", each),
)
def test_every_topic_opens_and_draws_all_its_charts(page, topic):
    app = visit(page, f"tab={topic.name}&pin=spread+HalfNormal+scale+1")
    assert len(app.tabs) <= 5
    assert player(app)["subject"]["content"]["charts"] == topic.charts and not app.info
    assert drawn(app) == len(topic.charts)
    assert topic.charts or app.dataframe


@pytest.mark.parametrize("address", [address for address in GUIDE_LINKS if "tab=" in address])
def test_each_topic_that_the_guide_links_to_exists(address):
    page, query = address.split("?")
    fields = parse_qs(query)
    offered = topics(page, fields.get("data", [PAGES.get(page)])[0])
    assert fields["tab"][0] in [name for topic in offered for name in (topic.name, *topic.also)]


def test_a_link_to_the_textbooks_figures_opens_them():
    assert [visit("aspirin", f"tab={tab}").expander[0].proto.expanded for tab in ("textbook", "numbers")] == [1, 0]


@pytest.mark.parametrize("key", catalogue.ENTRIES)
def test_explore_offers_every_data_set_with_its_source(key):
    app = visit("explore")
    assert "Rubin" in words(app)
    app = settled(labelled(app.selectbox, "Data").select(catalogue.ENTRIES[key]["title"]))
    assert catalogue.ENTRIES[key]["source"] in words(app) and drawn(app) >= 3


def test_the_textbook_pages_open_on_the_textbook_answers():
    assert figures(visit("aspirin"))[:2] == ["1.37", "94.8%"]
    births = visit("birthweight")
    assert figures(births)[:2] == ["0.228", "94.6%"]
    assert figures(settled(labelled(births.selectbox, "Preset").select(catalogue.TEXT_PROSE)))[:2] == ["0.216", "93.7%"]
    assert figures(settled(labelled(births.selectbox, "Preset").select(catalogue.NON_HIERARCHICAL)))[:2] == [
        "0.213",
        "96.2%",
    ]


def test_a_slider_changes_the_answer_and_the_link_and_reset_undoes_it():
    app = visit("aspirin")
    app = move(app, {"spread.shape": 1})
    moved = figures(app)
    assert moved[0] != "1.37" and labelled(app.selectbox, "Preset").value is None
    assert figures(visit("aspirin", "spread=GammaOnPrecision+shape+1+rate+0.01")) == moved
    assert "GammaOnPrecision shape 1 rate 0.01" in str(app.query_params["spread"])
    app = press(app, "Reset")
    assert figures(app)[0] == "1.37" and value_of(app, "spread.shape") == "0.01"


def test_a_link_survives_a_first_run_that_is_cut_short(monkeypatch):
    def cut_short(*_):
        monkeypatch.undo()
        st.stop()

    monkeypatch.setattr(state, "from_link", cut_short)
    app = visit("explore", "data=aspirin&spread=HalfNormal+scale+0.25")
    assert not figures(app)
    assert figures(settled(app))[0] == "1.02"


def test_a_release_that_is_sent_again_does_not_undo_what_came_after():
    app = press(move(visit("aspirin"), {"spread.shape": 1}, name="same"), "Reset")
    assert value_of(move(app, {"spread.shape": 1}, name="same"), "spread.shape") == "0.01"


def test_a_release_counts_before_a_button_that_comes_in_the_same_run():
    app = visit("aspirin")
    labelled(app.button, "Pin").click()
    assert "shape 1 rate 0.01" in str(move(app, {"spread.shape": 1}).query_params["pin"])


def test_a_late_release_is_not_applied_to_other_data():
    assert value_of(move(visit("aspirin"), {"mean.sd": 1}, topic="birthweight"), "mean.sd") == "31.62"


def test_junk_in_a_link_gives_the_defaults():
    assert figures(visit("aspirin", "data=x&spread=%00&mean=Normal+sd+1&tab=zzz&keep=-1&v=9&pin=1"))[0] == "1.37"
    assert "Step 1 of" in words(visit("lessons", "lesson=../x&step=99&answers=zz9"))


def test_a_value_between_the_sliders_steps_is_kept():
    assert value_of(visit("aspirin", "spread=HalfNormal+scale+1.2345"), "spread.scale") == "1.2345"


def test_priors_and_pins_follow_the_user_between_pages():
    app = press(visit("birthweight"), "Pin")
    app = move(app, {"spread.shape": 4})
    moved = figures(app)
    assert "0.228 →" in words(app)
    for page in ("sensitivity", "sampler", "simulation", "lessons", "explore", "birthweight"):
        app = visit(page, app=app)
        if page in ("sensitivity", "explore", "birthweight"):
            assert value_of(app, "spread.shape") == "4" and "Since the pin" in words(app), page
    assert figures(app) == moved


def test_two_users_share_nothing():
    first = visit("aspirin")
    move(press(first, "Pin"), {"spread.shape": 100})
    second = visit("aspirin")
    assert figures(second)[0] == "1.37" and "Since the pin" not in words(second)


def test_an_improper_posterior_is_explained_and_the_controls_remain():
    app = visit("explore", "data=aspirin&rows=[[1,2]]&mean=Flat&spread=Flat")
    assert "flat prior on the spread" in words(app) and "_prior" not in words(app) and labelled(app.selectbox, "Preset")


def test_the_sampler_opens_on_a_healthy_run_but_a_stored_link_keeps_its_own():
    app = visit("sampler")
    assert frame(app)["answer"]["tone"] == "healthy"
    app = settled(labelled(app.selectbox, "Data").select("Eight schools"))
    assert frame(app)["answer"]["tone"] == "healthy" and "non-centred" in str(app.query_params["form"])
    assert frame(move(app, {"form": "centred", "length": 500}))["answer"]["tone"] == "stuck"
    stored = visit("sampler", "v=1&data=eight_schools")
    assert (value_of(stored, "length"), player(stored)["view"]["chosen"]["form"]) == ("500", "centred")


def test_a_page_is_presented_slide_by_slide_and_a_link_returns_to_one():
    app = press(visit("aspirin"), "Present")
    assert drawn(app) == 3 and [len(group["controls"]) for group in player(app)["view"]["groups"]] == [2]
    app = settled(app.button("clicker_forward").click())
    assert player(app)["subject"]["content"]["charts"] == ["prior_sets"] and "2" in str(app.query_params["present"])
    assert player(visit("aspirin", "present=9"))["subject"]["content"]["charts"] == ["shrinkage"]
    assert not player(visit("explore", app=app))["view"]["forClicker"]


def test_the_switches_are_there_only_for_data_with_several_models():
    assert "model" not in player(visit("explore", "data=baseball"))["view"]["chosen"]
    app = move(visit("explore", "data=bcg"), {"model": "line"})
    assert player(app)["view"]["chosen"]["model"] == "line" and value_of(app, "slope.sd")


def test_the_sampler_runs_on_proportions():
    assert "too few to judge" in words(visit("sampler", "data=baseball&length=20"))


def test_the_sampler_and_the_data_table_show_the_thinning():
    app = visit("sampler", "data=birthweight&keep=20&length=20")
    assert "thinned to 200 of its 999" in words(app)
    assert "thinned" not in words(move(app, {"keep": 100}))
    app = visit("birthweight", "tab=data&keep=20")
    assert app.dataframe[0].value["n"].tolist() == ["175", "25"] and "thinned to 200 of its 999" in words(app)
    app = move(app, {"keep": 100})
    assert app.dataframe[0].value["n"].tolist() == ["873", "126"]


def test_the_sampler_says_when_it_works_in_logs():
    assert "logs of ratios" in words(visit("sampler", "data=bcg&length=20"))


def test_a_threshold_typed_as_90_is_90_percent():
    app = visit("sensitivity", "data=aspirin&tab=sweep")
    app = settled(labelled(app.number_input, "Threshold").set_value(90))
    assert "threshold of 90%" in words(app) and labelled(app.number_input, "Threshold").value == 0.9


@pytest.mark.parametrize(("preset", "other"), [("Centred sticks", "non-centred"), ("Non-centred sticks", "centred")])
def test_each_funnel_preset_sticks_in_one_form_only(preset, other):
    app = press(visit("sampler", "tab=funnel"), preset)
    assert "is stuck" in words(app)
    assert "is stuck" not in words(move(app, {"form": other}))


@pytest.mark.parametrize("page", ["explore", "sensitivity", "sampler"])
def test_a_link_made_from_an_upload_says_that_the_file_is_needed(page):
    app = visit(page, "data=own&spread=HalfNormal+scale+7")
    assert "links never carry data" in words(app) and not drawn(app)


def paste(app, text):
    if not app.text_area:
        app = settled(app.button_group[0].set_value("Paste"))
    return settled(app.text_area[0].set_value(text))


def test_a_pasted_table_gets_the_links_priors_and_keeps_them_through_a_fault():
    app = paste(visit("explore", "data=own&spread=HalfNormal+scale+7"), "study,estimate,se\nSecret,1,1\nB,3,2\nC,0,1")
    good = figures(app)
    assert good and value_of(app, "spread.scale") == "7" and "Secret" not in str(app.query_params)
    app = paste(app, "study,estimate,se\nSecret,1,0\nB,3,2\nC,0,1")
    assert app.error and not figures(app) and "Secret" in app.text_area[0].value
    app = paste(app, "study,estimate,se\nSecret,1,1\nB,3,2\nC,0,1")
    assert figures(app) == good
    assert "1. Secret" in labelled(visit("sensitivity", "data=own&tab=four_ways", app).selectbox, "Unit").options


def test_a_lessons_answer_is_hidden_until_the_reveal_and_a_link_returns_to_it():
    app = visit("lessons")
    assert "own result is nearer" not in words(app)
    app = press(settled(app.radio[0].set_value(0)), "Reveal")
    assert "own result is nearer" in words(app)
    assert "1a" in str(app.query_params["answers"])
    assert "That ignores a clue" in words(visit("lessons", "lesson=pool-or-not&step=1&answers=1a"))


def test_each_run_looks_once_for_edits_to_its_lesson_with_or_without_a_link(monkeypatch):
    looked = []
    monkeypatch.setattr("pages.course.course.follow_steps", lambda work, key, steps: looked.append(key))
    settled(visit("lessons", "lesson=hyperprior&step=2&answers=1a"))
    assert looked == ["hyperprior"] * 2
