"""The moments of labeled regions, and the ellipses that they define."""

import numpy as np

from segtools.fast.trees.basins import add_moments

MISFIT = 14  # how much more a bad fit to an ellipse counts than a long ellipse does


def moments(labels: np.ndarray) -> np.ndarray:
    """A row for each label from 0 on: its area, and its sums of coordinates and of their products.

    The moments of a union of regions are the sum of theirs. The background's are zero.
    """
    sums = np.zeros((labels.max() + 1, 10))
    add_moments(np.ascontiguousarray(labels, np.int32).reshape(-1, *labels.shape[-2:]), sums)
    return sums


def covariance(sums: np.ndarray) -> np.ndarray:
    """`(3, 3, region)`. A pixel is a solid cube, whose own variance is 1/12."""
    means = sums.T / sums[:, 0]
    products, center = means[[[4, 5, 6], [5, 7, 8], [6, 8, 9]]], means[1:4]
    return products - center * center[:, None] + np.eye(3)[..., None] / 12


def ellipse_area(sums: np.ndarray, ndim: int) -> np.ndarray:
    """The area of the ellipse, or volume of the ellipsoid, that has a region's covariance.

    It equals the region's own area if that is an ellipse, and is larger for any other shape.
    """
    (zz, zy, zx), (_, yy, yx), (_, _, xx) = covariance(sums)
    if ndim == 2:
        return 4 * np.pi * np.sqrt(yy * xx - yx * yx)
    determinant = zz * (yy * xx - yx * yx) - zy * (zy * xx - 2 * yx * zx) - zx * zx * yy
    return 4 / 3 * np.pi * np.sqrt(5**3 * determinant)


def fit(sums: np.ndarray, ndim: int) -> np.ndarray:
    """1 for an ellipse, 0.95 for a square, 0.83 for a triangle, and less for a clump or a ring."""
    # The same dent costs a larger share of a volume, and the root makes up for that.
    return np.minimum(sums[:, 0] / ellipse_area(sums, ndim), 1) ** (1 / (ndim - 1))


def roundness(sums: np.ndarray, ndim: int) -> np.ndarray:
    """1 for a disk, 0.8 for an ellipse twice as long as wide, and far less for other shapes."""
    variance = covariance(sums)[-ndim:, -ndim:].trace() / ndim
    disk = ball_volume(2 * np.sqrt((ndim + 2) * variance), ndim)
    return fit(sums, ndim) ** (MISFIT - 1) * sums[:, 0] / disk


def ball_volume(diameter: np.ndarray | float, ndim: int) -> np.ndarray:
    """The area of a disk, or the volume of a sphere."""
    return np.pi * np.power(diameter, ndim) / (2 * ndim)


def ball_diameter(volume: np.ndarray | float, ndim: int) -> np.ndarray:
    return np.power(volume / ball_volume(1, ndim), 1 / ndim)
