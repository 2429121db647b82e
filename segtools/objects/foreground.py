"""Which pixels belong to some object. `size` is the typical diameter in pixels, along each axis."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from segtools.objects.ellipses import ellipse_area, moments
from segtools.objects.grids import coarser, window
from segtools.resizing import resample

PARABOLOID_RADIUS, PARABOLOID_DEPTH = 4, 0.35  # in diameters, and of the image's range
LEAST_NOISE = 1e-4  # of the image's range, so that rounding errors are never objects
CROWDED = 0.58  # the share of the pixels that the objects cover
PEAK_WIDTH = 0.85  # in diameters
PEAK_FRACTION = 0.3
FAINTEST_PIXEL = 0.12  # of the typical contrast
NOISE_SIGMAS = 2
SMALLEST_HOLE = 0.15  # an area, in square diameters
ROUND = 1.02  # the most that a round hole's fitted ellipse exceeds it in area, as a ratio


class Contrast(NamedTuple):
    """How far the objects rise above the background, and the background's standard deviation."""

    typical: float
    noise: float


def estimate_background(
    image: np.ndarray, valid: np.ndarray, size: np.ndarray, least_noise: float
) -> tuple[np.ndarray, Contrast]:
    """The uneven light, and the contrast that the image has once that is subtracted."""
    light = rolling_background(image, size)
    base, noise, typical = _base_noise_contrast((image - light)[valid if valid.any() else ...])
    return light + base, Contrast(max(typical, LEAST_NOISE), max(noise, least_noise, LEAST_NOISE))


def rolling_background(image: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The rolling-ball background: a grayscale opening by a paraboloid wider than the objects.

    A paraboloid can be applied one axis at a time. Unlike a flat disc, it follows ramps and hills.
    """
    small = resample(image, coarser(image.shape, size / 3))
    size = size * small.shape / image.shape
    # An image that is only a few objects wide needs a sharper one, to follow its light at all.
    radii = np.clip(max(small.shape) / 3, size, PARABOLOID_RADIUS * size)
    for operation, outside in [(ndimage.grey_erosion, np.inf), (ndimage.grey_dilation, -np.inf)]:
        for axis, radius in enumerate(radii):
            offsets = np.arange(-int(radius), int(radius) + 1)
            parabola = np.array(-PARABOLOID_DEPTH * (offsets / radius) ** 2, ndmin=image.ndim)
            along = np.moveaxis(parabola, -1, axis)
            small = operation(small, structure=along, mode="constant", cval=outside)
    return resample(ndimage.uniform_filter(small, window(size)), image.shape)


def _base_noise_contrast(values: np.ndarray) -> tuple[float, float, float]:
    """The level and spread of the dark side of Otsu's threshold, and the other side's rise."""
    ordered = np.sort(values, axis=None)
    if ordered[-1] - ordered[0] < LEAST_NOISE:
        return ordered[0], 0, 0
    dark = np.searchsorted(ordered, _otsu(ordered), "right")
    bright = ordered[(dark + len(ordered) - 1) // 2]
    if dark < (1 - CROWDED) * len(ordered):
        # Thin gaps are mostly blurred edge, so their spread is not noise.
        base = ordered[int(0.16 * dark)]
        noise = (bright - base) / 10
    else:
        # With few objects or none, the threshold cuts through the noise. Take its upper half back.
        for _ in range(4):
            base = ordered[dark // 2]
            noise = base - ordered[int(0.16 * dark)]  # one σ below the median, where no halo is
            dark = max(dark, np.searchsorted(ordered, base + 3 * noise))
    return base, noise, bright - base


def _otsu(ordered: np.ndarray) -> float:
    """Otsu's threshold, from the histogram that sorted values give at little cost."""
    edges = np.linspace(ordered[0], ordered[-1], 257, dtype=ordered.dtype)[1:]
    return threshold_otsu(hist=(np.diff(ordered.searchsorted(edges, "right"), prepend=0), edges))


def local_threshold(
    flat: np.ndarray, size: np.ndarray, contrast: Contrast
) -> tuple[np.ndarray, np.ndarray]:
    """A threshold for each pixel, and the height of the nearby peak of which it is a fraction.

    So a dim object is found beside a bright one, and a bright one does not take in its halo.
    """
    width = window(PEAK_WIDTH * size + 1)
    floor = max(FAINTEST_PIXEL * contrast.typical, NOISE_SIGMAS * contrast.noise)
    peak = ndimage.uniform_filter(ndimage.maximum_filter(flat, width), window(width / 2))
    return np.maximum(PEAK_FRACTION * peak, floor), np.maximum(peak, floor)


def round_holes(mask: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The insides of rings, but not the gaps between objects, which are small or pointed."""
    holes = ndimage.label(~mask)[0]
    chosen = np.bincount(holes.ravel()) > SMALLEST_HOLE * size.prod()
    chosen[0] = False
    for axis in range(mask.ndim):
        chosen[holes.take([0, -1], axis)] = False
    if not chosen.any():
        return np.zeros_like(mask)
    numbers = np.flatnonzero(chosen)
    sums = moments(holes * chosen[holes])[numbers]
    chosen[numbers] = ellipse_area(sums) < ROUND * sums[:, 0, 0]
    return ndimage.binary_dilation(chosen[holes])
