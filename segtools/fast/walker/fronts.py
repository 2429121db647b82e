"""The direct solver's arithmetic: star-mesh elimination, and the way back.

Removing node k adds w_ik w_kj / Σ w_k to the edge between each pair i, j of its neighbors, and
changes no other node's probabilities. This is Gaussian elimination with nothing subtracted, so
rounding errors stay relative, and float32 is enough however unequal the weights are.

Each step works on a *front*: the small dense matrix of weights among the pixels that it removes,
its *pivots*, and the nodes that they touch, its *border*. A node is a pixel's flat index or, past
the last pixel, a label. A front lists its border first, and removes its pivots from the last row
up. It stores only the part left of the diagonal, so what remains for the next step is its start.

The odd pixels, which go first, have too few edges to be worth a row. They enter a front as *stars*:
their neighbors, and the weights to those divided by √Σw.

In a table of fronts, the first two stand for the work of earlier calls.

The kernels count in unsigned numbers. Those need no test for a negative index, and only without
that test does the compiler use vector instructions.
"""

import math

import numpy as np
from numpy import ndarray, uint64

from segtools.fast.compiling import kernel

_SIZES = "pivots", "stars", "border"
_STARTS = "pixels", "nodes", "work", "factors"  # of the front's part of each of these arrays
FRONT = np.dtype((np.record, [(name, uint64) for name in (*_SIZES, *_STARTS)]))

PAD = uint64(16)  # rows are padded to a multiple of this, so that they fill whole vectors
PANEL = uint64(8)  # pivots applied in one pass over a front, few enough to stay in the cache
AT_B, AT_C, AT_D, AT_E, AT_F, AT_G, AT_H = PAD * np.arange(1, PANEL, dtype=uint64)
ZERO, ONE = uint64(0), uint64(1)

HEAVIEST, LIGHTEST = 1e30, 1e8  # weights are rescaled to the top of float32's range
# Numbers too small to matter become 0. Their products would be subnormal, which many processors
# handle a hundred times slower.
LEAST_FACTOR, LEAST_PROBABILITY, NONE = np.float32(1e-17), np.float32(1e-20), np.float32(0)


@kernel()
def list_edges(grid: tuple, order: tuple, top: int, left: int, edges: tuple) -> None:
    """List the unknown pixels in `order` with their `edges`, and count them by group.

    Unknown neighbors are one odd and one even pixel, so the stars hold all edges between them.
    """
    (links, offsets, moves, scale, classes, height, width), (rows, columns, groups) = grid, order
    (pixels, ends, weights, counts), n, degree = edges, ZERO, uint64(len(offsets))
    for k in range(uint64(len(groups))):
        row, column = rows[k] + top, columns[k] + left
        pixel = uint64(row * width + column)
        if row < 0 or row >= height or column < 0 or column >= width or classes[pixel]:
            continue
        is_star, total = groups[k] % 2, 0.0
        for edge in range(degree):
            weight = links[pixel + offsets[edge]] * scale
            end, label = np.int64(pixel) + moves[edge], -1
            if weight:
                label = classes[uint64(end)] if edge < 4 else int(np.int64(edge)) - 3
            if label + is_star <= 0:  # a missing edge weighs 0, and leads to the first label
                weight, label = 0.0, 1
            elif weight < LIGHTEST:
                weight = LIGHTEST
            ends[n * degree + edge] = len(classes) + label - 1 if label else end
            weights[n * degree + edge] = weight
            total += weight
        if is_star and total:
            for edge in range(n * degree, n * degree + degree):
                weights[edge] *= 1 / math.sqrt(total)
        pixels[n] = pixel
        counts[uint64(groups[k])] += ONE
        n += ONE


@kernel()
def list_nodes(
    fronts: ndarray,
    halves: ndarray,
    degree: uint64,
    pixels: ndarray,
    nodes: ndarray,
    places: ndarray,
    last_place: ndarray,
) -> None:
    """Fill `nodes` from its end down with each front's pivots, and all that they touch.

    `places` holds a copy of `nodes`, and then the edges' ends. When a front takes one of those in,
    it becomes its position in that front's `nodes`. `last_place` is scratch space for each node.
    """
    top = fronts[1].nodes
    for number in range(uint64(2), uint64(len(fronts))):
        front, end = fronts[number], top
        for i in range(front.pivots):
            top -= ONE
            node = pixels[front.pixels + i]
            nodes[top], last_place[node] = node, top
        for part in range(uint64(3)):
            if part < 2:
                half = fronts[halves[number, part]]
                first, count = half.nodes, half.border
            else:
                first = uint64(len(nodes)) + degree * front.pixels
                count = degree * (front.pivots + front.stars)
            for back in range(count):  # so that a half's rows stay rows, which the cache prefers
                entry = first + count - ONE - back
                node = places[entry]
                place = uint64(last_place[node])
                if place < top or place >= end or nodes[place] != node:  # not in this front yet
                    top -= ONE
                    nodes[top] = places[top] = node
                    place = last_place[node] = top
                places[entry] = place
        front.nodes, front.border = top, end - top - front.pivots


@kernel(fastmath={"reassoc", "contract"})
def eliminate(
    fronts: ndarray,
    halves: ndarray,
    degree: uint64,
    places: ndarray,
    ends: ndarray,
    weights: ndarray,
    row_start: ndarray,
    sources: tuple[ndarray, ndarray],
    work: ndarray,
    panel: ndarray,
    factors: ndarray,
    begin: uint64,
    stop: uint64,
) -> None:
    """Build each front's matrix in `work` from its halves' in `sources`, and remove its pivots.

    A pivot's finished row, divided by √Σw, goes to `factors`. The edge that the pivot leaves
    between i and j is then the product of its factors i and j. `panel` is scratch space for the
    latest eight pivots' factors, interleaved in pieces of sixteen. At such fixed distances from
    each other, the compiler can read them with the fewest checks. Of the last front, only the rows
    from `begin` to `stop` are done, counted from its last row up.
    """
    for number in range(uint64(2), uint64(len(fronts))):
        front = fronts[number]
        matrix, start, pivots = front.work, front.nodes, front.pivots
        count = front.border + pivots

        if begin == ZERO:  # start from the edges that the two halves and the stars leave behind
            for j in range(row_start[count]):
                work[matrix + j] = NONE
            for side in range(uint64(2)):
                half, source = fronts[halves[number, side]], sources[side]
                at = half.nodes
                for i in range(half.border):
                    p, row = places[at + i] - start, half.work + row_start[i]
                    for j in range(i):
                        q = places[at + j] - start
                        entry = row_start[p if p > q else q] + (q if p > q else p)
                        work[matrix + entry] += source[row + j]
            for k in range(pivots + front.stars):
                at = (front.pixels + k) * degree
                for i in range(at, at + degree):
                    p = ends[i] - start
                    if k < pivots:
                        work[matrix + row_start[count - ONE - k] + p] += weights[i]
                        continue
                    for j in range(at, i):
                        q = ends[j] - start
                        entry = row_start[p if p > q else q] + (q if p > q else p)
                        work[matrix + entry] += weights[i] * weights[j]

        rows = stop if number + ONE == uint64(len(fronts)) else count
        for first in range(begin, pivots if pivots < rows else rows, PANEL):
            for j in range(PANEL * (count + PAD)):
                panel[j] = NONE
            for k in range(first, rows):
                i = count - ONE - k
                row, length = matrix + row_start[i], row_start[i + ONE] - row_start[i]

                # Add the edges that the panel's finished pivots leave in row i.
                at = (i - i % PAD) * PANEL + i % PAD
                a, b, c, d = panel[at], panel[at + AT_B], panel[at + AT_C], panel[at + AT_D]
                e, f, g, h = panel[at + AT_E], panel[at + AT_F], panel[at + AT_G], panel[at + AT_H]
                for piece in range(ZERO, length, PAD):
                    for j in range(PAD):
                        at = piece * PANEL + j
                        work[row + piece + j] += (
                            a * panel[at] + b * panel[at + AT_B]
                            + c * panel[at + AT_C] + d * panel[at + AT_D]
                            + e * panel[at + AT_E] + f * panel[at + AT_F]
                            + g * panel[at + AT_G] + h * panel[at + AT_H]
                        )  # fmt: skip

                if k < pivots and k < first + PANEL:
                    total = NONE
                    for j in range(length):
                        total += work[row + j] if j < i else NONE
                    scale = np.float32(1) / math.sqrt(total) if total else NONE  # or it is cut off
                    finished = front.factors + row_start[i] - row_start[front.border]
                    for j in range(length):
                        factor = work[row + j] * scale
                        is_kept = (j < i) & (factor > LEAST_FACTOR)
                        factors[finished + j] = factor if is_kept else NONE
                    for piece in range(ZERO, length, PAD):
                        at = piece * PANEL + (k - first) * PAD
                        for j in range(PAD):
                            panel[at + j] = factors[finished + piece + j]


@kernel(fastmath={"reassoc", "contract"})
def substitute(
    fronts: ndarray,
    degree: uint64,
    pixels: ndarray,
    nodes: ndarray,
    ends: ndarray,
    weights: ndarray,
    row_start: ndarray,
    factors: ndarray,
    known: ndarray,
    probabilities: ndarray,
) -> None:
    """Put the pixels back, last first: each one's probability is the mean of its neighbors'.

    `known` is scratch space for each label's probability at each node of a front.
    """
    labels, size = uint64(len(probabilities)), uint64(probabilities.shape[1])
    for number in range(len(fronts) - 1, 1, -1):
        front = fronts[uint64(number)]
        for i in range(front.border if front.pivots or front.stars else ZERO):
            node = nodes[front.nodes + i]
            for label in range(labels):
                chance = probabilities[label, node] if node < size else node == size + label
                known[label, i] = chance
        for i in range(front.border, front.border + front.pivots):
            node = nodes[front.nodes + i]
            for label in range(labels):
                row = front.factors + row_start[i] - row_start[front.border]
                weighted = total = NONE
                for j in range(row_start[i + ONE] - row_start[i]):
                    weighted += factors[row + j] * known[label, j]
                    total += factors[row + j]
                mean = weighted / total if weighted > LEAST_PROBABILITY * total else NONE
                known[label, i] = probabilities[label, node] = mean

        for done in range(front.stars):
            star = front.pixels + front.pivots + front.stars - ONE - done
            for label in range(labels):
                weighted = total = NONE
                for edge in range(star * degree, star * degree + degree):
                    weighted += weights[edge] * known[label, ends[edge] - front.nodes]
                    total += weights[edge]
                probabilities[label, pixels[star]] = weighted / total if total else NONE
