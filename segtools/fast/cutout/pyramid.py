"""Ever smaller copies of an image and its seeds.

Their sides are odd. No pixel then lies halfway between two pixels of a smaller copy, so a mirrored
image has mirrored copies.
"""

import math

import numpy as np

from segtools.resizing import shrink, shrink_seeds, working_shape

# No copy is more than about this many times as wide as the next.
ZOOM = 4

Pyramid = list[tuple[np.ndarray, np.ndarray]]


def odd_shape(shape: tuple[int, ...], max_pixels: int) -> tuple[int, int]:
    """The shape itself if it has at most `max_pixels`, or else a smaller one with odd sides."""
    if shape[0] * shape[1] <= max_pixels:
        return shape[0], shape[1]
    rows, columns = working_shape(shape, max_pixels)
    return (rows - 1) | 1, (columns - 1) | 1


def build_pyramid(image: np.ndarray, seeds: np.ndarray, smallest: tuple[int, int]) -> Pyramid:
    """The image and its seeds, from the `smallest` shape up to their own, in at least one step."""
    count = max(1, math.ceil(math.log(max(np.divide(seeds.shape, smallest)), ZOOM)))
    between = np.minimum(
        np.geomspace(seeds.shape, smallest, count + 1).astype(int) | 1, seeds.shape
    )
    pyramid = [(image, seeds)]
    for shape in [*map(tuple, between[1:-1].tolist()), smallest]:
        image, seeds = shrink(image, shape), shrink_seeds(seeds, shape)
        pyramid.append((image, seeds))
    return pyramid[::-1]
