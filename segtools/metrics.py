"""Scores that compare a segmentation with the truth."""

import numpy as np
from numpy.typing import ArrayLike

from segtools.inputs import as_mask


def iou(mask: ArrayLike, truth: ArrayLike) -> float:
    """Intersection over union, `|A ∩ B| / |A ∪ B|`: 1 for equal masks, 0 for disjoint ones.

    Two empty masks are equal, and score 1.
    """
    shared, total = _areas(mask, truth)
    return shared / (total - shared) if total else 1.0


def dice(mask: ArrayLike, truth: ArrayLike) -> float:
    """Dice's coefficient, `2 |A ∩ B| / (|A| + |B|)`. It equals 2 IoU / (1 + IoU)."""
    shared, total = _areas(mask, truth)
    return 2 * shared / total if total else 1.0


def _areas(mask: ArrayLike, truth: ArrayLike) -> tuple[int, int]:
    """|A ∩ B| and |A| + |B|."""
    a = as_mask(mask, None)
    b = as_mask(truth, a.shape, "truth")
    return int(np.count_nonzero(a & b)), int(np.count_nonzero(a) + np.count_nonzero(b))
