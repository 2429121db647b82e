"""Moving images and volumes between a fine grid and a coarse one that covers the same field."""

import numpy as np

Shape = tuple[int, ...]


def bounding_box(mask: np.ndarray) -> tuple[slice, ...]:
    """The smallest box that holds every True pixel."""
    axes = set(range(mask.ndim))
    spans = (np.flatnonzero(mask.any(axis=tuple(axes - {axis}))) for axis in sorted(axes))
    return tuple(slice(span[0], span[-1] + 1) for span in spans)


def coarser(shape: Shape, factors: np.ndarray | float) -> Shape:
    """The shape of a grid with pixels `factors` times as long, and never finer than `shape`.

    Its sides are odd. Then no fine pixel's center lies on the edge of a coarse pixel, where it
    would go one way in the image and the other way in its mirror image.
    """
    return tuple(np.minimum(shape, np.divide(shape, factors).astype(int) | 1).tolist())


def nearest(labels: np.ndarray, shape: Shape) -> np.ndarray:
    """Labels on another grid: each pixel takes the label under its center."""
    for axis in reversed(range(len(shape))):
        new, old = shape[axis], labels.shape[axis]
        labels = labels.take((2 * np.arange(new) + 1) * old // (2 * new), axis)
    return labels


def window(lengths: np.ndarray | float) -> np.ndarray:
    """The nearest odd sizes, so that a filter's window has a center."""
    return np.asarray(lengths).astype(int) | 1
