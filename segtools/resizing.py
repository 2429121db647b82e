"""Large photos are explored at a working size, and results go back to full size."""

import functools
import math

import numpy as np
import scipy  # which loads sparse on use
from PIL import Image

from segtools.inputs import has_no_data, valid_pixels, with_no_data


def working_shape(shape: tuple[int, ...], max_pixels: int) -> tuple[int, int]:
    """The largest shape of the same proportions with at most `max_pixels` pixels."""
    rows, columns = shape[:2]
    scale = min(1.0, math.sqrt(max_pixels / (rows * columns)))
    rows, columns = (min(max(1, int(side * scale)), max_pixels) for side in (rows, columns))
    return rows, columns


def shrink(image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Average a checked image down to `shape`, keeping its type and units.

    Pixels with no data have no say. Where they are the majority, the result has no data.
    """
    if image.shape[:2] == shape:
        return image
    size, box = shape[::-1], Image.Resampling.BOX
    if has_no_data(image):
        valid = valid_pixels(image)
        share = shrink(valid.astype(np.float32), shape)
        total = shrink(np.where(np.isnan(image), 0, image), shape)
        return with_no_data((total.T / np.maximum(share, 0.5).T).T, share < 0.5)
    if image.dtype == np.uint8 and image.shape[2:] in [(), (3,)]:
        return np.array(Image.fromarray(image).resize(size, box))
    channels = np.moveaxis(np.atleast_3d(image), -1, 0)
    resized = (Image.fromarray(each.astype(np.float32)).resize(size, box) for each in channels)
    small = np.dstack([np.asarray(each) for each in resized])
    small = small if image.dtype.kind == "f" else np.rint(small)
    return small.astype(image.dtype).reshape(shape + image.shape[2:])


def resample(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Values on another grid, as float32: averaged going down, and interpolated going up."""
    values, axes = values.astype(np.float32, copy=False), range(values.ndim)
    # The last axis is the slow one, so it is done while the array is small.
    for axis in axes if math.prod(shape) < values.size else reversed(axes):
        if len(lines := values.swapaxes(0, axis)) != shape[axis]:
            mixed = _triangle_filter(len(lines), shape[axis]) @ lines.reshape(len(lines), -1)
            values = mixed.reshape(-1, *lines.shape[1:]).swapaxes(0, axis)
    return np.ascontiguousarray(values)


@functools.lru_cache(64)
def _triangle_filter(old: int, new: int) -> "scipy.sparse.csr_array":
    """`(new, old)`: the weights of Pillow's bilinear resizing, which is several times slower."""
    reach, centers = max(old / new, 1), (np.arange(new)[:, None] + 0.5) * old / new - 0.5
    taps = np.floor(centers - reach).astype(int) + 1 + np.arange(math.ceil(2 * reach))
    weights = (1 - abs(taps - centers) / reach).clip(0) * (taps >= 0) * (taps < old)
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    entries = weights.ravel(), taps.clip(0, old - 1).ravel(), np.arange(new + 1) * taps.shape[1]
    return scipy.sparse.csr_array(entries, (new, old))


def resample_labels(labels: np.ndarray, shape: tuple[int, ...], axes: int = 2) -> np.ndarray:
    """Labels, or any image, at another `shape`: each pixel takes the value under its center.

    Only the first `axes` axes change, so that channels stay as they are.
    """
    for axis in reversed(range(axes)):
        new, old = shape[axis], labels.shape[axis]
        if new != old:
            labels = labels.take((2 * np.arange(new) + 1) * old // (2 * new), axis)
    return labels


def shrink_seeds(seeds: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Seeds at a smaller size. Each marks the pixel that it falls in, so thin strokes survive.

    A pixel is masked only if all that it covers is masked.
    """
    small = np.zeros(shape, seeds.dtype)
    if seeds.min() < 0:
        small[shrink((seeds >= 0).astype(np.float32), shape) == 0] = -1
    places = np.divmod(np.flatnonzero(seeds > 0), seeds.shape[1])
    rows, columns = (
        (2 * at + 1) * new // (2 * old)
        for at, new, old in zip(places, shape, seeds.shape, strict=True)
    )
    np.maximum.at(small, (rows, columns), seeds[places])
    return small
