"""Two measurements of edges: whether a contour follows one, and whether an image has any."""

import numpy as np
from scipy.special import ndtri

from segtools.regions import around, blurred, slopes
from segtools.snakes.levels import Levels
from segtools.snakes.masks import enlarge, sum_cells

STRETCH = 16  # pixels: the side of the squares that cut a contour into stretches
MOST_STRETCHES = 64
QUANTILES = np.linspace(0.1, 0.9, 5)
# The slope of Gaussian noise follows Rayleigh's law, for which mean(slope²) / mean(slope)² is
# 4/π = 1.27, however wide the grains are. Rounding and compression raise that to about 1.4.
UNEVEN_SLOPES = 1.45
NORMAL = ndtri(np.arange(0.5, 8192, dtype=np.float32) / 8192)  # quantiles: a table is faster


def sharpness(
    levels: Levels, mask: np.ndarray, where: np.ndarray | bool = True
) -> tuple[float, float]:
    """The step across a contour, as a share of the difference between its two regions.

    Both are earth mover's distances, the mean gap between two sets' quantiles, which also see a
    difference in spread. The step is measured between the pixels that touch the contour, one
    stretch at a time, and only `where` that is true. The mean is harmonic, so one stretch without a
    step counts for much. So does noise, and the second number is a stretch's standard error.
    """
    grays = levels.grays()
    below = levels.histograms(mask, 2).cumsum(axis=1)
    outside, inside = (grays[np.searchsorted(each, QUANTILES * each[-1])] for each in below)
    difference = np.abs(inside - outside).mean()

    mask, where, index = map(levels.unzoomed, (mask, levels.valid & where, levels.index))
    touching = np.flatnonzero(widened(mask) & widened(~mask) & where)
    rows, columns = np.divmod(touching, mask.shape[1])
    stretch = rows // STRETCH * (mask.shape[1] // STRETCH + 1) + columns // STRETCH
    group, level = 2 * stretch + mask[rows, columns], index[rows, columns]
    sizes = np.bincount(group, minlength=2 * stretch.max(initial=0) + 2)
    lengths = sizes.reshape(-1, 2).min(axis=1)
    if difference == 0 or not lengths.any():
        return 0.0, 0.0
    places = (sizes.cumsum() - sizes)[:, None] + (sizes[:, None] * QUANTILES).astype(int)
    quantiles = grays[level[np.lexsort([level, group])]].take(places, mode="clip")
    steps = np.abs(quantiles[1::2] - quantiles[::2]).mean(axis=1) / difference
    errors = np.sqrt((quantiles.var(axis=1) / sizes.clip(1)).reshape(-1, 2).sum(axis=1))
    harmonic_mean = 1 / np.average(1 / np.maximum(steps, 0.01), weights=lengths)
    return float(harmonic_mean), float(np.average(errors, weights=lengths) / difference)


def some_stretches(labels: np.ndarray) -> np.ndarray:
    """True on at most MOST_STRETCHES of the squares that a contour crosses, evenly spread."""
    is_crossed = sum_cells(widened(labels) != labels, STRETCH)
    crossed = np.flatnonzero(is_crossed)
    is_chosen = np.zeros(is_crossed.shape, bool)
    is_chosen.flat[crossed[:: len(crossed) // MOST_STRETCHES + 1]] = True
    return enlarge(is_chosen, STRETCH, labels.shape)


def has_edges(image: np.ndarray, levels: Levels, least: float = UNEVEN_SLOPES) -> bool:
    """Whether the slopes are more uneven than those of noise: steep here, and flat there."""
    image, valid = levels.unzoomed(image), levels.unzoomed(levels.valid)
    slope = slopes(blurred(blurred(image, 0.7), 0.7))[1:-1, 1:-1][valid[1:-1, 1:-1]]
    return bool(len(slope) * np.square(slope).sum() > least * slope.sum() ** 2)


def is_not_noise(levels: Levels, least: float = UNEVEN_SLOPES) -> bool:
    """Whether an image has edges even once its values are made Gaussian, as no noise does.

    This tells crowded objects from wide grains, which their correlation cannot.
    """
    if len(levels.counts) < 16:  # rounding cuts smooth noise into terraces, which have edges
        return False
    # Ties are broken at random, or the steps of coarse rounding would pass for edges.
    jitter = np.random.default_rng(0).random(levels.index.shape, np.float32)
    widths = (levels.counts / levels.counts.sum() * len(NORMAL)).astype(np.float32)
    ranks = levels.lookup(widths.cumsum() - widths, len(NORMAL) / 2)
    ranks += jitter * levels.lookup(widths)
    return has_edges(NORMAL.take(ranks.astype(np.intp), mode="clip"), levels, least)


def widened(mask: np.ndarray, reach: int = 1) -> np.ndarray:
    """A mask and all that lies within `reach` rows and columns of it."""
    for _ in range(reach):
        mask = around(np.maximum, mask)
    return mask
