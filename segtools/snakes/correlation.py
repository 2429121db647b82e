"""How many pixels make one independent sample of the noise.

The criterion assumes independent pixels. Where noise is correlated over an area of A pixels,
the image holds only N / A samples, on a grid √A times coarser. So Δ_S is divided by A, and a
contour's lengths and positions are counted in units of √A pixels.
"""

import numpy as np

from segtools.snakes.levels import Levels

MAX_LAG = 16
TILE = 8
MAX_TILES = 1024
LEVELED_OFF = 1.12  # growth of the variogram from one lag to the next


def correlation_area(levels: Levels) -> float:
    """The sum of the noise's autocorrelation over all lags: 1 for white noise."""
    ranks = levels.ranks().astype(np.float32)
    return _correlation_length(levels.index, ranks) * _correlation_length(levels.index.T, ranks)


def _correlation_length(index: np.ndarray, ranks: np.ndarray) -> float:
    """The sum of the autocorrelation along the rows, read from the variogram.

    The variogram, the mean squared difference at each lag, levels off where pixels become
    independent. Its median over small tiles ignores the few that a region's edge crosses.
    """
    rows, columns = index.shape
    lags = min(MAX_LAG, columns // 4)
    if lags < 2:
        return 1.0
    tall, wide = min(TILE, rows), min(TILE, columns - lags)
    down, across = rows // tall, (columns - lags) // wide
    tiles = np.random.default_rng(0).choice(down * across, min(down * across, MAX_TILES), False)
    top, left = np.divmod(tiles[:, None, None], across)
    strips = ranks[
        index[top * tall + np.arange(tall)[:, None], left * wide + np.arange(wide + lags)]
    ]

    def variogram(lag: int) -> float:
        differences = strips[..., lag : lag + wide] - strips[..., :wide]
        return float(np.median(np.square(differences).mean(axis=(1, 2))))

    values = [variogram(1), variogram(2)]
    if values[0] == 0 or values[1] < LEVELED_OFF * values[0]:
        return 1.0
    while len(values) < lags and values[-1] >= LEVELED_OFF * values[-2]:
        values.append(variogram(len(values) + 1))
    return 1 + 2 * sum(1 - value / max(values) for value in values[:-1])
