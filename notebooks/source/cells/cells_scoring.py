"""The share of each part's points that an answer earns."""

from collections.abc import Callable

import numpy as np

from segtools import object_scores
from segtools.exercises.projects import as_result, credit, credit_for_value
from segtools.exercises.scoring import load_key


def score_method(segment: Callable[[np.ndarray], np.ndarray]) -> float:
    key = load_key()
    scores = [
        object_scores(as_result(segment(image), image.shape), truth).f1
        for image, truth in zip(key["hidden"], key["hidden_truth"], strict=True)
    ]
    return credit("Mean F1 on four unseen fields", np.mean(scores), full=0.95, none=0.75)


def score_counts(counts: list[int]) -> float:
    return credit_for_value(counts, load_key()["counts"], full=5, none=20)


def score_area_ratio(ratio: float) -> float:
    return credit_for_value(ratio, load_key()["area_ratio"], full=5, none=12)
