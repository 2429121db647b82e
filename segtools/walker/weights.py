"""Edge weights: how readily a walker steps between two neighboring pixels."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from segtools.fast.threads import in_parallel
from segtools.inputs import as_channels, as_number, as_spacing

BETA = 20.0
EPSILON = 1e-10  # no edge is ever quite cut, so every walker arrives in the end
NEARBY = 9  # pixels; changes that lie closer than this belong to one patch of detail
WORTH_THREADS = 100_000  # values
LARGEST = 1e30  # of d² and its ratios, well within float32


def edge_weights(
    image: ArrayLike, *, beta: float = BETA, spacing: Sequence[float] | None = None
) -> tuple[np.ndarray, ...]:
    """The weights w = (1 + β d² / s²)⁻³ + 1e-10 that `random_walker` uses.

    d is the distance between two neighbors' values or colors, and s² is the upper quartile of the
    d² that are not 0. Dividing by it makes the weights independent of type, units and offset, and
    a quartile takes no notice of a few wild pixels. An edge at a pixel with no data weighs 0.
    In a mostly flat picture, such as a screenshot, each patch of detail has an s of its own.
    In a patch with no noise every change is an outline, so there d² / s² becomes 4 (1 + d² / s²).

    Grady's exp(−β d²) falls so fast that at a high β all but the faintest edges are equally cut.
    A power still tells strong edges from stronger ones, so the choice of β matters far less.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array, or a volume if `spacing` has three numbers
    beta : float
        How strongly a difference holds a walker back. At 0 the image is ignored.
    spacing : two or three floats, optional
        The distance between neighbors along each axis. Where it is h times the smallest, the
        edges conduct h² times less, so that walkers spread equally fast in all directions.

    Returns
    -------
    tuple of float32 arrays
        One for each axis, and 1 shorter than the image along it. For an image, that is `down`, the
        weight between each pixel and the one below it, and `across`, to the one on its right.
    """
    beta = min(as_number(beta, "beta", low=0), LARGEST)
    lengths = as_spacing(spacing, 3 if np.size(spacing) == 3 else 2)  # type: ignore[arg-type]
    ratios = relative_differences(as_channels(image, ndim=len(lengths)), len(lengths))

    def weigh(axis: int) -> np.ndarray:
        w = ratios[axis]  # worked on in place, to save memory
        with np.errstate(over="ignore"):
            w *= beta
            w += 1
            w *= w * w
        np.divide((min(lengths) / lengths[axis]) ** 2, w, out=w)
        w += EPSILON
        return np.fmax(w, 0, out=w)  # turns NaN into 0

    return tuple(in_parallel(weigh, range(len(lengths)), ratios[0].size > WORTH_THREADS))


def relative_differences(image: np.ndarray, ndim: int = 2) -> list[np.ndarray]:
    """d² / s² along each axis of a checked image, as float32, and NaN where there is no data."""
    squares = _squared_differences(image, ndim)
    changes = [square > 0 for square in squares]
    changed = sum(map(np.count_nonzero, changes))
    if changed == 0:
        return squares
    is_mostly_flat = 2 * changed < sum(square.size for square in squares)
    with np.errstate(over="ignore"):
        if is_mostly_flat and (patches := _patches(changes, image.shape[:ndim])) is not None:
            _scale_each_patch(squares, changes, patches)
        else:
            typical = _upper_quartile(np.concatenate(squares, axis=None), changed)
            squares = [np.divide(square, typical, out=square) for square in squares]
    return [np.minimum(square, LARGEST, out=square) for square in squares]


def _squared_differences(image: np.ndarray, ndim: int) -> list[np.ndarray]:
    """d² along each axis, summed over the channels, in an arbitrary unit."""
    channels = np.moveaxis(np.asarray(image).reshape(*image.shape[:ndim], -1), -1, 0)
    exponent = _exponent(image) if image.dtype.kind == "f" else 0

    def along(axis: int) -> np.ndarray:
        total = np.zeros([n - (a == axis) for a, n in enumerate(channels.shape[1:])], np.float32)
        for channel in channels:
            values = channel.astype(np.result_type(image.dtype, np.float32), copy=False)
            with np.errstate(over="ignore"):
                d = np.diff(values, axis=axis)
                d = np.ldexp(d, -exponent, out=d) if exponent else d
                total += np.square(d, out=d)
        return total

    return in_parallel(along, range(ndim), image.size > WORTH_THREADS)


def _exponent(image: np.ndarray) -> int:
    """The power of two of an ordinary difference. Floats can be too huge or tiny to square."""
    sample = np.asarray(image).flat[:: image.size // 4096 + 1].astype(float)
    steps = np.abs(np.diff(sample / 2))
    steps = steps[steps > 0]
    exponent = math.frexp(np.median(steps) if steps.size else np.nanmax(np.abs(image)))[1]
    return exponent if abs(exponent) > 20 else 0


def _upper_quartile(values: np.ndarray, positive: int) -> float:
    """`np.quantile(values[values > 0], 0.75)`, several times faster. It reorders them."""
    rank, fraction = divmod(np.count_nonzero(values == 0) + 0.75 * (positive - 1), 1)
    values.partition(int(rank))
    below, above = values[int(rank)], np.fmin.reduce(values[int(rank) + (fraction > 0) :])
    return min(float(below), LARGEST) * (1 - fraction) + min(float(above), LARGEST) * fraction


def _patches(changes: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray | None:
    """Number the separate patches of detail from 1. None for one noisy patch, as in most scans."""
    from scipy import ndimage  # slow to load

    detail = np.zeros(shape, bool)
    for axis, changed in enumerate(changes):
        lines, steps = np.moveaxis(detail, axis, 0), np.moveaxis(changed, axis, 0)
        lines[:-1] |= steps
        lines[1:] |= steps
    patches, count = ndimage.label(ndimage.maximum_filter(detail, NEARBY, axes=(-2, -1)))
    is_noise_free = _is_noise_free(
        sum(map(np.count_nonzero, changes)), np.count_nonzero(patches), shape
    )
    return patches if count > 1 or is_noise_free else None


def _is_noise_free(changes: ArrayLike, pixels: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """True for each patch in which fewer than half of the pairs of neighbors differ."""
    return np.multiply(changes, 2) < np.multiply(pixels, np.count_nonzero(np.greater(shape, 1)))


def _scale_each_patch(
    squares: list[np.ndarray], changes: list[np.ndarray], patches: np.ndarray
) -> None:
    """Divide by s² in a mostly flat picture, such as a screenshot.

    Each patch has its own s, so that text in one place hides no faint outline in another. A clean
    patch has no noise, and even its least change is an outline: d² / s² becomes 4 (1 + d² / s²).
    """
    owners = [patches[tuple(map(slice, changed.shape))][changed] - 1 for changed in changes]
    nonzero = [square[changed] for square, changed in zip(squares, changes, strict=True)]

    # Positive floats sort as their bits do, so one sort orders by patch and then by value.
    keys = np.concatenate(owners, dtype=np.int64)
    counts = np.bincount(keys)
    keys <<= 32
    keys |= np.concatenate(nonzero).view(np.int32)
    keys.sort()
    ranks = np.cumsum(counts) - counts + np.rint(0.75 * (counts - 1)).astype(int)
    typical = np.minimum(keys[ranks].astype(np.uint32).view(np.float32), LARGEST)
    is_noise_free = _is_noise_free(counts, np.bincount(patches.ravel())[1:], patches.shape)
    for square, changed, owner, ratios in zip(squares, changes, owners, nonzero, strict=True):
        ratios /= typical[owner]
        square[changed] = np.where(is_noise_free[owner], 4 * (1 + ratios), ratios)
