"""Bring any image to one scale, so that its type, its units and its outliers have no say."""

import numpy as np

from segtools.fast.threads import in_parallel, row_bands
from segtools.inputs import fill_no_data, robust_range, value_range

WHITE = 65535


def to_levels(image: np.ndarray, classes: np.ndarray | None = None) -> np.ndarray:
    """A checked image as uint16, from 0 for black to `WHITE`, with hot pixels clipped."""
    image = np.asarray(image)
    if image.shape[2:] in [(), (3,)]:
        return _scale(image, classes)
    # Other channels need not share a unit, so each gets a scale of its own.
    bands = np.moveaxis(image, 2, 0)
    return np.dstack([_scale(band, classes) for band in bands])


def _scale(image: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    low, high = robust_range(image)
    if classes is not None:
        places = np.divmod(np.flatnonzero(classes > 0), classes.shape[1])
        marked, labels = image[places], classes[places]
        # What a stroke mostly covers is data, even if it looks like padding.
        typical = [float(np.median(marked[labels == each])) for each in np.unique(labels)]
        low, high = min(low, *typical), max(high, *typical)
    black, white = value_range(image)
    if low < black or high > white or 0 < high - low < (white - black) / 256:  # a poor fit
        black, white = low, high

    def convert(values: np.ndarray) -> np.ndarray:
        fractions = (values.astype(float).clip(low, high) - black) / (white - black)
        return np.rint(fractions * WHITE).astype(np.uint16)

    if image.dtype == np.uint8 and (low, high) == (image.min(), image.max()):
        return image * np.uint16(WHITE // 255)  # the same, and quicker
    filled = fill_no_data(image)
    return np.concatenate(in_parallel(lambda band: convert(filled[band]), row_bands(image.shape)))
