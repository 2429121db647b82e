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
    sigmas = _blurs(model, sums[used])
    finest = sigmas.max(axis=1).min()  # at which some region stands out from all the others
    cell = max(least_cell, int(finest))
    codes = code_table(model, sums[used])
    edges = np.append(np.arange(0, shape[1], cell), shape[1])
    costs = np.add.reduceat(np.diff(codes[..., edges]), np.arange(0, shape[0], cell), axis=1)
    del codes
    if len(used) == 2:
        return trace(used[(_smooth(costs, finest / cell)[0] < 0).astype(int)], shape, cell)
    winners = _tournament(costs, np.maximum(sigmas, finest) / cell)
    votes = winners == np.arange(len(used))[:, None, None]
    # Blurred, the edge between dark and bright looks like a strip of gray. Outvote it.
    labels = _smooth(votes.astype(np.float32), 2 * finest / cell).argmax(axis=0)
    return trace(used[labels], shape, cell)


def _tournament(costs: np.ndarray, sigmas: np.ndarray) -> np.ndarray:
    """The region that beats most others in each cell, each pair under its own blur.

    One blur for all would have to suit the two most alike, and wipe out the rest's detail.
    """
    wins = np.zeros((len(sigmas), *costs.shape[1:]), np.uint8)
    octaves = np.rint(np.log2(sigmas / sigmas.min()))
    for octave in np.unique(octaves):
        smooth = [0, *_smooth(costs, sigmas.min() * 2**octave)]
        for u, v in np.argwhere(np.triu(octaves == octave, 1)):
            better = smooth[v] < smooth[u]
            wins[v] += better
            wins[u] += ~better
    return wins.argmax(axis=0)


def _smooth(planes: np.ndarray, sigma: float) -> np.ndarray:
    return ndimage.gaussian_filter(planes, (0, sigma, sigma), truncate=3)


def _blurs(model: Model, sums: np.ndarray) -> np.ndarray:
    """The σ that tells each pair of laws apart, as a matrix with zeros on its diagonal.

    With a symmetric Kullback–Leibler divergence J, the log-likelihood ratio of a pixel is ±J/2
    with a variance of about J, and a Gaussian blur averages 4πσ² pixels. Noise should then
    reach the threshold in only a few places of the whole image.
    """
    mean_costs = sums / region_sizes(model.code, sums)[:, None] @ model.costs(sums).T
    excess = mean_costs - mean_costs.diagonal()[:, None]
    divergences = np.maximum(excess + excess.T, 1e-9)
    clearance = math.sqrt(2 * math.log(max(model.data.size / model.code.area, 100) / 3))
    sigmas = np.minimum(
        clearance / np.sqrt(np.pi * divergences), WIDEST_BLUR * model.code.area**0.5
    )
    np.fill_diagonal(sigmas, 0)
    return sigmas
