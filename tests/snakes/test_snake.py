import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import ndimage
from skimage import data, filters, segmentation

from segtools import anmp, contour_length, hue, iou, noisy_image, scene, statistical_snake
from segtools.course.synthetic.scenes import SCENES
from segtools.snakes.laws import LAWS

TRUTH = scene()
IMAGE = noisy_image(TRUTH, "gaussian", 0.5)
ROWS, COLUMNS = np.indices(TRUTH.shape)
both_methods = pytest.mark.parametrize("method", ["cuts", "level_set"])


def error(truth, noise, distance, blur=0, draws=3, **options):
    images = (noisy_image(truth, noise, distance, blur=blur, seed=seed) for seed in range(draws))
    return anmp([statistical_snake(image, **options).mask for image in images], truth)


def disc(shape, row, column, radius):
    rows, columns = np.indices(shape)
    return np.hypot(rows - row, columns - column) < radius


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("noise", ["gaussian", "gamma", "poisson"])
def test_steps_do_as_well_as_the_matched_law_with_either_method(name, noise):
    steps = error(scene(name), noise, 0.3)
    assert steps < 4
    assert steps < error(scene(name), noise, 0.3, law=noise) + 0.7
    assert error(scene(name), noise, 0.3, method="level_set") < steps + 1


@pytest.mark.parametrize("noise", ["variance", "shape"])
def test_regions_with_equal_means(noise):
    assert error(TRUTH, noise, 0.3) < 4.5


def test_a_wrong_law_fails():
    assert error(TRUTH, "gaussian", 0.29, law="gamma", looks=1) == 100
    assert error(TRUTH, "gamma", 0.29, law="gaussian") > 1.5 * error(TRUTH, "gamma", 0.29)


def test_correlated_noise_is_accounted_for():
    truth = scene(shape=(166, 230))
    assert error(truth, "gamma", 0.3, blur=1) < 5 < error(truth, "gamma", 0.3, 1, correlation=1)


@both_methods
@pytest.mark.parametrize("blur", [0, 0.5, 1, 3])
@pytest.mark.parametrize("noise", ["gamma", "poisson"])
def test_pure_noise_has_no_object(method, noise, blur):
    result = statistical_snake(noisy_image(TRUTH, noise, 0, blur=blur), method=method)
    assert not result.found and not result.mask.any()
    assert "no object" in repr(result)
    assert result.description_length == result.one_region_length


@both_methods
def test_small_objects_in_a_large_image(method):
    one = disc((400, 500), 130, 333, 9)
    assert error(one, "gaussian", 0.5, draws=1, method=method) < 12
    many = np.tile(disc((64, 64), 30, 30, 7), (6, 6))
    assert error(many, "gamma", 1, draws=1, method=method) < 6


@both_methods
def test_a_faint_object_in_a_large_image(method):
    assert error(scene("rings", (401, 603)), "poisson", 0.05, draws=1, method=method) < 4


@both_methods
@pytest.mark.parametrize(
    "start",
    [disc(TRUTH.shape, 42, 62, 2), (abs(ROWS - 42) < 28) & (abs(COLUMNS - 45) < 35), TRUTH],
)
def test_the_mask_is_the_region_pointed_at(method, start):
    assert anmp(statistical_snake(IMAGE, start, method=method).mask, TRUTH) < 3.5
    assert anmp(~statistical_snake(IMAGE, ~start, method=method).mask, TRUTH) < 3.5


@pytest.mark.parametrize("radius", [3, 8, 22])
@pytest.mark.parametrize("shift", [-2, 2, 6])
def test_a_start_picks_its_object_over_a_stronger_split(radius, shift):
    shape = (150, 200)
    truth = disc(shape, 70, 50, 16)
    image = np.random.default_rng(0).normal(4.0 * (np.arange(200) > 100) + shift * truth)
    assert iou(statistical_snake(image, disc(shape, 70, 50, radius)).mask, truth) > 0.85


def test_without_search_a_front_opens_no_hole():
    start = disc(TRUTH.shape, 42, 42, 25)
    mask = statistical_snake(IMAGE, start, method="level_set", search=False).mask
    assert mask[42, 42] and not mask[24, 96]


@pytest.mark.parametrize("law", LAWS)
def test_history_replays_a_descent(law):
    start = disc(TRUTH.shape, 42, 50, 25)
    result = statistical_snake(noisy_image(TRUTH, "poisson", 1), start, law=law, correlation=1)
    history = result.history
    assert np.array_equal(history[0].mask, start) and np.array_equal(history[-1].mask, result.mask)
    stages = [state.stage for state in history]
    assert stages == sorted(stages) and set(stages) == ({0, 1, 2, 3} if law == "steps" else {0, 1})
    assert (
        np.diff([state.description_length for state in history[:-1] if state.stage]).max(initial=0)
        < 0.5
    )
    assert result.contour_length == pytest.approx(math.log(8) * contour_length(result.mask))
    assert result.description_length == history[-1].description_length < result.one_region_length
    assert result._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("sign", [1, -1])
def test_laws_come_outside_first(sign):
    outside, inside = statistical_snake(sign * IMAGE, law="gaussian").laws
    assert (outside.mean, inside.mean) == pytest.approx((sign * 100, sign * 132), abs=1.5)


def test_stages_cut_the_steps_and_a_fixed_number_stays():
    result = statistical_snake(IMAGE)
    assert result.history[0].laws[0].steps == 20 and 2 < result.laws[0].steps < 12
    single = statistical_snake(IMAGE, steps=256)
    assert single.laws[0].steps == 256 and anmp(single.mask, TRUTH) < 4


@pytest.mark.parametrize("width", [3, 4, 5, 6, 7])
@pytest.mark.parametrize("columns", [150, 157, 192])
def test_stripes_as_fine_as_the_blocks_are_found(width, columns):
    truth = np.indices((160, columns))[1] // width % 2 == 1
    mask = statistical_snake(np.random.default_rng(0).normal(truth, 0.1)).mask
    assert max(iou(mask, truth), iou(~mask, truth)) > 0.99


@pytest.mark.parametrize(("noise", "distance"), [("gamma", 1), ("gamma", 2), ("poisson", 2)])
def test_a_strong_step_in_noise_is_never_taken_for_a_blurred_one(noise, distance):
    truth = scene("shore")
    for seed in range(20):
        result = statistical_snake(noisy_image(truth, noise, distance, seed=seed))
        assert not result.edge_width and anmp(result.mask, truth) < 2


def test_a_light_contour_is_ragged():
    light, usual = (statistical_snake(IMAGE, weight=weight).mask for weight in (0.5, 2))
    assert contour_length(light) > 1.3 * contour_length(usual)


@pytest.mark.parametrize("law", LAWS)
def test_storage_does_not_matter(law):
    picture = noisy_image(TRUTH, "poisson", 0.5).astype(np.uint8)
    frozen = picture.copy()
    frozen.flags.writeable = False
    expected = statistical_snake(picture, law=law).mask
    for stored in [
        frozen,
        picture * np.uint16(257),
        picture.astype(np.int64),
        picture / 255,
        (picture / 255).astype(np.float16),
        picture.astype(np.float32),
        np.asfortranarray(picture),
        picture.repeat(2, 1)[:, ::2],
        np.dstack([picture] * 3),
    ]:
        assert np.array_equal(statistical_snake(stored, law=law).mask, expected)


def test_decibels_and_a_hot_pixel_change_nothing_much():
    speckle = noisy_image(TRUTH, "gamma", 0.5)
    expected = statistical_snake(speckle).mask
    assert np.array_equal(statistical_snake(10 * np.log10(speckle)).mask, expected)
    speckle[5, 5] = 1e30
    assert anmp(statistical_snake(speckle).mask, expected) < 1


@pytest.mark.parametrize("law", ["gaussian", "gamma", "poisson"])
@pytest.mark.parametrize("value", [2000, 65535, 2**40])
def test_lone_hot_pixels_do_not_shock_a_parametric_law(law, value):
    image = noisy_image(TRUTH, "poisson", 1).astype(float)
    expected = statistical_snake(image, law=law).mask
    image[[0, 5, 42], [0, 5, 62]] = value
    assert anmp(statistical_snake(image, law=law).mask, expected) < 0.3
    assert image[5, 5] == value


@pytest.mark.parametrize("law", ["gaussian", "gamma", "poisson"])
def test_a_glint_of_several_pixels_is_an_object(law):
    image = noisy_image(np.zeros_like(TRUTH), "poisson")
    image[5:7, 5:7] = 65535
    assert np.array_equal(statistical_snake(image, law=law).mask, image == 65535)


DOWN, ACROSS = np.indices((160, 200))
PATTERNS = {
    "blobs": data.binary_blobs(128, rng=1),
    "discs": np.tile(disc((25, 25), 12, 12, 6), (8, 8)),
    "checks": (DOWN // 8 + ACROSS // 8) % 2 == 1,
    "stripes": ACROSS // 6 % 2 == 1,
    "dots": (DOWN % 16 < 4) & (ACROSS % 16 < 4),
    "square": np.pad(np.ones((12, 12), bool), 6),
}


@both_methods
@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("name", PATTERNS)
def test_many_clear_objects_are_not_taken_for_correlated_noise(method, noise, name):
    truth = PATTERNS[name]
    image = np.random.default_rng(0).normal(truth, noise)
    mask = statistical_snake(image, method=method).mask
    assert max(iou(mask, truth), iou(~mask, truth)) > 0.9
    assert iou(statistical_snake(image, truth, method=method).mask, truth) > 0.9


@pytest.mark.parametrize("blur", [1, 2, 3])
@pytest.mark.parametrize("gray_levels", [0.5, 1])
def test_coarsely_rounded_noise_is_not_taken_for_clear_objects(blur, gray_levels):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(120, 150)), blur)
    assert not statistical_snake(np.rint(100.3 + gray_levels * noise / noise.std())).found


def test_a_start_on_coins_is_not_given_up_for_the_lighting():
    coins = data.coins()
    patch = disc(coins.shape, 54, 45, 12)
    mask = statistical_snake(coins, patch).mask
    assert mask[patch].all() and 0.25 < mask.mean() < 0.5 and not mask[-15:, :20].any()
    basins = segmentation.watershed(filters.sobel(coins), (coins < 30) + 2 * (coins > 150))
    outline = ndimage.binary_fill_holes(basins == 2)
    assert iou(statistical_snake(coins, outline).mask, outline) > 0.95


@both_methods
@pytest.mark.parametrize("law", LAWS)
def test_flat_and_tiny_images(method, law):
    for shape in [(1, 1), (1, 40), (40, 1), (2, 2), (30, 30)]:
        for value in (0, 7):
            result = statistical_snake(np.full(shape, value), law=law, method=method)
            assert result.mask.shape == shape and not result.found
            assert math.isfinite(result.description_length)
    clean = statistical_snake(TRUTH * 200 + 1, law=law, method=method)
    assert anmp(clean.mask, TRUTH) < 0.2
    row = (abs(np.arange(300) - 150) < 50)[None]
    counts = noisy_image(row, "poisson", 2)
    assert anmp(statistical_snake(counts, law=law, method=method).mask, row) < 6


def test_hue_across_the_wrap_on_a_background_with_gray():
    rng = np.random.default_rng(0)
    photo = rng.normal(np.where(TRUTH[..., None], [200, 40, 40], [120, 122, 120]), 2).round()
    assert anmp(statistical_snake(hue(photo)).mask, TRUTH) < 1


def test_pointing_at_the_cameraman():
    photo = data.camera()
    mask = statistical_snake(photo, disc(photo.shape, 280, 100, 15)).mask
    assert iou(mask, photo < 80) > 0.85


def test_threads_agree():
    with ThreadPoolExecutor(3) as pool:
        masks = list(pool.map(lambda image: statistical_snake(image).mask, [IMAGE] * 6))
    assert all(np.array_equal(mask, masks[0]) for mask in masks)


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (IMAGE, {"start": np.zeros_like(TRUTH)}, "start is empty"),
        (IMAGE, {"start": np.ones_like(TRUTH)}, "whole image"),
        (IMAGE, {"start": TRUTH.T}, "shapes differ"),
        (IMAGE - 100, {"law": "gamma"}, "decibels"),
        (IMAGE - 100, {"law": "poisson"}, "no negative values"),
        (IMAGE, {"law": "poisson"}, "not whole numbers"),
        (IMAGE, {"law": "normal"}, "'gaussian'"),
        (IMAGE, {"method": "snake"}, "'level_set'"),
        (IMAGE, {"steps": 300}, "at most 256"),
        (IMAGE, {"steps": 5, "law": "gamma"}, "belongs to"),
        (IMAGE, {"looks": 5}, "belongs to"),
        (IMAGE, {"weight": 0}, "at least"),
        (IMAGE, {"correlation": 0.5}, "at least 1"),
        (IMAGE * np.nan, {}, "NaN|no data"),
        (np.dstack([IMAGE, IMAGE, -IMAGE]), {}, "hue"),
        (np.broadcast_to(np.uint8(0), (10_000, 10_000)), {}, "Downscale"),
    ],
)
def test_bad_input_is_explained(image, options, message):
    with pytest.raises(ValueError, match=message):
        statistical_snake(image, **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_start_on_the_background_loses_no_small_part(seed):
    truth = scene()
    start = np.zeros(truth.shape, bool)
    start[:12, :25] = True
    result = statistical_snake(noisy_image(truth, "gaussian", 0.5, seed=seed), start)
    assert anmp(~result.mask, truth) < 4
