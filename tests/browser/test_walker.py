"""The random walker's explorers under a real mouse."""

import numpy as np
import pytest
from playwright.sync_api import expect

from segtools import load_volume

SETUP = "import numpy as np\nfrom segtools import *\nfrom segtools.widgets import *"
TWO = "two = TwoThresholdExplorer(sample('camera')); two"
TINY = "tiny = TinyWalkExplorer(np.zeros((3, 5)), Rectangle(0, 0, 2, 0)); tiny"
SOLID = """\
ball = np.linalg.norm(np.mgrid[-10:10, -15:15, -20:20], axis=0) < 7
solid = VolumeExplorer(ball, spacing=(10, 10, 10), unit='mm'); solid"""


def test_paint_three_labels_then_release_walkers(run):
    notebook = run([SETUP, "brush = WalkerExplorer(sample('coins'), beta=1); brush"])
    explorer = notebook.explorer()
    assert "two labels" in explorer.text("message")
    explorer.drag([(88, 10), (88, 290), (155, 300), (160, 10)])
    assert "second one" in explorer.text("message")
    for label, column in [(2, 205), (3, 153)]:
        explorer.press(f"label {label}")
        explorer.drag([(120, column - 8), (130, column + 8)])
    assert notebook.evaluate("brush.labels[[10, 135, 135], [10, 200, 148]]") == [1, 2, 3]

    explorer.choose("show", "label 2")
    chance = explorer.pixels(2)
    assert chance[int(0.41 * len(chance)), int(0.534 * chance.shape[1]), 0] > 200 > chance[5, 5, 0]

    explorer.press("Pick")
    explorer.click((100, 180))
    assert notebook.evaluate("brush.walks.paths[0][0]") == pytest.approx([100, 180], abs=1)
    assert f"Label 1: {notebook.evaluate('brush.walks.counts[0]')} " in explorer.text("message")
    explorer.root.get_by_label("Step", exact=True).fill("0")
    assert "Walking: 20" in explorer.text("message")
    explorer.root.get_by_role("button", name="Play").click()
    explorer.root.get_by_text("Walking: 20").wait_for(state="detached")


def test_the_sliders_move_the_result(run):
    notebook = run([SETUP, TWO])
    explorer = notebook.explorer()
    white = explorer.pixels(2).mean()
    explorer.slide("high", 40)
    explorer.slide("low", 30)
    explorer.slide("β", -1)
    assert (
        explorer.text("call") == "random_walker(image, threshold_seeds(image, 105, 150), beta=10)"
    )
    assert explorer.pixels(2).mean() < white
    assert explorer.pixels(2).mean() / 255 == pytest.approx(
        notebook.evaluate("two.mask.mean()"), abs=0.01
    )


def test_one_threshold_pushes_the_other(run):
    notebook = run([SETUP, TWO])
    notebook.evaluate("two.set(low=100, high=103)")
    explorer = notebook.explorer()
    expect(explorer.control("low").get_by_role("textbox")).to_have_value("100", timeout=60_000)
    explorer.slide("low", 6)
    expect(explorer.control("high").get_by_role("textbox")).to_have_value("106", timeout=60_000)
    assert notebook.evaluate("two.thresholds") == [106, 106]


def test_counts_on_the_tiny_grid_approach_the_solution(run):
    notebook = run([SETUP, TINY])
    explorer = notebook.explorer()
    explorer.press("Rectangle")
    explorer.press("label 2")
    explorer.drag([(0, 4), (2, 4)])
    explorer.slide("walkers", 3)
    numbers = explorer.root.locator(".segtools-marks text").all_text_contents()
    counted, solved = np.array(numbers, float).reshape(2, 3, 5)
    np.testing.assert_array_equal(solved, [[0, 0.25, 0.5, 0.75, 1]] * 3)
    np.testing.assert_allclose(counted, solved, atol=0.04)


def test_strokes_on_two_slices_find_a_ball_and_a_click_moves_the_slices(run):
    notebook = run([SETUP, SOLID])
    explorer = notebook.explorer()
    explorer.drag([(2, 2), (2, 30)], panel=0)
    empty = explorer.pixels(3).mean()
    explorer.press("label 2")
    explorer.drag([(10, 14), (10, 16)], panel=2)
    assert notebook.evaluate("bool((solid.mask == ball).all())")
    assert explorer.text("message") == f"Label 2: {notebook.evaluate('int(ball.sum())'):,} mL."
    assert explorer.pixels(3).mean() > empty + 10

    explorer.press("Pick")
    explorer.click((4, 31), panel=1)
    explorer.root.get_by_text("Plane 4", exact=True).wait_for()
    explorer.root.get_by_text("Column 31", exact=True).wait_for()
    name, contents = explorer.download("NIfTI labels")
    assert name.endswith(".nii") and load_volume(contents).spacing == (10, 10, 10)
