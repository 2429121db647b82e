"""How hard two regions are to tell apart, and how well a snake did."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_count, as_gray, as_mask
from segtools.snakes.fitted import GammaLaw, GaussianLaw, Law, PoissonLaw, StepLaw
from segtools.snakes.levels import MAX_LEVELS, rank_levels


def bhattacharyya(first: Law | ArrayLike, second: Law | ArrayLike) -> float:
    """The Bhattacharyya distance B = −log ∫ √(P₁ P₂): 0 for equal laws, infinite if disjoint.

    Takes two laws of one family, for which it is exact, or two histograms with the same bins.
    """
    match first, second:
        case GaussianLaw(m1, s1), GaussianLaw(m2, s2):
            spread = s1**2 + s2**2
            return (m1 - m2) ** 2 / (4 * spread) + math.log(spread / (2 * s1 * s2)) / 2
        case GammaLaw(m1, looks), GammaLaw(m2, other_looks) if looks == other_looks:
            return looks * math.log((m1 + m2) / (2 * math.sqrt(m1 * m2)))
        case PoissonLaw(m1, unit), PoissonLaw(m2, other_unit) if unit == other_unit:
            return (math.sqrt(m1) - math.sqrt(m2)) ** 2 / (2 * unit)
        case StepLaw() as a, StepLaw() as b:
            edges = np.union1d(a.edges, b.edges)
            return bhattacharyya(*(law.density(edges[:-1]) * np.diff(edges) for law in (a, b)))
    if isinstance(first, Law) or isinstance(second, Law):
        raise ValueError(
            f"There is no closed form for {first!r} against {second!r}. Pass two histograms, "
            "such as each law's density at the same evenly spaced values."
        )
    p, q = _as_probabilities(first), _as_probabilities(second)
    if p.shape != q.shape:
        raise ValueError(f"The histograms must have the same bins, not {p.shape} and {q.shape}.")
    overlap = float(np.sqrt(p * q).sum())
    return max(0.0, -math.log(overlap)) if overlap else math.inf


def region_distance(image: ArrayLike, mask: ArrayLike, *, bins: int = 32) -> float:
    """B between the histograms inside and outside `mask`, over `bins` equally full bins.

    Too many bins for the pixels overstate B, and too few understate it.
    """
    levels = rank_levels(as_gray(image))
    inside = as_mask(mask, levels.index.shape)
    if inside.all() or not inside.any():
        raise ValueError("B compares two regions, so the mask must be neither empty nor full.")
    bounds = levels.equal_steps(as_count(bins, "bins", 2, MAX_LEVELS))
    return bhattacharyya(*levels.histograms(inside, 2, bounds))


def anmp(masks: ArrayLike | Iterable[ArrayLike], truth: ArrayLike) -> float:
    """The average number of misclassified pixels, in percent of the true object's area.

    `masks` is one mask, or one for each draw of the noise. An empty mask scores 100.
    """
    true = as_mask(truth, None, "truth")
    if not true.any():
        raise ValueError("ANMP is a share of the true object's area, and the truth is empty.")
    draws: list[Any] = list(masks) if isinstance(masks, Iterable) else [masks]
    if not draws:
        raise ValueError("There are no masks to score.")
    if np.ndim(draws[0]) == 1:  # those were the rows of a single mask
        draws = [np.array(draws)]
    wrong = [np.count_nonzero(as_mask(mask, true.shape) != true) for mask in draws]
    return float(100 * np.mean(wrong) / np.count_nonzero(true))


def _as_probabilities(histogram: ArrayLike) -> np.ndarray:
    counts = np.asarray(histogram, float)
    if not (counts.ndim and np.isfinite(counts).all() and (counts >= 0).all() and counts.any()):
        raise ValueError("A histogram must hold finite counts, none negative and not all zero.")
    return counts / counts.sum()
