"""Checks for lesson 1."""

from typing import Any

import numpy as np

from segtools import gaussian_likelihood
from segtools.course.synthetic.still_life import still_life
from segtools.exercises.checker import FunctionExercise, ValueExercise
from segtools.inputs import as_mask
from segtools.metrics import iou
from segtools.shapes import Rectangle, Shape, rasterize

_PIXELS = np.array([[[240, 120, 40], [0, 0, 0]], [[9, 3, 0], [200, 200, 201]]], np.uint8)


def _over_intensity(channel: np.ndarray, intensity: np.ndarray) -> np.ndarray:
    return channel / np.maximum(intensity, 1)


red_share = FunctionExercise(
    solution=lambda image: _over_intensity(image[..., 0], image.sum(axis=2)),
    cases=lambda: [(_PIXELS,), (_PIXELS[:1, ::-1, ::-1],)],
    random_case=lambda rng: (rng.integers(0, 256, (2, 2, 3), np.uint8),),
    numpy_alone=True,
    hints=(
        "Red is image[..., 0], and the intensity is image.sum(axis=2).",
        "np.maximum(intensity, 1) changes only the black pixels, whose red is 0 anyway.",
    ),
    mistakes={
        "R + G + B wraps around past 255 in uint8. Use image.sum(axis=2), or convert to float.": (
            lambda im: _over_intensity(im[..., 0], im[..., 0] + im[..., 1] + im[..., 2])
        ),
        "R + G + B wraps around past 255 in uint8, and black divides by zero. Fix both.": (
            lambda im: im[..., 0] / (im[..., 0] + im[..., 1] + im[..., 2])
        ),
        "Black pixels come out as NaN, from 0/0. They should be 0.": (
            lambda image: image[..., 0] / image.sum(axis=2)
        ),
        "The sum must have the shape of image[..., 0]. Leave out keepdims here.": (
            lambda image: _over_intensity(image[..., 0], image.sum(axis=2, keepdims=True))
        ),
        "That sums the whole image. Each pixel needs its own sum: use axis=2.": (
            lambda image: image[..., 0] / image.sum()
        ),
        "Adding 1 to every sum changes the dark pixels. Only a sum of 0 needs care.": (
            lambda image: image[..., 0] / (image.sum(axis=2) + 1)
        ),
    },
    praise="You avoided both traps: overflow, and division by zero.",
)

threshold_for = FunctionExercise(
    solution=lambda d: np.exp(-(d**2) / 2),
    cases=lambda: [(1.0,), (3.0,), (0.5,)],
    random_case=lambda rng: (rng.uniform(0.1, 3),),
    hints=(
        "The threshold is the score of a color that lies exactly d away.",
        "The score is exp(-d²/2). In Python, d squared is d**2.",
    ),
    mistakes={
        "The exponent is missing its factor of one half.": lambda d: np.exp(-(d**2)),
        "The distance must be squared.": lambda d: np.exp(-d / 2),
        "The score must fall with distance: check the sign.": lambda d: np.exp(d**2 / 2),
    },
    praise="Three standard deviations is a threshold of about 0.011.",
)


def _judge_sample(drawn: Any) -> str:
    photo, numbers = still_life()
    if isinstance(drawn, Shape | list | tuple):
        drawn = rasterize(drawn, photo.shape) > 0
    roi, ball = as_mask(drawn, photo.shape, "ROI"), numbers == 1
    selected = gaussian_likelihood(photo, roi) > 0.05
    if (score := iou(selected, ball)) >= 0.9:
        return ""
    if not (roi & ball).any():
        return "None of the ROI lies on the orange ball."
    missed, extra = np.sum(ball & ~selected), np.sum(selected & ~ball)
    off = (
        f" {np.sum(roi & ~ball)} of the ROI's pixels lie off the ball."
        if (roi & ~ball).any()
        else ""
    )
    return f"The IoU is {score:.3f}: {missed} pixels are missed, and {extra} are extra.{off}"


good_sample = ValueExercise(
    _judge_sample,
    mistakes=lambda: {
        "and 0 are extra": [Rectangle(55, 55, 70, 70)],
        "lie off the ball": [Rectangle(10, 10, 150, 150)],
        "None of the ROI": [Rectangle(180, 115, 235, 195)],
    },
    hints=(
        "Look at which part of the ball stays veiled.",
        "Dark pixels are noisier, so their colors scatter more widely than those in the light.",
        "Sample the shaded side of the ball, and stay inside its rim.",
    ),
    praise="The model tolerates only as much variation as the ROI shows it.",
)


def _fit(colors: np.ndarray, bias: bool = True) -> tuple[np.ndarray, np.ndarray]:
    return colors.mean(axis=0), np.cov(colors.T, bias=bias)


def _colors(pixels: np.ndarray) -> np.ndarray:
    return _over_intensity(pixels[:, :2], pixels.sum(axis=1, keepdims=True))


def _lit_colors(pixels: np.ndarray) -> np.ndarray:
    return _colors(pixels[pixels.any(axis=1)])


fit_tilted = FunctionExercise(
    solution=lambda pixels: _fit(_lit_colors(pixels)),
    random_case=lambda rng: (
        rng.permutation(
            np.pad(rng.integers(1, 256, (5, 3), np.uint8), [(0, int(rng.integers(2))), (0, 0)])
        ),
    ),
    numpy_alone=True,
    forbidden=("cov",),
    hints=(
        "Keep the pixels whose sum is above 0, and divide their R and G by that sum.",
        "Subtract the mean from the colors, to get offsets of shape (n, 2).",
        "offsets.T @ offsets sums all four products at once. Divide it by n.",
    ),
    mistakes={
        "Maximum likelihood divides by n, and not by n − 1.": (
            lambda pixels: _fit(_lit_colors(pixels), bias=False)
        ),
        "Black pixels count as the color (0, 0). Leave them out.": (
            lambda pixels: _fit(_colors(pixels))
        ),
        "That fits R and G themselves. Divide by the intensity first.": (
            lambda pixels: _fit(pixels[pixels.any(axis=1), :2])
        ),
    },
    praise="These five numbers are all that the model remembers of its sample.",
)


def _squared_distances(offsets: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return (offsets @ matrix * offsets).sum(axis=1)


def _score(offsets: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.exp(-_squared_distances(offsets, matrix) / 2)


def _random_model(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    colors = rng.normal(size=(6, 2)) @ rng.normal(0, 0.05, (2, 2)) + 0.3
    mean, covariance = _fit(colors)
    return colors[:4].round(3), mean.round(3), (covariance + np.eye(2) / 1e4).round(5)


_COLORS = np.array([[0.6, 0.3], [0.65, 0.27], [0.65, 0.33], [0.52, 0.31]])

tilted_bell = FunctionExercise(
    solution=lambda colors, mean, matrix: _score(colors - mean, np.linalg.inv(matrix)),
    cases=lambda: [(_COLORS, np.array([0.6, 0.3]), np.array([[4, -1.5], [-1.5, 1]]) / 1000)],
    random_case=_random_model,
    numpy_alone=True,
    hints=(
        "For one color, the offset is color - mean, and d² is offset @ inverse @ offset.",
        "For all at once, multiply (offsets @ inverse) by offsets, and sum each row.",
        "The score is np.exp(-d² / 2).",
    ),
    mistakes={
        "That is d² itself. The score is exp(-d²/2).": (
            lambda x, m, c: _squared_distances(x - m, np.linalg.inv(c))
        ),
        "The formula uses the inverse of the covariance.": lambda x, m, c: _score(x - m, c),
        "1 / covariance inverts each entry by itself. Use np.linalg.inv.": (
            lambda x, m, c: _score(x - m, 1 / c)
        ),
        "That is the upright Gaussian: it ignores the entries off the diagonal.": (
            lambda x, m, c: _score(x - m, np.diag(1 / np.diag(c)))
        ),
        "That pairs every color with every other. You need only the diagonal of that matrix.": (
            lambda x, m, c: np.exp(-(x - m) @ np.linalg.inv(c) @ (x - m).T / 2)
        ),
    },
    praise="With exercise 4, that is the whole method.",
)
