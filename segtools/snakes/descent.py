"""One descent of the free contour: the three stages, from coarse cells down to pixels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segtools.snakes.contour import contour_length, is_inside_out, smaller_region
from segtools.snakes.cuts import descend_by_cuts
from segtools.snakes.grid import Grid, first_cells
from segtools.snakes.history import PackedMask, SnakeState
from segtools.snakes.laws import Model
from segtools.snakes.level_set import descend_by_level_set, smooth_staircases

METHODS = {"cuts": descend_by_cuts, "level_set": descend_by_level_set}

Path = list[tuple[np.ndarray, int]]  # masks with their cells' side, which lead to a start


class Outcome(NamedTuple):
    history: list[SnakeState]  # its last mask is the object, not the background
    found: bool

    @property
    def mask(self) -> np.ndarray:
        return self.history[-1].mask & self.found


@dataclass(frozen=True, eq=False)
class Descent:
    """What all the descents on one image share."""

    model: Model
    method: str
    weight: float
    one_region: float  # the description length to beat
    pointed: np.ndarray | None  # the user's start
    advance: Callable[[], None]

    def run(self, path: Path, search: bool) -> Outcome:
        """Descend from the end of `path`. With `search`, parts and holes may open anywhere."""
        model = self.model
        history: list[SnakeState] = []

        def record(stage: int, grid: Grid) -> None:
            packed = PackedMask.of(grid.mask, grid.side, model.data.shape)
            state = SnakeState(stage, grid.model.laws(grid.sums), *grid.terms(), packed)
            before = history and (history[-1].stage, history[-1].description_length)
            if before != (stage, state.description_length):
                history.append(state)
            self.advance()

        def fit(stage: int, grid: Grid) -> None:
            tolerance = max(grid.price / 2, grid.terms()[2] / 500)
            for _ in METHODS[self.method](grid, tolerance, search):
                record(stage, grid)

        for mask, side in path:
            record(0, Grid(model, self.weight, mask, side))
        grid = Grid(model, self.weight, *first_cells(*path[-1], model.data.shape))
        fit(1, grid)
        while grid.side > 1:
            grid.refine()
            fit(1, grid)
        final = model.with_best_steps(grid.mask, 2)
        if final is not model:
            grid = Grid(final, self.weight, grid.mask, 1)
            record(2, grid)
            fit(3, grid)
        found = self._pays(grid)
        if found and self.method == "cuts" and model.code.area < 2:  # noise as fine as the pixels
            smooth_staircases(grid)
            if self._pays(grid):
                record(history[-1].stage, grid)
        return Outcome(self._facing_the_object(history), found)

    def _pays(self, grid: Grid) -> bool:
        """Whether two regions are shorter than one, once the object has also said where it is.

        Δ_C leaves out that log N. An object that is mere dust owes it for every pixel, or the
        rarest values of pure noise would pass for one.
        """
        mask = grid.mask
        pixels = smaller_region(mask)
        positions = pixels if pixels < 0.6 * contour_length(mask) else 1
        return pixels > 0 and sum(grid.terms()) + positions * math.log(mask.size) < self.one_region

    def _facing_the_object(self, history: list[SnakeState]) -> list[SnakeState]:
        """Exchange the two regions if the object has ended up outside the mask."""
        mask = history[-1].mask
        if self.pointed is None:
            border = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
            drawn, inside_out = 0, (border.mean(), mask.mean()) > (0.5, 0.5)
        else:
            drawn, inside_out = 1, is_inside_out(mask, self.pointed)
        if not inside_out:
            return history
        return history[:drawn] + [state.inverted() for state in history[drawn:]]
