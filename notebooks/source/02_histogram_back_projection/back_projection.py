"""Checks for lesson 2."""

from collections.abc import Callable

import numpy as np

from segtools.exercises.checker import FunctionExercise

_SHARES = np.array([0, 0.1, 0.24, 0.26, 0.49, 0.8, 0.99, 1])
_GRAY = np.array([[10, 10, 200, 90], [10, 200, 200, 90], [200, 200, 255, 10]], np.uint8)
_LEFT, _BOTTOM = np.indices(_GRAY.shape)[1] < 2, np.indices(_GRAY.shape)[0] == 2
_TOP_LEFT = _LEFT & ~_BOTTOM


def _random_samples(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    image = rng.choice(rng.integers(0, 256, 4, np.uint8), (3, 4))
    order = rng.permutation(12).reshape(3, 4)
    return image, order < rng.integers(2, 6), order >= rng.integers(6, 10)


bin_of = FunctionExercise(
    solution=lambda shares, bins: np.minimum(np.floor(shares * bins), bins - 1),
    cases=lambda: [(_SHARES, 4), (_SHARES, 32)],
    random_case=lambda rng: (rng.random(5), int(rng.integers(2, 257))),
    numpy_alone=True,
    hints=(
        "Multiply by bins, and round down with .astype(int).",
        "A share of exactly 1 would give bins. np.minimum can cap it.",
    ),
    mistakes={
        "A share of exactly 1 falls off the end. Put it in the last bin.": (
            lambda shares, bins: np.floor(shares * bins)
        ),
        "Multiplying by bins - 1 leaves the last bin almost empty. Multiply by bins.": (
            lambda shares, bins: np.floor(shares * (bins - 1))
        ),
        "Round down, not to the nearest, or the first bin is half as wide as the rest.": (
            lambda shares, bins: np.minimum(np.round(shares * bins), bins - 1)
        ),
    },
    praise="Pure red, with r = 1, now has a bin too.",
)


def _counts(values: np.ndarray, extra: int = 0) -> np.ndarray:
    return np.bincount(values.ravel(), minlength=256) + extra


def _scaled(values: np.ndarray) -> np.ndarray:
    return _counts(values) / _counts(values).max()


back_project_gray = FunctionExercise(
    solution=lambda image, roi: _scaled(image[roi])[image],
    cases=lambda: [(_GRAY, _TOP_LEFT), (_GRAY, _BOTTOM)],
    random_case=lambda rng: _random_samples(rng)[:2],
    numpy_alone=True,
    hints=(
        "image[roi] gives the ROI's values. Count those, and divide by the largest count.",
        "Indexing the table with the whole image, as in table[image], looks up every pixel.",
    ),
    mistakes={
        "Divide the counts by the fullest bin.": lambda image, roi: _counts(image[roi])[image],
        "Divide by the fullest bin, not by the sum, so that the best score is 1.": (
            lambda image, roi: _counts(image[roi])[image] / roi.sum()
        ),
        "That counts the whole image. Count only image[roi].": lambda im, roi: _scaled(im)[im],
        "That is the table. Now look each pixel up in it: table[image].": (
            lambda image, roi: _scaled(image[roi])
        ),
    },
    praise="Indexing a table with a whole image is all that back-projection is.",
)


def _share(
    image: np.ndarray,
    *samples: np.ndarray,
    extra: int = 1,
    total: Callable[[np.ndarray], float] = np.sum,
    look_up: bool = True,
) -> np.ndarray:
    counts = [_counts(image[roi], extra) for roi in samples]
    first, second = (count / total(count) for count in counts)
    table = first / (first + second)
    return table[image] if look_up else table


object_probability = FunctionExercise(
    solution=_share,
    cases=lambda: [(_GRAY, _TOP_LEFT, ~_LEFT), (_GRAY, _BOTTOM, _LEFT)],
    random_case=_random_samples,
    numpy_alone=True,
    hints=(
        "Make two tables of 256 probabilities: count, add 1, and divide by the new sum.",
        "The priors cancel, which leaves object / (object + background).",
        "Compute that as a table, and index it with the image.",
    ),
    mistakes={
        "Add 1 to every count, or a level that neither sample has gives 0/0.": (
            lambda *arguments: _share(*arguments, extra=0)
        ),
        "Divide each histogram by its own sum, or the larger sample wins by size alone.": (
            lambda *arguments: _share(*arguments, total=lambda counts: 1)
        ),
        "Divide by the sum of the counts after adding 1, not by the number of pixels.": (
            lambda *arguments: _share(*arguments, total=lambda counts: counts.sum() - 256)
        ),
        "Divide each histogram by its sum this time, not by its fullest bin.": (
            lambda *arguments: _share(*arguments, total=np.max)
        ),
        "That is the table. Now look each pixel up in it: table[image].": (
            lambda *arguments: _share(*arguments, look_up=False)
        ),
        "That is the probability of the background.": lambda *arguments: 1 - _share(*arguments),
    },
    praise="If the two distributions are right, no rule on the level alone makes fewer errors.",
)
