"""The iterative solver, for volumes: conjugate gradients with a multigrid preconditioner.

A direct solve of N voxels takes N² operations. Here a step takes N, and about twenty are enough.
Averaging each node with its neighbors quickly removes the rough part of an error, but hardly moves
the smooth part. That part is found on a smaller graph of merged nodes, in the same way.
"""

import threading
from collections.abc import Callable, Iterator
from types import ModuleType

import numpy as np

from segtools.fast.pieces import seeded_pieces
from segtools.fast.progress import progress
from segtools.fast.threads import in_parallel
from segtools.fast.walker import sweeps, voxel_sweeps
from segtools.fast.walker.coarsening import Graph, coarsen

# A small residual would not do as a sign of a small error: a nearly isolated island can be quite
# wrong and leave almost none. The preconditioner sees each island as a node, and its correction
# estimates the error itself, at every voxel. It underrates a very smooth error, but then the move
# that follows is the larger. The solver stops when both are below this.
LARGEST_CORRECTION = 1e-5
MOST_STEPS = 1000
SMALLEST = 100  # nodes; a graph with no more than this is solved exactly
CHEAP = 12  # a graph gets two steps if it has this many times fewer edges than the last that did
SIDE_BY_SIDE = 35_000_000  # labels solved at once × voxels, to bound the memory


def solve_volume(
    weights: tuple[np.ndarray, ...], classes: np.ndarray, n_classes: int
) -> np.ndarray:
    """Like `solve_grid`, for the three arrays of a volume's `edge_weights`."""
    unknown = classes == 0
    if classes.min() < 0:  # masking may cut voxels off from all seeds
        unknown &= seeded_pieces(classes >= 0, classes > 0)
    touching, met, strengths = _edges_to_seeds(weights, unknown, classes)
    probabilities = np.empty((n_classes, *classes.shape), np.float32)
    for label, plane in enumerate(probabilities, start=1):
        np.equal(classes, label, out=plane)
    stopped = threading.Event()

    def padded_sums(values: np.ndarray) -> np.ndarray:
        """The sum over each voxel's edges to seeds, with a plane of padding at either end."""
        sums = np.bincount(touching + classes[0].size, values, classes.size + 2 * classes[0].size)
        return sums.astype(float, copy=False).reshape(-1, *classes.shape[1:])

    def solve(label: int) -> None:
        inflow = padded_sums(strengths * (met == label))
        for step, (x, is_settled) in enumerate(finest.conjugate_gradients(inflow.ravel())):
            advance()
            if stopped.is_set() or is_settled():
                probabilities[label - 1] += np.clip(x, 0, 1, out=x).reshape(inflow.shape)[1:-1]
                return
            if step == MOST_STEPS:
                raise ArithmeticError("The solver did not converge. Try a lower beta.")

    with progress("Random walker") as advance:
        finest = _finest_level(weights, unknown, padded_sums(strengths))
        at_once = max(1, SIDE_BY_SIDE // classes.size)
        try:
            for first in range(1, n_classes, at_once):
                in_parallel(solve, range(first, min(first + at_once, n_classes)))
        finally:
            stopped.set()  # after an interrupt, the other threads must not run on

    # The last label needs no solve, as the probabilities add up to 1.
    others = probabilities[:-1].sum(axis=0)
    np.copyto(probabilities[-1], 1 - np.minimum(others, 1), where=unknown)
    probabilities /= np.maximum(others, 1, out=others)
    return probabilities


class Level:
    """A graph, and the chain of ever smaller ones that helps to solve its L x = b."""

    def __init__(self, graph: Graph, edges_above: int = 0) -> None:
        degrees, edges = graph.degrees(), len(graph.weights)
        self.passes: ModuleType = sweeps
        self.edges: tuple[object, ...] = graph[:3]  # in the form that `passes` take
        self.leaks, self.coarser = graph.leaks, None
        self.takes_two_steps = CHEAP * edges <= edges_above
        if len(degrees) <= SMALLEST:
            self.inverse = _inverse_laplacian(graph)
        else:
            self.groups, merged = coarsen(graph, degrees)
            self.inverse_degrees = np.reciprocal(degrees, out=degrees)
            self.coarser = Level(merged, edges if self.takes_two_steps else edges_above or edges)

    def conjugate_gradients(self, b: np.ndarray) -> Iterator[tuple[np.ndarray, Callable[[], bool]]]:
        """Ever better x, each with a test of whether it is good enough. Overwrites b."""
        x, p, Lp, z = np.zeros((4, len(b)))
        energy = length = 0.0

        def is_settled() -> bool:
            return _is_tiny(z) and _is_tiny(length * p)

        while True:
            self._estimate(b, z)
            slope = sweeps.turn(z, b, p, Lp, energy)
            energy = self.passes.multiply(self.edges, self.leaks, p, Lp)
            length = slope / energy if energy > 0 else 0.0
            sweeps.move(length, p, Lp, x, b)
            yield x, is_settled

    def _estimate(self, b: np.ndarray, x: np.ndarray) -> None:
        """Fill x with a rough solution: smooth, correct on the smaller graph, and smooth again."""
        if self.coarser is None:
            x[:] = self.inverse @ b
            return
        graph = self.edges, self.inverse_degrees, self.groups
        residual = np.zeros(len(self.coarser.leaks))
        self.passes.sweep_forward(*graph, b, x, residual)
        residual[0] = 0  # the ground takes no correction
        self.passes.sweep_back(*graph, x, self.coarser._correction(residual))

    def _correction(self, b: np.ndarray) -> np.ndarray:
        if self.takes_two_steps and self.coarser is not None:
            steps = self.conjugate_gradients(b)
            next(steps)
            return next(steps)[0]
        x = np.empty_like(b)
        self._estimate(b, x)
        return x


def _is_tiny(correction: np.ndarray) -> bool:
    # A sample settles all but the last steps.
    return all(np.abs(part).max() < LARGEST_CORRECTION for part in (correction[::97], correction))


def _finest_level(weights: tuple[np.ndarray, ...], unknown: np.ndarray, leaks: np.ndarray) -> Level:
    """Every voxel as a node with three edges. Those that are not unknown are tied to the ground."""
    to_earlier = np.zeros((3, *leaks.shape), np.float32)
    for axis, along in enumerate(weights):
        before, after = _ends_of_edges(axis)
        np.multiply(along, unknown[before] & unknown[after], out=to_earlier[axis, 1:-1][after])
    leaks[np.pad(~unknown, [(1, 1), (0, 0), (0, 0)], constant_values=True)] = 1

    plane, row, w = leaks[0].size, leaks.shape[2], to_earlier.reshape(3, -1)
    nodes = np.arange(plane, leaks.size - plane, dtype=np.uint32)
    earlier = np.column_stack([nodes - back for back in (1, row, plane)]).ravel()
    in_order = np.column_stack([each[plane:-plane] for each in w[::-1]]).ravel()
    level = Level(Graph(nodes.repeat(3), earlier, in_order, leaks.ravel()))
    level.passes, level.edges = voxel_sweeps, (np.uint64(plane), np.uint64(row), w)
    return level


def _inverse_laplacian(graph: Graph) -> np.ndarray:
    """L⁻¹ of a small graph by star-mesh elimination, which no range of weights can upset."""
    count = len(graph.leaks)
    edges = np.zeros((count, count))
    np.add.at(edges, (graph.later, graph.earlier), graph.weights)
    edges[:, 0] = graph.leaks
    handed_on, totals = np.eye(count), np.full(count, np.inf)
    for k in range(count - 1, 0, -1):
        totals[k] = edges[k, :k].sum()
        shares = edges[k, :k] / totals[k]
        edges[:k, :k] += np.outer(shares, edges[k, :k])
        handed_on[:k] += np.outer(shares, handed_on[k])
    return handed_on.T / totals @ handed_on


def _edges_to_seeds(
    weights: tuple[np.ndarray, ...], unknown: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each edge from an unknown voxel to a seed: the voxel's flat index, the class, the weight."""
    found, is_seed = [], classes > 0
    voxels = np.arange(classes.size, dtype=np.int32).reshape(classes.shape)
    for axis, along in enumerate(weights):
        for here, there in (_ends_of_edges(axis), _ends_of_edges(axis)[::-1]):
            chosen = unknown[here] & is_seed[there]
            found.append((voxels[here][chosen], classes[there][chosen], along[chosen]))
    return tuple(np.concatenate(column) for column in zip(*found, strict=True))


def _ends_of_edges(axis: int) -> list[tuple[slice, ...]]:
    """Indices for the earlier and the later voxel of each edge along an axis."""
    return [(*[slice(None)] * axis, part) for part in (np.s_[:-1], np.s_[1:])]
