"""The data of version 0.2, for a student who joins a course that was made with it."""

import numpy as np
from scipy import ndimage
from skimage.segmentation import clear_border

from segtools import scattered_nuclei
from segtools.exercises.projects import smooth_noise
from segtools.exercises.scoring import Key

SHAPE = (256, 256)


def make_key(rng: np.random.Generator) -> Key:
    diameter, noise, dark = rng.uniform(15, 21), rng.uniform(4, 9), rng.random() < 0.5
    growth = rng.uniform(1.12, 1.25) ** rng.choice([-1, 1])  # of the diameter, under the drug

    def fields(*scales: float) -> tuple[np.ndarray, np.ndarray]:
        made = [_field(rng, diameter * scale, noise) for scale in scales]
        images, labels = map(np.array, zip(*made, strict=True))
        return 255 - images if dark else images, labels

    practice, practice_truth = fields(1)
    control, control_truth = fields(1, 1, 1)
    treated, treated_truth = fields(growth, growth, growth)
    hidden, hidden_truth = fields(1, 1, growth, growth)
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
    rng: np.random.Generator, diameter: float, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Nuclei as in lesson 9, with specks of dirt, a patchy glow and more noise."""
    count = int(rng.uniform(0.15, 0.28) * np.prod(SHAPE) / diameter**2)
    image, labels = scattered_nuclei(count, SHAPE, diameter=diameter, seed=rng)
    dirt = ndimage.gaussian_filter(900.0 * (rng.random(SHAPE) < 4e-4), 1.2) * (labels == 0)
    glow = 45 + 18 * smooth_noise(rng, SHAPE, 45)
    values = rng.normal(0.7 * (image + dirt) + glow, noise)
    return values.round().clip(0, 255).astype(np.uint8), labels


def _mean_area(fields: np.ndarray) -> float:
    """Of the cells that the border does not cut."""
    areas = np.concatenate([np.bincount(clear_border(field).ravel())[1:] for field in fields])
    return areas[areas > 0].mean()
