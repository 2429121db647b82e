"""The size and the polarity of the objects, from the scale at which the image is most blob-like."""

import math

import numpy as np
from scipy import ndimage

from segtools.inputs import fill_no_data, robust_range, with_no_data
from segtools.objects.grids import coarser, nearest, window
from segtools.resizing import resample

SCALE_STEP = np.sqrt(2)
BLOB_WIDTH = 2.15  # the diameter, in its own pixels, of the blobs that a level shows best
SCALE_POWER = 0.7  # coarse levels respond to clumps, so they are given this handicap
# Over two octaves, the response to a sharp object grows about sixfold, to a hill 20-fold or more.
SMOOTH_GROWTH = 14
NOISE_RESPONSE = 0.05  # at the first level, the most that noise of variance 1 can give
ROUNDING_NOISE = 0.29  # in gray levels


def bright_objects(
    image: np.ndarray, valid: np.ndarray, spacing: np.ndarray, diameter: float | None
) -> tuple[np.ndarray, float, float, float]:
    """One channel in which the objects are bright, their diameter, its noise and rounding error.

    Each channel of the image counts as much as it shows blobs, and is negated if they are dark.
    """
    image = fill_no_data(with_no_data(image, ~valid), valid.ndim)
    low, high = _useful_range(image, valid.shape)
    scaled = np.subtract(image, low, dtype=np.result_type(image.dtype, np.float32))
    scaled /= high - low or 1
    scaled = scaled.clip(0, 1, out=scaled).astype(np.float32, copy=False)
    if image.ndim > valid.ndim:
        channels = np.moveaxis(scaled, -1, 0)
        weights = np.array(
            [strongest_blobs(c, pixel_noise(c), valid, spacing, diameter)[0] for c in channels]
        )
        scaled = scaled @ (weights / (np.abs(weights).sum() or 1)).astype(np.float32)
    noise = pixel_noise(scaled)
    response, diameter = strongest_blobs(scaled, noise, valid, spacing, diameter)
    # Rounding turns a smooth slope into steps. With only a few levels, the steps are the objects.
    rounding = ROUNDING_NOISE / (high - low) if image.dtype.kind == "u" and high - low > 4 else 0
    return (-scaled if response < 0 else scaled), diameter, noise, rounding


def strongest_blobs(
    image: np.ndarray, noise: float, valid: np.ndarray, spacing: np.ndarray, diameter: float | None
) -> tuple[float, float]:
    """The response at the best scale, which is negative for dark blobs, and that diameter."""
    levels, diameters = pyramid(image, spacing)
    shares = [1] * len(levels) if valid.all() else pyramid(valid.astype(np.float32), spacing)[0]
    responses = np.array(list(map(blob_response, levels, shares)))
    is_noise = abs(responses[0]) < NOISE_RESPONSE * noise**2
    responses /= diameters**SCALE_POWER
    is_wide = diameters > min((image.shape * spacing)[-2:]) / 4
    if diameter:
        best = int(np.abs(np.log(diameters / diameter)).argmin())
    else:
        best = _best_level(responses, is_wide, is_noise)
    sign = -1 if responses[best] < 0 else 1
    finer = levels[max(best - 2, 0)]
    if packed := _packed_diameter(sign * finer, spacing * image.shape / finer.shape):
        return -responses[best], diameter or packed
    near = slice(max(best - 1, 0), best + 2)
    weights = np.maximum(sign * responses[near], 0) ** 2 + np.finfo(float).tiny
    between_levels = np.exp(np.average(np.log(diameters[near]), weights=weights))
    return responses[best], diameter or float(between_levels)


def pyramid(image: np.ndarray, spacing: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """Ever coarser copies of the image, and the diameter of the blobs that each shows best."""
    scales = [2 * spacing.min()]
    levels = [resample(image, coarser(image.shape, scales[0] / spacing))]
    while len(scales) < 4 or min((image.shape * spacing)[-2:]) > 4 * scales[-1]:
        scales.append(SCALE_STEP * scales[-1])
        levels.append(resample(levels[-1], coarser(image.shape, scales[-1] / spacing)))
    return levels, BLOB_WIDTH * np.array(scales)


def blob_response(image: np.ndarray, weights: np.ndarray | float) -> float:
    """The mean square of each pixel's difference from the mean around it, keeping the sign.

    Noise, ramps and straight edges give as much of one sign as of the other, and cancel.
    Blobs a few pixels wide do not.
    """
    difference = (image - ndimage.uniform_filter(image, 3)) * weights
    # On the border the mean is one-sided, and a ramp would not cancel.
    inner = difference[tuple(slice(1, -1) if side > 2 else slice(None) for side in image.shape)]
    return float(np.sum(inner * np.abs(inner))) / image.size


def pixel_noise(image: np.ndarray) -> float:
    """The standard deviation of the noise, from 2 × 2 blocks, in which ramps cancel."""
    differences = np.diff(image[..., 1:, :] - image[..., :-1, :]) / 2
    return float(np.sqrt(np.square(differences, out=differences).sum() / max(differences.size, 1)))


def _useful_range(image: np.ndarray, shape: tuple[int, ...]) -> tuple[float, float]:
    """Where to clip, so that no hot pixel or glaring speck outweighs a field full of objects."""
    sample = nearest(image, coarser(shape, (math.prod(shape) / 5000) ** (1 / len(shape))))
    ranks = (sample.size * np.array([0.01, 0.16, 0.5, 0.96, 0.99])).astype(int)
    bottom, dark, median, bright, top = np.sort(sample, axis=None)[ranks].tolist()
    low, high = float(image.min()), float(image.max())
    if high - low > 3 * (top - bottom):  # milder outliers vanish in the averaging
        low, high = robust_range(image, len(shape))
    is_full = bright - median > max(3 * (median - dark), (top - median) / 1.5)
    return low, min(high, median + 3 * (top - median)) if is_full else high


def _best_level(responses: np.ndarray, is_wide: np.ndarray, first_is_noise: bool) -> int:
    """The highest peak of the prevailing sign that is neither noise nor a wide hill of light."""
    best_so_far = np.maximum.accumulate(np.abs(responses))
    two_octaves_finer = best_so_far[np.maximum(np.arange(len(responses)) - 4, 0)]
    eligible = ~is_wide | (np.abs(responses) < SMOOTH_GROWTH * two_octaves_finer)
    eligible[0] &= not first_is_noise
    strengths = responses * np.sign(responses[eligible].sum())
    peaks = eligible & (strengths == ndimage.maximum_filter1d(strengths, 3))
    peaks[min(3, len(peaks) - 1)] = True  # the guess if no peak is higher: about 13 pixels
    return int(np.argmax(np.where(peaks, strengths, -np.inf)))


def _packed_diameter(image: np.ndarray, spacing: np.ndarray) -> float | None:
    """If the bright blobs are only the gaps between packed dark objects, those objects' diameter.

    Then the bright pixels form one net, and the dark ones fall into many pieces.
    """
    dark = image < ndimage.uniform_filter(image, window(np.divide(image.shape, 3)))
    if (
        2 * np.count_nonzero(dark) < dark.size
        or _largest_share(dark) > 1 / 4
        or _largest_share(~dark) < 3 / 4
    ):
        return None
    # Of a disk's pixels, one in 25 lies more than 0.4 diameters from its edge.
    return float(np.percentile(ndimage.distance_transform_edt(dark, spacing)[dark], 96) / 0.4)


def _largest_share(mask: np.ndarray) -> float:
    sizes = np.bincount(ndimage.label(mask)[0][mask])
    return sizes.max() / sizes.sum() if len(sizes) else 1
