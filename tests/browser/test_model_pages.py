import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import address_has, chart, download, headline, picture, press, sees, settle, shows, upload


@pytest.mark.parametrize("address", ["aspirin", "birthweight", "explore", "sensitivity", "sampler", "simulation"])
def test_controls_chart_and_answer_are_on_one_screen(visit, address):
    page = visit(address)
    for part in (chart(page), page.locator("input[type=range]").last):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 768


def test_quick_key_presses_all_count_and_the_link_pins_and_pages_keep_them(visit):
    page = visit("aspirin")
    press(page, "Pin")
    sees(page, "still 1.37")
    before = picture(page)
    page.locator("input[type=range]").first.focus()
    for pause in (20, 250, 215, 260, 230, 20, 240, 220, 210, 20):
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(pause)
    address_has(page, "spread=GammaOnPrecision+shape+0.1+rate+0.01")
    sees(page, "1.37 →")
    assert picture(page) != before
    moved = headline(page).inner_text()
    expect(headline(visit(page.url))).to_have_text(moved)
    press(page, "Sensitivity", "link")
    shows(page, None, "0.1")
    press(page, "Aspirin", "link")
    expect(headline(page)).to_have_text(moved)
    press(page, "Reset")
    shows(page, None, "0.01")
    page.go_back()
    expect(headline(page)).to_have_text(moved)


def test_a_link_holds_when_the_controls_load_late(visit, server):
    page, held = visit("about:blank"), []
    page.route(re.compile("/Selectbox[^/]*js|/_player/player.js"), lambda route: held.append(route))
    page.goto(f"{server.url}/aspirin?spread=HalfNormal+scale+0.25")
    page.get_by_role("tab", name="Results").click()
    address_has(page, "tab=mean")
    while len(held) < 2:
        page.wait_for_timeout(50)
    page.unroute_all(behavior="ignoreErrors")
    shows(page, None, "0.25")
    page.get_by_role("tab", name="Results").press("ArrowRight")
    address_has(page, "tab=model")
    settle(page)
    page.keyboard.press("ArrowRight")
    address_has(page, "tab=data")
    expect(headline(page)).to_contain_text("about 1.02 ")


def test_a_prior_in_words_becomes_the_prior(visit):
    page = visit("sensitivity?tab=four_ways")
    press(page, "State a prior in words")
    sees(page, "Half-normal (scale 1.02)")
    press(page, "Use this prior")
    address_has(page, "spread=HalfNormal+scale+1.02")


def test_for_proportions_a_prior_in_words_is_about_the_sd_of_the_rates(visit):
    page = visit("sensitivity?data=rat_tumours&tab=four_ways")
    press(page, "State a prior in words")
    page.get_by_role("spinbutton", name="SD of the true rates").fill("0.1")
    sees(page, "holds if the common mean is 0.154")
    press(page, "Use this prior")
    address_has(page, "spread=HalfNormal+scale+0.147")


def test_dropping_a_trial_moves_the_others_and_goes_into_the_link(visit):
    page = visit("aspirin?tab=data")
    chart(page)
    table = page.get_by_test_id("stDataFrame").bounding_box()
    row = (table["height"] - 2) / 8
    page.mouse.move(table["x"] + 15, table["y"] + 6.4 * row)
    page.wait_for_timeout(200)
    page.mouse.click(table["x"] + 15, table["y"] + 6.5 * row)
    page.wait_for_timeout(200)
    page.keyboard.press("Delete")
    expect(headline(page)).to_contain_text("about 2.46 ")
    address_has(page, "rows=")
    expect(headline(visit(page.url))).to_contain_text("about 2.46 ")
    press(page, "Restore the original data")
    expect(headline(page)).to_contain_text("about 1.37 ")


def test_an_upload_is_shown_as_text_taken_away_and_seen_by_nobody_else(visit):
    page = visit("explore?data=own")
    upload(page, "mine.csv", "Study;yi;vi\r\n<b>é</b>;9,5;1\r\n*x* :smile: $a$;1,5;4\r\n=1+1;2;1\r\n".encode("cp1252"))
    sees(page, "Read 3 studies")
    press(page, "Overview", "tab")
    sees(page, "moves furthest")
    press(page, "Model", "tab")
    press(page, "Shrinkage", "tab")
    sees(page, "*x* :smile: $a$")
    page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
    assert "'=1+1" in download(page, "Summary (CSV)").read_text(encoding="utf-8-sig")
    assert "dnorm" in download(page, "JAGS").read_text(encoding="utf-8")
    assert download(page, "Less data, more shrinkage").read_bytes().startswith(b"\x89PNG")
    saved = download(page, "Handout")
    handout = visit(saved.rename(saved.with_suffix(".html")).as_uri(), offline=True)
    sees(handout, "<b>é</b>: true value")
    assert handout.get_by_role("img").first.evaluate("image => image.naturalWidth") > 500
    sees(visit(page.url), "links never carry data")


def test_after_a_restart_a_reload_restores_the_scenario(visit, server):
    page = visit("birthweight")
    chart(page)
    settle(page)
    page.get_by_role("slider", name="Shape").first.press("End")
    address_has(page, "shape+100")
    settle(page)
    moved = headline(page).inner_text()
    server.restart()
    page.reload()
    expect(headline(page)).to_have_text(moved)
    assert "0.228" not in moved
