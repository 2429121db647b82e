"""Ways to look at features, which have too many channels to be shown as they are."""

import numpy as np
from numpy.typing import ArrayLike

from segtools import patch_vectors
from segtools.inputs import as_count, valid_pixels
from segtools.resizing import resample_labels


def feature_colors(features: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """The first three principal components of the `patch_vectors`, as an RGB picture of `shape`."""
    vectors = patch_vectors(features)
    known = vectors[valid_pixels(vectors)]
    axes = np.linalg.eigh(known.T @ known)[1][:, ::-1].take(range(3), axis=1, mode="clip")
    axes *= np.where(
        ((known @ axes) ** 3).sum(axis=0) < 0, -1, 1
    )  # the rarer end is the bright one
    low, high = np.percentile(known @ axes, [1, 99], axis=0)
    colors = (vectors @ axes - low) / np.maximum(high - low, 1e-9)
    return resample_labels(colors.clip(0, 1), shape)


def feature_similarity(
    features: ArrayLike, shape: tuple[int, ...], point: tuple[int, ...]
) -> np.ndarray:
    """The cosine between each patch's vector and that at the (row, column) `point` of an image."""
    vectors = patch_vectors(features)
    directions = vectors / np.linalg.norm(vectors, axis=2, keepdims=True).clip(1e-12)
    row, column = (
        (2 * as_count(at, name, 0, side - 1) + 1) * patches // (2 * side)
        for at, name, side, patches in zip(
            point, ("row", "column"), shape, vectors.shape, strict=False
        )
    )
    return resample_labels(directions @ directions[row, column], shape)
