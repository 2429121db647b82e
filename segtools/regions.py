"""The regions that stand out from their own surroundings, chosen from the component tree.

Lower a threshold through all gray levels. The connected regions that appear on the way nest, and
so form a tree (Salembier, Oliveras and Garrido, IEEE Transactions on Image Processing 7(4), 1998).
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from segtools.fast.trees.components import add_up, choose, grow_tree

BLUR = 0.8  # a Gaussian's σ, in pixels
EVIDENCE = 2  # the least of area / perimeter × (edge - 1). Noise stays below it


@dataclass(frozen=True, eq=False)
class Regions:
    """Bright regions that do not overlap. From `area` on, entry i describes label i + 1."""

    smooth: np.ndarray  # the image as it was thresholded
    labels: np.ndarray
    area: np.ndarray
    edge: np.ndarray  # the slope on the outline, as a multiple of the image's median slope
    low: np.ndarray  # the level of the surroundings
    height: np.ndarray  # the region's mean, above that

    def relative_height(self, keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mask of the regions to `keep`, and the image in the units of the nearest of them.

        There, the region's mean is 1 and its surroundings are 0.
        """
        mask = np.r_[False, keep][self.labels]
        if not mask.any():
            return mask, np.zeros_like(self.smooth)
        closest = ndimage.distance_transform_edt(~mask, None, False, return_indices=True)
        nearest = self.labels[tuple(closest)] - 1
        return mask, (self.smooth - self.low[nearest]) / self.height[nearest]


def bright_regions(
    gray: np.ndarray, valid: np.ndarray | None = None, rounding: float = 0, largest: float = 1
) -> Regions:
    """Of all regions above any threshold, those with the largest total of area × edge².

    `gray` is finite, and has any number of axes. Only its `valid` pixels take part. A slope below
    `rounding` is not told from none. No region covers more than the share `largest` of the pixels.
    """
    valid = np.ones(gray.shape, bool) if valid is None else valid
    smooth = ndimage.gaussian_filter(np.asarray(gray, np.float32), BLUR)
    bottom, span = smooth.min(), float(np.ptp(smooth))
    axes = [axis for axis, side in enumerate(gray.shape) if side > 1]
    squares = sum((np.gradient(smooth, axis=axis) ** 2 for axis in axes), np.zeros_like(smooth))
    slope = np.maximum(np.sqrt(squares), max(rounding, span / 65_000) or 1)
    clutter = float(np.median(slope[valid])) if valid.any() else 1

    levels = np.pad(((smooth - bottom) / clutter + 1).astype(np.uint16) * valid, 1)
    steps = np.outer(levels.strides, [-1, 1]).ravel() // levels.itemsize
    flat = levels.ravel()
    order = np.argsort(~flat, kind="stable")[: np.count_nonzero(flat)]
    nodes, parents, roots = np.zeros((3, flat.size), np.int32)
    parents = parents[: grow_tree(flat, order, steps, nodes, parents, roots)]
    sums = np.zeros((len(parents), 4))
    fields = (np.pad(each, 1).ravel() for each in (smooth, np.log(slope / clutter)))
    add_up(flat, steps, nodes, parents, *fields, sums)
    node_levels = np.zeros(len(parents), np.uint16)
    node_levels[nodes] = flat

    area, total, length, logs = sums.T
    is_region = (node_levels > node_levels[parents]) & (length > 0)
    length = length.clip(1)
    # A geometric mean, so that an outline with one weak side is weak.
    edge = np.exp(logs * is_region / length)
    width = np.minimum(area, len(order) - area) / length  # of the region, or of all the rest
    is_region &= ((edge - 1) * width > EVIDENCE) & (area <= largest * len(order))
    owners = np.zeros(len(parents), np.int32)
    choose(parents, area * edge**2 * is_region, np.zeros(len(parents)), owners)
    chosen, numbers = np.unique(owners, return_inverse=True)
    chosen = chosen[1:]
    labels = numbers.astype(np.int32)[nodes].reshape(levels.shape)[(slice(1, -1),) * gray.ndim]

    rim = (labels > 0) & ndimage.binary_dilation(valid & (labels == 0))
    floors = np.bincount(labels[rim], ndimage.minimum_filter(smooth, 5)[rim])[1:]
    low = floors / np.bincount(labels[rim])[1:]
    height = np.maximum(total[chosen] / area[chosen] - low, clutter)
    return Regions(smooth, labels, area[chosen], edge[chosen], low, height)
