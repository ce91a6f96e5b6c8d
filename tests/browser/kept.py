"""What the tests of kept work do and read. Each step waits for a condition, and never for a time."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import shrinklab as sl
from tests.browser.steps import headline

# Lets a test close the page's connection, and have it come back without its session's name. The server then does what
# it does for a laptop that slept until its session expired.
_CUTTABLE = """
window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
        super(url, window.expired ? protocols.slice(0, 2) : protocols)
        this.addEventListener("open", () => window.expired = false)
        window.socket = this
    }
}"""
_HEALTH = "**/_stcore/health"
IDLE = """() => {
    const { testConnectionState, testScriptState } = document.querySelector(".stApp")?.dataset ?? {}
    const idle = testConnectionState == "CONNECTED" && testScriptState == "notRunning"
        && document.querySelector(".st-key-footer")
    // For some frames on end, since one run can lead straight to another.
    window.idleFrames = idle ? (window.idleFrames ?? 0) + 1 : 0
    return window.idleFrames > 3 && !(window.idleFrames = 0)
}"""
# In milliseconds. A server that has only just started may need it all on a busy machine.
_PATIENCE = 120_000
LOW = sl.Studies([-0.1, 0.35, 0.3, 0.42], [0.05, 0.04, 0.06, 0.05], list("ABCD"))
HIGH = sl.Studies([121, 135, 130, 146], [5, 4, 6, 5], list("ABCD"))


def arrive(visit, address):
    """A new user, whose connection can be cut."""
    page = visit("about:blank")
    page.context.add_init_script(_CUTTABLE)
    page.goto(address, timeout=_PATIENCE)
    idle(page)
    return page


def another_tab(page, address):
    tab = page.context.new_page()
    tab.goto(address)
    idle(tab)
    return tab


def idle(page):
    """The page is connected, drawn to its end and stored. First wait for whatever the last action should show."""
    page.wait_for_function(IDLE, timeout=_PATIENCE)


def reload(page):
    idle(page)
    page.reload()
    idle(page)


def cut(page, *, expire=True):
    idle(page)
    # Offline, a socket with a message on its way never finishes closing. So at first only reconnecting is blocked.
    page.route(_HEALTH, lambda route: route.abort())
    page.evaluate("expire => { window.expired = expire; window.socket.close() }", expire)
    expect(page.get_by_test_id("stApp")).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    page.context.set_offline(True)
    page.unroute(_HEALTH)


def mend(page):
    page.context.set_offline(False)
    idle(page)


def click(page, name, role="button", at=0):
    """Icons are part of a name, so it need only end in these words."""
    page.get_by_role(role, name=re.compile(rf"(^| ){re.escape(name)}$")).nth(at).click()


def go(page, name):
    idle(page)
    page.get_by_test_id("stHeader").get_by_role("link", name=name).click()
    expect(page).to_have_url(re.compile(rf"/{name.lower()}\?v=1"))
    idle(page)


def open_tab(page, name):
    click(page, name, "tab")
    expect(page).to_have_url(re.compile("tab="))
    idle(page)


def choose(page, label, option):
    idle(page)
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option).click()


def type_value(page, text):
    """Into the box beside the spread prior's first slider."""
    box = page.locator(".control:has(input[name^='spread.'])").get_by_role("textbox").first
    box.fill(text)
    box.press("Enter")


def csv(studies):
    rows = zip(studies.labels, studies.se, studies.estimate, strict=True)
    return "study,se,estimate\n" + "".join(f"{label},{se:g},{estimate:g}\n" for label, se, estimate in rows)


def give(page, content, name="mine.csv"):
    """Upload a file, in the place of any that is there."""
    idle(page)
    if page.get_by_role("button", name="Use another file").count():
        click(page, "Use another file")
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    )


def type_in_last_column(page, row, text):
    """Leaves the cell open, as a hurried user does. Rows count from 0."""
    idle(page)
    grid = page.get_by_test_id("stDataFrame").first
    expect(grid.locator("td").first).to_be_attached()
    grid.dblclick(position={"x": grid.bounding_box()["width"] - 30, "y": 35 * row + 52})
    page.locator("#portal textarea").fill(text)


def has_cell(page, text):
    expect(page.get_by_test_id("stDataFrame").first.locator("td").get_by_text(text, exact=True)).to_be_attached()


def query(page):
    return parse_qs(urlsplit(page.url).query)


def answer_pattern(data, **priors):
    """Matches the mean of a direct fit, to three or more digits."""
    mean = sl.fit(data, **priors).summary().loc["mu", "mean"]
    roundings = [f"{mean:,.{places}f}".replace("-", "−") for places in range(9) if abs(mean) * 10**places >= 99.5]
    return f"about ({'|'.join(map(re.escape, roundings))}) "


def answers_as(page, data, **priors):
    expect(headline(page)).to_contain_text(re.compile(answer_pattern(data, **priors)))


def has_pin(page, name):
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    page.wait_for_function(
        "name => new URLSearchParams(location.search).get('pin')?.endsWith(name)", arg=f"name {name}"
    )


def stored(page, storage):
    return page.evaluate(f"({{...{storage}}})")
