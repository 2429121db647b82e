"""Where a free contour should begin: rough masks, tried on blocks of every size.

A descent only finds the nearest minimum. Large blocks reveal a faint object and small ones a
small object, so each guess is scored by the criterion itself, on the blocks' histograms.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import xlogy

from segtools.snakes.contour import contour_length, contour_price
from segtools.snakes.criterion import STEPS, Code, data_length
from segtools.snakes.laws import Model
from segtools.snakes.starts import block_histograms, halve, two_groups

BINS = 16
BLUR = 0.7  # in blocks
MAX_BLOCKS = 1 << 14  # on the grids where whole masks are guessed
MAX_ROUNDS = 8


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
        self.sides = [side for side, c in self.pyramid.items() if c[..., 0].size <= MAX_BLOCKS]

    def automatic(self) -> Iterator[Guess]:
        """The best split of all the blocks in two, and then the oddest single block."""
        splits = [self._score(two_groups(self.pyramid[side]), side) for side in self.sides]
        polished = [self._polish(guess) for guess in splits]
        yield max(polished, key=lambda guess: guess.saving)
        yield self._oddest_block()

    def warm_up(self, start: np.ndarray) -> list[Guess]:
        """Relabel the blocks by the laws that `start` suggests, until a mask pays for itself."""
        sums = self.levels.histograms(start, 2, self.levels.equal_steps(BINS))
        guesses: list[Guess] = []
        for _ in range(MAX_ROUNDS):
            options = [self._relabel(sums, side) for side in self.sides]
            divided = [guess for guess in options if guess.sums.any(axis=1).all()]
            if not divided:
                break
            guesses.append(max(divided, key=lambda guess: guess.saving))
            if guesses[-1].saving > 0:
                break
            sums = guesses[-1].sums
        return guesses

    def _score(self, mask: np.ndarray, side: int) -> Guess:
        counts = self.pyramid[side]
        inside = np.einsum("ij,ijk->k", mask.astype(np.float32), counts, dtype=float)
        sums = np.array([self.total - inside, inside])
        saving = data_length(self.code, self.total[None]) - data_length(self.code, sums)
        return Guess(mask, side, saving - self.price * side * contour_length(mask), sums)

    def _relabel(self, sums: np.ndarray, side: int) -> Guess:
        """Give each block to the law that suits its neighborhood better."""
        outside, inside = np.log((sums + 0.5) / (sums + 0.5).sum(axis=1, keepdims=True))
        ratio = np.einsum("ijk,k->ij", self.pyramid[side], (inside - outside).astype(np.float32))
        return self._score(ndimage.gaussian_filter(ratio, BLUR) > 0, side)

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
            squares = ndimage.correlate1d(counts, [1, 1], axis=0, mode="constant")
            squares = ndimage.correlate1d(squares, [1, 1], axis=1, mode="constant")
            expected = squares.sum(axis=2, keepdims=True) * np.float32(
                self.total / self.total.sum()
            )
            surprise = xlogy(squares, squares / expected).sum(axis=2)
            row, column = np.unravel_index(surprise.argmax(), surprise.shape)
            mask = np.zeros(surprise.shape, bool)
            mask[max(row - 1, 0) : row + 1, max(column - 1, 0) : column + 1] = True
            guesses.append((surprise.max() - 0.0, self._score(mask, side)))
        return max(guesses, key=lambda pair: pair[0])[1]
