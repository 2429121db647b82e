"""Simulated walks against the solved system and the gambler's ruin."""

import numpy as np
import pytest

import segtools as st

IMAGE = np.random.default_rng(0).random((4, 5))
SEEDS = np.array([[3, 0, 0, 0, 0], [0, 0, -1, 0, 0], [0, 0, 0, 0, 0], [9, 0, 0, 0, 7]])


def corridor(length):
    seeds = np.zeros((1, length + 1), int)
    seeds[0, [0, -1]] = 1, 2
    return np.zeros(seeds.shape), seeds


def test_arrivals_converge_to_the_probabilities():
    arrivals = st.count_arrivals(IMAGE, SEEDS, walkers=5000, beta=1, rng=0)
    exact = st.random_walker(IMAGE, SEEDS, beta=1)
    assert not arrivals.unfinished.any()
    assert np.abs(arrivals.shares - exact.probabilities).max() < 4 * 0.5 / np.sqrt(5000)
    clear = exact.uncertainty < 0.9
    np.testing.assert_array_equal(arrivals.labels[clear], exact.labels[clear])
    assert arrivals._repr_png_().startswith(b"\x89PNG")


def test_paths_step_between_neighbors_until_the_first_seed():
    walks = st.release_walkers(IMAGE, SEEDS, (1, 3), beta=1, rng=1)
    assert walks.counts.sum() == len(walks.paths) == 50
    for path, label, steps in zip(walks.paths, walks.arrivals, walks.steps, strict=True):
        assert path[0].tolist() == [1, 3]
        assert np.all(np.abs(np.diff(path, axis=0)).sum(axis=1) == 1)
        assert SEEDS[path[:, 0], path[:, 1]].tolist() == [0] * steps + [label]
    again = st.release_walkers(IMAGE, SEEDS, (1, 3), beta=1, rng=1)
    np.testing.assert_array_equal(again.steps, walks.steps)
    assert walks._repr_png_().startswith(b"\x89PNG")


def test_the_gamblers_ruin_with_thinned_paths():
    walks = st.release_walkers(*corridor(100), (0, 30), walkers=4000, rng=2)
    assert walks.counts[1] / 4000 == pytest.approx(0.3, abs=0.03)
    assert walks.steps.mean() == pytest.approx(30 * 70, rel=0.06)
    assert len(walks.paths) == 1000
    for path, label, steps in zip(walks.paths, walks.arrivals, walks.steps, strict=False):
        assert min(steps + 1, 500) <= len(path) <= 1000
        assert path[[0, -1], 1].tolist() == [30, 100 * (label - 1)]


def test_long_walks_are_stopped_and_reported():
    walks = st.release_walkers(*corridor(100), (0, 50), walkers=5, max_steps=20)
    assert walks.unfinished == 5
    assert "5 were stopped after 20 steps" in repr(walks)


def test_a_walker_on_a_seed_or_walled_in_does_not_move():
    image, seeds = np.zeros((1, 3)), [[4, -1, 0]]
    for column, label in [(0, 4), (2, 0)]:
        walks = st.release_walkers(image, seeds, (0, column), walkers=1)
        assert (walks.arrivals[0], walks.steps[0]) == (label, 0)
        assert walks.paths[0].tolist() == [[0, column]]


@pytest.mark.parametrize(
    ("start", "cause"), [((1, 2), "masked"), ((4, 0), "row"), ((0, -1), "column"), (3, "pair")]
)
def test_bad_starts_are_named(start, cause):
    with pytest.raises(ValueError, match=cause):
        st.release_walkers(IMAGE, SEEDS, start)


def test_too_many_walkers_are_refused():
    with pytest.raises(ValueError, match="fewer walkers"):
        st.count_arrivals(IMAGE, SEEDS, walkers=10**9)
