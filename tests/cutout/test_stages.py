import numpy as np
import pytest
from skimage import data

from segtools import color_posterior, guided_walker, keep_connected, whitened_colors
from segtools.cutout.colors import RIDGE
from segtools.cutout.graph import CONTRAST, TRUST
from segtools.fast.cutout.tiles import tiles


@pytest.fixture(scope="module")
def problem():
    seeds = np.zeros((16, 20), int)
    seeds[0, :6], seeds[8, 8:11], seeds[15, 15:] = 2, 5, 9
    return data.coffee()[::25, ::30], seeds


def neighbor_steps(colors):
    return np.vstack([np.diff(colors, axis=axis).reshape(-1, 3) for axis in (0, 1)])


def test_whitening_decorrelates_the_steps_between_neighbors(problem):
    before, after = (
        neighbor_steps(np.sqrt(problem[0] / 255)),
        neighbor_steps(whitened_colors(problem[0])),
    )
    variances = np.linalg.eigvalsh(before.T @ before)
    shares = variances / (variances + RIDGE * variances.max())
    assert np.allclose(after.T @ after / len(after), np.diag(shares / shares.sum()), atol=1e-4)


def test_seen_colors_go_to_their_label_and_unseen_ones_to_none():
    image = np.array([(200, 0, 0), (0, 200, 0), (0, 0, 200)], np.uint8).repeat(10, 0)[None]
    seeds = np.zeros((1, 30), int)
    seeds[0, 0], seeds[0, 10:19] = 1, 2
    assert np.allclose(color_posterior(image, seeds)[0, 0, 9::10], [1, 0, 0.5], atol=0.01)


def test_a_longer_stroke_has_no_more_say():
    seeds = np.repeat([1, 2], [1, 29])[None]
    assert np.allclose(color_posterior(np.full((1, 30, 3), 90), seeds), 0.5)


@pytest.mark.parametrize("trust", [0, 1, 100])
def test_the_guided_walker_solves_its_linear_system(problem, trust):
    image, seeds = problem
    colors = whitened_colors(image).reshape(-1, 3).astype(float)
    places = np.indices(seeds.shape).reshape(2, -1).T
    are_neighbors = np.abs(places[:, None] - places).sum(axis=2) == 1
    weights = are_neighbors / (1 + np.square(colors[:, None] - colors).sum(axis=2) / CONTRAST) ** 2
    tie = trust * TRUST / seeds.size
    matrix = np.diag(weights.sum(axis=1) + tie) - weights
    right = tie * color_posterior(image, seeds).reshape(3, -1).T
    marked = seeds.ravel() > 0
    matrix[marked] = np.eye(seeds.size)[marked]
    right[marked] = seeds.ravel()[marked, None] == [2, 5, 9]
    expected = np.linalg.solve(matrix, right).T.reshape(3, *seeds.shape)
    assert np.allclose(guided_walker(image, seeds, trust=trust).probabilities, expected, atol=1e-4)


def test_negative_trust_is_refused(problem):
    with pytest.raises(ValueError, match="trust must be at least 0"):
        guided_walker(*problem, trust=-1)


def test_only_pieces_with_their_own_seed_are_kept():
    labels = [[1, 1, 7, 7, 1, 7, 7, 7]]
    seeds = [[1, 0, 0, 1, 0, 7, -1, 0]]
    assert keep_connected(labels, seeds).tolist() == [[1, 1, 0, 0, 0, 7, 0, 0]]


@pytest.mark.parametrize("shape", [(1, 1), (1, 50_000), (700, 3), (321, 481)])
def test_tiles_cover_each_pixel_once(shape):
    covered = np.zeros(shape, int)
    for tile in tiles(shape):
        covered[tile] += 1
    assert np.all(covered == 1)
