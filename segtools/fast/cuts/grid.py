"""The minimum cut of a whole image, from coarse to fine.

Augmenting paths are slow to carry flow a long way. So the flow is first found on a grid of half
the size, and spread over this one, which leaves mostly short paths. Starting from any flow that
fits the capacities leads to the same cut, so the answer is exact.
"""

import numpy as np
from numpy import ndarray

from segtools.fast.cuts.maxflow import DOWN, LEFT, RIGHT, UP, saturate

SMALLEST_SIDE = 64  # pixels; a smaller grid gains nothing from a coarser one
RESOLUTION = 1 << 20  # the largest capacity, as an integer


def grid_cut(down: ndarray, across: ndarray, gains: ndarray) -> ndarray:
    """Which pixels are inside, to maximize their total `gains` less the capacities cut.

    `down` and `across` are the capacities to the pixel below and to the one on the right. A gain
    may be infinite. Ties go to the inside.
    """
    largest = float(max(down.max(initial=0), across.max(initial=0))) or 1.0

    def as_integers(values: ndarray) -> ndarray:
        # A gain beyond what a pixel's four edges can carry changes nothing.
        shares = values.clip(-5 * largest, 5 * largest) / largest
        return np.rint(shares * RESOLUTION).astype(np.int32)

    return _cut(*map(as_integers, (down, across, gains)))[0]


def _cut(down: ndarray, across: ndarray, gains: ndarray) -> tuple[ndarray, ndarray]:
    """The inside, and the room that the maximum flow leaves on each pixel's four edges."""
    flow_down, flow_across = _rough_flow(down, across, gains)
    padded_excess = np.pad(gains, [(1, 1), (0, 0)])
    padded_room = np.zeros((*padded_excess.shape, 4), np.int32)
    room, excess = padded_room[1:-1], padded_excess[1:-1]
    room[:-1, :, DOWN], room[1:, :, UP] = down - flow_down, down + flow_down
    room[:, :-1, RIGHT], room[:, 1:, LEFT] = across - flow_across, across + flow_across
    for lines, flow in ((excess, flow_down), (excess.T, flow_across.T)):
        lines[:-1] -= flow
        lines[1:] += flow
    return saturate(padded_room, np.ascontiguousarray(padded_excess))[1:-1], room


def _rough_flow(down: ndarray, across: ndarray, gains: ndarray) -> tuple[ndarray, ndarray]:
    """The flow down and across, from a grid of 2 × 2 blocks, on which a unit stands for four.

    It then spreads with no rounding, which would leave a tiny excess to be moved at every pixel.
    """
    if min(gains.shape) <= SMALLEST_SIDE:
        return np.zeros_like(down), np.zeros_like(across)
    wide_down, wide_across = _between_blocks(down), _between_blocks(across.T).T
    _, room = _cut(wide_down, wide_across, _sum_pairs(_sum_pairs(gains.T).T) // 4)
    flow_down, flow_across = wide_down - room[:-1, :, DOWN], wide_across - room[:, :-1, RIGHT]
    return _spread(flow_down, down), _spread(flow_across.T, across.T).T


def _sum_pairs(values: ndarray) -> ndarray:
    """The sums of columns 0 and 1, 2 and 3, and so on."""
    sums = values[:, ::2].copy("K")
    sums[:, : values.shape[1] // 2] += values[:, 1::2]
    return sums


def _between_blocks(down: ndarray) -> ndarray:
    """Three rows of edges lead from a block to the next. The narrowest is a little too strict."""
    quarters = _sum_pairs(down) // 4
    narrowest = np.minimum(quarters[1::2], quarters[:-1:2])
    below = quarters[2::2]
    np.minimum(narrowest[: len(below)], below, out=narrowest[: len(below)])
    return (narrowest + quarters[1::2]) // 2


def _spread(flow: ndarray, down: ndarray) -> ndarray:
    """The blocks' `flow` on the edges `down`. Within a block, it is the mean of both ends'."""
    fine = np.zeros_like(down)
    fine[1::2, ::2] = flow
    fine[1::2, 1::2] = flow[:, : down.shape[1] // 2]
    halves = fine[1::2].copy()  # each of two edges carries half of the four units
    fine[1::2] *= 2
    fine[:-1:2] += halves
    fine[2::2] += halves[: len(fine[2::2])]
    return fine.clip(-down, down, out=fine)
