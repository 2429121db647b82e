"""The moments of labeled regions, and the ellipses that they define."""

import numpy as np

from segtools.fast.trees.basins import add_moments, covariance, ellipse_area

MISFIT = 11  # how much more a bad fit to an ellipse counts than a long ellipse does


def moments(labels: np.ndarray) -> np.ndarray:
    """A row for each label from 0 on: its area, and its sums of coordinates and of their products.

    The moments of a union of regions are the sum of theirs. The background's are zero.
    """
    sums = np.zeros((labels.max() + 1, 10))
    add_moments(np.ascontiguousarray(labels, np.int32).reshape(-1, *labels.shape[-2:]), sums)
    return sums


def fit(sums: np.ndarray, ndim: int) -> np.ndarray:
    """1 for an ellipse, 0.95 for a square, 0.83 for a triangle, and less for a clump or a ring."""
    # The same dent costs a larger share of a volume, and the root makes up for that.
    return np.minimum(sums[:, 0] / ellipse_area(sums.T, ndim), 1) ** (1 / (ndim - 1))


def roundness(sums: np.ndarray, ndim: int) -> np.ndarray:
    """1 for a disk, 0.8 for an ellipse twice as long as wide, and far less for other shapes.

    Depth has no say in how long it is. A stack may cut it short, or have an unknown spacing.
    """
    yy, yx, xx = covariance(sums.T)[3:]
    return fit(sums, ndim) ** MISFIT * 2 * np.sqrt(yy * xx - yx**2) / (yy + xx)


def ball_volume(diameter: np.ndarray | float, ndim: int) -> np.ndarray:
    """The area of a disk, or the volume of a sphere."""
    return np.pi * np.power(diameter, ndim) / (2 * ndim)


def ball_diameter(volume: np.ndarray | float, ndim: int) -> np.ndarray:
    return np.power(volume / ball_volume(1, ndim), 1 / ndim)
