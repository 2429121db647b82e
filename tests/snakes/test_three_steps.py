"""The test that leads from step to step, half height, and what a start means."""

import numpy as np
import pytest
from scipy import ndimage, special
from skimage import data

import segtools as st
from segtools.snakes.edges import is_not_noise, sharpness
from segtools.snakes.levels import rank_levels

SHAPE = (150, 210)
ROWS, COLUMNS = np.indices(SHAPE)
CLOVER = st.scene("clover", SHAPE)
DISCS = np.hypot(ROWS % 50 - 25, COLUMNS % 52 - 26) < 11


def noise(sigma, blur=0, seed=0, shape=SHAPE):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), blur)
    return sigma * field / field.std()


def blurred(image, sigma=1.5):
    return ndimage.gaussian_filter(1.0 * image, sigma)


@pytest.mark.parametrize("snake", [st.statistical_snake, st.polygon_snake])
@pytest.mark.parametrize(
    ("step", "image"),
    [
        ("plain", 2 * CLOVER + noise(1)),
        ("shading", 2 * CLOVER + COLUMNS / 15 + noise(1)),
        ("half height", 100 * blurred(CLOVER, 2) + noise(1)),
    ],
)
def test_each_step_answers_its_own_kind_of_image_and_says_why(snake, step, image):
    result = snake(image)
    assert result.answered_by == step and st.iou(result.mask, CLOVER) > 0.96
    assert "sharpness" in result.reason and ("half height" in result.reason) == (step[0] == "h")


@pytest.mark.parametrize("sigma", [3, 4, 6])
def test_the_sharpness_of_a_blurred_edge_is_its_rise_over_one_pixel(sigma):
    image = special.ndtr((COLUMNS - 104.5) / sigma)
    expected = 2 * special.ndtr(0.5 / sigma) - 1
    assert sharpness(rank_levels(image), COLUMNS > 104)[0] == pytest.approx(expected, rel=0.07)


@pytest.mark.parametrize("sign", [1, -1])
def test_bright_objects_hide_no_dim_ones(sign):
    heights = np.array([12, 200, 25, 60, 60])[COLUMNS // 52]
    image = sign * (blurred(DISCS * heights) + noise(0.7)) - 500
    for mask in (st.half_height(image).mask, st.statistical_snake(image).mask):
        for height in np.unique(heights):
            assert st.iou(mask & (heights == height), DISCS & (heights == height)) > 0.9


def test_heights_run_from_the_surroundings_to_the_object():
    image = np.where(ROWS < 5, np.nan, 20 + 100 * blurred(CLOVER, 3) + noise(0.5))
    result = st.half_height(image)
    outline = CLOVER ^ ndimage.binary_erosion(CLOVER) | ndimage.binary_dilation(CLOVER) ^ CLOVER
    assert result.heights[outline].mean() == pytest.approx(0.5, abs=0.06)
    assert np.array_equal(result.labels == 0, ROWS < 5)


@pytest.mark.parametrize("blur", [0, 1, 3])
@pytest.mark.parametrize("law", [np.asarray, np.exp, np.rint])
def test_noise_of_any_law_and_grain_has_no_object(law, blur):
    image = law(noise(1, blur, seed=5))
    assert not is_not_noise(rank_levels(image)) and not st.statistical_snake(image).found
    assert "no object" in repr(st.half_height(image))


def test_stained_nuclei_are_not_taken_for_wide_grains():
    spots = noise(1, 4, seed=1) > 0.9
    image = 170 + noise(8, 3) - 90 * blurred(spots, 1.2)
    assert st.iou(st.statistical_snake(image).mask, spots) > 0.85


def test_remove_shading_takes_the_light_and_leaves_the_scene():
    scene, light = 30 * CLOVER + noise(1), (COLUMNS - 60) ** 2 / 400 + ROWS / 5
    assert np.abs(st.remove_shading(scene + light) - scene - light.mean()).max() < 0.5
    assert np.array_equal(st.remove_shading(scene), scene)


@pytest.mark.parametrize("blur", [0, 1.5])
@pytest.mark.parametrize(("column", "gray"), [(26, 40), (78, 130), (130, 250)])
def test_a_start_keeps_what_is_like_it_and_no_other_gray(blur, column, gray):
    grays = np.where(DISCS, np.array([40, 130, 250, 130, 130])[COLUMNS // 52], 100)
    start = np.hypot(ROWS - 75, COLUMNS - column) < 5
    result = st.statistical_snake(blurred(grays, blur) + noise(1), start)
    assert result.mask[start].all() and st.iou(result.mask, grays == gray) > 0.85
    assert "holds 100% of the start" in result.reason


@pytest.mark.parametrize("column", [26, 78, 130, 182])
def test_a_start_on_any_of_some_unequally_bright_objects_keeps_them_all(column):
    image = blurred(DISCS * np.array([180, 55, 50, 100, 100])[COLUMNS // 52]) + noise(1)
    start = np.hypot(ROWS - 75, COLUMNS - column) < 5
    assert st.iou(st.statistical_snake(image, start).mask, DISCS) > 0.9


@pytest.mark.parametrize("name", ["coins", "coffee", "immunohistochemistry"])
def test_a_crop_or_faint_noise_does_not_change_the_object(name):
    image = st.brightness(getattr(data, name)())[::2, ::2]
    mask = st.statistical_snake(image).mask[1:, 1:]
    for other in (image[1:, 1:], (image + noise(1, shape=image.shape))[1:, 1:]):
        assert np.mean(st.statistical_snake(other).mask == mask) > 0.9
