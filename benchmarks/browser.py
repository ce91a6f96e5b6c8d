"""The player in Chromium: redraws a second in a first drag, and key press to paint against the naive app."""

import shutil
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.frames import FIRST_VIEWS, MODEL_VIEWS
from benchmarks.printing import show
from benchmarks.server import NAIVE_APP, Server, running

_VIEWS = FIRST_VIEWS | MODEL_VIEWS | {"the opening": "", "the dial": "aspirin?tab=dial", "one world": "simulation"}
_RANGES = "input[type=range]"
_PRESSES = 5
_LATENCY_MS, _HOVER_MS, _PAUSE_MS = 100, 500, 600
_SETTLED = "seen.painted > seen.pressed && performance.now() - seen.painted > 200"


@contextmanager
def _opened(browser: Browser, server: Server, address: str) -> Iterator[Page]:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(f"{server.url}/{address}")
    page.wait_for_selector(".vega-embed .marks, [aria-busy=false] .marks", timeout=60_000)
    page.wait_for_timeout(_PAUSE_MS)
    page.add_script_tag(path=Path(__file__).with_name("watch.js"))
    yield page
    page.close()


def _press_to_paint(page: Page) -> float:
    """The median, in ms. The slider never returns to a value."""
    page.get_by_role("slider").and_(page.locator(":not(.grip)")).first.focus()
    waits = []
    for _ in range(_PRESSES):
        page.keyboard.press("ArrowRight")
        page.wait_for_function(_SETTLED)
        waits.append(page.evaluate("seen.painted - seen.pressed"))
    return float(statistics.median(waits))


def _drag(page: Page, slider: int, hover_ms: int = 0, latency_ms: int = 0) -> float:
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions | {"latency": latency_ms})
    rate = float(page.locator(_RANGES).nth(slider).evaluate("(range, hover) => drag(range, hover)", hover_ms))
    network.send("Network.emulateNetworkConditions", conditions | {"latency": 0})
    network.detach()
    page.wait_for_timeout(_PAUSE_MS)
    return rate


def main(*names: str) -> None:
    rows: dict[str, dict[str, object]] = {name: {"view": name} for name in names or _VIEWS}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with running(NAIVE_APP) as naive, _opened(browser, naive, "") as page:
            baseline = _press_to_paint(page)
        with running() as server:
            for name, row in rows.items():
                # Each measure ends by moving its slider, so that no frame is ready for the next, which uses the other.
                with _opened(browser, server, _VIEWS[name]) as page:
                    row["first drag"] = _drag(page, 0)
                    if page.locator(_RANGES).count() < 2:
                        continue
                    row[f"with {_LATENCY_MS} ms of latency"] = _drag(page, 1, _HOVER_MS, _LATENCY_MS)
                    paint = _press_to_paint(page)
                    row |= {"paint ms": paint, "% of the naive app's": 100 * paint / baseline}
    title = f"Redraws a second (goal: 50), and key press to paint (goal: 20% of the naive app's {baseline:.0f} ms)"
    show(title, list(rows.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
