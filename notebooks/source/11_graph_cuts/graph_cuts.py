"""Checks for lesson 11."""

import numpy as np
from scipy.sparse import csgraph, csr_array

from segtools.exercises.checker import FunctionExercise


def _length(mask: np.ndarray, axes: tuple[int, ...] = (0, 1)) -> int:
    return sum(int(np.diff(mask, axis=axis).sum()) for axis in axes)


def _data(mask: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> float:
    return np.where(mask, inside, outside).sum()


energy = FunctionExercise(
    solution=lambda mask, a, b, weight: _data(mask, a, b) + weight * _length(mask),
    random_case=lambda rng: (rng.random((3, 4)) < 0.5, *rng.integers(0, 9, (2, 3, 4)), 2.5),
    numpy_alone=True,
    hints=(
        "np.where(mask, as_object, as_background) is what each pixel pays.",
        "mask[1:] != mask[:-1] is True for each pair, one above the other, that differs.",
        "Count those, and the same along the rows. Multiply by the smoothness, and add.",
    ),
    mistakes={
        "The two costs are swapped. A True pixel pays as_object.": (
            lambda mask, a, b, weight: _data(mask, b, a) + weight * _length(mask)
        ),
        "Each pair of neighbors is counted twice.": (
            lambda mask, a, b, weight: _data(mask, a, b) + 2 * weight * _length(mask)
        ),
        "The pairs that lie side by side are missing.": (
            lambda mask, a, b, weight: _data(mask, a, b) + weight * _length(mask, (0,))
        ),
    },
    praise="Scoring one mask is easy. The cut finds the best of them all.",
)


def _network(rng: np.random.Generator, density: float = 0.45) -> np.ndarray:
    nodes = int(rng.integers(5, 9))
    links = (rng.random((nodes, nodes)) < density) & ~np.eye(nodes, dtype=bool)
    return links * rng.integers(1, 9, (nodes, nodes))


def _flow(capacity: np.ndarray) -> np.ndarray:
    graph = csr_array(capacity.astype(np.int32))
    return csgraph.maximum_flow(graph, 0, len(capacity) - 1).flow.toarray()


def _reached(room: np.ndarray) -> np.ndarray:
    return np.isfinite(csgraph.shortest_path(csr_array(room > 0), indices=0))


source_side = FunctionExercise(
    solution=lambda capacity, flow: _reached(capacity - flow),
    random_case=lambda rng: (capacity := _network(rng), _flow(capacity)),
    numpy_alone=True,
    hints=(
        "room = capacity - flow. You can step from i to j where room[i, j] > 0.",
        "Start with only node 0 reached, and add each node that a reached one can step to.",
        "Repeat reached = reached | (room[reached] > 0).any(axis=0), once for each node.",
    ),
    mistakes={
        "That walks through full links too. Subtract the flow.": lambda c, f: _reached(c),
        "That is the sink's side.": lambda c, f: ~_reached(c - f),
        "That takes only one step from the source. Go on from the nodes that you reach.": (
            lambda c, f: (c[0] > f[0]) | (np.arange(len(c)) == 0)
        ),
    },
    praise="For an image, that Boolean array is the mask.",
)


def _crossing() -> np.ndarray:
    """The shortest path, 0-1-2-7, blocks both longer ones until its middle link is undone."""
    capacity = np.zeros((8, 8), int)
    capacity[[0, 1, 2, 0, 3, 4, 1, 5, 6], [1, 2, 7, 3, 4, 2, 5, 6, 7]] = 1
    return capacity


def _without_undoing(capacity: np.ndarray) -> int:
    room, total = capacity.copy(), 0
    while (before := csgraph.breadth_first_order(csr_array(room), 0)[1])[-1] >= 0:
        path = [len(room) - 1]
        while path[0]:
            path.insert(0, before[path[0]])
        total += (amount := room[path[:-1], path[1:]].min())
        room[path[:-1], path[1:]] -= amount
    return total


max_flow = FunctionExercise(
    solution=lambda capacity: _flow(capacity)[0].sum(),
    cases=lambda: [(_crossing(),)],
    random_case=lambda rng: (_network(rng),),
    numpy_alone=True,
    hints=(
        "Keep room = capacity.copy(). Search from node 0 along links with room, and note for "
        "each node the one that you came from.",
        "If the sink was reached, follow those notes back. Send the least room on the way.",
        "For each link i → j of the path, room[i, j] -= amount and room[j, i] += amount.",
    ),
    mistakes={
        "Flow that was sent can never be taken back. Add the amount to the reverse link's room.": (
            _without_undoing
        ),
        "That is all that could leave the source, but less may arrive.": lambda c: c[0].sum(),
    },
    praise="With a breadth-first search, this is the algorithm of Edmonds and Karp.",
)
