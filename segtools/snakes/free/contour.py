"""The free contour: a mask, with Δ_C = log 8 for each pixel of its outline's length."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segtools.snakes.free.cuts import move_by_cuts
from segtools.snakes.free.grid import Grid
from segtools.snakes.free.level_set import move_by_level_set
from segtools.snakes.masks import boundary_length
from segtools.snakes.polygons.tracing import trace

LOG_8 = math.log(8)
METHODS = {"cuts": move_by_cuts, "level_set": move_by_level_set}
DOUBTFUL = 1.5  # r, in units of the price of a pixel of contour


@dataclass(frozen=True, eq=False)
class FreeContour:
    """Two regions of any topology. The mask is packed, since a history holds many."""

    bits: np.ndarray
    shape: tuple[int, ...]
    price: float  # nats per pixel of length
    method: str

    @classmethod
    def around(cls, labels: np.ndarray, price: float, method: str) -> "FreeContour":
        return cls(np.packbits(labels), labels.shape, price, method)

    @cached_property
    def length(self) -> float:
        return self.price * boundary_length(self.labels())

    @property
    def position_length(self) -> float:
        return math.log(math.prod(self.shape))

    @property
    def graph(self) -> np.ndarray:
        return trace(self.labels(), self.shape)

    def labels(self) -> np.ndarray:
        return np.unpackbits(self.bits, count=math.prod(self.shape)).reshape(self.shape)

    def moves(self, evidence: np.ndarray) -> Iterator[tuple[str, "FreeContour"]]:
        grid = Grid(self.labels(), evidence[0], self.price)
        for _ in METHODS[self.method](grid):
            yield "move the contour", replace(self, bits=np.packbits(grid.mask()))

    def moved_once(self, evidence: np.ndarray) -> "FreeContour":
        return next((contour for _, contour in self.moves(evidence)), self)

    def smoothed(self, evidence: np.ndarray) -> "FreeContour":
        """One round of the level set, on the pixels whose evidence is weak."""
        moved = replace(self, method="level_set").moved_once(evidence)
        is_doubtful = np.abs(evidence[0]) < DOUBTFUL * self.price
        return replace(self, bits=np.packbits(np.where(is_doubtful, moved.labels(), self.labels())))
