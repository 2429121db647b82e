"""Whether a richer model's object is still the one that the user's start points at.

A richer model may describe the image more briefly with some other split, such as light against
dark. Then the description length is overruled.
"""

import numpy as np
from scipy import ndimage

from segtools.inputs import fill_no_data
from segtools.snakes.grays import thinning
from segtools.snakes.results import SnakeState

NOISE_WIDTH = 7  # pixels, which are averaged so that noise does not count as unevenness
MOSTLY_NOISE = 1 / 3  # of a region's spread: what averaging leaves of white noise is far less
CLEAR_CONTRAST = 10  # standard deviations of an even background
ODD_START = 4  # standard deviations of the part that the start lies in
LEAST_SPREAD = 0.02  # of that part's contrast


def object_of(state: SnakeState) -> np.ndarray:
    return state.contour.labels() == state.names.argmax()


def is_lost_in_clutter(richer: SnakeState, plain: SnakeState, start: np.ndarray) -> bool:
    """Whether `plain` singles out the `start` better, in an image that has no even background."""
    if _singles_out(plain, start) <= _singles_out(richer, start):
        return False
    grays, smooth, mask = _thinned(richer)
    regions = [side & ~np.isnan(grays) for side in (mask, ~mask)]
    if not all(region.any() for region in regions):
        return False
    contrast = abs(np.median(smooth[regions[0]]) - np.median(smooth[regions[1]]))
    return all(
        _spread(smooth[region])
        > max(contrast / CLEAR_CONTRAST, MOSTLY_NOISE * _spread(grays[region]))
        for region in regions
    )


def has_strayed(richer: SnakeState, start: np.ndarray) -> bool:
    """Whether the `start` misses the object, or stands out from the part of it that it lies in."""
    if not np.any(start & object_of(richer)):
        return True
    grays, smooth, mask = _thinned(richer)
    # Pixels near the edge are unlike the rest, and a loose outline holds many of them.
    depth = ndimage.uniform_filter(mask.astype(np.float32), 2 * NOISE_WIDTH - 1)
    core = mask & (depth > 0.9) & ~np.isnan(grays)
    stride = thinning(richer.model.levels.valid)
    meant = start[::stride, ::stride] & core
    if not meant.any() or mask.all():
        return False
    parts = ndimage.label(mask)[0]
    around = smooth[core & np.isin(parts, np.unique(parts[meant]))]
    typical = np.median(around)
    spread = max(_spread(around), LEAST_SPREAD * abs(typical - np.median(smooth[~mask])))
    return bool(abs(smooth[meant].mean() - typical) > ODD_START * spread)


def _singles_out(state: SnakeState, start: np.ndarray) -> float:
    """The object's share of the start, less its share of the whole image."""
    mask = object_of(state)
    return float(mask[start].mean() - mask.mean())


def _thinned(state: SnakeState) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The image less its shading, the same with its noise averaged out, and the object."""
    levels, stride = state.model.levels, thinning(state.model.levels.valid)
    grays = levels.lookup(levels.grays(), missing=np.nan)[::stride, ::stride]
    smooth = ndimage.uniform_filter(fill_no_data(grays), NOISE_WIDTH)
    return grays, smooth, object_of(state)[::stride, ::stride]


def _spread(values: np.ndarray) -> float:
    """The standard deviation of a normal law, from the median absolute deviation."""
    return 1.48 * float(np.median(np.abs(values - np.median(values))))
