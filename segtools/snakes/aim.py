"""What a user's start points at, and whether a result is still that."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from segtools.snakes.contour import contour_length
from segtools.snakes.scores import bhattacharyya
from segtools.snakes.search import BINS, MAX_ROUNDS, Guess, Search, evidence_by_bin, total_of

CAUTION = 0.5  # an object's law that has taken in some background soon takes in all of it
ASTRAY = 0.03  # the distance B from the start's histogram at which a result is in doubt
CLEARLY_NEARER = 0.8


class Aim:
    """The histograms outside and inside what a start points at, `sums`."""

    def __init__(self, search: Search, start: np.ndarray) -> None:
        self.search = search
        self.sums = _pointed_at(search, start)

    def warm_ups(self) -> Iterator[list[Guess]]:
        """Two ways to grow the start into a rough object: a cautious one, and then a bold one."""
        return filter(None, map(self._warm_up, (CAUTION, 0.0)))

    def lookalikes(self) -> np.ndarray:
        """The pixels whose surroundings suit the inner histogram better than the outer one."""
        by_level = np.repeat(evidence_by_bin(self.sums), np.diff(self.search.bounds))
        blur = self.search.code.area**0.25
        return ndimage.gaussian_filter(by_level[self.search.levels.index], blur) > 0

    def is_missed_by(self, mask: np.ndarray) -> bool:
        """Whether the object's histogram is unlike the start's, as when a search has strayed."""
        return self._distance(mask) > ASTRAY

    def prefers(self, mask: np.ndarray, other: np.ndarray) -> bool:
        """Whether `mask` is clearly more like the start than `other` is."""
        return self._distance(mask) < CLEARLY_NEARER * self._distance(other)

    def _distance(self, mask: np.ndarray) -> float:
        """B between a region's histogram and the start's, less what chance would give."""
        if not mask.any():
            return np.inf
        region = self.search.levels.histograms(mask, 2, self.search.bounds)[1]
        return bhattacharyya(region, self.sums[1]) - BINS / (8 * self.sums[1].sum())

    def _warm_up(self, caution: float) -> list[Guess]:
        """Relabel the blocks and refit the laws, until a mask pays for itself.

        The finest such mask wins, not the best: that could be some other, stronger split.
        """
        guesses: list[Guess] = []
        sums = self.sums
        for _ in range(MAX_ROUNDS):
            options = []
            for side in self.search.pyramid:
                guess = self.search.relabel(sums, side, caution)
                if guess.saving > 0:
                    return [*guesses, guess]
                if guess.sums.any(axis=1).all():
                    options.append(guess)
            if not options:
                break
            guesses.append(max(options, key=lambda guess: guess.saving))
            sums = guesses[-1].sums
        return guesses


def _pointed_at(search: Search, start: np.ndarray) -> np.ndarray:
    """The histograms outside and inside what the start points at.

    A loose outline holds some background too. If much of the start stands out from the
    start's surroundings, only that part is meant.
    """
    side = min(search.pyramid)
    counts, covered = search.pyramid[side], start[::side, ::side]
    reach = 1 + round(np.count_nonzero(covered) / (contour_length(covered) + 1) / 2)
    nearby = ndimage.maximum_filter(covered, 2 * reach + 1)
    around = total_of(counts, nearby)
    inner = total_of(counts, covered)
    part = search.relabel(np.array([around - inner, inner]), side, CAUTION).mask & covered
    inner = total_of(counts, part)
    large = 3 * np.count_nonzero(part) > np.count_nonzero(covered)
    if large and search.saving(np.array([around - inner, inner]), part, side) > 0:
        return np.array([search.total - inner, inner])
    return search.levels.histograms(start, 2, search.bounds)
