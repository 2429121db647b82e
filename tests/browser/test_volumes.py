"""Stacks of few and of many slices, under a real mouse."""

import pytest

SETUP = """\
import numpy as np
from segtools.widgets import VolumeExplorer
def stack(*shape): return np.random.default_rng(0).integers(0, 99, shape, np.uint8)"""
STACKS = ["stack(9, 256, 216)", "stack(9, 128, 108), spacing=(7, 1, 1)", "stack(900, 20, 20)"]


def size_of(explorer, panel):
    box = explorer.root.locator(".segtools-area").nth(panel).bounding_box()
    return box["height"], box["width"]


@pytest.mark.parametrize("stack", STACKS)
def test_the_plane_is_large_and_the_brush_fits_each_slice(run, stack):
    notebook = run([SETUP, f"e = VolumeExplorer({stack}); e"])
    explorer = notebook.explorer()
    assert min(size_of(explorer, 0)) > 330
    explorer.click((10, 10))
    explorer.click((4, 16), panel=1)
    assert notebook.evaluate("e.settings['large']") == "row"
    assert min(size_of(explorer, 0)) > 105  # a side view may be a third as wide as it is tall
    radii = notebook.evaluate("[each.shape.radius for each in e.shapes]")
    assert len(radii) == 2 and max(radii) < 4
