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

In a table of fronts, the first two stand for the work of earlier calls, and have no pivots.

The kernels count in unsigned numbers. Those need no test for a negative index, and only without
that test does the compiler use vector instructions.
"""

import math

import numpy as np

from segtools.fast.compiling import kernel

_FIELDS = (
    "stars",  # how many it has of these three
    "pivots",
    "border",
    "first_half",  # the two earlier fronts whose borders this one takes in
    "second_half",
    "nodes",  # where its part of each of these three arrays starts
    "work",
    "factors",
)
FRONT = np.dtype((np.record, [(name, np.uint64) for name in _FIELDS]))

PAD = np.uint64(16)  # rows are padded to a multiple of this, so that they fill whole vectors
PANEL = np.uint64(8)  # pivots applied in one pass over a front, few enough to stay in the cache
AT_B, AT_C, AT_D, AT_E, AT_F, AT_G, AT_H = PAD * np.arange(1, PANEL, dtype=np.uint64)
ZERO, ONE = np.uint64(0), np.uint64(1)

HEAVIEST, LIGHTEST = 1e30, 1e8  # weights are rescaled to the top of float32's range
# Numbers too small to matter become 0. Their products would be subnormal, which many processors
# handle a hundred times slower.
LEAST_FACTOR, LEAST_PROBABILITY, NONE = np.float32(1e-17), np.float32(1e-20), np.float32(0)


@kernel()
def list_edges(
    grid: tuple,
    order: tuple,
    corner: tuple[int, int],
    as_stars: bool,
    edges: tuple,
    counts: np.ndarray,
) -> int:
    """Fill in the `edges` of the unknown pixels in `order`, and count those pixels for each step.

    Unknown neighbors are one odd and one even pixel, so the stars hold all edges between them.
    """
    (down, across, priors, classes, scale), (rows, columns, steps) = grid, order
    (pixels, ends, weights), (height, width), n = edges, classes.shape, 0
    least_class = 0 if as_stars else 1
    for k in range(len(steps)):
        row, column = rows[k] + corner[0], columns[k] + corner[1]
        if row < 0 or row >= height or column < 0 or column >= width or classes[row, column]:
            continue
        pixels[n], total = row * width + column, 0.0
        for edge in range(weights.shape[1]):
            # A missing edge weighs 0, and leads where it adds the fewest nodes to a front.
            end, weight = classes.size if as_stars else pixels[n], NONE
            r, c = row + (edge == 1) - (edge == 0), column + (edge == 3) - (edge == 2)
            if edge >= 4:
                end, weight = classes.size + edge - 4, priors[edge - 4, row, column]
            elif 0 <= r < height and 0 <= c < width and classes[r, c] >= least_class:
                end = classes.size + classes[r, c] - 1 if classes[r, c] else r * width + c
                weight = down[r - edge, c] if edge < 2 else across[r, c + 2 - edge]
            ends[n, edge] = end
            weights[n, edge] = max(weight * scale, LIGHTEST) if weight else 0.0
            total += weights[n, edge]
        if as_stars and total:
            for edge in range(weights.shape[1]):
                weights[n, edge] *= 1 / math.sqrt(total)
        counts[steps[k]] += ONE
        n += 1
    return n


@kernel()
def list_nodes(
    fronts: np.ndarray,
    pixels: np.ndarray,
    star_tips: np.ndarray,
    neighbors: np.ndarray,
    nodes: np.ndarray,
    places: np.ndarray,
    last_place: np.ndarray,
) -> None:
    """Find each front's nodes, and fill the list of `nodes` from its end down.

    `places` gets the position in that list of all that a front takes in: its halves' borders, its
    `star_tips` and its pivots' `neighbors`. `last_place` is scratch space with an entry per node.
    """
    top, star, pixel, n, degree = fronts[1].nodes, ZERO, ZERO, ZERO, np.uint64(neighbors.shape[1])
    for number in range(2, len(fronts)):
        front, end, first = fronts[number], top, n
        for half in (fronts[front.first_half], fronts[front.second_half]):
            for i in range(half.border):
                places[n] = nodes[half.nodes + i]
                n += ONE
        for _ in range(front.stars):
            for edge in range(degree):
                places[n] = star_tips[star, edge]
                n += ONE
            star += ONE
        for _ in range(front.pivots):
            top -= ONE
            node = pixels[pixel]
            nodes[top], last_place[node] = node, top
            for edge in range(degree):
                places[n] = neighbors[pixel, edge]
                n += ONE
            pixel += ONE
        for back in range(first, n):  # so that a half's rows stay rows, which the cache prefers
            entry = first + n - ONE - back
            node = places[entry]
            place = last_place[node]
            if place < top or place >= end or nodes[place] != node:  # not in this front yet
                top -= ONE
                nodes[top] = node
                place = last_place[node] = top
            places[entry] = place
        front.nodes, front.border = top, end - top - front.pivots


@kernel(fastmath={"reassoc", "contract"})
def eliminate(
    fronts: np.ndarray,
    places: np.ndarray,
    stars: np.ndarray,
    weights: np.ndarray,
    row_start: np.ndarray,
    work: np.ndarray,
    panel: np.ndarray,
    factors: np.ndarray,
    skips_border: bool,
) -> None:
    """Build each front's matrix in `work`, and remove its pivots.

    A pivot's finished row, divided by √Σw, goes to `factors`. The edge that the pivot leaves
    between i and j is then the product of its factors i and j. `panel` is scratch space for the
    latest eight pivots' factors, interleaved in pieces of sixteen. At such fixed distances from
    each other, the compiler can read them with the fewest checks. With `skips_border`, the edges
    that the last front's pivots leave among its border's nodes are left out.
    """
    star, pixel, n, degree = ZERO, ZERO, ZERO, np.uint64(stars.shape[1])
    for number in range(2, len(fronts)):
        front = fronts[number]
        matrix, start, pivots = front.work, front.nodes, front.pivots
        count = front.border + pivots

        # Start from the edges that the two halves and the stars leave behind.
        for j in range(row_start[count]):
            work[matrix + j] = NONE
        for half in (fronts[front.first_half], fronts[front.second_half]):
            for i in range(half.border):
                p, source = places[n + i] - start, half.work + row_start[i]
                for j in range(i):
                    q = places[n + j] - start
                    work[matrix + row_start[max(p, q)] + min(p, q)] += work[source + j]
            n += half.border
        for _ in range(front.stars):
            for i in range(degree):
                for j in range(i):
                    p, q = places[n + i] - start, places[n + j] - start
                    work[matrix + row_start[max(p, q)] + min(p, q)] += (
                        stars[star, i] * stars[star, j]
                    )
            star, n = star + ONE, n + degree

        rows = pivots if skips_border and number == len(fronts) - 1 else count
        for first in range(ZERO, pivots, PANEL):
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

                if k < pivots and k < first + PANEL:  # a pivot: its own edges complete its row
                    for edge in range(degree):
                        work[row + places[n] - start] += weights[pixel, edge]
                        n += ONE
                    pixel += ONE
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
    fronts: np.ndarray,
    nodes: np.ndarray,
    row_start: np.ndarray,
    factors: np.ndarray,
    stars: tuple,
    known: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """Put the pixels back, last first: each one's probability is the mean of its neighbors'.

    `known` is scratch space for each label's probability at each node of a front.
    """
    labels, size = np.uint64(len(probabilities)), np.uint64(probabilities.shape[1])
    for number in range(len(fronts) - 1, 1, -1):
        front = fronts[number]
        for i in range(front.border + front.pivots if front.pivots else ZERO):
            node = nodes[front.nodes + i]
            for label in range(labels):
                if i < front.border:
                    chance = probabilities[label, node] if node < size else node == size + label
                    known[label, i] = chance
                    continue
                row = front.factors + row_start[i] - row_start[front.border]
                weighted = total = NONE
                for j in range(row_start[i + ONE] - row_start[i]):
                    weighted += factors[row + j] * known[label, j]
                    total += factors[row + j]
                mean = weighted / total if weighted > LEAST_PROBABILITY * total else NONE
                known[label, i] = probabilities[label, node] = mean

    pixels, ends, weights = stars
    for label in range(labels):
        for star in range(len(pixels)):
            weighted = total = NONE
            for edge in range(ends.shape[1]):
                node = ends[star, edge]
                chance = probabilities[label, node] if node < size else node == size + label
                weighted += weights[star, edge] * np.float32(chance)
                total += weights[star, edge]
            probabilities[label, pixels[star]] = weighted / total if total else NONE
