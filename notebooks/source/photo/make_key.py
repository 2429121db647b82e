"""One student's collage with its true outline, and the damage that they are to try."""

import numpy as np
from scipy import ndimage

from segtools import sample
from segtools.exercises.projects import smooth_noise
from segtools.exercises.scoring import Key

SHAPE = (240, 320)
_PHOTOS = ("chelsea", "coffee", "immunohistochemistry", "rocket")
_TRIALS = (
    "Add Gaussian noise, with a standard deviation from 0 to 80 gray levels.",
    "Blur it, with a Gaussian whose standard deviation goes from 0 to 3% of the photo's width.",
    "Save it as a JPEG, with a quality from 95 down to 1.",
    "Fade its colors: gray + s * (photo - gray), with s from 1 down to 0.02.",
    "Dim its left half, to between 100% and 5% of the light.",
    "Shrink it, to between 600 and 30 pixels across, and enlarge it to its own size again.",
)


def make_key(rng: np.random.Generator) -> Key:
    """A ragged ring from two photos lies on a third, among scraps of those two."""
    offsets = np.moveaxis(np.indices(SHAPE), 0, -1) - SHAPE * rng.uniform(0.45, 0.55, 2)
    distance = np.linalg.norm(offsets, axis=-1) + 6 * smooth_noise(rng, SHAPE, 12)
    ring = np.abs(distance - 58) < 22 + 3 * smooth_noise(rng, SHAPE, 8)
    turn = rng.uniform(0, 2 * np.pi)
    side = offsets @ [np.cos(turn), np.sin(turn)]
    # Scraps touch the half of the other color, so that neither color nor connection tells them.
    is_scrap = smooth_noise(rng, SHAPE, 10) + 1.3 * np.exp(-(((distance - 88) / 18) ** 2)) > 0.9
    scraps = ndimage.binary_opening(is_scrap & ~ring & (abs(side) > 12), iterations=4)
    one, other, back = (_piece(rng, name) for name in rng.choice(_PHOTOS, 3, replace=False))
    # Red and blue on dark gray: the eye can tell where the ring ends, even a color-blind one.
    one, other = _recolored(one, 0), _recolored(other, 2)
    back = 0.4 * back.mean(axis=-1, keepdims=True)
    front = np.where(((side > 0) == ring)[..., None], one, other)
    image = np.where((ring | scraps)[..., None], front, back)
    return {
        "given_collage": rng.normal(image, 3).round().clip(0, 255).astype(np.uint8),
        "given_trial": np.array(rng.choice(_TRIALS)),
        "mask": ring,
    }


def _piece(rng: np.random.Generator, name: str) -> np.ndarray:
    photo = sample(name)
    top, left = rng.integers(np.subtract(photo.shape[:2], SHAPE))
    return photo[top : top + SHAPE[0], left : left + SHAPE[1]]


def _recolored(piece: np.ndarray, strongest: int) -> np.ndarray:
    """The piece with its strongest channel moved there, and no black in which an edge is lost."""
    turned = np.roll(piece, strongest - piece.mean(axis=(0, 1)).argmax(), axis=-1)
    return 0.7 * turned + 30 + 45 * np.eye(3)[strongest]
