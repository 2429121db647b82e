"""The built site, read in a browser. It needs the `site` extra."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

import segtools
from tools.lab import find_browser, launch_browser
from tools.lessons import ROOT, SOURCES

site = pytest.importorskip("tools.site", reason="needs the site extra")
pytestmark = [
    pytest.mark.skipif(not find_browser(), reason="needs Chromium"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::PendingDeprecationWarning"),
]


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert site.build(folder) == 0
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        page = browser.new_page()
        page.route("http*://**", lambda route: route.abort())  # MathJax

        def visit(lesson, width=1366):
            page.set_viewport_size({"width": width, "height": 740})
            page.goto((folder / "notebooks" / f"{lesson.stem}.html").as_uri())
            return page

        yield visit
        browser.close()


@pytest.mark.parametrize("width", [360, 900])
def test_the_menu_and_contents_open_in_a_narrow_window(visit, width):
    page = visit(SOURCES[0], width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    link = page.locator(".sidebar-tree").get_by_role("link", name="Gaussian")
    expect(link).not_to_be_in_viewport()
    page.locator("header .nav-overlay-icon").click()
    link.click()
    expect(page.locator("article h1")).to_contain_text("Gaussian")
    page.locator("header .toc-overlay-icon").click()
    expect(page.locator(".toc-tree").get_by_role("link", name="Key points")).to_be_in_viewport()


@pytest.mark.parametrize("lesson", SOURCES, ids=lambda path: path.stem)
def test_figures_are_described_and_stills_say_what_they_are(visit, lesson):
    page = visit(lesson)
    alts = page.locator(".cell_output img").evaluate_all("all => all.map(each => each.alt)")
    assert alts and all(len(alt.split()) > 3 and ".png" not in alt for alt in alts)
    assert "$" not in "".join(page.locator(".cell_output blockquote").all_inner_texts())
    assert page.get_by_text("A still picture. To draw").count() > 0


def test_the_reference_lists_every_public_name_once():
    listed = re.findall(r"auto\w+:: (\w+)$", (ROOT / "docs/api.rst").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(segtools.__all__)
