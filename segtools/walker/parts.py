"""One piece of the fast solver's work: its arrays, and its calls to the kernels.

A small part is a *tile*, and one kernel call handles all the fronts within it. A larger part is a
single front, with its two halves as children.
"""

import numpy as np

from segtools.walker.dissection import BOX, FRONT, LEAF, NODE, dissect
from segtools.walker.fronts import Grid, eliminate, hand_on, substitute
from segtools.walker.lanes import LANES


class Part:
    """A box of the image. It is a tile if it has room for at most `tile` pixels."""

    def __init__(
        self, grid: Grid, n_classes: int, tile: int, box: np.record, parent: "Part | None"
    ) -> None:
        self.grid, self.n_classes, self.tile, self.box = grid, n_classes, tile, box
        u0, u1, v0, v1, top, bottom, left, right, _ = box.item()
        rows, columns = max(bottom - top + 1, 0), max(right - left + 1, 0)
        self.corner, self.shape = (top - 1, left - 1), (rows + 2, columns + 2)  # with the border
        self.sides = max(u1 - u0 + 1, 0), max(v1 - v0 + 1, 0)
        self.most_pixels = min(rows * columns, (self.sides[0] * self.sides[1] + 1) // 2)
        self.is_tile = self.most_pixels <= tile
        # The parent's front leads the lists, as if it were alone in a work array of its own.
        self.outer_front, self.outer_nodes = np.zeros(1, FRONT), np.zeros(0, NODE)
        if parent is not None:
            front = parent.fronts[1]
            self.outer_front["count"], self.outer_front["width"] = front["count"], front["width"]
            self.outer_nodes = parent.nodes[front["start"] :]
        self.children: list[Part] = []
        self.mesh: tuple[np.ndarray, np.record, np.ndarray] | None = None
        self._forget()

    def split(self) -> list["Part"]:
        """Make and return this part's children. A tile has none."""
        boxes = [] if self.is_tile else self._dissect()
        self.children = [Part(self.grid, self.n_classes, self.tile, box, self) for box in boxes]
        return self.children

    def go_up(self, keep: bool) -> None:
        """Remove the part's pixels, and leave the edges among its border for its parent."""
        if self.is_tile:
            self._dissect()
        if len(self.fronts) == 1:  # no unknown pixel
            return
        work, front = self._eliminate(), self.fronts[1].copy()
        skipped = front["pivots"] * front["width"]
        front["at"] = -skipped
        nodes = _copy(self.nodes[: front["start"] + front["count"]])
        self.mesh = work[skipped : front["end"]].copy(), front, nodes
        if self.is_tile and not keep:
            self._forget()

    def go_down(self, probabilities: np.ndarray) -> None:
        """Fill in the part's probabilities from those on its border."""
        if len(self.fronts) == 0:
            self._dissect()
            self._eliminate()
        if len(self.fronts) > 1:
            known = np.zeros(self.n_classes * (self.fronts["width"].max() + LANES), np.float32)
            substitute(self.fronts, self.nodes, self.stars, known, probabilities)
        self._forget()

    def _forget(self) -> None:
        self.fronts, self.nodes = np.empty(0, FRONT), np.empty(0, NODE)
        self.stars = np.empty(0, np.float32)

    def _dissect(self) -> list[np.record]:
        """List the part's fronts and nodes, and return the boxes that are left for children."""
        # Each cut halves a side. Boxes of one depth share no pixel, those that are cut hold more
        # than LEAF, and a pixel has four neighbors. Only the memory that is used gets touched.
        depth = sum(side.bit_length() for side in self.sides)
        given = len(self.outer_nodes)
        if self.is_tile:
            most_fronts = self.most_pixels * (2 + depth // LEAF)
            most_nodes = self.most_pixels * (1 + 4 * depth)
        else:
            most_fronts, most_nodes = 1, max(self.sides) + given
        stack, fronts = np.zeros(depth + 2, BOX), np.empty(1 + most_fronts, FRONT)
        nodes = np.empty(given + most_nodes + LEAF + 1, NODE)
        stack[0], fronts[:1], nodes[:given] = self.box, self.outer_front, self.outer_nodes
        stack["parent"] = 0
        count, waiting = dissect(self.grid[3], self.n_classes, stack, fronts, nodes)
        self.fronts, last = _copy(fronts[:count]), fronts[count - 1]
        self.nodes = _copy(nodes[: last["start"] + last["count"]])
        return list(stack[:waiting])

    def _eliminate(self) -> np.ndarray:
        """Fill `stars`, and return the work array, which starts with the outermost front."""
        fronts, n_classes = self.fronts, self.n_classes
        work = _aligned_zeros(fronts["end"].max() + LANES)
        for child in self.children:
            if child.mesh is not None:
                (weights, front, nodes), child.mesh = child.mesh, None
                hand_on(weights, front, work, fronts[1], nodes, n_classes)
        pivots, columns = fronts["pivots"], fronts["count"] + n_classes
        self.stars = np.empty(pivots @ (2 * columns - pivots - 1) // 2 + LANES, np.float32)
        index = np.zeros(self.shape, np.int32)
        eliminate(fronts, self.nodes, n_classes, self.grid, index, self.corner, work, self.stars)
        return work


def _copy(records: np.ndarray) -> np.ndarray:
    """NumPy copies bytes many times faster than it copies records."""
    return records.view(np.uint8).copy().view(records.dtype)


def _aligned_zeros(size: int) -> np.ndarray:
    """Zeros whose vectors do not straddle cache lines."""
    spare = np.zeros(size + LANES, np.float32)
    skip = -spare.ctypes.data // 4 % LANES
    return spare[skip : skip + size]
