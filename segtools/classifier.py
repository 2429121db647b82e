"""A pixel classifier: it learns from strokes on some images, and labels others like them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from segtools.fast.progress import interruptible
from segtools.fast.threads import in_parallel, one_blas_thread, row_bands
from segtools.feature_maps import Exposure, describe, in_band, under
from segtools.features import brightness
from segtools.inputs import as_channels, as_gray, check_size, valid_pixels
from segtools.resizing import resample
from segtools.results import most_probable
from segtools.walker.segment import MAX_PROBABILITIES, WalkerResult, checked_problem

HIDDEN_UNITS, PENALTY, MOST_BLENDED = 48, 0.003, 0.3
EXAMPLES = 1000  # at most, of each label in each image


class ClassifierResult(WalkerResult):
    """What `PixelClassifier.segment` found. It has the attributes of a `WalkerResult`."""


@dataclass(frozen=True, eq=False, repr=False)
class PixelClassifier:
    """What `fit_classifier` learned: a `regression` on the features x and their hidden units."""

    regression: LogisticRegression
    weights: np.ndarray
    bias: np.ndarray
    exposures: list[Exposure]
    features: Callable[[np.ndarray], ArrayLike] | None
    to_gray: Callable[[np.ndarray], np.ndarray] | None  # if the training images had no color

    @interruptible
    def segment(self, image: ArrayLike) -> ClassifierResult:
        """Give each pixel its most probable label. The channels must be those of the training."""
        image, label_values = as_channels(image), self.regression.classes_
        check_size(image.shape, MAX_PROBABILITIES // len(label_values))
        probabilities = softmax(self._scores(image), axis=0) * valid_pixels(image)
        labels = most_probable(probabilities, label_values)
        return ClassifierResult(image, labels, probabilities, label_values)

    def _scores(self, image: np.ndarray) -> np.ndarray:
        """Only the channels themselves are finer than half size, so the rest is summed there."""
        with suppress(ValueError):  # `describe` says how the channels differ
            image = self.to_gray(image) if self.to_gray else image
        maps, exposure = describe(image, self.exposures, self.features)
        fine, coarse = maps[: len(exposure.center)], maps[len(exposure.center) :]
        of_fine, of_coarse = np.hsplit(self.regression.coef_.astype(np.float32), [len(fine)])
        full, half = image.shape[:2], coarse[0].size[::-1]

        def coarse_sums(band: slice) -> np.ndarray:
            return of_coarse @ _expanded(in_band(coarse, band, half), self.weights, self.bias)

        with one_blas_thread():
            sums = np.hstack(in_parallel(coarse_sums, row_bands(half, 1 << 13)))
        scores = np.zeros((len(self.regression.classes_), *full), np.float32)
        for k in range(-len(sums), 0):  # of two labels, the first has no coefficients and scores 0
            scores[k] = resample(sums[k].reshape(half), full) + self.regression.intercept_[k]
            for coefficient, channel in zip(of_fine[k], fine, strict=True):
                scores[k] += coefficient * np.asarray(channel)
        return scores


@interruptible
def fit_classifier(
    images: Any, seeds: Any, *, features: Callable[[np.ndarray], ArrayLike] | None = None
) -> PixelClassifier:
    """Learn from strokes to label every pixel. `model.segment(image)` applies what was learned.

    Parameters
    ----------
    images : (H, W) or (H, W, C) array, or a list of them
    seeds : (H, W) array of int, or a list with one for each image
        0 is unmarked, positive numbers are labels, and negative ones take a pixel out.
    features : function, optional
        Such as `learned_features`. It gives further features of an image, on a grid of any size.
    """
    if not (features is None or callable(features)):
        raise TypeError("Pass features as a function of an image, as in features=learned_features.")
    if not (np.iterable(seeds) and np.ndim(next(iter(seeds), 0)) == 2):
        images, seeds = [images], [seeds]
    if len(images) != len(seeds):
        raise ValueError("Give a list of images, and a list of seeds with one for each image.")
    to_gray = None
    with suppress(ValueError):  # gray that was saved as RGB is one channel, and color may follow
        is_rgb = any(np.shape(image)[2:] == (3,) for image in images)
        images = [as_gray(image) for image in images]
        to_gray = brightness if is_rgb else as_gray

    # 1. The examples: the features of the painted pixels, and their labels.
    rng, examples, answers = np.random.default_rng(0), [], []
    exposures: list[Exposure] = []
    for image, marks in zip(images, seeds, strict=True):
        if np.any(marks):
            image, label_values, classes = checked_problem(image, marks)
            painted = (np.flatnonzero(classes == k + 1) for k in range(len(label_values)))
            chosen = np.concatenate([rng.permutation(each)[:EXAMPLES] for each in painted])
            maps, exposure = describe(image, exposures, features)
            examples.append(under(maps, chosen, image.shape))
            answers.append(label_values[classes.flat[chosen] - 1])
            exposures.append(exposure)
            del maps  # before the next image's are made
    if not answers or np.ptp(np.concatenate(answers)) == 0:
        raise ValueError("The seeds need two labels or more. Paint both background and object.")
    x, y = np.hstack(examples), np.concatenate(answers)

    # 2. Strokes avoid the mixed pixels near a boundary, so blend each example with some other.
    x += MOST_BLENDED * rng.random(len(y), np.float32) * (rng.permutation(x, axis=1) - x)
    colors, x = np.vsplit(x, [len(exposure.center)])

    # 3. Random hidden units, each folded at one example, let the boundary between labels bend.
    filters = len(x) - (len(exposure.further[0]) if exposure.further else 0)
    weights = rng.standard_normal((HIDDEN_UNITS, len(x)), np.float32) / filters**0.5
    bias = -np.sum(weights * x[:, rng.integers(len(y), size=HIDDEN_UNITS)].T, axis=1, keepdims=True)

    # 4. Logistic regression. Each label counts equally, however much of it was painted.
    regression = LogisticRegression(
        C=1 / (PENALTY * len(y)), class_weight="balanced", tol=1e-3, max_iter=1000
    )
    with one_blas_thread():
        regression.fit(np.vstack([colors, _expanded(x, weights, bias)]).T, y)
    return PixelClassifier(regression, weights, bias, exposures, features, to_gray)


def _expanded(x: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    return np.vstack([x, np.abs(weights @ x + bias)])
