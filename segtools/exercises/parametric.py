"""Checks for lesson 4."""

from collections.abc import Callable
from functools import partial

import numpy as np

from segtools.exercises.checker import FunctionExercise

second_mean = FunctionExercise(
    solution=lambda mean, sigma, distance: mean + sigma * np.sqrt(8 * distance),
    cases=lambda: [(100.0, 16.0, 0.3), (-5.0, 3.0, 2.0)],
    hint="Solve B = (m2 - m1)² / (8 σ²) for m2.",
    mistakes={
        "That is the gap between the means. Add the first mean.": (
            lambda m, s, b: s * np.sqrt(8 * b)
        ),
        "B grows as the square of the gap, so the gap needs a square root.": (
            lambda m, s, b: m + s * 8 * b
        ),
        "That is m1 plus the square of the gap. Take its square root.": (
            lambda m, s, b: m + 8 * b * s**2
        ),
        "σ is squared in B, so it stands outside the square root.": (
            lambda m, s, b: m + np.sqrt(8 * b * s)
        ),
    },
    praise="At B = 0.3 the means are only about one and a half σ apart.",
)


def _over_regions(
    term: Callable[[np.ndarray], float], image: np.ndarray, mask: np.ndarray
) -> float:
    return term(image[mask]) + term(image[~mask])


_SPECKLE = np.array([[2.0, 9, 1, 40], [4, 3, 75, 12]])

gamma_length = FunctionExercise(
    solution=partial(_over_regions, lambda s: s.size * np.log(s.mean())),
    cases=lambda: [(_SPECKLE, _SPECKLE > 10), (_SPECKLE.T, _SPECKLE.T < 3)],
    hint="The two regions are image[mask] and image[~mask]. Add up their own size * log(mean).",
    mistakes={
        "The background has pixels to describe too: add the term for ~mask.": (
            lambda image, mask: mask.sum() * np.log(image[mask].mean())
        ),
        "Take the logarithm of the mean, not the mean of the logarithms.": (
            lambda image, mask: np.log(image).sum()
        ),
        "Each region's term must be multiplied by its number of pixels.": (
            partial(_over_regions, lambda s: np.log(s.mean()))
        ),
    },
    praise="Only each region's count and sum matter, which is why the snake is fast.",
)


def _best_split(row: np.ndarray, term: Callable[[np.ndarray], float]) -> int:
    places = range(2, len(row) - 1)
    return min(places, key=lambda k: _over_regions(term, row, np.arange(len(row)) < k))


def _gaussian(values: np.ndarray) -> float:
    return values.size * np.log(values.var()) / 2


def _rows() -> list[tuple[np.ndarray]]:
    noise, place = np.random.default_rng(3).normal(size=(2, 60)), np.arange(60)
    late = np.array([3.0, 5, 2, 6, 4, 1, 20, 22])  # the best cut is the last one allowed
    return [(noise[0] + 4 * (place >= 17),), (noise[1] * np.where(place >= 38, 9, 1),), (late,)]


best_split = FunctionExercise(
    solution=lambda row: _best_split(row, _gaussian),
    cases=_rows,
    hint="For each k from 2 to len(row) - 2, add n * log(variance) / 2 over row[:k] and row[k:].",
    mistakes={
        "np.argmin gives a position in your list, which starts at k = 2. Add 2.": (
            lambda row: _best_split(row, _gaussian) - 2
        ),
        "The last cut is k = len(row) - 2, and range stops one short of its end.": (
            lambda row: _best_split(row[:-1], _gaussian)
        ),
        "Without the logarithm, this is Otsu's rule, which sees only a change of mean.": (
            lambda row: _best_split(row, lambda s: s.size * s.var())
        ),
        "Each side's term must be multiplied by its number of pixels.": (
            lambda row: _best_split(row, lambda s: np.log(s.var()))
        ),
    },
    praise="That is a whole statistical snake in one dimension. It finds a change of spread too.",
)
