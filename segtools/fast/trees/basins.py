"""The moments of labeled regions, a distance transform, and a watershed."""

import numpy as np
from numpy import ndarray

from segtools.fast.compiling import kernel


@kernel()
def add_moments(labels: ndarray, sums: ndarray) -> None:
    """For each positive label of a volume, the sums of 1, z, y, x, zz, zy, zx, yy, yx and xx."""
    for z in range(labels.shape[0]):
        for y in range(labels.shape[1]):
            for x in range(labels.shape[2]):
                label = labels[z, y, x]
                if label:
                    terms = (np.int64(1), z, y, x, z * z, z * y, z * x, y * y, y * x, x * x)
                    for column in range(10):
                        sums[label, column] += terms[column]


@kernel()
def lower_distances(squares: ndarray, pixels: ndarray, step: int, lowered: ndarray) -> None:
    """One axis of the exact transform of squared distances. The frame holds negative numbers."""
    for pixel in pixels:
        least = squares[pixel]
        for way in (-step, step):
            far = 1
            while far * far < least and squares[pixel + far * way] >= 0:
                least = min(least, squares[pixel + far * way] + far * far)
                far += 1
        lowered[pixel] = least


@kernel()
def flood(
    relief: ndarray, order: ndarray, steps: ndarray, basins: ndarray, across: ndarray
) -> None:
    """Give each pixel, highest first, the basin of its highest neighbor. A peak starts a new one.

    Where the pixel touches another basin too, `across` notes that one.
    """
    count = 0
    for pixel in order:
        basin, highest = 0, 0.0
        for step in steps:
            if basins[pixel + step] and relief[pixel + step] > highest:
                basin, highest = basins[pixel + step], relief[pixel + step]
        for step in steps:
            if basins[pixel + step] and basins[pixel + step] != basin:
                across[pixel] = basins[pixel + step]
        count += basin == 0
        basins[pixel] = basin or count
