"""Corrections by hand. Each takes labels 1 to n and a drawn mask, and returns new such labels."""

import numpy as np
from scipy import ndimage
from skimage.measure import label


def split_objects(labels: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Cut each object that the line runs right across. The line's pixels go to the nearest part."""
    labels, boxes = labels.copy(), ndimage.find_objects(labels)
    for number in _touched(labels, line):
        box = boxes[number - 1]
        whole = labels[box] == number
        parts = label(whole & ~line[box], connectivity=1)
        # A line that grazes an outline chips off a few pixels, which are no object.
        parts = keep_only(parts, np.bincount(parts.ravel()) > whole.sum() / 20)
        if parts.max() > 1:
            closest = ndimage.distance_transform_edt(parts == 0, None, False, return_indices=True)
            parts = parts[tuple(closest)][whole]
            labels[box][whole] = np.where(parts == 1, number, labels.max() + parts - 1)
    return labels


def merge_objects(labels: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Make one object of all that the line touches."""
    touched = _touched(labels, line)
    if len(touched) < 2:
        return labels
    return _without(np.where(np.isin(labels, touched), touched[0], labels), touched[1:])


def add_object(labels: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Make a new object of the background within the region, unless that holds one already."""
    covered = np.bincount(labels[region], None, labels.max() + 1)
    if np.any((2 * covered > np.bincount(labels.ravel()))[1:]):
        return labels
    return np.where(region & (labels == 0), labels.max() + 1, labels)


def delete_objects(labels: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Remove each object that the line touches."""
    return _without(labels, _touched(labels, line))


def _touched(labels: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    return np.setdiff1d(labels[drawn], [0])


def _without(labels: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return keep_only(labels, ~np.isin(np.arange(labels.max() + 1), numbers))


def keep_only(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Renumber from 1 the labels at which `kept` is True. The others become background."""
    return np.append(0, np.cumsum(kept[1:]) * kept[1:]).astype(np.int32).take(labels)
