"""The textbook's distance watershed, stopped at one water level after another."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.feature import peak_local_max
from skimage.segmentation import watershed

from segtools import brightness
from segtools.inputs import fill_no_data, measured_pixels, robust_range, with_no_data
from segtools.thresholds import otsu_threshold

LEVELS = 24


@dataclass(frozen=True, eq=False)
class Flood:
    """The distance map, the markers, and the basins when the water has reached each distance."""

    distance: np.ndarray
    markers: np.ndarray
    stages: dict[float, np.ndarray]
    labels: np.ndarray


def flood_bright_objects(image: np.ndarray, min_distance: int, drawn: np.ndarray) -> Flood:
    """Flood what is above Otsu's threshold, from its distance map's peaks and the `drawn` dabs."""
    gray = brightness(image)
    measured = measured_pixels(gray)
    gray = fill_no_data(with_no_data(gray, ~measured))
    smooth = ndimage.gaussian_filter(gray.astype(float).clip(*robust_range(gray)), 1)
    mask = (smooth > otsu_threshold(smooth)) & measured
    distance = ndimage.distance_transform_edt(mask)
    seeds = drawn & mask
    seeds[*peak_local_max(distance, min_distance, exclude_border=False).T] = True
    markers = ndimage.label(seeds, np.ones((3, 3)))[0]
    levels = np.linspace(distance.max(), 0, LEVELS).tolist()
    stages = {level: watershed(-distance, markers, mask=distance > level) for level in levels}
    return Flood(distance, markers, stages, stages[0])
