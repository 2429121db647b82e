"""Sharpen a small segmentation: enlarge it, and walk again near its outline."""

import numpy as np
from scipy import ndimage

from segtools.cutout.graph import PixelGraph
from segtools.fast.cutout.pyramid import Pyramid
from segtools.fast.cutout.tiles import Window, for_each_tile
from segtools.fast.pieces import seeded_pieces
from segtools.resizing import resample_labels
from segtools.results import most_probable

# Pixels about this close to another label are decided anew.
BAND = 5
# The band is equally wide in any window, so its walker stops as it would in this many pixels.
TRUSTING_AREA = 15_000


def sharpen(labels: np.ndarray, pyramid: Pyramid, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels and probabilities at full size, from the labels of the pyramid's smallest copy."""
    holes = labels - seeded_pieces(labels, pyramid[0][1])
    for levels, classes in pyramid[1:]:
        rough = resample_labels(labels.astype(np.int16), classes.shape)
        rough[classes != 0] = classes[classes != 0].clip(0)
        band = _near_outline(labels, classes.shape) & (classes == 0)
        walked, probabilities = _walk_in_band(levels, classes, rough, band, n_classes)
        labels = _without_specks(walked, rough, band)
    if classes.min() < 0:
        labels = _respect_mask(labels, classes, resample_labels(holes, classes.shape))
    rows, columns = np.unravel_index(np.flatnonzero(labels != walked), labels.shape)
    probabilities[:, rows, columns] = labels[rows, columns] == np.arange(1, n_classes + 1)[:, None]
    return labels, probabilities


def _near_outline(labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The band in the enlarged labels. It is found in the small ones, which is quicker."""
    reach = np.rint(BAND * np.divide(labels.shape, shape)).clip(1).astype(int)
    return resample_labels(ndimage.morphological_gradient(labels, 2 * reach + 1) > 0, shape)


def _walk_in_band(
    levels: np.ndarray, classes: np.ndarray, rough: np.ndarray, band: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each window fits its own colors, which differ more clearly than those of the whole photo."""
    walked, probabilities = rough.copy(), np.empty((n_classes, *rough.shape), np.float32)
    np.equal(rough, np.arange(1, n_classes + 1, dtype=np.int16)[:, None, None], out=probabilities)

    def walk(window: Window, core: Window) -> None:
        present = np.flatnonzero(np.bincount(rough[window].ravel())[1:]) + 1
        local = np.searchsorted(present, rough[window], side="right").astype(np.int16)
        graph = PixelGraph(levels[window], np.where(classes[window] < 0, -1, local), len(present))
        seeds = np.where(band[window], 0, graph.classes)
        chances = graph.walk(graph.posterior(local), local.size / TRUSTING_AREA, seeds=seeds)
        walked[window][core] = most_probable(chances[:, *core], present)
        probabilities[:, *window][:, *core][present - 1] = chances[:, *core]

    for_each_tile(walk, band)
    return walked, probabilities


def _without_specks(walked: np.ndarray, rough: np.ndarray, band: np.ndarray) -> np.ndarray:
    """The walk is to move outlines. Each new piece that it made takes the nearest label instead.

    A piece is old if it reaches out of the band or the window, or lies on an old one that did not.
    """
    labels = walked.copy()

    def tidy(window: Window, core: Window) -> None:
        before, after, is_old = rough[window], walked[window], ~band[window]
        is_old[[0, -1]] = is_old[:, [0, -1]] = True
        is_old |= seeded_pieces(before, before * is_old) == 0
        kept = seeded_pieces(after, before * is_old)
        if (specks := kept != after).any():
            nearest = ndimage.distance_transform_edt(
                kept == 0, return_distances=False, return_indices=True
            )
            labels[window][core] = np.where(specks, after[*nearest], after)[core]

    for_each_tile(tidy, band)
    return labels


def _respect_mask(labels: np.ndarray, classes: np.ndarray, holes: np.ndarray) -> np.ndarray:
    """A thin masked wall is lost in the small copies. Take back what crossed it, and flood that."""
    from skimage.segmentation import watershed

    kept = seeded_pieces(labels, np.where(classes == 0, holes, classes))
    lost = (kept == 0) & (classes >= 0)
    if lost.any():
        around = ndimage.binary_dilation(lost) & (classes >= 0)
        kept[lost] = watershed(np.zeros(labels.shape, np.uint8), kept * around, mask=around)[lost]
    return kept
