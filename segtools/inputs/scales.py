"""The range of an image's values. No data, a fill and a few outliers have no say in it."""

import math

import numpy as np

from segtools.inputs.fills import border_fill
from segtools.inputs.no_data import has_no_data, with_no_data

SAMPLE_SIZE = 1 << 13
TAIL = 0.005  # the share of the values on each side of the bulk


def robust_range(image: np.ndarray, ndim: int = 2) -> tuple[float, float]:
    """The least and greatest value of a checked image, leaving out hot and dead pixels.

    The bulk of the values runs from the 0.5th to the 99.5th percentile, and takes in any patch of
    4 × 4 pixels, which is an object however rare its values are. An outlier lies farther from the
    bulk than the bulk is wide.
    """
    image = np.asarray(image)
    ndim = min(ndim, image.ndim)
    if ndim > 1:
        image = with_no_data(image, border_fill(image, ndim))
    least, greatest = float(np.nanmin(image)), float(np.nanmax(image))
    low, high = _bulk(_sample(image, ndim), 8 * TAIL)  # the grid may fall on a hot column
    if max(low - least, greatest - high) <= high - low:
        return least, greatest
    # A sample is enough to rule outliers out, but a mirrored image would give another sample.
    low, high = _bulk(image[~np.isnan(image)] if has_no_data(image) else image.flatten(), TAIL)
    if ndim > 1 and greatest - high > high - low:
        high = float(np.fmax.reduce(_by_spots(np.minimum, image, ndim), None, float, initial=high))
    if ndim > 1 and low - least > high - low:
        low = float(np.fmin.reduce(_by_spots(np.maximum, image, ndim), None, float, initial=low))
    width = high - low
    if width == 0:  # thin lines on a plain ground are all there is to see
        return least, greatest
    if low - least > width:
        least = float(image.min(where=image >= low - width, initial=greatest))
    if greatest - high > width:
        greatest = float(image.max(where=image <= high + width, initial=least))
    return least, greatest


def value_range(image: np.ndarray, ndim: int = 2) -> tuple[float, float]:
    """The values of black and white in a checked image.

    That is 0 and 255 for 8 bits, and 0 and 1 for fractions. Other whole numbers get the fewest
    bits that hold them: white is 1023 for a 10-bit camera, whatever type stores its pictures.
    Measurements that fit no such scale, such as decibels, get their own `robust_range`.
    """
    if image.dtype == np.uint8:
        return 0.0, 255.0
    low, high = robust_range(image, ndim)
    if low >= 0 and high <= 65535:
        sample = _sample(np.asarray(image), ndim)
        sample = sample[(low <= sample) & (sample <= high)]
        if image.dtype.kind == "f" and high <= 1:
            return 0.0, 1.0
        if high > 255 and not np.any(sample % 257):  # 8 bits, widened to 16
            return 0.0, 65535.0
        if not np.any(sample % 1):
            return 0.0, max(255.0, 2.0 ** math.ceil(high).bit_length() - 1)
        if 32 < high <= 255:  # a little above 1 is a noisy 0–1 picture, not a black 0–255 one
            return 0.0, 255.0
    return low, high if high > low else low + max(1.0, abs(low))


def _bulk(values: np.ndarray, tail: float) -> tuple[float, float]:
    """The range without a share `tail` on each side. This reorders `values`."""
    rank = int(tail * values.size)
    # NumPy vectorizes a partition at one rank, but not at two, nor of 8-bit values.
    values = values.astype(np.promote_types(values.dtype, np.float32), copy=False)
    values.partition(rank)
    low = float(values[rank])
    values.partition(-1 - rank)
    return low, float(values[-1 - rank])


def _sample(image: np.ndarray, ndim: int) -> np.ndarray:
    """The values at a regular grid of valid pixels."""
    step = math.ceil((math.prod(image.shape[:ndim]) / SAMPLE_SIZE) ** (1 / ndim))
    values = image[(slice(None, None, step),) * min(ndim, image.ndim)].astype(float)
    values = values[~np.isnan(values)]
    return values if values.size > 500 else image[~np.isnan(image)].astype(float)


def _by_spots(combine: np.ufunc, image: np.ndarray, ndim: int) -> np.ndarray:
    """The minimum or maximum over each square of 4 × 4 pixels, in every plane."""
    for axis in (ndim - 2, ndim - 1):
        lines = np.moveaxis(image, axis, 0)
        pairs = combine(lines[1:], lines[:-1])
        image = np.moveaxis(combine(pairs[2:], pairs[:-2]), 0, axis)
    return image
