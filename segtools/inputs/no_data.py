"""Pixels with no data. In a checked image they are NaN, in every channel."""

import numpy as np


def has_no_data(image: np.ndarray) -> bool:
    """Whether any pixel lacks data."""
    return image.dtype.kind == "f" and bool(np.isnan(image.min()))


def valid_pixels(image: np.ndarray, ndim: int = 2) -> np.ndarray:
    """True at each pixel that has data."""
    if image.dtype.kind != "f":
        return np.ones(image.shape[:ndim], bool)
    return ~np.isnan(np.asarray(image[..., 0] if image.ndim > ndim else image))


def with_no_data(image: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """A float copy with NaN at the `missing` pixels, or the image itself if there are none."""
    if not missing.any():
        return image
    marked = np.array(image, np.result_type(image.dtype, np.float32))
    marked[missing] = np.nan
    return marked


def fill_no_data(image: np.ndarray, ndim: int = 2) -> np.ndarray:
    """Give each pixel that lacks data its nearest neighbor's value, so that a filter can run."""
    if not has_no_data(image):
        return image
    from scipy.ndimage import distance_transform_edt

    missing = ~valid_pixels(image, ndim)
    nearest = distance_transform_edt(missing, return_distances=False, return_indices=True)
    return image[tuple(nearest)]
