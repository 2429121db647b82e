"""Rough segmentations, made of square blocks and judged by the blocks' histograms.

Large blocks reveal a faint object and small ones a small object, so there are blocks of every size.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from segtools.fast.threads import row_bands
from segtools.results import most_probable
from segtools.snakes.levels import Levels
from segtools.snakes.masks import boundary_length, enlarge, sum_cells
from segtools.snakes.steps import code_length, log_frequencies
from segtools.thresholds import exact_otsu_threshold

BINS = 16
BLUR = 0.7  # in blocks
FEWEST_BLOCKS = 256


class Guess(NamedTuple):
    """Labels for blocks of `side` pixels."""

    labels: np.ndarray
    side: int
    histograms: np.ndarray  # (regions, bins)
    saving: float  # nats, against one region


class Blocks:
    """`counts[side]` holds the `(rows, columns, bins)` histograms of the blocks of that side."""

    def __init__(self, levels: Levels, area: float, price: float) -> None:
        self.levels, self.area, self.price = levels, area, price
        self.bounds = levels.equal_steps(BINS)
        self.finest = side = 2 ** round(math.log2(4 * area**0.25))
        self.counts = {side: self._count(side)}
        while self.counts[side][..., 0].size > FEWEST_BLOCKS:
            self.counts[2 * side] = np.ascontiguousarray(sum_cells(self.counts[side], 2))
            side *= 2
        self.total = self.counts[side].sum(axis=(0, 1), dtype=float)

    def guess(self, labels: np.ndarray, side: int, regions: int) -> Guess:
        """Score some labels. With `side` 1 they are the pixels' own."""
        if side == 1:
            histograms = self.levels.histograms(labels, regions, self.bounds)
        else:
            others = [self.histogram(labels == region, side) for region in range(1, regions)]
            histograms = np.array([self.total - sum(others), *others])
        return Guess(labels, side, histograms, self.saving(histograms, labels, side))

    def histogram(self, mask: np.ndarray, side: int) -> np.ndarray:
        by_row = mask.astype(np.float32)[:, None] @ self.counts[side]
        return by_row.sum(axis=(0, 1), dtype=float)

    def saving(self, histograms: np.ndarray, labels: np.ndarray, side: int) -> float:
        """What regions with these histograms save on the pixels, less their contour's price."""
        pixels = (code_length(histograms.sum(axis=0)) - code_length(histograms)) / self.area
        return pixels - self.price * side * boundary_length(labels)

    def relabel(self, histograms: np.ndarray, side: int, share: float = 0.0) -> Guess:
        """Give each block to the histogram that suits its neighborhood best.

        To leave region 0, it needs this `share` of the evidence that is typical elsewhere.
        """
        logs = log_frequencies(histograms)
        ratios = logs[1:] - logs[0]
        ratios -= share * np.sum(np.exp(logs[1:]) * ratios, axis=1, keepdims=True)
        evidence = np.moveaxis(self.counts[side] @ ratios.T.astype(np.float32), 2, 0)
        evidence = ndimage.gaussian_filter(evidence, BLUR, axes=(1, 2))
        labels = most_probable(evidence, np.arange(1, len(histograms), dtype=np.uint8))
        return self.guess(labels, side, len(histograms))

    def splits(self, guess: Guess) -> Iterator[Guess]:
        """Ways to add a region: cut one in two, along the main axis of its histograms."""
        smooth = ndimage.gaussian_filter(self.counts[guess.side], BLUR, axes=(0, 1))
        sizes, new = smooth.sum(axis=2), len(guess.histograms)
        for region in range(new):
            members = (guess.labels == region) & (sizes > 0)
            if np.count_nonzero(members) < 2:
                continue
            # Dividing by the root of its count makes every bin equally noisy.
            points = smooth[members] / sizes[members, None] / np.sqrt(self.total)
            points -= points.mean(axis=0)
            scores = points @ np.linalg.eigh(points.T @ points)[1][:, -1]
            # The region's law may have several modes, so the cut may also lie below or above.
            middle = exact_otsu_threshold(scores)
            for part in (scores, scores[scores <= middle], scores[scores > middle]):
                if len(part) == 0:
                    continue
                labels = guess.labels.copy()
                labels[members] = np.where(scores > exact_otsu_threshold(part), new, region)
                yield self.guess(labels, guess.side, new + 1)

    def with_oddest_square(self, guess: Guess) -> Guess:
        """Add a region: the 2 × 2 blocks, of any size, that their present regions explain worst."""
        laws = np.exp(log_frequencies(guess.histograms)).astype(np.float32)
        expected = laws[guess.labels] * self.counts[guess.side].sum(axis=2, keepdims=True)
        squares = []
        for side in (side for side in self.counts if side >= guess.side):
            seen, due = _with_neighbors(self.counts[side]) + 1e-6, _with_neighbors(expected) + 1e-6
            surprise = np.einsum("ijk,ijk->ij", seen, np.log(seen / due))
            corner = np.unravel_index(surprise.argmax(), surprise.shape)
            squares.append((surprise.max(), *corner, side // guess.side))
            expected = sum_cells(expected, 2)
        _, row, column, size = max(squares)
        labels, new = guess.labels.copy(), len(guess.histograms)
        labels[row * size : (row + 2) * size, column * size : (column + 2) * size] = new
        return self.guess(labels, guess.side, new + 1)

    @cached_property
    def thresholded(self) -> Guess:
        """The pixels above Otsu's threshold."""
        grays, counts = self.levels.grays(), self.levels.counts
        threshold = threshold_otsu(hist=(counts, grays)) if len(grays) > 1 else 1
        return self.guess(self.levels.lookup((grays > threshold).view(np.uint8)), 1, 2)

    def one_region(self, side: int) -> Guess:
        return self.guess(np.zeros(self.counts[side].shape[:2], np.uint8), side, 1)

    def pixels(self, guess: Guess) -> np.ndarray:
        """Each pixel's label."""
        return enlarge(guess.labels, guess.side, self.levels.index.shape)

    def _count(self, side: int) -> np.ndarray:
        bins = len(self.bounds) - 1
        bin_of_level = np.append(np.repeat(np.arange(bins), np.diff(self.bounds)), bins)
        height, width = self.levels.index.shape
        counts = np.empty((-(-height // side), -(-width // side), bins), np.float32)
        for band in row_bands((len(counts), width * side), 1 << 16):
            shape = (*counts[band].shape[:2], bins + 1)  # with a bin for no data
            cells = bin_of_level.take(self.levels.index[band.start * side : band.stop * side])
            cells += np.arange(width) // side * shape[2]
            cells += np.arange(len(cells))[:, None] // side * (shape[1] * shape[2])
            tally = np.bincount(cells.ravel(), None, math.prod(shape))
            counts[band] = tally.reshape(shape)[..., :-1]
        return counts


def _with_neighbors(counts: np.ndarray) -> np.ndarray:
    """Each block added to the three below it and to its right."""
    squares = counts.copy()
    squares[:-1] += counts[1:]
    squares[:, :-1] += squares[:, 1:]
    return squares
