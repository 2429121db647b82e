"""One box's share of the direct solver's work: its arrays, and its calls to the kernels."""

import threading
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import ndarray, uint32, uint64

from segtools.fast.walker import fronts as kernels
from segtools.fast.walker.dissection import Box, Order, removal_order
from segtools.fast.walker.fronts import FRONT, HEAVIEST

PAD, PANEL = int(kernels.PAD), int(kernels.PANEL)
WORTH_BLAS = 1000  # nodes; such a front outgrows the cache, which NumPy's product allows for
STRIP = 12 * PAD  # rows of that product at a time
HUGE_PAGE = 1 << 19  # numbers; the system supplies a whole one far faster than many small pages


class Grid:
    """The arguments of `solve_grid`, checked, since the kernels check no index.

    A pixel's edges lead up, down, left, right and then, with priors, to each label.
    """

    def __init__(
        self, down: ndarray, across: ndarray, classes: ndarray, labels: int, priors: ndarray | None
    ) -> None:
        rows, columns = classes.shape
        priors = np.empty((0, rows, columns)) if priors is None else priors
        if (
            (down.shape, across.shape) != ((rows - 1, columns), (rows, columns - 1))
            or priors.shape not in [(0, rows, columns), (labels, rows, columns)]
            or max(classes.max(), 1) > labels
        ):
            raise ValueError("The weights, the priors and the classes do not describe one grid.")
        links = np.zeros((2 + len(priors), rows + 1, columns), np.float32)
        links[0, 1:-1], links[1, :-1, 1:], links[2:, :-1] = down, across, priors
        if not (links.min() >= 0 and (largest := float(links.max())) < np.inf):
            raise ValueError("Weights and priors must not be negative, NaN or infinite.")
        plane = links[0].size
        offsets = [0, columns, plane, plane + 1, *range(2 * plane, links.size, plane)]
        moves = np.array([-columns, columns, -1, 1] + [0] * len(priors))
        edges = links.ravel(), np.array(offsets, uint64), moves, HEAVIEST / (largest or 1)
        flat = np.require(classes, np.int32, ["C", "W"]).ravel()
        self.for_kernel = *edges, flat, rows, columns
        self.unknown, self.labels, self.degree = classes == 0, labels, len(offsets)
        self.unknown_count, self._spare = int(np.count_nonzero(self.unknown)), threading.local()

    def scratch(self, name: str, size: int) -> ndarray:
        """The array that this thread had under that name, if it is large enough."""
        if len(getattr(self._spare, name, ())) <= size:
            setattr(self._spare, name, _aligned(size))
        return getattr(self._spare, name)


class Remainder(NamedTuple):
    """What is left of a box whose pixels are gone: the edges among the nodes on its border."""

    nodes: ndarray
    matrix: ndarray


NOTHING = Remainder(np.empty(0, uint32), np.empty(0, np.float32))


class Factors(NamedTuple):
    """What it takes to put a box's pixels back."""

    fronts: ndarray
    degree: uint64
    pixels: ndarray
    nodes: ndarray
    ends: ndarray
    weights: ndarray
    row_start: ndarray
    values: ndarray

    def substitute(self, probabilities: ndarray) -> None:
        """Fill in the pixels' probabilities from those on the box's border."""
        known = np.zeros((len(probabilities), len(self.row_start) + PAD), np.float32)
        kernels.substitute(*self, known, probabilities.reshape(len(probabilities), -1))


def remove_pixels(
    grid: Grid, box: Box, given: list[Remainder], is_kept: bool, factors_only: bool = False
) -> tuple[Remainder, Factors]:
    """Remove the unknown pixels of a whole tile, or of the line between two `given` halves.

    Unless they are to be kept, the factors last until this thread's next call.
    """
    order = removal_order(box.u_side, box.v_side, whole=not given)
    first, second = given or (NOTHING, NOTHING)
    fronts, pixels, nodes, places, weights = _list_fronts(grid, box, order, first, second)
    own, ends, degree = fronts[2:], places[len(nodes) :], uint64(grid.degree)

    count = own["border"] + own["pivots"]
    row_start = _starts((np.arange(count.max() + PAD, dtype=uint64) // PAD + 1) * PAD)
    room = np.zeros(order.slots[-1] + 1, uint64)
    np.maximum.at(room, order.slots, row_start[count])
    stored = row_start[count] - row_start[own["border"]]
    own["work"], own["factors"] = _starts(room)[order.slots], _starts(stored)
    work = _aligned(room.sum()) if given else grid.scratch("work", room.sum())
    unit = HUGE_PAGE if 2 * stored.sum() > HUGE_PAGE and not given else PAD
    factors = _aligned(stored.sum(), unit) if is_kept else grid.scratch("factors", stored.sum())

    sources = (first.matrix, second.matrix) if given else (work, work)
    arrays = places, ends, weights, row_start, sources, work, _aligned(PANEL * len(row_start))
    eliminate = partial(kernels.eliminate, fronts, order.halves, degree, *arrays, factors)
    last = fronts[-1]
    if given and count[-1] > WORTH_BLAS:
        _in_strips(eliminate, int(count[-1]), int(last.border), row_start, work, factors)
    else:
        eliminate(uint64(0), last.pivots if factors_only else count[-1])
    matrix = work[last.work :][: 0 if factors_only else row_start[last.border]]
    remainder = Remainder(nodes[last.nodes :][: last.border], matrix if given else matrix.copy())
    return remainder, Factors(fronts, degree, pixels, nodes, ends, weights, row_start, factors)


def _list_fronts(
    grid: Grid, box: Box, order: Order, first: Remainder, second: Remainder
) -> tuple[ndarray, ...]:
    """The table of fronts, and the pixels, nodes, places and weights that it points to."""
    most = min(order.pixels.shape[1], int(np.count_nonzero(box.window(grid.unknown))))
    steps, taken = len(order.heights), len(first.nodes) + len(second.nodes)
    # The fronts of one height have no more nodes on their borders than edges and nodes came in.
    came_in = (most * grid.degree + taken) * (1 + int(order.heights[-1]))
    top = most + min(came_in, order.borders + steps * grid.labels)
    nodes, pixels = np.empty(top + taken, uint32), np.empty(most, uint32)
    weights = np.empty(most * grid.degree, np.float32)
    places, counts = np.empty(len(nodes) + len(weights), uint32), np.zeros(2 * steps, uint64)
    edges = pixels, places[len(nodes) :], weights, counts
    kernels.list_edges(grid.for_kernel, tuple(order.pixels), *box.corner, edges)

    fronts = np.zeros(2 + steps, FRONT)
    fronts["pivots"][2:], fronts["stars"][2:] = counts[::2], counts[1::2]
    fronts["pixels"][2:] = _starts(counts)[::2]
    fronts["border"][:2] = len(first.nodes), len(second.nodes)
    fronts["nodes"][:2] = top + len(second.nodes), top
    np.concatenate([second.nodes, first.nodes], out=places[top : len(nodes)])
    last_place = grid.scratch("places", grid.unknown.size + grid.labels).view(uint32)
    kernels.list_nodes(fronts, order.halves, uint64(grid.degree), pixels, nodes, places, last_place)
    return fronts, pixels, nodes, places, weights


def _in_strips(
    eliminate: Callable, count: int, border: int, starts: ndarray, matrix: ndarray, factors: ndarray
) -> None:
    """Do a front in strips. Each gets the edges that earlier pivots leave by one product."""
    F = np.empty((count - border, count), np.float32)
    for top in reversed(range(0, count, STRIP)):
        stop = min(top + STRIP, count)
        if stop < count:
            done = F[max(stop - border, 0) :]
            edges = done[:, top:stop].T @ done[:, :stop]
            for i in range(top, stop, PAD):  # these rows are equally long
                rows = matrix[starts[i] : starts[i + PAD]].reshape(PAD, -1)
                rows += edges[i - top :][:PAD, : i + PAD]
        eliminate(uint64(count - stop), uint64(count - top))
        for i in range(max(top, border), stop):
            F[i - border, :i] = factors[starts[i] - starts[border] :][:i]


def _starts(lengths: ndarray) -> ndarray:
    return lengths.cumsum() - lengths


def _aligned(size: int, unit: int = PAD) -> ndarray:
    """Room for `size` numbers in whole `unit`s of memory. No vector straddles two cache lines."""
    array = np.empty(int(size) + 2 * unit, np.float32)
    return array[-array.ctypes.data // array.itemsize % unit :]
