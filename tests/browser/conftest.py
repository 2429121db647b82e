import os

import pytest
from playwright.sync_api import sync_playwright

from tools.lab import find_browser, running_lab


@pytest.fixture(scope="session")
def driver():
    if not find_browser():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium: put it on the PATH, or set SEGTOOLS_BROWSER.")
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="session")
def lab(driver):
    with running_lab(driver) as running:
        yield running


@pytest.fixture(scope="session")
def shared(lab):
    """The one page that tests share. A test that harms the kernel opens its own."""
    with lab.open(["pass"]) as opened:
        yield opened


@pytest.fixture
def run(shared):
    """Run cells afresh in the shared page, and leave its window as it was."""
    screen = shared.page.viewport_size

    def run_cells(cells):
        shared.replace_cells(cells)
        shared.run_all()
        return shared

    yield run_cells
    shared.page.set_viewport_size(screen)
    shared.page.evaluate("jupyterapp.shell.expandLeft()")
    assert not [error for error in shared.errors if "blob:" in error]


@pytest.fixture
def notebook(run, request):
    """The test module's CELLS."""
    return run(request.module.CELLS)
