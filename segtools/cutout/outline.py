"""Sharpen a small segmentation: enlarge it, and walk again near its outline."""

from functools import partial

import numpy as np
from scipy import ndimage

from segtools.cutout.graph import PixelGraph, drop_islands
from segtools.fast.cutout.pyramid import Pyramid
from segtools.fast.cutout.tiles import Window, near_outline, solve_by_tiles, tiles
from segtools.fast.progress import progress
from segtools.resizing import resample_labels
from segtools.walker.segment import most_probable

# Pixels this close to another label are decided anew.
BAND = 5
# The band is equally wide in any window, so its walker stops as it would in this many pixels.
TRUSTING_AREA = 15_000


def sharpen(labels: np.ndarray, pyramid: Pyramid, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels and probabilities at full size, from the labels of the pyramid's smallest copy."""
    count = sum(2 * len(tiles(classes.shape)) for _, classes in pyramid[1:])
    with progress("Cutting out", count) as advance:
        for levels, classes in pyramid[1:]:
            rough = resample_labels(labels.astype(np.int16), classes.shape)
            rough[classes != 0] = classes[classes != 0].clip(0)
            band = near_outline(rough, BAND) & (classes == 0)
            probabilities = _certain(rough, n_classes)
            walk = partial(_walk_in_band, levels, classes, rough, band)
            walked = solve_by_tiles(walk, rough, band, probabilities, advance)
            tidy = partial(_without_specks, walked, probabilities, rough, band)
            labels = solve_by_tiles(tidy, walked, band, probabilities, advance)
    if classes.min() < 0:
        labels = _respect_mask(labels, classes, probabilities)
    return labels, probabilities


def _certain(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Probabilities of 0 and 1."""
    probabilities = np.empty((n_classes, *labels.shape), np.float32)
    classes = np.arange(1, n_classes + 1, dtype=labels.dtype)
    return np.equal(labels, classes[:, None, None], out=probabilities)


def _walk_in_band(
    levels: np.ndarray, classes: np.ndarray, rough: np.ndarray, band: np.ndarray, window: Window
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A window's new labels, the classes that it holds, and their probabilities.

    Each window fits its own colors, which differ more clearly than those of the whole photo.
    """
    levels, classes, rough = levels[window], classes[window], rough[window]
    present = np.flatnonzero(np.bincount(rough.ravel())[1:]) + 1
    rough = np.searchsorted(present, rough, side="right").astype(rough.dtype)
    graph = PixelGraph(levels, np.where(classes < 0, classes, rough), len(present))
    seeds = np.where(band[window], 0, graph.classes)
    chances = graph.walk(graph.posterior(rough), rough.size / TRUSTING_AREA, seeds=seeds)
    return most_probable(chances, present), present, chances


def _without_specks(
    walked: np.ndarray,
    probabilities: np.ndarray,
    rough: np.ndarray,
    band: np.ndarray,
    window: Window,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The walk is to move outlines. Each new piece that it made takes the nearest label instead.

    A piece is old if it reaches out of the band or the window, or lies on an old one that did not.
    """
    labels, rough, band = walked[window], rough[window], band[window]
    is_old = ~band
    is_old[[0, -1]] = is_old[:, [0, -1]] = True
    is_old |= drop_islands(rough, rough * is_old) == 0
    kept = drop_islands(labels, rough * is_old)
    chances = probabilities[:, *window]
    if (specks := kept != labels).any():
        nearest = ndimage.distance_transform_edt(
            kept == 0, return_distances=False, return_indices=True
        )
        labels = np.where(specks, labels[*nearest], labels)
        chances = np.where(specks, _certain(labels, len(chances)), chances)
    return labels, np.arange(1, len(chances) + 1), chances


def _respect_mask(labels: np.ndarray, classes: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """A thin masked wall is lost in the small copies. Take back what crossed it, and flood that."""
    from skimage.segmentation import watershed

    kept = drop_islands(labels, classes)
    lost = (kept == 0) & (classes >= 0)
    if lost.any():
        around = ndimage.binary_dilation(lost) & (classes >= 0)
        kept[lost] = watershed(np.zeros(labels.shape, np.uint8), kept * around, mask=around)[lost]
        changed = kept != labels
        for label, plane in enumerate(probabilities, start=1):
            plane[changed] = kept[changed] == label
    return kept
