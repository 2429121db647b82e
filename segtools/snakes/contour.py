"""Δ_C for a free contour: log 8 for each pixel of its length."""

import math

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_mask

LOG_8 = math.log(8)

# The eight neighbors, ordered so that number 7 − d lies opposite number d.
DIRECTIONS = np.array([(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)])
# The length that each unlike pair of neighbors stands for, by the Cauchy–Crofton formula.
PAIR_LENGTHS = math.pi / 8 / np.hypot(*DIRECTIONS.T)


def contour_length(mask: ArrayLike) -> float:
    """The length of a mask's outline in pixels, without the image's own border.

    Each unlike pair of neighbors counts π/8 if they share a side, and π/(8√2) if they share a
    corner. On average over all directions, that is the true length.
    """
    inside = as_mask(mask, None)
    pairs = [
        (inside[1:, 1:], inside[:-1, :-1]),
        (inside[1:], inside[:-1]),
        (inside[1:, :-1], inside[:-1, 1:]),
        (inside[:, 1:], inside[:, :-1]),
    ]
    return float(PAIR_LENGTHS[:4] @ [np.count_nonzero(a != b) for a, b in pairs])


def contour_price(weight: float, area: float) -> float:
    """Nats per pixel of contour, which needs no finer a grid than the noise's √area."""
    return weight / math.sqrt(area)


def is_inside_out(mask: np.ndarray, start: np.ndarray) -> bool:
    """Whether a start favors the region outside the mask."""
    return bool(mask[start].mean() < mask.mean())


def smaller_region(mask: np.ndarray) -> int:
    """The area of the mask or of its complement, whichever is less: 0 if there is no contour."""
    inside = int(np.count_nonzero(mask))
    return min(inside, mask.size - inside)


def outline(mask: np.ndarray) -> np.ndarray:
    """The pixels, on both sides, that touch the contour."""
    edge = np.zeros(mask.shape, bool)
    down, across = mask[1:] != mask[:-1], mask[:, 1:] != mask[:, :-1]
    edge[1:] = down
    edge[:-1] |= down
    edge[:, 1:] |= across
    edge[:, :-1] |= across
    return edge
