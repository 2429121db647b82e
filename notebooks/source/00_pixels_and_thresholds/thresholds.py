"""Checks for lesson 0."""

import numpy as np
from scipy.ndimage import gaussian_filter

from segtools.exercises.checker import FunctionExercise
from segtools.samples import sample

_RAMP = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)

between = FunctionExercise(
    solution=lambda image, low, high: (image >= low) & (image <= high),
    cases=lambda: [(_RAMP, 50, 120), (_RAMP.T, 0, 35)],
    random_case=lambda rng: (
        rng.integers(0, 20, (3, 4), np.uint8),
        rng.integers(2, 9),
        rng.integers(9, 18),
    ),
    hints=(
        "A comparison such as image >= low gives a mask.",
        "Make one mask for each limit. Python's `and` does not work on arrays, but & does.",
        "& binds more tightly than >=, so write (first test) & (second test), with parentheses.",
    ),
    mistakes={
        "Pixels equal to low or high belong in the mask: use >= and <=.": (
            lambda image, low, high: (image > low) & (image < high)
        ),
        "Pixels equal to high belong in the mask: use <=.": (
            lambda image, low, high: (image >= low) & (image < high)
        ),
        "Those are the pixels' values. Return the mask itself, without indexing the image.": (
            lambda image, low, high: image[(image >= low) & (image <= high)]
        ),
    },
    praise="Masks combine with & (and), | (or) and ~ (not).",
)

dice_from_iou = FunctionExercise(
    solution=lambda score: 2 * score / (1 + score),
    cases=lambda: [(0.4,), (0.75,), (0.0,), (1.0,)],
    random_case=lambda rng: (rng.random(),),
    hints=(
        "Write |A| + |B| in Dice's formula as |A ∪ B| + |A ∩ B|.",
        "Then divide the top and the bottom of the fraction by |A ∪ B|.",
    ),
    mistakes={
        "That turns Dice into IoU. Solve it the other way around.": lambda s: s / (2 - s),
        "A perfect mask must score 1. Dice counts the intersection twice.": lambda s: s / (1 + s),
    },
    praise="Dice is never below IoU, so always say which one you report.",
)


def _detail(image: np.ndarray, sigma: float) -> np.ndarray:
    return image - gaussian_filter(image.astype(float), sigma)


brighter_than_surroundings = FunctionExercise(
    solution=lambda image, sigma, margin: _detail(image, sigma) > margin,
    cases=lambda: [(sample("coins")[:150, :200], 30, 10), (sample("coins")[150:], 12, 25)],
    random_case=lambda rng: (
        rng.integers(0, 256, (12, 16), np.uint8),
        rng.uniform(1, 5),
        rng.uniform(2, 60),
    ),
    hints=(
        "Start with values = image.astype(float), and work with that.",
        "Subtract the blurred values from the values, and compare the difference with margin.",
    ),
    mistakes={
        "The subtraction wraps around in uint8. Convert first, with image.astype(float).": (
            lambda image, sigma, margin: image - gaussian_filter(image, sigma) > margin
        ),
        "Nearly: blurring a uint8 image cuts off the decimals. Convert to float before the blur.": (
            lambda image, sigma, margin: 1.0 * image - gaussian_filter(image, sigma) > margin
        ),
        "That finds the darker pixels. Subtract the blur from the image, not the reverse.": (
            lambda image, sigma, margin: -_detail(image, sigma) > margin
        ),
    },
    praise="This is called a local, or adaptive, threshold.",
)


def _otsu(counts: np.ndarray, *, weighted: bool = True, power: int = 2) -> int:
    values = np.arange(len(counts))

    def between_class_variance(t: int) -> float:
        dark, bright = (np.average(values[s], weights=counts[s]) for s in (values <= t, values > t))
        sizes = counts[: t + 1].sum() * counts[t + 1 :].sum() if weighted else 1
        return sizes * (bright - dark) ** power

    return max(range(len(counts) - 1), key=between_class_variance)


otsu_from_histogram = FunctionExercise(
    solution=_otsu,
    random_case=lambda rng: (1 + rng.geometric(0.002, rng.integers(6, 20)),),
    numpy_alone=True,
    hints=(
        "For a threshold t, the dark class has counts[: t + 1].sum() pixels.",
        "With values = np.arange(len(counts)), their sum is (counts * values)[: t + 1].sum().",
        "Compute w0 * w1 * (m1 - m0) ** 2 for each t up to len(counts) - 2, and take np.argmax.",
    ),
    mistakes={
        "The value t itself belongs to the dark class.": lambda counts: _otsu(counts) + 1,
        "The factor w0 * w1 is missing.": lambda counts: _otsu(counts, weighted=False),
        "The gap between the means must be squared.": lambda counts: _otsu(counts, power=1),
    },
    praise="After one pass over the pixels, the size of the image no longer matters.",
)
