"""A teacher and phones, each in a browser of their own."""

import pandas as pd
from playwright.sync_api import expect

from benchmarks.phones import joined
from benchmarks.vote import start_vote
from tests.browser.steps import chart, download, hold, picture, press, sees, settle, upload

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
LESSON = "lessons?lesson=pool-or-not&present=1"


def says(phone, text):
    expect(phone.get_by_role("status")).to_contain_text(text)


def drag_marker(phone, to):
    """By finger, to a share of the picture's width."""
    expect(phone.locator(".surface img")).to_have_js_property("naturalWidth", 400)
    box, marker = phone.locator(".surface").bounding_box(), phone.locator(".marker").bounding_box()
    touch, y = phone.context.new_cdp_session(phone), marker["y"] + 12
    for kind, x in (("touchStart", marker["x"] + 12), ("touchMove", 200), ("touchMove", box["x"] + to * box["width"])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def tick(phone, label):
    """Where the picture has a tick's label, as a share of its width."""
    find = """(image, label) => {
        const svg = new DOMParser().parseFromString(decodeURIComponent(image.src.split(",")[1]), "image/svg+xml")
        const drawn = document.body.appendChild(svg.documentElement)
        const text = [...drawn.querySelectorAll("text")].find((each) => each.textContent === label)
        const share = text.getCTM().e / image.naturalWidth
        drawn.remove()
        return share
    }"""
    expect(phone.locator(".surface img")).to_have_js_property("naturalWidth", 400)
    return phone.locator(".surface img").evaluate(find, label)


def test_a_class_drags_its_guesses_twice_and_sees_the_answer_only_at_the_reveal(visit):
    teacher = visit(LESSON)
    press(teacher, "Start a vote")
    sees(teacher, "Phones cannot reach this app.")
    sees(teacher, "shrinklab --server.address 0.0.0.0 --server.port")
    code = teacher.locator(".room-invitation b").inner_text()
    teacher.get_by_role("textbox", name="Address for phones").fill("https://class.test/lab")
    teacher.get_by_text("and type").click()
    sees_code = f"A QR code for https://class.test/lab/join?code={code.replace(' ', '')}"
    expect(teacher.get_by_alt_text(sees_code)).to_be_visible()
    press(teacher, "Continue")

    phone, received, asked = visit("about:blank", **PHONE), [], []
    phone.on("websocket", lambda socket: socket.on("framereceived", lambda text: received.append(text)))
    phone.on("request", lambda request: request.url.startswith("http") and asked.append(request.url))
    phone.goto(teacher.url.partition("/lessons")[0] + "/join/")
    phone.get_by_label("The code on the screen").fill(code.lower())
    phone.get_by_role("button", name="Join").tap()
    drag_marker(phone, tick(phone, "4"))
    says(phone, "Your answer: 4.")
    drag_marker(phone, tick(phone, "2"))
    says(phone, "Your answer: 2.")
    phone.reload()
    expect(phone.locator(".marker")).to_have_text("2")
    sees(teacher, "1 answered · 1 phone")
    assert all("/join" in url for url in asked)

    press(teacher, "Show answers")
    expect(teacher.locator(".grip")).to_have_count(0)
    with_dots = picture(teacher)
    press(teacher, "Ask again")
    sees(phone, "Round 2")
    sees(teacher, "0 answered")
    # It answers while its connection is down, and the answer arrives once that is back.
    phone.context.set_offline(True)
    phone.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    drag_marker(phone, tick(phone, "0"))
    says(phone, "Connecting…")
    phone.context.set_offline(False)
    says(phone, "Your answer: 0.")
    press(teacher, "Show answers")
    assert picture(teacher) != with_dots and not any(
        "0.057" in text or "The model listens" in text for text in received
    )
    press(teacher, "Reveal")
    sees(phone, "The answer is −0.057.")
    drag_marker(phone, 0.9)
    expect(phone.locator(".marker")).to_have_text("0")
    settle(teacher)
    found = pd.read_csv(download(teacher, "Tallies"))
    assert found[["round", "number", "students"]].to_numpy().tolist() == [[1, 2, 1], [2, 0, 1]]

    press(teacher, "QR code")
    teacher.get_by_role("button", name="End the vote").click()
    press(teacher, "End it")
    says(phone, "The vote has ended.")
    sees(teacher, "Start a vote")


def test_the_room_comes_back_after_a_reload_and_a_restart_and_obeys_only_its_own_browser(visit, base_path_server):
    url = base_path_server.url
    teacher = visit(f"{url}/{LESSON}&step=2")
    code = start_vote(teacher)
    first, second = (visit(f"{url}/join?code={code}", **PHONE) for _ in range(2))
    for phone, choice in ((first, 0), (first, 1), (second, 1)):
        phone.get_by_role("button").nth(choice).tap()
    sees(teacher, "2 answered")
    press(teacher, "Show answers")
    sees(teacher, "2 (100%)")
    second.get_by_role("button").nth(0).tap()
    sees(teacher, "1 (50%)")
    press(teacher, "Ask again")
    sees(first, "Round 2")
    first.get_by_role("button").nth(2).tap()
    says(first, "Your answer: C.")
    teacher.reload()
    sees(teacher, "1 answered · 2 phones")

    # The same address in another browser is another teacher's, with no room.
    stranger = visit(teacher.url)
    press(stranger, "Reveal")
    sees(stranger, "Start a vote")
    says(first, "You can still change it.")
    stranger.close()

    with base_path_server.stopped():
        says(first, "Connecting…")
    sees(teacher, "1 answered · 2 phones")
    says(first, "Your answer: C.")
    second.get_by_role("button").nth(1).tap()
    sees(teacher, "2 answered")
    settle(teacher)
    press(teacher, "Show answers")
    press(teacher, "Reveal")
    sees(first, "Not quite.")
    sees(second, "Yes.")
    halves = ["1 (50%)", "0 (0%)", "1 (50%)", "1 (50%)", "0 (0%)", "1 (50%)"]
    expect(teacher.locator(".room-bar")).to_have_text(halves)


def test_quick_questions_on_any_view_and_the_class_as_data_leave_the_teachers_table_alone(visit, server):
    teacher = visit("explore?data=own")
    upload(teacher, "mine.csv", b"study,estimate,se\nMine,1,1\nB,3,2\nC,0,1\n")
    press(teacher, "Overview", "tab")
    press(teacher, "Present")
    code = start_vote(teacher)
    before = teacher.locator(".finding").inner_text()
    phone = visit(f"join?code={code}", **PHONE)
    sees(phone, "Questions will appear here.")
    with joined(server.url, code, 4) as others:
        press(teacher, "Quick question")
        press(teacher, "Number", "radio")
        teacher.get_by_role("textbox", name="Question").fill("<b>How many?</b> :red[x]")
        teacher.keyboard.press("PageDown")
        sees(phone, "<b>How many?</b> :red[x]")
        others.answer([[10], [20], [30], [1e9]])
        phone.get_by_label("Your answer").fill("something rude")
        phone.get_by_role("button", name="Send").tap()
        says(phone, "is not a number")
        phone.get_by_label("Your answer").fill("2,5")
        phone.get_by_role("button", name="Change the sign").tap()
        says(phone, "Your answer: −2.5.")
        press(teacher, "Show answers")
        expect(teacher.get_by_alt_text("The middle answer is 20.")).to_be_visible()
        chart(teacher)

        press(teacher, "Quick question")
        press(teacher, "Successes", "radio")
        teacher.get_by_role("textbox", name="Trials each").fill("12")
        press(teacher, "Ask the class")
        others.until(lambda state: "coin 12 times" in state["show"]["question"])
        others.answer([[4], [5], [5], [3]])
        phone.get_by_label("Successes out of 12").fill("9")
        phone.get_by_text("Flip a coin").tap()
        sees(teacher, "5 answered")
    press(teacher, "Use as data")
    sees(teacher, "The luckiest of the 5 had 9 out of 12.")
    press(teacher, "Shrink")
    estimate = teacher.locator(".prose .figure").first
    shrunken = float(estimate.inner_text())
    assert 26 / 60 < shrunken < 9 / 12 and all(
        float(estimate.inner_text()) < shrunken for _ in hold(teacher, "Scale", 0.1)
    )
    teacher.mouse.up()
    settle(teacher)
    moved = estimate.inner_text()
    teacher.reload()
    expect(estimate).to_have_text(moved)
    press(teacher, "Done")
    expect(teacher.locator(".finding")).to_have_text(before)
    press(teacher, "Stop")
    press(teacher, "Forget my work")
    with teacher.expect_event("load"):
        teacher.get_by_role("button", name="Forget everything").click()
    says(phone, "The vote has ended.")
