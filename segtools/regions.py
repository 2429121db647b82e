"""The regions that stand out from their own surroundings, chosen from the component tree.

Lower a threshold through all gray levels. The connected regions that appear on the way nest, and
so form a tree (Salembier, Oliveras and Garrido, IEEE Transactions on Image Processing 7(4), 1998).
"""

from dataclasses import dataclass

import numpy as np

from segtools.fast.trees import components

BLUR = 0.8  # a standard deviation, in pixels
EVIDENCE = 2  # the least of area / perimeter × (edge - 1). Noise stays below it


@dataclass(frozen=True, eq=False)
class Regions:
    """Bright regions that do not overlap. From `nodes` on, entry i describes label i + 1."""

    labels: np.ndarray
    nodes: np.ndarray  # its index among the tree's candidates
    area: np.ndarray
    edge: np.ndarray
    low: np.ndarray  # the level of the surroundings
    height: np.ndarray  # the region's mean, above that


class ComponentTree:
    """The candidates: all regions above any threshold whose outline is steeper than noise makes it.

    `gray` is finite, and has any number of axes. Only its `valid` pixels take part. `clutter` is
    the slope that is found anywhere: it is told from the lowest `share` of them, and is at least
    `rounding`.

    Each candidate has an `area`, a `width` (a disk's diameter, from area / perimeter), and an
    `edge` (the slope on its outline, over the clutter).
    """

    def __init__(
        self,
        gray: np.ndarray,
        valid: np.ndarray,
        rounding: float,
        share: float = 0.5,
        blur: float = BLUR,
    ) -> None:
        self.smooth, self.valid = blurred(gray, blur), valid
        self.slope = np.maximum(_slope(self.smooth), max(rounding, np.ptp(self.smooth) / 6e4) or 1)
        sample = self.slope[valid] if valid.any() else np.ones(1)
        rank = int(share * len(sample))
        # The slopes of noise follow Rayleigh's law. This makes any quantile of them their median.
        self.clutter = float(np.sort(sample)[rank] / np.sqrt(-np.log2(1 - share)))

        nodes, parents, is_whole, (area, length, logs) = self._grow()
        # A geometric mean, so that an outline with one weak side is weak.
        edge = np.exp(logs * is_whole / length.clip(1))
        thickness = np.minimum(area, len(sample) - area) / length.clip(1)  # or that of all the rest
        kept = np.flatnonzero((edge - 1) * thickness > EVIDENCE)
        self.area, self.edge = area[kept], edge[kept]
        self.width = 2.5 * gray.ndim * self.area / length[kept]  # a staircase is a quarter longer

        numbers = np.zeros(len(parents), np.int32)
        numbers[kept] = np.arange(1, len(kept) + 1)
        components.inherit(parents, numbers)
        self.smallest = numbers.take(nodes)  # 1 + the smallest candidate that holds each pixel
        self._parents = numbers[np.append(0, parents[kept])]

    def _grow(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each pixel's node. Each node's parent, whether it is a whole region, and its sums."""
        levels = ((self.smooth - self.smooth.min()) / self.clutter + 1).astype(np.uint16)
        levels = framed(levels * self.valid)
        steps = tuple(sign * stride // 2 for stride in levels.strides for sign in (-1, 1))
        flat = levels.ravel()
        order = np.argsort(~flat, kind="stable")[: np.count_nonzero(flat)]
        nodes, parents, roots = (np.zeros(flat.size, np.int32) for _ in range(3))
        parents = parents[: components.grow_tree(flat, order, steps, nodes, parents, roots)]
        del order, roots
        sums, node_levels = np.zeros((len(parents), 3)), np.zeros(len(parents), np.uint16)
        logs = framed(np.log(self.slope / self.clutter)).ravel()
        components.add_sides(flat, steps, nodes, logs, sums)
        components.add_to_ancestors(parents, sums)
        node_levels[nodes] = flat
        is_whole = node_levels > node_levels[parents]
        return unframed(nodes.reshape(levels.shape)), parents, is_whole, sums.T

    def totals(self, sums: np.ndarray) -> np.ndarray:
        """From a row of sums for each number in `smallest`, to one for each whole candidate."""
        components.add_to_ancestors(self._parents, sums)
        return sums[1:]

    def best(self, gains: np.ndarray) -> Regions:
        """The candidates that have the largest total gain, of all sets that do not overlap."""
        owners = np.zeros(len(self._parents), np.int32)
        components.choose(self._parents, np.append(0, gains), np.zeros(len(owners)), owners)
        is_chosen = owners[1:] == np.arange(1, len(owners))
        labels = np.append(0, is_chosen.cumsum()).astype(np.int32)[owners].take(self.smallest)
        rim = (labels > 0) & around(np.maximum, self.valid & (labels == 0))
        low = means(labels, around(np.minimum, around(np.minimum, self.smooth)), rim)
        height = np.maximum(means(labels, self.smooth, labels > 0) - low, self.clutter)
        nodes = np.flatnonzero(is_chosen)
        return Regions(labels, nodes, self.area[nodes], self.edge[nodes], low, height)


def means(labels: np.ndarray, values: np.ndarray, where: np.ndarray) -> np.ndarray:
    """For each label from 1 on, the mean of the values at those of its pixels that are `where`."""
    where = np.flatnonzero(where)
    owners, count = labels.take(where).astype(np.intp), labels.max() + 1
    totals = np.bincount(owners, values.take(where), count)
    return totals[1:] / np.bincount(owners, None, count)[1:].clip(1)


def maxima(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each label from 0 on, the greatest of its values, or 0."""
    tops = np.zeros(labels.max(initial=0) + 1, values.dtype)
    np.maximum.at(tops, labels, values)
    return tops


def quantile(values: np.ndarray, weights: np.ndarray, share: float = 0.5) -> float:
    """The value below which lies that share of the weight, interpolated, or 1 if none."""
    order = np.argsort(values)
    below = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(share * weights.sum(), below, values[order])) if len(values) else 1


def around(combine: np.ufunc, values: np.ndarray) -> np.ndarray:
    """The minimum or maximum of each 3 × 3 window. SciPy's filters take ten times as long."""
    for axis in range(values.ndim):
        old, values = values.swapaxes(0, axis), values.copy()
        new = values.swapaxes(0, axis)
        combine(new[1:], old[:-1], out=new[1:])
        combine(new[:-1], old[1:], out=new[:-1])
    return values


def blurred(gray: np.ndarray, sigma: float) -> np.ndarray:
    """A float32 copy, blurred by three weights along each axis. `sigma` is at most 0.8."""
    smooth = np.array(gray, np.float32, order="C")
    for axis in range(gray.ndim):
        along = smooth.swapaxes(0, axis)
        flow = (along[1:] - along[:-1]) * np.float32(sigma**2 / 2)
        along[:-1] += flow
        along[1:] -= flow
    return smooth


def framed(values: np.ndarray) -> np.ndarray:
    """Within a frame of zeros, one pixel wide."""
    larger = np.zeros([side + 2 for side in values.shape], values.dtype)
    unframed(larger)[...] = values
    return larger


def unframed(values: np.ndarray) -> np.ndarray:
    return values[(slice(1, -1),) * values.ndim]


def _slope(gray: np.ndarray) -> np.ndarray:
    axes = [axis for axis, side in enumerate(gray.shape) if side > 1]
    return np.sqrt(sum((np.gradient(gray, axis=axis) ** 2 for axis in axes), np.zeros_like(gray)))
