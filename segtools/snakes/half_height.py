"""Where a blurred edge lies: at half height between the background and the nearby object."""

import math

import numpy as np
from scipy import ndimage

from segtools.inputs import fill_no_data
from segtools.resizing import resample
from segtools.snakes.masks import boundary_length
from segtools.snakes.shading import Shading, ShadingEstimator
from segtools.thresholds import exact_otsu_threshold

DENOISING = 0.7  # the σ of a slight blur, before pixels are compared with a threshold
MOST_ROUNDS = 8
SETTLED = 0.02  # the share of the object that may still change in the last round
SAMPLE = 1 << 13  # pixels, which are enough for a threshold or a median
CELLS_PER_DIAMETER = 4
OVERALL_WEIGHT = 0.03  # of the whole object's level in a local one
BELOW_THE_MEAN = 0.6  # standard deviations: about the lower quartile of a normal law


def fit_heights(image: np.ndarray, light: ShadingEstimator) -> tuple[np.ndarray, Shading]:
    """An image's `relative_heights`, and its shading.

    From Otsu's threshold on, the object and the shading are each refitted to the other.
    """
    filled, valid = fill_no_data(image), ~np.isnan(image)
    flat = _denoised(light.fit().taken_from(filled))
    mask = flat > exact_otsu_threshold(_sample(flat, valid))
    if np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean() > 0.5:
        mask = ~mask
    for _ in range(MOST_ROUNDS):
        shading = light.fit(mask)
        heights = relative_heights(shading.taken_from(filled), mask, valid)
        before, mask = mask, heights > 0.5
        if np.count_nonzero(mask != before) <= SETTLED * np.count_nonzero(mask):
            break
    return heights, shading


def _denoised(image: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter(image, DENOISING, truncate=3)


def relative_heights(image: np.ndarray, mask: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Each pixel's place between the background, 0, and the nearby part of the object, 1."""
    inside, outside = mask & valid, ~mask & valid
    if not (inside.any() and outside.any()):
        return np.zeros(image.shape, np.float32)
    heights = image - np.median(_sample(image, outside))
    heights /= heights[inside].mean() or np.inf  # this also turns a dark object into a bright one
    heights /= _object_level(_denoised(heights), inside)
    return _denoised(heights.clip(0, 1, out=heights))


def _object_level(heights: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The level that the object's edge rises to, near each pixel. Parts may be bright or dim.

    It is measured in the core of each part, where the edge has finished rising. Bright spots there
    say nothing about the edge, so the level is taken a little below the mean, in logarithms.
    """
    diameter = 4 * np.count_nonzero(mask) / boundary_length(mask)
    cells = tuple(math.ceil(size / max(diameter / CELLS_PER_DIAMETER, 1)) for size in mask.shape)

    def blurred(values: np.ndarray, sigma: float = 1) -> np.ndarray:
        """On the coarse cells, where a wide blur takes little time."""
        return ndimage.gaussian_filter(resample(values, cells), sigma, truncate=2.5)

    share = resample(blurred(mask.astype(np.float32), 0.5), mask.shape)
    core = mask * np.maximum(2 * share - 1, 0.02)
    total = blurred(core)

    def nearby(values: np.ndarray) -> np.ndarray:
        sums = blurred(core * values)
        return (sums + OVERALL_WEIGHT * sums.sum() / total.sum()) / (total + OVERALL_WEIGHT)

    logs = np.log(np.maximum(heights, 0.1))
    mean = nearby(logs)
    deviation = np.sqrt(np.maximum(nearby(logs**2) - mean**2, 0))
    return resample(np.exp(mean - BELOW_THE_MEAN * deviation), mask.shape)


def _sample(image: np.ndarray, where: np.ndarray) -> np.ndarray:
    values = image[where]
    return values[:: len(values) // SAMPLE | 1]
