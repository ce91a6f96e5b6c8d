"""Saved frames, and the one-file figure that carries them, with no server."""

import json
from dataclasses import replace
from html import escape

import pytest
from playwright.sync_api import expect

import shrinklab as sl
from shrinklab.charts import figure, guess
from shrinklab.export.figure import InteractiveFigure
from shrinklab.player import assets
from shrinklab.player.saved import Recording
from shrinklab.player.view import Group, Marker, View
from shrinklab.report.headline import answer
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import Dataset
from shrinklab.scenario.menus import menu
from shrinklab.scenario.sliders import Slider, with_fields
from tests.browser.steps import chart, headline, hold, picture, shows, slider
from tests.scenarios import with_value

ASPIRIN = Scenario.default(catalogue.load("aspirin"))
# The answer, the chart and the sliders are all in view, and a page that is said to be whole just fills its window.
_FITS = """isWhole => {
    const page = document.documentElement, parts = document.querySelector("main").shadowRoot
    const [drawn, place, sliders] = ["canvas.marks", ".picture", ".controls"]
        .map(name => parts.querySelector(name).getBoundingClientRect())
    return page.scrollWidth <= innerWidth && drawn.width > innerWidth - 50 && Math.abs(drawn.height - place.height) < 2
        && drawn.bottom <= sliders.top && sliders.bottom <= innerHeight + 1
        && (!isWhole || Math.abs(document.body.offsetHeight - innerHeight + 10) <= 10)
}"""


@pytest.fixture
def open_file(browser, tmp_path):
    """Opens HTML from the disk. Afterwards no page may have met an error, or asked for anything but the file."""
    contexts, faults = [], []

    def opened(html, **options):
        (path := tmp_path / f"{len(contexts)}.html").write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(**{"viewport": {"width": 1100, "height": 640}, "offline": True} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


def agrees_with_a_fit(page, scenario=ASPIRIN):
    ranges = page.locator("input[type=range]").all()
    values = {
        each.get_attribute("name"): float(each.get_attribute("aria-valuetext").replace(",", "")) for each in ranges
    }
    expect(headline(page)).to_have_text(answer(with_fields(scenario, values))[0])
    return values


def test_two_sliders_show_exact_frames_from_a_typed_value_on(open_file):
    typed = with_value(ASPIRIN, "spread", "shape", 0.37)
    made = InteractiveFigure(View((("shrinkage",),), answer="estimate"), typed, ["spread.shape", "spread.rate"])
    made.recording.coarsen(36)
    page = open_file(made.html())
    seen = {picture(page)}
    assert agrees_with_a_fit(page)["spread.shape"] == 0.37
    expect(page.locator(".curve.fresh")).to_have_count(2)
    expect(page.locator("input[type=text], select, .grip")).to_have_count(0)
    for name in ("Shape", "Rate"):
        seen |= {agrees_with_a_fit(page) and picture(page) for _ in hold(page, name, 0.8, 1)}
        page.mouse.up()
        expect(page.locator(".curve.fresh")).to_have_count(2)
    assert len(seen) == 5


def test_a_page_holds_several_players_with_menus_handles_and_a_guess(open_file):
    prior = Group("Prior", ("spread", "spread.shape", "spread.scale"))
    layout = figure("mean", ASPIRIN).layout
    recordings = [
        Recording(View((("spread",),), (prior,), "estimate"), ASPIRIN, prior.controls, most_frames=20),
        Recording(View((("map",),), answer="estimate"), ASPIRIN, most_frames=9),
        Recording(View((("mean",),), marker=Marker()), with_fields(ASPIRIN, {"guess": guess.Ruler(layout.x).start})),
    ]
    page = open_file(f"""<!doctype html><meta charset="utf-8"><body>
        <script>{assets.classic(assets.vega())}{assets.classic(assets.script("saved.js"))}
        for (const packed of {json.dumps([each.pack() for each in recordings])}) {{
            const place = document.body.appendChild(document.createElement("section"));
            new shrinklab.SavedPlayer(place, state => window.heard = state).show(packed);
        }}</script>""")
    menus, mapped, guessing = page.locator("section").all()

    menus.locator("select").select_option("HalfCauchy")
    slider(menus, "Scale").press("End")
    assert agrees_with_a_fit(menus, menu(ASPIRIN, "spread").choose(ASPIRIN, "HalfCauchy"))["spread.scale"] > 10
    menus.locator("select").select_option("GammaOnPrecision")
    shows(menus, "Shape", "0.01")

    chart(page, 1).click(position={"x": 700, "y": 60}, force=True)
    assert page.evaluate("heard") == {"spread.shape": 100, "spread.rate": 1000}
    expect(headline(mapped)).to_have_text(answer(with_fields(ASPIRIN, page.evaluate("heard")))[0])

    for key in ("End", "ArrowLeft", "Home"):
        guessing.get_by_role("slider").press(key)
        shows(guessing, "Your guess", guess.Ruler(layout.x).write(page.evaluate("heard.guess")))


def test_dragged_data_stop_at_saved_positions_and_the_projector_shares_their_marks(open_file):
    view = View((("shrinkage",),), (Group("Data", ("data",)),), "estimate")
    first = Slider("row1_estimate", "", "", (-4.0, 0.0, 6.0), ("row1_estimate",))
    recording = Recording(
        view, ASPIRIN, [first], presented=replace(view, zoom=1.5), note=lambda moved: str(moved.dataset.raw.estimate[0])
    )
    page = open_file(f"""<!doctype html><meta charset="utf-8"><main></main>
        <script>{assets.classic(assets.vega())}{assets.classic(assets.script("saved.js"))}
        const [packed, place] = ["{recording.pack()}", document.querySelector("main")];
        const player = new shrinklab.SavedPlayer(place, (...heard) => window.heard = heard);
        player.show(packed)</script>""")
    small = chart(page).bounding_box()["height"]
    expect(page.locator(".grip")).to_have_count(1)
    page.locator(".grip").press("End")
    page.wait_for_function("window.heard")
    assert page.evaluate("heard") == [{"row1_estimate": 6}, "6.0"]
    page.evaluate("player.show(packed, heard[0], true)")
    page.wait_for_function(
        "([place, small]) => place.clientHeight > small", arg=[page.locator(".picture").element_handle(), small]
    )
    expect(headline(page)).to_have_text(answer(with_fields(ASPIRIN, {"row1_estimate": 6}))[0])


def test_in_a_sandboxed_frame_it_fits_at_any_size_and_keeps_labels_as_text(open_file):
    labels = ["</script>", "<!--<script>", "<img src=x>"]
    own = Scenario.default(Dataset.of(sl.Studies([9, 1, 2], [3, 1, 1], labels), title="</title><!--", story=labels[2]))
    made = InteractiveFigure(View((("shrinkage",),), answer="estimate", note=labels[1]), own, ["spread.scale"])
    made.recording.coarsen(5)
    slide = f'<meta charset="utf-8"><iframe sandbox="allow-scripts" srcdoc="{escape(made.html())}"></iframe>'
    page = open_file(slide, color_scheme="dark")
    inner = page.frames[1]
    expect(inner.locator("figcaption")).to_contain_text("“</script>” moves furthest")
    expect(inner.locator(".note")).to_have_text(labels[1])
    expect(inner.locator("summary")).to_contain_text("</title><!-- · This file carries its author's own data")
    expect(inner.locator("html")).to_have_css("background-color", "rgb(23, 22, 20)")
    for width, height, is_whole in ((900, 600, True), (360, 620, False), (700, 400, False), (1000, 620, True)):
        page.locator("iframe").evaluate(
            "(frame, size) => Object.assign(frame, size)", {"width": width, "height": height}
        )
        inner.wait_for_function(_FITS, arg=is_whole)
    before = picture(inner)
    slider(inner).press("End")
    assert agrees_with_a_fit(inner, own) and picture(inner) != before


def test_axes_that_follow_the_slider_wait_for_its_release(open_file):
    world = Scenario.default(catalogue.load(catalogue.SIMULATED))
    page = open_file(InteractiveFigure(View((("one_world",),)), world, ["true_spread"]).html())
    seen = [picture(page), *(picture(page) for _ in hold(page, "True spread", 1))]
    page.mouse.up()
    expect(page.locator(".player[aria-busy=false]")).to_have_count(1)
    expect(page.locator("figcaption")).to_have_text(figure("one_world", world.with_settings(true_spread=10.0)).sentence)
    assert len({*seen, picture(page)}) == 3
