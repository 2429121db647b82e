"""One box's share of the direct solver's work: its arrays, and its calls to the kernels."""

import threading
from typing import NamedTuple

import numpy as np

from segtools.fast.walker.dissection import Box, Pixels, removal_order
from segtools.fast.walker.fronts import (
    FRONT,
    HEAVIEST,
    PAD,
    PANEL,
    eliminate,
    list_edges,
    list_nodes,
    substitute,
)

BLOCK = 7_500_000  # numbers; see `Memory`
WORTH_BLAS = 400  # pivots; such a front outgrows the cache, which NumPy's product allows for
STRIP = 512  # rows of that product at a time


class Edges(NamedTuple):
    """Some pixels' flat indices, and for each a row of nodes and one of the weights to those."""

    pixels: np.ndarray
    ends: np.ndarray
    weights: np.ndarray


class Grid:
    """The arguments of `solve_grid`, checked, since the kernels check no index."""

    def __init__(
        self,
        down: np.ndarray,
        across: np.ndarray,
        classes: np.ndarray,
        n_classes: int,
        priors: np.ndarray | None,
    ) -> None:
        rows, columns = classes.shape
        priors = np.empty((0, rows, columns)) if priors is None else priors
        if (
            (down.shape, across.shape) != ((rows - 1, columns), (rows, columns - 1))
            or priors.shape not in [(0, rows, columns), (n_classes, rows, columns)]
            or max(classes.max(), 1) > n_classes
        ):
            raise ValueError("The weights, the priors and the classes do not describe one grid.")
        weights = [np.require(each, np.float32, ["C", "W"]) for each in (down, across, priors)]
        extremes = np.array([(each.min(initial=0), each.max(initial=0)) for each in weights])
        if not (np.isfinite(extremes).all() and extremes.min() >= 0):
            raise ValueError("Weights and priors must not be negative, NaN or infinite.")
        self.classes, self.n_classes = np.require(classes, np.int32, ["C", "W"]), n_classes
        self.unknown, self.degree = self.classes == 0, 4 + len(priors)
        self._for_kernel = *weights, self.classes, HEAVIEST / float(extremes.max() or 1)

    def edges(self, pixels: Pixels, box: Box, counts: np.ndarray, as_stars: bool) -> Edges:
        """The edges of a box's unknown `pixels`: up, down, left, right, and those of the priors."""
        shape = min(len(pixels.steps), self.classes.size), self.degree
        edges = (
            np.empty(shape[0], np.uint32),
            np.empty(shape, np.uint32),
            np.empty(shape, np.float32),
        )
        found = list_edges(self._for_kernel, pixels, box.corner, as_stars, edges, counts)
        return Edges(*(each[:found] for each in edges))


class Memory:
    """Hands out arrays for the factors of about so many `pixels`, cut from large blocks.

    The system supplies one large block several times faster than many small ones.
    """

    def __init__(self, pixels: int) -> None:
        self.expected = 40 * pixels  # a pixel's factors are about that many numbers
        self.spare, self.lock = np.empty(0, np.float32), threading.Lock()

    def take(self, size: int) -> np.ndarray:
        with self.lock:
            if size > len(self.spare):
                block = max(size, min(self.expected, BLOCK))
                self.expected -= block
                self.spare = _aligned(block)
            taken, self.spare = self.spare[:size], self.spare[size:]
        return taken


class Remainder(NamedTuple):
    """What is left of a box whose pixels are gone: the edges among the nodes on its border."""

    nodes: np.ndarray
    matrix: np.ndarray


NOTHING = Remainder(np.empty(0, np.uint32), np.empty(0, np.float32))


class Factors(NamedTuple):
    """What it takes to put a box's pixels back."""

    fronts: np.ndarray
    nodes: np.ndarray
    row_start: np.ndarray
    values: np.ndarray
    stars: Edges

    def substitute(self, probabilities: np.ndarray) -> None:
        """Fill in the pixels' probabilities from those on the box's border."""
        known = np.zeros((len(probabilities), len(self.row_start) + int(PAD)), np.float32)
        substitute(*self, known, probabilities.reshape(len(probabilities), -1))


def remove_pixels(
    grid: Grid, box: Box, halves: list[Remainder], memory: Memory, factors_only: bool = False
) -> tuple[Remainder, Factors]:
    """Remove the unknown pixels of a whole tile, or of the line between a box's two `halves`."""
    order = removal_order(box.u_side, box.v_side, whole=not halves)
    first, second = halves or (NOTHING, NOTHING)
    fronts = _fronts(order.height)
    counts = np.zeros((2, len(order.height)), np.uint64)
    stars = grid.edges(order.odd, box, counts[0], as_stars=True)
    pivots = grid.edges(order.even, box, counts[1], as_stars=False)
    fronts["stars"][2:], fronts["pivots"][2:] = counts

    # The fronts of one height hold no more nodes than came in, and only what is used gets touched.
    given = np.concatenate([second.nodes, first.nodes])
    most = (len(given) + stars.ends.size + 2 * pivots.ends.size) * (2 + int(order.height[-1]))
    nodes, places = np.empty(most + len(given), np.uint32), np.empty(most, np.uint32)
    nodes[most:] = given
    fronts["border"][:2] = len(first.nodes), len(second.nodes)
    fronts["nodes"][:2] = most + len(second.nodes), most
    last_place = np.empty(grid.classes.size + grid.n_classes, np.uint32)
    list_nodes(fronts, pivots.pixels, stars.ends, pivots.ends, nodes, places, last_place)

    row_start, work, factors = _make_room(fronts, order.height, memory)
    panel = _aligned(int(PANEL) * (len(row_start) + int(PAD)))
    np.concatenate(
        [first.matrix, second.matrix], out=work[: first.matrix.size + second.matrix.size]
    )
    last = fronts[-1]
    is_large = last.pivots > WORTH_BLAS and not factors_only
    skips = bool(is_large or factors_only)
    eliminate(fronts, places, stars.weights, pivots.weights, row_start, work, panel, factors, skips)

    nodes, matrix = nodes[last.nodes :].copy(), work[last.work :][: row_start[last.border]].copy()
    if is_large:
        starts = row_start[: last.border + last.pivots]
        _join_border(matrix, factors[last.factors :], starts, int(last.border))
    fronts["nodes"] -= last.nodes
    remainder = NOTHING if factors_only else Remainder(nodes[: last.border], matrix)
    return remainder, Factors(fronts, nodes, row_start, factors, stars)


def _join_border(matrix: np.ndarray, factors: np.ndarray, starts: np.ndarray, border: int) -> None:
    """Add the edges that a front's pivots leave among its border, as one product of matrices."""
    F = np.stack([factors[start:][:border] for start in starts[border:] - starts[border]])
    for top in range(0, border, STRIP):
        for i, edges in enumerate(F[:, top : top + STRIP].T @ F[:, : top + STRIP], top):
            matrix[starts[i] :][:i] += edges[:i]


def _fronts(height: np.ndarray) -> np.ndarray:
    """An empty table of fronts, apart from their halves."""
    fronts = np.zeros(2 + len(height), FRONT)
    number = np.arange(2, len(fronts))
    # A half of height h − 1 takes 2^h − 1 steps. The lowest fronts take in the two given ones.
    fronts["first_half"][2:] = np.where(height > 0, number - (1 << height), 0)
    fronts["second_half"][2:] = np.where(height > 0, number - 1, 1)
    return fronts


def _make_room(fronts: np.ndarray, height: np.ndarray, memory: Memory) -> tuple[np.ndarray, ...]:
    """Where each row starts within a matrix, and arrays for the fronts' matrices and factors."""
    count = fronts["border"] + fronts["pivots"]
    row_length = (np.arange(count.max() + 1, dtype=np.uint64) // PAD + 1) * PAD
    row_start = _starts(row_length)

    # A matrix is needed only until it is taken in, so two places for each height are enough.
    place = np.concatenate([[0, 1], 2 * height + 3])
    place[fronts["first_half"][2:][height > 0]] -= 1
    room = np.zeros(place.max() + 1, np.uint64)
    np.maximum.at(room, place, row_start[count])
    fronts["work"] = _starts(room)[place]

    stored = row_start[count] - row_start[fronts["border"]]
    fronts["factors"] = _starts(stored)
    return row_start, _aligned(int(room.sum())), memory.take(int(stored.sum()))


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths) - lengths


def _aligned(size: int) -> np.ndarray:
    """Room for `size` numbers, placed so that no vector straddles two cache lines."""
    array = np.empty(size + int(PAD), np.float32)
    return array[-array.ctypes.data // array.itemsize % int(PAD) :]
