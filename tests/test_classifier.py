"""The pixel classifier, on scenes whose right answer is known."""

import pickle

import numpy as np
import pytest
from scipy import ndimage
from skimage.morphology import reconstruction

from segtools import Rectangle, fit_classifier, iou, sample
from segtools.fast.reconstruction import reconstruct_from_border
from segtools.feature_maps import describe, in_band, under

SHAPE = (96, 120)


def blobs(seed, cover=0.3):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=SHAPE), 6)
    return field > np.quantile(field, 1 - cover) if cover else np.zeros(SHAPE, bool)


def photographed(truth, colors=((60, 70, 50), (150, 110, 60)), seed=0):
    noise = np.random.default_rng(seed).normal(0, 8, (*SHAPE, len(colors[0])))
    return (np.array(colors)[truth.astype(int)] + noise).clip(0, 255).astype(np.uint8)


def painted(truth):
    seeds = np.zeros(truth.shape, int)
    seeds[8::20] = truth[8::20] + 1
    return seeds


TRUTH, OTHER = blobs(1), blobs(2)
IMAGE, SEEDS, UNSEEN = photographed(TRUTH), painted(TRUTH), photographed(OTHER, seed=1)


@pytest.fixture(scope="module")
def model():
    return fit_classifier(IMAGE, SEEDS)


def test_the_result_is_a_distribution_over_the_painted_labels():
    result = fit_classifier(IMAGE, np.array([0, 3, 70])[SEEDS]).segment(UNSEEN)
    assert result.label_values.tolist() == [3, 70]
    np.testing.assert_allclose(result.probabilities.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_array_equal(
        result.labels, result.label_values[result.probabilities.argmax(0)]
    )
    assert iou(result.mask, OTHER) > 0.95 and result._repr_png_()


def test_segment_agrees_with_scikit_learns_prediction():
    truth = TRUTH + 2 * (blobs(5) & ~TRUTH)
    image = photographed(truth, ((40,), (120,), (200,)))[..., 0]
    model = fit_classifier(image, painted(truth))
    x = under(describe(image, model.exposures, None)[0], np.arange(image.size), SHAPE)
    hidden = np.abs(model.weights @ x[1:] + model.bias)
    expected = model.regression.predict_proba(np.vstack([x, hidden]).T).T.reshape(3, *SHAPE)
    assert np.abs(model.segment(image).probabilities - expected).mean() < 0.005


@pytest.mark.parametrize("shape", [(37, 53), (1, 9), (64, 2)])
def test_bands_and_single_pixels_read_the_same_features(shape):
    maps, _ = describe(np.random.default_rng(0).random(shape), [], None)
    band = slice(shape[0] // 3, shape[0])
    pixels = np.arange(shape[0] * shape[1])[band.start * shape[1] :]
    np.testing.assert_allclose(in_band(maps, band, shape), under(maps, pixels, shape), atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_reconstruction_agrees_with_scikit_image(seed):
    gray = np.random.default_rng(seed).random((20 + seed, 31), np.float32)
    rim = gray.copy()
    rim[1:-1, 1:-1] = 0
    expected = reconstruction(rim, gray, footprint=ndimage.generate_binary_structure(2, 1))
    np.testing.assert_array_equal(reconstruct_from_border(gray), expected)


STORAGES = [lambda a: a / 255, lambda a: a * np.uint16(257), lambda a: a.tolist(), np.float32]


@pytest.mark.parametrize("store", STORAGES)
def test_storage_does_not_matter(model, store):
    expected = model.segment(UNSEEN).probabilities
    np.testing.assert_allclose(model.segment(store(UNSEEN)).probabilities, expected, atol=1e-3)
    assert iou(fit_classifier(store(IMAGE), SEEDS).segment(UNSEEN).mask, expected[1] > 0.5) > 0.99


@pytest.mark.parametrize(("gain", "offset"), [(0.3, 0), (1, 80), (1e-6, 0), (40, -9000)])
def test_gain_and_offset_do_not_matter(model, gain, offset):
    assert iou(model.segment(UNSEEN * float(gain) + offset).mask, OTHER) > 0.95


@pytest.mark.parametrize("channels", [slice(0, 1), slice(None)])
@pytest.mark.parametrize("cover", [0, 0.01, 0.55, 0.8])
def test_an_empty_or_a_full_field_is_not_mistaken_for_another_exposure(cover, channels):
    truth = blobs(3, cover)
    result = fit_classifier(IMAGE[..., channels], SEEDS).segment(photographed(truth)[..., channels])
    assert np.mean(result.mask == truth) > 0.98


def test_an_object_may_lie_between_two_kinds_of_background():
    def scene(seed):
        truth = blobs(seed)
        levels = np.where(truth, 1, 2 * (np.arange(SHAPE[1]) > 60))
        return photographed(levels, ((30,), (120,), (210,))), truth

    (image, truth), (unseen, other) = scene(1), scene(2)
    assert iou(fit_classifier(image, painted(truth)).segment(unseen).mask, other) > 0.85


def test_textures_of_equal_brightness_are_told_apart():
    def scene(seed):
        truth = blobs(seed, 0.5)
        return np.random.default_rng(seed).normal(100, np.where(truth, 20, 5)), truth

    (image, truth), (unseen, other) = scene(1), scene(2)
    assert np.mean(fit_classifier(image, painted(truth)).segment(unseen).mask == other) > 0.9


@pytest.mark.parametrize("count", [2, 4, 9])
def test_any_one_of_many_channels_may_hold_the_object(count):
    colors = np.full((2, count), 100)
    colors[1, -1] = 160
    model = fit_classifier(photographed(TRUTH, colors), SEEDS)
    assert iou(model.segment(photographed(OTHER, colors, 1)).mask, OTHER) > 0.9


def test_each_image_may_hold_some_of_the_labels_or_none():
    seeds = [SEEDS * (SEEDS == 1), 2 * (painted(OTHER) == 2), np.zeros(SHAPE, int)]
    model = fit_classifier([IMAGE, UNSEEN, IMAGE], seeds)
    assert iou(model.segment(photographed(blobs(3))).mask, blobs(3)) > 0.9


def test_stacks_count_as_lists():
    model = fit_classifier(np.stack([IMAGE, UNSEEN]), np.stack([SEEDS, painted(OTHER)]))
    assert len(model.exposures) == 2


def test_pixels_with_no_data_get_no_label_and_have_no_say():
    hole = np.zeros(SHAPE, bool)
    hole[:30, :50] = True
    spoiled = np.where(hole[..., None], 255, IMAGE)
    by_seeds = fit_classifier(spoiled, np.where(hole, -1, SEEDS))
    by_nan = fit_classifier(np.where(hole[..., None], np.nan, IMAGE), SEEDS)
    np.testing.assert_allclose(by_seeds.regression.coef_, by_nan.regression.coef_, atol=1e-3)
    result = by_nan.segment(np.where(hole[..., None], np.nan, UNSEEN))
    assert not result.labels[hole].any() and not result.probabilities[:, hole].any()
    assert iou(result.mask, OTHER & ~hole) > 0.95


@pytest.mark.parametrize("value", [65535, -9999])
def test_a_hot_pixel_or_an_undeclared_fill_changes_little(model, value):
    for where in (np.s_[50, 60], np.s_[:, :6]):
        spoiled = UNSEEN.astype(float)
        spoiled[where] = value
        assert iou(model.segment(spoiled).mask[:, 12:], OTHER[:, 12:]) > 0.93


@pytest.mark.parametrize("level", [3000, 60000])
def test_a_bright_speck_has_no_say_far_from_itself(level):
    gray = ((60,), (110,))
    model = fit_classifier(photographed(TRUTH, gray)[..., 0].astype(np.uint16), SEEDS)
    image, speck = photographed(OTHER, gray)[..., 0].astype(np.uint16), np.zeros(SHAPE, bool)
    speck[46:52, 60:66] = True
    away = ~ndimage.binary_dilation(speck, iterations=6)
    assert iou(model.segment(np.where(speck, level, image)).mask & away, OTHER & away) > 0.9


def test_a_crop_of_one_pixel_or_a_mirror_changes_little():
    image = sample("nuclei")[:256, :256]
    model = fit_classifier(image, painted(sample("nuclei_truth")[:256, :256] > 0))
    mask = model.segment(image).mask
    assert iou(model.segment(image[1:, 1:]).mask, mask[1:, 1:]) > 0.98
    assert iou(model.segment(image[::-1]).mask, mask[::-1]) > 0.98


def test_gray_saved_as_rgb_is_gray():
    gray, unseen = IMAGE[..., 0], UNSEEN[..., 0]
    expected = fit_classifier(gray, SEEDS).segment(np.dstack([unseen] * 3)).labels
    found = fit_classifier(np.dstack([gray] * 3), SEEDS).segment(unseen).labels
    np.testing.assert_array_equal(found, expected)


def test_a_colorless_page_may_come_first_among_color_ones():
    model = fit_classifier([IMAGE[..., [0, 0, 0]], IMAGE], [SEEDS, SEEDS])
    assert iou(model.segment(UNSEEN).mask, OTHER) > 0.95


def test_color_may_follow_colorless_rgb_but_not_gray():
    colorless = fit_classifier(IMAGE[..., [1, 1, 1]], SEEDS)
    assert iou(colorless.segment(UNSEEN).mask, OTHER) > 0.9
    gray = fit_classifier(IMAGE[..., 1], SEEDS)
    for model, image in [(colorless, UNSEEN[..., :2]), (gray, UNSEEN)]:
        with pytest.raises(ValueError, match="channels differ"):
            model.segment(image)


def test_further_features_on_a_coarse_grid_are_used():
    first, second = np.random.default_rng(0).random((2, *SHAPE))

    def oracle(image):
        truth = TRUTH if np.array_equal(image, first) else OTHER
        return np.dstack([1000 + truth[1::3, 1::3], np.ones((32, 40))])

    assert iou(fit_classifier(first, SEEDS, features=oracle).segment(second).mask, OTHER) > 0.8


def test_hundreds_of_useless_features_do_not_drown_out_the_image():
    rng = np.random.default_rng(0)
    image, unseen = (photographed(each, ((100,), (112,))) for each in (TRUTH, OTHER))
    plain, burdened = (
        iou(fit_classifier(image, SEEDS, features=features).segment(unseen).mask, OTHER)
        for features in (None, lambda _: rng.normal(size=(8, 10, 384)))
    )
    assert burdened > plain - 0.02 > 0.8


def test_flat_and_tiny_images_are_labeled(model):
    assert not model.segment(np.full((20, 20, 3), (60, 70, 50), np.uint8)).mask.any()
    assert model.segment(IMAGE[:1, :1]).labels.shape == (1, 1)


def test_a_model_can_be_pickled_and_leaves_its_arguments_alone():
    image, seeds = np.float32(IMAGE), SEEDS.copy()
    image.flags.writeable = seeds.flags.writeable = False
    model = fit_classifier(image, seeds)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.segment(image).labels, model.segment(image).labels)


@pytest.mark.parametrize(
    ("images", "seeds", "cause"),
    [
        (IMAGE, SEEDS == 1, "two labels"),
        (IMAGE, 0 * SEEDS, "two labels"),
        (IMAGE, SEEDS[1:], "shapes differ"),
        ([IMAGE], [SEEDS, SEEDS], "one for each"),
        ([IMAGE, IMAGE[..., 0]], [SEEDS, SEEDS], "channels differ"),
        ("photo.jpg", SEEDS, "load_image"),
        (IMAGE, Rectangle(0, 0, 5, 5), "rasterize"),
    ],
)
def test_bad_training_sets_name_the_cause(images, seeds, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        fit_classifier(images, seeds)


def test_other_bad_input_names_the_cause(model):
    with pytest.raises(ValueError, match="this image has 1, and the first training image has 3"):
        model.segment(UNSEEN[..., 0])
    with pytest.raises(TypeError, match="function"):
        fit_classifier(IMAGE, SEEDS, features=IMAGE)
