"""The pixel classifier's features. Each is a map, on a grid as coarse as its scale allows."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage, spatial

from segtools.fast.reconstruction import reconstruct_from_border
from segtools.inputs import as_channels, fill_no_data, measured_pixels, robust_range, value_range
from segtools.resizing import resample, resample_labels, working_shape

LEVELS, DECAY = 5, 0.75  # strokes hold few independent samples of a coarse level, so it counts less
BANDWIDTH, OUTLIERS, MARGIN = 0.1, 0.01, 0.5  # in spreads; a density; nats per value
LINEAR = 2  # spreads from the median, beyond which a value counts as its logarithm does


class Exposure(NamedTuple):
    """How an image's channels were standardized, and some of its pixels after that."""

    center: np.ndarray
    spread: np.ndarray
    white: float
    pixels: np.ndarray
    further: tuple[np.ndarray, np.ndarray] | None = None  # the same two for the user's features


def describe(
    image: np.ndarray, known: list[Exposure], features: Callable[[np.ndarray], ArrayLike] | None
) -> tuple[list[Image.Image], Exposure]:
    """The feature maps of a checked image, and its exposure, given the training images'."""
    channels = np.atleast_3d(image)
    if known and channels.shape[2] != len(known[0].center):
        raise ValueError(
            f"The channels differ: this image has {channels.shape[2]}, and the first training "
            f"image has {len(known[0].center)}. Use the same channels, in the same order."
        )
    exposure = _exposure(channels, known)
    maps = _filter_bank(fill_no_data(channels), exposure)
    if features:
        further = np.atleast_3d(fill_no_data(as_channels(features(image))))
        # Together they vary as much as one channel, or hundreds of them would drown out the rest.
        own = further.mean(axis=(0, 1)), np.sqrt(further.var(axis=(0, 1)) * further.shape[2]) + 1e-9
        center, spread = (known and known[0].further) or own
        exposure = exposure._replace(further=(center, spread))
        maps += map(Image.fromarray, ((further - center) / spread).astype("f4").transpose(2, 0, 1))
    return maps, exposure


def _exposure(channels: np.ndarray, known: list[Exposure]) -> Exposure:
    """Standardize an image by its own median and spread, unless a known image's fit much better.

    Its own undo a change of gain or offset. But they also change with what is in view: they would
    stretch the noise of an empty field, and take the objects of a full one for its background.
    """
    small = resample_labels(channels, working_shape(channels.shape, 1 << 14))
    values = np.asarray(small[measured_pixels(small)], float)
    values = values.clip(*np.transpose([robust_range(channel) for channel in values.T]))
    few, white = values[np.linspace(0, len(values) - 1, 400, dtype=int)], np.ptp(value_range(small))
    own_spread = np.where(np.ptp(values, axis=0), values.std(axis=0), white)
    choices = [(np.median(values, axis=0), own_spread)]
    for each in known:  # as it was stored, and as if stored like this image
        choices += [(each.center * unit, each.spread * unit) for unit in {1, white / each.white}]

    def log_likelihood(center: np.ndarray, spread: np.ndarray) -> float:
        """Per value, under a kernel density estimate from the known images' pixels."""
        seen = np.vstack([each.pixels for each in known])[:: len(known)]
        squares = spatial.distance.cdist((few - center) / spread, seen, "sqeuclidean")
        kernels = np.exp(-squares / (2 * BANDWIDTH**2)).mean(axis=1) + 1e-300
        familiar = np.log(kernels) / len(center) - np.log(BANDWIDTH * spread).mean()
        return np.maximum(familiar, np.log(OUTLIERS / own_spread).mean()).mean()

    fits = [log_likelihood(*each) for each in choices] if known else [0.0]
    fits[0] += MARGIN
    center, spread = choices[np.argmax(fits)]
    return Exposure(center, spread, white, (few - center) / spread)


def _filter_bank(channels: np.ndarray, exposure: Exposure) -> list[Image.Image]:
    """The channels, then their pyramid, with the shape and the texture of their mean."""
    center, spread = np.array([exposure.center, exposure.spread], np.float32)
    level = [
        each.astype(np.float32).clip(*robust_range(each)) for each in np.moveaxis(channels, 2, 0)
    ]
    unit = LINEAR * spread  # or a speck far brighter than any stroke would outvote all near it
    level = [LINEAR * np.arcsinh((each - center[k]) / unit[k]) for k, each in enumerate(level)]
    maps, mean = [Image.fromarray(each) for each in level], np.mean(level, axis=0)
    half = _halved(mean)
    level.append(np.abs(mean - resample(half, mean.shape)))  # the finest texture
    # How far a pixel lies above or below its way to the border marks enclosed regions of any size.
    maps += [Image.fromarray(each - reconstruct_from_border(each)) for each in (half, -half)]
    for _ in range(LEVELS):
        level = [DECAY * _halved(each) for each in level]
        maps += map(Image.fromarray, level + _derivatives(np.mean(level[:-1], axis=0)))
    return maps


def _halved(plane: np.ndarray) -> np.ndarray:
    return resample(plane, tuple((side + 1) // 2 for side in plane.shape))


def _derivatives(gray: np.ndarray) -> list[np.ndarray]:
    """The gradient's length, and the sum and the difference of the Hessian's eigenvalues."""
    down, across = np.gradient(np.pad(gray, 2, "symmetric"))
    (down_down, mixed), across_across = np.gradient(down), np.gradient(across, axis=1)
    edge = np.sqrt(down**2 + across**2)
    ridge = np.sqrt((down_down - across_across) ** 2 + 4 * mixed**2)
    return [each[2:-2, 2:-2] for each in (edge, down_down + across_across, ridge)]


def in_band(maps: list[Image.Image], band: slice, shape: tuple[int, ...]) -> np.ndarray:
    """`(features, pixels)`: the maps, interpolated onto a band of rows of an image of `shape`."""
    size = shape[1], band.stop - band.start
    top, bottom = band.start / shape[0], band.stop / shape[0]
    boxes = {each.size: (0, top * each.height, each.width, bottom * each.height) for each in maps}
    strips = [each.resize(size, Image.Resampling.BILINEAR, boxes[each.size]) for each in maps]
    return np.array(strips).reshape(len(maps), -1)


def under(maps: list[Image.Image], pixels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The same at some pixels, given by their flat indices."""
    shares = (np.transpose(np.divmod(pixels, shape[1])) + 0.5) / shape[:2]
    places = {each.size: (shares * each.size[::-1] - 0.5).T for each in maps}
    bilinear = partial(ndimage.map_coordinates, order=1, mode="nearest")
    return np.stack([bilinear(each, places[each.size]) for each in maps])
