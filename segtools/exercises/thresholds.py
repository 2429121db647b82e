"""Checks for lesson 0."""

import numpy as np
from scipy.ndimage import gaussian_filter

from segtools.exercises.checker import FunctionExercise
from segtools.samples import sample

_RAMP = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)

between = FunctionExercise(
    solution=lambda image, low, high: (image >= low) & (image <= high),
    cases=lambda: [(_RAMP, 50, 120), (_RAMP.T, 0, 35)],
    hint="Make one mask for each limit, and combine the two with &.",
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
        "A pixel must pass both tests, so combine them with &, not |.": (
            lambda image, low, high: (image >= low) | (image <= high)
        ),
        "Python's `and` and a < b < c fail on arrays. Write (test) & (test), with parentheses.": (
            lambda image, low, high: low <= image <= high
        ),
    },
    praise="Masks combine with & (and), | (or) and ~ (not).",
)

dice_from_iou = FunctionExercise(
    solution=lambda score: 2 * score / (1 + score),
    cases=lambda: [(0.4,), (0.75,), (0.0,), (1.0,)],
    hint="Divide the top and the bottom of Dice's fraction by |A ∪ B|.",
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
    hint="Convert to float, subtract the blurred image, and compare with margin.",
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
