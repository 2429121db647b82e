"""Gray levels by rank, which a hot pixel, a long tail or a change of units cannot disturb."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from segtools.fast.snakes.counting import count_levels, find_levels
from segtools.fast.threads import in_parallel, row_bands
from segtools.inputs import robust_range, valid_pixels
from segtools.snakes.shading import NO_SHADING, Shading

MAX_LEVELS = 256
SAMPLE_SIZE = 1 << 18  # values that choose the levels of a large image
FEW = 16  # so few levels, or runs of equal rows, are a drawing's


@dataclass(frozen=True, eq=False)
class Levels:
    """An image quantized to Q ≤ 256 levels. A pixel with no data is on none of them."""

    index: np.ndarray  # (H, W) uint16: each pixel's level, or Q if it has no data
    edges: np.ndarray  # (Q + 1,) bounds of the levels, in the image's units
    shading: Shading = NO_SHADING  # what was taken from the image first

    @cached_property
    def counts(self) -> np.ndarray:
        """How many pixels each level has."""
        return self._counted(np.ones(self.index.shape, np.uint8), 2)[1]

    @cached_property
    def valid(self) -> np.ndarray:
        """Which pixels have data."""
        return self.index < len(self.counts)

    @cached_property
    def zoom(self) -> int:
        """How many times most rows and columns stand side by side, as in a screenshot."""
        changes = (np.diff(self.index, axis=axis).any(axis=1 - axis) for axis in (0, 1))
        runs = [np.diff(np.flatnonzero(np.r_[1, each, 1])) for each in changes]
        is_drawing = min(len(self.counts), *map(len, runs)) <= FEW
        return 1 if is_drawing else int(min(map(np.median, runs)))

    def unzoomed(self, image: np.ndarray) -> np.ndarray:
        """One pixel of each block that the zoom made, whose outline is no edge of the scene."""
        return image[self.zoom // 2 :: self.zoom, self.zoom // 2 :: self.zoom]

    def ranks(self) -> np.ndarray:
        """The middle rank of each level, from 0 to 1."""
        return _middle_ranks(self.counts)

    def grays(self) -> np.ndarray:
        """Where each level begins, on a scale from 0 to 1."""
        edges = self.edges[:-1]
        return ((edges - edges[0]) / (edges[-1] - edges[0] or 1)).astype(np.float32)

    def lookup(self, table: np.ndarray, missing: float = 0) -> np.ndarray:
        """The image with each level replaced by its entry in `table`."""
        table = np.append(table, missing).astype(table.dtype)
        image = np.empty(self.index.shape, table.dtype)
        for band in row_bands(image.shape, 1 << 16):
            table.take(self.index[band], out=image[band], mode="clip")
        return image

    def equal_steps(self, count: int) -> np.ndarray:
        """Bounds that group the levels in at most `count` steps, about equally full."""
        size = len(self.counts)
        return np.arange(size + 1) if count >= size else _equal_shares(self.counts, count)

    def histograms(
        self, labels: np.ndarray, regions: int, bounds: np.ndarray | None = None
    ) -> np.ndarray:
        """Each region's pixel counts per level, or per step between `bounds`.

        `labels` is Boolean or runs from 0 to `regions` − 1.
        """
        table = self._counted(labels, regions)
        table[0] = self.counts - table.sum(axis=0)
        return table if bounds is None else np.add.reduceat(table, bounds[:-1], axis=1)

    def _counted(self, labels: np.ndarray, regions: int) -> np.ndarray:
        counts = np.zeros((regions, len(self.edges)), np.int64)
        count_levels(np.require(labels, np.uint8, ["C", "W"]).ravel(), self.index.ravel(), counts)
        return counts[:, :-1].astype(float)


def rank_levels(image: np.ndarray) -> Levels:
    """One level per value of a checked gray image, or 256 about equally full levels."""
    sample = image[valid_pixels(image)]
    if len(sample) > 2 * SAMPLE_SIZE:
        chosen = np.random.default_rng(0).integers(len(sample), size=SAMPLE_SIZE)
        sample = np.append(sample[chosen], [sample.min(), sample.max()])
    sample = sample.astype(np.promote_types(image.dtype, np.float32))  # 8 bits sort far slower
    values, counts = np.unique(sample, return_counts=True)
    values = values.astype(float)
    few = len(values) <= MAX_LEVELS
    first = np.arange(len(values)) if few else _equal_shares(counts, MAX_LEVELS)[:-1]
    lowest = np.full(MAX_LEVELS, np.inf)
    lowest[: len(first)] = values[first]
    index = np.empty(image.shape, np.uint16)

    def quantize(band: slice) -> None:
        find_levels(image[band].astype(float, "C").ravel(), lowest, len(first), index[band].ravel())

    in_parallel(quantize, row_bands(image.shape, 1 << 16))
    return Levels(index, _edges(values, first))


def without_hot_pixels(image: np.ndarray) -> np.ndarray:
    """Give the median to lone pixels far beyond the rest, which would wreck a mean."""
    low, high = robust_range(image)
    if not (far := (image < low) | (image > high)).any():
        return image
    around = ndimage.correlate(far.view(np.uint8), np.ones((3, 3), np.uint8), mode="constant")
    return np.where(far & (around == 1), np.nanmedian(image).astype(image.dtype), image)


def _equal_shares(counts: np.ndarray, shares: int) -> np.ndarray:
    """Bounds that cut `counts` into at most `shares` runs of about equal total."""
    inner = np.searchsorted(_middle_ranks(counts), np.arange(1, shares) / shares)
    return np.union1d(inner, [0, len(counts)])


def _middle_ranks(counts: np.ndarray) -> np.ndarray:
    return (np.cumsum(counts) - counts / 2) / counts.sum()


def _edges(values: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Bounds halfway between the levels, and half the smallest gap beyond the extremes."""
    margin = np.diff(values).min() / 2 if len(values) > 1 else max(0.5, abs(values[0]) / 1024)
    between = values[first[1:] - 1] / 2 + values[first[1:]] / 2
    return np.concatenate([[values[0] - margin], between, [values[-1] + margin]])
