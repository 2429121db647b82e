"""Checks for lesson 4."""

from collections.abc import Callable
from functools import partial

import numpy as np

from segtools.exercises.checker import FunctionExercise

second_mean = FunctionExercise(
    solution=lambda mean, sigma, distance: mean + sigma * np.sqrt(8 * distance),
    cases=lambda: [(100.0, 16.0, 0.3), (-5.0, 3.0, 2.0)],
    random_case=lambda rng: tuple(rng.uniform([-50, 2, 0.05], [200, 30, 2]).round(2)),
    hints=(
        "Solve B = (m2 - m1)² / (8 σ²) for the gap m2 - m1.",
        "Multiply both sides by 8 σ², and take the square root with np.sqrt.",
    ),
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


def _random_speckle(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    mask = rng.permutation(8).reshape(2, 4) < rng.integers(2, 7)
    return 1 + rng.exponential(np.where(mask, 50, 10)).round(1), mask


_SPECKLE = np.array([[2.0, 9, 1, 40], [4, 3, 75, 12]])

gamma_length = FunctionExercise(
    solution=partial(_over_regions, lambda s: s.size * np.log(s.mean())),
    cases=lambda: [(_SPECKLE, _SPECKLE > 10), (_SPECKLE.T, _SPECKLE.T < 3)],
    random_case=_random_speckle,
    numpy_alone=True,
    hints=(
        "The two regions are image[mask] and image[~mask].",
        "Each adds its size times the logarithm of its mean.",
    ),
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


def _random_row(rng: np.random.Generator) -> tuple[np.ndarray]:
    """A row whose mean or spread changes somewhere."""
    length = rng.integers(8, 16)
    after = np.arange(length) >= rng.integers(2, length - 1)
    return (rng.normal(after * rng.choice([0, 5]), 1 + after * rng.choice([0, 8])),)


_EDGE_ROW = np.array([3.0, 5, 2, 6, 4, 1, 20, 22])  # its best cut is the last one allowed

best_split = FunctionExercise(
    solution=lambda row: _best_split(row, _gaussian),
    cases=lambda: [(_EDGE_ROW,), (_EDGE_ROW[::-1],)],
    random_case=_random_row,
    numpy_alone=True,
    hints=(
        "Write a function that gives the cost of one k, and try every k in a loop.",
        "Each side costs its size times np.log(its variance) / 2.",
        "k runs from 2 to len(row) - 2, which is range(2, len(row) - 1).",
    ),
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


def _gamma_evidence(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    inside, outside = image[mask].mean(), image[~mask].mean()
    return np.log(outside / inside) + image * (1 / outside - 1 / inside)


gamma_evidence = FunctionExercise(
    solution=_gamma_evidence,
    random_case=_random_speckle,
    numpy_alone=True,
    hints=(
        "The maximum likelihood m of a region is its mean.",
        "A pixel of value s costs -log P(s) = log(m) + s / m.",
        "The evidence is the cost outside minus the cost inside.",
    ),
    mistakes={
        "The sign is reversed. Evidence for the object is positive.": (
            lambda image, mask: -_gamma_evidence(image, mask)
        ),
        "The factor 1 / m in front of the exponential is missing. It differs between regions.": (
            lambda image, mask: image / image[~mask].mean() - image / image[mask].mean()
        ),
        "That is the likelihood ratio. Return its logarithm.": (
            lambda image, mask: np.exp(_gamma_evidence(image, mask))
        ),
    },
    praise="The level set needs no other change. Only the evidence knows about the noise.",
)
