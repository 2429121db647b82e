"""Turn a label image into a graph that follows the cracks between unlike cells."""

import numpy as np

from segtools.snakes.polygons.graph import OUTSIDE

# Not quite a quarter, so that a line between two nodes seldom hits a pixel's center.
CORNER_CUT = 59 / 256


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

    def end(column: np.ndarray, inward: int) -> tuple[np.ndarray, np.ndarray]:
        """The coordinates of the ends of runs, which go on from there in the direction `inward`.

        Where the outline turns round a cell, its node moves a quarter of the way across that cell.
        No cell changes region, but staircases flatten, and outlines that touch at a corner part.
        """
        top_left, top_right = above[row, column], above[row, column + 1]
        falling = (top_left == below[row, column + 1]) & (top_left != OUTSIDE)
        rising = (top_right == below[row, column]) & (top_right != OUTSIDE)
        across = inward * (falling | rising)
        down = np.where(falling, -across, across)
        return (
            rows[row] + CORNER_CUT * (rows[row + down] - rows[row]),
            columns[column] + CORNER_CUT * (columns[column + across] - columns[column]),
        )

    sides = above[row, first + 1], below[row, first + 1]
    return np.column_stack([*end(first, 1), *end(last, -1), *sides])
