"""Morphological reconstruction by raster scans, several times faster than by sorting."""

import numpy as np

from segtools.fast.compiling import kernel


@kernel()
def reconstruct_from_border(gray: np.ndarray) -> np.ndarray:
    """For each pixel, the highest level at which a path of 4-neighbors leads to the border."""
    level, rows, columns, changed = gray.copy(), gray.shape[0], gray.shape[1], True
    level[1:-1, 1:-1] = -np.inf
    while changed:
        changed = False
        for step in (1, -1):
            for i in range(1, rows - 1) if step == 1 else range(rows - 2, 0, -1):
                for j in range(1, columns - 1) if step == 1 else range(columns - 2, 0, -1):
                    reached = min(gray[i, j], max(level[i - step, j], level[i, j - step]))
                    if reached > level[i, j]:
                        level[i, j], changed = reached, True
    return level
