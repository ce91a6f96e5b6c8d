import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import running

expect.set_options(timeout=30_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.needs("chromium"))


@pytest.fixture(scope="session")
def server():
    with running() as started:
        yield started


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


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
