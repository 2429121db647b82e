"""Checks for lesson 13."""

import numpy as np
from scipy import ndimage

from segtools.exercises.checker import FunctionExercise


def _image(rng: np.random.Generator) -> np.ndarray:
    return rng.integers(0, 10, (rng.integers(3, 5), rng.integers(5, 7))).astype(float)


def _kernel(rng: np.random.Generator) -> np.ndarray:
    side = rng.choice([3, 3, 5])
    return rng.integers(-2, 4, (side, side)).astype(float)


noise_after = FunctionExercise(
    solution=lambda kernel, noise: noise * np.linalg.norm(kernel),
    random_case=lambda rng: (_kernel(rng) / 8, float(rng.integers(2, 20))),
    hints=(
        "Work with variances. One pixel, times a weight w, has the variance (w * noise) ** 2.",
        "Add those variances over the kernel, and take the square root.",
    ),
    mistakes={
        "That is the variance. Take its square root.": lambda w, noise: np.sum((w * noise) ** 2),
        "Standard deviations do not add. Variances do.": lambda w, noise: noise * w.sum(),
        "The sum of the squared weights needs a square root.": lambda w, noise: (
            noise * np.sum(w**2)
        ),
        "That is the factor by which the noise changes. Multiply it by `noise`.": (
            lambda w, _: np.linalg.norm(w)
        ),
        "`noise` is a standard deviation. Square it, or keep it outside the root.": (
            lambda w, noise: np.sqrt(noise * np.sum(w**2))
        ),
        "Square each weight first, and then add them up.": lambda w, noise: noise * abs(w.sum()),
        "That holds only for a plain mean. These weights differ.": lambda w, noise: (
            noise / np.sqrt(w.size)
        ),
    },
    praise="A kernel whose squared weights add up to more than 1 amplifies the noise.",
)

median_3x3 = FunctionExercise(
    solution=lambda image: ndimage.median_filter(image, 3, mode="nearest"),
    random_case=lambda rng: (_image(rng),),
    numpy_alone=True,
    hints=(
        'np.pad(image, 1, mode="edge") adds a frame of copies.',
        "The nine slices padded[i : i + rows, j : j + columns] hold each pixel's nine neighbors.",
        "Put the nine in a list, and take np.median of it along axis 0.",
    ),
    mistakes={
        "That is the mean.": lambda image: ndimage.uniform_filter(image, 3, mode="nearest"),
        "That pads with zeros, which darkens the corners.": (
            lambda image: ndimage.median_filter(image, 3, mode="constant")
        ),
        'That pads with a mirror image. Pad with mode="edge".': (
            lambda image: ndimage.median_filter(image, 3, mode="mirror")
        ),
        "That leaves out the border. Pad first, and the result keeps the image's shape.": (
            lambda image: ndimage.median_filter(image, 3)[1:-1, 1:-1]
        ),
        "That is one median of everything. Give np.median an axis.": lambda image: np.median(
            np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, mode="edge"), (3, 3))
        ),
    },
    praise="With np.min or np.max in its place, you have the erosion and dilation of lesson 9.",
)

convolve = FunctionExercise(
    solution=lambda image, kernel: ndimage.convolve(image, kernel, mode="nearest"),
    random_case=lambda rng: (_image(rng), _kernel(rng)),
    numpy_alone=True,
    hints=(
        'Pad by len(kernel) // 2, with mode="edge". Start from np.zeros(image.shape).',
        "For each i and j, add one weight times padded[i : i + rows, j : j + columns].",
        "The formula's minus signs mirror the kernel: take the weights from kernel[::-1, ::-1].",
    ),
    mistakes={
        "That is the correlation. Mirror the kernel along both axes.": (
            lambda image, kernel: ndimage.correlate(image, kernel, mode="nearest")
        ),
        "That mirrors the kernel's rows, but not its columns.": (
            lambda image, kernel: ndimage.correlate(image, kernel[::-1], mode="nearest")
        ),
        "That transposes the kernel. Mirror it instead, with kernel[::-1, ::-1].": (
            lambda image, kernel: ndimage.correlate(image, kernel.T, mode="nearest")
        ),
        "That pads with zeros, and does not mirror the kernel. Mend one at a time.": (
            lambda image, kernel: ndimage.correlate(image, kernel, mode="constant")
        ),
        "That pads with zeros. Pad with copies of the border.": (
            lambda image, kernel: ndimage.convolve(image, kernel, mode="constant")
        ),
    },
    praise="A convolutional neural network is built of this operation, with learned weights.",
)
