"""How many pixels make one independent sample of the noise.

The criterion assumes independent pixels. Where noise is correlated over an area of A pixels,
the image holds only N / A samples, on a grid √A times coarser. So Δ_S is divided by A, and a
contour's lengths and positions are counted in units of √A pixels.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segtools.snakes.levels import Levels

MAX_LAG = 16
TILE = 8
MAX_TILES = 1024


def correlation_area(levels: Levels) -> float:
    """The sum of the noise's autocorrelation over all lags: 1 for white noise."""
    ranks = levels.ranks().astype(np.float32)
    return _correlation_length(levels.index, ranks) * _correlation_length(levels.index.T, ranks)


def _correlation_length(index: np.ndarray, ranks: np.ndarray) -> float:
    """The sum of the autocorrelation along the rows, read from the variogram.

    The variogram is the mean squared difference at each lag. For noise alone, its median and its
    mean over small tiles agree. The scene's own edges inflate the mean where they are rare, and
    the median where they are everywhere, so the smaller answer is the better one.
    """
    rows, columns = index.shape
    lags = min(MAX_LAG, columns // 4)
    if lags < 2:
        return 1.0
    tall, wide = min(TILE, rows), min(TILE, columns - lags)
    down, across = rows // tall, (columns - lags) // wide
    tiles = np.random.default_rng(0).choice(down * across, min(down * across, MAX_TILES), False)
    top, left = np.divmod(tiles, across)
    strips = ranks.take(sliding_window_view(index, (tall, wide + lags))[top * tall, left * wide])

    @functools.cache
    def per_tile(lag: int) -> np.ndarray:
        differences = strips[..., lag : lag + wide] - strips[..., :wide]
        return np.einsum("tyx,tyx->t", differences, differences)

    def length(average: Callable[[np.ndarray], Any]) -> float:
        variogram = [average(per_tile(1)), average(per_tile(2))]
        if variogram[0] == 0 or _has_leveled_off(variogram):
            return 1.0
        while len(variogram) < lags and not _has_leveled_off(variogram):
            variogram.append(average(per_tile(len(variogram) + 1)))
        return float(1 + 2 * np.sum(1 - np.array(variogram[:-1]) / max(variogram)))

    return min(length(np.median), length(np.mean))


def _has_leveled_off(variogram: list[float]) -> bool:
    """A photograph's variogram never stops rising, so more rise is allowed at longer lags."""
    return variogram[-1] < (1.06 + 0.013 * len(variogram)) * variogram[-2]
