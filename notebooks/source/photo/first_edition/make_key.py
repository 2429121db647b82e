"""The data of version 0.2, for a student who joins a course that was made with it."""

import numpy as np

from segtools import sample
from segtools.exercises.projects import smooth_noise
from segtools.exercises.scoring import Key

SHAPE = (240, 320)
_PHOTOS = ("chelsea", "coffee", "immunohistochemistry", "rocket")
_TRIALS = (
    "Add Gaussian noise, with a standard deviation from 0 to 80 gray levels.",
    "Blur it, with a Gaussian whose standard deviation goes from 0 to 3% of the photo's width.",
    "Save it as a JPEG, with a quality from 95 down to 1.",
    "Fade its colors to gray, with a saturation from 100% down to 0.",
    "Dim its left half, to between 100% and 5% of the light.",
    "Shrink it, to between 600 and 30 pixels across, and enlarge the mask again.",
)


def make_key(rng: np.random.Generator) -> Key:
    """A piece of one sample photo, cut along a random outline, lies on a piece of another."""
    rows, columns = np.ogrid[: SHAPE[0], : SHAPE[1]]
    row, column = SHAPE * rng.uniform(0.4, 0.6, 2)
    distance = np.hypot(rows - row, columns - column)
    mask = np.abs(distance - 45) < 30 + 11 * smooth_noise(rng, SHAPE, 12)
    front, back = (_piece(rng, name) for name in rng.choice(_PHOTOS, 2, replace=False))
    image = np.where(mask[..., None], front[..., ::-1], back) * rng.uniform(0.8, 1, 3)
    return {
        "given_collage": rng.normal(image, 3).round().clip(0, 255).astype(np.uint8),
        "given_trial": np.array(rng.choice(_TRIALS)),
        "mask": mask,
    }


def _piece(rng: np.random.Generator, name: str) -> np.ndarray:
    photo = sample(name)
    top, left = rng.integers(np.subtract(photo.shape[:2], SHAPE))
    return photo[top : top + SHAPE[0], left : left + SHAPE[1]]
