"""How many pixels make one independent sample of the noise.

The criterion assumes independent pixels. Where noise is correlated over an area of A pixels,
the image holds only N / A samples, on a grid √A times coarser. So Δ_S is divided by A, and a
contour's lengths and positions are counted in units of √A pixels.
"""

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from segtools.snakes.levels import Levels

MAX_LAG = 16
TILE = 8
MAX_TILES = 1024
END_SHARE = 1 / 8  # of the pixels, that count as the darkest or the brightest


def correlation_area(levels: Levels) -> float:
    """The sum of the noise's autocorrelation over all lags: 1 for white noise."""
    ranks = np.append(levels.ranks(), np.nan).astype(np.float32)  # the last is for no data
    ways = levels.index, levels.index.T
    return math.prod(_correlation_length(index, ranks, levels.zoom) for index in ways)


def _correlation_length(index: np.ndarray, ranks: np.ndarray, zoom: int) -> float:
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
    levels = sliding_window_view(index, (tall, wide + lags))[top * tall, left * wide]
    strips = ranks.take(levels.T)  # by column, row and tile, so that a lag shifts whole planes
    is_known = ~np.isnan(strips)
    known = is_known.mean(axis=(0, 1), dtype=np.float32)
    is_used, complete = known > 0.5, levels[known == 1]
    if not is_used.any():
        return 1.0

    @functools.cache
    def per_tile(lag: int) -> np.ndarray:
        squares = np.fmax(np.square(strips[lag : lag + wide] - strips[:wide]), 0)  # NaN becomes 0
        pairs = (is_known[lag : lag + wide] & is_known[:wide]).sum(axis=(0, 1), dtype=np.uint8)
        return (squares.sum(axis=(0, 1)) / np.maximum(pairs, 1))[is_used]

    by_median = _grain_width(lambda lag: np.median(per_tile(lag)), lags)
    shortest = min(by_median, _grain_width(lambda lag: np.mean(per_tile(lag)), lags))
    if shortest == 1 or len(complete) == 0 or zoom > 1:
        return shortest
    # Crowded objects raise a variogram as wide grains do. But noise is as smooth at one gray as at
    # another, while between the objects, or on them, the finer grain of the real noise shows.
    dark, middle, bright = _widths_by_gray(complete[: MAX_TILES // 4], ranks)
    finest = float(min(dark, bright))
    return finest if finest < min(shortest, max(dark, middle, bright)) / 2 else shortest


def _grain_width(variogram_at: Callable[[int], float], lags: int) -> float:
    """1 + 2 Σ ρ(lag), where ρ is the share of the variogram's rise that is still to come.

    The noise's variogram levels off at the width of its grains. Edges, shading and textured land
    add a part that keeps rising, about in a straight line. Only the gap below that line counts.
    """
    variogram = [variogram_at(1), variogram_at(2)]
    if variogram[0] == 0 or _has_leveled_off(variogram):
        return 1.0
    while len(variogram) < 3 * lags // 4 and not _has_leveled_off(variogram):
        variogram.append(variogram_at(len(variogram) + 1))
    reach, sill = len(variogram), max(variogram)
    # As the lag doubles, edges at most double a variogram. Only wide grains come near four times,
    # and then the late rise is theirs too. Rounding can hide this at the first lag.
    growth = max(variogram[1] / variogram[0], variogram_at(min(4, lags)) / variogram[1])
    from_the_scene = np.clip(3 - growth, 0, 1)
    slope = from_the_scene * max(variogram_at(lags) - sill, 0) / max(lags - reach, 1)
    line = sill - slope * np.arange(reach)[::-1]
    return float(1 + 2 * np.maximum(line - variogram, 0).sum() / sill)


def _widths_by_gray(levels: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """The width of the finest grains in the darkest places, at middle grays, and in the brightest.

    Gaussian grains of width w have ρ(lag) = exp(−π lag² / w²). So the variogram's rise from lag 1
    to lag 2 gives w: it stays level under white noise, and nearly quadruples if w is large.
    """
    strips = ranks.take(levels)
    left, center, right = strips[..., :-2], strips[..., 1:-1], strips[..., 2:]
    # Rounding hides differences of about a third of a level, so a flat place counts as white noise.
    hidden = np.gradient(ranks[:-1]).take(levels[..., 1:-1]) / 3
    near = (np.abs(center - left) + np.abs(center - right)) / 2 + hidden
    far = np.abs(right - left) + hidden

    gray = ndimage.uniform_filter(strips, (1, 3, 3))[..., 1:-1]
    dark, bright = np.quantile(gray, [END_SHARE, 1 - END_SHARE])
    is_middle = np.abs(gray - (gray.min() + gray.max()) / 2) <= np.ptp(gray) / 5
    places = gray <= dark, is_middle, gray >= bright
    rises = [(far[place].sum() / (near[place].sum() + 1e-9)) ** 2 for place in places]
    widths = np.geomspace(1, MAX_LAG)
    return np.interp(rises, np.expm1(-4 * np.pi / widths**2) / np.expm1(-np.pi / widths**2), widths)


def _has_leveled_off(variogram: list[float]) -> bool:
    """A photograph's variogram never stops rising, so more rise is allowed at longer lags."""
    return variogram[-1] < (1.06 + 0.013 * len(variogram)) * variogram[-2]
