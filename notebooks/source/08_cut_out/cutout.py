"""Checks for lesson 8."""

import numpy as np
from scipy import ndimage

from segtools import cut_out
from segtools.course.coffee_cup import coffee_cup
from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.metrics import iou
from segtools.shapes import Stroke, as_shapes, rasterize


def _random_counts(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    on, off = rng.integers(0, [[10], [60]], (2, 4))
    return np.append(on + np.eye(4, dtype=int)[0], 0), np.append(off + 1, 0)


object_chance = FunctionExercise(
    solution=lambda on, off: (on / on.sum() + 0.01) / (on / on.sum() + off / off.sum() + 0.02),
    cases=lambda: [(np.array([8, 2, 0, 0]), np.array([0, 20, 80, 0]))],
    random_case=_random_counts,
    hints=(
        "A likelihood is a share of a stroke's pixels, so each histogram must sum to 1.",
        "Add 0.01 to both likelihoods. With equal priors, Bayes' rule takes the object's share.",
    ),
    numpy_alone=True,
    mistakes={
        "The longer stroke outvotes the other. Divide each histogram by its own sum first.": (
            lambda on, off: (on + 0.01) / (on + off + 0.02)
        ),
        "A color that neither stroke covers gives 0/0. Add 0.01 to both histograms.": (
            lambda on, off: on / on.sum() / (on / on.sum() + off / off.sum())
        ),
        "Both histograms get 0.01, so the denominator gets 0.02.": (
            lambda on, off: (on / on.sum() + 0.01) / (on / on.sum() + off / off.sum() + 0.01)
        ),
        "That is the posterior of the background.": (
            lambda on, off: (off / off.sum() + 0.01) / (on / on.sum() + off / off.sum() + 0.02)
        ),
    },
    praise="A color that nobody has seen gets one half, and leaves the decision to the walker.",
)

# The object's stroke takes in the saucer's darkest part, so the shadow passes for object.
SHADOWED = (
    Stroke([(20, 130), (30, 30), (250, 30)], 4, label=1),
    Stroke([(60, 520), (300, 520)], 4, label=1),
    Stroke([(60, 290), (300, 270), (240, 440)], 4, label=2),
)
MOST_PIXELS = 500  # one click of the brush, even on a tablet


def _judge_correction(stroke: Stroke) -> str:
    photo, truth = coffee_cup()
    shapes = as_shapes(stroke)
    added = rasterize(shapes, photo.shape)
    if (area := np.count_nonzero(added)) > MOST_PIXELS:
        return f"That paints {area} pixels. Make it shorter or thinner."
    if np.count_nonzero((added > 0) & (added != 1 + truth)) > area / 4:
        return "Much of it has the wrong label: 1 belongs on the background, and 2 on the object."
    score = iou(cut_out(photo, rasterize(SHADOWED + shapes, photo.shape)).labels == 2, truth)
    return "" if score >= 0.97 else f"With that dab the IoU is {score:.3f}, short of 0.97."


small_correction = ValueExercise(
    _judge_correction,
    mistakes=lambda: {
        "shorter or thinner": Stroke([(395, 150), (395, 400)], 3),
        "wrong label": Stroke([(385, 180)], 3, label=2),
        "short of 0.97": Stroke([(20, 580)], 3),
    },
    hints=(
        "Compare the cut-out with the photo. What is kept that is no part of the cup or saucer?",
        "Choose background, and click once in the middle of the shadow below the saucer.",
    ),
    praise="A stroke teaches a place and a color at once, so it reaches far beyond itself.",
)


def _pieces(mask: np.ndarray, stroke: np.ndarray, diagonal: bool = False) -> np.ndarray:
    pieces = ndimage.label(mask, np.ones((3, 3)) if diagonal else None)[0]
    return np.isin(pieces, pieces[stroke])


def _first_piece(mask: np.ndarray, stroke: np.ndarray) -> np.ndarray:
    pieces = ndimage.label(mask)[0]
    return pieces == pieces[stroke][0]


_MASK = np.array([[1, 1, 0, 0, 1], [0, 1, 0, 0, 1], [0, 0, 1, 0, 0], [1, 0, 1, 1, 0]], bool)
_STROKE = np.isin(np.arange(20).reshape(4, 5), [1, 2, 4])

touched_pieces = FunctionExercise(
    solution=lambda mask, stroke: _pieces(mask, stroke) & mask,
    cases=lambda: [(_MASK, _STROKE)],
    random_case=lambda rng: (
        rng.random((5, 6)) < 0.5,
        np.eye(5, 6, int(rng.integers(-2, 3)), bool),
    ),
    hints=(
        "Number the pieces first. Which numbers lie under the stroke?",
        "pieces[stroke] lists the numbers to keep, and np.isin finds them. Mind the number 0.",
    ),
    forbidden=("segtools",),
    mistakes={
        "The stroke also crosses piece 0, which is everything outside the mask.": _pieces,
        "Pixels that meet only at a corner are not neighbors here.": (
            lambda mask, stroke: _pieces(mask, stroke, diagonal=True) & mask
        ),
        "The stroke may touch several pieces. Keep them all.": _first_piece,
        "Keep the whole of each piece, not only its pixels under the stroke.": np.logical_and,
    },
    praise="keep_connected does this for every label.",
)


def _solve_row(posterior: np.ndarray, tie: float, diagonal: float, last: float = 1) -> np.ndarray:
    count = len(posterior)
    matrix = diagonal * np.eye(count) - np.eye(count, k=1) - np.eye(count, k=-1)
    return np.linalg.solve(matrix, tie * posterior + last * (np.arange(count) == count - 1))


guided_row = FunctionExercise(
    solution=lambda posterior, tie: _solve_row(posterior, tie, 2 + tie),
    cases=lambda: [(np.array([0.9, 0.8, 0.1, 0.7]), 0.5), (np.array([0.2, 0.6]), 3.0)],
    random_case=lambda rng: (
        rng.random(rng.integers(1, 7)).round(2),
        rng.integers(2, 50) / 8 + 0.1,
    ),
    hints=(
        "Multiply the weighted mean by its denominator, and move the unknowns to the left.",
        "Pixel i obeys (2 + tie) x[i] - x[i-1] - x[i+1] = tie * posterior[i].",
        "At the ends, a neighbor is a seed. Its known value, 0 or 1, belongs on the right.",
    ),
    numpy_alone=True,
    mistakes={
        "The ties count toward each pixel's total weight: add tie to the diagonal.": (
            lambda posterior, tie: _solve_row(posterior, tie, 2)
        ),
        "The last pixel borders on the object's seed: add 1 to its right-hand side.": (
            lambda posterior, tie: _solve_row(posterior, tie, 2 + tie, last=0)
        ),
        "Multiply the posterior by tie on the right-hand side.": (
            lambda posterior, tie: _solve_row(posterior, 1, 2 + tie)
        ),
    },
    praise="The color model costs the walker nothing: the system keeps its size.",
)
