"""The stages of `cut_out` one at a time, each at the size of the image that it is given."""

import numpy as np
from numpy.typing import ArrayLike

from segtools.cutout.colors import whiten
from segtools.cutout.graph import PixelGraph, without_unreachable
from segtools.cutout.levels import to_levels
from segtools.fast.pieces import seeded_pieces
from segtools.inputs import (
    as_channels,
    as_labels,
    as_number,
    as_seeds,
    measured_pixels,
    valid_pixels,
    with_no_data,
)
from segtools.results import most_probable
from segtools.walker.segment import WalkerResult, checked_problem

# `cut_out` gives these stages small copies and tiles only. Whole, they need far more memory.
MAX_PIXELS = 4_200_000


def whitened_colors(image: ArrayLike) -> np.ndarray:
    """The colors that `cut_out` works with, in which hue counts for more than shading.

    They are the square roots of the channels, turned and scaled so that the differences between
    neighboring pixels are uncorrelated, and about equally large along every axis.

    Returns
    -------
    (H, W, C) array of float32
        C is 3 for color and 1 for gray. The last channel is the one that varied most. Pixels with
        no data are NaN.
    """
    photo = as_channels(image, MAX_PIXELS)
    colors = whiten(to_levels(photo), measured_pixels(photo))
    return with_no_data(np.moveaxis(colors, 0, 2), ~valid_pixels(photo))


def color_posterior(image: ArrayLike, seeds: ArrayLike) -> np.ndarray:
    """Each label's posterior probability at each pixel, given the colors under the seeds.

    Returns
    -------
    (K, H, W) array of float32
        In ascending label order, summing to 1. A color unlike every seed's gets 1 / K, and a
        pixel with no data gets 0.
    """
    photo, label_values, classes = checked_problem(image, seeds, MAX_PIXELS)
    graph = PixelGraph(to_levels(photo, classes), classes, len(label_values))
    return graph.posterior(classes) * graph.valid


def guided_walker(image: ArrayLike, seeds: ArrayLike, *, trust: float = 1.0) -> WalkerResult:
    """A random walker that may stop at any pixel and draw its label from `color_posterior` [1]_.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
    seeds : (H, W) array of int
    trust : float
        How readily it stops; `cut_out` uses 0.5, then 2. At 0 it is a plain walker, and at a
        million little but color counts.

    References
    ----------
    .. [1] L. Grady, "Multilabel Random Walker Image Segmentation Using Prior Models", CVPR 2005.
    """
    trust = as_number(trust, "trust", 0, 1e9)
    photo, label_values, classes = checked_problem(image, seeds, MAX_PIXELS)
    classes = without_unreachable(classes)
    graph = PixelGraph(to_levels(photo, classes), classes, len(label_values))
    chances = graph.walk(graph.posterior(classes), trust)
    return WalkerResult(photo, most_probable(chances, label_values), chances, label_values)


def keep_connected(labels: ArrayLike, seeds: ArrayLike) -> np.ndarray:
    """`labels`, with 0 in each connected piece that holds no seed of its own label."""
    array = as_labels(labels, None)
    marks = as_seeds(seeds, array.shape)
    return seeded_pieces(array * (marks >= 0), marks)
