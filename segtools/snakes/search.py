"""Where a free contour should begin: rough masks, tried on blocks of every size.

A descent only finds the nearest minimum. Large blocks reveal a faint object and small ones a
small object, so each guess is scored by the criterion itself, on the blocks' histograms.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from segtools.snakes.contour import contour_length, contour_price
from segtools.snakes.criterion import STEPS, Code, data_length
from segtools.snakes.laws import Model
from segtools.snakes.starts import block_histograms, brighter_pixels, halve, splits_in_two

BINS = 16
BLUR = 0.7  # in blocks
MAX_BLOCKS = 1 << 12  # to split in two; smaller parts are left to the descent
MAX_ROUNDS = 8
MEAGER = 0.05  # nats saved per sample, under which the blocks may be too coarse for the objects


class Guess(NamedTuple):
    """A mask of blocks of `side` pixels."""

    mask: np.ndarray
    side: int
    saving: float  # nats, against one region
    sums: np.ndarray  # (2, bins) histograms


class Search:
    """A pyramid of block histograms."""

    def __init__(self, model: Model, weight: float) -> None:
        self.levels, self.bounds = model.levels, model.levels.equal_steps(BINS)
        self.price = contour_price(weight, model.code.area)
        self.code = Code(STEPS, model.code.area, 0.0, 0.0, 1.0, 0.0)
        side = 2 ** round(math.log2(4 * model.code.area**0.25))
        counts = block_histograms(model.levels, side, BINS)
        self.pyramid = {side: counts}
        while counts[..., 0].size > 256:
            side, counts = 2 * side, halve(counts)
            self.pyramid[side] = counts
        self.total = counts.sum(axis=(0, 1), dtype=float)

    def automatic(self) -> Iterator[Guess]:
        """The best split of all the blocks in two, and then the oddest single block."""
        splits = [
            self._score(mask, side)
            for side, counts in self.pyramid.items()
            if counts[..., 0].size <= MAX_BLOCKS
            for mask in splits_in_two(counts, ways=3)
        ]
        finalists = sorted(splits, key=lambda guess: guess.saving)[-4:]
        best = max(map(self._polish, finalists), key=lambda guess: guess.saving)
        if best.saving < MEAGER * self.total.sum() / self.code.area:
            threshold = self._threshold()
            if threshold.saving > 2 * max(best.saving, 0):
                yield threshold
        yield best
        yield self._oddest_block()

    def _score(self, mask: np.ndarray, side: int) -> Guess:
        inside = total_of(self.pyramid[side], mask)
        sums = np.array([self.total - inside, inside])
        return Guess(mask, side, self.saving(sums, mask, side), sums)

    def saving(self, sums: np.ndarray, mask: np.ndarray, side: int) -> float:
        """Nats saved against one region by a mask of blocks, whose histograms are `sums`."""
        together = data_length(self.code, sums.sum(axis=0, keepdims=True))
        return together - data_length(self.code, sums) - self.price * side * contour_length(mask)

    def relabel(self, sums: np.ndarray, side: int, caution: float = 0.0) -> Guess:
        """Give each block to the law that suits its neighborhood better.

        To be inside, it needs the share `caution` of the evidence that is typical there.
        """
        evidence = np.einsum("ijk,k->ij", self.pyramid[side], evidence_by_bin(sums, caution))
        return self._score(ndimage.gaussian_filter(evidence, BLUR) > 0, side)

    def _polish(self, guess: Guess) -> Guess:
        for _ in range(MAX_ROUNDS):
            better = self.relabel(guess.sums, guess.side)
            if better.saving <= guess.saving + 1 or not better.sums.any(axis=1).all():
                break
            guess = better
        return guess

    def _threshold(self) -> Guess:
        """The brighter pixels, for clear objects that are finer than the blocks."""
        mask = brighter_pixels(self.levels.ranks().astype(np.float32)[self.levels.index])
        sums = self.levels.histograms(mask, 2, self.bounds)
        return Guess(mask, 1, self.saving(sums, mask, 1), sums)

    def _oddest_block(self) -> Guess:
        """The square of 2 × 2 blocks whose histogram is least like the image's, for its size."""
        guesses = []
        for side, counts in self.pyramid.items():
            squares = counts.copy()
            squares[1:] += counts[:-1]
            squares[:, 1:] += squares[:, :-1]
            expected = squares.sum(axis=2, keepdims=True) * np.float32(
                self.total / self.total.sum()
            )
            surprise = np.einsum("ijk,ijk->ij", squares, np.log((squares + 1e-6) / expected))
            row, column = np.unravel_index(surprise.argmax(), surprise.shape)
            mask = np.zeros(surprise.shape, bool)
            mask[max(row - 1, 0) : row + 1, max(column - 1, 0) : column + 1] = True
            guesses.append((surprise.max(), self._score(mask, side)))
        return max(guesses, key=lambda pair: pair[0])[1]


def evidence_by_bin(sums: np.ndarray, caution: float = 0.0) -> np.ndarray:
    """log P_in − log P_out for each bin, less the share `caution` of its mean inside."""
    outside, inside = (sums + 0.5) / (sums + 0.5).sum(axis=1, keepdims=True)
    ratio = np.log(inside / outside)
    return (ratio - caution * (inside @ ratio)).astype(np.float32)


def total_of(counts: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The histogram of the blocks in `mask`."""
    return np.einsum("ij,ijk->ik", mask.astype(np.float32), counts).sum(axis=0, dtype=float)
