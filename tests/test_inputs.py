"""No data, fills, outliers, channels and transparency, in the helpers that all methods share."""

import numpy as np
import pytest
from scipy import ndimage

from segtools import inputs, sample
from segtools.files.pictures import to_8_bit
from segtools.resizing import shrink

ROWS, COLUMNS = np.mgrid[:96, :128]
DISC = np.hypot(ROWS - 48, COLUMNS - 64) < 25
NOISY = 100 + 40 * DISC + np.random.default_rng(0).normal(0, 10, DISC.shape)
BORDERS = {
    "strip": COLUMNS < 5,
    "frame": np.pad(np.zeros((90, 122), bool), 3, constant_values=True),
    "corner": ROWS + COLUMNS < 40,
    "ragged": COLUMNS < 9 + ROWS * 7 % 5,
    "notch": (COLUMNS < 30) & (abs(ROWS - 40) < 15),
    "missing tile": (COLUMNS < 30) & (ROWS > 60),
    "turned": abs(ROWS - 48) / 50 + abs(COLUMNS - 64) / 66 > 1,
}


def test_every_kind_of_no_data_becomes_nan_in_all_channels():
    color, hole = np.dstack([NOISY] * 3), np.dstack([DISC, DISC & False, DISC & False])
    masked = np.ma.array(color.astype(np.uint8), mask=hole)
    for image in (np.where(hole, np.nan, color), np.where(hole, -np.inf, color), masked):
        checked = inputs.as_image(image)
        assert type(checked) is np.ndarray
        np.testing.assert_array_equal(np.isnan(checked), np.dstack([DISC] * 3))
        np.testing.assert_array_equal(inputs.valid_pixels(checked), ~DISC)
        assert not inputs.has_no_data(inputs.fill_no_data(checked))


@pytest.mark.parametrize("shape", [(5, 6), (4, 5, 6)])
@pytest.mark.parametrize("channels", [(), (2,), (4,), (6,)])
def test_image_and_seeds_agree_on_no_data(shape, channels):
    image, seeds = np.random.default_rng(0).random(shape + channels), np.ones(shape, np.uint8)
    image[0] = np.nan
    seeds[3] = 0
    seeds = np.ma.array(seeds, mask=np.indices(shape)[0] == 1)
    checked, marks = inputs.as_seeded(image, seeds, volume=True)
    assert np.isnan(checked[:2]).all() and (marks[:2] < 0).all() and (marks[2:] == seeds[2:]).all()
    np.testing.assert_array_equal(checked[2:], image[2:])


def test_seeds_masked_for_an_overlay_take_no_pixel_out():
    seeds = np.zeros(NOISY.shape, int)
    seeds[3], seeds[40] = 1, 2
    painted = np.ma.array(np.full_like(seeds, 7), mask=True)
    painted[3], painted[40] = 1, 2
    for overlay in (np.ma.masked_equal(seeds, 0), painted):
        np.testing.assert_array_equal(inputs.as_seeds(overlay, seeds.shape), seeds)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("value", [0, -9999, -32768, 65535, -3.4e38])
def test_a_fill_is_found_and_has_no_say(border, value):
    fill = BORDERS[border]
    image = np.where(fill, value, NOISY).astype(np.float32)
    np.testing.assert_array_equal(inputs.border_fill(image), fill)
    np.testing.assert_array_equal(inputs.border_fill(np.dstack([image] * 3)), fill)
    assert inputs.robust_range(image) == (image[~fill].min(), image[~fill].max())
    assert np.abs(to_8_bit(image).astype(int) - to_8_bit(NOISY))[~fill].max() < 8


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_a_value_far_below_the_data_is_a_fill_away_from_the_border_too(dtype):
    image = np.where(DISC, -9999, NOISY).astype(dtype)
    np.testing.assert_array_equal(inputs.border_fill(image), DISC)
    assert inputs.robust_range(image) == (image[~DISC].min(), image[~DISC].max())
    assert not inputs.border_fill(np.where(DISC, -9999, 5).astype(dtype)).any()  # a drawing
    assert not inputs.border_fill((NOISY - 9999 * DISC).astype(dtype)).any()  # a dark object


@pytest.mark.parametrize("side", [10, 16])
def test_a_checkerboards_black_squares_are_not_a_fill(side):
    rows, columns = np.indices((200, 240)) // side
    white = np.random.default_rng(0).normal(200, 10, rows.shape)
    assert not inputs.border_fill((rows + columns) % 2 * white).any()


def test_a_black_background_is_not_a_fill():
    cells = np.hypot(ROWS % 32 - 16, COLUMNS % 32 - 16) < 9
    clipped = np.maximum(NOISY - 105, 0).round()
    shadow = np.maximum(COLUMNS - 40 + 9 * np.sin(ROWS / 4), 0) * NOISY / 100
    plain = [
        shadow,
        COLUMNS // 40 * 50.0,
        DISC * 1.0,
        NOISY * DISC,
        NOISY * cells,
        NOISY * (np.hypot(ROWS % 32 - 16, COLUMNS % 32 - 16) < 13),  # over half of the image
        ndimage.gaussian_filter(DISC * 1.0, 2),
    ]
    for image in (*plain, clipped, (COLUMNS > 40) * 1.0, sample("hubble_deep_field")):
        assert inputs.border_fill(image).mean() < 0.001


def test_hot_pixels_are_outliers_and_a_small_object_is_not():
    image = NOISY.copy()
    image[7, 7], image[30:33, 9:12], image[50, 50] = 65535, 9000, -4000
    assert inputs.robust_range(image) == (NOISY.min(), NOISY.max())
    image[61:65, 3:7] = 900
    assert inputs.robust_range(image) == (NOISY.min(), 900)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_white_fits_the_camera(bits):
    image = sample("coins").astype(np.uint16) << (bits - 8)
    image[3, 3] = 65535
    for stored in (image, inputs.with_no_data(image, image == image[9, 9])):
        assert inputs.value_range(stored) == (0, 2**bits - 1)


def test_a_fourth_band_is_never_blended():
    bands = np.dstack([NOISY] * 4).astype(np.uint8)
    np.testing.assert_array_equal(inputs.as_channels(bands), bands)
    with pytest.raises(ValueError, match="4 channels"):
        inputs.as_image(bands)


def test_a_white_logo_is_seen_and_keeps_its_transparency():
    logo = np.dstack([DISC | True] * 3 + [DISC]) * np.uint8(255)
    shown = inputs.as_image(logo)
    np.testing.assert_array_equal(shown[..., 0] > 128, DISC)
    cropped = inputs.as_channels(shown).copy()[10:60, ::2]
    np.testing.assert_array_equal(inputs.as_rgba(cropped), logo[10:60, ::2])
    assert type(shown / 2) is np.ndarray and np.isscalar(shown.max())


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 7])
def test_any_image_shrinks_and_shows(channels):
    image = inputs.as_channels(np.dstack([np.where(COLUMNS < 9, np.nan, NOISY)] * channels))
    small = np.atleast_3d(shrink(image, (48, 64)))
    assert np.isnan(small[:, :4]).all()
    np.testing.assert_allclose(small[:, 4, 0], NOISY[:, 9].reshape(-1, 2).mean(1), rtol=1e-5)
    shown = to_8_bit(image)
    assert shown.shape[2:] in [(), (3,)] and not shown[:, :9].any()
    assert shown[DISC].mean() > shown[~DISC].mean() + 30


def test_the_range_of_a_long_tail_is_the_same_in_a_mirror():
    speckle = np.random.default_rng(0).lognormal(0, 1.5, (300, 400))
    assert inputs.robust_range(speckle) == inputs.robust_range(speckle[::-1].T)
    assert inputs.robust_range(speckle)[1] < speckle.max()


@pytest.mark.parametrize("column", range(4))
def test_a_hot_column_is_an_outlier(column):
    image = np.tile(NOISY, (3, 3))
    image[:, 60 + column] = 65535
    assert inputs.robust_range(image) == (NOISY.min(), NOISY.max())
