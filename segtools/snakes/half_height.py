"""Blurred objects, each outlined halfway between its own level and that of its surroundings.

Blur is symmetric, so however wide it is, it leaves a straight edge at half height.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from segtools.inputs import as_gray, with_no_data
from segtools.regions import blurred
from segtools.resizing import resample
from segtools.results import Result
from segtools.snakes.correlation import correlation_area
from segtools.snakes.edges import is_not_noise, widened
from segtools.snakes.frames import frame_pixels
from segtools.snakes.free.contour import LOG_8
from segtools.snakes.grays import Grays
from segtools.snakes.levels import Levels, rank_levels
from segtools.snakes.masks import boundary_length
from segtools.snakes.rough import rough_objects
from segtools.snakes.steps import FIRST_STEPS, code_length

DENOISING = 0.7  # the σ of a slight blur, before pixels are compared with a level
OVERALL_WEIGHT = 0.006  # of the whole image's mean in a local one
BELOW_THE_MEAN = 2 / 3  # standard deviations: the lower quartile of a normal law


@dataclass(frozen=True, eq=False, repr=False)
class HalfHeightResult(Result):
    """The objects that `half_height` has found.

    Attributes
    ----------
    heights : (H, W) float array
        Each pixel's place between its surroundings, 0, and the nearby object, 1. NaN for no data.
    """

    image: np.ndarray
    heights: np.ndarray

    @property
    def mask(self) -> np.ndarray:
        """`(H, W)`: the pixels above half height."""
        return self.heights > 0.5

    @property
    def labels(self) -> np.ndarray:
        """`(H, W)`: 1 outside the mask, 2 inside it, and 0 for no data or a frame."""
        return (self.mask + np.uint8(1)) * ~np.isnan(self.heights)

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        return self.image, self.mask

    def __repr__(self) -> str:
        if not self.mask.any():
            return "HalfHeightResult(no object: no edge stands out from the noise)"
        return f"HalfHeightResult(objects on {100 * self.mask.mean():.3g}% of the image)"


def half_height(image: ArrayLike) -> HalfHeightResult:
    """Outline blurred objects, each halfway between its own level and its surroundings'.

    The objects are all brighter than their surroundings, or all darker, but need not be equally
    so. This is the last of `statistical_snake`'s three steps, on its own.

    Parameters
    ----------
    image : (H, W) array
        Any one value per pixel. Pixels with no data, and a black frame, have no say.

    Returns
    -------
    HalfHeightResult
        With `mask`, `labels` and `heights`. The mask is empty if no edge stands out from the noise.
    """
    gray = as_gray(image)
    grays = Grays(with_no_data(gray, frame_pixels(gray)))
    flat = grays.flat()
    heights = relative_heights(flat, rough_objects(flat, grays), grays.valid)
    levels = rank_levels(
        np.where(grays.valid, flat, np.nan) if grays.shading.degree else grays.values
    )
    if not shows_objects(levels, heights > 0.5, correlation_area(levels)):
        heights[:] = 0
    return HalfHeightResult(gray, np.where(grays.valid, heights, np.float32(np.nan)))


def relative_heights(view: np.ndarray, objects: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Each pixel's place between its surroundings, 0, and the nearest of the rough `objects`, 1."""
    near = widened(objects, 2 * math.ceil(math.sqrt(view.size) / 1024))
    inside, outside = objects & valid, ~objects & valid
    if not (inside.any() and outside.any()):
        return np.zeros(view.shape, np.float32)
    diameter = max(4 * np.count_nonzero(inside) / boundary_length(objects), 4)
    ground = (outside & ~near) + np.float32(0.01) * outside
    heights = view - resample(_local_mean(view, ground, diameter), view.shape)
    heights /= heights[inside].mean() or np.inf
    heights /= _object_level(blurred(heights, DENOISING), inside, diameter)
    return blurred(heights.clip(0, 1, out=heights), DENOISING) * near


def shows_objects(levels: Levels, mask: np.ndarray, area: float) -> bool:
    """Whether the `mask` holds objects, and not grains of noise with this correlation `area`.

    Crowded objects pass for wide grains, and then cannot pay for their outline. Their edges tell.
    """
    counts = levels.histograms(mask, 2, levels.equal_steps(FIRST_STEPS))
    saving = code_length(counts.sum(axis=0)) - code_length(counts)
    if saving / area > LOG_8 * boundary_length(mask) / math.sqrt(area):
        return True
    # Here no snake's answer is at stake, so it is enough to stay clear of noise's 4/π.
    return is_not_noise(levels, 1.35)


def edge_width(heights: np.ndarray) -> int:
    """How many pixels the edge would take to rise from 0 to 1, at its slope at half height."""
    rises = [np.abs(np.diff(heights, axis=a))[np.diff(heights > 0.5, axis=a)] for a in (0, 1)]
    return math.ceil(1 / np.concatenate(rises).mean())


def _object_level(heights: np.ndarray, mask: np.ndarray, diameter: float) -> np.ndarray:
    """The level that the object's edge rises to, near each pixel.

    It is measured in the core of each part, where the edge has finished rising. Bright spots there
    say nothing about the edge, so the level is taken at the lower quartile of the logarithms.
    """
    share = resample(_on_cells(mask, diameter / 4, 0.5), mask.shape)
    core, logs = mask * np.maximum(2 * share - 1, 0.02), np.log(np.maximum(heights, 0.02))
    mean, mean_square = (_local_mean(each, core, diameter / 4) for each in (logs, logs**2))
    deviation = np.sqrt(np.maximum(mean_square - mean**2, 0))
    return resample(np.exp(mean - BELOW_THE_MEAN * deviation), mask.shape)


def _local_mean(values: np.ndarray, weights: np.ndarray, side: float) -> np.ndarray:
    """The weighted mean around each cell of `side` pixels."""
    sums, total = _on_cells(weights * values, side), _on_cells(weights, side)
    return (sums + OVERALL_WEIGHT * sums.sum() / total.sum()) / (total + OVERALL_WEIGHT)


def _on_cells(values: np.ndarray, side: float, sigma: float = 1) -> np.ndarray:
    """A blur on cells of `side` pixels, where a wide one takes little time."""
    cells = tuple(math.ceil(size / side) for size in values.shape)
    return ndimage.gaussian_filter(resample(values, cells), sigma, truncate=2.5)
