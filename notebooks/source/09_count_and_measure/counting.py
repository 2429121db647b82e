"""Checks for lesson 9."""

import numpy as np
from scipy import ndimage
from skimage.segmentation import clear_border, watershed

from segtools import object_scores
from segtools.exercises.checker import FunctionExercise


def _boxes(rng: np.random.Generator) -> np.ndarray:
    """Labels 1 to n on rectangles, one of them on the border and one clear of it."""
    labels = np.zeros((8, 10), int)
    for number in range(1, 5):
        top, left = rng.integers(0, 7), rng.integers(0, 9)
        labels[top : top + rng.integers(2, 5), left : left + rng.integers(2, 5)] = number
    labels[-1, 3:6], labels[2:4, 4 : rng.integers(6, 9)] = 5, 6
    return np.unique(np.append(labels, 0), return_inverse=True)[1][:-1].reshape(labels.shape)


def _areas(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels[labels > 0], return_counts=True)[1]


def _whole(labels: np.ndarray) -> np.ndarray:
    return labels * ~np.isin(labels, labels[clear_border(labels) != labels])


mean_whole_area = FunctionExercise(
    solution=lambda labels, size: _areas(_whole(labels)).mean() * size**2,
    random_case=lambda rng: (_boxes(rng), round(rng.uniform(0.2, 0.9), 2)),
    numpy_alone=True,
    hints=(
        "The labels on the border are those in the first and last row and column.",
        "np.bincount(labels.ravel())[k] is the number of pixels with label k.",
        "Set those counts to 0 for the background and the cut objects, and average the others.",
    ),
    mistakes={
        "A pixel's area is the square of its size.": (
            lambda labels, size: _areas(_whole(labels)).mean() * size
        ),
        "That is in pixels. Convert it.": lambda labels, size: _areas(_whole(labels)).mean(),
        "That mean includes the objects on the border.": (
            lambda labels, size: _areas(labels).mean() * size**2
        ),
    },
    praise="Lengths scale with the pixel size, areas with its square, and volumes with its cube.",
)

_SQUARE = np.ones((3, 3), bool)

opened = FunctionExercise(
    solution=lambda mask: ndimage.binary_opening(mask, _SQUARE),
    random_case=lambda rng: (rng.random((7, 9)) < 0.85,),
    numpy_alone=True,
    hints=(
        "Write erosion first. np.pad(mask, 1) puts a frame of False around the mask.",
        "The nine slices padded[i : i + rows, j : j + columns] are the mask's nine shifts.",
        "Erosion is np.all of the nine shifts, along axis 0. Dilation is np.any of them.",
    ),
    mistakes={
        "That is the erosion. Now dilate it.": lambda mask: ndimage.binary_erosion(mask, _SQUARE),
        "That is the closing. Erode first.": lambda mask: ndimage.binary_closing(mask, _SQUARE),
        "That uses a cross, and leaves out the diagonal neighbors.": ndimage.binary_opening,
    },
    praise="With min and max in place of all and any, the same code opens a gray image.",
)


def _shifted_pair(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    truth = _boxes(rng)
    labels = np.roll(truth, rng.integers(0, 2), axis=1)
    return np.where(labels == 1, 2, labels) * 3, truth


def _pairs_over(labels: np.ndarray, truth: np.ndarray, least: float, first: int = 1) -> int:
    found, real = (np.unique(each[each >= first]) for each in (labels, truth))
    masks = ((labels == a, truth == b) for a in found for b in real)
    return sum((a & b).sum() > least * (a | b).sum() for a, b in masks)


count_matches = FunctionExercise(
    solution=lambda labels, truth: object_scores(labels, truth).matched,
    random_case=_shifted_pair,
    numpy_alone=True,
    hints=(
        "np.unique(labels[labels > 0]) lists the objects. Their numbers need not be consecutive.",
        "Loop over every pair of a found object and a true one, and make the mask of each.",
        "A pair's IoU is (a & b).sum() / (a | b).sum().",
    ),
    mistakes={
        "The background, label 0, is not an object.": lambda a, b: _pairs_over(a, b, 0.5, first=0),
        "An IoU of exactly 0.5 is not a match.": lambda a, b: _pairs_over(a, b, 0.4999),
        "That counts every pair that overlaps at all.": lambda a, b: _pairs_over(a, b, 0),
    },
    praise="Precision, recall and F1 all follow from this number and the two counts.",
)


def _landscape(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Distinct heights, with markers on the three lowest pixels, so that no tie can arise."""
    height = rng.permutation(30).reshape(5, 6)
    return height, np.where(height < 3, height + 1, 0)


def _nearest_marker(height: np.ndarray, markers: np.ndarray) -> np.ndarray:
    return markers[tuple(ndimage.distance_transform_edt(markers == 0, return_indices=True)[1])]


def _flood(height: np.ndarray, markers: np.ndarray, connectivity: int = 1) -> np.ndarray:
    """A pixel joins the basin that first touches it, and the lowest shore pixel spreads next."""
    labels, spread = markers.copy(), np.zeros(markers.shape, bool)
    for _ in range(height.size):
        lowest = np.zeros_like(spread)
        lowest.flat[np.where((labels > 0) & ~spread, height, np.inf).argmin()] = True
        around = ndimage.binary_dilation(lowest, ndimage.generate_binary_structure(2, connectivity))
        labels[around & (labels == 0)] = labels[lowest]
        spread |= lowest
    return labels


flood = FunctionExercise(
    solution=lambda height, markers: watershed(height, markers),
    random_case=_landscape,
    numpy_alone=True,
    hints=(
        "Start a list with one (height, row, column) for each marker, and heapq.heapify it.",
        "While it is not empty, heappop the lowest pixel and look at its four neighbors.",
        "A neighbor that is inside the image and still 0 gets that pixel's label, and is pushed.",
    ),
    mistakes={
        "That floods from the top down. Take the lowest pixel first.": lambda h, m: _flood(-h, m),
        "That spreads diagonally too. Use four neighbors.": lambda h, m: _flood(h, m, 2),
        "That is the nearest marker, whatever the heights.": _nearest_marker,
    },
    praise="This is Meyer's flooding algorithm, which scikit-image's watershed runs.",
)
