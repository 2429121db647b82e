"""The fast solver's arithmetic: star-mesh elimination in dense fronts, and the way back.

Removing node k adds w_ik w_kj / Σ w_k to the edge between each pair i, j of its neighbors, and
changes no other node's probabilities. Nothing is subtracted, so rounding errors stay relative and
float32 is enough, however unequal the weights are.

A front is a matrix of weights in a flat array, with a row per node and a column per node and per
label. Only the part right of the diagonal counts. Rows are padded with zeros to whole vectors.
"""

import math

import numpy as np

from segtools.walker.dissection import inner_kernel, outer_kernel
from segtools.walker.lanes import (
    LANES,
    add,
    add_product,
    add_to,
    load,
    only,
    scaled,
    spread,
    store,
    sum_of,
    zeros,
)

# Weights are rescaled to use the top of float32's range, and factors that cannot matter become 0.
# Their products would be subnormal numbers, which many processors handle a hundred times slower.
HEAVIEST, LIGHTEST = 1e30, 1e8
LEAST_FACTOR, LEAST_PROBABILITY = 1e-17, 1e-20

PANEL = 64  # pivots applied in one pass over a front, few enough to stay in the cache

# down, across, priors, classes, and the factor that brings the largest weight to HEAVIEST
Grid = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]


@inner_kernel
def _add_grid_edges(
    work: np.ndarray,
    front: np.record,
    nodes: np.ndarray,
    grid: Grid,
    index: np.ndarray,
    corner: tuple[int, int],
) -> None:
    """Enter the pivots' own edges: to later nodes, to seeds, and straight to the labels.

    `index` is scratch space that maps pixels, counted from `corner`, to positions in `nodes`.
    """
    at, width, count = front.at, front.width, front.count
    down, across, priors, classes, scale = grid
    for n in range(front.start, front.start + count):
        index[nodes[n].row - corner[0], nodes[n].column - corner[1]] = n
    for k in range(front.pivots):
        pivot = nodes[front.start + k]
        row, column = np.int64(pivot.row), np.int64(pivot.column)
        for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if r < 0 or c < 0 or r == classes.shape[0] or c == classes.shape[1]:
                continue
            if classes[r, c] > 0:
                j = count + classes[r, c] - 1
            else:
                j = index[r - corner[0], c - corner[1]] - front.start
                if j <= k or j >= count:  # masked, or removed already
                    continue
            weight = across[r, min(c, column)] if r == row else down[min(r, row), c]
            if weight > 0:
                work[at + k * width + j] += max(weight * scale, LIGHTEST)
        for label in range(len(priors)):
            weight = priors[label, row, column]
            if weight > 0:
                work[at + k * width + count + label] += max(weight * scale, LIGHTEST)


@inner_kernel
def _mesh_four_rows(work: np.ndarray, at: int, width: int, i: int, first: int, stop: int) -> None:
    """Add to rows i to i + 3 the edges that pivots `first` to `stop` leave behind."""
    for j in range(i & -LANES, width, LANES):
        a = b = c = d = zeros()
        star = at + first * width
        for _ in range(stop - first):
            spokes = load(work, star + j)
            a = add_product(a, spread(work, star + i), spokes)
            b = add_product(b, spread(work, star + i + 1), spokes)
            c = add_product(c, spread(work, star + i + 2), spokes)
            d = add_product(d, spread(work, star + i + 3), spokes)
            star += width
        target = at + i * width + j
        add_to(work, target, a)
        add_to(work, target + width, b)
        add_to(work, target + 2 * width, c)
        add_to(work, target + 3 * width, d)


@inner_kernel
def _make_star(work: np.ndarray, at: int, width: int, k: int, first: int) -> None:
    """Complete pivot k's row with what pivots `first` to k leave behind, and divide by √Σw.

    The edge that it leaves between i and j is then the product of its entries i and j.
    """
    row, totals = at + k * width, zeros()
    for j in range(k & -LANES, width, LANES):
        weights = load(work, row + j)
        for earlier in range(first, k):
            star = at + earlier * width
            weights = add_product(weights, spread(work, star + k), load(work, star + j))
        weights = only(weights, k + 1 - j, LANES)
        store(work, row + j, weights)
        totals = add(totals, weights)
    total = sum_of(totals)
    if total > 0:  # or else masking has cut this pixel off from all seeds
        factor = np.float32(1) / math.sqrt(total)
        for j in range(k & -LANES, width, LANES):
            store(work, row + j, scaled(load(work, row + j), factor, LEAST_FACTOR))


@inner_kernel
def _remove_pivots(work: np.ndarray, front: np.record) -> None:
    """Turn the pivots' rows into stars, and add their meshes to the border's rows."""
    at, width = front.at, front.width
    for first in range(0, front.pivots, PANEL):
        stop = min(first + PANEL, front.pivots)
        i = first
        while i < front.count:
            done = first
            if i + 4 <= stop or i >= stop:
                done = min(i, stop)
                _mesh_four_rows(work, at, width, i, first, done)
            for k in range(i, min(i + 4, stop)):
                _make_star(work, at, width, k, done)
            i = min(i + 4, stop) if i < stop else i + 4


@outer_kernel
def hand_on(
    source: np.ndarray,
    front: np.record,
    target: np.ndarray,
    parent: np.record,
    nodes: np.ndarray,
    n_classes: int,
) -> None:
    """Add the edges among a front's border and the labels to its parent's front."""
    at, width, start, pivots, count = front.at, front.width, front.start, front.pivots, front.count
    parent_at, parent_width = parent.at, parent.width
    j = pivots
    while j < count + n_classes:
        # A run of columns that are neighbors in the parent too moves as one vector.
        if j < count:
            place, run = np.int64(nodes[start + j].place), 1
            while run < LANES and j + run < count and nodes[start + j + run].place == place + run:
                run += 1
        else:
            place, run = parent.count + j - count, min(LANES, count + n_classes - j)
        for i in range(pivots, min(j + run - 1, count)):
            weights = only(load(source, at + i * width + j), i + 1 - j, run)
            add_to(target, parent_at + nodes[start + i].place * parent_width + place, weights)
        j += run


@outer_kernel
def eliminate(
    fronts: np.ndarray,
    nodes: np.ndarray,
    n_classes: int,
    grid: Grid,
    index: np.ndarray,
    corner: tuple[int, int],
    work: np.ndarray,
    stars: np.ndarray,
) -> None:
    """Remove the pivots of every front but `fronts[0]`, children first, and pack them in `stars`.

    `work` starts as zeros, apart from edges handed on already, and ends holding `fronts[1]`.
    """
    end = 0
    for number in range(len(fronts) - 1, 0, -1):
        front = fronts[number]
        at, width, columns = front.at, front.width, front.count + n_classes
        _add_grid_edges(work, front, nodes, grid, index, corner)
        _remove_pivots(work, front)
        for k in range(front.pivots):
            for j in range(k + 1, columns, LANES):
                store(stars, end + j - k - 1, load(work, at + k * width + j))
            end += columns - k - 1
        if number > 1:
            hand_on(work, front, work, fronts[front.parent], nodes, n_classes)
            for j in range(at, front.end, LANES):
                store(work, j, zeros())


@outer_kernel
def substitute(
    fronts: np.ndarray,
    nodes: np.ndarray,
    stars: np.ndarray,
    known: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """Undo the removals, last first: a pixel's probabilities are the weighted mean over its star.

    `known` is scratch space, with a row per label for its probability at each column of a front.
    """
    n_classes, end = len(probabilities), len(stars) - LANES
    width = len(known) // n_classes
    for number in range(1, len(fronts)):
        front = fronts[number]
        start, count = front.start, front.count
        for label in range(n_classes):
            for j in range(0, count + n_classes, LANES):
                store(known, label * width + j, zeros())
            known[label * width + count + label] = 1
            for j in range(front.pivots, count):
                node = nodes[start + j]
                known[label * width + j] = probabilities[label, node.row, node.column]
        for k in range(front.pivots - 1, -1, -1):
            length = count + n_classes - k - 1
            end -= length
            total = np.float32(0)
            for label in range(n_classes):
                sums = zeros()
                for j in range(0, length, LANES):
                    spokes = only(load(stars, end + j), 0, length - j)
                    sums = add_product(sums, spokes, load(known, label * width + k + 1 + j))
                known[label * width + k] = sum_of(sums)
                total += known[label * width + k]
            node = nodes[start + k]
            for label in range(n_classes):
                chance = known[label * width + k] / total
                chance = chance if chance > LEAST_PROBABILITY else np.float32(0)  # as is 0 / 0
                known[label * width + k] = probabilities[label, node.row, node.column] = chance
