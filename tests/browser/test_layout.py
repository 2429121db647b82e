"""Room to draw, with the controls and the result in view, on a laptop and on a tablet."""

import numpy as np
import pytest

CELLS = [
    "from segtools import Rectangle, sample\nfrom segtools.widgets import *\n"
    "wide = sample('coffee')[::2, ::2]\ntall = wide[:, 90:202]\n"
    "marks = [Rectangle(2, 2, 8, 100, label=1), Rectangle(60, 40, 80, 70, label=2)]",
    "e = GaussianExplorer(tall, marks[1]); e",
    "ColorComparisonExplorer(wide, marks[1])",
    "WalkerExplorer(wide, marks)",
    "ThresholdExplorer(tall)",
    "GaussianExplorer(wide, marks[1])",
]
SCREENS = {"laptop": (1366, 768), "upright tablet": (768, 1024), "tablet": (1024, 768)}


def overflows(locator):
    return locator.evaluate_all("all => all.some(each => each.scrollWidth > each.clientWidth + 1)")


def resize(notebook, width, height):
    notebook.page.set_viewport_size({"width": width, "height": height})
    notebook.page.wait_for_function(
        "[...document.querySelectorAll('.segtools-canvas')].every("
        f"(root) => root.dataset.room === `${{root.clientWidth}} {height}`)"
    )


def sides(explorer):
    boxes = [area.bounding_box() for area in explorer.root.locator(".segtools-area").all()]
    return [np.sqrt(box["width"] * box["height"]) for box in boxes]


@pytest.mark.parametrize("screen", SCREENS)
def test_there_is_room_to_draw(notebook, screen):
    width, height = SCREENS[screen]
    if "tablet" in screen:  # there JupyterLab's file list would take a third of the width
        notebook.command("application:toggle-left-area")
    resize(notebook, width, height)
    for index in range(4):
        explorer = notebook.explorer(index)
        first, *others = sides(explorer)
        assert first > 290 and min(others) > 105, index
        top = explorer.root.bounding_box()["y"]
        panels = explorer.root.locator(".segtools-panels").bounding_box()
        assert panels["y"] + panels["height"] - top < height - 140, index
        assert not overflows(explorer.root.locator(".segtools-title, .segtools-panels"))


def test_a_high_window_shows_no_result_larger_than_the_drawing(notebook):
    resize(notebook, 1366, 1000)
    for index in range(5):
        first, second, *_ = sides(notebook.explorer(index))
        assert first >= second - 1, index


def test_enlarge_keeps_the_slider_and_the_result_in_view(notebook):
    resize(notebook, 1366, 768)
    explorer = notebook.explorer()
    before = explorer.canvas(0).bounding_box()["height"]
    explorer.press("Enlarge")
    assert explorer.canvas(0).bounding_box()["height"] > before + 80
    for part in (explorer.handle("threshold"), explorer.canvas(0), explorer.canvas(1)):
        box = part.bounding_box()
        assert box["y"] > 60 and box["y"] + box["height"] < 750
    explorer.press("Clear")
    explorer.drag([(191, 107), (100, 50), (21, 37)])
    assert notebook.evaluate("[e.roi.sum(), e.roi[21:192, 37:108].all()]") == [171 * 71, True]
    explorer.press("Enlarge")
    assert explorer.canvas(0).bounding_box()["height"] == before
