"""A slider move in Chromium, against the naive app: server CPU and time from key press to paint. And the dial."""

import shutil
import statistics

from playwright.sync_api import Page, sync_playwright

from benchmarks.printing import show
from benchmarks.server import NAIVE_APP, Server, running

_MOVES = 16
_PIN = "pin=spread+HalfNormal+scale+0.5"
# Each with the share of the naive app's CPU that it may take.
_VIEWS = {
    "aspirin": 0.1,
    f"aspirin?{_PIN}": 0.1,
    "birthweight": 0.1,
    f"birthweight?{_PIN}": 0.1,
    "explore": 0.1,
    f"explore?{_PIN}": 0.1,
    "explore?data=rat_tumours": 0.1,
    "explore?data=radon": 0.1,
    "sampler": 1,
    "simulation": 1,
    "simulation?tab=many": 1,
}
# Notes the frame after each change to a chart, whether it is drawn as SVG or on a canvas.
_WATCH = """() => {
    const drawn = () => { window.paints++; requestAnimationFrame(() => window.painted = performance.now()) }
    const context = CanvasRenderingContext2D.prototype, clear = context.clearRect
    context.clearRect = function (...box) { if (this.canvas.matches('.marks')) drawn(); clear.apply(this, box) }
    new MutationObserver(changes => changes.some(change => change.target.closest?.('.stVegaLiteChart')) && drawn())
        .observe(document.body, {subtree: true, childList: true, attributes: true})
    addEventListener('keydown', () => window.pressed = performance.now(), true)
    window.paints = 0
}"""
_SETTLED = """() => window.painted > window.pressed && performance.now() - window.painted > 400
    && document.querySelector('[data-test-script-state=notRunning]')"""


def _open(page: Page, server: Server, address: str) -> None:
    page.goto(f"{server.url}/{address}")
    page.wait_for_selector(".stVegaLiteChart .marks", timeout=60_000)
    page.wait_for_timeout(2_000)
    page.evaluate(_WATCH)


def _moves(page: Page, server: Server, address: str) -> tuple[float, float]:
    """Server CPU and median time to paint, in ms. The slider never returns to a value, so no cache can help."""
    _open(page, server, address)
    sliders = page.get_by_role("slider")
    (page.get_by_role("slider", name="Seed") if address == "sampler" else sliders.first).focus()
    paints, start = [], 0.0
    for move in range(-2, _MOVES):
        if move == 0:
            start = server.cpu_seconds()
        page.keyboard.press("ArrowLeft" if "simulation" in address and move >= 8 else "ArrowRight")
        if "simulation" in address and move == 7:
            sliders.nth(1).focus()
        page.wait_for_function(_SETTLED)
        paints.append(page.evaluate("window.painted - window.pressed"))
    return 1e3 * (server.cpu_seconds() - start) / _MOVES, statistics.median(paints[2:])


def _dial_frames_a_second(page: Page, server: Server, address: str) -> float:
    """The pointer moves one notch in every frame that the browser offers; only frames that repaint count."""
    _open(page, server, address)
    return float(
        page.evaluate("""async () => {
            const canvas = document.querySelector('canvas.marks'), box = canvas.getBoundingClientRect()
            const send = (type, step) => canvas.dispatchEvent(new PointerEvent(type, {bubbles: true, buttons: 1,
                clientX: box.left + box.width * (0.15 + 0.02 * Math.abs(step % 60 - 30)), clientY: box.top + 150}))
            send('pointerdown', 0)
            const start = performance.now()
            let frames = 0
            for (let step = 1; step <= 180; step++) {
                const before = window.paints
                send('pointermove', step)
                await new Promise(requestAnimationFrame)
                frames += window.paints > before
            }
            send('pointerup', 180)
            return 1000 * frames / (performance.now() - start)
        }""")
    )


def main() -> None:
    with sync_playwright() as playwright, running() as server:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        with running(NAIVE_APP) as naive:
            naive_cpu, naive_paint = _moves(page, naive, "")
        rows: list[dict[str, object]] = [{"view": "the naive app", "CPU ms": naive_cpu, "paint ms": naive_paint}]
        for address, goal in _VIEWS.items():
            cpu, paint = _moves(page, server, address)
            ratios = {"CPU %": 100 * cpu / naive_cpu, "CPU goal %": 100 * goal, "paint %": 100 * paint / naive_paint}
            rows.append({"view": address.replace(_PIN, "pinned"), "CPU ms": cpu, "paint ms": paint, **ratios})
        show("One slider move in Chromium (the goal for paint on model pages is 50%)", rows)
        dials = ("aspirin?tab=dial", "explore?data=radon&tab=dial")
        show(
            "The dial, dragged (goal: 45)",
            [{"view": view, "frames a second": _dial_frames_a_second(page, server, view)} for view in dials],
        )


if __name__ == "__main__":
    main()
