"""Seeds, weights and the whole call, under the input rules."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from skimage import data, segmentation

import segtools as st
from segtools.walker.grid import solve_grid

GRAY, COLOR = data.camera()[::6, ::6], data.astronaut()[::7, ::6]
HUGE = np.broadcast_to(np.arange(6000) == 0, (6000, 6000)).view(np.uint8)
STORAGE = {
    "uint16": lambda image: image.astype(np.uint16) * 257,
    "int64": lambda image: image.astype(np.int64),
    "float16": lambda image: (image / 255).astype(np.float16),
    "float32 to 1": lambda image: (image / 255).astype(np.float32),
    "float32 to 255": lambda image: image.astype(np.float32),
    "float64 to 1": lambda image: image / 255,
    "column-major": np.asfortranarray,
    "read-only": lambda image: np.broadcast_to(image, image.shape),
}
both_solvers = pytest.mark.parametrize("side", [12, 50])


def strokes(image):
    seeds = np.zeros(image.shape[:2], int)
    seeds[1, 2:-2], seeds[len(seeds) // 2 : -2, 4] = 1, 2
    return seeds


def test_weights_follow_their_formula():
    image = np.random.default_rng(0).random((700, 450, 3))
    squares = [np.square(np.diff(image, axis=axis)).sum(axis=2) for axis in (0, 1)]
    mean = np.concatenate(squares, axis=None).mean()
    for found, square in zip(st.edge_weights(image, beta=7), squares, strict=True):
        np.testing.assert_allclose(found, np.exp(-7 * square / mean) + 1e-10, rtol=2e-5)


@pytest.mark.parametrize(
    "image",
    [
        GRAY * 1e300,
        GRAY * 1e-300,
        GRAY + 1e12,
        -1.0 * GRAY,
        GRAY * np.float32(1e36),
        np.dstack([GRAY] * 3),
    ],
)
def test_weights_ignore_units_and_offset(image):
    np.testing.assert_allclose(st.edge_weights(image)[0], st.edge_weights(GRAY)[0], rtol=1e-3)


@pytest.mark.parametrize("image", [GRAY, COLOR])
@pytest.mark.parametrize("store", STORAGE.values(), ids=STORAGE)
def test_storage_does_not_matter(image, store):
    np.testing.assert_array_equal(st.threshold_seeds(store(image)), st.threshold_seeds(image))
    seeds = strokes(image)
    found, expected = (
        st.random_walker(store(image), np.asfortranarray(seeds)),
        st.random_walker(image, seeds),
    )
    np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=1e-4)
    np.testing.assert_array_equal(found.labels, expected.labels)


def test_thresholds_are_strict_and_in_the_image_units():
    row = np.array([[74, 75, 110, 111]], np.uint8)
    for image in (row, np.dstack([row] * 3), row / np.float32(255)):
        assert st.threshold_seeds(image).tolist() == [[1, 0, 0, 2]]
    assert st.threshold_seeds(row - 100.0, -25, -25).tolist() == [[1, 0, 2, 2]]
    assert not st.threshold_seeds(row.astype(np.float32), -1e300, 1e300).any()
    with pytest.raises(ValueError, match="low is 200 and high is 110"):
        st.threshold_seeds(row, low=200)


def test_agrees_with_scikit_image_under_the_same_weights():
    image, seeds, beta = GRAY / 255, strokes(GRAY), 2
    mean = np.concatenate([np.diff(image, axis=axis) ** 2 for axis in (0, 1)], axis=None).mean()
    theirs = segmentation.random_walker(
        image, seeds, beta * 10 * image.std() / mean, mode="bf", return_full_prob=True
    )
    ours = st.random_walker(image, seeds, beta=beta)
    np.testing.assert_allclose(ours.probabilities, theirs, atol=1e-5)
    np.testing.assert_array_equal(ours.labels, theirs.argmax(axis=0) + 1)


@pytest.mark.parametrize("beta", [0, 5, 1e3, 1e300])
def test_both_solvers_agree_at_any_beta(beta):
    image = data.camera()[100:132, 150:182]
    seeds = strokes(image)
    textbook = st.random_walker(image, seeds, beta=beta).probabilities
    fast = solve_grid(*st.edge_weights(image, beta=beta), seeds, 2)
    np.testing.assert_allclose(fast, textbook, atol=2e-6)
    np.testing.assert_allclose(fast.sum(axis=0), 1, atol=1e-6)


@both_solvers
@pytest.mark.parametrize("values", [(3, 7), (1, 2**40), (2, 255)])
def test_labels_come_back_as_given(side, values):
    image = GRAY[:side, :side]
    names = np.array([0, *values])
    seeds = names[strokes(image)]
    result = st.random_walker(image, seeds)
    np.testing.assert_array_equal(seeds, names[strokes(image)])
    np.testing.assert_array_equal(
        result.labels, names[st.random_walker(image, strokes(image)).labels]
    )
    assert result.label_values.tolist() == list(values)


@both_solvers
@pytest.mark.parametrize("mask", [-1, -(2**32)])
def test_an_area_cut_off_by_masking_gets_no_label(side, mask):
    seeds = np.zeros((side, side), np.int64)
    seeds[0], seeds[4], seeds[6] = 1, 2, mask
    result = st.random_walker(np.ones((side, side)), seeds)
    np.testing.assert_allclose(
        result.probabilities[1, :6, 3], [0, 0.25, 0.5, 0.75, 1, 1], atol=1e-6
    )
    np.testing.assert_allclose(result.uncertainty[:6, 3], [0, 0.5, 1, 0.5, 0, 0], atol=1e-5)
    for plane in (result.labels, result.uncertainty, *result.probabilities):
        assert not plane[6:].any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2000, 1), (40, 40)])
def test_one_label_and_all_seeded(shape):
    image, seeds = np.zeros(shape), np.zeros(shape, np.uint8)
    seeds[0, 0] = 4
    for marks in (seeds, np.full(shape, 4)):
        result = st.random_walker(image, marks)
        np.testing.assert_array_equal(result.probabilities, np.ones((1, *shape)))
        np.testing.assert_array_equal(result.labels, np.full(shape, 4))
    assert result._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("image", "seeds", "beta", "cause"),
    [
        (GRAY, 0 * GRAY, 5, "no seeds"),
        (GRAY, strokes(COLOR), 5, "shapes differ"),
        (GRAY * np.nan, strokes(GRAY), 5, "NaN"),
        (np.stack([GRAY] * 2), strokes(GRAY), 5, "stack"),
        (GRAY, strokes(GRAY), -1, "beta must be at least 0"),
        (GRAY, np.arange(GRAY.size).reshape(GRAY.shape), 5, "fewer labels"),
        (HUGE, HUGE, 5, "25 megapixels. Downscale"),
    ],
)
def test_bad_input_is_named(image, seeds, beta, cause):
    with pytest.raises(ValueError, match=cause):
        st.random_walker(image, seeds, beta=beta)


def test_threads_get_the_same_answer():
    image = data.coins()
    with ThreadPoolExecutor(4) as pool:
        first, *rest = pool.map(st.random_walker, [image] * 4, [strokes(image)] * 4)
    for result in rest:
        np.testing.assert_array_equal(result.probabilities, first.probabilities)


def test_a_small_image_compiles_nothing():
    script = (
        "import numpy as np, segtools.walker.dissection as d, segtools as st;"
        "st.random_walker(np.eye(32), np.eye(32)); assert not d.dissect.signatures"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_black_and_white():
    assert st.black_and_white([[0, 1, 2]]).tolist() == [[0, 0, 255]]
    assert st.black_and_white([[3, 7]]).tolist() == [[0, 255]]
    assert st.black_and_white([[1, 1]]).tolist() == [[0, 0]]
    assert st.black_and_white([[False, True]]).tolist() == [[0, 255]]


def test_the_count_score_ignores_position():
    assert st.white_count_error([[255, 0, 0, 0]], [[255, 255, 255, 0]]) == 0.5
    assert st.white_count_error([[255, 0]], [[0, 255]]) == 0
