"""Descent by minimum cuts.

While the laws are held fixed, the best mask maximizes Σ_inside r − log 8 · |Γ|, which a minimum
cut finds exactly. Refitting the laws shortens the description again, and the two alternate.
"""

from collections.abc import Iterator

import numpy as np

from segtools.snakes.contour import PAIR_LENGTHS, outline, smaller_region
from segtools.snakes.grid import Grid
from segtools.snakes.maxflow import minimum_cut

RADIUS = 2
MAX_SWEEPS, MAX_ROUNDS = 30, 100
SETTLED = 0.02  # of the smaller region
RESOLUTION = 4096  # integer capacity of one cell's side
CAPACITIES = np.rint(PAIR_LENGTHS * RESOLUTION).astype(np.int32)


def descend_by_cuts(grid: Grid, tolerance: float, search: bool) -> Iterator[None]:
    """Shorten the description by cuts in a band of cells, and yield after each.

    A sweep frees the cells along the whole contour, then follows it where the band's rim stopped
    it, until a cut gains under `tolerance` nats. With `search`, it also frees the grid's misfits,
    where a part or a hole may open. Sweeps repeat while they move enough to change the laws.
    """
    length = sum(grid.terms())
    for _ in range(MAX_SWEEPS):
        if not smaller_region(grid.mask):
            return
        edge, moved = outline(grid.mask), 0
        seeds = np.flatnonzero(edge | grid.misfits() if search else edge)
        for _ in range(MAX_ROUNDS):
            stopped = [np.empty(0, np.intp)]
            for cells, neighbors in grid.bands(seeds, RADIUS):
                changed = cut_band(grid, cells, neighbors)
                moved += len(changed)
                stopped.append(cells[changed[(neighbors[changed] < -1).any(axis=1)]])
            previous, length = length, sum(grid.terms())
            yield
            seeds = np.sort(np.concatenate(stopped))
            if previous - length < tolerance or not len(seeds):
                break
        if moved <= SETTLED * smaller_region(grid.mask):
            return


def cut_band(grid: Grid, cells: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
    """Give the cells their best labels, all others being held. Returns the nodes that changed."""
    # Past the length of its own outline, more gain cannot change a cell's label.
    excess = np.rint(grid.gains(cells).clip(-3, 3) * RESOLUTION).astype(np.int32)
    held = (neighbors == -3).view(np.int8) - (neighbors == -2).view(np.int8)
    excess += np.einsum("nd,d->n", held, CAPACITIES)
    changed = np.flatnonzero(minimum_cut(neighbors, CAPACITIES, excess) != grid.mask.ravel()[cells])
    grid.flip(cells[changed])
    return changed
