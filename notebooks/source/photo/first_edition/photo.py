"""The scores that the handouts of version 0.2 promise."""

import numpy as np

from segtools import iou
from segtools.exercises.projects import as_result, credit
from segtools.exercises.scoring import load_key

SHAPE = (240, 320)


def score_mask(mask: np.ndarray) -> float:
    score = iou(as_result(mask, SHAPE) > 0, load_key()["mask"])
    return credit("IoU with the true mask", score, full=0.95, none=0.7)
