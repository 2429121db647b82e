"""Turn a label image into a graph that follows the cracks between unlike cells."""

import numpy as np

from segtools.snakes.polygons.graph import OUTSIDE

SADDLE_GAP = 0.25  # in pixels: less than a half, so that no pixel changes region


def trace(labels: np.ndarray, shape: tuple[int, ...], cell: int = 1) -> np.ndarray:
    """The graph of `labels`, whose entries stand for squares of `cell` pixels in an image."""
    padded = np.pad(labels.astype(np.int16), 1, constant_values=OUTSIDE)
    rows, columns = (
        np.append(np.arange(cells) * cell, size) - 0.5
        for cells, size in zip(labels.shape, shape, strict=True)
    )
    across = _runs_across(padded, rows, columns)
    # Transposing mirrors the picture, which swaps left and right.
    down = _runs_across(padded.T, columns, rows)[:, [1, 0, 3, 2, 5, 4]]
    return np.ascontiguousarray(np.concatenate([across, down]))


def _runs_across(padded: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """One segment for each straight horizontal run of cracks."""
    above, below = padded[:-1], padded[1:]
    crack = above[:, 1:-1] != below[:, 1:-1]
    corner = (above[:, :-1] != above[:, 1:]) | (below[:, :-1] != below[:, 1:])
    row, first = np.nonzero(crack & corner[:, :-1])
    last = np.nonzero(crack & corner[:, 1:])[1] + 1
    tail = np.column_stack([rows[row], columns[first]]) + _unpinch(padded, row, first, 1)
    head = np.column_stack([rows[row], columns[last]]) + _unpinch(padded, row, last, -1)
    return np.column_stack([tail, head, above[row, first + 1], below[row, first + 1]])


def _unpinch(padded: np.ndarray, row: np.ndarray, column: np.ndarray, inward: int) -> np.ndarray:
    """Shifts that part two outlines where they touch at a checkerboard corner.

    `inward` is the direction along the columns from the corner into the crack.
    """
    top_left, top_right = padded[row, column], padded[row, column + 1]
    bottom_left, bottom_right = padded[row + 1, column], padded[row + 1, column + 1]
    four_cracks = (top_left != top_right) & (top_right != bottom_right)
    four_cracks &= (bottom_right != bottom_left) & (bottom_left != top_left)
    falling, rising = top_left == bottom_right, top_right == bottom_left
    gap = SADDLE_GAP * inward * (four_cracks & (falling | rising))
    return np.column_stack([np.where(falling, -gap, gap), gap])
