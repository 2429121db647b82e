"""From regions on the working grid to outlines at the image's own resolution."""

import numpy as np
from scipy import ndimage
from skimage.measure import label

from segtools.objects.ellipses import ball_volume
from segtools.objects.foreground import Contrast
from segtools.objects.grids import nearest, window
from segtools.resizing import resample

FAINTEST, FAINT = 0.12, 0.3  # a region's mean, as a fraction of the typical contrast
PEAK_SIGMAS = 5.5  # Gaussian noise reaches this once in 50 million pixels
SOFTEST_EDGE = 0.1  # the drop across an outline, as a fraction of the object's mean
# A flat object ends at half its height. A dome, whose peak is far above its mean, fades out lower.
PEAK_TO_MEAN, OUTLINE_LEVEL = (1.6, 1.7), (0.5, 0.28)
SMOOTHING = 5  # a box filter's width in working pixels, for each unit of noise over threshold
SPECK_AREA, SPECK_PIXELS = 0.025, 14  # as a fraction of the typical area, and outright


def trace_outlines(
    signal: np.ndarray,
    regions: np.ndarray,
    flat: np.ndarray,
    background: np.ndarray,
    contrast: Contrast,
) -> np.ndarray:
    """Threshold the full-size `signal` in and around each region, at that region's own level."""
    levels = outline_levels(regions, flat, background, contrast)
    if not levels.any():
        return np.zeros(signal.shape, np.int32)
    usual = np.median(levels[levels > 0])
    # Numbered by level, so that the brighter of two regions takes a pixel that both reach.
    levels, ranks = np.sort(levels), np.argsort(np.argsort(levels)) * (levels > 0)
    regions = ranks.astype(np.int32).take(regions)
    core = ndimage.minimum_filter(regions > 0, 5)
    regions = np.where(regions > 0, regions, ndimage.grey_dilation(regions, 3))
    threshold = np.where(regions > 0, levels.take(regions), usual)
    threshold[core] = -2 * usual  # a dark spot well inside an object is no hole
    # Smoothing moves a curved outline, so there is no more of it than the noise demands.
    step = np.divide(signal.shape, flat.shape)
    width = window(step * (0.7 + SMOOTHING * contrast.noise / usual))
    inside = ndimage.uniform_filter(signal, width) > resample(threshold + background, signal.shape)
    return label(nearest(regions, signal.shape) * inside, connectivity=1)


def outline_levels(
    regions: np.ndarray, flat: np.ndarray, background: np.ndarray, contrast: Contrast
) -> np.ndarray:
    """For each label, the brightness at which its outline runs, or 0 if it is not an object."""
    inside = regions > 0
    mean = _averages(regions, flat, inside, 0)
    peak = np.zeros(len(mean), flat.dtype)
    np.maximum.at(peak, regions[inside], flat[inside])
    real = (mean > FAINTEST * contrast.typical) & (peak > PEAK_SIGMAS * contrast.noise)
    if not real.any():
        return np.zeros(len(mean), np.float32)

    # A faint region may be dust if it is small, or the halo of something outside if it is cut.
    is_faint = mean < FAINT * contrast.typical
    area = np.bincount(regions[inside], None, len(mean))
    is_suspect = area < np.median(area[real]) / 2
    for axis in range(regions.ndim):
        is_suspect[regions.take([0, -1], axis)] = True
    real &= ~(is_faint & is_suspect)

    # A region whose brightness does not drop at its outline is uncorrected background. But in a
    # crowd, haze can hide the drop. So if most regions have one, bright ones without it stay too.
    has_edge = _edge_drops(regions, flat, background) > SOFTEST_EDGE * mean + contrast.noise
    in_crowd = 2 * np.count_nonzero(real & has_edge) > np.count_nonzero(real)
    real &= has_edge | (in_crowd & (mean > 0.4 * contrast.typical))

    peak_to_mean = np.median(peak[real] / mean[real]) if real.any() else 1
    return (np.interp(peak_to_mean, PEAK_TO_MEAN, OUTLINE_LEVEL) * mean * real).astype(np.float32)


def _edge_drops(regions: np.ndarray, flat: np.ndarray, background: np.ndarray) -> np.ndarray:
    """How far each region falls in one step out onto the background, beyond the light's slope."""
    cross = ndimage.generate_binary_structure(regions.ndim, 1)
    outside = ndimage.grey_erosion(np.where(regions > 0, np.inf, flat), footprint=cross)
    axes = [axis for axis, side in enumerate(flat.shape) if side > 1]
    slope = sum(np.abs(np.gradient(background, axis=axis)) for axis in axes)
    rim = (regions > 0) & np.isfinite(outside)
    return _averages(regions, flat - outside - 1.5 * slope, rim, np.inf)


def _averages(
    regions: np.ndarray, values: np.ndarray, where: np.ndarray, default: float
) -> np.ndarray:
    owners, count = regions[where], regions.max() + 1
    pixels, totals = np.bincount(owners, None, count), np.bincount(owners, values[where], count)
    return np.where(pixels, totals / pixels.clip(1), default)


def without_specks(labels: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Drop what is tiny beside an object that is `size` pixels across, and number the rest."""
    typical = ball_volume(1, labels.ndim) * size.prod()
    # Where the typical object is itself only a few pixels, so few pixels are no speck.
    least = max(SPECK_AREA * typical, min(SPECK_PIXELS, typical / 3))
    return keep_only(labels, np.bincount(labels[labels > 0], minlength=1) > least)


def keep_only(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Renumber from 1 the labels at which `kept` is True. The others become background."""
    return np.r_[0, np.cumsum(kept[1:]) * kept[1:]].astype(np.int32).take(labels)
