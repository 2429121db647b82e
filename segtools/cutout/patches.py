"""A random walk among patches, which are joined by their features however far apart they lie."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, ndimage, special
from skimage.filters import threshold_otsu

from segtools.cutout.background import has_background, one_sidedness, outermost
from segtools.fast.cutout.pyramid import odd_shape
from segtools.inputs import as_channels, as_seeds, fill_no_data, valid_pixels
from segtools.resizing import resample, shrink
from segtools.walker.seeds import number_labels

MOST_PATCHES = 1500  # every pair is joined, so the time grows with the cube of this
BETA = 5.5
# A walker on a patch stops this many times as readily as it steps on, if strokes cover the patch,
STROKE_TIE = 100.0
# and up to this many times as readily on the frame, if the patch is unlike the object.
FRAME_TIE = 0.5
# A patch that holds only a sliver of an object resembles the object, which gains a halo this wide.
HALO = 2  # pixels of the small copy
# Features may be wrong, so they favor no label by more than about 1 / DOUBT to 1.
DOUBT = 0.01


def patch_walk(features: ArrayLike, seeds: ArrayLike) -> np.ndarray:
    """The random walker on a graph that joins every two patches, as strongly as they are alike.

    This is the stage that `features=` adds to `cut_out`. The weight between two patches is
    exp(−5.5 d²), where d is the distance between their `patch_vectors`.

    Parameters
    ----------
    features : (h, w, C) array
    seeds : (H, W) array of int
        At the image's size. Of two labels, the lower is the background.

    Returns
    -------
    (K, rows, columns) array
        Each label's probability at each patch, in ascending label order.
    """
    label_values, classes = number_labels(as_seeds(seeds, np.shape(seeds)))
    return _walk(features, classes, len(label_values))[0]


def patch_vectors(features: ArrayLike) -> np.ndarray:
    """`(rows, columns, C)`: features on at most 1,500 patches, centered and of about unit length.

    Patches with no data are NaN.
    """
    try:
        array = np.atleast_3d(as_channels(features))
    except ValueError as error:
        raise ValueError(f"The features must be like an image with channels. {error}") from error
    shape = odd_shape(array.shape, MOST_PATCHES)
    patches = shrink(array / (np.nanmax(np.abs(array)) or 1), shape).astype(float)
    centered = patches - patches[valid_pixels(patches)].mean(axis=0)
    squares = np.square(centered).sum(axis=2, keepdims=True)
    # Vectors near the mean stay short, since their direction is mostly noise.
    return centered / np.sqrt(squares + 0.1 * np.nanmean(squares) + 1e-24)


def feature_prior(features: ArrayLike, classes: np.ndarray, n_classes: int) -> np.ndarray | None:
    """`(K, H, W)`: how strongly the features favor each class, or None if they tell nothing."""
    probabilities, is_unmarked = _walk(features, classes, n_classes)
    if not is_unmarked.any() or np.ptp(probabilities[:, is_unmarked], axis=1).max() < 0.1:
        return None
    if not has_background(classes, n_classes):
        return np.square([resample(each, classes.shape) for each in probabilities]) + DOUBT
    # A long background stroke lowers the probability everywhere, so 0.5 is no fair threshold.
    as_object = probabilities[1].clip(1e-6)
    level = threshold_otsu(as_object[is_unmarked])
    inside = resample(special.expit(8 * np.log(as_object / level)), classes.shape)
    core = ndimage.grey_erosion(inside, 2 * HALO + 1)
    return np.stack([1 - core, core]) + DOUBT


def _walk(
    features: ArrayLike, classes: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities, and which valid patches lie neither on a stroke nor on the frame."""
    _check_layout(np.shape(features), classes.shape)
    grid = patch_vectors(features)
    shape = grid.shape[:2]
    valid = valid_pixels(grid) & (_cover(classes >= 0, shape) > 0)
    strokes = np.array([_cover(classes == k, shape)[valid] for k in range(1, n_classes + 1)])
    if not strokes.any():
        raise ValueError("The features have no data under any stroke.")

    vectors = grid[valid].astype(np.float32)
    products = vectors @ vectors.T
    squared_distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
    weights = np.exp(-BETA * squared_distances).astype(float)
    np.fill_diagonal(weights, 0)
    degrees = weights.sum(axis=1)

    ties = STROKE_TIE * strokes + 1e-6  # so that a walker stops even if it can reach no stroke
    if has_background(classes, n_classes) and strokes[1].any():
        to_object = squared_distances[:, strokes[1] > 0.1 * strokes[1].max()].min(axis=1)
        unlike = np.square(np.minimum(to_object / 2, 1))
        ties[0] += FRAME_TIE * one_sidedness(classes) ** 2 * outermost(valid)[valid] * unlike
    ties = ties * (degrees + 1e-12)

    # The guided walker's system: (Laplacian + the ties' sum) x = the ties to each class.
    matrix = np.negative(weights, out=weights)
    np.fill_diagonal(matrix, degrees + ties.sum(axis=0))
    factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    probabilities = np.full((*shape, n_classes), np.nan, np.float32)
    probabilities[valid] = linalg.cho_solve(factor, ties.T, check_finite=False)
    is_unmarked = valid & ~outermost(valid)
    is_unmarked[valid] &= ~strokes.any(axis=0)
    return np.moveaxis(fill_no_data(probabilities), 2, 0), is_unmarked


def _check_layout(features: tuple[int, ...], image: tuple[int, ...]) -> None:
    """Neural networks put the channels first, which would pass for a very tall grid."""
    if len(features) == 3 and min(features) > 0:
        as_given, moved = (
            abs(np.log(rows * image[1] / (columns * image[0])))
            for rows, columns in (features[:2], features[1:])
        )
        if as_given > moved + 1:
            raise ValueError(
                f"The features must have shape (rows, columns, channels), and {features} does not "
                "fit the image. If the channels come first, pass np.moveaxis(features, 0, -1)."
            )


def _cover(mask: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The share of each patch that the mask covers."""
    return shrink(mask.astype(np.float32), shape)
