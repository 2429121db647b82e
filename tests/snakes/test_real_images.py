"""Shading, soft edges, frames and radar: what the default adds to the paper's model."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data, filters, segmentation

import segtools as st
from segtools.snakes.frames import frame_pixels
from segtools.snakes.shading import ShadingEstimator
from segtools.widgets import FeatureExplorer, RadarExplorer, SnakeExplorer

SHAPE = (140, 190)
ROWS, COLUMNS = np.indices(SHAPE)
Y, X = 2 * ROWS / (SHAPE[0] - 1) - 1, 2 * COLUMNS / (SHAPE[1] - 1) - 1
OBJECTS = {
    "clover": st.scene("clover", SHAPE),
    "small disc": np.hypot(ROWS - 55, COLUMNS - 110) < 14,
    "cells": np.hypot(ROWS % 46 - 24, COLUMNS % 47 - 24) < 10,
}
CLOVER = OBJECTS["clover"]

both_snakes = pytest.mark.parametrize("snake", [st.statistical_snake, st.polygon_snake])


def noise(sigma, shape=SHAPE, seed=0):
    return np.random.default_rng(seed).normal(0, sigma, shape)


def bytes_of(image):
    return np.rint(image).clip(0, 255).astype(np.uint8)


def jpeg(image, quality):
    file = io.BytesIO()
    Image.fromarray(bytes_of(image)).save(file, "JPEG", quality=quality)
    return np.array(Image.open(file))


def blurred(mask, sigma):
    return ndimage.gaussian_filter(1.0 * mask, sigma)


FAULTS = {
    "faint ramp": lambda m: bytes_of(220 - 180 * m + 2.5 * X + noise(2)),
    "steep ramp": lambda m: 100 + 30 * m + 60 * X + 20 * Y + noise(8),
    "vignetting": lambda m: bytes_of((200 - 90 * m) / (1 + 0.4 * (X**2 + Y**2)) ** 2 + noise(3)),
    "lamp": lambda m: (120 + 50 * m) * (1 + 0.35 * X) + noise(2),
    "blur": lambda m: np.random.default_rng(0).poisson(20 + 2000 * blurred(m, 1.5)),
    "blur without noise": lambda m: blurred(m, 2),
    "ringing": lambda m: jpeg(230 - 190 * m, 30),
    "all at once": lambda m: jpeg((200 - 150 * blurred(m, 1.5)) * (0.8 + 0.2 * X) + noise(3), 75),
}


@both_snakes
@pytest.mark.parametrize("name", OBJECTS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_photos_faults_do_not_move_the_outline(snake, name, fault):
    assert st.anmp(snake(FAULTS[fault](OBJECTS[name])).mask, OBJECTS[name]) < 6


@pytest.mark.parametrize("fault", ["steep ramp", "blur", "all at once"])
def test_a_start_finds_all_the_parts_under_a_fault(fault):
    truth, start = OBJECTS["cells"], np.hypot(ROWS - 70, COLUMNS - 71) < 5
    result = st.statistical_snake(FAULTS[fault](truth), start)
    assert st.anmp(result.mask, truth) < 6


def test_without_search_a_start_keeps_to_its_own_part():
    truth, start = OBJECTS["cells"], np.hypot(ROWS - 70, COLUMNS - 71) < 14
    result = st.statistical_snake(FAULTS["blur"](truth), start, search=False)
    assert st.anmp(result.mask, truth & start) < 6


@both_snakes
def test_plain_keeps_the_halo(snake):
    truth = OBJECTS["cells"]
    result = snake(FAULTS["blur"](truth), plain=True)
    assert result.mask.sum() > 1.4 * truth.sum()
    assert result.edge_width == result.shading_degree == 0 and not result.shading.any()


@pytest.mark.parametrize("kind", ["gaussian", "gamma", "poisson", "variance", "shape"])
@pytest.mark.parametrize(("distance", "blur"), [(0.2, 0), (1, 0), (0.5, 1)])
def test_the_papers_scenes_get_the_papers_model(kind, distance, blur):
    image = st.noisy_image(CLOVER, kind, distance, blur=blur)
    default, plain = st.statistical_snake(image), st.statistical_snake(image, plain=True)
    assert default.edge_width == default.shading_degree == 0
    assert np.array_equal(default.mask, plain.mask)


@both_snakes
@pytest.mark.parametrize("light", [3 * X, 50 * X * Y, -40 * (X**2 + Y**2)])
def test_shading_alone_is_no_object(snake, light):
    result = snake(bytes_of(150 + light + noise(2)))
    assert not result.found
    assert np.abs(result.shading - (light - light.mean())).max() < 1


@both_snakes
@pytest.mark.parametrize("light", [0, 3 * X * Y])
@pytest.mark.parametrize(("count", "slant"), [(3, 0), (3, 0.5), (4, 0.3)])
def test_bands_are_not_cut_as_if_they_were_shading(snake, light, count, slant):
    across = COLUMNS + slant * ROWS
    bands = (count * across / (across.max() + 1)).astype(int)
    mask = snake(3 * bands + light + noise(1)).mask
    shares = np.array([mask[bands == band].mean() for band in range(count)])
    assert mask.any() and np.abs(shares - shares.round()).max() < 0.03


@pytest.mark.parametrize("seed", range(4))
def test_shading_does_not_bend_toward_regions_outside_the_mask(seed):
    rng = np.random.default_rng(seed)
    light = np.tensordot(rng.uniform(-0.1, 0.1, 4), [X, Y, X * Y, X**2], 1)
    wall, disc = X + 0.3 * Y < -0.4, np.hypot(X - 0.3, Y + 0.2) < 0.35
    image = 0.5 + light + 0.3 * wall - 0.3 * disc + noise(0.02, seed=seed)
    for mask in (None, wall, disc):
        surface = ShadingEstimator(image, 1).fit(mask).surface(SHAPE)
        assert np.std(surface - light) < 0.005


def test_a_ramp_on_a_clean_jpeg_is_not_taken_for_wide_grains():
    truth = OBJECTS["cells"]
    image = jpeg((90 + 40 * blurred(truth, 2)) * (1 + 0.4 * X) / (1 + 0.3 * Y**2) ** 2, 80)
    result = st.statistical_snake(image)
    assert st.statistical_snake(image, plain=True).correlation > 2 * result.correlation
    assert st.anmp(result.mask, truth) < 6


def test_shading_does_not_swallow_a_faint_coast():
    image = st.decibels(st.sample("radar_coast"))
    masks = (st.statistical_snake(image, correlation=4, plain=p).mask for p in (False, True))
    assert st.iou(*masks) > 0.9


@both_snakes
@pytest.mark.parametrize("power", [1, 0.5], ids=["intensity", "amplitude"])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[56:], np.s_[:160, 96:]])
def test_bright_land_is_not_taken_for_light_in_any_units(snake, power, part):
    coast = st.sample("radar_coast")[part]
    assert st.iou(snake(coast**power).mask, snake(st.decibels(coast)).mask) > 0.95


@both_snakes
def test_a_dab_anywhere_on_land_or_water_finds_it(snake):
    coast = st.decibels(st.sample("radar_coast"))
    land = snake(coast).mask
    for side in land, ~land:
        places = np.argwhere(ndimage.minimum_filter(side, 7, mode="constant"))
        for row, column in np.random.default_rng(0).choice(places, 6):
            dab = np.zeros_like(side)
            dab[row - 2 : row + 3, column - 2 : column + 3] = True
            assert st.iou(snake(coast, start=dab).mask, side) > 0.7  # the lakes can differ


def test_the_laws_are_those_of_the_image_less_its_shading():
    image = 1e6 + 1000 * FAULTS["steep ramp"](CLOVER)
    result = st.statistical_snake(image)
    flat = (image - result.shading)[~result.mask]
    law = result.laws[0]
    np.testing.assert_allclose(
        np.histogram(flat, law.edges)[0] / flat.size, law.probabilities, atol=0.02
    )


def test_shading_is_recovered_beside_a_large_object():
    light = 30 * X - 20 * X * Y + 15 * Y**2
    image, expected = light + 50 * CLOVER + noise(1), light - light.mean()
    estimator = ShadingEstimator(image / 200, 1)
    fitted, without_mask = estimator.fit(CLOVER), estimator.fit()
    assert fitted.degree == 2 and np.abs(200 * fitted.surface(SHAPE) - expected).max() < 0.3
    assert np.std(200 * without_mask.surface(SHAPE) - expected) < 1


@both_snakes
def test_coins_are_the_coins_in_any_orientation(snake):
    coins = data.coins()
    basins = segmentation.watershed(filters.sobel(coins), (coins < 30) + 2 * (coins > 150))
    mask = snake(coins).mask
    assert st.iou(mask, ndimage.binary_fill_holes(basins == 2)) > 0.95
    assert np.array_equal(snake(coins[:, ::-1].T).mask.T[:, ::-1], mask)


@both_snakes
@pytest.mark.parametrize("seed", range(3))
def test_a_few_hot_pixels_leave_the_coins_as_they_are(snake, seed):
    coins = data.coins()[::2, ::2]
    spoiled = coins.copy()
    spoiled.flat[np.random.default_rng(seed).choice(coins.size, 12)] = 255
    assert st.iou(snake(spoiled).mask, snake(coins).mask) > 0.98


@pytest.mark.parametrize("area", [1, 8])
def test_coins_are_found_whatever_the_correlation_area(area):
    assert 0.3 < st.statistical_snake(data.coins()[::2, ::2], correlation=area).mask.mean() < 0.36


@pytest.mark.parametrize(("name", "least"), [("small", 0.9), ("large", 0.92), ("grainy", 0.8)])
def test_real_nuclei(name, least):
    image = st.brightness(st.load_image(st.sample_folder("nuclei") / f"{name}.png"))
    truth = st.load_labels(st.sample_folder("nuclei-truth") / f"{name}.png") > 0
    mask = st.statistical_snake(image).mask
    assert st.iou(mask, truth) > least
    assert st.iou(st.statistical_snake(-1e-9 * image + 1e-6).mask, mask) > 0.97


@both_snakes
@pytest.mark.parametrize("spoil", [lambda a: a + noise(1.5), lambda a: jpeg(a, 85)])
def test_packed_blurred_objects_are_not_taken_for_correlated_noise(snake, spoil):
    rng = np.random.default_rng(0)
    centers = np.mgrid[10:140:22, 10:190:22].reshape(2, -1).T + rng.uniform(-2, 2, (54, 2))
    discs = np.array([np.hypot(ROWS - row, COLUMNS - column) < 8 for row, column in centers])
    image = 10 + blurred((rng.uniform(80, 200, (54, 1, 1)) * discs).max(axis=0), 1.5)
    mask, truth = snake(spoil(image)).mask, discs.any(axis=0)
    assert max(st.iou(mask, truth), st.iou(~mask, truth)) > 0.85


def test_a_bright_cell_does_not_take_in_its_dark_halo():
    cell = data.cell()
    assert st.iou(st.statistical_snake(cell).mask, ndimage.gaussian_filter(cell, 2) > 120) > 0.85


def test_print_on_an_unevenly_lit_page_is_the_object():
    page = data.page()
    ink = page < filters.threshold_sauvola(page, 25)
    assert st.iou(st.statistical_snake(page).mask, ink) > 0.6


def test_a_texture_under_a_ramp_is_not_taken_for_specks():
    truth = st.scene("clover", (256, 256))
    assert st.anmp(st.statistical_snake(st.shaded_texture(truth)).mask, truth) < 6


@pytest.mark.parametrize("quality", [60, 75, 90])
def test_a_red_object_is_whole_though_its_hue_lies_on_both_sides_of_the_seam(quality):
    truth = st.scene("rings", (450, 650))
    colors = np.where(truth[..., None], [200, 40, 40], [40, 140, 60])
    photo = jpeg(colors * np.linspace(0.4, 1, 650)[:, None] + noise(3, colors.shape), quality)
    assert st.iou(st.statistical_snake(st.hue(photo)).mask, truth) > 0.97


def test_real_crowded_nuclei_at_half_size():
    image = st.brightness(st.load_image(st.sample_folder("nuclei") / "crowded.png"))[::2, ::2]
    truth = st.load_labels(st.sample_folder("nuclei-truth") / "crowded.png")[::2, ::2] > 0
    result = st.statistical_snake(image)
    assert result.correlation < 10 and st.iou(result.mask, truth) > 0.55


@pytest.mark.parametrize("blur", [1, 2, 4])
@pytest.mark.parametrize("kind", ["gamma", "poisson", "speckle"])
def test_wide_grains_are_still_no_object(kind, blur):
    empty = np.zeros((83, 115), bool)
    for seed in range(3):
        if kind == "speckle":
            image = np.hypot(*(blurred(noise(1, SHAPE, seed + 9 * i), blur / 2) for i in range(2)))
        else:
            image = st.noisy_image(empty, kind, blur=blur, seed=seed)
        assert not st.statistical_snake(image).found


@pytest.mark.parametrize("radius", [4, 10])
def test_a_start_picks_its_object_over_a_stronger_split_under_a_ramp(radius):
    away = np.hypot(ROWS - 70, COLUMNS - 50)
    image = 4 * (COLUMNS > 100) - 2 * (away < 18) + 1.5 * Y + noise(0.3)
    assert st.anmp(st.statistical_snake(image, away < radius).mask, away < 18) < 6


@pytest.mark.parametrize("column", [24, 71, 165])
def test_a_dab_finds_all_the_parts_though_the_light_changes_their_contrast(column):
    truth, start = OBJECTS["cells"], np.hypot(ROWS - 70, COLUMNS - column) < 4
    assert st.anmp(st.statistical_snake(FAULTS["lamp"](truth), start).mask, truth) < 6


def test_no_data_has_no_say_in_shading_or_edges():
    image = FAULTS["all at once"](CLOVER).astype(float)
    missing = (noise(1) > 1.5) | (ROWS + COLUMNS < 30)
    result = st.statistical_snake(np.where(missing, np.nan, image))
    assert st.anmp(result.mask, CLOVER & ~missing) < 6


def test_a_large_image_is_judged_on_a_sample_and_solved_in_full():
    truth = st.scene("clover", (640, 900))
    image = 60 + 100 * blurred(truth, 5) + np.linspace(0, 80, 900) + noise(2, truth.shape)
    result = st.statistical_snake(image)
    assert result.edge_width and st.anmp(result.mask, truth) < 1


def test_one_color_of_a_large_mosaic_is_enough():
    rows, columns = np.indices((801, 901))
    disc, missing = np.hypot(rows - 400, columns - 400) < 150, (rows + columns) % 2 == 0
    image = 100 * blurred(disc, 2) + columns / 5 + noise(1, disc.shape)
    assert st.anmp(st.statistical_snake(np.where(missing, np.nan, image)).mask, disc & ~missing) < 6


@pytest.mark.parametrize("snake", [st.statistical_snake, st.polygon_snake, st.half_height])
@pytest.mark.parametrize(
    "spoil", [bytes_of, lambda a: bytes_of(a + 4 + noise(2)), lambda a: jpeg(a, 60)]
)
@pytest.mark.parametrize(
    "black", [np.maximum(abs(X), abs(Y)) > 0.93, COLUMNS < 25, abs(ROWS - 20) < 3]
)
def test_black_frames_and_strips_are_left_out(snake, spoil, black):
    truth = np.hypot(ROWS - 75, COLUMNS - 100) < 35
    assert st.anmp(snake(spoil((100 + 40 * truth + noise(6)) * ~black)).mask, truth) < 3


def test_a_fill_is_never_the_background_of_pure_noise():
    image = np.where(COLUMNS < 20, -9999, 20_000 + noise(50))
    assert not st.statistical_snake(image).found


def test_a_black_ground_is_no_frame():
    disc, square = np.hypot(X, Y) < 0.9, np.maximum(abs(X), abs(Y)) < 0.8
    assert not frame_pixels(1 + COLUMNS + 50 * disc).any()
    assert not frame_pixels(bytes_of(5 + 100 * disc + noise(1))).any()
    assert st.iou(st.statistical_snake((100 + noise(5)) * square).mask, square) > 0.99


@pytest.mark.parametrize("texture", [2, 3])
def test_textured_land_is_not_taken_for_wide_speckle(texture):
    image, water = st.flooded_fields(texture)
    result = st.statistical_snake(image)
    dark = result.mask if image[result.mask].mean() < image.mean() else ~result.mask
    assert 2.5 < result.correlation < 6  # the speckle's own is 2π × 0.75² = 3.5
    assert st.iou(dark, water) > st.iou(~st.mean_and_otsu(image), water)


@pytest.mark.parametrize("seed", range(5))
def test_shading_takes_no_water_from_a_flood(seed):
    image = st.flooded_fields(3, seed=seed)[0]
    assert st.iou(*(st.statistical_snake(image, plain=p).mask for p in (False, True))) > 0.95


@both_snakes
@pytest.mark.parametrize("zoom", [3, 5.5, 8])
@pytest.mark.parametrize("contrast", [20, 30, 45])
def test_a_zoomed_screenshot_shows_the_same_object(snake, zoom, contrast):
    truth = st.scene("shore", (60, 80))
    image = bytes_of(100 + contrast * truth + noise(15, truth.shape))
    zoomed = np.ix_(*((np.arange(zoom * side) / zoom).astype(int) for side in truth.shape))
    assert st.iou(snake(image[zoomed]).mask, truth[zoomed]) > 0.9


@both_snakes
def test_a_saturated_spot_leaves_dim_objects_as_they_were(snake):
    cells = OBJECTS["cells"]
    image = np.random.default_rng(0).poisson(100 + 200 * blurred(cells, 1.5)).astype(np.uint16)
    image[43:49, 44:50] = 65535
    assert st.iou(snake(image).mask, cells) > 0.85


@pytest.mark.parametrize("seed", range(8))
def test_the_shading_does_not_swallow_a_large_soft_object(seed):
    disc, grains = np.hypot(X, Y) < 0.6, ndimage.gaussian_filter(noise(1, seed=seed), 1.5)
    image = 3 * blurred(disc, 2.5) + grains / grains.std()
    assert st.iou(st.statistical_snake(image).mask, disc) > 0.9


@pytest.mark.parametrize("depth", [10, 15, 20, 25])
def test_dark_corners_do_not_join_a_dark_object(depth):
    disc = np.hypot(X, Y) < 0.3
    image = 120 - 20 * disc - depth * (X**2 + Y**2) / 2 + noise(13)
    assert st.iou(st.statistical_snake(image).mask, disc) > 0.9


def test_decibels():
    assert st.decibels([[0, 0.1, 100]]).tolist() == [[-10, -10, 20]]
    assert st.decibels([[-12.0, 3]]).tolist() == [[-12, 3]]


def test_explorers_show_both_models():
    image = FAULTS["blur"](OBJECTS["cells"])
    explorer = FeatureExplorer(image, compare="plain")
    halo, tight = (
        st.load_labels(explorer.download(f"{n} mask")[1]) > 0 for n in ("plain", "default")
    )
    assert "half height" in explorer.message and np.array_equal(tight, explorer.mask)
    assert np.array_equal(halo, SnakeExplorer(image, plain=True).mask) and halo.sum() > tight.sum()


def test_a_large_upload_keeps_its_noise():
    truth = st.scene("shore", (1100, 1500))
    assert st.anmp(FeatureExplorer(st.noisy_image(truth, "shape", 0.3)).mask, truth) < 3


def test_the_radar_explorer_shows_decibels():
    coast = st.sample("radar_coast")
    explorer = RadarExplorer(coast)
    explorer.set(correlation="8")
    assert explorer.call() == "statistical_snake(decibels(image), correlation=8)"
    assert np.array_equal(
        explorer.mask, st.statistical_snake(st.decibels(coast), correlation=8).mask
    )
    assert 80 < np.median(explorer.frames[-1].panels[0].heat.indices) < 180
