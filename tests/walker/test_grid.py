"""The fast solver against closed forms, dense elimination in float64 and the textbook solve."""

import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segtools import graph_probabilities, grid_graph, random_walker
from segtools.fast.walker import grid, steps
from segtools.fast.walker.grid import solve_grid
from segtools.walker.segment import repeated_walker


def random_problem(rng, shape, n_classes, seeded, masked, decades):
    rows, columns = shape
    down, across = (
        (10 ** -rng.uniform(0, decades, size)).astype(np.float32)
        for size in [(rows - 1, columns), (rows, columns - 1)]
    )
    classes = rng.integers(1, n_classes + 1, shape) * (rng.random(shape) < seeded)
    classes[rng.random(shape) < masked] = -1
    return down, across, classes.astype(np.int32)


def dense_answer(down, across, classes, n_classes, priors):
    """Remove one pixel at a time from the full matrix of weights, in reading order."""
    flat = classes.ravel()
    answer = (flat[:, None] == np.arange(1, n_classes + 1)).astype(float)
    unknown = np.flatnonzero(flat == 0)
    n = len(unknown)
    rows = grid_graph(down, across).toarray()[unknown]
    edges = np.hstack([rows[:, unknown], rows @ answer + priors.reshape(n_classes, -1).T[unknown]])
    for k in range(n):
        edges[k, k + 1 :] /= edges[k, k + 1 :].sum() or 1
        edges[k + 1 :, k + 1 :] += np.outer(edges[k + 1 :, k], edges[k, k + 1 :])
    chances = np.vstack([np.zeros((n, n_classes)), np.eye(n_classes)])
    for k in reversed(range(n)):
        chances[k] = edges[k, k + 1 :] @ chances[k + 1 :]
    answer[unknown] = chances[:n]
    return answer.T.reshape(n_classes, *classes.shape)


@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    shape=st.sampled_from([(1, 1), (1, 150), (150, 1), (2, 90), (70, 3)])
    | st.tuples(st.integers(1, 18), st.integers(1, 18)),
    n_classes=st.sampled_from([1, 2, 3, 19]),
    seeded=st.sampled_from([0.02, 0.3, 0, 0.9]),
    masked=st.sampled_from([0, 0.1, 0.45]),
    decades=st.sampled_from([0, 3, 10, 20]),
    unit=st.sampled_from([1, 1e-15, 1e30]),
    with_priors=st.booleans(),
    tile=st.sampled_from([512, 64, 32]),
    most_kept=st.sampled_from([10**6, 0]),
)
def test_odd_grids_match_dense_elimination(
    seed, shape, n_classes, seeded, masked, decades, unit, with_priors, tile, most_kept
):
    rng = np.random.default_rng(seed)
    down, across, classes = random_problem(rng, shape, n_classes, seeded, masked, decades)
    down[rng.random(down.shape) < masked] = 0
    size = (n_classes, *shape)
    priors = with_priors * 10 ** -rng.uniform(0, decades, size) * (rng.random(size) < 0.2)
    with mock.patch.multiple(grid, TILE=tile, MOST_KEPT=most_kept):
        found = solve_grid(
            down * unit, across * unit, classes, n_classes, priors * unit if with_priors else None
        )
    assert found.dtype == np.float32
    assert 0 <= found.min() <= found.max() <= 1
    expected = dense_answer(down, across, classes, n_classes, priors)
    np.testing.assert_allclose(found, expected, atol=2e-6, rtol=0)


@pytest.mark.parametrize(
    ("shape", "seeded", "masked"),
    [
        ((181, 203), 0.001, 0),
        ((130, 257), 0.01, 0.3),
        ((5, 9000), 0.001, 0),
        ((400, 390), 0.8, 0.05),
    ],
)
def test_large_grids_match_the_textbook_solve(shape, seeded, masked):
    down, across, classes = random_problem(np.random.default_rng(0), shape, 3, seeded, masked, 6)
    expected = graph_probabilities(grid_graph(down, across), classes)
    np.testing.assert_allclose(solve_grid(down, across, classes, 3), expected, atol=2e-6, rtol=0)


def test_kernels_stay_within_their_arrays(tmp_path):
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qx",
        Path(__file__).parent,
        "-k",
        "odd_grids or random_volumes",
    ]
    run = subprocess.run(command, env=checked, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_runs_as_plain_python():
    plain = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    script = (
        "import numpy as np, segtools as st\n"
        "for shape in [(19, 23), (6, 7, 8)]:\n"
        "    rng = np.random.default_rng(0)\n"
        "    image, seeds = rng.random(shape), rng.choice([-1, 1, 2, *[0] * 12], shape)\n"
        "    found = st.random_walker(image, seeds)\n"
        "    weights = st.edge_weights(found.image, spacing=np.ones(len(shape)))\n"
        "    exact = st.graph_probabilities(st.grid_graph(*weights), seeds)\n"
        "    assert np.abs(found.probabilities - exact).max() < 1e-4\n"
    )
    subprocess.run([sys.executable, "-W", "error", "-c", script], env=plain, check=True)


def test_probability_falls_linearly_between_two_walls():
    classes = np.zeros((300, 401), np.int32)
    classes[:, 0], classes[:, -1] = 1, 2
    found = solve_grid(np.ones((299, 401)), np.ones((300, 400)), classes, 2)
    assert np.abs(found[1] - np.linspace(0, 1, 401)).max() < 2e-6


def test_a_long_chain_is_a_voltage_divider():
    resistances = 10 ** np.random.default_rng(1).uniform(0, 10, 200_000)
    classes = np.zeros((1, 200_001), np.int32)
    classes[0, [0, -1]] = 1, 2
    found = solve_grid(np.ones((0, 200_001)), 1 / resistances[None], classes, 2)
    assert np.abs(found[1, 0, 1:] - resistances.cumsum() / resistances.sum()).max() < 2e-6


def test_the_answer_does_not_depend_on_the_tiling():
    problem = random_problem(np.random.default_rng(2), (150, 170), 2, 0.001, 0.1, 10)
    with mock.patch.multiple(grid, TILE=32, MOST_KEPT=0, WORTH_THREADS=0):
        in_small_tiles = solve_grid(*problem, 2)
    np.testing.assert_array_equal(solve_grid(*problem, 2), in_small_tiles)


@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
def test_reusing_earlier_work_changes_no_bit(seed):
    rng = np.random.default_rng(seed)
    image = np.where(rng.random((60, 75)) < 0.02, np.nan, rng.random((60, 75)))
    seeds = rng.integers(1, 4, image.shape) * (rng.random(image.shape) < 0.003)
    image[0, 0] = 0.5
    walk = repeated_walker(image, 20)
    with mock.patch.object(grid, "TILE", 32):
        for _ in range(8):  # paint or erase; now and then a whole label goes
            (top, left), (tall, wide) = rng.integers(seeds.shape), rng.integers(1, 6, 2)
            seeds[top : top + tall, left : left + wide] = rng.integers(5)
            seeds[seeds == rng.integers(1, 12)], seeds[0, 0] = 0, 3
            found, expected = walk(seeds), random_walker(image, seeds, beta=20)
            np.testing.assert_array_equal(found.probabilities, expected.probabilities)
            np.testing.assert_array_equal(found.labels, expected.labels)


def test_a_new_seed_redoes_one_box_of_each_size():
    walk = repeated_walker(np.random.default_rng(0).random((90, 90)), 20)
    seeds = np.zeros((90, 90), int)
    seeds[0], seeds[-1] = 1, 2
    removals = mock.Mock(wraps=steps.remove_pixels)
    with mock.patch.multiple(grid, TILE=32, remove_pixels=removals):
        walk(seeds)
        first, seeds[30, 21] = removals.call_count, 1
        walk(seeds)
    sizes = [call.args[1][2:] for call in removals.call_args_list[first:]]
    assert first > 50 and len(set(sizes)) == len(sizes) > 0


@pytest.mark.parametrize("tile", [32, 512])
def test_large_fronts_give_the_same_answer_as_products_of_matrices(tile):
    problem = random_problem(np.random.default_rng(2), (90, 110), 3, 0.001, 0.1, 10)
    with mock.patch.multiple(steps, WORTH_BLAS=0, STRIP=32), mock.patch.object(grid, "TILE", tile):
        by_products = solve_grid(*problem, 3)
    np.testing.assert_allclose(by_products, solve_grid(*problem, 3), atol=2e-6, rtol=0)


def test_inconsistent_arguments_never_reach_the_kernels():
    down, across, classes = random_problem(np.random.default_rng(3), (5, 6), 2, 0.5, 0, 1)
    for arguments in [
        (across, down, classes, 2),
        (down, across, classes, 1),
        (down, across, classes, 2, np.ones((3, 5, 6))),
    ]:
        with pytest.raises(ValueError, match="one grid"):
            solve_grid(*arguments)
    for bad in (-1, np.nan, np.inf):
        with pytest.raises(ValueError, match="negative, NaN or infinite"):
            solve_grid(down, across * bad, classes, 2)
