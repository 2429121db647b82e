"""Telling touching objects apart: flood from every peak, then merge what is one object."""

import itertools

import numpy as np
from scipy import ndimage

from segtools.fast.trees.basins import flood, lower_distances
from segtools.objects.ellipses import MISFIT, ball_volume, ellipse_area, fit, moments
from segtools.regions import Regions, around, framed, maxima, unframed

NECK = 0.2  # a saddle that lies this share below a peak is enough to make it an object


def with_round_holes(regions: Regions, widest: float) -> np.ndarray:
    """Labels in which each ring owns its inside. The gaps in a clump, which are pointed, stay."""
    labels = regions.labels
    holes = (unframed(ndimage.label(~framed(labels > 0))[0]) - 1).clip(0)  # the first is outside
    sums, inside = moments(holes)[1:], holes > 0
    hosts = maxima(holes[inside], around(np.maximum, labels)[inside])
    # Blur rounds off a small gap, so the smaller a hole is for its region, the rounder it must be.
    is_round = (1 - fit(sums, labels.ndim)) ** 2 < sums[:, 0] / regions.area[hosts[1:] - 1] / 4
    hosts[1:] *= is_round & (sums[:, 0] < ball_volume(widest, labels.ndim))
    return labels + hosts.take(holes)


def distance_to_background(mask: np.ndarray) -> np.ndarray:
    """As SciPy's `distance_transform_edt`, with no time spent on the background."""
    squares = framed(mask * np.float32(max(mask.shape) ** 2) + 1) - 1
    pixels = np.flatnonzero(squares > 0)
    for stride in squares.strides:
        lower_distances(squares.flatten(), pixels, stride // squares.itemsize, squares.ravel())
    return np.sqrt(unframed(squares))


def split_at_necks(relief: np.ndarray, diameter: float) -> tuple[np.ndarray, np.ndarray]:
    """The watershed's basins, one for each peak, and the objects that they merge into.

    A basin joins a higher neighbor unless there is evidence against it: a deep neck between them,
    a union that fits an ellipse worse than they do apart, or one that is too large.
    """
    basins, tops, pairs, saddles = _watershed(relief)
    owners, sums, ndim = np.arange(len(tops)), moments(basins), relief.ndim
    while True:
        higher, lower = np.sort(owners[pairs], axis=0)
        best = np.sort(np.unique(higher * len(tops) + lower, return_index=True)[1])
        best = best[higher[best] != lower[best]]  # the highest saddle between each two neighbors
        pairs, saddles, higher, lower = pairs[:, best], saddles[best], higher[best], lower[best]

        union = sums[higher] + sums[lower]
        apart = ellipse_area(sums[higher], ndim) + ellipse_area(sums[lower], ndim)
        neck = 1 - saddles / tops[lower]
        misfit = (ellipse_area(union, ndim) - apart) / union[:, 0]
        excess = np.log(np.minimum(union[:, 0] / ball_volume(diameter, ndim), 1.5))
        joins = np.flatnonzero(neck / NECK + MISFIT * misfit + excess < 1)
        if len(joins) == 0:
            return basins, np.unique(owners, return_inverse=True)[1].astype(np.int32).take(basins)

        # Each basin joins one neighbor, and waits if that one is itself about to join another.
        joins = joins[np.unique(lower[joins], return_index=True)[1]]
        joins = joins[~np.isin(higher[joins], lower[joins], kind="table")]
        np.add.at(sums, higher[joins], sums[lower[joins]])
        parents = np.arange(len(tops))
        parents[lower[joins]] = higher[joins]
        owners = parents[owners]


def _watershed(relief: np.ndarray) -> tuple[np.ndarray, ...]:
    """The basins, their peaks' heights, the pairs that touch, and how high. Highest come first."""
    relief = framed(relief)
    flat, strides = relief.ravel(), np.floor_divide(relief.strides, relief.itemsize)
    steps = [step for step in itertools.product((-1, 0, 1), repeat=relief.ndim) if any(step)]
    order = np.flatnonzero(flat > 0)
    order = order[np.argsort(-flat[order])]
    basins, across = np.zeros(flat.size, np.int32), np.zeros(flat.size, np.int32)
    flood(flat, order, steps @ strides, basins, across)
    tops, saddles = maxima(basins[order], flat[order]), order[across[order] > 0]
    pairs = np.stack([basins[saddles], across[saddles]])
    return unframed(basins.reshape(relief.shape)), tops, pairs, flat[saddles]
