"""Whether a richer model's object is still the one that the user's start points at.

A richer model may describe the image more briefly with some other split, such as light against
dark. Then the description length is overruled, and the plain model's object is kept.
"""

import numpy as np
from scipy import ndimage

from segtools.inputs import fill_no_data
from segtools.snakes.blocks import Blocks
from segtools.snakes.grays import thinning
from segtools.snakes.results import SnakeState
from segtools.snakes.stages import Snake
from segtools.snakes.starts import MAX_DISTANCE_RATIO, distance_from_target

MAX_SHADED_DISTANCE = 0.15  # B from the start's histogram; light also changes an object's contrast
MAX_SOFT_DISTANCE = 0.5  # the same at half height, where each part has a brightness of its own
CLEAR_CONTRAST = 10  # standard deviations of an even background
NOISE_WIDTH = 7  # pixels, which are averaged so that noise does not count as unevenness


def has_strayed(snake: Snake, richer: SnakeState, plain: SnakeState, labels: np.ndarray) -> bool:
    """Whether the `plain` object suits the start's `labels` better than the `richer` one."""
    start = labels == 1
    # A loose outline also holds background. Only its share of the object is meant.
    meant = start & object_of(richer)
    if not meant.any():
        return True
    if _singles_out(plain, start) > _singles_out(richer, start) and not _stands_out(richer):
        return True
    blocks = Blocks(snake.model.levels, snake.model.area, snake.price)
    target = blocks.guess(meant, 1, 2).histograms[1]
    distance = distance_from_target(blocks, richer, target)
    is_at_half_height = richer.model.guess is not None and richer.names.argmax() == 1
    if distance <= (MAX_SOFT_DISTANCE if is_at_half_height else MAX_SHADED_DISTANCE):
        return False
    return distance_from_target(blocks, plain, target) < MAX_DISTANCE_RATIO * distance


def object_of(state: SnakeState) -> np.ndarray:
    return state.contour.labels() == state.names.argmax()


def _singles_out(state: SnakeState, start: np.ndarray) -> float:
    """The object's share of the start, less its share of the whole image."""
    mask = object_of(state)
    return float(mask[start].mean() - mask.mean())


def _stands_out(state: SnakeState) -> bool:
    """Whether one region is even, and the other far from it, unlike in a cluttered photo."""
    levels, stride = state.model.levels, thinning(state.model.levels.index)
    grays = levels.lookup(levels.grays(), missing=np.nan)[::stride, ::stride]
    smooth = ndimage.uniform_filter(fill_no_data(grays), NOISE_WIDTH)
    mask, valid = object_of(state)[::stride, ::stride], ~np.isnan(grays)
    regions = smooth[mask & valid], smooth[~mask & valid]
    if min(map(len, regions)) == 0:
        return True
    inside, outside = map(np.median, regions)
    spread = min(1.48 * np.median(np.abs(region - np.median(region))) for region in regions)
    return bool(abs(inside - outside) > CLEAR_CONTRAST * spread)
