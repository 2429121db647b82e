"""The share of each part's points that an answer earns."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from segtools.exercises.projects import as_result, credit, credit_for_value
from segtools.exercises.scoring import load_key


def score_method(find_land: Callable[[np.ndarray], np.ndarray]) -> float:
    key, errors = load_key(), []
    for image, land in zip(key["hidden"], key["hidden_truth"], strict=True):
        wrong = (as_result(find_land(image.astype(float)), image.shape) > 0) != land
        errors.append(wrong.sum() / np.sum(land & ndimage.binary_dilation(~land)))
    return credit("Mean error on three unseen scenes, in pixels", np.mean(errors), full=0.8, none=4)


def score_looks(looks: float) -> float:
    return credit_for_value(looks, load_key()["looks"], full=8, none=25)


def score_land_lost(area: float) -> float:
    return credit_for_value(area, load_key()["land_lost"], full=10, none=30)
