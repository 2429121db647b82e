"""How hard two regions are to tell apart, and how well a snake did."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_count, as_gray, as_mask
from segtools.snakes.criterion import Law
from segtools.snakes.levels import MAX_LEVELS, rank_levels
from segtools.snakes.steps import histogram_distance


def bhattacharyya(first: Law | ArrayLike, second: Law | ArrayLike) -> float:
    """The Bhattacharyya distance B = −log ∫ √(P₁ P₂): 0 for equal laws, infinite if disjoint.

    Takes two laws of one family, for which it is exact, or two histograms with the same bins.
    """
    if isinstance(first, Law) and isinstance(second, type(first)):
        return first.distance(second)
    if isinstance(first, Law) or isinstance(second, Law):
        raise ValueError(
            f"There is no closed form for {first!r} against {second!r}. Pass two histograms, "
            "such as each law's density at the same evenly spaced values."
        )
    p, q = _as_histogram(first), _as_histogram(second)
    if p.shape != q.shape:
        raise ValueError(f"The histograms must have the same bins, not {p.shape} and {q.shape}.")
    return histogram_distance(p, q)


def region_distance(image: ArrayLike, mask: ArrayLike, *, bins: int = 32) -> float:
    """B between the histograms inside and outside `mask`, over `bins` equally full bins.

    Too many bins for the pixels overstate B, and too few understate it.
    """
    levels = rank_levels(as_gray(image))
    inside = as_mask(mask, levels.index.shape)
    bounds = levels.equal_steps(as_count(bins, "bins", 2, MAX_LEVELS))
    histograms = levels.histograms(inside, 2, bounds)
    if not histograms.any(axis=1).all():
        raise ValueError("B compares two regions, so the mask must be neither empty nor full.")
    return histogram_distance(*histograms)


def anmp(masks: ArrayLike | Iterable[ArrayLike], truth: ArrayLike) -> float:
    """The average number of misclassified pixels, in percent of the true object's area.

    `masks` is one mask, or one for each draw of the noise. An empty mask scores 100. Pixels that
    a masked array hides are left out.
    """
    true = as_mask(truth, None, "truth")
    draws: list[Any] = list(masks) if isinstance(masks, Iterable) else [masks]
    if not draws:
        raise ValueError("There are no masks to score.")
    if np.ndim(draws[0]) == 1:  # those were the rows of a single mask
        draws = [np.ma.stack(draws)]
    shares = []
    for mask in draws:
        wrong = as_mask(mask, true.shape) != true
        known = ~(np.ma.getmaskarray(mask) | np.ma.getmaskarray(np.asanyarray(truth)))
        if not np.any(true & known):
            raise ValueError("ANMP is a share of the true object's area, and the truth is empty.")
        shares.append(np.count_nonzero(wrong & known) / np.count_nonzero(true & known))
    return float(100 * np.mean(shares))


def _as_histogram(histogram: ArrayLike) -> np.ndarray:
    counts = np.asarray(histogram, float)
    if not (counts.ndim and np.isfinite(counts).all() and (counts >= 0).all() and counts.any()):
        raise ValueError("A histogram must hold finite counts, none negative and not all zero.")
    return counts
