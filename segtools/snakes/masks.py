"""Outlines of masks and label images, and the same image on coarser or finer cells."""

import math

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_mask

# The eight neighbors in reading order, so that number 7 − d lies opposite number d.
DIRECTIONS = np.array([(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)])
# The length that each unlike pair of neighbors stands for, by the Cauchy–Crofton formula.
PAIR_LENGTHS = math.pi / 8 / np.hypot(*DIRECTIONS.T)
MARGIN = 1 / 16  # of the image's height and width


def contour_length(mask: ArrayLike) -> float:
    """The length of a mask's outline in pixels, without the image's own border.

    Each unlike pair of neighbors counts π/8 if they share a side, and π/(8√2) if they share a
    corner. On average over all directions, that is the true length.
    """
    return boundary_length(as_mask(mask, None))


def boundary_length(labels: np.ndarray) -> float:
    """`contour_length` for the boundaries between any number of labels."""
    pairs = [
        (labels[1:, 1:], labels[:-1, :-1]),
        (labels[1:], labels[:-1]),
        (labels[1:, :-1], labels[:-1, 1:]),
        (labels[:, 1:], labels[:, :-1]),
    ]
    return float(PAIR_LENGTHS[:4] @ [np.count_nonzero(a != b) for a, b in pairs])


def margin_of(valid: np.ndarray) -> np.ndarray:
    """The pixels with data near the border. A single line of them would change with every crop."""
    margin, (rows, columns) = valid.copy(), (math.ceil(MARGIN * size) for size in valid.shape)
    margin[rows:-rows, columns:-columns] = False
    return margin if margin.any() else valid


def enlarge(cells: np.ndarray, side: int, shape: tuple[int, ...]) -> np.ndarray:
    """From one value per square of `side` pixels to one value per pixel."""
    if side == 1:
        return cells
    return cells.take(np.arange(shape[1]) // side, 1).take(np.arange(shape[0]) // side, 0)


def sum_cells(values: np.ndarray, side: int) -> np.ndarray:
    """Sums over squares of `side` entries, along the first two axes."""
    for _ in range(2 if side > 1 else 0):
        sums = values[::side].copy(order="K")
        for offset in range(1, side):
            part = values[offset::side]
            sums[: len(part)] += part
        values = sums.swapaxes(0, 1)
    return values
