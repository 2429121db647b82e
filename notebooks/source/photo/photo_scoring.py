"""The share of the collage's points that a mask earns."""

import numpy as np

from segtools import iou
from segtools.exercises.projects import as_result, credit
from segtools.exercises.scoring import load_key


def score_mask(mask: np.ndarray) -> float:
    truth = load_key()["mask"]
    score = iou(as_result(mask, truth.shape) > 0, truth)
    return credit("IoU with the true mask", score, full=0.95, none=0.75)
