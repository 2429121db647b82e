"""The direct solver, for images: remove the unknown pixels box by box, and then put them back.

`dissection` orders the pixels, and `steps` removes them. Here the two halves of each large box go
to separate threads. A small box, a *tile*, is done in one go.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from segtools.fast.progress import progress
from segtools.fast.threads import in_parallel
from segtools.fast.walker.dissection import Box
from segtools.fast.walker.steps import NOTHING, Factors, Grid, Remainder, remove_pixels

TILE = 512  # the longest side of a tile
WORTH_THREADS = 30_000  # unknown pixels
# With more unknown pixels than this, the factors would take too much memory. The tiles then drop
# theirs, and work them out again when they are needed.
MOST_KEPT = 2_200_000


def solve_grid(
    down: np.ndarray,
    across: np.ndarray,
    classes: np.ndarray,
    n_classes: int,
    priors: np.ndarray | None = None,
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

    Returns
    -------
    (n_classes, H, W) array of float32
        All zeros at pixels that are masked or can reach no class.

    References
    ----------
    .. [1] L. Grady, "Multilabel Random Walker Image Segmentation Using Prior Models", CVPR 2005.
    """
    grid = Grid(down, across, classes, n_classes, priors)
    # Only a large image has fronts for NumPy's product, whose threads would compete with ours.
    one_thread = threadpool_limits(1, "blas") if classes.size > 1 << 19 else nullcontext()
    with progress("Random walker") as advance, one_thread:
        solver = _Solver(grid, advance)
        _, removed = solver.remove(Box.around(*classes.shape))
        probabilities = np.empty((n_classes, *classes.shape), np.float32)
        for label, plane in enumerate(probabilities, start=1):
            np.equal(classes, label, out=plane)  # the seeds are certain
        solver.put_back(removed, probabilities)
    return probabilities


@dataclass
class _Removed:
    """A box whose pixels are gone, and what it takes to put them back, unless that was dropped."""

    box: Box
    factors: Factors | None
    halves: list["_Removed"]


class _Solver:
    """Goes through the boxes twice: from the tiles up to the whole image, and back down."""

    def __init__(self, grid: Grid, advance: Callable[[], None]) -> None:
        self.grid, self.advance = grid, advance
        unknown = int(np.count_nonzero(grid.unknown))
        self.keeps_tiles = unknown <= MOST_KEPT
        self.for_each = partial(in_parallel, is_worth_it=unknown > WORTH_THREADS)

    def remove(self, box: Box) -> tuple[Remainder, _Removed]:
        """Remove a box's halves, and then its separator. Returns the edges that they leave."""
        if not box.window(self.grid.unknown).any():
            return NOTHING, _Removed(box, None, [])
        is_tile = box.side <= TILE
        is_kept = self.keeps_tiles or not is_tile
        halves = [] if is_tile else self.for_each(self.remove, box.halves())
        remainders, removed_halves = [each[0] for each in halves], [each[1] for each in halves]
        remainder, factors = remove_pixels(self.grid, box, remainders, is_kept)
        self.advance()
        return remainder, _Removed(box, factors if is_kept else None, removed_halves)

    def put_back(self, removed: _Removed, probabilities: np.ndarray) -> None:
        """Fill in the probabilities on a box's separator, and then in its halves."""
        if not removed.box.window(self.grid.unknown).any():
            return
        factors = removed.factors
        if factors is None:
            _, factors = remove_pixels(self.grid, removed.box, [], False, factors_only=True)
        factors.substitute(probabilities)
        self.advance()
        self.for_each(lambda half: self.put_back(half, probabilities), removed.halves)
