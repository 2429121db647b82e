"""Quantize an image, and count its levels."""

import numpy as np

from segtools.fast.compiling import kernel


@kernel()
def find_levels(values: np.ndarray, lowest: np.ndarray, missing: int, levels: np.ndarray) -> None:
    """`searchsorted(lowest, values, "right") - 1` for 256 bounds. NaN gets the level `missing`.

    This binary search has no branch for noise to mislead, which makes it ten times faster.
    """
    for pixel in range(len(values)):
        level = 0
        for bit in range(7, -1, -1):
            level += (values[pixel] >= lowest[np.uint8(level + (1 << bit))]) << bit
        levels[pixel] = level if values[pixel] == values[pixel] else missing


@kernel(boundscheck=True)
def count_levels(labels: np.ndarray, levels: np.ndarray, counts: np.ndarray) -> None:
    """`np.add.at(counts, (labels, levels), 1)`, but for label 0, which is usually most of them."""
    for pixel in range(len(labels)):
        if labels[pixel]:
            counts[labels[pixel], levels[pixel]] += 1
