"""Each input rule, on every public function that takes an image and through every explorer."""

import inspect
import io

import numpy as np
import pytest
from PIL import Image

import segtools
from segtools import Polygon, Rectangle, rasterize, widgets
from segtools.inputs import value_range

SHAPE = (36, 48)
OBJECT = rasterize(Rectangle(9, 12, 27, 35), SHAPE) > 0
NOISE = np.random.default_rng(0).normal(0, 9, (*SHAPE, 3))
COLOR = np.clip(np.where(OBJECT[..., None], (200, 150, 60), (40, 55, 90)) + NOISE, 0, 255)
COLOR = COLOR.astype(np.uint8)
GRAY = COLOR[..., 1].copy()
NODES = [(-0.5, -0.5), (-0.5, 7.3), (0.4, 4.2)]  # small enough for an image of one row

# The functions, by what they take after the image, with the segmentation in each result.
# The PLAIN ones keep the image's units.
PLAIN = ["brightness", "diagonal_difference", "gradient_energy", "remove_shading"]
TAKE_NOTHING = {
    **dict.fromkeys(PLAIN, lambda values: values / (np.abs(values).max() or 1)),
    **dict.fromkeys(["chromaticity", "hue", "saturation", "whitened_colors"], np.asarray),
    "texture_features": lambda features: np.exp(features / 10),
    "edge_weights": lambda weights: np.concatenate([each.ravel() for each in weights]),
    "threshold_seeds": np.asarray,
    "mean_and_otsu": np.asarray,
    "count_objects": lambda result: result.labels,
    "half_height": lambda result: result.mask,
    "statistical_snake": lambda result: result.mask,
    "polygon_snake": lambda result: result.labels,
}
TAKE_MASK = {
    **dict.fromkeys(["back_project", "gaussian_likelihood", "region_distance"], np.asarray),
    "fit_gaussian": lambda model: model.mean,
    "fit_histogram": lambda model: model.values,
}
TAKE_SEEDS = {
    **dict.fromkeys(["random_walker", "cut_out", "guided_walker"], lambda result: result.labels),
    "color_posterior": np.asarray,
    "graph_cut": lambda result: result.labels,
    "compare_methods": lambda trials: [t.mask for t in trials.values() if t.mask is not None],
    "count_arrivals": lambda result: result.label_values,
    "release_walkers": lambda result: result.label_values,
}
TAKE_NODES = {
    "describe_polygon": lambda state: state.labels,
    "edge_sums": lambda sums: sums / (np.abs(sums).max() or 1),
}
ESSENCE = TAKE_NOTHING | TAKE_MASK | TAKE_SEEDS | TAKE_NODES
NEED_COLOR = {"chromaticity", *TAKE_MASK} - {"region_distance"}
NEED_GRAY = {"mean_and_otsu", "statistical_snake", "polygon_snake", "region_distance", *TAKE_NODES}
NEED_GRAY |= {"half_height", "remove_shading"}
ANY_CHANNELS = {"texture_features", "edge_weights", "whitened_colors", *TAKE_SEEDS}
EXTRA = {
    "count_arrivals": {"walkers": 1, "max_steps": 50},
    "release_walkers": {"start": (0, 0), "walkers": 2, "max_steps": 50},
}

STORAGES = {
    "uint16": lambda a: a * np.uint16(257),
    "big-endian": lambda a: (a * np.uint16(257)).astype(">u2"),
    "int64": lambda a: a.astype(np.int64),
    "float16": lambda a: (a / 255).astype(np.float16),
    "float32": lambda a: a.astype(np.float32) / 255,
    "float 0-1": lambda a: a / 255,
    "float 0-255": lambda a: a.astype(float),
    "strided": lambda a: a[::-1].repeat(2, axis=1)[::-1, ::2],
    "Fortran": np.asfortranarray,
    "list": lambda a: a.tolist(),
    "RGBA": lambda a: np.dstack([a] * (3 if a.ndim == 2 else 1) + [np.full(SHAPE, 255, a.dtype)]),
}
BAD_IMAGES = {
    "no data": lambda a: a * np.nan,
    "stack": lambda a: np.stack([np.atleast_3d(a).repeat(2, axis=2)] * 5),
    "empty": lambda a: a[:0],
    "Downscale": lambda a: np.broadcast_to(a[:1, :1], (20_000, 20_000, *a.shape[2:])),
}

each_function = pytest.mark.parametrize("name", ESSENCE)


def frozen(array):
    if isinstance(array, np.ndarray):
        array = array.view()
        array.flags.writeable = False
    return array


def picture_for(name):
    return GRAY if name in NEED_GRAY else COLOR


def seeds_for(shape):
    seeds = np.zeros(shape, int)
    seeds[0, :3], seeds[shape[0] // 2, 20:26] = 3, 7
    return seeds


def call(name, image, marks=None, shape=SHAPE):
    """Arguments are read-only, so a function that modifies one fails."""
    if marks is None and name not in TAKE_NOTHING:
        marks = NODES if name in TAKE_NODES else seeds_for(shape)
        marks = marks == 7 if name in TAKE_MASK else marks
    arguments = [image] if marks is None else [image, marks]
    return getattr(segtools, name)(*map(frozen, arguments), **EXTRA.get(name, {}))


def test_no_function_is_left_out():
    functions = [f for n in segtools.__all__ if inspect.isfunction(f := getattr(segtools, n))]
    taking_images = [f for f in functions if [*inspect.signature(f).parameters][:1] == ["image"]]
    # tests/cutout/test_learned.py covers the one that needs torch.
    assert {function.__name__ for function in taking_images} == {*ESSENCE, "learned_features"}


@each_function
def test_storage_does_not_matter(name):
    image = picture_for(name)
    expected = np.array(ESSENCE[name](call(name, image)), float)
    for storage, store in STORAGES.items():
        found = np.array(ESSENCE[name](call(name, store(image))), float)
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4, err_msg=storage)


@pytest.mark.parametrize("name", [name for name in ESSENCE if name not in ANY_CHANNELS])
def test_transparency_is_laid_over_white(name):
    image = np.dstack([picture_for(name)] * 3)[..., :3]
    whitened, alpha = image.copy(), np.full(SHAPE, 255, np.uint8)
    whitened[-4:], alpha[-4:] = 255, 0
    found, expected = (ESSENCE[name](call(name, a)) for a in (np.dstack([image, alpha]), whitened))
    np.testing.assert_array_equal(found, expected)


@each_function
def test_bad_images_name_the_cause(name):
    for cause, spoil in BAD_IMAGES.items():
        if (name, cause) == ("count_objects", "stack"):  # to this one, a stack is a volume
            continue
        with pytest.raises(ValueError, match=cause):
            call(name, spoil(picture_for(name)))
    with pytest.raises(TypeError, match="load_image"):
        call(name, "photo.jpg")


@pytest.mark.parametrize("name", sorted(NEED_COLOR | NEED_GRAY))
def test_the_wrong_number_of_channels_names_the_features(name):
    with pytest.raises(ValueError, match="gradient_energy"):
        call(name, COLOR if name in NEED_GRAY else GRAY)


@pytest.mark.parametrize("name", TAKE_MASK | TAKE_SEEDS)
def test_bad_marks_name_the_cause(name):
    causes = {
        "shapes differ": np.ones(SHAPE[::-1], int),
        "empty|no seeds|both": np.zeros(SHAPE, int),
        "NaN": np.full(SHAPE, np.nan),
        "whole numbers|True or False": NOISE[..., 0],
    }
    for cause, marks in causes.items():
        with pytest.raises(ValueError, match=cause):
            call(name, picture_for(name), marks)


@each_function
def test_constant_images_and_single_rows_work(name):
    image = picture_for(name)
    for odd in (np.full_like(image, 90), image[18:19]):
        essence = np.array(ESSENCE[name](call(name, odd, shape=odd.shape[:2])), float)
        assert not np.isnan(essence).any()


@pytest.mark.parametrize("name", ["random_walker", "cut_out", "guided_walker"])
def test_seed_rules(name):
    seeds = seeds_for(SHAPE)
    assert set(np.unique(call(name, COLOR, seeds).labels)) == {3, 7}
    assert (call(name, COLOR, np.where(seeds == 7, 7, 0)).labels == 7).all()
    np.testing.assert_array_equal(call(name, COLOR, OBJECT + 1).labels, OBJECT + 1)
    seeds[:, 40] = -1
    result = call(name, COLOR, seeds)
    assert result.probabilities.shape == (2, *SHAPE)
    assert not result.labels[:, 40:].any() and not result.probabilities[:, :, 40:].any()
    np.testing.assert_allclose(result.probabilities[:, :, :40].sum(axis=0), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.uint8([3, 9]), (0, 255)),
        (np.uint16([3, 200]), (0, 255)),
        (np.uint16([3, 4000]), (0, 4095)),
        (np.uint16([3, 5000]), (0, 8191)),
        (np.uint16([3, 50]) * 257, (0, 65535)),
        (np.float32([0.2, 0.9]), (0, 1)),
        (np.float64([0.5, 200.5]), (0, 255)),
        (np.float64([0.25, 1.25]), (0.25, 1.25)),
        (np.float64([-30, -5]), (-30, -5)),
    ],
)
def test_black_and_white_of_each_type(values, expected):
    assert value_range(values) == expected


def test_values_whose_sum_overflows_are_still_finite():
    assert segtools.threshold_seeds(np.full(SHAPE, 3e38, np.float32), 0, 1).min() == 2


# Explorers.

TWO_STROKES = (Rectangle(-5, -5, 0, 9, label=1), Rectangle(15, 18, 20, 28, label=2))
OUTLINE = (Polygon([(10.2, 13), (10.2, 34), (26, 34), (26, 13), (10.2, 13)]),)
TINY = {"TinyWalkExplorer"}  # it takes only grids of a few pixels, and has its own tests
OTHERS = {"NoiseExplorer", "VolumeExplorer"}  # these take no picture
NO_SEGMENTATION = {"LevelSetExplorer", "SimilarityExplorer"}  # a student's function; a heat map
EXPLORERS = [name for name in widgets.__all__ if name not in OTHERS | TINY | NO_SEGMENTATION]
OPTIONS = {"FeatureCutOutExplorer": {"describe": segtools.texture_features}}
each_explorer = pytest.mark.parametrize("name", EXPLORERS)


def explore(name, image):
    if name == "explore":
        return widgets.explore(segtools.random_walker, frozen(image), TWO_STROKES)
    kind = getattr(widgets, name)
    shapes = TWO_STROKES if len(kind.label_names) > 1 else OUTLINE
    return kind(frozen(image), shapes, **OPTIONS.get(name, {}))


def tiff(*pages):
    buffer = io.BytesIO()
    first, *rest = map(Image.fromarray, pages)
    first.save(buffer, "TIFF", save_all=True, append_images=rest)
    return buffer.getvalue()


@each_explorer
def test_explorers_ignore_storage(name):
    expected = explore(name, COLOR).labels
    assert expected.shape == SHAPE and expected.any()
    for storage in ("uint16", "int64", "float16", "float 0-255", "strided", "RGBA"):
        explorer = explore(name, STORAGES[storage](COLOR))
        assert explorer.error == ""
        assert np.mean(explorer.labels != expected) < 0.002, storage


@each_explorer
def test_explorers_refuse_bad_images_and_keep_the_drawing(name):
    explorer = explore(name, COLOR)
    shapes, labels = explorer.shapes, explorer.labels
    for cause, spoil in BAD_IMAGES.items():
        with pytest.raises(ValueError, match=cause):
            explorer.image = spoil(COLOR)
    uploads = {
        "NaN": tiff(np.full(SHAPE, np.nan, np.float32)),
        "plane=": tiff(GRAY, GRAY),
        "empty": b"",
        "damaged": tiff(COLOR)[:900],
    }
    for cause, contents in uploads.items():
        if cause != "plane=" or not explorer.takes_any_channels:
            with pytest.raises(ValueError, match=cause):
                explorer.upload(contents)
    assert explorer.shapes == shapes
    np.testing.assert_array_equal(explorer.labels, labels)


@each_explorer
def test_explorers_answer_or_explain_on_odd_images_and_drawings(name):
    odd_images = [GRAY, COLOR * 0, COLOR * 0 + 90, COLOR[18:19], COLOR[:1, :1], GRAY * -0.1]
    for image in odd_images:
        try:
            explorer = explore(name, image)
        except ValueError as refusal:
            assert "needs a color image" in str(refusal)
            continue
        for shapes in (explorer.shapes, (), Rectangle(-9, -9, 99, 99), Rectangle(0, 0, 0, 0)):
            explorer.shapes = shapes
            try:
                assert explorer.labels.shape == image.shape[:2] and not explorer.error
            except ValueError as refusal:
                shown = explorer.error or explorer.message
                assert shown == str(refusal) and shown[0].isupper() and shown.endswith(".")
