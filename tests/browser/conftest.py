import shutil
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import APP, free_port, running

expect.set_options(timeout=30_000)
# The same engine with no window around it. The whole browser spends a third of a page's time on building one.
CHROMIUM = "chromium-headless-shell" if shutil.which("chromium-headless-shell") else "chromium"


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.needs(CHROMIUM))


class SharedServer(ExitStack):
    """Starting the app takes longer than most tests do, so even those that restart it share one."""

    def __init__(self, base_path=""):
        super().__init__()
        self.port, self._base_path = free_port(), base_path
        self._start()

    def _start(self):
        options = [f"--server.baseUrlPath={self._base_path.lstrip('/')}"] if self._base_path else []
        started = self.enter_context(running(APP, *options, port=self.port))
        self.url, self.process = started.url + self._base_path, started.process

    @contextmanager
    def stopped(self):
        """Afterwards a new process listens at the same address."""
        self.close()
        try:
            yield
        finally:
            self._start()

    def restart(self):
        self.close()
        self._start()


@pytest.fixture(scope="session")
def server():
    with SharedServer() as started:
        yield started


@pytest.fixture(scope="session")
def base_path_server():
    with SharedServer("/stats/lab") as started:
        yield started


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # Pages here are too short-lived to repay V8's middle compiler, which takes a tenth of their time.
        yield playwright.chromium.launch(executable_path=shutil.which(CHROMIUM), args=["--js-flags=--no-maglev"])


@pytest.fixture
def visit(browser, server):
    """Opens an address as a new user. Afterwards no page may have met an error or asked anything of another host."""
    contexts, faults = [], []

    def open_as_new_user(address, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        local = ("http://localhost:", "data:", "blob:", "file:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        page.goto(address if address.startswith(("http:", "file:", "about:")) else f"{server.url}/{address}")
        return page

    yield open_as_new_user
    for context in contexts:
        faults += [text for page in context.pages for text in page.get_by_test_id("stException").all_inner_texts()]
        context.close()
    assert not faults
