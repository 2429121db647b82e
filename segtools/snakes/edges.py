"""Two measurements of edges: whether a contour follows one, and whether an image has any."""

import numpy as np
from scipy.special import ndtri

from segtools.regions import around, blurred
from segtools.snakes.levels import Levels

STRETCH = 16  # pixels: the side of the squares that cut a contour into stretches
QUANTILES = np.linspace(0.1, 0.9, 5)
# The slope of Gaussian noise follows Rayleigh's law, for which mean(slope²) / mean(slope)² is
# 4/π = 1.27, however wide the grains are. Rounding and compression raise that to about 1.4.
UNEVEN_SLOPES = 1.45


def sharpness(levels: Levels, mask: np.ndarray) -> float:
    """The step across a contour, as a share of the difference between its two regions.

    Both are earth mover's distances, the mean gap between two sets' quantiles, which also see a
    difference in spread. The step is measured between the pixels that touch the contour, one
    stretch at a time. The mean is harmonic, so one stretch without a step counts for much.
    """
    grays = levels.grays()
    below = levels.histograms(mask, 2).cumsum(axis=1)
    outside, inside = (grays[np.searchsorted(each, QUANTILES * each[-1])] for each in below)
    difference = np.abs(inside - outside).mean()

    rows, columns = np.nonzero(widened(mask) & widened(~mask) & levels.valid)
    stretch = rows // STRETCH * (mask.shape[1] // STRETCH + 1) + columns // STRETCH
    group, level = 2 * stretch + mask[rows, columns], levels.index[rows, columns]
    sizes = np.bincount(group, minlength=2 * stretch.max(initial=0) + 2)
    lengths = sizes.reshape(-1, 2).min(axis=1)
    if difference == 0 or not lengths.any():
        return 0.0
    places = (sizes.cumsum() - sizes)[:, None] + (sizes[:, None] * QUANTILES).astype(int)
    quantiles = grays[level[np.lexsort([level, group])]].take(places, mode="clip")
    steps = np.abs(quantiles[1::2] - quantiles[::2]).mean(axis=1) / difference
    return float(1 / np.average(1 / np.maximum(steps, 0.01), weights=lengths))


def has_edges(image: np.ndarray, valid: np.ndarray, least: float = UNEVEN_SLOPES) -> bool:
    """Whether the slopes are more uneven than those of noise: steep here, and flat there."""
    smooth = blurred(blurred(image, 0.7), 0.7)
    down, across = smooth[2:, 1:-1] - smooth[:-2, 1:-1], smooth[1:-1, 2:] - smooth[1:-1, :-2]
    squares = (down**2 + across**2)[valid[1:-1, 1:-1]]
    return bool(len(squares) * squares.sum() > least * np.sqrt(squares).sum() ** 2)


def is_not_noise(levels: Levels, least: float = UNEVEN_SLOPES) -> bool:
    """Whether an image has edges even once its values are made Gaussian, as no noise does.

    This tells crowded objects from wide grains, which their correlation cannot.
    """
    if len(levels.counts) < 16:  # rounding cuts smooth noise into terraces, which have edges
        return False
    # Ties are broken at random, or the steps of coarse rounding would pass for edges.
    jitter = np.random.default_rng(0).uniform(-0.499, 0.499, levels.index.shape)
    widths = levels.lookup(levels.counts / levels.counts.sum())
    return has_edges(
        ndtri(levels.lookup(levels.ranks(), 0.5) + jitter * widths), levels.valid, least
    )


def widened(mask: np.ndarray, reach: int = 1) -> np.ndarray:
    """A mask and all that lies within `reach` rows and columns of it."""
    for _ in range(reach):
        mask = around(np.maximum, mask)
    return mask
