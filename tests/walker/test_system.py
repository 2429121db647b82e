"""The textbook stages, on graphs small enough to work out on paper."""

import numpy as np
import pytest
from scipy import sparse

import segtools as st

# A triangle 0-1-2 with a tail 2-3.
GRAPH = np.array([[0, 1, 2, 0], [1, 0, 3, 0], [2, 3, 0, 4], [0, 0, 4, 0]])


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, sparse.csr_array, sparse.coo_matrix])
def test_blocks_and_solution(form):
    graph = form(GRAPH)
    np.testing.assert_array_equal(st.laplacian(graph).toarray(), np.diag([3, 4, 9, 4]) - GRAPH)
    system = st.walker_system(graph, [7, 0, 0, 3])
    np.testing.assert_array_equal(system.L_u.toarray(), [[4, -3], [-3, 9]])
    np.testing.assert_array_equal(system.B.toarray(), [[-1, -2], [0, -4]])
    np.testing.assert_array_equal(system.M, [[0, 1], [1, 0]])
    assert system.label_values.tolist() == [3, 7]
    np.testing.assert_allclose(st.solve_system(system), np.array([[12, 15], [16, 11]]) / 27)


def test_steps_are_directed_and_leave_the_graph_alone():
    graph = sparse.csr_array(GRAPH.astype(float))
    steps = st.step_probabilities(graph).toarray()
    np.testing.assert_allclose(steps, GRAPH / GRAPH.sum(axis=1, keepdims=True))
    np.testing.assert_array_equal(graph.toarray(), GRAPH)
    assert not st.step_probabilities(np.zeros((2, 2))).toarray().any()


def test_masking_cuts_the_tail_off():
    found = st.graph_probabilities(GRAPH, [1, 0, -1, 0])
    np.testing.assert_array_equal(found, [[1, 1, 0, 0]])


def test_grid_nodes_are_numbered_row_by_row():
    graph = st.grid_graph([[1, 2]], [[3], [4]]).toarray()
    np.testing.assert_array_equal(graph, [[0, 3, 1, 0], [3, 0, 0, 2], [1, 0, 0, 4], [0, 2, 4, 0]])


@pytest.mark.parametrize(
    ("graph", "seeds", "cause"),
    [
        (np.ones((3, 4)), [1, 0, 0], "square"),
        (np.triu(GRAPH), [1, 0, 0, 2], "symmetric"),
        (-GRAPH, [1, 0, 0, 2], "negative"),
        (GRAPH * np.nan, [1, 0, 0, 2], "NaN"),
        (GRAPH, [1, 0, 2], "4 nodes"),
        (GRAPH, [0, 0, 0, 0], "no seeds"),
        ([[0, 1e-30, 0], [1e-30, 0, 1], [0, 1, 0]], [1, 0, 0], "too uneven"),
    ],
)
def test_bad_graphs_are_named(graph, seeds, cause):
    with pytest.raises(ValueError, match=cause):
        st.graph_probabilities(graph, seeds)


def test_stored_zeros_and_repeated_entries_are_read_but_not_tidied():
    graph = sparse.csr_array(([1.0, 0, 2, 3, 0], [1, 2, 1, 0, 0], [0, 3, 4, 5]), shape=(3, 3))
    assert st.laplacian(graph).toarray().tolist() == [[3, -3, 0], [-3, 3, 0], [0, 0, 0]]
    assert st.walker_system(graph, [1, 0, 0]).unmarked.tolist() == [1]
    assert graph.data.tolist() == [1, 0, 2, 3, 0]
