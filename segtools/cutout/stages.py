"""The stages of `cut_out` one at a time, each at the size of the image that it is given."""

import numpy as np
from numpy.typing import ArrayLike

from segtools.cutout.colors import ColorBins, to_16_bit, whiten
from segtools.cutout.walk import contrast_weights, drop_islands, walk
from segtools.inputs import as_image, as_labels, as_number, as_seeds
from segtools.walker.segment import WalkerResult, checked_problem, most_probable

# `cut_out` gives these stages small copies and tiles only. Whole, they need far more memory.
MAX_PIXELS = 4_200_000


def whitened_colors(image: ArrayLike) -> np.ndarray:
    """The colors that `cut_out` works with, in which hue counts for more than shading.

    They are the square roots of the channels, turned and scaled so that the differences between
    neighboring pixels are uncorrelated, and about equally large along every axis.

    Returns
    -------
    (H, W, C) array of float32
        C is 3 for color and 1 for gray. The last channel is the one that varied most.
    """
    return np.moveaxis(whiten(to_16_bit(as_image(image, MAX_PIXELS))), 0, 2)


def color_posterior(image: ArrayLike, seeds: ArrayLike) -> np.ndarray:
    """How likely each label is at each pixel, going by the colors under the seeds alone.

    Returns
    -------
    (K, H, W) array of float32
        In ascending label order, summing to 1. A color unlike every seed's gets 1 / K.
    """
    photo, label_values, classes = checked_problem(image, seeds, MAX_PIXELS)
    return ColorBins(whiten(to_16_bit(photo))).posterior(len(label_values), classes)


def guided_walker(image: ArrayLike, seeds: ArrayLike, *, trust: float = 1.0) -> WalkerResult:
    """A random walker that may stop at any pixel and draw its label from `color_posterior` [1]_.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array
    seeds : (H, W) array of int
    trust : float
        How readily it stops, relative to `cut_out`. At 0 it is a plain walker, and at a million
        little but color counts.

    References
    ----------
    .. [1] L. Grady, "Multilabel Random Walker Image Segmentation Using Prior Models", CVPR 2005.
    """
    trust = as_number(trust, "trust", 0, 1e9)
    photo, label_values, classes = checked_problem(image, seeds, MAX_PIXELS)
    if classes.min() < 0:  # color alone must not label an area that is cut off from all seeds
        is_reached = drop_islands(np.ones_like(classes), classes.clip(-1, 1)) > 0
        classes = np.where(is_reached, classes, -1)
    colors = whiten(to_16_bit(photo))
    belief = ColorBins(colors).posterior(len(label_values), classes)
    chances = walk(contrast_weights(colors), classes, belief, trust)
    return WalkerResult(photo, most_probable(chances, label_values), chances, label_values)


def keep_connected(labels: ArrayLike, seeds: ArrayLike) -> np.ndarray:
    """`labels`, with 0 in each connected piece that holds no seed of its own label."""
    array = as_labels(labels, None)
    return drop_islands(array, as_seeds(seeds, array.shape))
