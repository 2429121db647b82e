"""The data of version 0.2, for a student who joins a course that was made with it."""

import numpy as np
from scipy import ndimage

from segtools.exercises.projects import smooth_noise
from segtools.exercises.scoring import Key

SHAPE = (224, 288)


def make_key(rng: np.random.Generator) -> Key:
    looks, pixel_size = rng.uniform(1.5, 5), rng.integers(10, 41)
    contrast = rng.uniform(2.5, 3.5) ** rng.choice([-1, 1])  # a rough sea outshines the land

    def radar(land: np.ndarray) -> np.ndarray:
        wind, fields = (np.exp(0.12 * smooth_noise(rng, SHAPE, scale)) for scale in (40, 5))
        mean = np.where(land, contrast * fields, wind)
        ships = ndimage.binary_dilation(rng.random(SHAPE) < 1e-4) & ~land
        return (np.where(ships, 30, mean) * rng.gamma(looks, 1 / looks, SHAPE)).astype(np.float16)

    practice, *hidden = (_elevation(rng) > 0 for _ in range(4))
    elevation = _elevation(rng)
    erosion = rng.uniform(6, 16) * np.exp(0.3 * smooth_noise(rng, SHAPE, 30))
    before, after = elevation > 0, elevation > erosion
    return {
        "given_practice": radar(practice),
        "given_practice_truth": practice,
        "given_before": radar(before),
        "given_after": radar(after),
        "given_pixel_size": np.array(pixel_size),
        "looks": np.array(looks),
        "land_lost": np.array(np.sum(before & ~after) * (pixel_size / 1000) ** 2),
        "hidden": np.array([radar(land) for land in hidden]),
        "hidden_truth": np.array(hidden),
    }


def _elevation(rng: np.random.Generator) -> np.ndarray:
    """A slope of about 1 per pixel in some direction, with bays and headlands at three scales."""
    rows, columns = np.ogrid[: SHAPE[0], : SHAPE[1]]
    turn = rng.uniform(0, 2 * np.pi)
    slope = (rows - SHAPE[0] / 2) * np.sin(turn) + (columns - SHAPE[1] / 2) * np.cos(turn)
    return slope + sum(1.1 * scale * smooth_noise(rng, SHAPE, scale) for scale in (24, 10, 4))
