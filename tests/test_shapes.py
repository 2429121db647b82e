import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.distance import cdist
from skimage.draw import polygon2mask

from segtools import Polygon, Rectangle, Stroke, dice, iou, rasterize
from segtools.resizing import resample, resample_labels, shrink, working_shape
from segtools.shapes import paint

SHAPE = (37, 58)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def painted_by(shape):
    labels = np.zeros(SHAPE, np.uint8)
    paint(labels, [shape], SHAPE)
    return labels


def test_rectangle_includes_both_corners_and_is_clipped():
    expected = np.zeros(SHAPE, np.uint8)
    expected[:6, 50:] = 3
    for corners in [(-9, 50, 5, 99), (5, 99, -9, 50)]:
        np.testing.assert_array_equal(rasterize(Rectangle(*corners, label=3), SHAPE), expected)


def test_a_shape_wholly_off_the_image_names_the_order_of_coordinates():
    for shape in (
        Rectangle(-9, -9, -2, 20),
        Stroke([(500, 10)]),
        Polygon([(0, 99), (9, 99), (0, 120)]),
    ):
        with pytest.raises(ValueError, match=r"wholly off.*\(row, column\)"):
            rasterize(shape, SHAPE)
    assert rasterize(Stroke([(-2, 10)], 3), SHAPE).any()


@given(generators, st.integers(3, 12))
def test_polygon_matches_scikit_image(rng, count):
    angles = (np.arange(count) + rng.uniform(0, 0.4, count)) * 2 * np.pi / count
    points = (
        rng.uniform(-10, 60, 2) + (rng.uniform(2, 45, count) * [np.sin(angles), np.cos(angles)]).T
    )
    expected = polygon2mask(SHAPE, points)
    for path in (points, points[::-1], [*points, points[0]]):
        np.testing.assert_array_equal(painted_by(Polygon(path)), expected)


def test_a_lasso_that_goes_around_twice_leaves_no_hole():
    loop = [(2.5, 2.5), (2.5, 20.5), (20.5, 20.5), (20.5, 2.5)]
    assert rasterize(Polygon(loop * 2), SHAPE).sum() == 18 * 18


@given(generators, st.integers(1, 4), st.floats(0.75, 9))
def test_stroke_covers_the_pixels_within_its_radius(rng, count, radius):
    points = rng.uniform(-30, 90, (count, 2))
    times = np.linspace(0, count - 1, 3000)
    path = np.column_stack([np.interp(times, np.arange(count), axis) for axis in points.T])
    distance = cdist(np.indices(SHAPE).reshape(2, -1).T, path).min(axis=1).reshape(SHAPE)
    painted = painted_by(Stroke(points, radius)) > 0
    assert painted[distance < radius].all() and not painted[distance > radius + 0.02].any()


def test_later_shapes_paint_over_and_label_0_erases():
    shapes = [Rectangle(0, 0, 0, 3), Rectangle(0, 2, 0, 4, 2), Stroke([(0, 1)], 0.5, label=0)]
    assert rasterize(shapes, (1, 6)).tolist() == [[1, 0, 2, 2, 2, 0]]


def test_small_shapes_survive_a_working_size():
    for shape in (Stroke([(1500, 2000)], 1), Rectangle(1500, 2000, 1500, 2000)):
        small = np.zeros((30, 40), np.uint8)
        paint(small, [shape], (3000, 4000))
        assert small[15, 20] == 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: Polygon([(0, 0), (1, 1)]),
        lambda: Stroke([]),
        lambda: Stroke([(0, np.nan)]),
        lambda: Stroke([(0, 0)], -1),
        lambda: Rectangle(0, 0, 1, 1, label=256),
    ],
)
def test_bad_shapes(make):
    with pytest.raises(ValueError):
        make()


@given(generators)
def test_scores_match_set_arithmetic(rng):
    a, b = rng.random((2, 5, 7)) < 0.5
    first, second = (set(np.flatnonzero(mask)) for mask in (a, b))
    assert iou(a, b * 255) == len(first & second) / len(first | second)
    assert dice(a, b) == 2 * len(first & second) / (len(first) + len(second))
    assert iou(a & False, b & False) == dice(a & False, b & False) == 1
    with pytest.raises(TypeError, match="rasterize"):
        iou(Rectangle(0, 0, 1, 1), [[True]])
    with pytest.raises(ValueError, match="True or False"):
        iou(rng.random((5, 7)), b)


@given(st.integers(1, 10**5), st.integers(1, 10**5), st.integers(1, 10**6))
def test_working_shape_fits(rows, columns, limit):
    small = working_shape((rows, columns), limit)
    assert 1 <= small[0] <= rows and 1 <= small[1] <= columns and small[0] * small[1] <= limit


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_resizing_by_a_whole_factor(dtype):
    small = np.arange(24, dtype=dtype).reshape(2, 4, 3)
    large = resample_labels(small, (6, 12))
    np.testing.assert_array_equal(large, small.repeat(3, 0).repeat(3, 1))
    np.testing.assert_allclose(shrink(large, (2, 4)), small, rtol=1e-6)


@given(generators)
def test_resampling_is_pillows_bilinear_resizing(rng):
    old, new = (tuple(rng.integers(1, 60, 2).tolist()) for _ in range(2))
    values = rng.random(old, np.float32)
    expected = Image.fromarray(values).resize(new[::-1], Image.Resampling.BILINEAR)
    np.testing.assert_allclose(resample(values, new), expected, atol=1e-6)
    np.testing.assert_allclose(resample(np.stack([values] * 3), (2, *new))[1], expected, atol=1e-6)


def test_an_enlarged_mask_is_nearer_the_true_shape_than_blocks_are():
    disc = np.hypot(*np.ogrid[-200:200, -300:300]) < 170
    small = resample_labels(disc, (50, 75))
    blocks = resample_labels(small, disc.shape)
    assert iou(resample(small, disc.shape) > 0.5, disc) > iou(blocks, disc) > 0.95
