"""The random walker from image and seeds to labels, and what to make of its result."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import MAX_PIXELS, as_image, as_labels, as_mask, as_seeds, check_size
from segtools.results import Result
from segtools.walker.grid import solve_grid
from segtools.walker.seeds import number_labels
from segtools.walker.weights import BETA, edge_weights

MAX_UNMARKED = 25_000_000
MAX_LABELS = 256
MAX_PROBABILITIES = 400_000_000  # labels × pixels
SMALL = 1024  # up to this many pixels, the textbook solve is instant and needs no compiling


@dataclass(frozen=True, eq=False, repr=False)
class WalkerResult(Result):
    """What `random_walker` found.

    Attributes
    ----------
    image : array
    labels : (H, W) array
        Each pixel's most probable label, and 0 where it is masked or cut off from all seeds.
    probabilities : (K, H, W) array of float32
        The chance that a walker from each pixel meets each label first.
    label_values : (K,) array
        The labels that `probabilities` stands for, ascending.
    """

    image: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    label_values: np.ndarray

    @property
    def uncertainty(self) -> np.ndarray:
        """1 minus the lead of the best label over the next: 0 where sure, and 1 at a tie."""
        best, second = np.zeros((2, *self.labels.shape), np.float32)
        for plane in self.probabilities:
            np.maximum(second, np.minimum(best, plane), out=second)
            np.maximum(best, plane, out=best)
        return (1 - (best - second)) * (best > 0)

    def __repr__(self) -> str:
        name, (rows, columns) = type(self).__name__, self.labels.shape
        return f"{name}({rows} × {columns} pixels, labels {self.label_values.tolist()})"


def random_walker(image: ArrayLike, seeds: ArrayLike, *, beta: float = BETA) -> WalkerResult:
    """Give each pixel the label that a random walker from it is most likely to meet first.

    The probabilities come from a direct solve, so there is no tolerance to set.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array
        At most 80 megapixels, of which 25 may be unmarked.
    seeds : (H, W) array of int
        0 is unmarked, positive numbers are labels, and negative ones take a pixel out of the graph.
    beta : float
        How strongly a difference between neighbors holds a walker back. See `edge_weights`.

    Returns
    -------
    WalkerResult

    References
    ----------
    .. [1] L. Grady, "Random Walks for Image Segmentation", IEEE TPAMI 28(11), 2006.
    """
    array = as_image(image)
    marks = as_seeds(seeds, array.shape)
    if marks.size - np.count_nonzero(marks) > MAX_UNMARKED:
        check_size(array.shape, MAX_UNMARKED)
    array, label_values, classes = checked_problem(array, marks)
    down, across = edge_weights(array, beta=beta)
    if classes.size <= SMALL:
        from segtools.walker.system import graph_probabilities, grid_graph  # SciPy loads slowly

        probabilities = graph_probabilities(grid_graph(down, across), classes).astype(np.float32)
    else:
        probabilities = solve_grid(down, across, classes, len(label_values))
    return WalkerResult(
        array, most_probable(probabilities, label_values), probabilities, label_values
    )


def checked_problem(
    image: ArrayLike, seeds: ArrayLike, max_pixels: int = MAX_PIXELS
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The checked image, the labels in ascending order, and the seeds renumbered as 1 to K."""
    array = as_image(image, max_pixels)
    label_values, classes = number_labels(as_seeds(seeds, array.shape))
    most = min(MAX_LABELS, MAX_PROBABILITIES // classes.size)
    if len(label_values) > most:
        raise ValueError(
            f"The seeds hold {len(label_values)} different labels, and the limit for an image of "
            f"this size is {most}. Use fewer labels"
            + (", or downscale." if most < MAX_LABELS else ".")
        )
    return array, label_values, classes


def most_probable(probabilities: np.ndarray, label_values: np.ndarray) -> np.ndarray:
    """Each pixel's most probable label, or 0 if it has none. Several times faster than argmax."""
    labels = np.zeros(probabilities.shape[1:], label_values.dtype)
    best = np.zeros_like(probabilities[0])
    for label, plane in zip(label_values, probabilities, strict=True):
        np.maximum(labels, (plane > best) * label, out=labels)  # the labels ascend
        np.maximum(best, plane, out=best)
    return labels


def black_and_white(labels: ArrayLike) -> np.ndarray:
    """An 8-bit picture with the highest label white (255) and the rest black (0).

    Label 1 is always black, as it is the dark class of `threshold_seeds`. In a Boolean mask,
    True is white.
    """
    array = as_labels(labels, None)
    white = 1 if np.asarray(labels).dtype == bool else max(array.max(), 2)
    return (array == white) * np.uint8(255)


def white_count_error(picture: ArrayLike, reference: ArrayLike) -> float:
    """By how many white pixels two black-and-white images differ, as a share of all pixels.

    Coursework often calls this "accuracy". It is an error rate, and it compares counts only:
    shuffling the pixels leaves it unchanged. `iou` and `dice` compare positions too.
    """
    ours = as_mask(picture, None, "picture")
    theirs = as_mask(reference, ours.shape, "reference")
    return abs(int(np.count_nonzero(ours)) - int(np.count_nonzero(theirs))) / ours.size
