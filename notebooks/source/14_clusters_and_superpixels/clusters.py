"""Checks for lesson 14."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from segtools.exercises.checker import FunctionExercise


def _points(rng: np.random.Generator, count: int, dimensions: int) -> np.ndarray:
    return rng.uniform(0, 10, (count, dimensions)).round(2)


def _clustering(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    k, dimensions = rng.integers(2, 4, 2)
    return _points(rng, 5, dimensions), _points(rng, k, dimensions), rng.integers(0, k, 5)


def _distances(points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points - centers[labels], axis=1)


cost = FunctionExercise(
    solution=lambda *case: np.sum(_distances(*case) ** 2),
    cases=lambda: [(np.array([[1.0], [3], [10]]), np.array([[2.0], [7]]), np.array([0, 0, 1]))],
    random_case=_clustering,
    hints=(
        "centers[labels] has the shape of points: it holds each point's own center.",
        "Subtract it from the points, square, and add everything up.",
    ),
    mistakes={
        "That adds the distances. Square them first.": lambda *case: _distances(*case).sum(),
        "That is the square root of the cost.": lambda *case: np.linalg.norm(_distances(*case)),
        "That is the mean over the points. The cost is the sum.": (
            lambda *case: np.mean(_distances(*case) ** 2)
        ),
        "That gives one number for each point. Add them up.": lambda *case: _distances(*case) ** 2,
        "That takes each point's nearest center. Take the one that its label names.": (
            lambda *case: cdist(case[0], case[1], "sqeuclidean").min(axis=1).sum()
        ),
    },
    praise="For gray pixels and two clusters, Otsu's threshold minimizes this very cost.",
)


def _weighted_fit(points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.average(points, 0, shares), np.cov(points.T, aweights=shares, bias=True)


def _with_covariance(wrong: Callable[..., np.ndarray]) -> Callable[..., tuple]:
    """The right mean, with a covariance made from the offsets and a column of shares."""

    def fit(points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = np.average(points, 0, shares)
        return mean, wrong(points - mean, shares[:, None])

    return fit


def _divided_by_n(points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = shares @ points / len(points)
    return mean, (shares * (points - mean).T) @ (points - mean) / len(points)


def _about_plain_mean(points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets = points - points.mean(axis=0)
    return np.average(points, 0, shares), (shares * offsets.T) @ offsets / shares.sum()


m_step = FunctionExercise(
    solution=_weighted_fit,
    random_case=lambda rng: (_points(rng, 5, rng.choice([2, 3])), rng.integers(1, 10, 5) / 10),
    numpy_alone=True,
    forbidden=("cov",),
    hints=(
        "shares[:, None] * points multiplies each row by its share.",
        "Add up those rows, and divide by shares.sum(). That is the mean.",
        "With offsets = points - mean, (shares[:, None] * offsets).T @ offsets sums the products.",
    ),
    mistakes={
        "That counts every point fully. Weight each by its share.": (
            lambda *case: _weighted_fit(case[0], np.ones_like(case[1]))
        ),
        "Return the mean first, and then the covariance.": lambda *case: _weighted_fit(*case)[::-1],
        "Divide both by the sum of the shares, and not by n.": _divided_by_n,
        "Take the offsets from the weighted mean, and not from the plain one.": _about_plain_mean,
        "The mean is right. The covariance needs the weights too.": (
            _with_covariance(lambda offsets, q: offsets.T @ offsets / len(q))
        ),
        "Divide the covariance by the sum of the shares, and not by n.": (
            _with_covariance(lambda offsets, q: (q * offsets).T @ offsets / len(q))
        ),
        "That weights both offsets of a product, so each share is squared. Weight only one.": (
            _with_covariance(lambda offsets, q: (q * offsets).T @ (q * offsets) / q.sum())
        ),
    },
    praise="With shares of only 0 and 1, this is lesson 1's fit to an ROI.",
)


def _k_means(
    points: np.ndarray,
    centers: np.ndarray,
    rounds: int,
    metric: str = "euclidean",
    if_empty: float | None = None,
) -> np.ndarray:
    for _ in range(rounds):
        members = cdist(centers, points, metric).argmin(axis=0) == np.c_[: len(centers)]
        sizes = members.sum(axis=1, keepdims=True)
        unused = centers if if_empty is None else if_empty
        centers = np.where(sizes > 0, members @ points / np.maximum(sizes, 1), unused)
    return centers


def _start(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, int]:
    k, dimensions, rounds = rng.integers(2, 4, 3).tolist()
    # Unrounded, so that no point is equally far from two centers.
    return rng.uniform(0, 10, (10, dimensions)), rng.uniform(0, 10, (k, dimensions)), rounds


_SIX = np.array([[1.0], [3], [10], [12], [20], [22]])

k_means = FunctionExercise(
    solution=_k_means,
    cases=lambda: [
        (_SIX, _SIX[[0, 2, 3]], 1),
        (_SIX, _SIX[[0, 2, 3]], 2),
        (_SIX, np.array([[1.0], [99], [20]]), 1),
    ],
    random_case=_start,
    numpy_alone=True,
    hints=(
        "points[:, None] - centers has the shape (n, k, d): every point minus every center.",
        "Square that, sum along axis 2, and take argmin along axis 1. Those are the labels.",
        "Work on centers.copy(). For each j in np.unique(labels), set row j to its points' mean.",
    ),
    mistakes={
        "That does one round only. Assign the points anew in every round.": (
            lambda points, centers, _: _k_means(points, centers, 1)
        ),
        "That adds absolute differences. Add squared ones.": partial(_k_means, metric="cityblock"),
        "A center with no points becomes NaN. Leave it where it was.": (
            partial(_k_means, if_empty=np.nan)
        ),
        "A center with no points jumps to 0. Leave it where it was.": partial(_k_means, if_empty=0),
    },
    praise="Give each point its row and column too, and you have the heart of SLIC.",
)
