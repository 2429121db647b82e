"""A mask that is being moved, and the band of pixels along its contour."""

from collections.abc import Iterator

import numpy as np

from segtools.snakes.masks import DIRECTIONS

MARGIN = 3  # the widest band's radius
BATCH = 1 << 13  # pixels of contour in a band, which keeps it in the processor's cache


class Grid:
    """Pixels go by their index in the flattened image, which has a margin all round.

    `sides` is 1 inside the mask, −1 outside it and 0 in the margin. `gains` is the evidence r,
    in units of the price of one pixel of contour.
    """

    def __init__(self, mask: np.ndarray, evidence: np.ndarray, price: float) -> None:
        self.plane = np.pad(2 * mask.view(np.int8) - 1, MARGIN)
        self.sides, self.gains = self.plane.ravel(), np.pad(evidence, MARGIN).ravel()
        self.gains /= price
        self._width = self.plane.shape[1]
        self._numbers = np.full(self.plane.size, -1, np.int32)

    def mask(self) -> np.ndarray:
        return self.plane[MARGIN:-MARGIN, MARGIN:-MARGIN] > 0

    def contour(self) -> np.ndarray:
        """The pixels, on both sides, that touch the contour."""
        touching = np.zeros(len(self.sides), bool)
        for step in (1, self._width):
            unlike = self.sides[step:] * self.sides[:-step] < 0
            touching[step:] |= unlike
            touching[:-step] |= unlike
        return np.flatnonzero(touching)

    def bands(self, seeds: np.ndarray, radius: int) -> Iterator[np.ndarray]:
        """The pixels within `radius` of the seeds, a batch at a time."""
        reach = radius * (self._width + 1)
        for first in range(0, len(seeds), BATCH):
            batch = seeds[first : first + BATCH]
            low, high = batch.min() - reach, batch.max() + reach + 1
            is_near = np.zeros(high - low, bool)
            is_near[batch - low] = True
            for step in radius * [1, self._width]:
                is_near[:-step] |= is_near[step:]
                is_near[step:] |= is_near[:-step]
            band = low + np.flatnonzero(is_near)
            yield band[self.sides[band] != 0]

    def neighbors(self, pixels: np.ndarray) -> np.ndarray:
        """`(8, n)`: each pixel's neighbors, in reading order."""
        return (DIRECTIONS @ (self._width, 1))[:, None] + pixels

    def positions(self, pixels: np.ndarray, band: np.ndarray) -> np.ndarray:
        """Where in `band` each of `pixels` is listed, or −1."""
        self._numbers[band] = np.arange(len(band), dtype=np.int32)
        found = self._numbers.take(pixels)
        self._numbers[band] = -1
        return found

    def assign(self, band: np.ndarray, inside: np.ndarray) -> np.ndarray:
        """Put the pixels of a band inside or outside, and return which of them changed."""
        changed = inside != (self.sides[band] > 0)
        self.sides[band[changed]] *= -1
        return changed
