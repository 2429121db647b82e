"""Gray levels by rank, which a hot pixel, a long tail or a change of units cannot disturb."""

from dataclasses import dataclass

import numpy as np

from segtools.threads import in_parallel, row_bands

MAX_LEVELS = 256
MAX_SAMPLE = 1 << 20


@dataclass(frozen=True, eq=False)
class Levels:
    """An image quantized to Q ≤ 256 levels."""

    index: np.ndarray  # (H, W) uint8: each pixel's level
    counts: np.ndarray  # (Q,) pixels on each level
    edges: np.ndarray  # (Q + 1,) bounds of the levels, in the image's units

    def ranks(self) -> np.ndarray:
        """The middle rank of each level, from 0 to 1."""
        return _middle_ranks(self.counts)

    def equal_steps(self, count: int) -> np.ndarray:
        """Bounds that group the levels in at most `count` steps, about equally full."""
        size = len(self.counts)
        return np.arange(size + 1) if count >= size else equal_shares(self.counts, count)

    def histograms(
        self, labels: np.ndarray, regions: int, bounds: np.ndarray | None = None
    ) -> np.ndarray:
        """Each region's pixel counts per level, or per step between `bounds`.

        `labels` is Boolean or runs from 0 to `regions` − 1.
        """
        size = len(self.counts)
        totals = np.zeros(regions * size)
        for band in row_bands(labels.shape, 1 << 16):
            cells = labels[band].astype(np.uint16) * np.uint16(size) + self.index[band]
            totals += np.bincount(cells.ravel(), minlength=len(totals))
        totals = totals.reshape(regions, size)
        return totals if bounds is None else np.add.reduceat(totals, bounds[:-1], axis=1)


def rank_levels(image: np.ndarray) -> Levels:
    """One level per value of a checked gray image, or 256 about equally full levels."""
    values, counts = np.unique(_sample(image), return_counts=True)
    few = len(values) <= MAX_LEVELS
    first = np.arange(len(values)) if few else equal_shares(counts, MAX_LEVELS)[:-1]
    lowest = values[first[1:]]
    index = np.empty(image.shape, np.uint8)
    table = None
    if image.dtype.kind == "u":
        table = np.searchsorted(lowest, np.arange(int(values[-1]) + 1), "right").astype(np.uint8)

    def quantize(band: slice) -> np.ndarray:
        part = image[band]
        index[band] = np.searchsorted(lowest, part, "right") if table is None else table[part]
        return np.bincount(index[band].ravel(), minlength=len(first))

    totals = np.sum(in_parallel(quantize, row_bands(image.shape, 1 << 17)), axis=0)
    return Levels(index, totals, _edges(values.astype(float), first))


def equal_shares(counts: np.ndarray, shares: int) -> np.ndarray:
    """Bounds that cut `counts` into at most `shares` runs of about equal total."""
    share = (_middle_ranks(counts) * shares).astype(np.intp)
    return np.concatenate([[0], np.flatnonzero(np.diff(share)) + 1, [len(counts)]])


def _middle_ranks(counts: np.ndarray) -> np.ndarray:
    return (np.cumsum(counts) - counts / 2) / counts.sum()


def _sample(image: np.ndarray) -> np.ndarray:
    """All the values or, of a large image, a million at random and the two extremes."""
    if image.size <= MAX_SAMPLE:
        return image
    chosen = np.sort(np.random.default_rng(0).integers(image.size, size=MAX_SAMPLE, dtype=np.int32))
    return np.append(image[np.divmod(chosen, image.shape[1])], [image.min(), image.max()])


def _edges(values: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Bounds halfway between the levels, and half the smallest gap beyond the extremes."""
    margin = np.diff(values).min() / 2 if len(values) > 1 else max(0.5, abs(values[0]) / 1024)
    between = values[first[1:] - 1] / 2 + values[first[1:]] / 2
    return np.concatenate([[values[0] - margin], between, [values[-1] + margin]])
