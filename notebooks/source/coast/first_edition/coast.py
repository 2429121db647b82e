"""The scores that the handouts of version 0.2 promise."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from segtools.exercises.projects import as_result, credit, credit_for_value
from segtools.exercises.scoring import load_key

SHAPE = (224, 288)


def coast_error(mask: np.ndarray, land: np.ndarray) -> float:
    """The wrong pixels, spread along the coast: about how many pixels the line is off."""
    return np.sum(mask != land) / np.sum(land & ndimage.binary_dilation(~land))


def score_method(find_land: Callable[[np.ndarray], np.ndarray]) -> float:
    key = load_key()
    errors = [
        coast_error(as_result(find_land(image.astype(float)), SHAPE) > 0, land)
        for image, land in zip(key["hidden"], key["hidden_truth"], strict=True)
    ]
    return credit("Mean error on three unseen scenes, in pixels", np.mean(errors), full=0.5, none=2)


def score_looks(looks: float) -> float:
    return credit_for_value(looks, load_key()["looks"], full=10, none=25)


def score_land_lost(area: float) -> float:
    return credit_for_value(area, load_key()["land_lost"], full=10, none=30)
