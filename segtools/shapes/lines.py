"""Which pixels lie near a straight segment, and which between segments."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def near_segment(
    rows: np.ndarray, columns: np.ndarray, start: Sequence, end: Sequence, radius: float
) -> np.ndarray:
    """True at the points within `radius` of a segment."""
    rows, columns = rows - start[0], columns - start[1]
    rise, run = end[0] - start[0], end[1] - start[1]
    along = ((rows * rise + columns * run) / (rise**2 + run**2 or 1)).clip(0, 1)
    return (rows - along * rise) ** 2 + (columns - along * run) ** 2 <= radius**2


def crossings(edges: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """Where edges, whose rows begin with their two ends, cross the rows of pixel centers.

    Each crossing has its edge, its row, the number of pixels before it, and a sign: 1 if the edge
    runs downward, and otherwise −1.
    """
    downward = edges[:, 0] <= edges[:, 2]
    top, left, bottom, right = np.where(downward, edges[:, :4].T, edges[:, [2, 3, 0, 1]].T)
    first, stop = np.ceil([top, bottom]).clip(0, shape[0]).astype(int)
    i = np.repeat(np.arange(len(edges)), stop - first)
    rows = np.arange(len(i)) + (stop - np.cumsum(stop - first))[i]
    columns = np.ceil(left[i] + (rows - top[i]) * (right - left)[i] / (bottom - top)[i])
    return i, rows, columns.clip(0, shape[1]).astype(int), np.where(downward, 1, -1)[i]


def scan(edges: np.ndarray, shape: tuple[int, ...], jumps: ArrayLike = 1) -> tuple[np.ndarray, ...]:
    """Scanline fill: the values and the lengths of the runs of pixels, in reading order.

    The value changes by an edge's jump at each crossing, so by default it is the winding number.
    """
    edge, rows, columns, signs = crossings(edges, shape)
    order = np.argsort(places := rows * shape[1] + columns)
    values = np.append(0, (signs * np.broadcast_to(jumps, len(edges))[edge])[order].cumsum())
    return values, np.diff(places[order], prepend=0, append=shape[0] * shape[1])
