"""Checks for lesson 3."""

import numpy as np
from numpy.typing import ArrayLike

from segtools import (
    graph_probabilities,
    grid_graph,
    random_walker,
    step_probabilities,
    threshold_seeds,
)
from segtools.course.synthetic.scenes import scene
from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.inputs import as_number
from segtools.metrics import iou

_GRAPH = np.array(
    [[0, 1, 2, 0, 0], [1, 0, 3, 0, 5], [2, 3, 0, 4, 0], [0, 0, 4, 0, 1], [0, 5, 0, 1, 0]], float
)


def noisy_clover(noise: float) -> tuple[np.ndarray, np.ndarray]:
    """A simulated 8-bit image, 125 on a ground of 60 with Gaussian noise, and its true mask."""
    truth = scene("clover", (256, 355))
    values = np.random.default_rng(0).normal(np.where(truth, 125, 60), noise)
    return np.rint(values).clip(0, 255).astype(np.uint8), truth


def _random_graph(rng: np.random.Generator, nodes: int = 6) -> np.ndarray:
    upper = np.triu(rng.integers(0, 5, (nodes, nodes)), 1) + np.eye(
        nodes, k=1
    )  # so it is connected
    return upper + upper.T


step_chances = FunctionExercise(
    solution=lambda weights: step_probabilities(weights).toarray(),
    cases=lambda: [(_GRAPH,), (_GRAPH[:3, :3],)],
    random_case=lambda rng: (_random_graph(rng, 4),),
    numpy_alone=True,
    hints=(
        "A walker at i must step somewhere, so row i has to add up to 1.",
        "Divide by weights.sum(axis=1, keepdims=True).",
    ),
    mistakes={
        "Your columns sum to 1, and the rows should. Use sum(axis=1, keepdims=True).": (
            lambda weights: weights / weights.sum(axis=0)
        ),
        "You divided by the sum of the whole matrix. Each row has a sum of its own.": (
            lambda weights: weights / weights.sum()
        ),
    },
    praise="The weights are symmetric, and the steps are not.",
)


def _judge_chain(answer: float) -> str:
    chance = as_number(answer, "The answer")
    if abs(chance - 1 / 6) < 0.005:
        return ""
    for wrong, hint in [
        (5 / 6, "That is the probability of label 1."),
        (1 / 3, "That would be right with equal weights. The weak edge holds the walker back."),
        (
            1 / 5,
            "That is the probability of the first step. A walker that crosses can still come back.",
        ),
    ]:
        if abs(chance - wrong) < 0.005:
            return hint
    return f"{chance:g} does not solve the two equations."


chain = ValueExercise(
    _judge_chain,
    mistakes=lambda: {"label 1": 5 / 6, "equal weights": 1 / 3, "first step": 0.2, "two": 0.5},
    hints=(
        "Write each of a and b as the weighted mean of its neighbors.",
        "For a, that is a = (1 · 0 + b / 4) / (1 + 1 / 4). Do the same for b, and solve.",
    ),
    praise="A shortcut: give each edge the length 1/w. Then a lies 1 along a chain of 1 + 4 + 1.",
)


def _judge_thresholds(thresholds: ArrayLike) -> str:
    if np.shape(thresholds) != (2,):
        return "Give two numbers, as in (75, 110)."
    image, truth = noisy_clover(35)
    seeds = threshold_seeds(image, *np.asarray(thresholds).tolist())
    if not ((seeds == 1).any() and (seeds == 2).any()):
        return "One label has no seeds at all. Move the thresholds closer together."
    labels = random_walker(image, seeds).labels
    if (score := iou(labels == 2, truth)) >= 0.95:
        return ""
    wrong = (labels == 2) != truth
    seeded = np.sum(seeds[wrong] > 0)
    return f"The IoU is {score:.3f}. Of {wrong.sum()} wrong pixels, {seeded} are wrong seeds."


two_thresholds = ValueExercise(
    _judge_thresholds,
    mistakes=lambda: {"wrong seeds": (75, 110), "two numbers": 75, "no seeds": (0, 160)},
    hints=(
        "A wrong seed is never corrected, so seed only the pixels that are surely right.",
        "Move both thresholds outward, but leave each label enough seeds to hold its ground.",
    ),
    praise="A few seeds that are right beat many that are mostly right.",
)


def _weight_matrix(down: np.ndarray, across: np.ndarray) -> np.ndarray:
    return grid_graph(down, across).toarray()


def _random_weights(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = rng.integers(2, 5, 2)
    return rng.integers(1, 10, (rows - 1, columns)) / 10, rng.integers(
        1, 10, (rows, columns - 1)
    ) / 10


weight_matrix = FunctionExercise(
    solution=_weight_matrix,
    random_case=_random_weights,
    numpy_alone=True,
    hints=(
        "The image has across.shape[0] rows and down.shape[1] columns.",
        "Pixel (r, c) is node r * columns + c. The node below it is one whole row further on.",
        "Loop over down and over across, and set both W[i, j] and W[j, i].",
    ),
    mistakes={
        "Only half of the matrix is filled. Each edge is both W[i, j] and W[j, i].": (
            lambda down, across: np.triu(_weight_matrix(down, across))
        ),
        "The pixels are numbered column by column. Number them row by row.": (
            lambda down, across: _weight_matrix(across.T, down.T)
        ),
    },
    praise="Almost all of this matrix is zero, which is why real code stores it as sparse.",
)


def _solve(weights: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    return graph_probabilities(weights, seeds)[1, seeds == 0]


chance_of_two = FunctionExercise(
    solution=_solve,
    cases=lambda: [(_GRAPH, np.array([1, 0, 0, 2, 0])), (_GRAPH, np.array([0, 2, 0, 2, 1]))],
    random_case=lambda rng: (
        _random_graph(rng),
        rng.permutation([0, 0, 0, 1, 2, int(rng.integers(3))]),
    ),
    numpy_alone=True,
    hints=(
        "Build the Laplacian of the whole graph: np.diag(degrees) - weights.",
        "Keep its unmarked rows, and split their columns into unmarked and marked.",
        "The known values are seeds[marked] == 2. Then call np.linalg.solve.",
    ),
    mistakes={
        "The right-hand side needs a minus sign.": lambda w, seeds: -_solve(w, seeds),
        "That is the probability of label 1.": lambda w, seeds: 1 - _solve(w, seeds),
        "Return the unmarked nodes only, in their order.": (
            lambda weights, seeds: graph_probabilities(weights, seeds)[1]
        ),
        "Return the probability of label 2 only.": (
            lambda weights, seeds: graph_probabilities(weights, seeds).T[seeds == 0]
        ),
    },
    praise="That is the whole method. The rest is making it fast.",
)
