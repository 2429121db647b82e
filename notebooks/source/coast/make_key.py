"""One student's radar scenes of a coast, with wind and ships, and the true answers."""

import numpy as np
from scipy import ndimage

from segtools.exercises.projects import smooth_noise
from segtools.exercises.scoring import Key

SHAPE = (224, 288)


def make_key(rng: np.random.Generator) -> Key:
    looks, contrast, pixel_size = rng.uniform(2.5, 5), rng.uniform(3.5, 4.5), rng.integers(10, 41)

    def radar(land: np.ndarray) -> np.ndarray:
        fields = np.exp(0.22 * smooth_noise(rng, SHAPE, 2.5))
        mean = np.where(land, contrast * fields, contrast ** _wind(rng, land))
        mean[_ships(rng, land)] = 20 * contrast
        return (mean * rng.gamma(looks, 1 / looks, SHAPE)).astype(np.float16)

    practice, *hidden = (_mainland(_elevation(rng) > 0) for _ in range(4))
    before = _mainland(_elevation(rng) > 0)
    erosion = rng.uniform(4, 7) * np.exp(0.3 * smooth_noise(rng, SHAPE, 30))
    after = _mainland(ndimage.distance_transform_edt(before) > erosion)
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
    return slope - 12 + sum(0.8 * scale * smooth_noise(rng, SHAPE, scale) for scale in (24, 10, 5))


def _mainland(land: np.ndarray) -> np.ndarray:
    """One land and one sea, without islands, lakes, or necks too thin to see."""
    land = ndimage.gaussian_filter(land.astype(float), 3) > 0.5
    core = _largest(ndimage.distance_transform_edt(np.pad(land, 1))[1:-1, 1:-1] > 6)
    return ~_largest(~_largest(land & (ndimage.distance_transform_edt(~core) < 10)))


def _largest(mask: np.ndarray) -> np.ndarray:
    pieces = ndimage.label(mask)[0]
    return pieces == np.bincount(pieces[mask]).argmax()


def _wind(rng: np.random.Generator, land: np.ndarray) -> np.ndarray:
    """0 in the lee of the land, and offshore in gusts about 1, where the sea is as bright."""
    offshore = ((ndimage.distance_transform_edt(~land) - 10) / 25).clip(0, 1)
    gusts = 0.8 + 0.45 * np.tanh(1.5 * smooth_noise(rng, SHAPE, 16))
    return ndimage.gaussian_filter(offshore, 3) * gusts


def _ships(rng: np.random.Generator, land: np.ndarray) -> np.ndarray:
    """Most lie at anchor just off the coast."""
    distance, ships = ndimage.distance_transform_edt(~land), np.zeros(SHAPE, bool)
    for farthest, count in [(9, 20), (np.inf, 8)]:
        for row, column in rng.choice(np.argwhere((distance > 4) & (distance < farthest)), count):
            height, width = rng.permutation([1, 4])
            rows = slice(max(row - height, 0), row + height + 1)
            ships[rows, max(column - width, 0) : column + width + 1] = True
    return ships & ~land
