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
from segtools.snakes.starts import block_histograms, halve, splits_in_two

BINS = 16
BLUR = 0.7  # in blocks
MAX_BLOCKS = 1 << 12  # to split in two; smaller parts are left to the descent
MAX_ROUNDS = 8
CAUTION = 0.5  # an object's law that has taken in some background soon takes in all of it


class Guess(NamedTuple):
    """A mask of blocks of `side` pixels."""

    mask: np.ndarray
    side: int
    saving: float  # nats, against one region
    sums: np.ndarray  # (2, bins) histograms


class Search:
    """A pyramid of block histograms."""

    def __init__(self, model: Model, weight: float) -> None:
        self.levels = model.levels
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
        yield max(map(self._polish, finalists), key=lambda guess: guess.saving)
        yield self._oddest_block()

    def from_start(self, start: np.ndarray) -> Iterator[list[Guess]]:
        """Two warm-ups from a user's start: a cautious one, and then a bold one."""
        sums = self._pointed_at(start)
        return filter(None, (self._warm_up(sums, caution) for caution in (CAUTION, 0.0)))

    def _warm_up(self, sums: np.ndarray, caution: float) -> list[Guess]:
        """Relabel the blocks and refit the laws, until a mask pays for itself.

        The finest such mask wins, not the best: that could be some other, stronger split.
        """
        guesses: list[Guess] = []
        for _ in range(MAX_ROUNDS):
            options = []
            for side in self.pyramid:
                guess = self._relabel(sums, side, caution)
                if guess.saving > 0:
                    return [*guesses, guess]
                if guess.sums.any(axis=1).all():
                    options.append(guess)
            if not options:
                break
            guesses.append(max(options, key=lambda guess: guess.saving))
            sums = guesses[-1].sums
        return guesses

    def _pointed_at(self, start: np.ndarray) -> np.ndarray:
        """The histograms outside and inside what the start points at.

        A loose outline holds some background too. If much of the start stands out from the
        start's surroundings, only that part is meant.
        """
        side = min(self.pyramid)
        counts, covered = self.pyramid[side], start[::side, ::side]
        reach = 1 + round(np.count_nonzero(covered) / (contour_length(covered) + 1) / 2)
        nearby = ndimage.maximum_filter(covered, 2 * reach + 1)
        around = _total(counts, nearby)
        inner = _total(counts, covered)
        part = self._relabel(np.array([around - inner, inner]), side, CAUTION).mask & covered
        inner = _total(counts, part)
        large = 3 * np.count_nonzero(part) > np.count_nonzero(covered)
        if large and self._saving(np.array([around - inner, inner]), part, side) > 0:
            return np.array([self.total - inner, inner])
        return self.levels.histograms(start, 2, self.levels.equal_steps(BINS))

    def _score(self, mask: np.ndarray, side: int) -> Guess:
        inside = _total(self.pyramid[side], mask)
        sums = np.array([self.total - inside, inside])
        return Guess(mask, side, self._saving(sums, mask, side), sums)

    def _saving(self, sums: np.ndarray, mask: np.ndarray, side: int) -> float:
        together = data_length(self.code, sums.sum(axis=0, keepdims=True))
        return together - data_length(self.code, sums) - self.price * side * contour_length(mask)

    def _relabel(self, sums: np.ndarray, side: int, caution: float = 0.0) -> Guess:
        """Give each block to the law that suits its neighborhood better.

        To be inside, it needs the share `caution` of the evidence that is typical there.
        """
        outside, inside = (sums + 0.5) / (sums + 0.5).sum(axis=1, keepdims=True)
        ratio = np.log(inside / outside)
        ratio -= caution * (inside @ ratio)
        evidence = np.einsum("ijk,k->ij", self.pyramid[side], ratio.astype(np.float32))
        return self._score(ndimage.gaussian_filter(evidence, BLUR) > 0, side)

    def _polish(self, guess: Guess) -> Guess:
        for _ in range(MAX_ROUNDS):
            better = self._relabel(guess.sums, guess.side)
            if better.saving <= guess.saving + 1 or not better.sums.any(axis=1).all():
                break
            guess = better
        return guess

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


def _total(counts: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The histogram of the blocks in `mask`."""
    return np.einsum("ij,ijk->ik", mask.astype(np.float32), counts).sum(axis=0, dtype=float)
