"""The direct solver, for images: remove the unknown pixels box by box, and then put them back.

`dissection` orders the pixels, and `steps` removes them. Here the two halves of each large box go
to separate threads. A small box, a *tile*, is done in one go.
"""

from collections.abc import Callable

import numpy as np

from segtools.fast.progress import progress
from segtools.fast.threads import in_parallel, one_blas_thread
from segtools.fast.walker.dissection import Box
from segtools.fast.walker.steps import NOTHING, Factors, Grid, Remainder, remove_pixels

TILE = 512  # the longest side of a tile
WORTH_THREADS = 30_000  # unknown pixels
# With more unknown pixels than this, the factors would take too much memory. The tiles then drop
# theirs, and work them out again when they are needed. Tiles of half the side make that cheaper.
MOST_KEPT = 2_200_000

Removed = dict[Box, tuple[Remainder, Factors]]


def solve_grid(
    down: np.ndarray,
    across: np.ndarray,
    classes: np.ndarray,
    n_classes: int,
    priors: np.ndarray | None = None,
    removed: Removed | None = None,
) -> np.ndarray:
    """The chance that a walker from each pixel meets each class first.

    This is the engine behind `random_walker`, which checks the inputs. Weights are taken as
    float32. A weight of 0 is no edge, and others count as at least 1e-22 of the largest.

    Parameters
    ----------
    down, across : (H − 1, W) and (H, W − 1) arrays
        The weights of the edges to the pixel below and to the pixel on the right.
    classes : (H, W) array of int
        0 where unknown, 1 to `n_classes` at seeds, and negative where masked.
    n_classes : int
    priors : (n_classes, H, W) array, optional
        Nonnegative weights of extra edges from each pixel straight to each class [1]_.
    removed : dict, optional
        Keeps each box's work for the next call. Delete the boxes that a changed class touches.

    Returns
    -------
    (n_classes, H, W) array of float32
        All zeros at pixels that are masked or can reach no class.

    References
    ----------
    .. [1] L. Grady, "Multilabel Random Walker Image Segmentation Using Prior Models", CVPR 2005.
    """
    grid = Grid(down, across, classes, n_classes, priors)
    with progress("Random walker") as advance, one_blas_thread():
        _, put_back = _remove(grid, Box.around(*classes.shape), advance, removed)
        probabilities = np.empty((n_classes, *classes.shape), np.float32)
        for label, plane in enumerate(probabilities, start=1):
            np.equal(classes, label, out=plane)  # the seeds are certain
        put_back(probabilities)
    return probabilities


def _remove(
    grid: Grid, box: Box, advance: Callable[[], None], removed: Removed | None
) -> tuple[Remainder, Callable]:
    """Remove a box's halves, and then its separator.

    Returns the edges that they leave, and a function that fills in their probabilities.
    """
    if not box.window(grid.unknown).any():
        return NOTHING, lambda probabilities: None
    keeps_tiles, uses_threads = grid.unknown_count <= MOST_KEPT, grid.unknown_count > WORTH_THREADS
    is_tile = box.side <= (TILE if keeps_tiles else TILE // 2)
    is_kept = keeps_tiles or not is_tile
    parts = [] if is_tile else box.halves()
    halves = in_parallel(lambda half: _remove(grid, half, advance, removed), parts, uses_threads)
    boxes = removed if keeps_tiles and removed is not None else {}
    if box not in boxes:
        boxes[box] = remove_pixels(grid, box, [each[0] for each in halves], is_kept)
    remainder, factors = boxes[box]
    kept, put_back_halves = factors if is_kept else None, [each[1] for each in halves]
    advance()

    def put_back(probabilities: np.ndarray) -> None:
        factors = kept or remove_pixels(grid, box, [], is_kept=False, factors_only=True)[1]
        factors.substitute(probabilities)
        advance()
        in_parallel(lambda fill_in: fill_in(probabilities), put_back_halves, uses_threads)

    return remainder, put_back
