"""From a search's parts to objects: which of them count, and where their outlines run."""

import numpy as np

from segtools.objects.edits import keep_only
from segtools.objects.search import Search
from segtools.regions import around, means_and_maxima, quantile
from segtools.resizing import resample, resample_labels

LIKENESS = 0.17  # the least, of a part to the voters, in size, edge and shape together
SOLID = 0.8  # of the voters' solidity. A letter's strokes fill less of it
FLAT = 1.5  # an object whose peak is at most this times its mean has a flat top


def is_object(search: Search, small: float) -> np.ndarray:
    """Whether each part is enough like the `small` and faint voters. A bit of a rim is not."""
    parts = search.parts
    size = np.minimum(parts.diameter * search.step / small, 1)
    faint, strong = (parts.edge / quantile(parts.edge, parts.votes, q) for q in (0.25, 0.75))
    # What outshines the voters, as a scale bar does, must be the rounder.
    edge = np.minimum(faint, 1) / np.maximum(strong, 1) ** (1 - parts.roundness)
    shape = np.where(parts.is_cut, np.cbrt(parts.roundness), parts.roundness)  # the rest is unseen
    is_solid = parts.solidity > SOLID * quantile(parts.solidity, parts.votes)
    return is_solid & (size * edge * shape * parts.region_fit > LIKENESS)


def outlined(search: Search, is_kept: np.ndarray) -> np.ndarray:
    """Labels at full size."""
    inside, parts = _above_their_levels(search), search.parts
    labels = keep_only(parts.labels, np.append(False, is_kept))
    np.copyto(labels, around(np.maximum, labels), where=parts.labels == 0)
    labels = resample_labels(labels, inside.shape, inside.ndim)
    labels *= inside
    is_left = np.append(True, means_and_maxima(labels, inside)[1] > 0)
    return labels if is_left.all() else keep_only(labels, is_left)


def _above_their_levels(search: Search) -> np.ndarray:
    """The pixels of the full image that are above the level of the nearest part's outline."""
    field, parts, shape = search.field, search.parts, search.field.valid.shape
    # A flat object ends at half its height. A dome fades out lower.
    peak = quantile(means_and_maxima(parts.labels, parts.flattened)[1], parts.votes)
    level = min(FLAT / peak ** (2 / field.ndim), 1) ** 3 / 2
    core = around(np.minimum, parts.labels > 0)  # a dark spot in there is no hole
    margin = (np.where(core, 1, parts.flattened) - level) * parts.height
    # The working copy lacks detail and the image is noisy, so the outline follows their mean.
    threshold = resample(search.regions.tree.smooth - 2 * margin, shape)
    return (field.seen(search.view, shape) > threshold) & field.valid
