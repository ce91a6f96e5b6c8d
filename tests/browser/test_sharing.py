"""The Share button, and the frames that it puts in other pages."""

from playwright.sync_api import expect

from tests.browser.steps import address_has, chart, picture, press, sees, settle, shows, slider, upload
from tests.player.test_embeds import VERSION_1

REFUSE_STORAGE = """for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("Refused", "SecurityError") } })
}"""
STORED = """JSON.stringify([localStorage, sessionStorage].map(
    (home) => Object.entries(home).filter(([key]) => key.startsWith("shrinklab")).sort()
))"""


def course_page(page, tmp_path, html):
    (tmp_path / "course.html").write_text(f'<body style="margin: 0">{html}', encoding="utf-8")
    page.goto((tmp_path / "course.html").as_uri())
    return [each.content_frame() for each in page.query_selector_all("iframe")]


def fills(frame):
    """The chart, its sentence and its sliders are all inside the frame, and reach its foot."""
    chart(frame)
    frame.wait_for_function(
        "controls => Math.abs(innerHeight - 8 - controls.getBoundingClientRect().bottom) <= 8",
        arg=frame.locator(".controls").element_handle(),
    )
    # The sliders stick to the foot, where they could cover the sentence.
    frame.wait_for_function("(main => main.scrollHeight <= main.clientHeight)(document.querySelector('.stMain'))")
    for part in (chart(frame), frame.locator("figcaption"), frame.locator(".controls")):
        expect(part).to_be_in_viewport(ratio=0.999)
    frame.wait_for_function(
        "canvas => canvas.offsetHeight == canvas.closest('.picture').offsetHeight", arg=chart(frame).element_handle()
    )


def type_value(frame, name, text):
    frame.get_by_label(f"Type a value: {name}").fill(text)
    frame.get_by_label(f"Type a value: {name}").press("Enter")
    shows(frame, name, text)


def copied(page, name):
    press(page, f"Copy {name}")
    return page.evaluate("navigator.clipboard.readText()")


def test_share_follows_the_sliders_and_its_frame_fits_under_a_base_path_with_no_storage(
    visit, base_path_server, tmp_path
):
    page = visit(f"{base_path_server.url}/explore?pin=spread+HalfNormal+scale+1", permissions=["clipboard-read"])
    chart(page)
    tops = [page.get_by_role("button", name=name).bounding_box()["y"] for name in ("Unpin", "Add to a walk")]
    assert abs(tops[0] - tops[1]) < 10
    press(page, "Share")
    sees(page, "works only on this computer")
    # Without the mouse, which would close the popover.
    slider(page).evaluate(
        "range => { range.value = 0; for (const name of ['input', 'change']) range.dispatchEvent(new Event(name)) }"
    )
    least = slider(page).get_attribute("aria-valuetext")
    address_has(page, f"HalfNormal+scale+{least}&")
    settle(page)
    assert copied(page, "link") == page.url
    snippet, sentence = copied(page, "HTML"), page.locator("figcaption").last.inner_text()

    reader = visit("about:blank", viewport={"width": 360, "height": 700})
    reader.add_init_script(REFUSE_STORAGE)
    (frame,) = course_page(reader, tmp_path, snippet)
    fills(frame)
    shows(frame, "Scale", least)
    assert sentence.startswith(frame.locator("figcaption").inner_text())
    expect(frame.get_by_role("link").or_(frame.get_by_role("button")).locator("visible=true")).to_have_count(0)
    before = picture(frame)
    type_value(frame, "Scale", "33")
    settle(frame)
    assert picture(frame) != before
    reader.set_viewport_size({"width": 1000, "height": 700})
    fills(frame)
    reader.evaluate("document.querySelector('iframe').height = 440")
    fills(frame)


def test_frames_leave_each_other_and_the_visitors_work_alone(visit, server):
    page = visit("aspirin?spread=HalfNormal+scale+7")
    shows(page, "Scale", "7")
    settle(page)
    # A page of the app's own origin, whose frames therefore could reach all that is stored.
    page.goto(f"{server.url}/_stcore/health")
    stored = page.evaluate(STORED)
    assert "HalfNormal scale 7" in stored
    frames = (f'<iframe width=500 height=560 src="/{each}"></iframe>' for each in (VERSION_1, "embed?control=mean.sd"))
    page.evaluate("html => document.body.innerHTML = html", "".join(frames))
    first, second = (each.content_frame() for each in page.query_selector_all("iframe"))
    sees(first, "These data have been edited")
    sees(second, "“AMIS” moves furthest, from −1.15 to −0.06")
    type_value(first, "SD", "3")
    type_value(first, "Scale", "4")
    shows(first, "SD", "3")
    shows(second, "SD", "31.62")
    assert page.evaluate(STORED) == stored


def test_a_frame_works_where_only_streamlits_own_routes_pass(visit, server):
    page = visit("about:blank", viewport={"width": 360, "height": 560})
    page.route("**/_player/**", lambda route: route.abort())
    page.goto(f"{server.url}/{VERSION_1}")
    fills(page)
    sentence = page.locator("figcaption").inner_text()
    slider(page).press("End")
    expect(page.locator("figcaption")).not_to_have_text(sentence)


def test_share_says_that_own_data_cannot_travel(visit):
    page = visit("explore?data=own")
    upload(page, "mine.csv", b"study,estimate,se\nSecret,1,1\nB,3,2\nC,0,1\n")
    sees(page, "Read 3 studies")
    press(page, "Share")
    sees(page, "Your own data never enter an address")
    link = page.get_by_label("The link").input_value()
    assert "data=own" in link and "Secret" not in link
    expect(page.get_by_role("button", name="Copy HTML")).to_have_count(0)
