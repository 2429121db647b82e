"""A pixel classifier: it learns from strokes on some images, and labels others like them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from segtools.fast.progress import interruptible
from segtools.fast.threads import in_parallel, row_bands
from segtools.feature_maps import Exposure, describe, in_band, under
from segtools.inputs import as_channels, check_size, valid_pixels
from segtools.walker.segment import MAX_PROBABILITIES, WalkerResult, checked_problem, most_probable

HIDDEN_UNITS, PENALTY = 48, 0.005
EXAMPLES = 1500  # at most, of each label in each image


class ClassifierResult(WalkerResult):
    """What `PixelClassifier.segment` found. It has the attributes of a `WalkerResult`."""


@dataclass(frozen=True, eq=False, repr=False)
class PixelClassifier:
    """What `fit_classifier` learned: a `regression` on the features x and on |weights x + bias|."""

    regression: LogisticRegression
    weights: np.ndarray
    bias: np.ndarray
    exposures: list[Exposure]
    features: Callable[[np.ndarray], ArrayLike] | None

    @interruptible
    def segment(self, image: ArrayLike) -> ClassifierResult:
        """Give each pixel its most probable label. The channels must be those of the training."""
        image, label_values = as_channels(image), self.regression.classes_
        check_size(image.shape, MAX_PROBABILITIES // len(label_values))
        maps, _ = describe(image, self.exposures, self.features)
        probabilities = np.zeros((len(label_values), *image.shape[:2]), np.float32)
        coefficients = self.regression.coef_.astype(np.float32)

        def classify(band: slice) -> None:
            x = _expanded(in_band(maps, band, image.shape), self.weights, self.bias)
            scores = probabilities[:, band].reshape(len(label_values), -1)
            # Of two labels, only the second has coefficients, and the first scores 0.
            scores[-len(coefficients) :] = coefficients @ x + self.regression.intercept_[:, None]
            scores[:] = softmax(scores, axis=0) * valid_pixels(image[band]).ravel()

        in_parallel(classify, row_bands(image.shape, 1 << 14))
        labels = most_probable(probabilities, label_values)
        return ClassifierResult(image, labels, probabilities, label_values)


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
    if not (isinstance(seeds, list | tuple) and seeds and np.ndim(seeds[0]) == 2):
        images, seeds = [images], [seeds]
    if len(images) != len(seeds):
        raise ValueError(f"Give a list of {len(seeds)} images: one for each array of seeds.")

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
            del maps
    if len({label for each in answers for label in np.unique(each)}) < 2:
        raise ValueError("The seeds need two labels or more. Paint both background and object.")
    x, y = np.hstack(examples), np.concatenate(answers)

    # 2. Random hidden units, each folded at one example, let the boundary between labels bend.
    weights = rng.standard_normal((HIDDEN_UNITS, len(x)), np.float32) / len(x) ** 0.5
    bias = -np.sum(weights * x[:, rng.integers(len(y), size=HIDDEN_UNITS)].T, axis=1, keepdims=True)

    # 3. Logistic regression. Each label counts equally, however much of it was painted.
    regression = LogisticRegression(
        C=1 / (PENALTY * len(y)), class_weight="balanced", tol=1e-3, max_iter=1000
    ).fit(_expanded(x, weights, bias).T, y)
    return PixelClassifier(regression, weights, bias, exposures, features)


def _expanded(x: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    return np.vstack([x, np.abs(weights @ x + bias)])
