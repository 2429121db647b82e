"""The minimum cut of a grid is SciPy's, however many coarser grids start it off."""

from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from segtools.fast.cuts import grid


def scipys_inside(down, across, gains):
    """All pixels but those that can still reach the sink, once the flow is at its maximum."""
    n, pixels = gains.size, np.arange(gains.size).reshape(gains.shape)
    capacities = np.zeros((n + 2, n + 2), np.int32)
    capacities[pixels[:-1], pixels[1:]], capacities[pixels[:, :-1], pixels[:, 1:]] = down, across
    capacities += capacities.T
    terminal = gains.ravel().clip(-1000, 1000)
    capacities[n, :n], capacities[:n, n + 1] = terminal.clip(0), (-terminal).clip(0)
    room = capacities - maximum_flow(sparse.csr_array(capacities), n, n + 1).flow.toarray()
    reaching = breadth_first_order(sparse.csr_array(room.T), n + 1, return_predecessors=False)
    return ~np.isin(pixels, reaching)


@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    shape=st.tuples(st.integers(2, 23), st.integers(1, 23)),
    smallest=st.sampled_from([1, 4, 64]),
    evidence=st.sampled_from([0, 1, 4, 40]),
)
def test_grid_cut_is_exact_with_ties_inside(seed, shape, smallest, evidence):
    rng, (rows, columns) = np.random.default_rng(seed), shape
    down, across = (
        rng.integers(0, 17, size) for size in [(rows - 1, columns), (rows, columns - 1)]
    )
    down[0, 0] = 16  # a power of two, so that the solver's rounding changes nothing
    gains = rng.integers(-evidence, evidence + 1, shape).astype(float)
    gains.flat[rng.integers(gains.size, size=12)] = [np.inf, -np.inf] * 6
    with mock.patch.object(grid, "SMALLEST_SIDE", smallest):
        found = grid.grid_cut(down.astype(np.float32), across.astype(np.float32), gains)
    np.testing.assert_array_equal(found, scipys_inside(down, across, gains))
