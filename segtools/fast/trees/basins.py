"""Sums over labeled regions, a distance transform, and a watershed whose basins merge."""

import numpy as np
from numba.extending import register_jitable
from numpy import ndarray, uintp

from segtools.fast.compiling import kernel


@kernel()
def add_values(labels: ndarray, values: ndarray, sums: ndarray) -> None:
    """For each positive label, the number of its pixels, their values' sum, and the greatest."""
    for pixel in range(len(labels)):
        label = uintp(labels[pixel])
        if label:
            sums[label, 0] += 1
            sums[label, 1] += values[pixel]
            sums[label, 2] = max(sums[label, 2], values[pixel])


@kernel()
def add_moments(labels: ndarray, sums: ndarray) -> None:
    """For each positive label of a volume, the sums of 1, z, y, x, zz, zy, zx, yy, yx and xx."""
    for z in range(labels.shape[0]):
        for y in range(labels.shape[1]):
            for x in range(labels.shape[2]):
                label = uintp(labels[z, y, x])
                if label:
                    terms = (np.int64(1), z, y, x, z * z, z * y, z * x, y * y, y * x, x * x)
                    for column in range(10):
                        sums[label, column] += terms[column]


@register_jitable
def covariance(sums: ndarray) -> tuple[ndarray, ...]:
    """zz, zy, zx, yy, yx and xx, from moments on the first axis. A pixel's own variance is 1/12."""
    n = sums[0]
    z, y, x = sums[1] / n, sums[2] / n, sums[3] / n
    zz, yy, xx = sums[4] / n - z * z, sums[7] / n - y * y, sums[9] / n - x * x
    zy, zx, yx = sums[5] / n - z * y, sums[6] / n - z * x, sums[8] / n - y * x
    return zz + 1 / 12, zy, zx, yy + 1 / 12, yx, xx + 1 / 12


@register_jitable
def ellipse_area(sums: ndarray, ndim: int) -> ndarray:
    """The area of the ellipse, or volume of the ellipsoid, that has a region's covariance.

    It equals the region's own area if that is an ellipse, and is larger for any other shape.
    """
    zz, zy, zx, yy, yx, xx = covariance(sums)
    if ndim == 2:
        return 4 * np.pi * np.sqrt(yy * xx - yx * yx)
    determinant = zz * (yy * xx - yx * yx) - zy * (zy * xx - 2 * yx * zx) - zx * zx * yy
    return 4 / 3 * np.pi * np.sqrt(125 * determinant)


@kernel()
def lower_distances(pixels: ndarray, steps: ndarray, lengths: ndarray, distance: ndarray) -> None:
    """One sweep of Rosenfeld and Pfaltz's transform: each pixel is reached from those before it."""
    for pixel in pixels:
        least = distance[uintp(pixel)]
        for way in range(len(steps)):
            least = min(least, distance[uintp(pixel + steps[way])] + lengths[way])
        distance[uintp(pixel)] = least


@kernel()
def flood(
    relief: ndarray, order: ndarray, steps: ndarray, basins: ndarray, across: ndarray
) -> None:
    """Give each pixel, highest first, the basin of its highest neighbor. A peak starts a new one.

    Where the pixel touches another basin too, `across` notes that one.
    """
    count = 0
    for pixel in order:
        basin, highest, first, last = 0, 0.0, count, 0
        for step in steps:
            other, height = basins[uintp(pixel + step)], relief[uintp(pixel + step)]
            height *= other > 0
            basin, highest = other if height > highest else basin, max(height, highest)
            first, last = min(first, other if other else count), max(last, other)
        if first < last:
            across[uintp(pixel)] = last if basin == first else first
        count += basin == 0
        basins[uintp(pixel)] = basin or count


@kernel()
def merge(
    pairs: ndarray,
    saddles: ndarray,
    tops: ndarray,
    sums: ndarray,
    ndim: int,
    units: tuple[float, float, float],
    owners: ndarray,
) -> None:
    """Join each pair of basins, highest saddle first, unless the evidence against it reaches 1.

    The `units` are those of a neck, of a worse fit, and of area. Size alone never parts two basins.
    Row 0 of `sums`, the background's, holds the union that is being judged.
    """
    deep_neck, bad_fit, usual_area = units
    for index in range(len(saddles)):
        a, b = pairs[0, index], pairs[1, index]
        while owners[a] != a or owners[b] != b:
            owners[a], owners[b] = owners[owners[a]], owners[owners[b]]  # shortens the way
            a, b = owners[a], owners[b]
        if a == b:
            continue
        higher, lower = min(a, b), max(a, b)
        for column in range(10):
            sums[0, column] = sums[a, column] + sums[b, column]
        apart = ellipse_area(sums[a], ndim) + ellipse_area(sums[b], ndim)
        neck = 1 - saddles[index] / tops[lower]
        misfit = (ellipse_area(sums[0], ndim) - apart) / sums[0, 0]
        excess = np.log(min(sums[0, 0] / usual_area, 1.5))
        if neck / deep_neck + misfit / bad_fit + excess < 1:
            owners[lower] = higher
            for column in range(10):
                sums[higher, column] = sums[0, column]
    for basin in range(len(owners)):
        owners[basin] = owners[owners[basin]]
