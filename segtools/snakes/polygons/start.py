"""From a rough guess at the regions to a first graph that has their topology.

Edits move outlines and remove them, but never create one. So the first graph is traced from a
labeling of the whole image by the laws of the guess.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import ndimage

from segtools.snakes.laws import Model
from segtools.snakes.polygons.tables import SumTable, code_table, region_sizes, region_sums
from segtools.snakes.polygons.tracing import trace

WIDEST_BLUR = 4.0  # pixels, or samples where the noise is correlated
COARSE_CELLS = 96
MAX_ROUNDS = 12


def first_graph(
    model: Model, table: SumTable, sums: np.ndarray, tick: Callable[[], None]
) -> np.ndarray:
    """Label by the laws of `sums` and refit the laws until they settle, then trace finely."""
    pixels = model.data.size
    coarse = math.ceil(math.sqrt(pixels) / COARSE_CELLS)
    for _ in range(MAX_ROUNDS):
        before = sums
        sums = region_sums(_relabel(model, sums, coarse), table, len(sums))
        tick()
        if (
            np.abs(region_sizes(model.code, sums) - region_sizes(model.code, before)).max()
            <= region_sizes(model.code, sums).min() / 50
        ):
            break
    return _relabel(model, sums, math.ceil(pixels**0.25 / 16))


def _relabel(model: Model, sums: np.ndarray, least_cell: int) -> np.ndarray:
    """Give each cell to the region whose law codes its surroundings most briefly."""
    used = np.flatnonzero(region_sizes(model.code, sums))
    shape = model.data.shape
    if len(used) == 1:
        return trace(used[:, None], shape, max(shape))
    sigma = _blur(model, sums[used])
    cell = max(least_cell, int(sigma))
    codes = code_table(model, sums[used])
    edges = np.append(np.arange(0, shape[1], cell), shape[1])
    costs = np.add.reduceat(np.diff(codes[..., edges]), np.arange(0, shape[0], cell), axis=1)
    costs = _smooth(costs, sigma / cell)
    labels = np.where(costs.min(axis=0) < 0, costs.argmin(axis=0) + 1, 0)
    if len(used) > 2:
        # Blurred, the edge between dark and bright looks like a strip of gray. Outvote it.
        votes = labels == np.arange(len(used))[:, None, None]
        labels = _smooth(votes.astype(np.float32), 2 * sigma / cell).argmax(axis=0)
    return trace(used[labels], shape, cell)


def _smooth(planes: np.ndarray, sigma: float) -> np.ndarray:
    return ndimage.gaussian_filter(planes, (0, sigma, sigma), truncate=3)


def _blur(model: Model, sums: np.ndarray) -> float:
    """The σ that tells the two most alike laws apart.

    With a symmetric Kullback–Leibler divergence J, the log-likelihood ratio of a pixel is ±J/2
    with a variance of about J, and a Gaussian blur averages 4πσ² pixels. Noise should then
    reach the threshold in only a few places of the whole image.
    """
    mean_costs = sums / region_sizes(model.code, sums)[:, None] @ model.costs(sums).T
    excess = mean_costs - mean_costs.diagonal()[:, None]
    divergence = (excess + excess.T)[np.triu_indices(len(sums), 1)].min()
    clearance = math.sqrt(2 * math.log(max(model.data.size / model.code.area, 100) / 3))
    sigma = clearance / math.sqrt(math.pi * max(divergence, 1e-9))
    return min(sigma, WIDEST_BLUR * math.sqrt(model.code.area))
