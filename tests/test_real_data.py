"""No data, fills, hot pixels and odd storage leave every method's answer for the rest unchanged."""

import functools

import numpy as np
import pytest

import segtools
from segtools import Rectangle, iou, rasterize, widgets
from segtools.files import cutout_png

SHAPE = (72, 96)
ROWS, COLUMNS = np.indices(SHAPE)
OBJECT = np.hypot((ROWS - 38) / 17, (COLUMNS - 52) / 21) < 1
NOISE = np.random.default_rng(1).normal(0, 7, (*SHAPE, 3))
COLOR = np.rint(np.where(OBJECT[..., None], (200, 160, 70), (70, 90, 120)) + NOISE).astype(np.uint8)
GRAY = COLOR[..., 1].copy()
STROKES = (Rectangle(8, 0, 10, 85, label=1), Rectangle(33, 45, 42, 58, label=2))
SEEDS = rasterize(STROKES, SHAPE)
SNAKE_STARTS = {  # whatever is left unpainted is a region too
    "PolygonExplorer": STROKES[1:],
    "NodeExplorer": segtools.Polygon([(22, 50), (38, 72), (54, 50), (38, 32)]),
}

STRIP = COLUMNS < 12
FRAME = np.pad(np.zeros((66, 90), bool), 3, constant_values=True)
CORNERS = (ROWS + COLUMNS < 30) | (ROWS + COLUMNS > 135)
HOLES = (ROWS % 11 == 2) & (COLUMNS % 7 < 2)
SPOTS = (ROWS % 31 == 20) & (COLUMNS % 40 == 5)


def put(value, where, dtype=float, gain=1):
    def spoil(image):
        spoiled = image.astype(dtype) * gain
        spoiled[where] = value
        return spoiled

    return spoil, where


def masked(image):
    where = np.broadcast_to(STRIP.T, image.T.shape).T
    return np.ma.array(np.where(where, 255, image), mask=where)


NO_DATA = {
    "NaN strip": put(np.nan, STRIP, np.float32),
    "NaN holes": put(np.nan, HOLES),
    "infinite corners": put(-np.inf, CORNERS),
    "masked array": (masked, STRIP),
}
UNDECLARED = {
    "black frame": put(0, FRAME, np.uint8),
    "black corners": put(0, CORNERS, np.uint16, gain=64),
    "ragged edge": put(0, COLUMNS < 6 + ROWS * 7 % 5, np.uint16, gain=16),
    "-9999 strip": put(-9999, STRIP, np.float32),
    "-32768 corners": put(-32768, CORNERS, np.int16, gain=4),
    "hot pixels, 10 bits": put(65535, SPOTS, np.uint16, gain=4),
    "hot pixels, float": put(1e9, SPOTS, gain=1 / 255),
}
FLAWS = NO_DATA | UNDECLARED

WITH_SEEDS = ["random_walker", "cut_out", "guided_walker", "graph_cut"]
AUTOMATIC = ["statistical_snake", "polygon_snake", "count_objects"]
COLOR_MODELS = ["gaussian_likelihood", "back_project"]
METHODS = [*WITH_SEEDS, *AUTOMATIC, *COLOR_MODELS, "threshold_seeds"]
# These show a simulation, a volume or a student's own function, or segment nothing.
OTHERS = ("Noise", "TinyWalk", "Volume", "LevelSet", "Drawing", "Similarity")
EXPLORERS = [name for name in widgets.__all__ if not name.startswith((*OTHERS, "explore"))]
OPTIONS = {"FeatureCutOutExplorer": {"describe": segtools.texture_features}}


def picture_for(name):
    return GRAY if name in [*AUTOMATIC, "threshold_seeds"] else COLOR


def segment(name, image, seeds=SEEDS):
    """The labels, and the mask of the object."""
    if name in EXPLORERS:
        kind = getattr(widgets, name)
        takes_roi = issubclass(kind, COLOR_EXPLORERS)
        shapes = STROKES[1:] if takes_roi else STROKES if len(kind.label_names) > 1 else ()
        explorer = kind(image, SNAKE_STARTS.get(name, shapes), **OPTIONS.get(name, {}))
        assert explorer.frames and not explorer.error
        return explorer.labels, explorer.mask
    method = getattr(segtools, name)
    if name in COLOR_MODELS:
        scores = method(image, seeds == 2)
        return scores, scores > 0.02
    if name == "threshold_seeds":
        return np.maximum(method(image), 0), method(image) > 0
    result = method(image, seeds) if name in WITH_SEEDS else method(image)
    return result.labels, result.mask


COLOR_EXPLORERS = (
    widgets.GaussianExplorer,
    widgets.BackProjectionExplorer,
    widgets.ColorComparisonExplorer,
)


@functools.cache
def clean_mask(name):
    mask = segment(name, picture_for(name))[1]
    assert mask.any() and not mask.all()
    return mask


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("name", METHODS + EXPLORERS)
def test_the_other_pixels_keep_their_answer(name, flaw):
    spoil, where = FLAWS[flaw]
    labels, mask = segment(name, spoil(picture_for(name)))
    assert iou(mask[~where], clean_mask(name)[~where]) > 0.93
    if flaw in NO_DATA:
        assert not labels[where].any() and not mask[where].any()


@pytest.mark.parametrize("name", WITH_SEEDS)
def test_negative_seeds_mean_no_data(name):
    junk = np.where(STRIP[..., None], NOISE * 1e4, COLOR)
    taken_out = segment(name, junk, np.where(STRIP, -1, SEEDS.astype(int)))
    np.testing.assert_array_equal(taken_out, segment(name, put(np.nan, STRIP)[0](COLOR)))


@pytest.mark.parametrize("count", [2, 4, 7])
@pytest.mark.parametrize("name", [*WITH_SEEDS, "WalkerExplorer", "CutOutExplorer"])
def test_the_last_channel_counts(name, count):
    bands = np.random.default_rng(0).normal(1000, 20, (*SHAPE, count))
    bands[..., -1] += 400 * OBJECT
    assert iou(segment(name, bands.astype(np.uint16))[1], OBJECT) > 0.95


@pytest.mark.parametrize("name", METHODS)
def test_a_turned_or_rescaled_image_gives_the_same_answer(name):
    image = picture_for(name)
    for turn in (np.fliplr, lambda array: array.swapaxes(0, 1)):
        assert iou(turn(segment(name, turn(image), turn(SEEDS))[1]), clean_mask(name)) > 0.99
    if name != "threshold_seeds":  # its defaults are shares of white
        for gain in (1e-7, 1e7):
            assert iou(segment(name, image * gain)[1], clean_mask(name)) > 0.99


@pytest.mark.parametrize("as_file", [False, True])
def test_transparency_survives_the_explorer(as_file):
    file = cutout_png(COLOR, ~HOLES)
    explorer = widgets.CutOutExplorer(file if as_file else segtools.load_image(file), STROKES)
    opacity = segtools.load_image(explorer.download("cut-out")[1], bands=[3])
    assert not opacity[HOLES].any() and iou(opacity > 0, OBJECT & ~HOLES) > 0.9


@pytest.mark.parametrize("name", ["WalkerExplorer", "CutOutExplorer", "SnakeExplorer"])
def test_no_data_stays_exact_when_a_preview_is_enlarged(name, monkeypatch):
    monkeypatch.setattr(getattr(widgets, name), "working_pixels", 1500)
    labels, mask = segment(name, put(np.nan, CORNERS)[0](COLOR))
    assert not labels[CORNERS].any() and not mask[CORNERS].any() and iou(mask, OBJECT) > 0.85
