"""The scores that the handouts of version 0.2 promise."""

from collections.abc import Callable

import numpy as np

from segtools import object_scores
from segtools.exercises.checker import library_calls
from segtools.exercises.projects import as_result, credit, credit_for_value
from segtools.exercises.scoring import load_key

SHAPE = (256, 256)


def score_method(segment: Callable[[np.ndarray], np.ndarray]) -> float:
    key = load_key()
    if any(name == "count_objects" for _, name in library_calls(segment, [(key["hidden"][0],)])):
        raise ValueError("The function calls count_objects. The task is to build its like.")
    scores = [
        object_scores(as_result(segment(image), SHAPE), truth).f1
        for image, truth in zip(key["hidden"], key["hidden_truth"], strict=True)
    ]
    return credit("Mean F1 on four unseen fields", np.mean(scores), full=0.95, none=0.5)


def score_counts(counts: list[int]) -> float:
    return credit_for_value(counts, load_key()["counts"], full=4, none=15)


def score_area_ratio(ratio: float) -> float:
    return credit_for_value(ratio, load_key()["area_ratio"], full=8, none=20)
