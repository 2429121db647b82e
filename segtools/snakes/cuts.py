"""Descent by minimum cuts.

While the laws are held fixed, the best mask maximizes Σ_inside r − log 8 · |Γ|, which a minimum
cut finds exactly. Refitting the laws shortens the description again, and the two alternate.
"""

from collections.abc import Iterator

import numpy as np

from segtools.snakes.contour import PAIR_LENGTHS, outline
from segtools.snakes.grid import Grid
from segtools.snakes.maxflow import minimum_cut

RADIUS = 3
MAX_ROUNDS = 200
RESOLUTION = 4096  # integer capacity of one cell's side
CAPACITIES = np.rint(PAIR_LENGTHS * RESOLUTION).astype(np.int32)


def descend_by_cuts(grid: Grid, tolerance: float, search: bool) -> Iterator[None]:
    """Shorten the description until a cut along the whole contour gains under `tolerance` nats.

    Only a band of cells is free in each cut. Between cuts along the whole contour, the band
    follows the places that still move. With `search`, it also visits the grid's misfits, where
    a new part or hole may open. Yields after each round.
    """
    length, moving = sum(grid.terms()), None
    for _ in range(MAX_ROUNDS):
        if not grid.is_divided():
            return
        seeds = outline(grid.mask)
        if moving is not None:
            seeds = moving[seeds.ravel()[moving]]
        else:
            seeds = np.flatnonzero(seeds | grid.misfits() if search else seeds)
        moved = [np.empty(0, np.intp)]
        for cells, neighbors in grid.bands(seeds, RADIUS):
            moved.append(cut_band(grid, cells, neighbors))
        previous, length = length, sum(grid.terms())
        yield
        if previous - length >= tolerance:
            moving = np.sort(np.concatenate(moved))
        elif moving is None:
            return
        else:
            moving = None


def cut_band(grid: Grid, cells: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
    """Give the cells their best labels, all others being held. Returns those that changed."""
    # Past the length of its own outline, more gain cannot change a cell's label.
    excess = np.rint(grid.gains(cells).clip(-3, 3) * RESOLUTION).astype(np.int32)
    held = (neighbors == -3).view(np.int8) - (neighbors == -2).view(np.int8)
    excess += np.einsum("nd,d->n", held, CAPACITIES)
    changed = cells[minimum_cut(neighbors, CAPACITIES, excess) != grid.mask.ravel()[cells]]
    grid.flip(changed)
    return changed
