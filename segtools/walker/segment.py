"""The random walker from image and seeds to labels, and what to make of its result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segtools.fast.walker.grid import Removed, solve_grid
from segtools.fast.walker.volume import solve_volume
from segtools.inputs import (
    MAX_PIXELS,
    as_labels,
    as_mask,
    as_seeded,
    as_spacing,
    check_size,
)
from segtools.results import SeededResult, most_probable
from segtools.walker.from_scikit_image import explain_scikit_image_calls
from segtools.walker.seeds import number_labels
from segtools.walker.weights import BETA, edge_weights

MAX_UNMARKED = 25_000_000
MAX_LABELS = 256
MAX_PROBABILITIES = 400_000_000  # labels × pixels


@dataclass(frozen=True, eq=False, repr=False)
class WalkerResult(SeededResult):
    """What `random_walker` found.

    Attributes
    ----------
    image : array
    labels : (H, W) or (Z, H, W) array
        Each pixel's most probable label, and 0 where it has no data or is cut off from all seeds.
    probabilities : (K, H, W) or (K, Z, H, W) array of float32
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

    def _shown(self) -> tuple[np.ndarray, np.ndarray]:
        middle = len(self.labels) // 2 if self.labels.ndim == 3 else slice(None)
        return self.image[middle], self.labels[middle]

    def __repr__(self) -> str:
        size = " × ".join(map(str, self.labels.shape))
        unit = "voxels" if self.labels.ndim == 3 else "pixels"
        return f"{type(self).__name__}({size} {unit}, labels {self.label_values.tolist()})"


@explain_scikit_image_calls
def random_walker(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    beta: float = BETA,
    spacing: Sequence[float] | None = None,
) -> WalkerResult:
    """Give each pixel the label that a random walker from it is most likely to meet first.

    Parameters
    ----------
    image : array
        Shaped like `seeds`, or with one more axis, the last, for any number of channels.
    seeds : (H, W) or (Z, H, W) array of int
        0 is unmarked, positive numbers are labels, and negative ones take a pixel out of the graph,
        as NaN in the image does. At most 25 million may be unmarked.
    beta : float
        How strongly a difference between neighbors holds a walker back. See `edge_weights`.
    spacing : sequence of float, optional
        The distance between neighbors along each axis of `seeds`, in any unit.

    Returns
    -------
    WalkerResult

    References
    ----------
    .. [1] L. Grady, "Random Walks for Image Segmentation", IEEE TPAMI 28(11), 2006.
    """
    image, label_values, classes = checked_problem(image, seeds, volume=True)

    # 1. The graph. Each pixel is joined to its neighbors, with weight w = (1 + β d² / s²)⁻³.
    #    A walker steps along an edge with a probability in proportion to that weight.
    weights = edge_weights(image, beta=beta, spacing=as_spacing(spacing, classes.ndim))

    # 2. The linear system. A walker's chance of meeting a label first is 1 on that label's seeds,
    #    0 on the other seeds, and elsewhere the weighted mean of its neighbors' chances. With the
    #    graph's Laplacian in blocks, that reads L_u X = −Bᵀ M.
    probabilities = solve_for_probabilities(weights, classes, len(label_values))

    # 3. The decision. Each pixel takes its most probable label.
    labels = most_probable(probabilities, label_values)
    return WalkerResult(image, labels, probabilities, label_values)


def repeated_walker(image: np.ndarray, beta: float) -> Callable[[np.ndarray], WalkerResult]:
    """`random_walker` as a function of seeds, none negative. It redoes only what they change."""
    (down, across), last = edge_weights(image, beta=beta), np.zeros(image.shape[:2], np.int32)
    removed: Removed = {}

    def walk(seeds: np.ndarray) -> WalkerResult:
        checked, label_values, classes = checked_problem(image, seeds)
        changed = np.divmod(np.flatnonzero(classes != last), classes.shape[1])
        for box in [box for box in removed if box.touches(*changed)]:
            del removed[box]
        last[:] = classes
        chances = solve_grid(down, across, classes, len(label_values), removed=removed)
        return WalkerResult(checked, most_probable(chances, label_values), chances, label_values)

    return walk


def solve_for_probabilities(
    weights: tuple[np.ndarray, ...], classes: np.ndarray, n_classes: int
) -> np.ndarray:
    """`graph_probabilities(grid_graph(*weights), classes)`, by a solver that is made for grids."""
    if classes.ndim == 3:
        return solve_volume(weights, classes, n_classes)
    down, across = weights
    return solve_grid(down, across, classes, n_classes)


def checked_problem(
    image: ArrayLike, seeds: ArrayLike, max_pixels: int = MAX_PIXELS, volume: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The checked image, the labels in ascending order, and the seeds renumbered as 1 to K."""
    array, marks = as_seeded(image, seeds, max_pixels, volume)
    if volume and marks.size - np.count_nonzero(marks) > MAX_UNMARKED:
        check_size(marks.shape, MAX_UNMARKED, marks.ndim)
    label_values, classes = number_labels(marks)
    most = min(MAX_LABELS, MAX_PROBABILITIES // classes.size)
    if len(label_values) > most:
        raise ValueError(
            f"The seeds hold {len(label_values)} different labels, and the limit for an image of "
            f"this size is {most}. Use fewer labels"
            + (", or downscale." if most < MAX_LABELS else ".")
        )
    return array, label_values, classes


def black_and_white(labels: ArrayLike) -> np.ndarray:
    """An 8-bit picture with the highest label white (255) and the rest black (0).

    In a mask, True is white, and so is 1 among zeros. Otherwise label 1 is black even when it is
    alone, as it is the dark class of `threshold_seeds`.
    """
    array = as_labels(labels, None, volume=True)
    is_mask = np.asarray(labels).dtype == bool or (array.min(), array.max()) == (0, 1)
    white = 1 if is_mask else max(array.max(), 2)
    return (array == white) * np.uint8(255)


def white_count_error(picture: ArrayLike, reference: ArrayLike) -> float:
    """By how many white pixels two black-and-white images differ, as a share of all pixels.

    It is sometimes called "accuracy". But it is an error rate, and it compares counts only:
    shuffling the pixels leaves it unchanged. `iou` and `dice` compare positions too.
    """
    ours = as_mask(picture, None, "picture", volume=True)
    theirs = as_mask(reference, ours.shape, "reference", volume=True)
    return abs(int(np.count_nonzero(ours)) - int(np.count_nonzero(theirs))) / ours.size
