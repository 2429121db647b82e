"""Stacks of few and of many slices, under a real mouse."""

import pytest

CELLS = [
    "import numpy as np\nfrom segtools.widgets import VolumeExplorer\n"
    "def stack(*shape): return np.random.default_rng(0).integers(0, 99, shape, np.uint8)",
    "thin = VolumeExplorer(stack(9, 256, 216)); thin",
    "thick = VolumeExplorer(stack(9, 128, 108), spacing=(7, 1, 1)); thick",
    "tall = VolumeExplorer(stack(900, 20, 20)); tall",
]
BROWSER = {"viewport": {"width": 1366, "height": 768}}


def size_of(explorer, panel):
    box = explorer.root.locator(".segtools-area").nth(panel).bounding_box()
    return box["height"], box["width"]


@pytest.mark.parametrize(("index", "name"), list(enumerate(["thin", "thick", "tall"])))
def test_the_plane_is_large_and_the_brush_fits_each_slice(notebook, index, name):
    explorer = notebook.explorer(index)
    assert min(size_of(explorer, 0)) > 330
    explorer.click((10, 10))
    explorer.click((4, 16), panel=1)
    assert notebook.evaluate(f"{name}.settings['large']") == "row"
    assert min(size_of(explorer, 0)) > 105  # a side view may be a third as wide as it is tall
    radii = notebook.evaluate(f"[each.shape.radius for each in {name}.shapes]")
    assert len(radii) == 2 and max(radii) < 4
