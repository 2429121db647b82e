"""The tools that drive the browser."""

import pytest
from playwright.sync_api import Error

from tools.lab import launch_browser
from tools.pages import outcome

AMID_COLLECTIONS = """(value) => new Promise((resolve) => setTimeout(async () => {
  resolve(value);
  for (let turn = 0; turn < 20; turn++) await gc();
}))"""


def test_a_promise_is_reported_though_garbage_is_collected_as_it_resolves(driver):
    with launch_browser(driver, "--js-flags=--expose-gc") as browser:
        page = browser.new_page()
        assert outcome(page, AMID_COLLECTIONS, 7) == 7
        with pytest.raises(Error, match="no kernel"):
            outcome(page, "async () => { throw Error('no kernel'); }")
