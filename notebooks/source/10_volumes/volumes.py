"""Checks for lesson 10."""

import numpy as np

from segtools import grid_graph, step_probabilities
from segtools.exercises.checker import FunctionExercise


def _milliliters(mask: np.ndarray, spacing: tuple[float, ...]) -> float:
    return float(mask.sum() * np.prod(spacing) / 1000)


def _random_mask(rng: np.random.Generator) -> tuple[np.ndarray, tuple[float, ...]]:
    mask = rng.random((2, 3, 4)) < 0.5
    mask[0, 0, :2] = True, False
    return mask, tuple(rng.choice([2.0, 3.5, 5.0, 8.0, 12.5], 3, replace=False).tolist())


milliliters = FunctionExercise(
    solution=_milliliters,
    random_case=_random_mask,
    numpy_alone=True,
    hints=(
        "Count the voxels in the mask, and work out the volume of one.",
        "A voxel is a box, so multiply its three sides. A milliliter is a cube of 10 mm a side.",
    ),
    mistakes={
        "That is in cubic millimeters. A milliliter holds 1,000 of them.": (
            lambda mask, spacing: 1000 * _milliliters(mask, spacing)
        ),
        "You used the first spacing for all three sides, and they can differ.": (
            lambda mask, spacing: _milliliters(mask, (spacing[0],) * 3)
        ),
        "You left out the distance between the planes.": (
            lambda mask, spacing: _milliliters(mask, spacing[1:])
        ),
        "That is the volume of the whole array. Count only the voxels that are True.": (
            lambda mask, spacing: _milliliters(np.ones_like(mask), spacing)
        ),
    },
    praise="Every measurement in a volume starts with its spacing.",
)

Weights = tuple[np.ndarray, ...]


def _average(x: np.ndarray, weights: Weights, seeded: np.ndarray) -> np.ndarray:
    means = step_probabilities(grid_graph(*weights)) @ x.ravel()
    return np.where(seeded, x, means.reshape(x.shape))


def _random_sweep(rng: np.random.Generator) -> tuple[np.ndarray, Weights, np.ndarray]:
    shape = rng.integers(2, 4, 3)
    weights = tuple(rng.integers(1, 10, shape - step) / 10 for step in np.eye(3, dtype=int))
    seeded = (rng.permutation(shape.prod()) < 2).reshape(shape)
    return rng.integers(0, 101, shape) / 100, weights, seeded


average_once = FunctionExercise(
    solution=_average,
    random_case=_random_sweep,
    numpy_alone=True,
    hints=(
        "Keep two arrays shaped like x: the sum of weight × neighbor, and the sum of the weights.",
        "Each edge counts twice, once for each of its ends. Along axis 0, those are x[:-1] and "
        "x[1:].",
        "For axis 0: total[:-1] += w * x[1:] and total[1:] += w * x[:-1]. Do likewise for the "
        "degrees and for the other axes, divide, and finish with np.where.",
    ),
    mistakes={
        "The seeds have changed. They must keep their values.": (
            lambda x, weights, seeded: _average(x, weights, np.zeros_like(seeded))
        ),
        "That is the plain mean of the neighbors. Weigh each by its edge.": (
            lambda x, weights, seeded: _average(x, tuple(map(np.ones_like, weights)), seeded)
        ),
        "The neighbors in the planes above and below are missing.": (
            lambda x, weights, seeded: _average(x, (0 * weights[0], *weights[1:]), seeded)
        ),
    },
    praise="Repeated often enough, that is a complete random walker for volumes, and a slow one.",
)


def _sums_between_groups(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    member = np.eye(groups.max() + 1)[groups]
    return member.T @ weights @ member


def _merge(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = _sums_between_groups(weights, groups)
    return sums - np.diag(np.diag(sums))


def _random_groups(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    count = rng.integers(2, 5)
    groups = rng.permutation(np.r_[:count, rng.integers(0, count, 3)])
    upper = np.triu(rng.integers(1, 6, (len(groups), len(groups))), 1)
    return (upper + upper.T).astype(float), groups


merge_nodes = FunctionExercise(
    solution=_merge,
    random_case=_random_groups,
    numpy_alone=True,
    hints=(
        "The weight between groups a and b is the sum of the weights from a's nodes to b's.",
        "Make a matrix P with a row per node and a column per group, which is 1 where the node "
        "belongs to the group. What does P.T @ weights @ P hold?",
        "Its diagonal holds the edges within each group. Clear it with np.fill_diagonal.",
    ),
    mistakes={
        "The diagonal holds the edges within each group. Set it to 0.": _sums_between_groups,
        "You averaged over the groups' nodes. Parallel edges add up.": (
            lambda w, groups: _merge(w, groups) / np.outer(np.bincount(groups), np.bincount(groups))
        ),
        "Only half of the matrix is filled. It must be symmetric.": (
            lambda weights, groups: np.triu(_merge(weights, groups))
        ),
    },
    praise="The result is a graph again, so the same step can be repeated until one node is left.",
)
