"""Checks for lesson 7."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from segtools import anmp, statistical_snake
from segtools.course.synthetic.scenes import scene
from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.exercises.textures import brushed_metal
from segtools.features import gradient_energy
from segtools.inputs import as_gray


def _signed(image: np.ndarray) -> np.ndarray:
    return image[:-1, :-1].astype(float) - image[1:, 1:]


difference = FunctionExercise(
    solution=_signed,
    random_case=lambda rng: (rng.integers(256, size=rng.integers(3, 6, 2), dtype=np.uint8),),
    hints=(
        "Two slices of the image, shifted against each other, hold all the pairs.",
        "Subtract image[1:, 1:] from image[:-1, :-1], as floats.",
    ),
    mistakes={
        "uint8 cannot be negative, so 10 - 50 wraps around to 216. Convert to float first.": (
            lambda image: image[:-1, :-1] - image[1:, 1:]
        ),
        "The sign is reversed: subtract the lower right neighbor.": lambda image: -_signed(image),
        "Keep the sign: no absolute value is needed.": lambda image: np.abs(_signed(image)),
    },
    numpy_alone=True,
    praise="segtools also repeats the last row and column, so that the mask fits the image.",
)

hue_distance = FunctionExercise(
    solution=lambda hues, target: np.abs((hues - target + 0.5) % 1 - 0.5),
    random_case=lambda rng: (rng.random(6).round(2), round(rng.random(), 2)),
    cases=lambda: [(np.array([0.0, 0.1, 0.45, 0.7, 0.98]), target) for target in (0.02, 0.9)],
    hints=(
        "There are two ways around a circle, and their lengths add up to 1.",
        "With d = abs(hues - target), the other way is 1 - d. np.minimum picks the shorter.",
    ),
    mistakes={
        "Hue is a circle: 0.98 and 0.02 are only 0.04 apart.": lambda h, t: np.abs(h - t),
        "That always goes one way around. Take the shorter way.": lambda h, t: (h - t) % 1,
    },
    praise="This feature has no seam, so even a Gaussian law can use it.",
)


def _lit_object(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.indices(rng.integers(5, 9, 2).tolist())
    top, left = rng.integers(0, 2, 2)
    mask = (rows >= top) & (rows < top + 2) & (columns >= left) & (columns < left + 3)
    down, across = rng.uniform(1, 5, 2)
    image = 50 + down * rows - across * columns + rng.uniform(20, 60) * mask
    return (image + rng.normal(0, 1, mask.shape)).round(), mask


def _fit(image: np.ndarray, *more: np.ndarray) -> np.ndarray:
    """Least squares on the row, the column, a constant, and `more`."""
    terms = np.stack([*np.indices(image.shape), np.ones(image.shape), *more], axis=-1)
    return np.linalg.lstsq(terms.reshape(image.size, -1), image.ravel())[0]


slopes_and_contrast = FunctionExercise(
    solution=lambda image, mask: _fit(image, mask)[[0, 1, 3]],
    random_case=_lit_object,
    hints=(
        "The model is linear in its four unknowns, so one least-squares fit finds them all.",
        "The matrix needs one row per pixel and four columns: 1, i, j, and the mask as 0 or 1.",
        "np.indices(image.shape) gives i and j. Ravel each, join them with np.column_stack, and "
        "call np.linalg.lstsq(matrix, image.ravel())[0].",
    ),
    mistakes={
        "The two slopes are exchanged: the one down the rows comes first.": (
            lambda image, mask: _fit(image, mask)[[1, 0, 3]]
        ),
        "The constant is not asked for. Return only the two slopes and the contrast.": (
            lambda image, mask: _fit(image, mask)[[2, 0, 1, 3]]
        ),
        "The plane was fitted without the mask, so the object has tilted it. Fit both at once.": (
            lambda image, mask: np.array(
                [*_fit(image)[:2], image[mask].mean() - image[~mask].mean()]
            )
        ),
    },
    numpy_alone=True,
    praise="The snake does the same in step 2, with a curved surface.",
)


def _above(image: np.ndarray, size: int, least: float, ground: float = 0.5) -> np.ndarray:
    """Above half of the window's highest value, plus the share `ground` of its lowest."""
    low, high = ndimage.minimum_filter(image, size), ndimage.maximum_filter(image, size)
    return (image > high / 2 + ground * low) & (high - low > least)


my_half_height = FunctionExercise(
    solution=_above,
    random_case=lambda rng: (
        rng.uniform(20, 100, rng.integers(4, 8, 2)),
        int(rng.choice([3, 5])),
        int(rng.integers(40, 70)),
    ),
    hints=(
        "Each filter takes the image and the size, and gives an image of the same shape.",
        "With low and high from the filters, the middle is (low + high) / 2.",
        "Join two conditions with &: above the middle, and high - low > least.",
    ),
    mistakes={
        "Windows with too little contrast are kept. Also ask for high - low > least.": (
            lambda image, size, least: _above(image, size, -1)
        ),
        "That is half of the highest value. Half height is measured from the lowest.": (
            lambda image, size, least: _above(image, size, least, 0)
        ),
        "(high - low) / 2 is a height above the lowest value. The middle is (high + low) / 2.": (
            lambda image, size, least: _above(image, size, least, -0.5)
        ),
    },
    praise="This is Bernsen's local threshold. Try it in the last explorer.",
)

_TRUTH = scene("house", (249, 345))


def _judge_feature(feature: ArrayLike) -> str:
    if np.shape(feature) == (2, *_TRUTH.shape):
        return "That is two images, one for each axis. Choose one, as with axis=0."
    values = as_gray(feature)
    if values.shape != _TRUTH.shape:
        return f"The feature must have the image's shape, {_TRUTH.shape}, not {values.shape}."
    result = statistical_snake(values)
    if not result.found:
        return "On this feature the snake finds no object."
    error = min(anmp(result.mask, _TRUTH), anmp(~result.mask, _TRUTH))
    return "" if error < 8 else f"On this feature the snake's error is {error:.0f}%."


grain_feature = ValueExercise(
    _judge_feature,
    mistakes=lambda: {
        "no object": gradient_energy(brushed_metal(_TRUTH)),
        "two images": np.gradient(brushed_metal(_TRUTH)),
        "image's shape": np.diff(brushed_metal(_TRUTH)),
    },
    hints=(
        "Your feature must tell one direction from the other.",
        "Along a streak, neighbors are alike. Across it, they are not.",
        "np.gradient(plate, axis=...) is a difference along one axis that keeps the shape.",
    ),
    praise="A snake sees only histograms. The feature turned a direction into a histogram.",
)
