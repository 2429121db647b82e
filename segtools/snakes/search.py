"""Look all over the image for the pixels that suit each region's law.

A contour only moves along itself, so it never reaches a distant part or opens a hole. Blurring the
evidence does the contour's job roughly, but everywhere at once.
"""

import math

import numpy as np
from scipy import ndimage

from segtools.results import most_probable
from segtools.snakes.criterion import Fit, Model
from segtools.snakes.masks import enlarge, sum_cells
from segtools.snakes.stages import SETTLED

DEVIATIONS = 4.0  # of the blurred evidence from zero: noise then makes few false specks
WIDEST_BLUR = 4.0  # pixels, or samples where the noise is correlated
ROUNDS = 4


def search_everywhere(
    model: Model, labels: np.ndarray, regions: int, rounds: int = ROUNDS
) -> tuple[np.ndarray, int]:
    """Relabel the image by the laws of `labels`, and refit them, until the regions settle.

    Returns the new labels, and the side of the cells on which they are constant.
    """
    fit, side = model.fit(labels, regions), 1
    for _ in range(rounds):
        if np.count_nonzero(fit.sizes) < 2:
            break
        labels, side = _relabel(model, labels, fit)
        before, fit = fit.sizes, model.fit(labels, regions)
        if np.all(np.abs(fit.sizes - before) <= SETTLED * before):
            break
    return labels, side


def _relabel(model: Model, labels: np.ndarray, fit: Fit) -> tuple[np.ndarray, int]:
    """Give each cell to the region whose law codes its surroundings most briefly."""
    evidence = model.evidence(fit)
    sigma = _blur_needed(model, labels, fit, evidence)
    side = max(1, round(1.5 * sigma))
    cells = np.array([sum_cells(plane, side) for plane in evidence])
    del evidence
    blurred = ndimage.gaussian_filter(cells, sigma / side, truncate=3, axes=(1, 2))
    blurred[fit.sizes[1:] == 0] = -np.inf
    best = most_probable(blurred, np.arange(1, len(fit.sizes), dtype=np.uint8))
    return enlarge(best, side, labels.shape), side


def _blur_needed(model: Model, labels: np.ndarray, fit: Fit, evidence: np.ndarray) -> float:
    """The least σ at which some region stands out from all the others.

    Between laws with a symmetric Kullback–Leibler divergence J, a pixel's evidence is ±J/2, with
    a variance of about J. A Gaussian blur averages 4πσ² pixels, which leaves the evidence
    σ √(πJ) standard deviations from zero.
    """
    used = np.flatnonzero(fit.sizes)
    sample = np.s_[:: int(fit.sizes[used].min()) // 2048 | 1]
    region, valid = labels.ravel()[sample], model.levels.valid.ravel()[sample]
    sums = [np.bincount(region, plane.ravel()[sample], len(fit.sizes)) for plane in evidence]
    sizes = np.maximum(np.bincount(region[valid], minlength=len(fit.sizes)), 1)
    means = np.array([0 * sizes, *sums / sizes])[np.ix_(used, used)]  # by law, then by region
    loss = means.diagonal() - means
    np.fill_diagonal(loss, np.inf)
    divergence = max((loss + loss.T).min(axis=1).max(), 1e-9)
    # Correlated noise would call for a blur that hides small parts. Its few false specks do less
    # harm, since the contour removes them, while it never finds a part that was missed here.
    deviations = max(DEVIATIONS / model.area**0.5, DEVIATIONS / 2)
    return min(deviations / math.sqrt(math.pi * divergence), WIDEST_BLUR * model.area**0.5)
