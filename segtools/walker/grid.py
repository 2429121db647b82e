"""The fast exact solver for pixel grids: which box is worked on when, and on which core.

`dissection` orders the pixels and `fronts` does the arithmetic. Here the image is cut into parts.
A small part is a tile, and one kernel call handles all the fronts within it. A larger part is a
single front, with its two halves as children. Parts of one generation are independent.
"""

from collections.abc import Callable

import numpy as np

from segtools.progress import progress
from segtools.threads import CORES, in_parallel
from segtools.walker.dissection import BOX, FRONT, LEAF, NODE, dissect
from segtools.walker.fronts import HEAVIEST, Grid, eliminate, hand_on, substitute
from segtools.walker.lanes import LANES

SMALLEST_TILE, LARGEST_TILE = 96**2, 256**2
# With more unknown pixels than this, tiles are eliminated twice rather than kept in memory.
MOST_KEPT = 4_500_000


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
    classes : (H, W) array of int32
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
    priors = np.empty((0, 0, 0)) if priors is None else priors
    down, across, priors = (np.require(w, np.float32, "CAW") for w in (down, across, priors))
    classes = np.require(classes, np.int32, "CAW")
    rows, columns = classes.shape
    if (
        (down.shape, across.shape) != ((rows - 1, columns), (rows, columns - 1))
        or priors.shape not in [(0, 0, 0), (n_classes, rows, columns)]
        or not max(classes.max(), 1) <= n_classes
    ):
        raise ValueError("The weights, the priors and the classes do not describe the same grid.")
    heaviest = max(float(weights.max(initial=0)) for weights in (down, across, priors))
    grid = down, across, priors, classes, HEAVIEST / (heaviest or 1.0)
    probabilities = np.empty((n_classes, rows, columns), np.float32)
    np.equal(classes, np.arange(1, n_classes + 1, dtype=np.int32)[:, None, None], out=probabilities)

    generations = _plan(grid, n_classes)
    keep = classes.size - np.count_nonzero(classes) <= MOST_KEPT
    with progress("Random walker", 2 * sum(map(len, generations))) as advance:

        def for_each(parts: list[_Part], step: Callable[[_Part], None]) -> None:
            in_parallel(lambda part: (step(part), advance()), parts)

        for parts in reversed(generations):
            for_each(parts, lambda part: part.go_up(keep))
        for parts in generations:
            for_each(parts, lambda part: part.go_down(probabilities))
    return probabilities


def _plan(grid: Grid, n_classes: int) -> list[list["_Part"]]:
    """The parts by generation, starting with the whole image."""
    rows, columns = grid[3].shape
    tile = np.clip(rows * columns // (4 * CORES), SMALLEST_TILE, LARGEST_TILE)
    parts, generations = [_Part(grid, n_classes, (0, rows, 0, columns), tile, None)], []
    while parts:
        generations.append(parts)
        for part in parts:
            part.children = [_Part(grid, n_classes, box, tile, part) for box in part.halves()]
        parts = [child for part in parts for child in part.children]
    return generations


class _Part:
    """A box of the image, with its fronts, and its stars once it has been eliminated."""

    def __init__(
        self, grid: Grid, n_classes: int, box: tuple[int, ...], tile: int, parent: "_Part | None"
    ) -> None:
        self.grid, self.n_classes = grid, n_classes
        self.top, self.bottom, self.left, self.right = box[:4]
        self.rows, self.columns = self.bottom - self.top, self.right - self.left
        self.is_tile = self.rows * self.columns <= tile
        self.children: list[_Part] = []
        self.stars: np.ndarray | None = None
        # The parent's front leads the lists, as if it were alone in its own work array.
        self.fronts, self.nodes = np.zeros(1, FRONT), np.zeros(0, NODE)
        if parent is not None:
            start, count, width = parent.fronts[1][["start", "count", "width"]].item()
            self.fronts["count"], self.fronts["width"] = count, width
            self.nodes = parent.nodes[start : start + count]

    def halves(self) -> list[tuple[int, ...]]:
        """The boxes left to this part's children. Tiles put off their dissection until `go_up`."""
        return [] if self.is_tile else self._dissect()

    def go_up(self, keep: bool) -> None:
        """Remove the part's pixels, and leave the edges among its border for its parent."""
        if self.is_tile:
            self._dissect()
        if len(self.fronts) > 1:
            work, front = self._eliminate(), self.fronts[1]
            first = front["pivots"] * front["width"]
            self.mesh = work[first : front["end"]].copy()
            self.mesh_front = front.copy()
            self.mesh_front["at"] = -first

    def go_down(self, probabilities: np.ndarray) -> None:
        """Fill in the part's probabilities from those on its border."""
        if len(self.fronts) > 1:
            known = np.zeros(self.n_classes * (self.fronts["width"].max() + LANES), np.float32)
            substitute(self.fronts, self.nodes, self.stars, known, probabilities)
        self.stars = None

    def _dissect(self) -> list[tuple[int, ...]]:
        # Every halving shortens a side by half, and every box holds a pixel or a line of its own.
        # A pixel is a pivot once, and borders on at most two boxes of each depth.
        depth = self.rows.bit_length() + self.columns.bit_length()
        given = self.fronts[0]["count"]
        if self.is_tile:
            most_fronts = self.rows * self.columns
            most_nodes = (2 * depth + 1) * (self.rows + 2) * (self.columns + 2)
        else:
            most_fronts, most_nodes = 1, 3 * (self.rows + self.columns)
        stack = np.zeros(depth + 2, BOX)
        stack[0] = self.top, self.bottom, self.left, self.right, 0
        fronts = np.empty(1 + most_fronts, FRONT)
        nodes = np.empty(given + most_nodes + LEAF + 1, NODE)
        fronts[0], nodes[:given] = self.fronts[0], self.nodes[:given]
        count, waiting = dissect(self.grid[3], self.n_classes, stack, fronts, nodes)
        self.fronts = _copy(fronts[:count])
        self.nodes = _copy(nodes[: fronts[count - 1]["start"] + fronts[count - 1]["count"]])
        return stack[:waiting].tolist()

    def _eliminate(self) -> np.ndarray:
        work = _aligned_zeros(self.fronts["end"].max() + LANES)
        for child in self.children:
            if hasattr(child, "mesh"):
                hand_on(
                    child.mesh, child.mesh_front, work, self.fronts[1], child.nodes, self.n_classes
                )
                del child.mesh
        pivots, columns = self.fronts["pivots"], self.fronts["count"] + self.n_classes
        self.stars = np.empty(pivots @ (2 * columns - pivots - 1) // 2 + LANES, np.float32)
        index = np.zeros((self.rows + 2, self.columns + 2), np.int32)
        corner = self.top - 1, self.left - 1
        eliminate(
            self.fronts, self.nodes, self.n_classes, self.grid, index, corner, work, self.stars
        )
        return work


def _copy(records: np.ndarray) -> np.ndarray:
    """NumPy copies bytes many times faster than it copies records."""
    return records.view(np.uint8).copy().view(records.dtype)


def _aligned_zeros(size: int) -> np.ndarray:
    """Zeros whose vectors do not straddle cache lines."""
    spare = np.zeros(size + LANES, np.float32)
    skip = -spare.ctypes.data // 4 % LANES
    return spare[skip : skip + size]
