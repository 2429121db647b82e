"""Otsu's threshold, unmoved by hot pixels and by missing data."""

import numpy as np
from skimage.filters import threshold_otsu

from segtools.inputs import measured_pixels, robust_range, valid_pixels


def otsu_threshold(gray: np.ndarray) -> float:
    """The threshold with the greatest variance between `gray <= threshold` and the rest.

    On a clean image it equals `skimage.filters.threshold_otsu`.
    """
    values = gray[measured_pixels(gray)]
    if values.size == 0 or values.min() == values.max():  # the "fill" is an object's plain ground
        values = gray[valid_pixels(gray)]
    else:
        values = values.clip(*np.array(robust_range(gray), values.dtype))
    return float(threshold_otsu(values))


def exact_otsu_threshold(values: np.ndarray) -> float:
    """The same for a short list of clean values, which are sorted and not binned."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    between = (ordered - ordered.mean()).cumsum()[:-1] ** 2 / (below * (len(values) - below))
    return float(ordered[between.argmax() if len(between) else 0]) + 1e-9
