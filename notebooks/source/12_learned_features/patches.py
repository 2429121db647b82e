"""Checks for lesson 12."""

from functools import partial

import numpy as np

from segtools.exercises.checker import FunctionExercise


def _cosines(vectors: np.ndarray, center: bool = True, axis: int = 1) -> np.ndarray:
    centered = vectors - center * vectors.mean(axis=0)
    unit = centered / np.linalg.norm(centered, axis=axis, keepdims=True)
    return unit @ unit.T


def _random_vectors(rng: np.random.Generator) -> np.ndarray:
    return rng.normal(1, 1, (rng.integers(5, 9), 3)).round(2)


all_cosines = FunctionExercise(
    solution=_cosines,
    random_case=lambda rng: (_random_vectors(rng),),
    hints=(
        "Each row is a patch. The mean patch is a mean over axis 0, and a length is over axis 1.",
        "Once every row has length 1, one matrix product gives all the dot products.",
    ),
    mistakes={
        "Subtract the mean vector first.": lambda vectors: _cosines(vectors, center=False),
        "Divide each row by its length, not each column.": lambda v: _cosines(v, axis=0),
    },
    numpy_alone=True,
    praise="That matrix is all that the walker needs to know about the features.",
)


def _nearest_label(vectors: np.ndarray, seeds: np.ndarray, choose: str = "argmin") -> np.ndarray:
    distances = np.square(vectors[:, None] - vectors[seeds > 0]).sum(axis=2)
    return seeds[seeds > 0][getattr(distances, choose)(axis=1)]


def _nearest_mean(vectors: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    return 1 + np.argmin(
        [np.square(vectors - vectors[seeds == k].mean(axis=0)).sum(axis=1) for k in (1, 2)], axis=0
    )


def _random_patches(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return rng.normal(0, 0.6, (9, 2)), rng.permutation([1, 1, 2, 2, 0, 0, 0, 0, 0])


nearest_label = FunctionExercise(
    solution=_nearest_label,
    random_case=_random_patches,
    hints=(
        "Make a table of distances with a row for each patch and a column for each marked patch.",
        "vectors @ vectors[seeds > 0].T holds all the dot products. Finish with argmin.",
    ),
    mistakes={
        "That is the farthest marked patch.": lambda v, seeds: _nearest_label(v, seeds, "argmax"),
        "Compare with each marked patch, not with each label's mean.": _nearest_mean,
    },
    numpy_alone=True,
    praise="This is the nearest-neighbor classifier. It looks at no unmarked patch on the way.",
)


def _walk(
    vectors: np.ndarray, seeds: np.ndarray, beta: float, power: int = 2, label: int = 2
) -> np.ndarray:
    weights = np.exp(-beta * np.linalg.norm(vectors[:, None] - vectors, axis=2) ** power)
    laplacian, free = np.diag(weights.sum(axis=1)) - weights, seeds == 0
    x = 1.0 * (seeds == label)
    x[free] = np.linalg.solve(laplacian[free][:, free], -laplacian[free] @ x)
    return x


walk_on_patches = FunctionExercise(
    solution=_walk,
    random_case=lambda rng: (*_random_patches(rng), rng.integers(2, 7) / 2),
    hints=(
        "Build the matrix W of all weights, then the Laplacian L = D - W, as in lesson 3.",
        "Start with x = 1.0 * (seeds == 2), which is right on the marked patches.",
        "With u = seeds == 0, solve L[u][:, u] @ x[u] = -L[u][:, ~u] @ x[~u].",
    ),
    mistakes={
        "The weight takes the squared distance.": partial(_walk, power=1),
        "That is the probability of the background.": partial(_walk, label=1),
    },
    numpy_alone=True,
    praise="Nothing in it knows of images: it labels any set of vectors from a few examples.",
)
