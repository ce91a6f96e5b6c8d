"""Pictures are drawn apart from the server, which outlasts whatever happens to them."""

import re

from playwright.sync_api import expect

from tests.browser.steps import address_has, chart, download, headline, press, sees, settle, shows, upload


def open_downloads(page):
    chart(page)
    page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
    settle(page)


def test_a_label_with_a_control_character_reaches_the_handout(visit):
    page = visit("explore?data=own")
    upload(page, "trials.csv", b"study,yi,se\nAnder\x02son,1,1\nBerg,-2,1\nCole,0.5,2\n")
    open_downloads(page)
    handout = download(page, "Handout").read_text(encoding="utf-8")
    assert "Anderson: true value" in handout and "<img" in handout


def test_a_stuck_picture_stalls_nobody_and_its_failure_is_explained(visit, server):
    page, button = visit("explore?data=bcg"), "[class*=st-key-download_shrinkage] button"
    open_downloads(page)
    assert "natural logs of ratios" in download(page, "JAGS").read_text(encoding="utf-8")
    with page.expect_download():
        page.locator(button).first.click()
    (converter,) = (child for child in server.process.children() if "converter" in " ".join(child.cmdline()))
    # Opened first, since on a slow machine that can outlast the server's patience with the converter.
    other = visit("birthweight")
    chart(other)
    converter.suspend()
    page.locator(button).first.click()
    press(other, "Results", "tab")
    address_has(other, "tab=diff")
    chart(other)
    converter.kill()
    sees(page, "The picture could not be drawn")
    with page.expect_download() as started:
        page.locator(button).first.click()
    assert started.value.path().read_bytes().startswith(b"\x89PNG")
    expect(page.get_by_text("The picture could not be drawn")).to_have_count(0)


def test_a_slow_figure_shows_its_size_first_and_then_plays_from_the_disk(visit):
    page = visit("sensitivity?tab=map")
    open_downloads(page)
    page.get_by_text("Interactive figure").click()
    sees(page, re.compile(r"About [\d.]+ MB, with \d+ × \d+ exact positions"))
    page.get_by_role("button", name="Make the figure").click()
    saved = download(page, "Save the figure")
    figure = visit(saved.rename(saved.with_suffix(".html")).as_uri(), offline=True)
    expect(headline(figure)).to_have_text(headline(page).inner_text())
    box = chart(figure).bounding_box()
    figure.mouse.click(box["x"] + box["width"] - 106, box["y"] + 48)
    shows(figure, "Shape", "100")
