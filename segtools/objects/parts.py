"""Regions, filled and cut at their necks, and how much each part is like an object."""

from dataclasses import dataclass

import numpy as np

from segtools.objects.ellipses import MISFIT, ball_diameter, fit, moments, roundness
from segtools.objects.splitting import distance_to_background, split_at_necks, with_round_holes
from segtools.regions import (
    Regions,
    around,
    framed,
    means_and_maxima,
    outline_sums,
    quantile,
    unframed,
)

BRIGHTNESS = 0.6  # the watershed floods the distance from the background, in radii, + this × height
FAINTEST = 5  # (edge − 1) × diameter for each axis. Noise reaches about this


@dataclass(frozen=True, eq=False)
class Parts:
    """Images on the working grid and, from `diameter` on, entry i for label i + 1."""

    labels: np.ndarray
    flattened: np.ndarray  # each region in its own units: 0 around it, and 1 at its mean
    height: np.ndarray  # that unit, on and beside each region
    distance: np.ndarray
    basins: np.ndarray
    diameter: np.ndarray
    edge: np.ndarray
    roundness: np.ndarray
    solidity: np.ndarray  # the share of it that is well above its surroundings, without any blur
    is_cut: np.ndarray  # by the border
    region_fit: np.ndarray  # of what it was cut from, to an ellipse
    votes: np.ndarray


def cut_into_parts(regions: Regions, samples: np.ndarray, widest: float) -> Parts:
    """Fill the holes up to the `widest`, and split each region at its necks.

    `samples` is the view on the regions' grid, with no blur.
    """
    tree, ndim = regions.tree, regions.labels.ndim
    filled = with_round_holes(regions, widest) * tree.valid
    mask = filled > 0

    nearest = np.where(mask, filled, around(np.maximum, filled))
    height, low = _painted(regions.height, nearest), _painted(regions.low, nearest)
    flattened = (tree.smooth - low) * (nearest > 0) / height.clip(tree.clutter)
    is_high = samples - low > height / 3
    del nearest, low  # on a large image, each takes much memory

    distance = distance_to_background(mask)
    radii, fits = means_and_maxima(filled, distance)[1], fit(moments(filled)[1:], ndim)
    relief = BRIGHTNESS * np.where(filled == regions.labels, flattened.clip(0), 1) * mask
    relief += distance / _painted(radii, filled, 1)
    basins, labels, sums = split_at_necks(relief, 2 * quantile(radii, radii * fits**MISFIT))

    region = means_and_maxima(labels, filled)[1].astype(int) - 1
    del relief, filled
    diameter, shape = ball_diameter(sums[:, 0], ndim), roundness(sums, ndim)
    length, log_slope = outline_sums(mask, tree.valid, labels, tree.log_slope)
    edge, solidity = np.exp(log_slope), means_and_maxima(labels, is_high)[0]
    unseen = ~unframed(around(np.minimum, framed(tree.valid)))
    is_cut = np.bincount(labels[unseen], minlength=len(sums) + 1)[1:] > 0

    # Brightness wins no votes. What counts is a long, sharp, round outline that is its own.
    if ndim == 3:  # a thin stack's first and last planes close every outline
        length = length + np.bincount(labels[[0, -1]].ravel(), minlength=len(sums) + 1)[1:]
    own_share = np.minimum(length * diameter / (2.5 * ndim * sums[:, 0]), 1)
    quality = edge * tree.clutter / regions.height[region] * shape * fits[region] * own_share
    certainty = 1 - 1 / ((edge - 1) * diameter / (FAINTEST * ndim)).clip(1)
    votes = (diameter - 2).clip(0) * quality**2 * certainty  # blur adds 2 pixels
    images = labels, flattened, height, distance, basins
    return Parts(*images, diameter, edge, shape, solidity, is_cut, fits[region], votes)


def _painted(values: np.ndarray, labels: np.ndarray, background: float = 0) -> np.ndarray:
    return np.append(background, values).astype(np.float32).take(labels)
