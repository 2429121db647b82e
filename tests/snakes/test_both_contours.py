"""What the free contour and the polygons promise alike."""

import itertools
import json
from functools import partial

import numpy as np
import pytest
from skimage.draw import polygon2mask

import segtools as st
from segtools.snakes.laws import LAWS

TRUTH = st.scene()
IMAGE = st.noisy_image(TRUTH, "poisson", 0.5)
ROWS, COLUMNS = np.indices(TRUTH.shape)
both = pytest.mark.parametrize("snake", [st.statistical_snake, st.polygon_snake])


def patch(row, column, side=7):
    return (
        st.rasterize(st.Rectangle(row, column, row + side - 1, column + side - 1), TRUTH.shape) > 0
    )


@both
@pytest.mark.parametrize("shape", [(50, 64), (56, 56)])
def test_mirrored_and_transposed_images_give_the_same_answer(snake, shape):
    image = st.sample("coins")[25 : 25 + shape[0], 15 : 15 + shape[1]]
    start = np.hypot(*(np.indices(shape).T - (29, 30)).T) < 9
    expected = snake(image), snake(image, start)
    for turns, mirrored in itertools.product(range(4), (False, True)):
        turned = [np.rot90(a.T if mirrored else a, turns) for a in (image, start)]
        for result, plain in zip((snake(turned[0]), snake(*turned)), expected, strict=True):
            back = np.rot90(result.labels, -turns)
            assert np.array_equal(back.T if mirrored else back, plain.labels)
            assert result.description_length == plain.description_length


@both
@pytest.mark.parametrize("law", LAWS)
def test_a_margin_with_no_data_changes_nothing(snake, law):
    margins = [(3, 40), (11, 0)]
    padded = np.pad(IMAGE.astype(float), margins, constant_values=np.nan)
    plain = snake(IMAGE, law=law)
    for image in (padded, np.ma.masked_equal(np.nan_to_num(padded, nan=-9999), -9999)):
        result = snake(image, law=law)
        assert np.array_equal(result.labels, np.pad(plain.labels, margins))
        assert np.array_equal(result.mask, np.pad(plain.mask, margins))
        assert result.description_length == pytest.approx(plain.description_length)
    assert np.allclose(result.polygons()[-1][1][0], plain.polygons()[-1][1][0] + (3, 11))


@both
@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize(
    "missing",
    [ROWS + COLUMNS > 150, COLUMNS % 20 < 3, np.random.default_rng(0).random(TRUTH.shape) < 0.2],
    ids=["corner", "stripes", "scattered"],
)
def test_pixels_with_no_data_have_no_say_and_no_label(snake, law, missing):
    image = np.where(missing, np.nan, IMAGE)
    for start in (None, patch(38, 58)):
        result = snake(image, start, law=law)
        assert np.array_equal(result.labels == 0, missing) and not result.mask[missing].any()
        assert st.anmp(result.mask, np.ma.array(TRUTH, mask=missing)) < 6
    assert not snake(np.where(missing, np.nan, st.noisy_image(TRUTH, "poisson", 0)), law=law).found


def test_scores_leave_out_no_data():
    missing = COLUMNS > 60
    distance = st.region_distance(np.where(missing, np.nan, IMAGE), TRUTH)
    assert distance == st.region_distance(IMAGE[:, :61], TRUTH[:, :61])
    guess = np.roll(TRUTH, 1, axis=0)
    expected = st.anmp(guess[:, :61], TRUTH[:, :61])
    assert st.anmp(guess, np.ma.array(TRUTH, mask=missing)) == expected
    assert st.anmp(np.ma.array(guess, mask=missing), TRUTH) == expected


@both
def test_a_start_with_no_data_under_it_is_refused(snake):
    with pytest.raises(ValueError, match="pixels with data"):
        snake(np.where(patch(38, 58), np.nan, IMAGE), patch(38, 58))


@both
@pytest.mark.parametrize("inside", [1, 255, 1.0])
def test_a_mask_of_numbers_means_what_a_boolean_one_does(snake, inside):
    start = patch(38, 58)
    assert np.array_equal(snake(IMAGE, start * inside).labels, snake(IMAGE, start).labels)


@both
def test_without_search_the_contour_only_descends(snake):
    assert snake(IMAGE).history[0].action == "search"
    for start in (None, patch(30, 55, 14)):
        result = snake(IMAGE, start, search=False)
        assert "search" not in [state.action for state in result.history]
    assert not result.mask[24, 96]  # the center of the disc that lies apart


@pytest.mark.parametrize("law", ["steps", "gaussian"])
@pytest.mark.parametrize("corner", [(17, 90), (22, 95), (38, 58), (20, 30), (58, 28)])
def test_a_small_start_inside_the_object_finds_it(law, corner):
    images = [st.noisy_image(TRUTH, "gaussian", 0.4, seed=seed) for seed in range(2)]
    level_set = partial(st.statistical_snake, method="level_set")
    for snake in (st.statistical_snake, level_set, st.polygon_snake):
        assert st.anmp([snake(each, patch(*corner), law=law).mask for each in images], TRUTH) < 5


def painted(collection, shape):
    """Labels as QuPath and GDAL read them: pixel (row, column) has its center at +0.5."""
    labels = np.zeros(shape, int)
    for feature in collection["features"]:
        for number, ring in enumerate(feature["geometry"]["coordinates"]):
            inside = polygon2mask(shape, np.fliplr(ring) - 0.5 - [1e-9, 1e-6])
            labels += (-1 if number else 1) * feature["properties"]["label"] * inside
    return labels


@both
def test_outlines_land_on_their_pixels(snake, tmp_path):
    result = snake(IMAGE)
    result.to_geojson(tmp_path / "outlines.json")
    saved = json.loads((tmp_path / "outlines.json").read_text())
    assert saved["pixel_origin"] == "corner"
    assert np.count_nonzero(painted(saved, TRUTH.shape) != result.labels) <= 2
    centered = result.to_geojson(origin="center")
    rings = (each["features"][0]["geometry"]["coordinates"][0] for each in (saved, centered))
    assert np.allclose(np.subtract(*rings), 0.5)


@both
def test_outlines_in_map_coordinates_burn_back_into_the_labels(snake, tmp_path):
    rasterio = pytest.importorskip("rasterio")
    from rasterio import features

    transform = rasterio.Affine(10, 1, 500_000, 2, -10, 4_600_000)
    place = {"crs": "EPSG:32633", "transform": transform, "dtype": "float32"}
    with rasterio.open(tmp_path / "in.tif", "w", "GTiff", 115, 83, 1, **place) as file:
        file.write(IMAGE.astype("f4"), 1)
    result = snake(st.load_image(tmp_path / "in.tif"))
    outlines = result.to_geojson(like=tmp_path / "in.tif")
    assert outlines["crs"]["properties"]["name"] == place["crs"]
    pieces = [(each["geometry"], each["properties"]["label"]) for each in outlines["features"]]
    burned = features.rasterize(pieces, TRUTH.shape, transform=transform)
    assert np.count_nonzero(burned != result.labels) <= 4
