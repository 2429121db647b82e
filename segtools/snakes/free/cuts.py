"""Move a free contour by minimum cuts.

While the laws are fixed, the best mask maximizes Σ_inside r − log 8 · |Γ|. Within a band along the
contour, a minimum cut finds it exactly.
"""

from collections.abc import Iterator

import numpy as np

from segtools.fast.snakes.maxflow import minimum_cut
from segtools.snakes.free.grid import Grid
from segtools.snakes.masks import PAIR_LENGTHS

RADIUS = 2


def move_by_cuts(grid: Grid) -> Iterator[None]:
    """Cut along the whole contour, and again wherever the band's rim stopped it."""
    seeds = grid.contour()
    while len(seeds):
        moved, stopped = zip(*(cut(grid, band) for band in grid.bands(seeds, RADIUS)), strict=True)
        if any(moved):
            yield
        seeds = np.sort(np.concatenate(stopped))


def cut(grid: Grid, band: np.ndarray) -> tuple[int, np.ndarray]:
    """Give a band its best labels. Returns how many pixels moved, and those of them on its rim."""
    before = grid.sides[band]
    # Evidence that outweighs all of a pixel's neighbors decides its label without a cut.
    is_certain = np.abs(grid.gains[band]) > PAIR_LENGTHS.sum()
    certain, doubtful = band[is_certain], band[~is_certain]
    grid.assign(certain, grid.gains[certain] > 0)

    neighbors = grid.neighbors(doubtful)
    nodes = grid.positions(neighbors, doubtful)
    held = grid.sides.take(neighbors) * (nodes < 0)  # each of these pulls to its own side
    gains = grid.gains[doubtful] + np.einsum("d,dn->n", PAIR_LENGTHS, held)
    grid.assign(doubtful, minimum_cut(nodes.T.copy(), PAIR_LENGTHS, gains))

    moved = band[grid.sides[band] != before]
    around = grid.neighbors(moved)
    is_beyond = (grid.positions(around, band) < 0) & (grid.sides.take(around) != 0)
    return len(moved), moved[is_beyond.any(axis=0)]
