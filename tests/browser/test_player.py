import json
import re
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from shrinklab.report.headline import answer
from shrinklab.scenario import Scenario, catalogue
from tests.browser.steps import address_has, chart, headline, hold, picture, sees, settle, shows, slider
from tests.scenarios import with_value

ASPIRIN = Scenario.default(catalogue.load("aspirin"))
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
COUNT_PAINTS = """() => {
    const pen = CanvasRenderingContext2D.prototype, clear = pen.clearRect
    window.paints = 0
    pen.clearRect = function (...box) { window.paints++; clear.apply(this, box) }
}"""


def agrees_with_a_fit(page):
    shape = float(slider(page, "Shape").get_attribute("aria-valuetext"))
    expect(headline(page)).to_have_text(answer(with_value(ASPIRIN, "spread", "shape", shape))[0])
    return shape


def opened(visit, address, **options):
    page = visit(address, **options)
    chart(page)
    settle(page)
    return page


def test_mouse_keys_and_typing_all_redraw_before_the_link_changes(visit):
    page = opened(visit, "aspirin")
    expect(page.locator(".curve.fresh")).to_have_count(4)
    address, seen, place = page.url, {picture(page)}, chart(page).bounding_box()
    for _ in hold(page, "Shape", 0.5, 0.6, 0.8):
        shape = agrees_with_a_fit(page)
        seen.add(picture(page))
    assert len(seen) == 4 and page.url == address and chart(page).bounding_box() == place
    page.evaluate(COUNT_PAINTS)
    page.mouse.up()
    address_has(page, f"shape+{shape:g}+")
    settle(page)
    assert page.evaluate("paints") == 0

    address = page.url
    for _ in range(3):
        page.keyboard.down("ArrowLeft")
    assert agrees_with_a_fit(page) == 5 and page.url == address
    page.keyboard.up("ArrowLeft")
    address_has(page, "shape+5+")

    box = page.get_by_role("textbox", name="Shape")
    box.fill("abc")
    box.press("Enter")
    sees(page, "“abc” is not a number")
    expect(box).to_have_value("abc")
    box.fill("0,37")
    page.get_by_role("button", name="Pin").first.click()
    address_has(page, "pin=spread+GammaOnPrecision+shape+0.37")
    shows(page, "Shape", "0.37")
    agrees_with_a_fit(page)
    page.locator("select[name=spread]").select_option("HalfCauchy")
    address_has(page, "spread=HalfCauchy")
    expect(slider(page, "Scale in the spread prior")).to_be_visible()


def test_on_a_dark_phone_a_finger_moves_the_chart_that_is_in_view(visit):
    page = opened(visit, "aspirin", color_scheme="dark", **PHONE)
    track, drawn, before = slider(page, "Shape").bounding_box(), chart(page).bounding_box(), picture(page)
    assert headline(page).bounding_box()["y"] > 0 and track["y"] + track["height"] <= 720
    assert drawn["width"] > 340 and drawn["y"] + drawn["height"] <= page.locator(".controls").bounding_box()["y"]
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    light_ink = (
        "canvas => canvas.getContext('2d').getImageData(0, 0, 200, 20).data.some((v, at) => at % 4 == 0 && v > 200)"
    )
    assert chart(page).evaluate(light_ink)
    finger = page.context.new_cdp_session(page)
    for kind, share in (("touchStart", 0.25), ("touchMove", 0.5), ("touchMove", 0.8)):
        spot = {"x": track["x"] + share * track["width"], "y": track["y"] + track["height"] - 11}
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [spot]})
    expect(headline(page)).not_to_contain_text("1.37")
    assert agrees_with_a_fit(page) > 1 and picture(page) != before and "shape+0.01" in page.url
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    address_has(page, f"shape+{agrees_with_a_fit(page):g}+")
    page.get_by_role("button", name="Mean", exact=True).tap()
    expect(slider(page, "SD in the mean prior")).to_be_in_viewport()


def test_the_dial_moves_on_the_chart_and_goes_into_the_link(visit):
    page = opened(visit, "aspirin?tab=dial")
    box, seen = chart(page).bounding_box(), {picture(page)}
    page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 150)
    page.mouse.down()
    for share in (0.5, 0.3, 0.01):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 150)
        expect(page.locator(".player[aria-busy=false]")).to_have_count(1)
        seen.add(picture(page))
    page.mouse.up()
    shows(page, "Dial", "0")
    address_has(page, "dial=0")
    assert len(seen) == 4


def test_a_tap_or_a_second_click_on_a_cell_adopts_its_prior(visit):
    page = opened(visit, "sensitivity?tab=map", has_touch=True)
    for point in (page.touchscreen.tap, page.mouse.click):
        box = chart(page).bounding_box()
        point(box["x"] + box["width"] - 106, box["y"] + 48)
        address_has(page, "spread=GammaOnPrecision+shape+100+rate+1000")
        shows(page, "Shape", "100")
        page.get_by_role("button", name="Reset").first.click()
        shows(page, "Shape", "0.01")
        settle(page)


def test_a_late_picture_is_marked_and_catches_up_without_holding_the_thumb(visit):
    page, held = opened(visit, "aspirin"), []
    page.route("**/_player/frames", lambda route: held.append(route))
    before = picture(page)
    slider(page, "Shape").press("End")
    sees(page, "Updating…")
    slider(page, "Shape").press("ArrowLeft")
    shows(page, "Shape", "80")
    assert picture(page) == before
    page.unroute_all(behavior="ignoreErrors")
    assert agrees_with_a_fit(page) == 80
    expect(page.get_by_text("Updating…")).to_be_hidden()


def test_without_the_route_sliders_still_work_on_release(visit, server):
    page = visit("about:blank")
    page.route(re.compile("/_player/"), lambda route: route.fulfill(status=404))
    page.goto(f"{server.url}/aspirin")
    for key, shape in (("End", 100), ("Home", 0.001)):
        before = picture(page)
        slider(page, "Shape").press(key)
        address_has(page, f"shape+{shape}+")
        assert agrees_with_a_fit(page) == shape and picture(page) != before


def test_a_release_that_redraws_only_the_player_is_stored(visit):
    page = visit("aspirin?spread=HalfNormal+scale+0.7")
    settle(page)
    stored = "Object.entries(localStorage).concat(Object.entries(sessionStorage)).sort().join()"
    for _ in range(2):
        before = page.evaluate(stored)
        slider(page, "Scale in the spread prior").press("ArrowRight")
        page.wait_for_function(f"before => {stored} !== before", arg=before)
    settle(page)
    moved = slider(page, "Scale in the spread prior").get_attribute("aria-valuetext")
    page.goto(page.url.partition("?")[0])
    shows(page, "Scale in the spread prior", moved)


@pytest.mark.parametrize(("address", "name"), [("birthweight", "Shape"), ("sensitivity?tab=map", "SD in the mean")])
def test_a_picture_reached_by_dragging_is_the_one_that_its_link_opens(visit, address, name):
    def pictures(page):
        urls = page.locator(".picture canvas").evaluate_all("all => all.map(canvas => canvas.toDataURL())")
        return [np.asarray(Image.open(urlopen(url)).convert("RGBa"), int) for url in urls]

    page = opened(visit, address)
    before = page.url
    list(hold(page, name, 0.02, 0.98, 0.7, 0.3))
    page.mouse.up()
    expect(page).not_to_have_url(before)
    settle(page)
    for dragged, fresh in zip(pictures(page), pictures(opened(visit, page.url)), strict=True):
        # Smoothing differs a little where only part of a canvas has been redrawn.
        assert np.abs(dragged - fresh).max() < 64


def test_the_first_steps_of_a_drag_need_no_server(visit):
    page = opened(visit, "aspirin")
    expect(page.locator(".curve.fresh")).to_have_count(4)
    page.route("**/_player/frames", lambda route: None)
    for _ in range(3):
        slider(page, "Shape").press("ArrowRight")
    assert agrees_with_a_fit(page) == 0.02
    page.unroute_all(behavior="ignoreErrors")


def test_after_a_release_that_may_refit_the_axes_the_next_step_needs_no_server(visit):
    def is_for_next_steps(request):
        return "/frames" in request.url and len(request.post_data_json["changes"]) == 2

    page = opened(visit, "simulation")
    with page.expect_request_finished(is_for_next_steps):
        slider(page, "True spread").press("ArrowRight")
    settle(page)
    page.route("**/_player/frames", lambda route: None)
    sentence = page.locator("figcaption").first
    before = sentence.inner_text()
    page.keyboard.down("ArrowRight")
    expect(sentence).not_to_have_text(before)
    page.unroute_all(behavior="ignoreErrors")


def test_a_frame_that_the_thumb_has_passed_is_shown_but_not_as_the_last(visit):
    page, held = opened(visit, "aspirin"), []
    expect(page.locator(".curve.fresh")).to_have_count(4)
    page.route("**/_player/frames", lambda route: held.append(route))
    slider(page, "Shape").focus()
    # The frames near the thumb came as the page opened.
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        page.keyboard.down(key)
        page.wait_for_timeout(150)
    *_, ahead = (route for route in held if route.request.post_data_json["need"] == "ahead")
    order = ahead.request.post_data_json
    ahead.continue_(post_data=json.dumps(order | {"changes": order["changes"][:1]}))
    passed = with_value(ASPIRIN, "spread", "shape", order["changes"][0]["spread.shape"])
    expect(page.locator(".details")).to_contain_text(answer(passed)[1])
    sees(page, "Updating…")
    expect(page.locator(".player")).to_have_attribute("aria-busy", "true")
    page.unroute_all(behavior="ignoreErrors")
    expect(page.locator(".player")).to_have_attribute("aria-busy", "false")
    assert agrees_with_a_fit(page) < passed.priors.spread.shape
