"""Room to draw: on a laptop's screen by default, and in the whole window when enlarged."""

import numpy as np
import pytest

CELLS = [
    "from segtools import Rectangle, sample\nfrom segtools.widgets import *\n"
    "wide = sample('coffee')\ntall = wide[:, 180:405]\n"
    "marks = [Rectangle(5, 5, 15, 200, label=1), Rectangle(120, 80, 160, 140, label=2)]",
    "e = GaussianExplorer(tall); e",
    "CutOutExplorer(tall, marks)",
    "SnakeExplorer(tall, marks[1], law='gaussian')",
    "MethodsExplorer(tall, marks)",
    "FeatureExplorer(wide)",
]


def overflows(locator):
    return locator.evaluate_all("all => all.some(each => each.scrollWidth > each.clientWidth)")


@pytest.mark.parametrize("index", range(1, 5), ids=["cut-out", "snake", "methods", "feature"])
def test_there_is_room_to_draw_on_a_laptop(notebook, index):
    explorer = notebook.explorer(index)
    assert explorer.canvas(0).bounding_box()["width"] > 220
    assert explorer.root.bounding_box()["height"] < 640
    assert not overflows(explorer.root.locator(".segtools-title, .segtools-panels"))


@pytest.mark.parametrize("photo", ["tall", "wide"])
def test_an_enlarged_drawing_is_exact(notebook, photo):
    notebook.evaluate(f"setattr(e, 'image', {photo})")
    shape = notebook.evaluate("e.image.shape[:2]")
    explorer = notebook.explorer()
    explorer.root.locator(f"[data-shape='[{shape[0]},{shape[1]}]']").wait_for()
    explorer.drag([(10, 10), (20, 20)])
    before = explorer.canvas(0).bounding_box()["height"]

    explorer.press("Enlarge")
    box = explorer.canvas(0).bounding_box()
    assert box["height"] > 550 and box["y"] > 0 and box["y"] + box["height"] < 768
    assert not overflows(explorer.root.locator(".segtools-panels"))
    explorer.drag([(391, 217), (200, 100), (41, 77)])
    expected = np.zeros(shape, bool)
    expected[10:21, 10:21] = expected[41:392, 77:218] = True
    np.testing.assert_array_equal(notebook.evaluate("e.roi"), expected)

    explorer.press("Enlarge")
    assert explorer.canvas(0).bounding_box()["height"] == before
