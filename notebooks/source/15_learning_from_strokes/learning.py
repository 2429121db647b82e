"""Checks for lesson 15."""

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.spatial.distance import cdist

from segtools import dice, iou
from segtools.exercises.checker import FunctionExercise


def _two_labelings(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    truth = rng.permutation([1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3]).reshape(3, 4)
    return np.where(rng.random((3, 4)) < 0.4, rng.integers(1, 4, (3, 4)), truth), truth


mean_iou = FunctionExercise(
    solution=lambda labels, truth: np.mean([iou(labels == k, truth == k) for k in (1, 2, 3)]),
    random_case=_two_labelings,
    numpy_alone=True,
    hints=(
        "For label k, compare the two masks labels == k and truth == k.",
        "Its IoU is the number of pixels in both (&) over the number in either (|).",
    ),
    mistakes={
        "That is the share of pixels that are right. Score each label apart, then average.": (
            lambda labels, truth: np.mean(labels == truth)
        ),
        "Label 3 is left out. range(1, 3) stops at 2.": (
            lambda labels, truth: np.mean([iou(labels == k, truth == k) for k in (1, 2)])
        ),
        "The background, label 1, counts too.": (
            lambda labels, truth: np.mean([iou(labels == k, truth == k) for k in (2, 3)])
        ),
        "That is the sum of the three. Take their mean.": (
            lambda labels, truth: sum(iou(labels == k, truth == k) for k in (1, 2, 3))
        ),
        "Return one number, the mean of these three.": (
            lambda labels, truth: [iou(labels == k, truth == k) for k in (1, 2, 3)]
        ),
        "nan comes from 0 / 0. Did you score a label 0? The labels are 1, 2 and 3.": (
            lambda labels, truth: np.nan
        ),
        "That is Dice's coefficient. Divide the intersection by the union.": (
            lambda labels, truth: np.mean([dice(labels == k, truth == k) for k in (1, 2, 3)])
        ),
    },
    praise="A rare label counts as much as a common one, so a model cannot pass by ignoring it.",
)


def _winners(features: np.ndarray, weights: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return np.argmax(features @ weights.T + offsets, axis=2) + 1


def _random_model(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    features, labels = rng.integers(2, 5, 2)
    return tuple(rng.normal(size=size) for size in [(2, 3, features), (labels, features), labels])


winning_labels = FunctionExercise(
    solution=_winners,
    random_case=_random_model,
    numpy_alone=True,
    hints=(
        "features @ weights[0] + offsets[0] is the image of the first label's weighted sums.",
        "features @ weights.T holds all labels' sums along its last axis. Then use np.argmax.",
    ),
    mistakes={
        "np.argmax counts from 0, and the labels count from 1.": lambda *model: (
            _winners(*model) - 1
        ),
        "The offsets are missing.": lambda x, weights, offsets: _winners(x, weights, 0 * offsets),
        "That is the highest sum. Return the label that has it.": (
            lambda x, weights, offsets: np.max(x @ weights.T + offsets, axis=2)
        ),
    },
    praise="Try it on describe(rat8), with regression.coef_ and regression.intercept_.",
)


def _distances(start: np.ndarray, goal: np.ndarray) -> np.ndarray:
    return cdist(np.argwhere(start), np.argwhere(goal)).min(axis=1)


def _two_boundaries(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    return tuple(rng.permutation(20).reshape(4, 5) < rng.integers(2, 5) for _ in range(2))


hausdorff = FunctionExercise(
    solution=lambda found, true: max(*_distances(found, true), *_distances(true, found)),
    random_case=_two_boundaries,
    forbidden=("hausdorff_distance", "directed_hausdorff"),
    hints=(
        "distance_transform_edt(~true) holds every pixel's distance to the true boundary.",
        "Read it at the found pixels and take the largest. Then do the same the other way round.",
    ),
    mistakes={
        "Measure from the true boundary to the found one too, or a lost object costs nothing.": (
            lambda found, true: _distances(found, true).max()
        ),
        "Measure from the found boundary to the true one too, or a false object costs nothing.": (
            lambda found, true: _distances(true, found).max()
        ),
        "The transform measures to the nearest False pixel, so give it ~true and ~found.": (
            lambda found, true: max(
                distance_transform_edt(true)[found].max(), distance_transform_edt(found)[true].max()
            )
        ),
        "Read each distance transform only at the pixels of the other boundary.": (
            lambda found, true: max(distance_transform_edt(~each).max() for each in (found, true))
        ),
        "Take the larger of the two directions, and not their mean.": lambda found, true: (
            (_distances(found, true).max() + _distances(true, found).max()) / 2
        ),
    },
    praise="One stray pixel can decide this score, so papers often take the 95th percentile.",
)
