"""The compiled loops, against the plain formulas and against themselves uncompiled."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

import segtools as st
from segtools.fast.snakes.counting import count_levels, find_levels
from segtools.snakes.free.grid import Grid
from segtools.snakes.free.level_set import move_by_level_set
from segtools.snakes.masks import sum_cells

RANDOM = np.random.default_rng(0)


def test_levels_are_found_and_counted_as_numpy_does():
    lowest = np.sort(RANDOM.normal(size=256))
    values = np.concatenate([lowest, lowest[0] + RANDOM.exponential(3, 999), [np.nan]])
    levels = np.empty(len(values), np.uint16)
    find_levels(values, lowest, 256, levels)
    assert levels.tolist() == [*np.searchsorted(lowest, values[:-1], "right") - 1, 256]
    labels, counts = RANDOM.integers(3, size=len(levels), dtype=np.uint8), np.zeros((3, 257), int)
    count_levels(labels, levels, counts)
    expected = [np.bincount(levels[labels == u], None, 257) for u in (1, 2)]
    assert np.array_equal(counts[1:], expected) and not counts[0].any()


@pytest.mark.parametrize("side", [1, 2, 5])
def test_sums_over_cells(side):
    values = RANDOM.integers(9, size=(13, 10))
    expected = np.add.reduceat(np.add.reduceat(values, range(0, 13, side)), range(0, 10, side), 1)
    assert np.array_equal(sum_cells(values, side), expected)


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_a_band_is_the_dilated_contour(radius):
    mask = st.scene("shore", (30, 40))
    grid = Grid(mask, np.zeros(mask.shape), 1.0)
    (band,) = grid.bands(grid.contour(), radius)
    touching = ndimage.binary_dilation(mask) & ndimage.binary_dilation(~mask)
    expected = ndimage.maximum_filter(touching, 2 * radius + 1)
    assert np.array_equal(np.sort(band), np.flatnonzero(grid.sides)[expected.ravel()])


@pytest.mark.parametrize(("radius", "grows"), [(3, False), (8, True)])
def test_a_disc_grows_only_if_the_evidence_beats_its_curvature(radius, grows):
    disc = np.hypot(*np.indices((41, 41)) - 20) < radius
    grid = Grid(disc, np.full(disc.shape, 1 / 5, np.float32), 1.0)
    next(move_by_level_set(grid))
    assert (grid.mask().sum() > disc.sum()) == grows


def test_the_snakes_run_uncompiled_to_the_same_answer():
    code = (
        "import segtools as st\n"
        "image = st.noisy_image(st.polygon_scene(4, 40).mask, distance=1)\n"
        "snakes = st.statistical_snake, st.polygon_snake\n"
        "lengths = [snake(image).description_length for snake in snakes]\n"
    )
    command = [sys.executable, "-W", "error", "-c", code + "print(*lengths)"]
    plain = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    exec(code, compiled := {})
    assert list(map(float, plain.split())) == pytest.approx(compiled["lengths"], abs=0.5)
