"""The regions that stand out from their own surroundings, chosen from the component tree.

Lower a threshold through all gray levels. The connected regions that appear on the way nest, and
so form a tree (Salembier, Oliveras and Garrido, IEEE Transactions on Image Processing 7(4), 1998).
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segtools.fast.trees import basins, components

BLUR = 0.8  # a standard deviation, in pixels
EVIDENCE = 2  # the least of area / perimeter × (edge - 1). Noise stays below it


@dataclass(frozen=True, eq=False)
class Regions:
    """Candidates that do not overlap. From `area` on, entry i describes label i + 1."""

    tree: "ComponentTree"
    labels: np.ndarray
    area: np.ndarray
    width: np.ndarray
    edge: np.ndarray

    @cached_property
    def low(self) -> np.ndarray:
        """The level of the surroundings."""
        lowest = around(np.minimum, around(np.minimum, self.tree.smooth))
        return outline_sums(self.labels > 0, self.tree.valid, self.labels, lowest)[1]

    @cached_property
    def height(self) -> np.ndarray:
        """The region's mean, above that."""
        means = means_and_maxima(self.labels, self.tree.smooth)[0]
        return np.maximum(means - self.low, self.tree.clutter)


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
        above = self.smooth - self.smooth.min()
        slope = np.maximum(slopes(self.smooth), max(rounding, above.max() / 6e4) or 1)
        sample = np.sort(slope[valid] if valid.any() else np.ones(1))
        # The slopes of noise follow Rayleigh's law. This makes any quantile of them their median.
        self.clutter = float(sample[int(share * len(sample))] / np.sqrt(-np.log2(1 - share)))
        self.log_slope = np.log(slope / self.clutter)
        levels = (above / self.clutter + 1).astype(np.uint16) * valid
        del above, slope

        self._nodes, self._parents, is_whole = _grow(framed(levels))
        sums = _side_sums(levels, self._nodes, self.log_slope)
        components.add_to_ancestors(self._parents, sums)
        area, length = sums[:, 0], sums[:, 1].clip(1)
        # A geometric mean, so that an outline with one weak side is weak.
        edge = np.exp(sums[:, 2] * is_whole / length)
        thickness = np.minimum(area, len(sample) - area) / length  # or that of all the rest
        self._kept = kept = np.flatnonzero((edge - 1) * thickness > EVIDENCE)
        self.area, self.edge = area[kept], edge[kept]
        self.width = 2.5 * gray.ndim * self.area / length[kept]  # a staircase is a quarter longer

    def best(self, gains: np.ndarray) -> Regions:
        """The candidates that have the largest total gain, of all sets that do not overlap."""
        by_node, within = np.zeros((2, len(self._parents)))
        by_node[self._kept] = gains
        owners, numbers = np.zeros((2, len(by_node)), np.int32)
        components.choose(self._parents, by_node, within, owners)
        chosen = np.flatnonzero(owners[self._kept] == self._kept)
        numbers[self._kept[chosen]] = np.arange(1, len(chosen) + 1)
        labels = numbers[owners].take(self._nodes)
        return Regions(self, labels, self.area[chosen], self.width[chosen], self.edge[chosen])


def _grow(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's node, each node's parent, and whether the node is a whole region."""
    flat = levels.ravel()
    order = np.argsort(~flat, kind="stable")[: np.count_nonzero(flat)]
    nodes, parents = np.zeros(flat.size, np.int32), np.zeros(flat.size, np.int32)
    parents = parents[: components.grow_tree(flat, order, _steps(levels), nodes, parents)].copy()
    node_levels = np.zeros(len(parents), np.uint16)
    node_levels[nodes] = flat
    return unframed(nodes.reshape(levels.shape)), parents, node_levels > node_levels[parents]


def outline_sums(
    mask: np.ndarray, valid: np.ndarray, labels: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each label from 1 on, the length of the mask's outline on it, and its mean value."""
    _, length, total = _side_sums(valid + mask.view(np.uint8), labels, values)[1:].T
    return length, total / length.clip(1)


def _side_sums(levels: np.ndarray, labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    levels, sums = framed(levels.astype(np.uint16, copy=False)), np.zeros((labels.max() + 1, 3))
    flat = (each.ravel() for each in (framed(labels), framed(values)))
    components.add_sides(levels.ravel(), _steps(levels), *flat, sums)
    return sums


def means_and_maxima(labels: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the values on each label from 1 on. A maximum is at least 0."""
    sums = np.zeros((labels.max() + 1, 3))
    basins.add_values(labels.ravel(), values.astype(np.float32, copy=False).ravel(), sums)
    return sums[1:, 1] / sums[1:, 0].clip(1), sums[1:, 2]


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
    smooth, flow = np.array(gray, np.float32, order="C"), np.empty(gray.shape, np.float32)
    flat, flat_flow = smooth.ravel(), flow.ravel()  # NumPy is three times as fast on one long row
    for axis in range(gray.ndim):
        step = math.prod(gray.shape[axis + 1 :])
        np.subtract(flat[step:], flat[:-step], out=flat_flow[:-step])
        flow.swapaxes(0, axis)[-1] = 0
        flow *= np.float32(sigma**2 / 2)
        smooth += flow
        flat[step:] -= flat_flow[:-step]
    return smooth


def framed(values: np.ndarray) -> np.ndarray:
    """Within a frame of zeros, one pixel wide."""
    larger = np.zeros([side + 2 for side in values.shape], values.dtype)
    unframed(larger)[...] = values
    return larger


def unframed(values: np.ndarray) -> np.ndarray:
    return values[(slice(1, -1),) * values.ndim]


def _steps(values: np.ndarray) -> tuple[int, ...]:
    """From an entry of the flattened array to those that share a side with it."""
    return tuple(sign * stride // values.itemsize for stride in values.strides for sign in (-1, 1))


def slopes(gray: np.ndarray) -> np.ndarray:
    """The length of `np.gradient`, with fewer copies."""
    squares = np.zeros_like(gray)
    for axis in np.flatnonzero(np.array(gray.shape) > 1):
        along, total = gray.swapaxes(0, axis), squares.swapaxes(0, axis)
        total[1:-1] += np.square(along[2:] - along[:-2])
        total[[0, -1]] += np.square(2 * (along[[1, -1]] - along[[0, -2]]))
    return np.sqrt(squares, out=squares) / 2
