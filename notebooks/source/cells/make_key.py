"""One student's drug experiment: crowded cells among debris, and the true answers."""

import numpy as np
from scipy import ndimage
from skimage.segmentation import clear_border

from segtools.exercises.projects import smooth_noise
from segtools.exercises.scoring import Key

SHAPE = (256, 256)
_ROWS, _COLUMNS = np.ogrid[: SHAPE[0], : SHAPE[1]]


def make_key(rng: np.random.Generator) -> Key:
    diameter, noise, dark = rng.uniform(17.5, 20.5), rng.uniform(4, 7), rng.random() < 0.5
    growth = rng.uniform(1.1, 1.18) ** rng.choice([-1, 1])  # of the diameter, under the drug

    def fields(*doses: float) -> tuple[np.ndarray, np.ndarray]:
        # The drug also kills, so debris that is counted as cells does not cancel in the ratio.
        made = [_field(rng, diameter * growth**dose, 0.25 + 0.55 * dose, noise) for dose in doses]
        images, labels = map(np.array, zip(*made, strict=True))
        return 255 - images if dark else images, labels

    practice, practice_truth = fields(0.5)
    control, control_truth = fields(0, 0, 0)
    treated, treated_truth = fields(1, 1, 1)
    hidden, hidden_truth = fields(0, 0, 1, 1)
    return {
        "given_practice": practice[0],
        "given_practice_truth": practice_truth[0],
        "given_control": control,
        "given_treated": treated,
        "given_pixel_size": rng.uniform(0.5, 0.9, ()).round(2),
        "counts": np.concatenate([control_truth, treated_truth]).max(axis=(1, 2)),
        "area_ratio": np.array(_mean_area(treated_truth) / _mean_area(control_truth)),
        "hidden": hidden,
        "hidden_truth": hidden_truth,
    }


def _field(
    rng: np.random.Generator, diameter: float, dead_per_cell: float, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Living cells in colonies, then dead ones, fibers and specks, under uneven light."""
    count = int(rng.uniform(0.24, 0.32) * np.prod(SHAPE) / diameter**2)
    labels, dye = _colonies(rng, count, diameter)
    room = ndimage.distance_transform_edt(labels == 0)
    for _ in range(round(dead_per_cell * count)):
        radius = diameter * rng.uniform(0.28, 0.4)
        row, column = np.unravel_index(rng.choice(np.flatnonzero(room > radius)), SHAPE)
        beyond = np.sqrt((_ROWS - row) ** 2 + (_COLUMNS - column) ** 2) - radius
        dye[beyond < 0] = rng.uniform(125, 160)
        room = np.minimum(room, beyond)
    taken = room <= 0
    for _ in range(4):
        along, across = _turned_axes(rng, rng.uniform(0, SHAPE))
        fiber = (abs(across - rng.normal(0, 0.006) * along**2) < 1.6) & (abs(along) < 40)
        dye[fiber & ~taken] = 75
    specks = ndimage.gaussian_filter(700.0 * (rng.random(SHAPE) < 4e-4), 1) * ~taken
    glow = 45 + 14 * smooth_noise(rng, SHAPE, 45)
    values = rng.normal(ndimage.gaussian_filter(dye + specks, 0.9) + glow, noise)
    return values.round().clip(0, 255).astype(np.uint8), labels


def _colonies(
    rng: np.random.Generator, count: int, diameter: float
) -> tuple[np.ndarray, np.ndarray]:
    """The labels and the brightness of ellipses that press on each other, and fade at the rim."""
    centers = [rng.uniform(0, SHAPE)]
    while len(centers) < count:
        turn = rng.uniform(0, 2 * np.pi)
        beside = rng.choice(centers) + 0.82 * diameter * np.array([np.cos(turn), np.sin(turn)])
        center = beside if rng.random() < 0.9 else rng.uniform(0, SHAPE)
        has_room = np.linalg.norm(centers - center, axis=1).min() > 0.8 * diameter
        if has_room and np.all((center > 0) & (center < SHAPE)):
            centers.append(center)
    labels, reach = np.zeros(SHAPE, np.int16), np.ones(SHAPE)  # reach is 1 at a cell's rim
    for number, center in enumerate(centers, 1):
        length, width = diameter / 2 * rng.uniform(0.9, 1.1) * rng.uniform(0.85, 1.15, 2)
        along, across = _turned_axes(rng, center)
        own = (along / length) ** 2 + (across / width) ** 2
        labels[own < reach], reach = number, np.minimum(reach, own)
    return labels, np.r_[0, rng.uniform(62, 85, count)][labels] * (1 - 0.35 * reach)


def _turned_axes(rng: np.random.Generator, origin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's coordinates from `origin`, along a random direction and across it."""
    turn, rows, columns = rng.uniform(0, 2 * np.pi), _ROWS - origin[0], _COLUMNS - origin[1]
    cos, sin = np.cos(turn), np.sin(turn)
    return cos * rows + sin * columns, cos * columns - sin * rows


def _mean_area(fields: np.ndarray) -> float:
    """Of the cells that the border does not cut."""
    areas = np.concatenate([np.bincount(clear_border(field).ravel())[1:] for field in fields])
    return areas[areas > 0].mean()
