"""Telling touching objects apart: flood from every peak, then merge what is one object."""

import itertools

import numpy as np
from scipy import ndimage

from segtools.fast.trees.basins import flood, lower_distances, merge
from segtools.objects.ellipses import MISFIT, ball_volume, fit, moments
from segtools.regions import Regions, around, framed, means_and_maxima, unframed

NECK = 0.2  # a saddle that lies this share below a peak is enough to make it an object


def with_round_holes(regions: Regions, widest: float) -> np.ndarray:
    """Labels in which each ring owns its inside. The gaps in a clump, which are pointed, stay."""
    labels = regions.labels
    holes, count = ndimage.label(~framed(labels > 0))
    if count == 1:  # the first is outside
        return labels
    holes = (unframed(holes) - 1).clip(0)
    sums = moments(holes)[1:]
    hosts = means_and_maxima(holes, around(np.maximum, labels))[1].astype(np.int32)
    # Blur rounds off a small gap, so the smaller a hole is for its region, the rounder it must be.
    is_round = (1 - fit(sums, labels.ndim)) ** 2 < sums[:, 0] / regions.area[hosts - 1] / 4
    hosts *= is_round & (sums[:, 0] < ball_volume(widest, labels.ndim))
    return labels + np.insert(hosts, 0, 0).take(holes)


def distance_to_background(mask: np.ndarray) -> np.ndarray:
    """By steps between neighbors. That errs by up to 13%, and is ten times as fast as SciPy's."""
    distance = np.where(framed(~mask), np.float32(0), np.float32(max(mask.shape)))
    pixels, (steps, lengths) = np.flatnonzero(framed(mask)), _neighbors(distance)
    before = steps < 0
    lower_distances(pixels, steps[before], lengths[before], distance.ravel())
    lower_distances(pixels[::-1].copy(), -steps[before], lengths[before], distance.ravel())
    return unframed(distance).copy()


def split_at_necks(relief: np.ndarray, diameter: float) -> tuple[np.ndarray, ...]:
    """The watershed's basins, the objects that they merge into, and those objects' moments.

    A basin joins a higher neighbor unless there is evidence against it: a deep neck between them,
    a union that fits an ellipse worse than they do apart, or one that is over the usual `diameter`.
    """
    basins, pairs, saddles = _watershed(relief)
    sums, tops = moments(basins), np.append(0, means_and_maxima(basins, relief)[1])
    owners, usual = np.arange(len(sums)), float(ball_volume(diameter, relief.ndim))
    merge(pairs, saddles, tops, sums, relief.ndim, (NECK, 1 / MISFIT, usual), owners)
    kept, numbers = np.unique(owners, return_inverse=True)
    return basins, numbers.astype(np.int32)[basins], sums[kept[1:]]


def _watershed(relief: np.ndarray) -> tuple[np.ndarray, ...]:
    """The basins, the pairs that touch, and how high. Highest come first."""
    relief = framed(relief)
    flat = relief.ravel()
    order = np.flatnonzero(flat > 0)
    order = order[np.argsort(-flat[order])]
    basins, across = np.zeros(flat.size, np.int32), np.zeros(flat.size, np.int32)
    flood(flat, order, _neighbors(relief)[0], basins, across)
    saddles = order[across[order] > 0]
    pairs = np.stack([basins[saddles], across[saddles]])
    del order, across
    return unframed(basins.reshape(relief.shape)).copy(), pairs, flat[saddles]


def _neighbors(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The steps to all that touch an entry of the flattened array, and their lengths."""
    ways = np.array([way for way in itertools.product((-1, 0, 1), repeat=values.ndim) if any(way)])
    return ways @ values.strides // values.itemsize, np.sqrt(np.sum(ways**2, 1, np.float32))
